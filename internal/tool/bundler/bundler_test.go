package bundler

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/objtest"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/jobs"
)

const (
	host    = "host-x86_64-pc-linux-gnu"
	gfx908  = "hip-amdgcn-amd-amdhsa-unknown-gfx908"
	gfx90a  = "hip-amdgcn-amd-amdhsa-unknown-gfx90a:xnack+"
	targets = " -targets=" + gfx908 + "," + gfx90a + "," + host
)

const hostSource = `
template <class T> T twice(T x) { return x + x; }
static char zeros[4096];
int common;
template <class T> struct Stream { Stream() {} virtual ~Stream() {} };
template struct Stream<int>; // its constructors share a group whose signature is local
int *thrower(int n) { if (n) throw twice(n) + zeros[n]; return &common; }
`

// setUp makes a folder with host objects, device bitcode and text, and returns LLVM's bundler.
func setUp(t *testing.T) string {
	clang, llvm := reftools.LLVM(t, "clang"), reftools.LLVM(t, "clang-offload-bundler")
	t.Chdir(t.TempDir())
	objtest.Write(t, "h.cc", []byte(hostSource))
	objtest.Write(t, "d.c", []byte("int v; extern int e; static int s; __attribute__((weak)) int f(void) { return e + s; }\n"))
	reftools.Run(t, "", clang, "-c", "h.cc")
	reftools.Run(t, "", clang, "-c", "h.cc", "-o", "debug.o", "-g", "-gz", "-O2", "-ffunction-sections", "-fdata-sections", "--target=aarch64-linux-gnu")
	reftools.Run(t, "", clang, "-c", "h.cc", "-o", "gas.o", "-g", "-fno-integrated-as")
	reftools.Run(t, "", clang, "-c", "h.cc", "-o", "h.bc", "-flto")
	reftools.Run(t, "", clang, "-c", "d.c", "-emit-llvm", "--target=amdgcn-amd-amdhsa", "-nogpulib")
	return llvm
}

// same runs both bundlers and compares their outputs. LLVM's are left in place.
func same(t *testing.T, llvm, line string) {
	t.Helper()
	args := strings.Fields(line)
	var stdout bytes.Buffer
	if err := Run(t.Context(), command(args, &stdout)); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	ours := map[string][]byte{}
	for _, arg := range args {
		if path, ok := strings.CutPrefix(arg, "-output="); ok && path != "-" {
			ours[path] = objtest.Read(t, path)
			_ = os.Remove(path)
		}
	}
	got, want := stdout.String(), reftools.Run(t, "", append([]string{llvm}, args...)...)
	if slices.Contains(args, "-list") { // LLVM lists in the order of a hash table
		sorted := func(text string) string { return strings.Join(slices.Sorted(strings.Lines(text)), "") }
		got, want = sorted(got), sorted(want)
	}
	if got != want {
		t.Errorf("%s: printed %q, want %q", line, got, want)
	}
	for path, data := range ours {
		if !bytes.Equal(data, objtest.Read(t, path)) {
			t.Errorf("%s: %s differs from LLVM's", line, path)
		}
	}
}

func TestSameBytesAsLLVM(t *testing.T) {
	llvm := setUp(t)
	const parts = " -unbundle -output=1 -output=2 -output=3"
	for _, c := range []struct{ fileType, host, device string }{
		{"o", "h.o", "d.bc"}, {"o", "debug.o", "d.bc"}, {"o", "gas.o", "d.bc"}, {"o", "h.bc", "d.bc"}, {"bc", "h.bc", "d.bc"},
		{"gch", "h.cc", "d.c"}, {"ast", "h.cc", "d.c"}, {"hipi", "h.cc", "d.c"}, {"i", "h.cc", "d.c"}, {"ii", "h.cc", "d.c"},
		{"cui", "h.cc", "d.c"}, {"d", "h.cc", "d.c"}, {"s", "h.cc", "d.c"}, {"ll", "h.cc", "/dev/null"},
	} {
		kind := "-type=" + c.fileType
		same(t, llvm, kind+targets+" -input="+c.device+" -input=d.c -input="+c.host+" -output=bundle")
		same(t, llvm, kind+" -list -input=bundle")
		same(t, llvm, kind+targets+" -input=bundle"+parts)
	}
	for _, line := range []string{
		"-type=o -bundle-align=4096 -targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx908,hipv4-amdgcn-amd-amdhsa--gfx90a" +
			" -input=/dev/null -input=h.o -input=d.bc -output=fat",
		"-type=o -input=fat -allow-missing-bundles" + targets + parts,
		"-type=o -input=h.o -allow-missing-bundles" + targets + parts,
		"-type=hipi -targets=" + gfx908 + " -input=d.c -output=-",
		"-type=i -targets=host-x86_64-redhat-linux-unknown,hip-spirv64----generic,openmp-nvptx64-nvidia-cuda--sm_80 -input=d.c -input=d.c -input=d.c -output=-",
	} {
		same(t, llvm, line)
	}
}

func TestArchivesAsLLVM(t *testing.T) {
	llvm := setUp(t)
	same(t, llvm, "-type=o"+targets+" -input=d.bc -input=d.bc -input=h.o -output=first.o")
	same(t, llvm, "-type=o -targets="+host+",openmp-amdgcn-amd-amdhsa--gfx90a -input=h.bc -input=h.bc -output=second.o")
	reftools.Run(t, "", strings.Fields(llvm+" -type=o -compress"+targets+" -input=gas.o -input=d.c -input=h.bc -output=third.o")...)
	for _, mode := range []string{"rcS", "rcST"} {
		reftools.Run(t, "", reftools.Program(t, "ar"), mode, mode+".a", "first.o", "h.o", "second.o", "third.o")
		for _, target := range []string{gfx908, gfx90a, gfx90a + " -hip-openmp-compatible", "hip-amdgcn-amd-amdhsa--gfx1030"} {
			same(t, llvm, "-unbundle -type=a -input="+mode+".a -output=out.a -allow-missing-bundles -targets="+target)
		}
	}
}

func TestCompression(t *testing.T) {
	llvm := setUp(t)
	bundle := strings.Fields("-type=bc -compress -compression-level=9 -targets=" + gfx908 + " -input=d.bc -output=packed")
	if err := Run(t.Context(), command(bundle, nil)); !errors.Is(err, ErrNeedsLLVM) {
		t.Fatalf("got %v, want ErrNeedsLLVM", err)
	}
	for _, version := range []string{"2", "3"} {
		t.Setenv("COMPRESSED_BUNDLE_FORMAT_VERSION", version)
		for _, compress := range []func() error{
			func() error { return RunWithoutLLVM(t.Context(), command(bundle, nil)) },
			func() error { reftools.Run(t, "", append([]string{llvm}, bundle...)...); return nil },
		} {
			if err := compress(); err != nil {
				t.Fatal(err)
			}
			same(t, llvm, "-type=bc -unbundle -targets="+gfx908+" -input=packed -output=back")
			if packed := objtest.Read(t, "packed"); packed[4]+'0' != version[0] || !bytes.Equal(objtest.Read(t, "back"), objtest.Read(t, "d.bc")) {
				t.Errorf("version %s did not come back whole", version)
			}
		}
	}
}

func TestRefusalsWriteNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	objtest.Write(t, "a", []byte("a"))
	objtest.Write(t, "cut", []byte("__CLANG_OFFLOAD_BUNDLE__\x01\x00\x00\x00\x00\x00\x00\x00"))
	for line, want := range map[string]string{
		"-type=x -input=a -targets=" + host:                                "invalid file type",
		"-type=o -input=a -targets=host-x86_64":                            "invalid target",
		"-type=o -input=missing -targets=" + host:                          "missing",
		"-type=o -input=a -unbundle -targets=" + gfx908:                    "a: can't find bundles",
		"-type=o -input=cut -unbundle -targets=" + gfx908:                  "cut: offload bundle: truncated",
		"-type=o -input=a -input=a -targets=" + gfx908 + "," + gfx908:      "duplicate",
		"-type=o -input=a -input=a -targets=" + gfx90a + "," + gfx90a[:36]: "conflicting",
		"-type=a -input=a -check-input-archive -targets=" + gfx908:         ErrNeedsLLVM.Error(),
	} {
		err := Run(t.Context(), command(strings.Fields(line+" -output=out"), nil))
		if _, statErr := os.Stat("out"); err == nil || !strings.Contains(err.Error(), want) || statErr == nil {
			t.Errorf("%s: got %v, want %q and no output", line, err, want)
		}
	}
}

func command(args []string, stdout io.Writer) jobs.Command {
	return jobs.Command{Job: &jobs.Job{}, Argv: append([]string{"tool"}, args...), Stdio: jobs.Stdio{Stdout: stdout}}
}

func TestJobsFolderAndVariables(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/in", []byte("code"), 0o666); err != nil {
		t.Fatal(err)
	}
	c := command(strings.Fields("-type=o -targets=hip-amdgcn-amd-amdhsa--gfx90a -input=in -output=out"), nil)
	c.Job = &jobs.Job{Dir: dir, Env: []string{"OFFLOAD_BUNDLER_COMPRESS=1"}}
	if err := RunWithoutLLVM(t.Context(), c); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(dir + "/out"); !bytes.HasPrefix(data, []byte("CCOB")) {
		t.Errorf("got %q, %v, want a compressed bundle", data, err)
	}
}
