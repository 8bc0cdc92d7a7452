package inspect

import (
	"bytes"
	"compress/zlib"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/dev/objtest"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
)

const kernel = `__attribute__((device)) int v;
__attribute__((device)) int next() { return v++; }
`

func describe(t *testing.T, path string) (lines []string, images []Image) {
	t.Helper()
	images, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range images {
		cells := i.cells()
		lines = append(lines, strings.Join([]string{i.Kind, i.Triple, cells[3], cells[4], cells[6]}, " "))
	}
	return lines, images
}

func TestWhatClangWrites(t *testing.T) {
	clang, cuda := reftools.LLVM(t, "clang"), reftools.CUDA(t)
	t.Chdir(t.TempDir())
	objtest.Write(t, "k.cu", []byte(kernel))
	objtest.Write(t, "t.c", []byte("void f(void) {\n#pragma omp target\n;\n}\n"))
	const (
		omp = "-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -fPIC t.c "
		hip = "-x hip k.cu -nogpuinc -nogpulib --offload-arch=gfx90a:xnack+ -fPIC "
		amd = "hip amdgcn-amd-amdhsa gfx90a:xnack+ "
		nv  = "cuda nvptx64-nvidia-cuda sm_90a "

		win   = "--target=x86_64-pc-windows-msvc -fno-PIC "
		dll   = "-shared -fuse-ld=lld -nostdlib -no-hip-rt -Wl,-noentry,-force:unresolved"
		spirv = "--offload-arch=amdgcnspirv -use-spirv-backend "
	)
	cu := "k.cu -nogpuinc -w --offload-arch=sm_90a -fPIC --cuda-path=" + cuda + " "
	for args, want := range map[string][]string{
		omp + "-c":                    {"openmp x86_64-pc-linux-gnu generic elf offload-binary"},
		omp + "-c -flto=thin":         {"openmp x86_64-pc-linux-gnu generic elf offload-binary"},
		omp + "-shared":               {"openmp x86_64-pc-linux-gnu - elf offload-binary"},
		hip + "-c":                    {amd + "elf bundle"},
		hip + "-c -flto":              {amd + "elf bundle"},
		hip + "-c -fgpu-rdc":          {amd + "bitcode bundle"},
		hip + "-S -fgpu-rdc":          {amd + "text bundle"},
		hip + "-c --offload-compress": {amd + "elf bundle, compressed"},
		hip + "k.cu -shared -no-hip-rt -z muldefs --offload-compress": {amd + "elf bundle, compressed", amd + "elf bundle, compressed"},
		hip + "-c --offload-device-only --no-gpu-bundle-output":       {"none amdgcn-amd-amdhsa gfx90a:xnack+ elf none"},
		cu + "-c -fgpu-rdc":              {nv + "cubin offload-binary"},
		cu + "-c --cuda-include-ptx=all": {nv + "cubin fatbin", nv + "ptx fatbin, compressed"},
		cu + win + "-c":                  {nv + "cubin fatbin"},
		cu + win + "-c -fgpu-rdc":        {nv + "cubin offload-binary"},
		cu + win + dll:                   {nv + "cubin fatbin"},
		hip + win + "-c":                 {amd + "elf bundle"},
		hip + win + "-c -fgpu-rdc":       {amd + "bitcode bundle"},
		hip + win + dll:                  {amd + "elf bundle"},
		hip + spirv + "-c":               {"hip spirv64-amd-amdhsa amdgcnspirv spirv bundle", amd + "elf bundle"},
		cu + "k.cu -shared -z muldefs":   {nv + "cubin fatbin", nv + "cubin fatbin"},
	} {
		reftools.Run(t, "", append([]string{clang, "-o", "out"}, strings.Fields(args)...)...)
		if got, _ := describe(t, "out"); !cmp.Equal(want, got) {
			t.Errorf("%s:\n%s", args, cmp.Diff(want, got))
		}
	}
}

func TestCubinsComeBackWhole(t *testing.T) {
	clang, cuda := reftools.LLVM(t, "clang"), reftools.CUDA(t)
	t.Chdir(t.TempDir())
	objtest.Write(t, "k.cu", []byte(kernel))
	reftools.Run(t, "", clang, "k.cu", "-c", "-nogpuinc", "-w", "--offload-arch=sm_80", "--cuda-path="+cuda, "--offload-device-only", "-o", "k.cubin")
	for _, mode := range []string{"none", "speed", "size"} {
		reftools.Run(t, "", cuda+"/bin/fatbinary", "-64", "--create", mode, "--compress-all", "--compress-mode="+mode, "--image3=kind=elf,sm=80,file=k.cubin")
		_, images := describe(t, mode)
		if err := Extract(t.Context(), "dir", images); err != nil {
			t.Fatal(err)
		}
		if images[0].Compressed != (mode != "none") || !bytes.Equal(objtest.Read(t, images[0].Extracted), objtest.Read(t, "k.cubin")) {
			t.Errorf("%s: %+v does not give the cubin back", mode, images[0])
		}
	}
}

// samples are small files of each container, made without tools.
func samples(t testing.TB) map[string][]byte {
	entries := []bundle.Entry{{ID: "host-x86_64-unknown-linux"}, {ID: "hip-amdgcn-amd-amdhsa-gfx906", Data: span.String("payload")}}
	plain := objtest.Bytes(t, bundle.Encode(entries, 8))
	withZstd, err := bundle.Compress(span.Bytes(plain), 3, 3)
	if err != nil {
		t.Fatal(err)
	}
	hash := md5.Sum(plain)
	withZlib := bytes.NewBuffer(append(binary.LittleEndian.AppendUint32([]byte("CCOB\x01\x00\x00\x00"), uint32(len(plain))), hash[:8]...))
	writer := zlib.NewWriter(withZlib)
	if _, err := writer.Write(plain); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	b := objtest.Binary(3, "amdgcn-amd-amdhsa", "gfx906", []byte("payload"))
	encoded, _ := b.Encode()
	elf := objtest.Object(t, "f ?g", b)
	return map[string][]byte{
		"bundle": plain, "zstd": objtest.Bytes(t, withZstd), "zlib": withZlib.Bytes(), "text": objtest.Bytes(t, bundle.EncodeText(entries, ";")),
		"binary": objtest.Bytes(t, encoded), "elf": elf, "archive": objtest.Archive(t, objtest.File{Name: "a-rather-long-member-name.o", Data: elf}),
	}
}

func TestSamplesAndTheirHalves(t *testing.T) {
	for name, data := range samples(t) {
		images, err := Of(name, span.Bytes(data))
		if err != nil || len(images) != 1 {
			t.Fatalf("%s: %v, %v", name, images, err)
		}
		if i := images[0]; fmt.Sprint(i.Kind, " ", i.Triple, " ", i.Arch) != "hip amdgcn-amd-amdhsa gfx906" || string(objtest.Bytes(t, i.data)) != "payload" {
			t.Errorf("%s: %+v", name, i)
		}
		for _, size := range []int{len(data) * 2 / 3, len(data) * 3 / 4} {
			if _, err := Of(name, span.Bytes(data[:size])); err == nil || !strings.HasPrefix(err.Error(), name+": ") {
				t.Errorf("%s cut to %d bytes: %v", name, size, err)
			}
		}
	}
}

func TestExtractStaysInside(t *testing.T) {
	t.Chdir(t.TempDir())
	sly := objtest.Binary(offloadbin.CUDA, "../../x", "/etc/y\x1b[2J\n", []byte("one"))
	objtest.Write(t, "lib.a", objtest.Archive(t, objtest.File{Name: "../../m.o", Data: objtest.Object(t, "", sly, sly)}))
	_, images := describe(t, "lib.a")
	for range 2 { // a second run finds its own files
		if err := Extract(t.Context(), "a/dir", images); err != nil {
			t.Fatal(err)
		}
	}
	if files, _ := os.ReadDir("a/dir"); len(files) != 2 || filepath.Dir(images[0].Extracted) != "a/dir" {
		t.Fatalf("extracted %v as %q", files, images[0].Extracted)
	}
	var text strings.Builder
	if err := WriteText(&text, nil, images); err != nil || strings.Contains(text.String(), "\x1b") || strings.Count(text.String(), "\n") != 3 {
		t.Errorf("printed %q, %v", &text, err)
	}

	if err := os.RemoveAll("a/dir"); err != nil || os.Mkdir("a/dir", 0o777) != nil || os.Symlink("../outside", images[1].Extracted) != nil {
		t.Fatal("cannot plant a link")
	}
	if err := Extract(t.Context(), "a/dir", images); err == nil {
		t.Error("a symbolic link was followed")
	}
	if left, _ := filepath.Glob("a/*/*"); len(left) != 1 {
		t.Errorf("a failed extraction left %v", left)
	}
	if _, err := os.Stat("a/outside"); err == nil {
		t.Error("wrote outside the folder")
	}
}

// FuzzRead covers the parsers of ELF, bitcode, archives, offload binaries, bundles and fatbins.
func FuzzRead(f *testing.F) {
	for _, data := range samples(f) {
		f.Add(data)
	}
	seeds, _ := filepath.Glob("testdata/seed.*")
	for _, path := range seeds {
		f.Add(objtest.Read(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.HasPrefix(data, []byte("!<thin>")) {
			t.Skip("it would name files of this machine")
		}
		_, _ = object.Summarize(span.Bytes(data))
		_, _ = object.ReadHIP("input", bytes.NewReader(data), int64(len(data)))
		images, err := Of("input", span.Bytes(data))
		if err != nil && !strings.HasPrefix(err.Error(), "input: ") {
			t.Fatalf("the error names no file: %v", err)
		}
		for _, image := range images {
			if n := len(objtest.Bytes(t, image.data)); int64(n) != image.Size {
				t.Fatalf("listed %d bytes and gave %d", image.Size, n)
			}
			if name := image.fileName(map[string]int{}); filepath.Base(name) != name || len(name) > 255 {
				t.Fatalf("would extract to %q", name)
			}
		}
	})
}
