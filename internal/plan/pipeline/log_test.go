package pipeline

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/reftools"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

// described is what a log and a plan both tell of a step.
func described(p *Pipeline) (lines []string) {
	for _, s := range p.Steps {
		if s.Wrapper != nil {
			continue
		}
		line := fmt.Sprint(s.ID, " ", s.Tool, " ", s.Lane, " ", s.Source, " ", kindOf(s))
		var needs []string
		for _, earlier := range s.Needs {
			needs = append(needs, strings.Split(earlier.ID, ".")[0])
		}
		lines = append(lines, line+fmt.Sprint(slices.Sorted(slices.Values(needs))))
	}
	return lines
}

func TestALogOfEachClangHasThePlansSteps(t *testing.T) {
	cuda, rocm := "--cuda-path="+reftools.CUDA(t), "--rocm-path="+reftools.ROCm(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.cu", "é b.cu", "a.hip", "a.c", "c.o"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for n := range (release.Range{}).All() {
		clang := reftools.Release(t, int(n)) + "/bin/clang"
		m, err := machine.Local(clang)
		if err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{
			{cuda, "--offload-arch=sm_80,sm_90", "a.cu", "é b.cu", "c.o"},
			{cuda, "--offload-arch=sm_80", "--offload-new-driver", "-fgpu-rdc", "-shared", "a.cu"},
			{rocm, "--offload-arch=gfx90a,gfx1030", "-c", "a.hip"},
			{"-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", "-save-temps", "a.c"},
		} {
			text, _ := exec.CommandContext(t.Context(), clang, append([]string{"-###"}, args...)...).CombinedOutput()
			logged, err := FromLog("log", []byte("\xef\xbb\xbf"+strings.ReplaceAll(string(text), "\n", "\r\n")))
			if err != nil {
				t.Fatal(err)
			}
			planned := New(m, append([]string{"clang"}, args...))
			if diff := cmp.Diff(described(planned), described(logged)); diff != "" {
				t.Errorf("clang %d %s (-plan +log):\n%s", n, args, diff)
			}
			for _, d := range Compare(planned, logged).Differences {
				t.Errorf("clang %d %s: only side %d has %s", n, args, d.Side, d.Flags[0].Text)
			}
		}
	}
}

func FuzzFromLog(f *testing.F) {
	f.Add(` "/bin/clang" "-cc1" "-S" "-o" "/tmp/a-123456.s" "a.c"` + "\n" + ` "/bin/tool" "-o" "a.o" "/tmp/a-123456.s"` + "\n")
	f.Add(` "ld" "" "-o"`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := FromLog("log", []byte(text))
		if err != nil {
			return
		}
		_, _ = p.Why("-")
		if c := Compare(p, p); p.Summary() == "" || len(p.Surprises()) > 4 || len(c.Alone[0]) > 0 {
			t.Errorf("%q", text)
		}
	})
}
