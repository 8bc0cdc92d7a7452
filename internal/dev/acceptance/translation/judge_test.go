package translation

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

var seed = flag.Uint64("seed", 1, "of the command lines that nvcc judges")

// phases and choices make up the command lines. Alternatives stand between bars, and words between blanks.
const phases = "-c|-c|-c|--compile|-dc|-dw|-ptx|-cubin|-c -rdc=true|-c --relocatable-device-code false||-rdc true"

var choices = strings.Split(`-arch=sm_80|-arch sm_75|--gpu-architecture=sm_90a|-arch=compute_86|-arch=all|-arch=all-major|-arch=native|-arch=sm_100f|-arch=sm_60
-arch=compute_80 -code=sm_80,sm_86|-arch compute_75 -code compute_75|--gpu-architecture compute_90 --gpu-code=sm_90,compute_90
-gencode arch=compute_80,code=sm_80|-gencode=arch=compute_90,code=[sm_90,compute_90]|--generate-code arch=compute_75,code="sm_75,compute_75"
-gencode code=sm_89,arch=compute_89|-gencode arch=compute_80,code=sm_86|-gencode arch=compute_120,code=compute_120|-gencode arch=compute_90a,code=sm_90a
-DU1|-D U1=2|-DU2=a,U3|--define-macro=U3=3|-DU4=\"s\"|-DU2=x\,y|--define-macro U1,U4
-UU1|-U U2,U3|--undefine-macro=U4|-DU1=5
-Iu1|-I u2,u3|--include-path=u4|-I=u5|-I"u6"
-isystem u7|-isystem=u8,u9|--system-include u2|-Iu3
-include u.h|--pre-include=uv.h,u.h
-Xcompiler -DU1=7|-Xcompiler=-Iua,-UU2|--compiler-options -DU5,-fPIC|-Xcompiler -Wall,-O2|-Xcompiler=-isystem,ub
-Xptxas -v|-Xptxas=-O1,-dlcm=cg|--ptxas-options --warn-on-spills|-Xptxas -maxrregcount=48
-maxrregcount=32|--maxrregcount 64|-res-usage|-w|-Werror all-warnings
-G|-lineinfo|-g|--generate-line-info|-G -dopt=on|-O2|-O0|--optimize 3
--use_fast_math|-fmad=false|--fmad true|-ftz=true|-prec-div=false
-std=c++17|--std c++14|--extended-lambda|--expt-relaxed-constexpr|--default-stream per-thread|-t 2|-ccbin g++|-x cu|-m64
-optf flags|--options-file=flags,more|-forward-unknown-to-host-compiler -fPIC -Wextra
NVCC_PREPEND_FLAGS=-DU1=9 -Iuc|NVCC_APPEND_FLAGS=-UU3 -Iud -arch=sm_86|NVCC_APPEND_FLAGS=-Xptxas -v`, "\n")

func randomLine(random *rand.Rand, nvcc string) compdb.Entry {
	pick := func(list string) string {
		all := strings.Split(list, "|")
		return all[random.IntN(len(all))]
	}
	e, picked := compdb.Entry{Argv: []string{nvcc}}, []string{pick(phases), "a.cu"}
	for range random.IntN(9) {
		picked = append(picked, pick(choices[random.IntN(len(choices))]))
	}
	random.Shuffle(len(picked), func(i, j int) { picked[i], picked[j] = picked[j], picked[i] })
	for _, choice := range picked {
		if strings.HasPrefix(choice, "NVCC_") {
			e.Env = append(e.Env, choice)
		} else {
			e.Argv = append(e.Argv, strings.Fields(choice)...)
		}
	}
	return e
}

// facts are what the two compilers must agree on. Each is a set.
type facts struct{ Images, Archs, HostPass, DevicePasses, Ptxas []string }

func add(set *[]string, items ...string) {
	*set = append(*set, items...)
	slices.Sort(*set)
	*set = slices.Compact(*set)
}

// pass gives the user's macros as they end up, and the user's folders and headers in their order.
func pass(argv []string) string {
	macros, lists := map[string]string{}, map[string][]string{}
	option := regexp.MustCompile(`^(-D|-U|-I|-isystem|-include) ?([Uu]\S*|CUDA_API_PER\S*|__CUDACC_(?:RDC|DEBUG|EXTENDED_LAMBDA|RELAXED_CONSTEXPR)__)$`)
	for i, word := range argv[:len(argv)-1] {
		found := option.FindStringSubmatch(word)
		if found == nil {
			found = option.FindStringSubmatch(word + " " + argv[i+1])
		}
		switch {
		case found == nil:
		case found[1] == "-D":
			name, _, _ := strings.Cut(found[2], "=")
			macros[name] = found[2]
		case found[1] == "-U":
			delete(macros, found[2])
		default:
			lists[found[1]] = append(lists[found[1]], found[2])
		}
	}
	return fmt.Sprint(slices.Sorted(maps.Values(macros)), lists)
}

// ptxasFlags spells each one way, and leaves out those that ask for a default.
func ptxasFlags(argv []string) string {
	text := regexp.MustCompile(` (-arch=\S+|--gpu-name \S+|-m64|(-o |--output-file )?\S+\.(ptx|cubin|s|o)\b)`).ReplaceAllString(" "+strings.Join(argv[1:], " "), "")
	text = strings.NewReplacer(
		"--compile-only", "-c", "--generate-line-info", "-lineinfo", "--fmad ", "--fmad=", "--maxrregcount", "-maxrregcount", "--verbose", "-v", "--disable-warnings", "-w",
	).Replace(text)
	var flags []string
	add(&flags, slices.DeleteFunc(strings.Fields(text), func(word string) bool { return word == "-O3" })...)
	return strings.Join(flags, " ")
}

// note records one command of either compiler's.
func (f *facts) note(tool string, argv []string) {
	line := strings.Join(argv, " ")
	switch arch := regexp.MustCompile(`-D__CUDA_ARCH__=(\d+)0 |-fcuda-is-device .*-target-cpu sm_(\d+)`).FindStringSubmatch(line); {
	case tool == "ptxas":
		add(&f.Ptxas, ptxasFlags(argv))
	case tool == "fatbinary" && !slices.Contains(argv, "-link"):
		add(&f.Images, regexp.MustCompile(`kind=\w+,sm=\w+`).FindAllString(line, -1)...)
	case tool != "preprocessor":
	case arch != nil:
		add(&f.Archs, arch[1]+arch[2])
		add(&f.DevicePasses, pass(argv))
	default:
		add(&f.HostPass, pass(argv))
	}
}

func factsOfNVCC(t *testing.T, dryRun string) (f facts) {
	t.Helper()
	for line := range strings.Lines(dryRun) {
		text, isCommand := strings.CutPrefix(line, "#$ ")
		if !isCommand || regexp.MustCompile(`^\w+=`).MatchString(text) {
			continue
		}
		commands, err := shell.Split(text)
		if err != nil {
			t.Fatal(err)
		} else if argv := commands[0]; slices.Contains(argv, "-E") {
			f.note("preprocessor", argv)
		} else {
			f.note(argv[0], argv)
		}
	}
	return f
}

func factsOfClang(plan *jobs.Plan) (f facts) {
	tools := map[jobs.Tool]string{jobs.Compiler: "preprocessor", jobs.Ptxas: "ptxas", jobs.FatBinary: "fatbinary"}
	for _, job := range plan.Jobs {
		argv := job.Argv(jobs.InDir("/tmp", 0))
		if f.note(tools[job.Tool], argv); job.Tool == jobs.Packager {
			for _, found := range regexp.MustCompile(`arch=sm_(\w+)`).FindAllStringSubmatch(strings.Join(argv, " "), -1) {
				add(&f.Images, "kind=elf,sm="+found[1])
			}
		}
	}
	return f
}

// allowFor changes nvcc's facts by just what the translation says is different.
func (f *facts) allowFor(remarks []*equivalent.Flag) {
	for _, remark := range remarks {
		for _, found := range regexp.MustCompile(`machine code for sm_(\w+) too`).FindAllStringSubmatch(remark.Note, -1) {
			add(&f.Images, "kind=elf,sm="+found[1])
		}
		if strings.Contains(remark.Note, "no PTX is embedded") {
			f.Images = slices.DeleteFunc(f.Images, func(image string) bool { return strings.Contains(image, "ptx") })
		}
	}
}

func TestAgreesWithNVCC(t *testing.T) {
	compilers, dir := []string{reftools.NVCC(t), reftools.CUDA13(t) + "/bin/nvcc"}, t.TempDir()
	live, err := machine.Local(reftools.LLVM(t, "clang"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"a.cu": "", "flags": "-DU2=8 -I\"ue\"\r\n-isystem uf\n", "more": "-gencode arch=compute_87,code=sm_87 -UU1"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	here, random, counts := machine.Remember(machine.In(live, dir)), rand.New(rand.NewPCG(*seed, 0)), map[string]int{}
	for i := range 500 {
		e := randomLine(random, compilers[i%2])
		line := fmt.Sprint(e.Env, e.Argv)
		judge := exec.CommandContext(t.Context(), e.Argv[0], append([]string{"-dryrun"}, e.Argv[1:]...)...)
		judge.Dir, judge.Env = dir, append(os.Environ(), e.Env...)
		dryRun, err := judge.CombinedOutput()
		m := e.On(here)
		switch e = e.AsClang(m); {
		case err != nil && e.Refusal != nil:
			counts["refused by both"]++
			continue
		case err != nil:
			t.Errorf("%s is translated, but %s", line, dryRun[max(0, len(dryRun)-200):])
			continue
		case e.Refusal != nil:
			counts["refused"]++
			continue
		}
		c := driver.Plan(m, e.Argv)
		if c.Failed() {
			t.Errorf("%s: %v", line, c.Diagnostics)
			continue
		}
		want, got := factsOfNVCC(t, string(dryRun)), factsOfClang(c.Plan)
		if slices.Contains(e.Translation.Original, "-ptx") {
			want.Ptxas = nil // which may check the text, and writes nothing
		}
		if len(want.DevicePasses) == 0 {
			t.Fatalf("%s: no pass in %s", line, dryRun)
		} else if cmp.Equal(want, got) {
			counts["same"]++
			continue
		}
		counts["different as remarked"]++
		want.allowFor(e.Translation.Inexact())
		if slices.ContainsFunc(e.Translation.Inexact(), func(f *equivalent.Flag) bool { return strings.Contains(f.Note, "so __CUDA_ARCH__ is") }) {
			want.Archs = got.Archs
		}
		if want.Ptxas == nil && len(want.Images) > 0 {
			want.Ptxas = got.Ptxas // of machine code that nvcc does not make
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-nvcc +clang):\n%s", line, diff)
		}
	}
	if t.Log(counts); counts["same"] < 250 {
		t.Errorf("too few are the same: %v", counts)
	}
}
