package harness

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
)

// plan is what one command of the driver printed.
type plan struct {
	// Log is normalised, and exact is the same but for the hashes of -cuid.
	*joblog.Log
	exact  []joblog.Job
	raw    *joblog.Log
	clang  *machine.Clang
	places *joblog.Normalizer
	// isAsked says that the command had -###.
	isAsked bool
	// steps is as that of output. outer counts the jobs that are no steps of a wrapper, which follow once they are needed.
	steps    func() ([][]string, error)
	outer    int
	hasInner bool
}

// publish makes the output the script's stdout, stderr and plan.
func (s *session) publish(ts *testscript.TestScript, clang *machine.Clang, out output, isAsked bool) {
	log, err := joblog.Parse(out.stderr)
	ts.Check(err)
	s.plan = &plan{raw: log, clang: clang, isAsked: isAsked, steps: out.steps, outer: len(log.Jobs)}
	s.normalize(log)
	// This line depends on how clang was built, and on nothing that a script tests.
	stderr := strings.ReplaceAll(out.stderr, " (in-process)\n", "")
	if clang.BuildConfig != "" {
		stderr = strings.ReplaceAll(stderr, clang.BuildConfig+"\n", "")
	}
	_, _ = io.WriteString(ts.Stderr(), s.plan.places.Text(stderr))
	_, _ = io.WriteString(ts.Stdout(), s.plan.places.Text(out.stdout))
}

func (s *session) normalize(log *joblog.Log) {
	p, places := s.plan, s.placesOf(s.plan.clang)
	p.places, p.exact = joblog.NewNormalizer(places...), nil
	p.Log = p.places.Log(&joblog.Log{Jobs: log.Jobs, Diagnostics: log.Diagnostics})
	p.raw = log
}

// job returns a job for these patterns: with the hashes of -cuid, unless they speak of $CUID.
func (s *session) job(i int, patterns []string) *joblog.Job {
	p := s.plan
	isHash := func(word string) bool { return strings.Contains(word, "-cuid=$CUID") }
	if !slices.ContainsFunc(p.Jobs[i].Argv, isHash) || strings.Contains(strings.Join(patterns, " "), "CUID") {
		return &p.Jobs[i]
	}
	if p.exact == nil {
		keeping := joblog.NewNormalizer(s.placesOf(p.clang)...)
		keeping.KeepsCUIDs = true
		p.exact = keeping.Log(p.raw).Jobs
	}
	return &p.exact[i]
}

func (s *session) placesOf(clang *machine.Clang) []joblog.Place {
	work := hostpath.ToPlan(s.work)
	places := []joblog.Place{{Path: work, Name: "$WORK"}, {Path: work + "/.tmp", Name: joblog.TempName}, {Path: clang.Banner, Name: "clang version $VERSION"}}
	addClang := func(root, program string) {
		places = append(places, joblog.Place{Path: rawpath.Abs(path.Join(root+program, "../.."), clang.ResourceDir), Name: "$RESOURCE"},
			joblog.Place{Path: root + program, Name: "$LLVM/bin/clang"})
		if dir := joblog.Installation(program); dir != "" {
			places = append(places, joblog.Place{Path: root + dir, Name: "$LLVM"})
		}
	}
	if s.stub != nil {
		places = append(places, joblog.Place{Path: s.stub.Root, Name: "$ROOT"})
		addClang(s.stub.Root, s.stub.Snapshot.Clang().Path)
	}
	// A wrapper may start the clang where it is installed.
	if s.stub == nil || s.config.Driver != "" && stub.IsWrapped(clang) {
		addClang("", clang.Path)
	}
	return places
}
