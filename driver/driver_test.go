package driver_test

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

var commandLines = []string{
	"clang -g -O2 -flto a.c b.S -lm -fsanitize=address -MD",
	"clang++ --offload-arch=sm_80,sm_90 -Xarch_device -O3 a.cu b.cpp -o app",
	"clang++ --offload-arch=sm_80 -fgpu-rdc --no-offload-new-driver -save-temps -c a.cu",
	"clang++ --offload-arch=gfx90a:xnack+,gfx1100 -fgpu-rdc --hip-link a.hip b.o libk.a",
	"clang++ --offload-arch=gfx90a --offload-new-driver --offload-device-only -S a.hip",
	"clang -fopenmp --offload-arch=sm_80,gfx90a a.c",
	"clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -fno-integrated-as a.c",
	"clang --target=aarch64-linux-gnu -march=armv9-a+sve2 --emit-static-lib a.c",
	"clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a a.cl",
	"clang --target=nvptx64-nvidia-cuda -march=sm_80 a.c",
	"clang --offload-arch=gfx90a -M a.hip",
	"clang --offload-arch=gfx90a -M -MF a.d a.hip",
}

// checkPlan holds for every plan: words have reasons, and temporary files are made before use.
func checkPlan(t *testing.T, c *driver.Compilation) {
	t.Helper()
	made := map[jobs.File]bool{}
	for i := range c.Plan.Jobs {
		job := &c.Plan.Jobs[i]
		for _, word := range append([]jobs.Word{job.Program}, job.Args...) {
			if word.Reason.String() == "" {
				t.Errorf("%s: %q has no reason", job.Tool, word.Text)
			}
		}
		for _, generated := range job.Generated {
			made[generated.File] = true
		}
		for _, file := range job.Inputs {
			if file.IsTemp() && !made[file] && !c.Failed() {
				t.Errorf("%s reads %v, which nothing has written", job.Tool, file)
			}
		}
		for _, file := range job.Outputs {
			made[file] = true
		}
	}
	if c.Intent == driver.NotModelled && (len(c.Plan.Jobs) > 0 || !c.Failed()) {
		t.Error("a refusal has jobs, or is no error")
	}
}

func commands(c *driver.Compilation) []string {
	var words []string
	for i := range c.Plan.Jobs {
		words = append(words, c.Plan.Jobs[i].Argv(jobs.InDir("/tmp", 0))...)
	}
	return words
}

func TestPlansAreWholeAndRepeatable(t *testing.T) {
	sample := machine.Sample()
	var group sync.WaitGroup
	for _, line := range commandLines {
		first := driver.Plan(sample, strings.Fields(line))
		if first.Intent != driver.Build {
			t.Fatalf("%s: %v", line, first.Diagnostics)
		}
		checkPlan(t, first)
		for range 4 {
			group.Go(func() {
				if again := driver.Plan(sample, strings.Fields(line)); !slices.Equal(commands(again), commands(first)) {
					t.Errorf("%s gave another plan", line)
				}
			})
		}
	}
	group.Wait()
}

func TestARefusalIsAllThatIsPrinted(t *testing.T) {
	for line, want := range map[string]string{
		"clang -### -c a.m":                                "the language of a.m",
		"clang -### -mx32 -lm -c a.c":                      "-mx32",
		"clang -v --target=riscv64-linux-gnu a.c":          "the target riscv64-linux-gnu",
		"clang --target=amdgcn-amd-amdhsa-foo a.c":         "the target amdgcn-amd-amdhsa-foo",
		"clang --driver-mode=cl a.c":                       "--driver-mode=cl",
		"clang -### -fopenmp -fopenmp-targets=spirv32 a.c": "offloading openmp from x86_64-pc-linux-gnu to spirv32",
	} {
		c := driver.Plan(machine.Sample(), strings.Fields(line))
		var out bytes.Buffer
		if err := c.Print(&out, &out); err != nil || c.Intent != driver.NotModelled || out.String() != "clang: error: not modelled: "+want+"\n" {
			t.Errorf("%s printed %q", line, &out)
		}
	}
}

func TestPhasesThatClangPrintsAtRandomAreRefused(t *testing.T) {
	for flag, want := range map[string]driver.Intent{"-r": driver.NotModelled, "-lm": driver.Answer} {
		if c := driver.Plan(machine.Sample(), []string{"clang", "-ccc-print-phases", "a.c", flag}); c.Intent != want {
			t.Errorf("%s: got %v", flag, c.Diagnostics)
		}
	}
}

func TestAnotherReleaseIsNotModelled(t *testing.T) {
	m := machine.Sample()
	m.Clang().Version = "14.0.6"
	if c := driver.Plan(m, []string{"clang", "a.c"}); c.Intent != driver.NotModelled || c.Diagnostics[0].Text != "not modelled: clang 14" {
		t.Errorf("got %v", c.Diagnostics)
	}
}

func FuzzPlan(f *testing.F) {
	for _, line := range commandLines {
		f.Add(line)
	}
	sample := machine.Sample()
	remembering := machine.Remember(sample)
	f.Fuzz(func(t *testing.T, line string) {
		argv := strings.Split(line, " ")
		c := driver.Plan(sample, argv)
		checkPlan(t, c)
		if !strings.Contains(line, "random") { // -fuse-cuid=random
			// The second plan recalls the searches of the first.
			for range 2 {
				checkSame(t, c, driver.Plan(remembering, argv))
			}
		}
		var out bytes.Buffer
		if err := c.Print(&out, &out); err != nil || c.Failed() && out.Len() == 0 {
			t.Errorf("a failure printed nothing: %v", err)
		}
	})
}
