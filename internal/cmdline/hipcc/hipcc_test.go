package hipcc_test

import (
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
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/cmdline/hipcc"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// essence has a line for each job, with the words on which the two compilers must agree.
func essence(t *testing.T, m machine.Machine, argv []string) (lines []string) {
	t.Helper()
	c := driver.Plan(m, argv)
	if c.Failed() {
		t.Fatalf("%q: %v", argv, c.Diagnostics)
	}
	matters := regexp.MustCompile(`^(-O.|-std=.*|USER.*|HIP_FAST_MATH|__HIP_HCC.*|-amdgpu-(early|function).*|-mcode-object.*|-fgpu-rdc|hip|c|c\+\+|-l(amdhip64|user|numa|m|rt)|-L/user.*|[a-c]\.\w+)$`)
	for _, job := range c.Plan.Jobs {
		words := slices.DeleteFunc(job.Argv(jobs.InDir("/tmp", 0)), func(word string) bool { return !matters.MatchString(word) })
		slices.Sort(words)
		lines = append(lines, job.Name+" "+job.Arch+" "+strings.Join(slices.Compact(words), " "))
	}
	return lines
}

// The real hipcc runs a stand-in for clang, which prints its arguments.
func TestPlansWhatHipccWould(t *testing.T) {
	usr, rocm, dir := reftools.HIPCC(t), reftools.ROCm(t), t.TempDir()
	live, err := machine.Local(reftools.LLVM(t, "clang"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range strings.Fields("clang++-15 a.hip a.cpp a.cu a.cc b.cxx a.c c.o") {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\nprintf '%s\\n' \"$@\"\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(21, 3))
	for range 60 {
		env, argv := []string{"ROCM_PATH=" + rocm, "HIP_PATH=" + rocm, "HCC_AMDGPU_TARGET=gfx908,gfx000"}, []string{"hipcc"}
		for _, choices := range [...]string{
			"-c a.hip|-c a.cpp|-c a.cu -o b.o|-c a.c|-c -x c++ a.cc|-c -x hip a.c|a.cc b.cxx|c.o -luser|--genco a.cpp -o b.co|-M a.hip",
			"|-O0|-O2", "|-std=c++17", "|-DUSER=1|-use_fast_math", "||-fgpu-rdc|--hipcc-func-supp|-use-staticlib",
			"|--offload-arch=gfx90a|--amdgpu-target=gfx906,gfx1030|--offload-arch=gfx90a:xnack+ --amdgpu-target=gfx942",
			"||||HIPCC_COMPILE_FLAGS_APPEND=-DUSER2|HIPCC_LINK_FLAGS_APPEND=-L/user|HIP_LIB_PATH=/user/lib|HIP_COMPILE_CXX_AS_HIP=0",
		} {
			all := strings.Split(choices, "|")
			if choice := all[random.IntN(len(all))]; strings.HasPrefix(choice, "HIP") {
				env = append(env, choice)
			} else {
				argv = append(argv, strings.Fields(choice)...)
			}
		}
		line := strings.Join(argv, " ")
		if strings.Contains(line, "-c a.c ") && strings.Contains(line, "-std") || strings.Contains(line, "a.cu") && slices.Contains(env, "HIP_COMPILE_CXX_AS_HIP=0") {
			continue // clang refuses either
		}
		real := exec.CommandContext(t.Context(), usr+"/bin/hipcc", argv[1:]...)
		real.Dir, real.Env = dir, slices.Concat(env, []string{"PATH=/usr/bin:/bin", "HIP_PLATFORM=amd", "HIP_CLANG_PATH=" + dir, "PERL5LIB=" + usr + "/share/perl5"})
		passed, err := real.Output()
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		m := compdb.Entry{Env: env}.On(machine.In(live, dir))
		c, err := hipcc.Translate(m, argv)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		want := essence(t, m, append([]string{"clang++"}, strings.Split(strings.TrimSpace(string(passed)), "\n")...))
		if diff := cmp.Diff(want, essence(t, m, c.Argv())); diff != "" {
			t.Errorf("%s with %q (-hipcc +translation):\n%s", line, env[3:], diff)
		}
	}
}

// Debian's hipcc leaves "-x hip" in force, and so takes the object for a source.
func TestAnObjectMayFollowASource(t *testing.T) {
	c, err := hipcc.Translate(machine.Sample(), strings.Fields("hipcc -MT a.cpp a.cpp b.o"))
	if err != nil {
		t.Fatal(err)
	} else if got := strings.Join(c.Argv(), " "); !strings.Contains(got, " -MT a.cpp -x hip a.cpp -x none b.o ") {
		t.Error(got)
	}
}

func TestRefuses(t *testing.T) {
	for _, variable := range []string{"HIP_PLATFORM=nvidia", "HIPCC_COMPILE_FLAGS_APPEND=-DA='"} {
		name, _, _ := strings.Cut(variable, "=")
		_, err := hipcc.Translate(compdb.Entry{Env: []string{variable}}.On(machine.Sample()), strings.Fields("hipcc -c a.cpp"))
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", variable, err)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add("-c --amdgpu-target=gfx906,gfx1030 a.cpp -x c b -o")
	f.Add("--cxxflags  -fgpu-rdc")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := hipcc.Translate(machine.Sample(), strings.Split("hipcc "+line, " "))
		if err != nil {
			return
		}
		for _, w := range c.Words {
			if !slices.Contains(c.Flags, w.Flag) {
				t.Errorf("%q has no cause", w.Text)
			}
		}
	})
}
