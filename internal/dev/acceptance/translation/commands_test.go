package translation

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

// newProject has the example of separate compilation, and links named nvcc and hipcc.
func newProject(t *testing.T, files map[string]string) *project.Project {
	t.Helper()
	p := project.New(t, files).WithGPUs()
	p.Env = append(p.Env, "CUDA_PATH="+reftools.CUDA(t), "ROCM_PATH="+reftools.ROCm(t), "NVCC="+reftools.NVCC(t))
	p.Run("cp $EXAMPLES/cuda-rdc/* $EXAMPLES/hip/*.hip .; cd " + p.Bin + "; ln -s gdriver nvcc; ln -s gdriver hipcc")
	return p
}

func TestClangRunsTheTranslation(t *testing.T) {
	p := newProject(t, map[string]string{"scale.cu": "__global__ void scale(float *x) { *x *= sizeof TEXT; }"})
	out := p.Run(`gdriver translate -- $NVCC -c -t 2 -gencode arch=compute_80,code=[sm_80,compute_80] '-DTEXT="a b"' scale.cu -o 'a b.o' >run.sh
		sh run.sh; gdriver inspect 'a b.o'; gdriver doctor -- $NVCC -c square.cu`)
	p.Expect(out, "-t 2 is dropped", "sm_80  cubin", "sm_80  ptx", "examined as clang's equivalent")
	if strings.Contains(out, "sm_100f") {
		t.Error("the doctor lists an architecture that only ptxas has")
	}
	p.Expect(p.Read("run.sh"), "/clang++ ", `'-DTEXT="a b"'`)
}

func TestJSONHasTheCauseOfEachWord(t *testing.T) {
	var d struct {
		Version  int
		Commands []struct {
			Arguments []string
			Flags     []struct {
				Words  []string
				Causes []int
			}
		}
	}
	p := newProject(t, nil)
	p.Must(json.Unmarshal([]byte(p.Run("gdriver translate --json --machine sample -- nvcc -maxrregcount 32 -c a.cu 2>/dev/null")), &d))
	c, count := d.Commands[0], 0
	for _, f := range c.Flags {
		count += len(f.Causes)
	}
	if first := c.Flags[0]; d.Version != 1 || count != len(c.Arguments)-1 || first.Words[1] != "32" || c.Arguments[first.Causes[1]] != "--maxrregcount=32" {
		t.Errorf("%+v", d)
	}
}

func TestSubcommandsTranslate(t *testing.T) {
	p := newProject(t, map[string]string{"list": "nvcc -c -arch=sm_80 square.cu\nhipcc -c scale.hip\n"})
	const note = "this shows clang's equivalent"
	for script, parts := range map[string][]string{
		"plan -- nvcc -arch=sm_80 -c square.cu":                                            {note, "--gpu-name sm_80"},
		"plan --format json -- hipcc --amdgpu-target=gfx908 -c scale.hip":                  {note, `"translated_from": ["hipcc"`, `"architecture": "gfx908"`},
		"explain -- nvcc -c square.cu":                                                     {"Clang's equivalent of this nvcc command", "cudafe++", "cicc "},
		"explain --why -rdc=true -- nvcc -rdc=true -c square.cu":                           {"-rdc=true is yours, for nvcc", "ptxas for sm_52 (step 2)\n      as -c"},
		"explain --why -fcuda-include-gpubinary -- nvcc -c square.cu":                      {"because"},
		"explain --why -mcode-object -- hipcc --amdhsa-code-object-version=5 -c scale.hip": {"is in the translation, for --amdhsa-code-object-version=5"},
		"diff 'nvcc -c square.cu' 'nvcc -c -G square.cu' || test $? = 1":                   {note, "--dont-merge-basicblocks"},
		"diff --from list $LLVM/bin/clang gdriver":                                         {note, "0 of 2"},
		"doctor -- nvcc -ewp square.cu || test $? = 1":                                     {"-ewp is refused", "[translation]"},
		"plan -- g++ -c a.cc || test $? = 2":                                               {"g++ is another compiler"},
		"diff 'gcc -c a.c' 'gdriver -c a.c' || test $? = 2":                                {"gcc is another compiler"},
		"snapshot -o s -- nvcc -c square.cu; gdriver plan --machine s -- nvcc -c a.cu":     {reftools.CUDA(t) + "/bin/ptxas"},
	} {
		p.Expect(p.Run("gdriver "+script), parts...)
	}
}

func TestAnOptionsFileIsNotOverwritten(t *testing.T) {
	p := newProject(t, map[string]string{"flags.txt": "-arch=sm_80"})
	if status, out := p.Try("gdriver plan -o flags.txt -- nvcc -optf flags.txt -c square.cu"); status == 0 || p.Read("flags.txt") != "-arch=sm_80" {
		t.Error(out)
	}
}

func TestClangdReadsTheDatabase(t *testing.T) {
	const other = `{"directory": "/", "command": "gcc -fconserve-stack -c a.c", "file": "a.c","output":"a.o"}`
	p := newProject(t, map[string]string{"build/includes.rsp": "-I..\n"})
	entries := other + `,
		{"directory": "DIR", "file": "../main.cu", "command": "nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -O3 -Xcompiler=-fPIC --generate-code=arch=compute_80,code=[compute_80,sm_80] -x cu -rdc=true -c ../main.cu -o main.o"},
		{"directory": "DIR", "file": "../scale.hip", "command": "hipcc --amdgpu-target=gfx90a -c ../scale.hip"}`
	p.Write("build/compile_commands.json", "["+strings.ReplaceAll(entries, "DIR", p.Dir+"/build")+"]")
	out := p.Run("gdriver plan --format compdb --from build -o compile_commands.json; for f in main.cu scale.hip; do $LLVM/bin/clangd --check=$f --check-lines=1; done")
	if p.Expect(p.Read("compile_commands.json"), other); strings.Count(out, "All checks completed, 0 errors") != 2 || strings.Contains(out, "skipped") {
		t.Error(out)
	}

	p.Write("bad.json", strings.ReplaceAll(`[{"directory": "DIR", "file": "main.cu", "command": "nvcc -cuda main.cu"},
		{"directory": "DIR", "file": "square.cu", "command": "nvcc -c square.cu"}]`, "DIR", p.Dir))
	_, out = p.Try("gdriver plan --format compdb --from bad.json --keep-going")
	p.Expect(out, "bad.json:1 (main.cu): error: -cuda is refused", `"file": "square.cu"`, "1 of 2 entries")
}

func TestAMakefileBuildsThroughALink(t *testing.T) {
	p := newProject(t, map[string]string{"Makefile": `NVCC = nvcc
FLAGS = -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=[sm_80,compute_80] -Xcompiler -fPIC
all: direct hosted archived scale
%.o: %.cu; $(NVCC) $(FLAGS) -dc $< -o $@
direct: main.o square.o; $(NVCC) $(FLAGS) $^ -o $@
linked.o: main.o square.o; $(NVCC) $(FLAGS) -dlink $^ -o $@
hosted: main.o square.o linked.o; g++ $^ -L$(CUDA)/lib64 -lcudart_static -o $@
libsquare.a: square.o; $(NVCC) -lib $^ -o $@
archived: main.o libsquare.a; $(NVCC) $(FLAGS) -L. -lsquare main.o -o $@
scale: scale.hip; hipcc --amdgpu-target=gfx90a,gfx1030 $< -o $@
`})
	p.Env = append(p.Env, "GDRIVER_CACHE="+t.TempDir())
	p.Run("make -j2; nvcc -dlink -o nothing.o $(g++ -print-file-name=crtbegin.o); g++ main.o square.o linked.o nothing.o -L$CUDA/lib64 -lcudart_static")
	for _, program := range []string{"direct", "hosted", "archived"} {
		p.Expect(p.Run("$CUDA/bin/cuobjdump -symbols "+program), "sm_75", "sm_80", "square")
	}
	p.Expect(p.Run("gdriver inspect scale"), "gfx90a", "gfx1030")
	if out := p.Run("gdriver cache why -- nvcc -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=[sm_80,compute_80] -Xcompiler -fPIC -dc main.cu -o main.o"); !strings.Contains(out, "hit") || strings.Contains(out, "miss") {
		t.Error(out)
	}
}

func TestALinkSaysWhatItIs(t *testing.T) {
	p := newProject(t, nil)
	p.Expect(p.Run("nvcc --version; hipcc --version"), "in the place of nvcc", "release 12.9", "in the place of hipcc", "HIP version: 5.2")
	p.Expect(p.Run("gdriver $NVCC --version"), "NVIDIA (R) Cuda compiler driver")
	p.Expect(p.Run("nvcc -fPIC -c square.cu || test $? = 1"), "nvcc: error: -fPIC: nvcc has no such option")
}
