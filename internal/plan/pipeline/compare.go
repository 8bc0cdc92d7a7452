package pipeline

import (
	"path"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/internal/plan/survey"
)

// Comparison is what differs between two pipelines. Its arrays have the first, then the second.
type Comparison struct {
	// Alone are the steps that the other pipeline lacks, and Changed those whose flags differ.
	Alone, Changed [2]map[*Step]bool
	// Differences are the flags that the other pipeline's step lacks, in the order of the steps.
	Differences []Difference

	sides  [2]*Pipeline
	normal [2]func(string) string
	causes changes.Causes
}

// Difference is a flag that one side alone has, in steps that both have.
type Difference struct {
	Side  int
	Flags []*Flag
	Steps []*Step
}

// Compare takes no notice of where clang is installed, or of the names of temporary files.
func Compare(a, b *Pipeline) *Comparison {
	c := &Comparison{sides: [2]*Pipeline{a, b}, normal: [2]func(string) string{a.normalizer(), b.normalizer()}}
	for side := range c.sides {
		c.Alone[side], c.Changed[side] = map[*Step]bool{}, map[*Step]bool{}
	}
	paired, places := pair(a.Steps, b.Steps), [2]map[string]int{{}, {}}
	for _, s := range paired.extra {
		c.Alone[1][s] = true
	}
	for _, s := range a.Steps {
		twins := [2]*Step{s, paired.twins[s]}
		if twins[1] == nil {
			c.Alone[0][s] = true
			continue
		}
		keys := [2][]string{s.keys(c.normal[0]), twins[1].keys(c.normal[1])}
		for side, own := range twins {
			for _, i := range surplus(keys[side], keys[1-side]) {
				c.Changed[0][twins[0]], c.Changed[1][twins[1]] = true, true
				at, isKnown := places[side][keys[side][i]]
				if !isKnown {
					at, places[side][keys[side][i]] = len(c.Differences), len(c.Differences)
					c.Differences = append(c.Differences, Difference{Side: side})
				}
				d := &c.Differences[at]
				d.Flags, d.Steps = append(d.Flags, &own.flags[i]), append(d.Steps, own)
			}
		}
	}
	return c
}

// normalizer returns a function that takes from a flag what differs between machines and runs.
func (p *Pipeline) normalizer() func(string) string {
	log := p.log
	if log == nil {
		log = survey.Log(p.Compilation)
	}
	n := joblog.NewNormalizer(log.Places()...)
	return func(text string) string {
		if strings.HasPrefix(text, hashFlag) {
			return hashFlag
		} else if p.log == nil {
			return unnumbered(n.Places(text))
		}
		return unnumbered(strings.ReplaceAll(n.Text(text), joblog.TempName+"/", TempFolder))
	}
}

// FindCauses works out which change between the two releases brings which flag. It takes many plans.
func (c *Comparison) FindCauses() {
	if a, b := c.sides[0], c.sides[1]; a.log == nil && b.log == nil {
		c.causes = changes.Causes{}
		c.causes.Walk(a.Machine, a.Argv, a.Machine.Clang().Major(), b.Machine.Clang().Major())
	}
}

// Cause returns the change between releases for which only one side's step has a flag, or nil.
func (c *Comparison) Cause(side int, s *Step, f *Flag) *release.Change {
	if len(c.causes) == 0 {
		return nil
	}
	words := make([]string, len(f.Words))
	for i, w := range f.Words {
		words[i] = joblog.Quote(strings.NewReplacer(TempFolder, joblog.TempName+"/").Replace(strings.TrimSuffix(c.normal[side](w.Text), ",")))
	}
	job := &joblog.Describe([][]string{s.Argv()})[0]
	if s.Source != "" {
		job.Source = path.Base(s.Source)
	}
	return c.causes.Of(plandiff.OfFlag(job, [...]plandiff.Mark{plandiff.Removed, plandiff.Added}[side], strings.Join(words, " ")))
}
