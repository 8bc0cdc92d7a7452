package lit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `// RUN: %clang -### -c %s 2>&1 | FileCheck %s
// RUN: not %clangxx --cuda-path=%S/Inputs/cuda \
// RUN:   -o %t.o '-DA=b c' 2>&1|FileCheck %s
// CHECK: "-cc1"
# RUN: rm -rf %t && mkdir %t && cd %t
; RUN: env -u CPATH A=%p not %clang_cpp x.c>%t.log; %clang -DP=100%% y.c
// RUN: cd %S
// DEFINE: %{arch} = sm_70
// DEFINE: %{run} = %clang --offload-arch=%{arch} \
// DEFINE:   -c
// REDEFINE: %{arch} = sm_80
// RUN: %{run} %if system-windows %{ -a %} %else %{ -b %if nvptx-registered-target %{-c%} %}
// RUN: %clang_cc1 %s
// RUN: %clang -cc1 %s
// RUN: %t/bin/clang %s
// RUN: not --crash %clang %s
// RUN: %clang %{unknown}
// RUN: %clang 'open
// END.
// RUN: %clang late.c
`

func TestParse(t *testing.T) {
	var got []string
	for _, r := range Parse(Test{"/my tests/a.cu", "/scratch"}, sample) {
		got = append(got, strings.TrimSpace(fmt.Sprint(r.Line, " ", r.Skipped, strings.Join(append(r.Env, r.Argv...), "|"), " ", r.Dir)))
	}
	want := []string{
		"1 clang|-###|-c|/my tests/a.cu /scratch",
		"2 clang|--driver-mode=g++|--cuda-path=/my tests/Inputs/cuda|-o|/scratch/a.cu.tmp.o|-DA=b c /scratch",
		"5 " + string(NoDriver),
		"6 CPATH|A=/my tests|clang|--driver-mode=cpp|x.c /scratch/a.cu.tmp",
		"6 clang|-DP=100%|y.c /scratch/a.cu.tmp",
		"7 " + string(NoDriver),
		"12 clang|--offload-arch=sm_80|-c|-b|-c /my tests",
		"13 " + string(Frontend), "14 " + string(Frontend), "15 " + string(OtherDriver), "16 " + string(CrashesOnCue),
		"17 " + string(Unreadable), "18 " + string(Unreadable),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range Parse(Test{"/t/a.c", "/s"}, text) {
			if (r.Skipped == "") == (len(r.Argv) == 0) || r.Line < 1 || r.Line > strings.Count(text, "\n")+1 {
				t.Errorf("%+v", r)
			}
		}
	})
}
