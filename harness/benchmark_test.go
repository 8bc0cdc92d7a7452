package harness_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/dev/reftools"
)

const gdriverScript = `clang++ '-###' -c --cuda-path=%[1]s --offload-arch=%[2]s -O%[3]d -DCASE=%[4]d a.cu
job cc1:device has '-target-cpu %[2]s' '-D CASE=%[4]d'
job ptxas has -O%[3]d '--gpu-name %[2]s'
job fatbinary feeds cc1:host
-- a.cu --
`

const litTest = `// RUN: %[5]s -### -c --cuda-path=%[1]s --offload-arch=%[2]s -O%[3]d -DCASE=%[4]d %%s 2>&1 | %[6]s %%s
// CHECK: "-cc1" {{.*}} "-target-cpu" "%[2]s" {{.*}} "-D" "CASE=%[4]d"
// CHECK: ptxas{{.*}} "-O%[3]d" "--gpu-name" "%[2]s"
// CHECK: fatbinary{{.*}} "--create" "[[FATBIN:[^"]*]]"
// CHECK: "-cc1" {{.*}} "-fcuda-include-gpubinary" "[[FATBIN]]"
`

const litConfig = `import lit.formats
config.name = "benchmark"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu"]
`

// BenchmarkAgainstLit makes the same checks of 500 command lines, with gdriver test and
// with lit, FileCheck and clang. Both use all cores and this machine's toolkit.
func BenchmarkAgainstLit(b *testing.B) {
	const count = 500
	dir, cuda := b.TempDir(), reftools.CUDA(b)
	files := map[string]string{"lit.cfg": litConfig}
	for i := range count {
		values := []any{cuda, []string{"sm_70", "sm_80", "sm_89", "sm_90"}[i%4], i / 4 % 4, i, reftools.LLVM(b, "clang++"), reftools.LLVM(b, "FileCheck")}
		files[fmt.Sprint(i, ".txtar")], files[fmt.Sprint(i, ".cu")] = fmt.Sprintf(gdriverScript, values...), fmt.Sprintf(litTest, values...)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			b.Fatal(err)
		}
	}
	for _, runner := range []struct{ name, program, verb, passed string }{
		{"gdriver", reftools.Gdriver(b), "test", "500 passed"},
		{"lit", reftools.LLVM(b, "lit"), "-s", "Passed: 500"},
	} {
		b.Run(runner.name, func(b *testing.B) {
			for b.Loop() {
				if out := reftools.Run(b, dir, runner.program, runner.verb, "."); !strings.Contains(out, runner.passed) {
					b.Fatal(out)
				}
			}
		})
	}
}

// BenchmarkTwoCompilers gives the real clangs a fiftieth of the commands, and counts that up.
func BenchmarkTwoCompilers(b *testing.B) {
	const commands, share = 10_000, 50
	gdriver := reftools.Gdriver(b)
	timed := func(count int, sides ...string) (wall, cpu float64) {
		cmd := exec.CommandContext(b.Context(), gdriver, append([]string{"diff", "--seed", "1", "--random", strconv.Itoa(count)}, sides...)...)
		start := time.Now()
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 1 {
			b.Fatalf("%v: %v", sides, cmd.ProcessState)
		}
		return time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	var model, real, busy float64
	for b.Loop() {
		wall, _ := timed(commands, "gdriver clang-19", "gdriver clang-22")
		realWall, cpu := timed(commands/share, reftools.Program(b, "clang-19"), reftools.Program(b, "clang-22"))
		model, real, busy = model+wall, real+realWall*share, busy+cpu*share
	}
	b.ReportMetric(model/float64(b.N), "model-s")
	b.ReportMetric(real/float64(b.N), "clang-s")
	b.ReportMetric(busy/real, "busy-cores")
}
