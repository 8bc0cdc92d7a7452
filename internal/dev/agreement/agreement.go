// Package agreement holds the tests that no case of the corpus is planned wrongly, and that
// the refused cases are those of refused.txt. Each suite is a package of its own, as Go limits
// the time of a package and every case starts clang once.
package agreement

import (
	"flag"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/judge"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/corpus"
)

// releases are those that are held against their clang.
var releases = slices.Collect(release.Range{}.All())

var all = flag.Bool("all", false, "compare every case on every release, not a share of the mixes and sweeps")

// Suite is a family of cases.
type Suite struct {
	// A suite has a name and its own cases, or is a sweep: of plain or valued options or both,
	// on the lines that wrap them or those that do not.
	name                   string
	cases                  func() []corpus.Case
	plain, valued, wrapped bool
	// first and last limit the releases, if not all model the cases.
	first, last release.Number
	// lines are those of a sweep, if not the usual ones.
	lines []corpus.Line
	// Without -all, one case in share is compared for the default release, and one in
	// otherShare for each of the others.
	share, otherShare int
}

// The suites. With a share of 4, each option is on one of a sweep's four lines.
var (
	Written = Suite{name: "written", cases: corpus.Written, share: 1, otherShare: 1}
	Mixes   = Suite{name: "mix", cases: mixes, share: 5, otherShare: 15}
	Plain   = Suite{plain: true, share: 4, otherShare: 40}
	Valued  = Suite{valued: true, share: 4, otherShare: 40}
	Wrapped = Suite{plain: true, valued: true, wrapped: true, share: 8, otherShare: 40}

	// Windows, 32-bit x86 and SPIR-V.
	WrittenTargets = Suite{name: "written", cases: corpus.WrittenTargets, first: 22, share: 1, otherShare: 1}
	// The older releases must refuse those, or plan them rightly.
	OlderTargets = Suite{name: "written", cases: corpus.WrittenTargets, last: 21, share: 1, otherShare: 1}
	TargetMixes  = Suite{name: "mix", cases: targetMixes, first: 22, share: 5, otherShare: 15}
	TargetSweeps = Suite{plain: true, valued: true, lines: targetLines(), first: 22, share: 40, otherShare: 120}
)

func mixes() []corpus.Case {
	return slices.Concat(corpus.Mix(1, 1000), corpus.Mix(2, 1000), corpus.Mix(3, 1000))
}

func targetMixes() (cases []corpus.Case) {
	for _, f := range corpus.Families() {
		cases = append(cases, f.Mix(1, 800)...)
	}
	return cases
}

func targetLines() (lines []corpus.Line) {
	for _, f := range corpus.Families() {
		lines = append(lines, f.Lines...)
	}
	return lines
}

// group is cases with a common start: those of a line of a sweep, or else a whole suite.
type group struct {
	name, start string
	cases       []corpus.Case
}

// subject returns what sets a case apart in its group.
func (g group) subject(c corpus.Case) string {
	return strings.TrimSpace(strings.TrimPrefix(string(c), g.start))
}

func (s Suite) groups(t *testing.T, j *judge.Judge) []group {
	t.Helper()
	if s.cases != nil {
		return []group{{name: s.name, cases: s.cases()}}
	}
	var options []string
	if s.plain {
		var err error
		if options, err = j.Flags(t.Context()); err != nil {
			reftools.Missing(t, err.Error())
		}
	}
	if s.valued {
		options = append(options, corpus.Valued()...)
	}
	var groups []group
	lines := s.lines
	if lines == nil {
		lines = corpus.Lines()
	}
	for _, line := range lines {
		if (line.Wrapper != "") == s.wrapped {
			groups = append(groups, group{line.Name, line.Start + " " + line.Wrapper, line.Sweep(options)})
		}
	}
	return groups
}

// chosen returns a release's share. It goes by a case's text, so it stays as the corpus
// grows, and it moves on by one for each line and each release.
func (s Suite) chosen(groups []group, n release.Number) []corpus.Case {
	share := s.otherShare
	if n == release.Default {
		share = s.share
	}
	var cases []corpus.Case
	for i, g := range groups {
		for _, c := range g.cases {
			if *all || (int(crc32.ChecksumIEEE([]byte(g.subject(c)))>>1)+i+int(n))%share == 0 {
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func newJudge(t *testing.T, n release.Number) *judge.Judge {
	t.Helper()
	reftools.CUDA(t)
	reftools.ROCm(t)
	j, err := judge.New(reftools.Release(t, int(n)))
	if err != nil {
		t.Fatal(err)
	}
	return j
}

const mostRefusedPercent = 4

// Check fails if gdriver plans a case otherwise than clang does, without refusing it.
func (s Suite) Check(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts clang thousands of times")
	}
	for n := range (release.Range{First: s.first, Last: s.last}).All() {
		t.Run(n.String(), func(t *testing.T) {
			j := newJudge(t, n)
			results, err := j.Compare(t.Context(), s.chosen(s.groups(t, j), n))
			if err != nil {
				t.Fatal(err)
			}
			report(t, results)
			if s.first != 0 {
				// These have too many lines for refused.txt, so their share is held.
				refused := slices.DeleteFunc(slices.Clone(results), func(r judge.Result) bool { return r.Verdict() != judge.Refused })
				if len(refused)*100 > len(results)*mostRefusedPercent {
					t.Errorf("%d of %d cases are refused, such as %s", len(refused), len(results), refused[0].Case)
				}
			}
		})
	}
}

func report(t *testing.T, results []judge.Result) {
	const shown = 10
	counts := map[judge.Verdict]int{}
	for _, r := range results {
		verdict := r.Verdict()
		if counts[verdict]++; verdict == judge.Wrong && counts[verdict] <= shown {
			t.Errorf("%s (- is clang, + is gdriver)\n%.1500s", r.Case, r.Diff())
		}
	}
	t.Logf("%d same, %d refused, %d wrong; %d crash clang", counts[judge.Same], counts[judge.Refused], counts[judge.Wrong], counts[judge.Crashed])
	if counts[judge.Crashed] >= counts[judge.Same] {
		t.Error("this clang hardly runs, so nothing was shown")
	}
}
