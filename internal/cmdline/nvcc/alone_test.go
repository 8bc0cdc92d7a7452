package nvcc

import (
	"slices"
	"strings"
	"testing"
)

func TestReadStray(t *testing.T) {
	const none = "not nvcc's"
	for line, want := range map[string]string{
		"-arch=sm_80":                                             "--offload-arch=sm_80 --cuda-include-ptx=sm_80",
		"--gpu-architecture compute_90":                           "--offload-arch=sm_90 --cuda-include-ptx=sm_90",
		"-gencode arch=compute_80,code=sm_86":                     "--offload-arch=sm_86",
		"--generate-code=arch=compute_80,code=[compute_80,sm_80]": "--offload-arch=sm_80 --cuda-include-ptx=sm_80",
		`-gencode=code="sm_70,sm_75",arch=compute_70`:             "--offload-arch=sm_70 --offload-arch=sm_75",
		"-rdc true": "-fgpu-rdc", "-Xptxas=-v,-O3": "-Xcuda-ptxas -v -Xcuda-ptxas -O3", "-std c++17": "-std=c++17", "-t 4": "",
		"-arch x86_64": none, "-std=c++17": none, "-x cuda": none, "-t a.cu": none, "-O a.cu": none, "-Werror -c": none, "-Werror=reorder": none,
		"-rdc": none, "-dc=1": none, "a.cu": none,
	} {
		words := strings.Fields(line)
		f, ok := ReadStray(words)
		if got := strings.Join(f.Clang, " "); ok == (want == none) || ok && (got != want || !slices.Equal(f.Words, words)) {
			t.Errorf("%s: got %q for %q (%t), want %q", line, got, f.Words, ok, want)
		}
	}
}

func FuzzReadStray(f *testing.F) {
	f.Add("-gencode", "arch=compute_80,code=[sm_80]")
	f.Add("-Xcompiler=a,b", "")
	f.Fuzz(func(t *testing.T, first, second string) {
		words := []string{first, second}
		if flag, ok := ReadStray(words); ok && (len(flag.Words) == 0 || !slices.Equal(flag.Words, words[:len(flag.Words)])) {
			t.Errorf("%q is read as %q", words, flag.Words)
		}
	})
}
