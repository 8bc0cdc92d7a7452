package page

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/dev/browser"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/machine"
)

var update = flag.Bool("update", false, "rewrite the picture in the docs")

const large = "-O2 --offload-arch=sm_70,sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120 -fgpu-rdc main.cu solver.cu kernels.cu -lcudart"

func pageOf(t *testing.T, line string, more ...string) []byte {
	t.Helper()
	p := pipeline.New(machine.Sample(), slices.Concat([]string{"clang++"}, strings.Fields(line), more))
	if p.Compilation.Failed() {
		t.Fatal(p.Diagnostics())
	}
	return HTML(p)
}

func TestThemes(t *testing.T) {
	b := browser.Start(t)
	for screen, background := range map[browser.Screen]string{browser.Laptop: "rgb(255, 255, 255)", browser.Dark: "rgb(17, 21, 27)"} {
		b.OpenFile(pageOf(t, large), screen)
		b.Expect(`getComputedStyle(document.body).backgroundColor`, background)
		b.Expect(`texts(".lane h2")`, "host|all devices|sm_70|sm_75|sm_80|sm_86|sm_89|sm_90|sm_100|sm_120")
		b.Expect(`[all(".step").length, all("path[d]").length, one(".graph").scrollWidth <= innerWidth]`, "74,81,true")
		b.ExpectPart(`texts(".note.warning")`, "warning: CUDA version 12.9 is only partially supported")
		b.ExpectPart(`texts(".note.surprise")`, "No PTX is embedded")
		b.Type("/+ptx88")
		b.Press("Enter", "Enter")
		b.Expect(`[all("path.traced").length, getComputedStyle(one("path:not(.traced)")).opacity]`, "31,0.2")
		b.Finish("large-" + screen.Theme)
	}
}

func TestSearch(t *testing.T) {
	b := browser.Start(t)
	b.OpenFile(pageOf(t, "--offload-arch=gfx90a,gfx942 --offload-new-driver -fgpu-rdc -Xarch_host -DX a.hip x/b.hip"), browser.Laptop)
	for wanted, want := range map[string]string{
		"gfx942":   "2 cc1|6 cc1|9.2 extract|9.4 lld",
		"packager": "3 packager|7 packager",
		"wrapper":  "9 wrapper",
		"b.hip":    "8 cc1|7 packager|5 cc1|6 cc1",
		"-DX":      "4 cc1|8 cc1",
		"nowhere":  "",
	} {
		b.Type("/" + wanted)
		b.Expect(`texts(".step.hit b")`, want)
		b.Press("Escape", "Escape")
	}
	b.OpenFile(pageOf(t, "--offload-arch=sm_80 -fgpu-rdc a.cu"), browser.Laptop)
	b.Type("/-fgpu-rdc")
	b.Expect(`texts(".step:not(.hit) b")`, "5 wrapper")
	b.Finish("search")
}

func TestKeyboard(t *testing.T) {
	b := browser.Start(t)
	b.OpenFile(pageOf(t, large), browser.Laptop)
	walk := func(key string, want ...string) {
		t.Helper()
		for _, box := range want {
			b.Press(key)
			b.Expect(`focused()`, box)
		}
	}
	b.Type("/sm_100")
	walk("Enter", "1 cc1 main.cu")
	walk("Tab", "2 ptxas main.cu")
	walk("ArrowDown", "20 ptxas solver.cu")
	walk("ArrowRight", "35 packager solver.cu", "36 cc1 solver.cu", "55 wrapper 3 inputs")
	walk("ArrowLeft", "36 cc1 solver.cu", "35 packager solver.cu")
	b.Press("ArrowLeft", "ArrowLeft", "Enter")
	b.Expect(`texts(".panel h2")`, "19 cc1 for sm_100 (nvptx64-nvidia-cuda)")

	// Escape in the search box clears it, and then leaves it. Neither that nor a reload closes the step.
	b.Type("/x")
	b.Press("Escape")
	b.Expect(`[one(".search").value, one(".panel").hidden]`, ",false")
	b.Type("+ptx88")
	b.Open(b.Text(`location.href`), browser.Laptop)
	b.Expect(`[one(".search").value, texts(".step[aria-current] b"), texts(".found")]`, "+ptx88,19 cc1,32 of 74 steps")
	b.ExpectPart(`texts(".reason")`, "because /usr/local/cuda/include/cuda.h says CUDA 12.9")
	b.Expect(`texts(".reason dt")`, "means|because")
	b.Press("Escape")
	b.Expect(`[one(".panel").hidden, focused()]`, "true,19 cc1 solver.cu")
	b.Finish("keyboard")
}

func TestPhone(t *testing.T) {
	b := browser.Start(t)
	b.OpenFile(pageOf(t, "-O2 --offload-arch=sm_80,sm_90 -fgpu-rdc main.cu square.cu -lcudart"), browser.Phone)
	b.Expect(`one(".graph").clientWidth > 350 && one(".graph").clientHeight > 300`, "true")
	b.Text(`one(".graph").scrollLeft = 9999, all(".step.inner")[0].click()`)
	b.Expect(`all(".lane h2").every(e => (r => r.left >= 0 && r.right <= innerWidth)(e.getBoundingClientRect()))`, "true")
	b.Expect(`one(".step[aria-current]").getBoundingClientRect().bottom < one(".panel").getBoundingClientRect().top`, "true")
	b.Finish("phone")
}

func TestNamesTellFilesApart(t *testing.T) {
	const long = "src/flash_attention_forward_kernel_%s_causal_with_dropout.cu"
	b := browser.Start(t)
	b.OpenFile(pageOf(t, "-w --offload-arch=sm_80 a/util.cu deep/b/util.cu src/main.cu", fmt.Sprintf(long, "fp16"), fmt.Sprintf(long, "bf16"), "src/a_rather_long_name_of_a_file.cu"), browser.Laptop)
	b.Expect(`all(".lane")[1].querySelectorAll(".step span").values().map(e => text(e).split(" ")[0]).toArray().join(" ")`,
		"a/util.cu b/util.cu main.cu "+fmt.Sprintf(long[4:], "fp16")+" "+fmt.Sprintf(long[4:], "bf16")+" a_rather_…a_file.cu")
	b.Finish("names")
}

func TestTextStaysText(t *testing.T) {
	const odd = "é <b>\"x\"&amp;{{data}}<!--\x1b[1m\n.cu"
	b := browser.Start(t)
	b.OpenFile(pageOf(t, "--offload-arch=sm_80 -c", "-D</script><img src=x>", odd), browser.Screen{Width: 700, Height: 700, Theme: "light"})
	b.Press("ArrowDown", "Enter")
	b.Expect(`[all("img, h1 *, .step span *").length, all("script").length]`, "0,2")
	b.Expect(`one(".flow").textContent.split(" ->")[0]`, prose.Printable(odd))
	b.ExpectPart(`texts(".panel .command")`, "</script><img src=x>")
	b.Finish("odd")
}

func TestACopiedCommandRuns(t *testing.T) {
	m, err := machine.Local(reftools.LLVM(t, "clang"))
	if err != nil {
		t.Fatal(err)
	}
	b, rocm := browser.Start(t), "--rocm-path="+reftools.ROCm(t)
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		source, text, step, output string
		flags                      []string
	}{
		{"it's é.c", "int main() {\n#pragma omp target\n;\n}", "5.2", "a.out", []string{"-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"}},
		{"a.hip", "int f() { return 0; }", "ld", "a.so", []string{rocm, "-nogpuinc", "--offload-arch=gfx90a", "-fgpu-rdc", "-fPIC", "-shared", "-no-hip-rt", "-o", "a.so"}},
	} {
		if err := os.WriteFile(c.source, []byte(c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		b.OpenFile(HTML(pipeline.New(m, slices.Concat([]string{"clang", c.source}, c.flags))), browser.Laptop)
		b.Type("/" + c.step)
		b.Press("Enter", "Enter", "c")
		b.Await(`texts(".foot").includes("Copied")`)
		reftools.Run(t, "", "sh", "-c", b.Text(`await navigator.clipboard.readText()`))
		if _, err := os.Stat(c.output); err != nil {
			t.Error(err)
		}
	}
}

func TestScreenshot(t *testing.T) {
	if !*update {
		t.Skip("-update rewrites docs/explain.png")
	}
	b := browser.Start(t)
	b.OpenFile(pageOf(t, "-w -O2 --offload-arch=sm_80,sm_90 -fgpu-rdc main.cu square.cu -lcudart"), browser.Screen{Width: 1500, Height: 900, Theme: "light"})
	b.Type("/-fgpu-rdc")
	b.Press("Enter", "ArrowRight", "Enter")
	b.Screenshot("../../../docs/explain.png")
}
