package harness_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/machine"
)

const cuda = "machine sample\nstub a.cu\nclang++ '-###' -c --offload-arch=sm_80 a.cu\n"

const rdc = "machine sample\nstub a.cu\nclang++ '-###' -fgpu-rdc --offload-arch=sm_80 a.cu\n"

// run returns a script's result, and its text afterwards.
func run(t testing.TB, config harness.Config, script string) (harness.Result, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.txtar")
	if err := os.WriteFile(path, []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	suite, err := harness.NewSuite(config)
	if err != nil {
		t.Fatal(err)
	}
	defer suite.Close() //nolint:errcheck // only scratch files
	result := suite.Run(path)
	result.Message = strings.ReplaceAll(result.Message, path, "s.txtar")
	after, _ := os.ReadFile(path)
	return result, string(after)
}

// Each check has to be able to fail, and to say why in a few lines.
func TestFailures(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{cuda + "job ptxas has '--gpu-name sm_90'", "s.txtar:4: job ptxas has '--gpu-name sm_90'\n    job 2, ptxas:device:sm_80 (a.cu) lacks a flag (- expected, + the nearest that it has):\n      - --gpu-name sm_90\n      + --gpu-name sm_80\n"},
		{cuda + "job cc1 has -fcuda-is-device", "job 4, cc1:host (a.cu) lacks a flag"},
		{cuda + "job ptxas has -m6", "lacks a flag"},
		{cuda + "job ptxas lacks -O*", "should lack:\n      + -O0"},
		{cuda + "! job ptxas has -O0", "that does hold for job 2"},
		{cuda + "job ptxas order -O0 -m64", "has no -m64 after -O0. Its order is:\n      -m64\n      -O0"},
		{cuda + "job cc1:device feeds fatbinary", "writes nothing that fatbinary reads"},
		{cuda + "job ld lacks -x", "no job is ld. The plan has:\n      job 1, cc1:device:sm_80 (a.cu): -> $TMP/a-sm_80.s"},
		{cuda + "jobs cc1 3", "the number of such jobs is 2"},
		{cuda + "jobs pxtas 0", `"pxtas" is no tool`},
		{cuda + "tools cc1 ptxas cc1", "job 3 is not cc1"},
		{cuda + "tools cc1 ptxas", "there are 4 jobs, not 2"},
		{cuda + "plan want", "no file want; --update records it"},
		{cuda + "plan ptxas want\n-- want --\n[ptxas] $ROOT/usr/local/cuda/bin/ptxas\n  -m64 -O3\n  --gpu-name sm_80 --output-file $TMP/a-sm_80.o $TMP/a-sm_80.s", "ptxas:device:sm_80\n      - -O3\n      + -O0\n"},
		{cuda + "plan want\n-- a --\n\n-- want --\n\nrubbish", "s.txtar:9: expected a diagnostic"},
		{cuda + "stderr nothing", "no match for `nothing`"},
		{"machine sample\nclang '-###' a.c", "no such file or directory: 'a.c'"},
		{"machine sample\n! clang -dumpmachine", "clang succeeded"},
		{"machine sample\nstub a.c\nclang -c a.c", "nothing can run on a stub machine"},
		{"jobs 0", "there is no plan yet"},
		{"machine sample\n! clang '-###' a.c\njobs ptxas 0", "there is no plan to check"},
		{"machine sample\n! clang '-###' a.c\n! jobs 1", "there is no plan to check"},
		{"machine sample\nclang -dumpmachine\njobs 0", "there is no plan to check"},
		{cuda + "job ptxas count 2 -m64", "has it 1 time, not 2"},
		{cuda + "job ptxas matches '^--gpu-name sm_9'", "has no flag that matches"},
		{cuda + "job ptxas matches (", "missing closing )"},
		{cuda + "job cc1 capture T '-triple *'", "for T, where an earlier job has"},
		{cuda + "job ptxas capture T '-triple *'", "lacks a flag"},
		{cuda + "job cc1:host capture ID -cuid=*\nstub b.cu\nclang '-###' -c b.cu\njob cc1 has -cuid=$ID", "lacks a flag"},
		{cuda + "job cc1:amdgcn has -cc1", "no job is cc1:amdgcn"},
		{cuda + "job cc1:+ptx60 has -cc1", "no job is cc1:+ptx60"},
		{cuda + "job nvlink has -arch", "no job is nvlink"},
		{rdc + "job nvlink has '-arch sm_90'", "the wrapper's step 1, inner:nvlink:device:sm_80 lacks a flag"},
		{cuda + "for A in -m64 \\\n  -m32\njob ptxas \\\n  has $A\nend", "s.txtar:6: job ptxas has $A\n    with A=-m32\n"},
		{"for A in 1\nstop", "s.txtar:1: this for has no end"},
		{"stop\nend", "s.txtar:2: this end has no for"},
		{"for A in\nend", "usage: for NAME"},
		{"for A B in 1 2 3\nend", "3 values do not make rounds of 2"},
		{strings.Repeat("for A in 1 2 3 4 5 6 7 8 9\n", 9) + strings.Repeat("end\n", 9), "loops may make 1000000 lines"},
		{"# about -###\n! clang -### a.c # why", "s.txtar:2: # starts a comment even inside a word, which cuts -### to \"-\". Quote it:\n\t! clang '-###' a.c # why"},
		{`exec clang "-###" a.c`, "exec clang '-###' a.c"},
		{"\nclang 'a", "s.txtar:2: clang 'a\n    unterminated quoted argument"},
		{"# nothing\n", "s.txtar:1: the script has no commands"},
		{"# gdriver script 2\nstop", "s.txtar:1: this script is of version 2"},
		{"stop\n-- ../x --\n", "s.txtar:2: the file ../x would lie outside"},
		{"stop\n-- x --\n-- x --\n", "s.txtar:3: the file x is already given in line 2"},
		{"stub ../x", "outside the work folder"},
		{"machine m\n-- m --\n>gdriver snapshot 1\n>-- flies --", `s.txtar:4: unknown section "flies"`},
	} {
		result, _ := run(t, harness.Config{}, c.script)
		if result.Outcome != harness.Failed || !strings.Contains(result.Message, c.want) || len(result.Message) > 1500 {
			t.Errorf("%s\ngave outcome %d:\n%s\nwant a short failure with:\n%s", c.script, result.Outcome, result.Message, c.want)
		}
	}
}

func TestChecksThatHold(t *testing.T) {
	for _, script := range []string{
		cuda + "job cc1:host capture ID -cuid=*\njob cc1:device has -cuid=$ID\njob cc1 has '-cuid=$CUID'",
		cuda + "job cc1:device matches '^-target-cpu (?P<ARCH>sm_\\d+)$'\njob ptxas has '--gpu-name '$ARCH\n! job ptxas matches sm_9",
		cuda + "job cc1:device capture PTX '-o *'\njob ptxas count 1 $PTX\njob ptxas count 0 -g",
		cuda + "jobs nvptx64-nvidia-cuda 2\njobs x86_64 1\njobs *-linux-gnu 1\njobs ptxas:+ptx88 1",
		"machine sample\nstub a.hip\nclang '-###' -c --offload-arch=gfx90a:xnack+,gfx90a:xnack- a.hip\njobs gfx90a:xnack+ 2\njobs cc1:-xnack 1",
		cuda + "for A in cc1:device ptxas\nfor B C in sm_80 1 sm_90 0\njobs $A:$B $C\nend\nend",
		"machine sample\n! clang '-###' a.c\njobs 0",
		// These have always passed.
		rdc + "jobs nvlink 0\njobs ld 0\njob nvlink has -arch\njobs 5\n! jobs nvlink 1\ntools cc1 ptxas packager cc1 link",
		"env A=1 \\\nenv B=2\nstub $A$B\nexists 12",
	} {
		if result, _ := run(t, harness.Config{}, script); result.Outcome != harness.Passed {
			t.Errorf("%s\n%s", script, result.Message)
		}
	}
}

func TestARefusalIsNeitherAPassNorAFailure(t *testing.T) {
	const start = "machine sample\nstub a.m\n"
	for script, want := range map[string]harness.Outcome{
		"clang '-###' -c a.m":                                                                           harness.NotModelled,
		"! clang '-###' -c a.m\nstderr error":                                                           harness.NotModelled,
		"! clang '-###' -c a.m\n! clang '-###' -c a.m\nstderr 'not modelled'":                           harness.NotModelled,
		"[gdriver] ! clang '-###' -c a.m\nstderr 'not modelled'":                                        harness.Passed,
		"! exec clang '-###' -c a.m\nplan want\n-- want --\nerror: not modelled: the language of a.m\n": harness.Passed,
	} {
		if result, _ := run(t, harness.Config{}, start+script); result.Outcome != want || want != harness.Passed && !strings.HasPrefix(result.Message, "s.txtar:3: ") {
			t.Errorf("%s\ngave outcome %d: %s", script, result.Outcome, result.Message)
		}
	}
}

func TestAWrapperIsRunItself(t *testing.T) {
	wrapper := filepath.Join(t.TempDir(), "patched")
	if err := os.WriteFile(wrapper, []byte("#!/bin/sh\nexec "+filepath.Base(reftools.Program(t, "clang-22"))+" -DADDED \"$@\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	const script = "stub a.c\nclang++ '-###' a.c\njob cc1 has ADDED '-x c++' '$LLVM/bin/clang'\nstderr '^clang\\+\\+: warning'\nexec /bin/sh -c 'clang++ -### a.c'\nstderr ADDED\n"
	for _, start := range []string{"", "machine sample\n"} {
		text := start + script
		if start != "" {
			text, _, _ = strings.Cut(text, "exec")
		}
		if result, _ := run(t, harness.Config{Driver: wrapper}, text); result.Outcome != harness.Passed {
			t.Error(result.Message)
		}
	}
}

func TestTheFrontendCanBeRun(t *testing.T) {
	for _, program := range []string{"", reftools.LLVM(t, "clang")} {
		const script = "clang -cc1 -E a.c\nstdout 'int two'\nmachine sample\n! clang -cc1 -fsyntax-only -Done=1 a.c\nstderr error\n-- a.c --\n#ifndef one\n#define one two\n#endif\nint one;\n"
		if result, _ := run(t, harness.Config{Driver: program}, script); result.Outcome != harness.Passed {
			t.Error(result.Message)
		}
	}
}

func TestUpdateKeepsTheScriptsForm(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	const commands = "machine sample\nexec clang -dumpmachine\ncmp stdout triple\nstub a.cu\nclang '-###' -c a.cu\nplan fatbinary want\n"
	result, after := run(t, harness.Config{Update: true}, windows(commands+"-- triple --\nold"))
	want := windows(commands + "-- triple --\nx86_64-pc-linux-gnu\n-- want --\n[fatbinary:device] $ROOT/usr/local/cuda/bin/fatbinary\n  -64\n")
	if result.Outcome != harness.Updated || !strings.HasPrefix(after, want) {
		t.Fatalf("outcome %d, %s, script:\n%q", result.Outcome, result.Message, after)
	}
	for _, update := range []bool{false, true} {
		if result, again := run(t, harness.Config{Update: update}, after); result.Outcome != harness.Passed || again != after {
			t.Errorf("the recorded script gave outcome %d, %s", result.Outcome, result.Message)
		}
	}
}

func TestBlanksAtLineEnds(t *testing.T) {
	script := strings.ReplaceAll("machine sample\nclang '-###' -c a.c\njobs 1\n-- a.c --\n", "\n", " \n")
	if result, _ := run(t, harness.Config{}, script); result.Outcome != harness.Passed {
		t.Error(result.Message)
	}
}

func TestUpdateLeavesAFailingScriptAlone(t *testing.T) {
	for _, script := range []string{
		cuda + "plan want\njobs 9\n",
		cuda + "plan ptxas want\nplan fatbinary want\n",
		cuda + "cmp stderr want\nclang -dumpmachine\ncmp stdout want\n-- want --\n",
	} {
		if result, after := run(t, harness.Config{Update: true}, script); result.Outcome != harness.Failed || after != script {
			t.Errorf("outcome %d, and the script is now:\n%s", result.Outcome, after)
		}
	}
}

func TestExtensions(t *testing.T) {
	result, _ := run(t, harness.Config{
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"greet": func(ts *testscript.TestScript, _ bool, _ []string) {
				_, _ = ts.Stdout().Write([]byte(ts.Getenv("WHO")))
			},
		},
		Setup:     func(env *testscript.Env) error { env.Setenv("WHO", "world"); return nil },
		Condition: func(name string) (bool, error) { return name == "mine", nil },
	}, "machine sample\ngreet\nstdout world\n[clang:19] stop\n[mine] [gdriver] [clang:22] skip 'all hold'")
	if result.Outcome != harness.Skipped || result.Message != "all hold" {
		t.Errorf("got %+v", result)
	}
}

// The machine that a script carries has to be the one that each driver sees.
func TestOwnMachine(t *testing.T) {
	nested := ">" + strings.ReplaceAll(strings.ReplaceAll(string(machine.Sample().Format()), "12090", "11080"), "\n", "\n>")
	script := "machine m +/usr/local/bin/ld*\nstub a.cu\nclang++ '-###' --offload-arch=sm_80 a.cu\n" +
		"job cc1:device has '-target-feature +ptx78'\njob link has *$ROOT/usr/local/bin/ld\n-- m --\n" + nested
	for _, program := range []string{"", "clang-22", "clang-19"} {
		t.Run("driver="+program, func(t *testing.T) {
			if program != "" {
				reftools.Program(t, program)
			}
			if result, _ := run(t, harness.Config{Driver: program}, script); result.Outcome != harness.Passed {
				t.Error(result.Message)
			}
		})
	}
}
