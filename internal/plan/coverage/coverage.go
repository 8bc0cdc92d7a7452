// Package coverage tells which offloading options, and which rules of the planner, some command
// lines never reach.
package coverage

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Key is where a script's values hold an Observer.
type Key struct{}

// Observer is told of each command line that a script has the model plan.
type Observer func(m machine.Machine, argv []string)

// Tally is what has been reached. The zero one is ready, for any number of goroutines.
type Tally struct {
	mutex   sync.Mutex
	options map[opt.ID]bool
	changes map[*release.Change]bool
	rules   map[string]bool
}

// Observe is an Observer. A change is reached only if the plan is another without it.
func (t *Tally) Observe(m machine.Machine, argv []string) {
	number, isModelled := release.Modelled(m.Clang().Major())
	if !isModelled {
		return
	}
	asked, r := map[*release.Change]bool{}, release.Of(number)
	r.Asked = func(change *release.Change) { asked[change] = true }
	c := driver.Plan(changes.With(m, r), argv)
	t.mutex.Lock()
	if t.options == nil {
		t.options, t.changes, t.rules = map[opt.ID]bool{}, map[*release.Change]bool{}, map[string]bool{}
	}
	addOptions(t.options, c, argv, options.TableOf(int(number)))
	addRules(t.rules, c)
	maps.DeleteFunc(asked, func(change *release.Change, _ bool) bool { return t.changes[change] })
	t.mutex.Unlock()
	plain := shown(c)
	for change := range asked {
		r := release.Of(number)
		if r.Flipped = []*release.Change{change}; shown(driver.Plan(changes.With(m, r), argv)) != plain {
			t.mutex.Lock()
			t.changes[change] = true
			t.mutex.Unlock()
		}
	}
}

// shown is what a compilation prints, without the random digits.
func shown(c *driver.Compilation) string {
	var text strings.Builder
	_ = c.Print(&text, &text)
	return joblog.NewNormalizer(joblog.Place{Path: c.TempDir(), Name: joblog.TempName}).Text(text.String())
}

func addOptions(reached map[opt.ID]bool, c *driver.Compilation, argv []string, table options.Table) {
	args, _ := table.Parse(options.Words(argv[1:]))
	list := args.All()
	if c.Args != nil {
		list = slices.Concat(list, c.Args.All()) // with those of response files
	}
	for _, a := range list {
		if a.Is(opt.Xarch, opt.XarchDevice, opt.XarchHost, opt.XopenmpTarget, opt.XopenmpTargetEQ) {
			if inner := table.ParseWord(a.Values[len(a.Values)-1]); inner != nil {
				reached[inner.Written().ID] = true
			}
		}
		if a.FromUser() {
			reached[a.Root().Written().ID] = true
		}
	}
}

// addRules knows a rule by the reason that it gives for its words.
func addRules(reached map[string]bool, c *driver.Compilation) {
	for i := range c.Plan.Jobs {
		for _, word := range c.Plan.Jobs[i].Args {
			if cause := word.Reason.Cause; cause == jobs.Default || cause == jobs.Pipeline || cause == jobs.Setting {
				reached[word.Reason.Detail] = true
			}
		}
	}
}

// Gaps is what was not reached, of so many.
type Gaps struct {
	What   string
	Total  int
	Missed []string
}

// Gaps returns those of the options that these releases have, of the named changes that a plan can
// show, and of the rules that the built-in cases reach as these releases.
func (t *Tally) Gaps(releases []release.Number) []Gaps {
	offloading, named, rules := Gaps{What: "offloading options"}, Gaps{What: "changes between releases"}, Gaps{What: "rules of the planner"}
	note := func(g *Gaps, isReached bool, text string) {
		if g.Total++; !isReached {
			g.Missed = append(g.Missed, text)
		}
	}
	known := map[string]bool{}
	spellings := map[opt.ID]string{}
	for _, n := range releases {
		maps.Copy(spellings, offloadingOptions(n))
		addKnownRules(known, n)
	}
	for id, spelling := range spellings {
		note(&offloading, t.options[id], spelling)
	}
	for _, change := range release.Changes() {
		if !strings.HasPrefix(change.Fixture, "Test") {
			note(&named, t.changes[change], change.String())
		}
	}
	for rule := range known {
		note(&rules, t.rules[rule], "a word is there because "+rule)
	}
	slices.Sort(offloading.Missed)
	slices.Sort(rules.Missed)
	return []Gaps{offloading, named, rules}
}

func addKnownRules(known map[string]bool, n release.Number) {
	m := machine.AsRelease(machine.Sample(), int(n))
	for _, c := range corpus.Written() {
		command, _ := c.Command(corpus.Places{CUDA: "/usr/local/cuda", ROCm: "/opt/rocm", OpenMP: "/usr/lib", Work: m.WorkDir()})
		addRules(known, driver.Plan(m, command.Argv))
	}
}

// offloadingWords mark the options for offloading that clang keeps in no such group.
var offloadingWords = []string{"offload", "cuda", "hip", "rocm", "gpu-", "gpulib", "gpuinc", "nvptx", "ptxas", "openmp-target", "omptarget", "Xarch_", "openmp-assume", "code-object"}

func offloadingOptions(n release.Number) map[opt.ID]string {
	found, table := map[opt.ID]string{}, options.TableOf(int(n))
	for id := range opt.Count {
		spelling := options.Spelling(id)
		args, _ := table.Parse(options.Words([]string{spelling, "x", "x"}))
		if len(args.All()) == 0 {
			continue
		}
		a := args.All()[0].Written()
		isNamed := slices.ContainsFunc(offloadingWords, func(word string) bool { return strings.Contains(spelling, word) })
		if a.ID == id && !a.Has(options.Unsupported) && (isNamed || a.Is(opt.OffloadGroup, opt.CudaGroup, opt.HipGroup, opt.MAmdgpuFeaturesGroup)) {
			found[id] = spelling
		}
	}
	return found
}
