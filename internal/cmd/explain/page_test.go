package explain

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/browser"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/plan/page"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
)

func built(t *testing.T, example, line string) (*pipeline.Pipeline, int) {
	t.Helper()
	p, builder := live(t, example, line)
	status, err := Run(t.Context(), p, builder, jobs.Stdio{Stdout: io.Discard, Stderr: io.Discard}, true)
	if err != nil {
		t.Fatal(err)
	}
	return p, status
}

func TestTimeline(t *testing.T) {
	b := browser.Start(t)
	p, _ := built(t, "openmp", "clang -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu main.c square.c")
	b.OpenFile(page.HTML(p), browser.Laptop)
	b.Expect(`all(".bar").length`, "13")
	b.Expect(`all(".bar").filter(e => e.offsetLeft + e.offsetWidth > e.parentElement.offsetWidth + 2).length`, "0")
	b.ExpectPart(`texts(".row > :first-child")`, "|5 cc1, host, square.c|")
	b.Expect(`texts(".form h3")`, "Source step 2, cc1|LLVM IR step 2, cc1|Machine code step 9.2, ld|Entry for the linker wrapper step 1, cc1|"+
		"Registration by the linker wrapper step 9.3, register")
	b.Text(`all(".row")[0].click()`)
	b.Expect(`/^Took .* and wrote /.test(texts(".outcome")) && texts(".glimpse").startsWith("define ")`, "true")
	b.Finish("timeline")
}

func TestThePageShowsWhereABuildFails(t *testing.T) {
	b := browser.Start(t)
	p, status := built(t, "openmp", "clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu main.c")
	if status == 0 || !strings.Contains(string(Text(p)), "undefined reference to `square'") {
		t.Errorf("status %d:\n%s", status, Text(p))
	}
	b.OpenFile(page.HTML(p), browser.Dark)
	b.Expect(`[texts(".step.failed b"), texts(".step.skipped b")]`, "5 wrapper|5.2 ld,5.3 register|5.4 ld")
	b.Text(`one(".step.inner.failed").click()`)
	b.ExpectPart(`texts(".said")`, "undefined reference to `square'")
	b.Finish("failed")
}

func TestAKernelInAllItsForms(t *testing.T) {
	cuda, rocm := reftools.CUDA(t), reftools.ROCm(t)
	for _, c := range []struct {
		example, line string
		// forms has a title, then a text of that form.
		forms []string
	}{
		{"cuda", "clang++ -w -O2 -MD --cuda-path=" + cuda + " --offload-arch=sm_80,sm_90 -c saxpy.cu", []string{
			"Source", "y[i] += a * x[i];", "LLVM IR", "fmul", "PTX", "fma.rn.f32", "Machine code", "FFMA", "Registration", "@__cudaRegisterFunction"}},
		{"cuda-rdc", "clang++ -w -O2 --cuda-path=" + cuda + " --offload-arch=sm_80 -fgpu-rdc square.cu main.cu -L" + cuda + "/lib64 -lcudart", []string{
			"Source", "__global__ void squares", "LLVM IR", "@_Z6squarei", "PTX", "_Z6squarei", "Machine code", "CALL",
			"Entry for the linker wrapper", "__device_stub__squares", "Registration by the linker wrapper", "__cudaRegisterFatBinary"}},
		{"hip", "clang++ -O2 -D__AMDGCN_WAVEFRONT_SIZE=64 --rocm-path=" + rocm + " --offload-arch=gfx90a -c scale.hip", []string{
			"Source", "*= factor", "LLVM IR", "amdgpu_kernel", "Machine code", "v_mul_f32", "Registration", "@__hipRegisterFunction"}},
	} {
		t.Run(c.example, func(t *testing.T) {
			p, status := built(t, c.example, c.line)
			if status != 0 || 2*len(p.Kernel) != len(c.forms) {
				t.Fatalf("status %d, forms %+v", status, p.Kernel)
			}
			for i, form := range p.Kernel {
				if text := strings.Join(form.Lines, "\n"); form.Title != c.forms[2*i] || !strings.Contains(text, c.forms[2*i+1]) || strings.Contains(text, "!dbg") {
					t.Errorf("want %q, got %s:\n%s", c.forms[2*i:2*i+2], form.Title, text)
				}
			}
			// The repeated compiles must leave the build's files alone.
			if list, _ := os.ReadFile("saxpy.d"); c.example == "cuda" && !strings.HasPrefix(string(list), "saxpy.o: ") {
				t.Errorf("saxpy.d starts with %.80q", list)
			}
		})
	}
}

func FuzzModule(f *testing.F) {
	f.Add("define ptx_kernel void @k() !dbg !1 {\n}\n!1 = !DISubprogram(name: \"k\", file: !2, line: 2, x)\n!2 = !DIFile(filename: \"\\C3\\A9.cu\", directory: \"/w\")")
	f.Fuzz(func(t *testing.T, text string) {
		m := module(strings.Split(text, "\n"))
		for _, k := range m.kernels() {
			if len(m.functions(func(name string) bool { return name == k.name })) == 0 {
				t.Errorf("%+v is not defined", k)
			}
			statement(m, max(0, k.line))
		}
	})
}
