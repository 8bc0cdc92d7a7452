// Package diff is the body of "gdriver diff": it gets plans from compilers, logs and JSON
// files, compares them one by one or on many commands, and shrinks what differs.
package diff

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/plan/document"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
)

// Plan is one side of a comparison.
type Plan struct {
	*joblog.Log
	// isJSON marks a plan that has no diagnostics, and plainer names for its temporary files.
	isJSON bool
	// ending has no text. It is nil for a file.
	ending *ask.Answer
	// release is 0, and origin nil, where they are not known.
	release int
	origin  *origin
}

func (p *Plan) crash() string {
	if p.ending == nil {
		return ""
	}
	return p.ending.Crash
}

// comparison is two plans, normalised, and what differs.
type comparison struct {
	*plandiff.Diff
	// picked counts the jobs that the filter's selectors picked.
	picked int
}

func compare(a, b *Plan, filter plandiff.Filter) comparison {
	if crashA, crashB := a.crash(), b.crash(); crashA != "" || crashB != "" {
		d := &plandiff.Diff{}
		if crashB == "" {
			d.Outcome = []string{"A " + crashA}
		} else if crashA == "" {
			d.Outcome = []string{"B " + crashB}
		}
		return comparison{Diff: d}
	}
	logA, logB := a.Log, b.Log
	if a.isJSON || b.isJSON {
		logA, logB = plain(logA), plain(logB)
	}
	logA, logB = plandiff.Normalize(logA, logB)
	c := comparison{filter.Compare(logA, logB), len(filter.Picks(logA.Jobs)) + len(filter.Picks(logB.Jobs))}
	if a.ending != nil && b.ending != nil && a.ending.Failed != b.ending.Failed && slices.Equal(logA.Diagnostics, logB.Diagnostics) && len(filter.Only) == 0 {
		c.Outcome = []string{map[bool]string{true: "only A fails", false: "only B fails"}[a.ending.Failed]}
	}
	return c
}

// plain leaves what a JSON plan has too.
func plain(log *joblog.Log) *joblog.Log {
	return &joblog.Log{Jobs: log.WithStems(document.Readable).Jobs}
}

// errNoJob is for a plan that cannot be compared for lack of jobs.
func errNoJob(what string, p *Plan) error {
	return errors.New(strings.Join(append([]string{what}, p.Diagnostics...), "\n  "))
}

func readPlan(path string, stdin io.Reader) (*Plan, error) {
	data, err := joblog.ReadFile(path, stdin)
	if err != nil {
		return nil, err
	}
	text := textfile.StripTerminal(textfile.Decode(data))
	log, err := joblog.ParseMangled(text)
	if strings.HasPrefix(strings.TrimSpace(text), "{") && (err != nil || len(log.Jobs) == 0) {
		return readJSON(path, data)
	} else if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	log.Others = nil
	return &Plan{Log: log, release: releaseIn(text)}, nil
}

// readJSON gives the intermediates the names that -### would show.
func readJSON(path string, data []byte) (*Plan, error) {
	plan, err := document.Read(path, data)
	if err != nil {
		return nil, err
	}
	commands := make([][]string, len(plan.Jobs))
	names := map[string]string{}
	for i, job := range plan.Jobs {
		var pairs []string
		for _, file := range job.Intermediates {
			if names[file] == "" {
				names[file] = tempName(file, len(names))
			}
			pairs = append(pairs, file, names[file])
		}
		replacer := strings.NewReplacer(pairs...)
		for _, word := range job.Arguments {
			commands[i] = append(commands[i], replacer.Replace(word))
		}
	}
	return &Plan{Log: &joblog.Log{Jobs: joblog.Describe(commands)}, isJSON: true}, nil
}

// tempName puts six digits in the place of the hashes in an intermediate's name.
func tempName(file string, number int) string {
	const hashSize = len("-0123456789abcdef")
	ext := filepath.Ext(file)
	stem := strings.TrimSuffix(filepath.Base(file), ext)
	for at := len(stem) - hashSize; at >= 0 && strings.TrimRight(stem[at:], "0123456789abcdef") == "-"; at -= hashSize {
		stem = stem[:at]
	}
	return fmt.Sprintf("%s/%s-%06x%s", tempDir, stem, number, ext)
}
