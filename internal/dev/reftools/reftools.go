// Package reftools finds the reference tools that tests compare gdriver with.
// A test whose tool is missing is skipped, or failed when the variable CI is set.
// The product must not import it.
package reftools

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Missing ends a test that lacks the named tool.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("reference tool missing: %s", what)
	}
	t.Skipf("reference tool missing: %s", what)
}

// File returns path, which must exist.
func File(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// LLVMDir returns the root of LLVM 22: $LLVM, or Debian's place for it.
func LLVMDir(t testing.TB) string { t.Helper(); return Release(t, 22) }

// Release returns the root of a release of LLVM.
func Release(t testing.TB, release int) string {
	t.Helper()
	dir := ReleaseDir(release)
	File(t, filepath.Join(dir, "bin", "clang"))
	return dir
}

// LLVM returns the path of one of LLVM 22's programs, such as "clang".
func LLVM(t testing.TB, program string) string {
	t.Helper()
	return File(t, filepath.Join(LLVMDir(t), "bin", program))
}

// CUDA returns the root of the CUDA toolkit.
func CUDA(t testing.TB) string { t.Helper(); return offloadTool(t, "cuda") }

// CUDA13 returns the root of a toolkit of CUDA 13.
func CUDA13(t testing.TB) string { t.Helper(); return offloadTool(t, "cuda13") }

// ROCm returns the root of the HIP headers, runtime and device libraries.
func ROCm(t testing.TB) string { t.Helper(); return offloadTool(t, "rocm") }

func offloadTool(t testing.TB, name string) string {
	t.Helper()
	return File(t, filepath.Join(ToolsDir(), name))
}

// Run runs a program in dir and returns its standard output. The test fails if
// the program does.
func Run(t testing.TB, dir string, argv ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(argv, " "), err, out, &stderr)
	}
	return string(out)
}

// NVCC returns the path of NVIDIA's compiler.
func NVCC(t testing.TB) string { t.Helper(); return offloadTool(t, "conda-nvcc/bin/nvcc") }

// HIPCC returns the folder into which Debian's hipcc is unpacked.
func HIPCC(t testing.TB) string { t.Helper(); return offloadTool(t, "hipcc/usr") }

// OpenMP19 returns the folder of the OpenMP runtimes of LLVM 19.
func OpenMP19(t testing.TB) string { t.Helper(); return offloadTool(t, "openmp-19/lib") }

// Nginx returns the path of the web server.
func Nginx(t testing.TB) string { t.Helper(); return offloadTool(t, "nginx/nginx") }

// Justbuild returns the folder into which the engine for remote execution is unpacked.
func Justbuild(t testing.TB) string { t.Helper(); return offloadTool(t, "justbuild/root") }
