package plandiff

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gdriver/gdriver/internal/plan/joblog"
)

func plan(text string) *joblog.Log {
	var commands [][]string
	for line := range strings.Lines(text) {
		commands = append(commands, strings.Fields(line))
	}
	return &joblog.Log{Jobs: joblog.Describe(commands)}
}

func TestReport(t *testing.T) {
	a := plan(`clang -cc1 -triple nvptx64 -main-file-name a.cu -target-cpu sm_80 -o a.s
ptxas --gpu-name sm_80 -O0 --output-file a.cubin a.s
fatbinary --create a.fatbin --image=file=a.cubin --image=file=a.s
objcopy x
ld -lm -lc -lz`)
	b := plan(`clang -cc1 -triple nvptx64 -main-file-name a.cu -target-cpu sm_80 -o a.s
ptxas --gpu-name sm_80 -O2 --output-file a.cubin a.s
fatbinary --create a.fatbin --image=file=a.cubin
clang-linker-wrapper -lc -lz -lm`)
	const want = `pipeline
  fatbinary:device (a.cu) no longer reads the PTX of cc1:device:sm_80
  objcopy:host is no longer run
  ld:host -> linker-wrapper:host now runs clang-linker-wrapper in place of ld

ptxas:device:sm_80 (a.cu)
  - -O0
  + -O2

fatbinary:device (a.cu)
  - --image=file=a.s

ld:host -> linker-wrapper:host
  ~ -lm  (now after -lz)
`
	if diff := cmp.Diff(want, Compare(a, b).String()); diff != "" {
		t.Error(diff)
	}
}

func TestSummaryCountsEachChangeOnce(t *testing.T) {
	var summary Summary
	for i, extra := range []string{"", "", " -g"} {
		name := "abc"[i : i+1]
		command := "clang -cc1 -main-file-name " + name + ".c -o out/" + name + ".o"
		summary.Add(i, Compare(plan(command), plan(command+" -split-dwarf-file out/"+name+".dwo"+extra)).Changes())
	}
	summary.Add(3, nil)
	const want = "cc1:host\n  3x + -split-dwarf-file NAME.dwo  ([0 1 2])\n  1x + -g  ([2])\n"
	if diff := cmp.Diff(want, summary.Text(func(t *Tally) string { return fmt.Sprint(t.Commands) })); diff != "" || summary.Changed != 3 || summary.Commands != 4 {
		t.Error(diff)
	}
}

// No difference may hide: not in a flag, nor in the order of flags or of jobs.
func TestOnlyEqualPlansAreTheSame(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	job := rapid.Custom(func(t *rapid.T) []string {
		program := rapid.SampledFrom([]string{"ld", "/bin/ld", "ptxas"}).Draw(t, "program")
		return append([]string{program}, rapid.SliceOfN(rapid.SampledFrom([]string{"-o", "a", "-x"}), 0, 3).Draw(t, "args")...)
	})
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.SliceOfN(job, 0, 4).Draw(t, "a")
		b := rapid.OneOf(rapid.SliceOfN(job, 0, 4), rapid.Permutation(a)).Draw(t, "b")
		d := Compare(&joblog.Log{Jobs: joblog.Describe(a)}, &joblog.Log{Jobs: joblog.Describe(b)})
		if equal := slices.EqualFunc(a, b, slices.Equal); d.Empty() != equal || (d.String() == "") != equal {
			t.Fatalf("equal is %t, but the difference is %q", equal, d)
		}
	})
}
