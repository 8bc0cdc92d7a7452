package explain

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/plan/page"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

const large = "-O2 --offload-arch=sm_70,sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120 -fgpu-rdc main.cu solver.cu kernels.cu -lcudart"

func onSample(t *testing.T, line string, more ...string) *pipeline.Pipeline {
	t.Helper()
	p := pipeline.New(machine.Sample().WithLocalFiles(machine.Live{}), slices.Concat([]string{"clang++"}, strings.Fields(line), more))
	if p.Compilation.Failed() {
		t.Fatal(p.Compilation.Diagnostics)
	}
	return p
}

// outline gives each step with those that it needs.
func outline(p *pipeline.Pipeline) (lines []string) {
	for _, s := range p.Steps {
		line := s.ID + " " + s.Tool + " " + s.Lane
		for _, earlier := range s.Needs {
			line += " <" + earlier.ID
		}
		lines = append(lines, line)
	}
	return lines
}

func TestExplainingLeavesNoTrace(t *testing.T) {
	work, temp := t.TempDir(), t.TempDir()
	t.Chdir(work)
	t.Setenv("TMPDIR", temp)
	for _, name := range []string{"app", "app.d"} {
		if err := os.WriteFile(name, []byte("precious"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{
		"--offload-arch=sm_80 -fgpu-rdc -save-temps a.cu -o app -Wl,--dependency-file=app.d -Wl,--wrapper-time-trace=trace.json",
		"-fopenmp --offload-arch=gfx90a -r a.c -o app",
		"--offload-arch=gfx90a --offload-new-driver --offload-device-only -c a.hip -o app",
	} {
		if text := page.HTML(onSample(t, line)); strings.Contains(string(text), "foreseen") {
			t.Errorf("%s: the page names the folder that stands for TMP", line)
		}
	}
	left, _ := filepath.Glob(filepath.Dir(work) + "/*/*")
	if text, _ := os.ReadFile("app"); len(left) != 2 || string(text) != "precious" {
		t.Errorf("app holds %q, and these files are left: %v", text, left)
	}
}

func TestTextFitsItsWidth(t *testing.T) {
	p := onSample(t, large)
	why, err := p.Why("--offload-arch")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(string(Text(p))+string(why), "\n") {
		if utf8.RuneCountInString(line) > prose.Columns {
			t.Errorf("too wide: %s", line)
		}
	}
}

// oddName has what a page, a graph or a terminal would take for its own.
const oddName = "é <b>\"x\"&amp;\\N%%{a}`{{data}}<!--\x1b[1m\n.cu"

func TestGraphs(t *testing.T) {
	p := onSample(t, "--offload-arch=sm_80 -fgpu-rdc", oddName)
	for _, text := range [...][]byte{Text(p), Dot(p), Mermaid(p)} {
		if strings.Contains(string(text), "\x1b") {
			t.Errorf("an escape character in:\n%s", text)
		}
	}
	mermaid := string(Mermaid(p))
	if !strings.Contains(mermaid, "s5_2 --> s5_3\n") || strings.Contains(mermaid, "<b>") || strings.Contains(mermaid, "%%") || strings.Contains(mermaid, `"x"`) {
		t.Errorf("%s", mermaid)
	}
	dot := exec.CommandContext(t.Context(), reftools.Program(t, "dot"), "-Tsvg")
	dot.Stdin = strings.NewReader(string(Dot(p)))
	out, err := dot.CombinedOutput()
	if svg := string(out); err != nil || strings.Count(svg, `class="node"`) != len(p.Steps) || !strings.Contains(svg, `&lt;b&gt;&quot;x&quot;&amp;amp;\N`) {
		t.Errorf("%v\n%s", err, svg)
	}
}

// live plans one of the examples for the reference toolchain, in a copy of its folder.
func live(t *testing.T, example, line string) (*pipeline.Pipeline, build.Builder) {
	t.Helper()
	clang, err := machine.Learn(reftools.LLVM(t, "clang"))
	dir := t.TempDir()
	if err == nil {
		err = os.CopyFS(dir, os.DirFS("../../../examples/"+example))
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	m := machine.Live{Compiler: clang}
	return pipeline.New(m, strings.Fields(line)), build.Builder{Machine: func() (machine.Machine, error) { return m, nil }, Slots: 2}
}

func commands(p *pipeline.Pipeline) (lines []string) {
	for _, s := range p.Steps {
		for _, w := range s.Words {
			lines = append(lines, s.ID+" "+w.Text)
		}
	}
	return lines
}

// What is foretold must be what happens, word for word.
func TestRun(t *testing.T) {
	cuda := reftools.CUDA(t)
	for _, c := range []struct {
		example, line string
		glimpses      []string
	}{
		{"cuda-rdc", "clang++ -w -O2 --cuda-path=" + cuda + " --offload-arch=sm_80 -fgpu-rdc main.cu square.cu -L" + cuda + "/lib64 -lcudart",
			[]string{"| .visible .entry _Z7squaresPi(", "| fatbin entry: cubin for nvptx64-nvidia-cuda sm_80"}},
		{"openmp", "clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu main.c square.c", []string{"| define dso_local i32 @main()", "__omp_offloading_"}},
	} {
		t.Run(c.example, func(t *testing.T) {
			p, builder := live(t, c.example, c.line)
			steps, words := outline(p), commands(p)
			if status, err := Run(t.Context(), p, builder, jobs.Stdio{Stdout: t.Output(), Stderr: t.Output()}, false); status != 0 || err != nil {
				t.Fatal(status, err)
			}
			if diff := cmp.Diff(steps, outline(p)) + cmp.Diff(words, commands(p)); diff != "" {
				t.Errorf("(-foretold +run):\n%s", diff)
			}
			for _, s := range p.Steps {
				if r := s.Result; r == nil || r.Size == 0 || r.End > p.Elapsed || len(s.Needs) > 0 && r.Start < s.Needs[0].Result.Start {
					t.Errorf("%s: %+v", s.Title(), r)
				}
			}
			for _, want := range c.glimpses {
				if !strings.Contains(string(Text(p)), want) {
					t.Errorf("no %q in:\n%s", want, Text(p))
				}
			}
			if _, err := os.Stat("a.out"); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestCommandLine(t *testing.T) {
	dir := t.TempDir()
	database := `[{"directory": "` + dir + `", "file": "a.cu", "command": "clang++ -w -c a.cu"}, {"directory": "/gone", "file": "b.hip", "command": "clang++ -c b.hip"}]`
	const log = `clang: warning: beware
 "/usr/bin/clang" -cc1 -triple nvptx64-nvidia-cuda -S -target-cpu sm_80 -o /tmp/a-sm_80-12ab34.s -x cuda a.cu
 "/usr/bin/ptxas" -O3 --gpu-name sm_80 --output-file a.cubin /tmp/a-sm_80-12ab34.s`
	if err := errors.Join(os.WriteFile(dir+"/db.json", []byte(database), 0o666), os.WriteFile(dir+"/é.log", []byte(log), 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args, want string
		status     int
	}{
		{"--from db.json", "bundler for all devices", 0},
		{"--from db.json --format dot", "pick one with --file", 1},
		{"--from db.json --format mermaid --file b.hip", "gfx906", 0},
		{"-- -### -c a.c", "1. cc1 for the host", 0},
		{"--format pdf -- a.c", "--format is text, html, json, dot or mermaid", 2},
		{"--run -- a.c", "nothing can run on a snapshot", 1},
		{"-o a.c -- a.c", "would overwrite a.c, which the command itself reads or writes", 1},
		{"-- --offload-arch=sm_1 a.cu", "unsupported CUDA gpu architecture", 1},
		{"--format json -- -c a.c", `"format": "gdriver-explanation"`, 0},
		{"--log é.log", "2. ptxas for sm_80 (nvptx64-nvidia-cuda)\n   a-sm_80.s -> a.cubin (cubin, kept)", 0},
		{"--log é.log", "é.log: warning: beware", 0},
		{"--log é.log --why --gpu-name", "--gpu-name sm_80\n  means   ", 0},
		{"--log é.log -o é.log", "would overwrite", 1},
		{"--log é.log -- a.c", "takes no command line", 2},
		{"--log db.json", "db.json: there are no jobs", 1},
		{"--log gone.log", "cannot read gone.log: No such file", 1},
		{"-- --version", "no steps to explain", 1},
	} {
		output, status := gdriver(t, dir, []string{"GDRIVER_MACHINE=sample"}, strings.Fields("explain "+c.args)...)
		if status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%s: status %d:\n%s", c.args, status, output)
		}
	}
}
