package meaning

import (
	"slices"
	"strings"
	"testing"
)

func TestFirst(t *testing.T) {
	for _, c := range []struct {
		tool, line string
		count      int
		says       string // a part of the sentence, or "" for none
	}{
		{"cc1", "-disable-free a.cu", 1, "freeing"},
		{"cc1", "-o a.out -x", 2, "result is written"},
		{"cc1", "-o - a.c", 2, "standard output"},
		{"cc1", "-mframe-pointer=none", 1, "frees a register"},
		{"cc1", "-mframe-pointer=other", 1, "which functions"},
		{"cc1", "-mlink-builtin-bitcode /cuda/libdevice.10.bc", 2, "NVIDIA"},
		{"cc1", "-mlink-builtin-bitcode /libdevice/own.ll", 2, "this bitcode library"},
		{"cc1", "-Wno-error=x", 1, "stay warnings"},

		// Each tool has its own meanings.
		{"cc1", "-O0", 1, "easiest to debug"},
		{"ptxas", "-O0", 1, "ptxas"},
		{"ld", "-r", 1, "Merges"},
		{"linker-wrapper", "-r", 1, "device code"},
		{"linker-wrapper", "-lgcc_s", 1, "unwinder"},
		{"linker-wrapper", "--device-compiler=amdgcn-amd-amdhsa=-O2", 1, "level of optimisation"},
		{"fatbinary", "--image3=kind=ptx,sm=80,file=a.s", 1, "Adds PTX"},
		{Driver, "-disable-free", 1, ""},

		// Carriers.
		{"cc1", "-target-feature +ptx88", 2, "version of PTX"},
		{"cc1", "-target-feature -xnack", 2, "cannot retry"},
		{"cc1", "-target-feature +other", 2, "one feature"},
		{"cc1", "-mllvm -amdgpu-internalize-symbols", 2, "private"},
		{"ld", "-plugin-opt=-amdgpu-internalize-symbols a.o", 1, "private"},
		{"ld", "-plugin-opt=O2", 1, "how hard"},
		{"ld", "-plugin-opt=", 1, "Passes an option"},

		// Long forms, which clang itself does not have.
		{"ld", "-soname x a.o", 2, "ask for it"},
		{"ld", "--soname=x a.o", 1, "ask for it"},
		{"ld", "--build-id a.o", 1, "identifier"},
		{Driver, "-cuda-path=/cuda", 1, ""},

		// What a user types, also unfinished.
		{Driver, "-Iinc a.c", 1, "headers"},
		{Driver, "-I inc a.c", 2, "headers"},
		{Driver, "-I", 1, "headers"},
		{Driver, "-x", 1, "Names the language"},
		{Driver, "-mllvm", 1, "straight to LLVM"},
		{Driver, "--offload-arch=", 1, "Adds a GPU"},
		{Driver, "--cuda-gpu-arch=sm_80 a.cu", 1, "Adds a GPU"},
		{Driver, "-Xarch_device -O1", 2, "for a device"},
		{Driver, "-Xarch_sm_80 -O1", 2, "architecture"},

		// Operands.
		{"ld", "/lib/Scrt1.o /lib/crti.o", 1, "position-independent"},
		{"ld", `C:\lib\crti.o`, 1, "_init"},
		{"ld", "/lib/mycrti.o", 1, "object file"},
		{"ld", "lib/-lm.o", 1, "object file"},
		{"ld", "-Qx.o", 1, ""},
		{"ld", "@folder/a.o", 1, "response file"},
		{"ld", "unknown a.o", 1, ""},
		{"other", "a.cu", 1, "CUDA source"},

		// Guesses.
		{"other", "-limit 19", 2, ""},
		{"other", "-limit -19", 1, ""},
		{"other", "-limit=1 9", 1, ""},
		{"other", "-fast a.c", 1, ""},
		{"other", "-fno-fast word", 1, ""},
		{"other", "-o a.o", 2, ""},
		{"other", "-map-file a.o", 2, ""},
		{"other", "-L/lib word", 1, ""},
		{"other", "-Xtool -v", 2, ""},
		{"other", "-- word", 1, ""},
		{"other", "-last", 1, ""},
	} {
		count, sentence := First(c.tool, strings.Fields(c.line))
		if count != c.count || !strings.Contains(sentence, c.says) || c.says == "" && sentence != "" {
			t.Errorf("%s %s: got %d and %q, want %d and %q", c.tool, c.line, count, sentence, c.count, c.says)
		}
	}
}

func TestALookupAllocatesNothing(t *testing.T) {
	words := strings.Fields("-mllvm -stats -target-feature +ptx88 -Iinc -unknown value /lib/a.o")
	allocations := testing.AllocsPerRun(10, func() {
		for i := range words {
			First("cc1", words[i:])
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzFirst(f *testing.F) {
	f.Add("cc1", "-mllvm -stats -x  -target-feature")
	f.Add("ld", "-plugin-opt= -plugin-opt / @ -")
	f.Add("", "-X -a b ---")
	f.Fuzz(func(t *testing.T, tool, line string) {
		for words := strings.Split(line, " "); len(words) > 0; {
			count, sentence := First(tool, words)
			if count < 1 || count > len(words) {
				t.Fatalf("%q: %d words", words, count)
			}
			if again, alone := First(tool, slices.Clip(words[:count])); again != count || alone != sentence {
				t.Fatalf("%q: %d and %q, but alone %d and %q", words, count, sentence, again, alone)
			}
			words = words[count:]
		}
	})
}

func BenchmarkFirst(b *testing.B) {
	words := strings.Fields("-disable-free -target-feature +ptx88 -I/usr/local/include/project -unknown-flag build/objects/some_file.o")
	for i := 0; b.Loop(); i++ {
		First("cc1", words[i%len(words):])
	}
}
