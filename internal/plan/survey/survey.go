// Package survey decides what a snapshot holds. It plans a command line and its
// ordinary variations on the live machine, and keeps all that the planner asked.
package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// kinds are a build of each kind, whatever the user's command line is.
const kinds = `-v a.c
-v a.cpp a.s a.S
--offload-arch=sm_80 a.cu
--offload-arch=sm_80 -fgpu-rdc --no-offload-new-driver a.cu
--offload-arch=gfx90a a.hip
--offload-arch=gfx90a -fgpu-rdc a.hip gdriver-probe.o
--offload-arch=gfx90a --offload-new-driver a.hip
-fopenmp --offload-arch=sm_80,gfx90a a.cpp
-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu a.c`

// variations are added to each kind of build, and to the user's command line.
const variations = `-c
-v -g -gsplit-dwarf -Ofast -pg -save-temps -MD
-shared -fPIC -flto
-static -flto=thin -fuse-ld=lld
-static-pie -fuse-ld=gold -flto
-no-pie -fuse-ld=bfd -fno-integrated-as -gsplit-dwarf
-fuse-ld=mold -nogpulib -nogpuinc
-stdlib=libc++ -rtlib=compiler-rt -unwindlib=libunwind -frtlib-add-rpath
-fopenmp -fgpu-rdc -foffload-lto -r
-fopenmp=libgomp -pthread --coverage -fprofile-instr-generate
--offload-new-driver --cuda-path-ignore-env
--no-offload-new-driver --offload-device-only -c
-fsanitize=address,undefined,fuzzer -shared-libsan
-fsanitize=thread -fxray-instrument
-fsanitize=memory
-fsanitize=hwaddress
-fsanitize=dataflow
-fsanitize=cfi -flto -fvisibility=hidden
--emit-static-lib
--sysroot=/ -v -ffast-math
-no-canonical-prefixes -fmodules`

// singles need only be asked once. The first ones start the GPU detectors.
const singles = `--offload-arch=native -c a.cu
--offload-arch=native -c a.hip
--offload-arch=native -fopenmp -c a.c
-fopenmp -fopenmp-targets=nvptx64-nvidia-cuda -c a.c
-fopenmp -fopenmp-targets=amdgcn-amd-amdhsa -c a.c
-fopenmp -fopenmp-targets=nvptx64 -Xopenmp-target -march=sm_80 a.c
-fopenmp -fopenmp-targets=x86_64-unknown-linux-gnu a.c
--target=nvptx64-nvidia-cuda -march=sm_80 a.c
--target=amdgcn-amd-amdhsa -mcpu=gfx90a a.c
-march=native -c a.c
-print-search-dirs
-print-libgcc-file-name
-print-file-name=libstdc++.so
-print-file-name=libomp.so
-print-prog-name=llvm-link
-print-prog-name=llvm-objcopy
-print-runtime-dir
--offload-arch=amdgcnspirv a.hip
--offload-arch=amdgcnspirv --no-offload-new-driver a.hip
--offload=spirv64 a.hip
-fopenmp -fopenmp-targets=spirv64-intel a.c
--target=x86_64-pc-windows-msvc -fuse-ld=link a.c
--target=x86_64-pc-windows-msvc -fuse-ld=lld a.c`

// targets are the hosts that a build may be aimed at, beside clang's own.
const targets = `--target=x86_64-linux-gnu --target=x86_64-unknown-linux-gnu -m32 --target=x86_64-pc-windows-msvc
--target=aarch64-linux-gnu --target=aarch64-unknown-linux-gnu --target=powerpc64le-linux-gnu`

// Take captures what planning argv and its variations asks of the machine. argv may be
// just the compiler's name. Each of more is called too, to ask what else should be kept.
func Take(live machine.Live, argv []string, more ...func(machine.Machine)) *machine.Snapshot {
	description := "The toolchain of " + live.Compiler.Banner + ".\n"
	return machine.Capture(live, description, func(m machine.Machine) {
		// The variations repeat most questions, and a pipe can be read only once.
		original := machine.Remember(m)
		for _, m := range asEachRelease(original) {
			planVariations(m, argv)
		}
		for _, line := range [...]string{"nvcc -rdc=true a.cu", "hipcc a.cpp"} {
			compdb.Entry{Argv: strings.Fields(line)}.AsClang(original)
		}
		for _, ask := range more {
			ask(discreet{original, live})
		}
	})
}

func planVariations(m machine.Machine, argv []string) {
	places := locations(driver.Plan(m, argv))
	plan := func(name string, lines ...string) {
		driver.Plan(m, slices.Concat([]string{name}, places, strings.Fields(strings.Join(lines, " "))))
	}
	for variation := range strings.SplitSeq("\n"+variations, "\n") {
		driver.Plan(m, slices.Concat(argv, strings.Fields(variation)))
		for kind := range strings.Lines(kinds) {
			plan("clang++", kind, variation)
		}
		plan("clang", "a.c", variation)
	}
	for single := range strings.Lines(singles) {
		plan("clang", single)
	}
	for target := range strings.FieldsSeq(targets) {
		for kind := range strings.Lines(kinds) {
			plan("clang++", kind, target)
		}
		for variation := range strings.Lines(variations) {
			plan("clang", "a.c", variation, target)
		}
	}
	askForTools(m, driver.Plan(m, slices.Concat([]string{"clang++"}, places, []string{"--offload-arch=sm_80", "a.cu"})))
}

// ForScript captures what argv needs on a stub machine, where it gets a sysroot. A real
// clang may look at more than gdriver does, so for one the variations are kept too.
func ForScript(live machine.Live, argv []string, forRealClang bool) *machine.Snapshot {
	ask := func(m machine.Machine) {
		for _, m := range asEachRelease(machine.Remember(m)) {
			driver.Plan(m, argv)
			driver.Plan(m, slices.Insert(slices.Clone(argv), 1, "--sysroot=/"))
		}
	}
	if forRealClang {
		return Take(live, argv, ask)
	}
	return machine.Capture(live, "", ask)
}

// asEachRelease has the planner look around the clang as each release would in its place,
// so that the snapshot can say what an upgrade will do.
func asEachRelease(m machine.Machine) (all []machine.Machine) {
	type inPlace struct{ machine.Machine }
	for n := range (release.Range{}).All() {
		all = append(all, machine.AsRelease(inPlace{m}, int(n)))
	}
	return all
}

func locations(c *driver.Compilation) (words []string) {
	if c.Args == nil {
		return nil
	}
	for _, a := range c.Args.All() {
		if a.Is(opt.CudaPathEQ, opt.RocmPathEQ, opt.HipPathEQ, opt.RocmDeviceLibPathEQ, opt.SysrootEQ, opt.B, opt.Target,
			opt.GccToolchain, opt.GccInstallDirEQ, opt.GccTripleEQ, opt.ResourceDir, opt.CccInstallDir) {
			words = a.Render(words)
		}
	}
	return words
}

// askForTools notes what a link needs although clang does not look for it.
func askForTools(m machine.Machine, cuda *driver.Compilation) {
	stat := func(program, names string) {
		for name := range strings.FieldsSeq(names) {
			_, _ = m.Stat(rawpath.Join(rawpath.Dir(rawpath.Dir(program)), name))
		}
	}
	stat(m.Clang().Path, "lib/LLVMgold.so lib/libomp.so lib/libomptarget.so lib/nvptx64-nvidia-cuda/libompdevice.a lib/amdgcn-amd-amdhsa/libompdevice.a")
	for _, job := range cuda.Plan.Jobs {
		if job.Tool == jobs.Ptxas {
			stat(job.Program.Text, "bin/nvlink lib64/libcudart.so lib64/libcudart_static.a")
		}
	}
}

// discreet keeps the names of unrelated software out of a snapshot, when a system folder
// is searched for toolchains. Such a folder is not recorded as listed.
type discreet struct {
	machine.Machine
	live machine.Live
}

func (d discreet) ReadDir(dir string) ([]string, error) {
	if clean := path.Clean(dir); !slices.Contains(strings.Fields("/ /usr /usr/bin /usr/lib /usr/lib32 /usr/lib64 /usr/libx32 /usr/libexec /usr/local"), clean) {
		return d.Machine.ReadDir(dir)
	}
	names, err := d.live.ReadDir(dir)
	return slices.DeleteFunc(names, func(name string) bool {
		isOurs := func(part string) bool { return strings.Contains(name, part) }
		return name != "lib" && name != "lib64" && !slices.ContainsFunc(strings.Fields("-linux- clang cuda rocm"), isOurs)
	}), err
}
