package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
)

// selectJobs returns the indexes of the jobs that a selector picks. With the part "inner" those
// are steps of the linker wrapper, and otherwise the plan's own.
func (s *session) selectJobs(ts *testscript.TestScript, selector string) []int {
	if s.plan == nil {
		s.fail(ts, "there is no plan yet: run clang with '-###' first")
	}
	from, to, parts := 0, s.plan.outer, strings.Split(selector, ":")
	if at := slices.Index(parts, "inner"); at >= 0 {
		s.addInner(ts)
		from, to, parts[at] = to, len(s.plan.Jobs), "all"
	}
	picked, err := joblog.Selector(strings.Join(parts, ":")).Pick(s.plan.Jobs[:to], from)
	// A misspelt part would select nothing, and "jobs X 0" would pass.
	if err != nil {
		s.fail(ts, "%v. %s", err, s.listJobs())
	}
	return picked
}

// outerOrInner goes on to the wrapper's steps if the plan itself has no such job.
func (s *session) outerOrInner(ts *testscript.TestScript, selector string) []int {
	picked := s.selectJobs(ts, selector)
	if len(picked) == 0 && !strings.Contains(selector, "inner") {
		return s.selectJobs(ts, "inner:"+selector)
	}
	return picked
}

// someJobs is for a check that would hold for no jobs at all.
func (s *session) someJobs(ts *testscript.TestScript, selector string) []int {
	picked := s.outerOrInner(ts, selector)
	if len(picked) == 0 {
		s.fail(ts, "no job is %s. %s", selector, s.listJobs())
	}
	return picked
}

func (s *session) title(i int) string {
	job := &s.plan.Jobs[i]
	if i >= s.plan.outer {
		return fmt.Sprintf("the wrapper's step %d, inner:%s", i+1-s.plan.outer, job.Label())
	}
	return strings.TrimSuffix(fmt.Sprintf("job %d, %s (%s)", i+1, job.Label(), job.Source), " ()")
}

func (s *session) listJobs() string {
	if len(s.plan.Jobs) == 0 {
		return "The plan has no jobs; was '-###' given?\n" + strings.Join(s.plan.Diagnostics, "\n")
	}
	text := "The plan has:"
	for i, job := range s.plan.Jobs {
		text += "\n  " + s.title(i) + ": "
		for _, input := range job.Inputs {
			text += input.Path + " "
		}
		text += "-> " + strings.Join(job.Outputs, " ")
	}
	return clip(text)
}

// cmdJobs is "jobs [SELECTOR] COUNT".
func (s *session) cmdJobs(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) == 1 {
		args = []string{"all", args[0]}
	}
	want, err := strconv.Atoi(strings.Join(args[min(1, len(args)):], " "))
	if err != nil || want < 0 {
		s.fail(ts, "usage: jobs [SELECTOR] COUNT")
	}
	picked := s.selectJobs(ts, args[0])
	if want > 0 && !neg {
		picked = s.outerOrInner(ts, args[0])
	}
	// "jobs 0" is how a script says that there is no plan.
	if saysSo := args[0] == "all" && want == 0 && !neg && s.plan.isAsked; s.plan.outer == 0 && !saysSo {
		s.fail(ts, "there is no plan to check. %s", s.listJobs())
	} else if (len(picked) == want) == neg {
		s.fail(ts, "the number of such jobs is %d. %s", len(picked), s.listJobs())
	}
}

// cmdTools is "tools SELECTOR...", with one selector for each job of the plan.
func (s *session) cmdTools(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		s.fail(ts, "usage: tools SELECTOR...")
	}
	for i, selector := range args {
		if !slices.Contains(s.selectJobs(ts, selector), i) {
			s.fail(ts, "job %d is not %s. %s", i+1, selector, s.listJobs())
		}
	}
	if s.plan.outer > len(args) {
		s.fail(ts, "there are %d jobs, not %d. %s", s.plan.outer, len(args), s.listJobs())
	}
}

// check returns what is wrong with a job, in words that follow its name, or "".
type check func(job int) string

// cmdJob is "job SELECTOR VERB ARGS". It has to hold for every job that is selected, or with ! for none.
func (s *session) cmdJob(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) < 3 {
		s.fail(ts, jobUsage)
	}
	picked, holds := s.someJobs(ts, args[0]), s.checkOf(ts, neg, args[1], args[2:])
	for _, i := range picked {
		if problem := holds(i); problem != "" && !neg {
			s.fail(ts, "%s %s", s.title(i), problem)
		} else if problem == "" && neg {
			s.fail(ts, "that does hold for %s", s.title(i))
		}
	}
}

const jobUsage = "usage: job SELECTOR, then has|lacks|order FLAG..., count N FLAG, matches REGEXP..., capture NAME FLAG, or feeds SELECTOR"

func (s *session) checkOf(ts *testscript.TestScript, neg bool, verb string, args []string) check {
	var patterns []joblog.Pattern
	for _, flag := range args {
		patterns = append(patterns, joblog.Pattern(s.plan.places.Places(s.inPlan(flag))))
	}
	if neg && len(args) > 1 && (verb == "has" || verb == "lacks" || verb == "matches") {
		s.fail(ts, "! with several flags is ambiguous: use has or lacks without it")
	}
	count, notCount := strconv.Atoi(args[0])
	captured := captures{ts: ts, values: map[string]string{}}
	switch plain := map[string]func(*joblog.Job, []joblog.Pattern) string{"has": checkHas, "lacks": checkLacks, "order": checkOrder}[verb]; {
	case plain != nil:
		return func(i int) string { return plain(s.job(i, args), patterns) }
	case verb == "count" && len(args) == 2 && notCount == nil && count >= 0:
		return func(i int) string { return checkCount(s.job(i, args), count, patterns[1]) }
	case verb == "capture" && len(args) == 2 && !neg && strings.Count(args[1], "*") == 1:
		return func(i int) string { return captured.byPattern(s.job(i, args), args[0], patterns[1]) }
	case verb == "matches":
		expressions := make([]*regexp.Regexp, len(args))
		for i, text := range args {
			var err error
			if expressions[i], err = regexp.Compile(text); err != nil {
				s.fail(ts, "%v", err)
			}
		}
		return func(i int) string { return captured.byExpressions(s.job(i, args), expressions) }
	case verb != "feeds" || len(args) != 1:
		s.fail(ts, jobUsage)
	}
	readers := s.someJobs(ts, args[0])
	return func(i int) string {
		if s.feeds(i, readers) {
			return ""
		}
		return "writes nothing that " + args[0] + " reads. " + s.listJobs()
	}
}

func (s *session) feeds(writer int, readers []int) bool {
	return slices.ContainsFunc(readers, func(i int) bool {
		return slices.ContainsFunc(s.plan.Jobs[i].Inputs, func(in joblog.Input) bool { return in.Writer == writer })
	})
}

// cmdPlan is "plan [SELECTOR] FILE". The whole plan includes its diagnostics.
func (s *session) cmdPlan(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 1 || len(args) > 2 {
		s.fail(ts, "usage: plan [SELECTOR] FILE")
	}
	name, got := args[len(args)-1], &joblog.Log{}
	switch {
	case len(args) == 2:
		for _, i := range s.someJobs(ts, args[0]) {
			got.Jobs = append(got.Jobs, s.plan.Jobs[i])
		}
	case len(s.selectJobs(ts, "all"))+len(s.plan.Diagnostics) == 0:
		s.fail(ts, "%s", s.listJobs())
	default:
		got.Jobs, got.Diagnostics = s.plan.Jobs[:s.plan.outer], s.plan.Diagnostics
	}
	golden := got.Golden()
	problem := s.compareGolden(ts.MkAbs(name), name, golden)
	if inScript, _ := filepath.Rel(s.work, ts.MkAbs(name)); problem != nil && s.records && filepath.IsLocal(inScript) {
		s.updates = append(s.updates, txtar.File{Name: inScript, Data: []byte(golden)})
	} else if problem != nil {
		s.fail(ts, "%v", problem)
	}
}

func (s *session) compareGolden(path, name, golden string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("the script has no file %s; --update records it", name)
	} else if string(data) == golden {
		return nil
	}
	want, err := joblog.ParseGolden(textfile.Decode(data))
	if err != nil {
		return s.script.locate(name, fmt.Errorf("%s:%w", name, err))
	}
	got, err := joblog.ParseGolden(golden)
	if err != nil {
		return err
	}
	if diff := plandiff.Compare(want, got); !diff.Empty() {
		return fmt.Errorf("the plan differs from %s (- expected, + got):\n%s", name, diff)
	}
	return nil
}
