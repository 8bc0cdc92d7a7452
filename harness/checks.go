package harness

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/joblog"
)

// The checks return what is wrong, in words that follow the job's name, or "".

func checkHas(job *joblog.Job, patterns []joblog.Pattern) string {
	var lines []string
	for _, p := range patterns {
		if start, _ := p.Find(job.Argv, 0); start < 0 {
			lines = append(lines, "  - "+string(p))
			for _, flag := range nearest(job, p) {
				lines = append(lines, "  + "+flag)
			}
		}
	}
	if lines == nil {
		return ""
	}
	return "lacks a flag (- expected, + the nearest that it has):\n" + strings.Join(lines, "\n")
}

// nearest returns the few flags that share the longest start or end with the pattern.
func nearest(job *joblog.Job, p joblog.Pattern) []string {
	const leastShared, most = 2, 4
	want := strings.Trim(string(p), "*")
	best, found := max(leastShared, min(len(want)/2, strings.IndexAny(want+" ", " ="))), []string(nil)
	for _, flag := range append(job.Flags(), job.Argv[0]) {
		front, back := 0, 0
		for front < min(len(flag), len(want)) && flag[front] == want[front] {
			front++
		}
		for back < min(len(flag), len(want)) && flag[len(flag)-1-back] == want[len(want)-1-back] {
			back++
		}
		if shared := max(front, back); shared > best {
			best, found = shared, []string{flag}
		} else if shared == best && len(found) < most {
			found = append(found, flag)
		}
	}
	return found
}

func checkLacks(job *joblog.Job, patterns []joblog.Pattern) string {
	text := ""
	for _, p := range patterns {
		if start, end := p.Find(job.Argv, 0); start >= 0 {
			text += "\n  + " + strings.Join(job.Argv[start:end], " ")
		}
	}
	if text == "" {
		return ""
	}
	return "has a flag that it should lack:" + text
}

func checkOrder(job *joblog.Job, patterns []joblog.Pattern) string {
	if problem := checkHas(job, patterns); problem != "" {
		return problem
	}
	from := 0
	for i, p := range patterns {
		if _, from = p.Find(job.Argv, from); from < 0 {
			return "has no " + string(p) + " after " + string(patterns[i-1]) + ". Its order is:" + actualOrder(job, patterns)
		}
	}
	return ""
}

func actualOrder(job *joblog.Job, patterns []joblog.Pattern) (text string) {
	ends := make([]int, len(job.Argv))
	for _, p := range patterns {
		for start, end := p.Find(job.Argv, 0); start >= 0; start, end = p.Find(job.Argv, end) {
			ends[start] = end
		}
	}
	for start, end := range ends {
		if end > 0 {
			text += "\n  " + strings.Join(job.Argv[start:end], " ")
		}
	}
	return clip(text)
}

func checkCount(job *joblog.Job, want int, p joblog.Pattern) string {
	got := 0
	for start, end := p.Find(job.Argv, 0); start >= 0; start, end = p.Find(job.Argv, end) {
		got++
	}
	if got == want {
		return ""
	}
	return fmt.Sprintf("has it %s, not %d:", prose.Count(got, "time"), want) + actualOrder(job, []joblog.Pattern{p})
}

// captures sets variables of the script. All the jobs of one check must agree on each.
type captures struct {
	ts     *testscript.TestScript
	values map[string]string
}

func (c captures) set(name, value string) string {
	if earlier, has := c.values[name]; has && earlier != value {
		return fmt.Sprintf("has %q for %s, where an earlier job has %q", value, name, earlier)
	}
	c.values[name] = value
	c.ts.Setenv(name, value)
	return ""
}

// byPattern takes what the one "*" stands for, where the flag first is.
func (c captures) byPattern(job *joblog.Job, name string, p joblog.Pattern) string {
	start, end := p.Find(job.Argv, 0)
	if start < 0 {
		return checkHas(job, []joblog.Pattern{p})
	}
	before, after, _ := strings.Cut(string(p), "*")
	return c.set(name, strings.TrimSuffix(strings.TrimPrefix(strings.Join(job.Argv[start:end], " "), before), after))
}

// byExpressions finds each in a word, or in an option with its value, and takes the named groups.
func (c captures) byExpressions(job *joblog.Job, expressions []*regexp.Regexp) (problem string) {
	flags := slices.Concat(job.Argv, job.Flags())
	for _, e := range expressions {
		at := slices.IndexFunc(flags, e.MatchString)
		if at < 0 {
			return "has no flag that matches " + e.String()
		}
		for n, value := range e.FindStringSubmatch(flags[at]) {
			if name := e.SubexpNames()[n]; name != "" {
				problem = cmp.Or(problem, c.set(name, value))
			}
		}
	}
	return problem
}
