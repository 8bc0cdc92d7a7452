package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// In these lists a line is one choice, and "|" parts its alternatives.
const (
	everydayFlags = `-O0|-O1|-O2|-O3|-Os|-Oz|-Og
-g|-g0|-g1|-g3|-ggdb|-gdwarf-4|-gdwarf-5|-gline-tables-only|-gline-directives-only
-fPIC|-fpic|-fPIE|-fno-pic
-ffast-math|-fno-fast-math|-ffinite-math-only|-fno-math-errno|-funsafe-math-optimizations
-ffp-contract=fast|-ffp-contract=off|-ffp-model=precise|-ffp-model=strict
-fno-exceptions|-fexceptions|-fno-rtti
-Wall|-Wextra|-Werror|-w|-Wno-unused-command-line-argument
-DX=1|-UX|-Iinc|-isystem inc|-include inc/x.h
-MD|-MMD -MF d.d|-MD -MT t.o -MF d.d
-march=x86-64-v3|-march=skylake-avx512|-mavx2|-mtune=znver3
-fvisibility=hidden|-fvisibility=default
-ffunction-sections|-fdata-sections
-fno-omit-frame-pointer|-fomit-frame-pointer
-fstack-protector-strong|-fstack-clash-protection|-fcf-protection
-flto|-flto=thin|-fno-lto
-fuse-ld=lld|-fuse-ld=bfd
-pthread
-shared|-static-libgcc|-rdynamic
-lm|-Linc|-Wl,--gc-sections
-save-temps|-save-temps=obj
-v
-funroll-loops|-fno-vectorize|-fno-strict-aliasing|-fwrapv
-ffile-prefix-map=/a=/b|-fdebug-prefix-map=/a=/b
-fsanitize=address|-fsanitize=undefined
-Xarch_device -O3|-Xarch_host -g|-Xarch_device -DDEV
-Xoffload-linker -v
-foffload-lto|-fno-offload-lto
-fcolor-diagnostics|-ftime-trace|-Rpass=inline
-nogpulib|-nogpuinc`

	gpuFlags = `-fgpu-rdc
-fgpu-rdc|-fno-gpu-rdc
--offload-new-driver|--no-offload-new-driver
-std=c++17|-std=c++20
-fgpu-flush-denormals-to-zero
--offload-device-only|--offload-host-only
-fopenmp
--offload-compress
`

	// Empty alternatives and repeats set the odds.
	stages  = "||-o app|-c|-c|-c|-c -o x.o|-S|-E|-fsyntax-only|-c -emit-llvm"
	queries = "||||||||-ccc-print-phases|-ccc-print-bindings"

	openMPOnGPUs = "clang -fopenmp --cuda-path=$CUDA --rocm-path=$ROCM --libomptarget-nvptx-bc-path=$OMPBC --libomptarget-amdgpu-bc-path=$OMPBC"
)

type model struct{ start, suffix, archs, flags string }

var models = [...]model{
	{"clang++ --cuda-path=$CUDA", "cu", "sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_90a sm_100 sm_120",
		gpuFlags + "-Xcuda-ptxas -v\n--cuda-include-ptx=all\n--cuda-noopt-device-debug\n-fcuda-short-ptr"},
	{"clang++ --rocm-path=$ROCM", "hip", "gfx906 gfx908:xnack- gfx90a gfx942:sramecc+ gfx1030 gfx1100 gfx1201",
		gpuFlags + "--hip-link\n-mcode-object-version=5\n-munsafe-fp-atomics\n--gpu-max-threads-per-block=512"},
	{openMPOnGPUs, "c", "sm_80 sm_90 gfx90a gfx942",
		"-std=c11|-std=gnu17\n-fopenmp-version=51\n--offload-device-only|--offload-host-only"},
	{"clang++ -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu", "cpp", "", "-std=c++17|-std=c++23"},
}

// Mix returns offloading command lines with several everyday flags each, in any order.
// A seed always gives the same lines, and a smaller count the first of them.
func Mix(seed uint64, count int) []Case {
	random := rand.New(rand.NewPCG(seed, 0))
	var cases []Case
	for range count {
		cases = append(cases, models[random.IntN(len(models))].mix(random))
	}
	return cases
}

func pick(random *rand.Rand, list, separator string) string {
	choices := strings.Split(list, separator)
	return choices[random.IntN(len(choices))]
}

func (model model) mix(random *rand.Rand) Case {
	const mostFlags, mostArchs = 7, 3
	pick := func(list, separator string) string { return pick(random, list, separator) }
	flags := everydayFlags + strings.Repeat("\n"+model.flags, 2)
	var words []string
	for range 1 + random.IntN(mostFlags) {
		words = append(words, pick(pick(flags, "\n"), "|"))
	}
	if archs := strings.Fields(model.archs); len(archs) > 0 {
		for _, i := range random.Perm(len(archs))[:1+random.IntN(mostArchs)] {
			words = append(words, "--offload-arch="+archs[i])
		}
	}
	words = append(words, pick(stages, "|"), "a."+model.suffix, pick("||||a.o|libk.a|b."+model.suffix, "|"), pick(queries, "|"))
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	return Case(model.start + " " + strings.Join(words, " "))
}
