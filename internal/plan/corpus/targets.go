package corpus

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// Family is targets beside 64-bit Linux and its GPUs, with cases of their own. They are modelled from clang 22.
type Family struct {
	Name  string
	Lines []Line
	// One of targets is added to each mix of the models, and flags are among its choices.
	targets, flags string
	models         []model
}

const (
	onWindows = "--target=x86_64-pc-windows-msvc -Xmicrosoft-windows-sys-root win"
	onArm     = "--target=aarch64-pc-windows-msvc -Xmicrosoft-windows-sys-root win"
	hipSPIRV  = "clang++ --offload=spirv64 --hip-path=$ROCM -nogpulib"
	ompSPIRV  = "clang -fopenmp -fopenmp-targets=spirv64-intel --libomptarget-spirv-bc-path=a.bc"
)

// Families lists them.
func Families() []Family {
	plain := model{"clang++", "cpp", "", "-std=c++17|-std=c++20\n-fopenmp"}
	return []Family{{
		Name: "windows",
		Lines: []Line{
			{"windows", cudaLine + " " + onWindows, ""},
			{"windows-c", "clang -g a.c -fuse-ld=lld " + onWindows, ""},
			{"windows-as", "clang -gdwarf -c a.s " + onWindows, ""},
			{"windows-hip", hipLine + " -fuse-ld=link " + onWindows, ""},
			{"windows-arm", "clang++ -fopenmp --offload-arch=gfx90a -nogpulib a.cpp " + onArm, ""},
		},
		targets: onWindows + "|" + onWindows + "|" + onArm + "|--target=x86_64-windows-msvc|--target=x86_64-pc-windows-msvc19.40 " +
			"-Xmicrosoft-visualc-tools-root win/VC/Tools/MSVC/14.38.33130 -Xmicrosoft-windows-sdk-root 'win/Windows Kits/10'",
		flags: "-fms-runtime-lib=dll|-fms-runtime-lib=static_dbg\n-fms-compatibility-version=19.38|-fmsc-version=1800\n-gcodeview|-gdwarf\n" +
			"-fuse-ld=link|-fuse-ld=lld\n-fno-ms-compatibility|-fno-delayed-template-parsing|-fno-ms-extensions\n-lkernel32|k.lib",
		models: append(slices.Clone(models[:3]), plain),
	}, {
		Name: "i386",
		Lines: []Line{
			{"i386", cudaLine + " -m32", ""},
			{"i386-c", "clang -g a.c -m32 --sysroot=biarch", ""},
		},
		targets: "-m32|-m32 --sysroot=biarch|--target=i386-linux-gnu|--target=i686-pc-linux-gnu --sysroot=biarch",
		flags:   "-march=pentium4|-march=i586|-msse2\n-mregparm=3|-mstackrealign|-malign-double\n-static|-no-pie",
		models:  append(slices.Clone(models[:3]), plain, model{"clang -fopenmp -fopenmp-targets=i386-pc-linux-gnu", "c", "", "-std=c11"}),
	}, {
		Name: "spirv",
		Lines: []Line{
			{"spirv", hipLine + " --offload-arch=amdgcnspirv", ""},
			{"spirv-hip", hipSPIRV + " -O2 a.hip", ""},
			{"spirv-openmp", ompSPIRV + " -O2 a.c", ""},
		},
		flags: "-use-spirv-backend|-no-use-spirv-backend",
		models: []model{
			{"clang++ --rocm-path=$ROCM --offload-arch=amdgcnspirv", "hip", "", models[1].flags},
			{"clang++ --rocm-path=$ROCM --offload-arch=amdgcnspirv", "hip", models[1].archs, models[1].flags},
			{hipSPIRV, "hip", "", models[1].flags},
			{ompSPIRV, "c", "", models[2].flags},
		},
	}}
}

// Mix is the function of that name, for the family's targets.
func (f Family) Mix(seed uint64, count int) []Case {
	random := rand.New(rand.NewPCG(seed, 1))
	cases := make([]Case, count)
	for i := range cases {
		m := f.models[random.IntN(len(f.models))]
		m.start, m.flags = strings.TrimSpace(m.start+" "+pick(random, f.targets, "|")), m.flags+"\n"+f.flags
		cases[i] = m.mix(random)
	}
	return cases
}
