package caching

import (
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestCMakeTakesItAsALauncher(t *testing.T) {
	r := rig.New(t, files{"a.c": "int a;", "b.cc": "int b;", "CMakeLists.txt": `cmake_minimum_required(VERSION 3.25)
project(demo C CXX CUDA)
add_library(demo STATIC a.c b.cc $ENV{EXAMPLES}/cuda/saxpy.cu)`})
	cmake := reftools.Program(t, "cmake")
	r.Run(`unset GDRIVER_CLANG; ` + cmake + ` -G Ninja -B build -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=$LLVM/bin/clang++ \
		-DCMAKE_CUDA_COMPILER=$LLVM/bin/clang++ -DCUDAToolkit_ROOT=$CUDA -DCMAKE_CUDA_ARCHITECTURES=80 \
		-DCMAKE_C_COMPILER_LAUNCHER=gdriver -DCMAKE_CXX_COMPILER_LAUNCHER=gdriver -DCMAKE_CUDA_COMPILER_LAUNCHER=gdriver
		gdriver cache clean; ninja -C build; cp build/libdemo.a first.a; ninja -C build clean; ninja -C build; cmp first.a build/libdemo.a`)
	if got := r.Counts(); got["hits"] != 5 || got["misses"] != 5 {
		t.Errorf("got %v", got)
	}
	r.Expect(r.Run("ninja -C build"), "no work to do")
}

func TestTheLauncherModelsTheClangThatItIsGiven(t *testing.T) {
	r := rig.New(t, files{"a.c": "int a = __clang_major__;"})
	r.Env = append(r.Env, "OLD="+reftools.Release(t, 19)+"/bin")
	for _, compiler := range []string{"$OLD/clang", "$OLD/clang++ -xc", "clang-19", "./c++ -xc", "./aarch64-linux-gnu-clang"} {
		r.Run("ln -sf $OLD/clang c++; ln -sf $OLD/clang aarch64-linux-gnu-clang; gdriver cache clean")
		r.Run(compiler + " -c a.c -o want.o; gdriver " + compiler + " -c a.c; cmp a.o want.o")
		if got := r.Counts(); got["misses"] != 1 {
			t.Errorf("%s: got %v", compiler, got)
		}
	}
}

func TestAnyOtherCompilerIsRun(t *testing.T) {
	r := rig.New(t, files{
		"a.c": "int a = ADDED;", "main.c": "int main(void) {}",
		"own/clang": "#!/bin/sh\nexec $LLVM/bin/clang -DADDED=1 \"$@\"", "tool": "#!/bin/sh\necho \"$@\"; cat; exit 7",
	})
	r.Env = append(r.Env, "GDRIVER_STRICT=0", "OLD="+reftools.Release(t, 16)+"/bin")
	for _, compiler := range []string{"own/clang", "gcc -DADDED=1", "$OLD/clang -DADDED=1", "$LLVM/bin/clang -DADDED=1 --target=riscv64"} {
		r.Run(compiler + " -c a.c -o want.o; gdriver " + compiler + " -c a.c; cmp a.o want.o")
	}
	if got := r.Counts(); got["hits"]+got["misses"] != 0 || got["gdriver does not model the command"] != 2 {
		t.Errorf("got %v", got)
	}
	if status, out := r.Try("echo in | gdriver ./tool -c 'a b'"); status != 7 || out != "-c a b\nin\n" {
		t.Errorf("status %d: %q", status, out)
	}
	if status, out := r.Try("gdriver /none/clang++ -c a.c"); status != 127 || out != "gdriver: error: cannot run /none/clang++: no such program\n" {
		t.Errorf("status %d: %q", status, out)
	}
	// These are inputs, though they can be executed.
	r.Run(`gdriver main.c; gdriver -c main.c -o object; chmod +x object; gdriver ./object; gdriver object
		gdriver -shared -DADDED=1 a.c -o liba.so.1; gdriver ./liba.so.1 main.c`)
}
