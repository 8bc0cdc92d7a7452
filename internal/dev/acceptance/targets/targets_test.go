// Package targets builds for Windows, 32-bit x86 and SPIR-V, with gdriver and with clang.
package targets

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/dev/objtest"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/format/coff"
	"github.com/gdriver/gdriver/internal/tool/inspect"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

// The source needs no header, as there is no Windows SDK here.
const source = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, void *);
__attribute__((global)) void kernel(int *p) { *p = 1; }
`

const (
	windows = " --target=x86_64-pc-windows-msvc"
	dll     = " -shared -fuse-ld=lld -nostdlib -no-hip-rt -Wl,-noentry,-force:unresolved,-Brepro"
	hip     = "-x hip k.cu -nogpuinc -nogpulib --offload-arch=gfx90a,gfx1100"
)

func setUp(t *testing.T) (clang, gdriver, cuda string) {
	t.Helper()
	clang, gdriver = reftools.LLVM(t, "clang"), reftools.Gdriver(t)
	t.Chdir(t.TempDir())
	t.Setenv("GDRIVER_CLANG", clang)
	t.Setenv("GDRIVER_STRICT", "1")
	objtest.Write(t, "k.cu", []byte(source))
	return clang, gdriver, "k.cu -nogpuinc -w --offload-arch=sm_80,sm_90 --cuda-path=" + reftools.CUDA(t)
}

func build(t *testing.T, driver, args string) []byte {
	t.Helper()
	reftools.Run(t, "", append([]string{driver, "-o", "out"}, strings.Fields(args)...)...)
	data, err := os.ReadFile("out")
	if err = errors.Join(err, os.Remove("out")); err != nil {
		t.Fatal(err)
	}
	if coff.Is(span.Bytes(data)) && !bytes.HasPrefix(data, []byte("MZ")) {
		clear(data[4:8]) // the time stamp
	}
	return data
}

func TestOutputsAreClangs(t *testing.T) {
	clang, gdriver, cuda := setUp(t)
	for _, args := range []string{
		cuda + windows + " -c -O2",
		cuda + windows + " -c -fgpu-rdc",
		cuda + " --target=aarch64-pc-windows-msvc -c",
		hip + windows + " -c",
		hip + windows + " -c -fgpu-rdc",
		hip + windows + dll,
		hip + " -m32 -c",
		hip + ",amdgcnspirv -use-spirv-backend -c",
		hip + ",amdgcnspirv -use-spirv-backend --offload-new-driver -c",
	} {
		want := build(t, clang, args)
		// The second and third have the cache empty and full.
		store := t.TempDir()
		for _, cache := range []string{"", store, store} {
			if t.Setenv("GDRIVER_CACHE", cache); !bytes.Equal(want, build(t, gdriver, args)) {
				t.Errorf("%s, with GDRIVER_CACHE=%s: the output is not clang's", args, cache)
			}
		}
	}
}

func TestSeparateCompilationLinksForWindows(t *testing.T) {
	_, gdriver, cuda := setUp(t)
	for args, want := range map[string][]string{
		hip + windows + dll + " -fgpu-rdc":                      {"gfx1100", "gfx90a"},
		hip + windows + dll + " -fgpu-rdc --offload-new-driver": {"gfx1100", "gfx90a"},
		cuda + windows + dll + " -fgpu-rdc":                     {"sm_80", "sm_90"},
	} {
		images, err := inspect.Of("out", span.Bytes(build(t, gdriver, args)))
		var got []string
		for _, image := range images {
			if image.Container != inspect.OffloadBinary {
				got = append(got, image.Arch)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) || err != nil {
			t.Errorf("%s: the DLL has linked code for %q, not %q: %v", args, got, want, err)
		}
	}
}

func TestTheWindowsMachineNeedsNoToolchain(t *testing.T) {
	gdriver := reftools.Gdriver(t)
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	out := reftools.Run(t, "", gdriver, "plan", "--machine", "windows", "--", "clang++", "--offload-arch=sm_80", "a.cu")
	for _, want := range []string{"-triple x86_64-pc-windows-msvc19.33.0", "/Hostx64/x64/link.exe", "10.0.22621.0/um/x64", "-out:a.exe"} {
		if !strings.Contains(out, want) {
			t.Errorf("the plan lacks %s:\n%s", want, out)
		}
	}
}

func TestARefusingReleaseIsNoCauseOfAFlag(t *testing.T) {
	out := reftools.Run(t, t.TempDir(), reftools.Gdriver(t), "explain", "--machine", "windows", "--why", "-fms-extensions", "--", "clang", "-c", "a.c")
	if !strings.Contains(out, "__declspec") || strings.Contains(out, "since clang") {
		t.Errorf("want the flag's meaning, and no release that brought it:\n%s", out)
	}
}
