package dropin

import (
	"os"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

var cmakeProject = map[string]string{
	"CMakeLists.txt": `cmake_minimum_required(VERSION 3.25)
project(demo C CXX ASM)
find_package(OpenMP REQUIRED)
include(CheckIPOSupported)
check_ipo_supported()
add_library(fixed STATIC fixed.c)
add_library(loaded SHARED loaded.cpp)
add_executable(app main.cpp)
target_precompile_headers(app PRIVATE <cstdio>)
target_link_libraries(app fixed loaded OpenMP::OpenMP_CXX)
set_target_properties(app fixed PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
add_executable(offload $ENV{EXAMPLES}/openmp/main.c $ENV{EXAMPLES}/openmp/square.c)
target_compile_options(offload PRIVATE ` + project.CPUOffload + `)
target_link_options(offload PRIVATE ` + project.CPUOffload + `)
`,
	"fixed.c":    "int fixed(void) { return 40; }",
	"loaded.cpp": "int loaded() { return 2; }",
	"main.cpp":   "extern \"C\" int fixed();\nint loaded();\nint main() { std::printf(\"answer %d\\n\", fixed() + loaded()); }",
}

func TestCMakeBuildsHostAndOpenMPTargets(t *testing.T) {
	reftools.Program(t, "ninja")
	p := project.New(t, cmakeProject)
	out := p.Run("PATH=$PATH:$LLVM/bin; CC=clang CXX=clang++ " + reftools.Program(t, "cmake") + ` -G Ninja -B out
		ninja -C out; export LD_LIBRARY_PATH=$LLVM/lib; out/app; OMP_TARGET_OFFLOAD=mandatory out/offload; ninja -C out`)
	p.Expect(out, "compiler identification is Clang 22", "answer 42", "on the device", "no work to do")
}

func TestCMakeBuildsCUDA(t *testing.T) {
	p := project.New(t, map[string]string{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.25)
project(demo CUDA)
add_executable(saxpy $ENV{EXAMPLES}/cuda/saxpy.cu)
add_library(kernels SHARED $ENV{EXAMPLES}/cuda-rdc/square.cu)
`}).WithGPUs()
	out := p.Run(reftools.Program(t, "cmake") + ` -B out -DCMAKE_CUDA_COMPILER=clang++ -DCUDAToolkit_ROOT=$CUDA -DCMAKE_CUDA_ARCHITECTURES=80
		make -C out -j2; $CUDA/bin/cuobjdump -symbols out/saxpy`)
	p.Expect(out, "CUDA compiler identification is Clang 22", "arch = sm_80", "saxpy")
}

func TestCMakeBuildsHIP(t *testing.T) {
	p := project.New(t, map[string]string{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.25)\nproject(demo HIP)\nadd_executable(scale $ENV{EXAMPLES}/hip/scale.hip)\n" +
			"target_link_libraries(scale hip-lang::device)\n",
		// ROCm's own package for CMake is not among the reference tools.
		"rocm/lib/cmake/hip-lang/hip-lang-config.cmake": "add_library(hip-lang::device INTERFACE IMPORTED)\n" +
			"set_target_properties(hip-lang::device PROPERTIES INTERFACE_LINK_OPTIONS --hip-link)\n",
	}).WithGPUs()
	out := p.Run(`ln -s $ROCM/amdgcn $ROCM/include $ROCM/share rocm; ln -s $ROCM/lib/*.so rocm/lib
		ROCM_PATH=$PWD/rocm; export ROCM_PATH
		` + reftools.Program(t, "cmake") + ` -B out -DCMAKE_HIP_COMPILER=clang++ -DCMAKE_HIP_ARCHITECTURES=gfx90a -DCMAKE_HIP_FLAGS=-D__AMDGCN_WAVEFRONT_SIZE=64
		make -C out; gdriver inspect out/scale`)
	p.Expect(out, "HIP compiler identification is Clang 22", "gfx90a")
}

func TestLitUsesGdriverAsClang(t *testing.T) {
	p := project.New(t, map[string]string{
		"lit.cfg": "import os, lit.formats\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.c']\n" +
			"config.environment.update(os.environ)\nconfig.substitutions.append(('%clang', 'clang'))\n",
		"a.c": "// RUN: %clang -### -O2 -c %s 2>&1 | FileCheck %s\n// RUN: %clang -cc1 -fsyntax-only %s\n// CHECK: \"-cc1\" {{.*}} \"-O2\"\n",
	})
	lit := reftools.LLVM(t, "lit")
	p.Expect(p.Run("PATH=$PATH:$LLVM/bin "+reftools.Program(t, "python3")+" "+lit+" -v ."), "PASS")
}

func TestWhatIsNotModelledGoesToClang(t *testing.T) {
	p := project.New(t, map[string]string{"a.c": "template <int> void f() {}"})
	if status, out := p.Try("clang -mx32 -c a.c"); status != 1 || out != "clang: error: not modelled: -mx32\n" {
		t.Errorf("strictly: status %d, %q", status, out)
	}
	// The source is C++, so the name must have reached clang.
	const lenient = "GDRIVER_STRICT= clang++ -w -mx32 -c a.c"
	if out := p.Run(lenient); out != "" || p.Read("a.o")[4] != 1 {
		t.Errorf("want a 32-bit object and no text, got %q", out)
	}
	p.Expect(p.Run(lenient+" -v"), "note: not modelled: -mx32; running ")
	if status, out := p.Try(lenient + " -###"); status != 1 {
		t.Errorf("a plan came from clang:\n%s", out)
	}
}

func TestScriptsAndCachesAreSeenThrough(t *testing.T) {
	p := project.New(t, map[string]string{"a.c": "", "script": "#!/bin/sh\nexec " + reftools.LLVM(t, "clang") + ` "$@"`, "ccache": "#!/bin/sh\nexit 1"})
	const plan = " clang -### -c a.c"
	want := p.Run("$LLVM/bin/" + plan[1:])
	for _, settings := range []string{
		"GDRIVER_CLANG=./script", "mkdir cache; ln -s ../ccache cache/clang-22; GDRIVER_CLANG= PATH=$PWD/cache:$PATH",
	} {
		if got := p.Run("export XDG_CACHE_HOME=$PWD/learned; " + settings + plan); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", settings, got, want)
		}
	}
}

func TestLongCommandsGetResponseFiles(t *testing.T) {
	p := project.New(t, map[string]string{
		"a.c":       "int main(void) { return sizeof LONG - 1 != 200000; }",
		"flags.rsp": `-DLONG=\"` + strings.Repeat("x", 200_000) + `\"`,
	})
	p.Run("clang @flags.rsp -c a.c; clang a.o; ./a.out")
	p.ExpectNoTemporaries()
}

func TestWithoutClangOnlyPlanningWorks(t *testing.T) {
	p := &project.Project{TB: t, Dir: t.TempDir(), Env: []string{"PATH=/absent", "GDRIVER=" + reftools.Gdriver(t)}}
	p.Expect(p.Run("$GDRIVER plan -- clang++ --offload-arch=sm_80,sm_90 -c a.cu"), "sample machine", "--gpu-name sm_80", "--gpu-name sm_90")
	if status, out := p.Try("$GDRIVER -c a.c"); status != 1 || !strings.Contains(out, "install one of clang 18 to 23") {
		t.Errorf("status %d: %s", status, out)
	}
}
