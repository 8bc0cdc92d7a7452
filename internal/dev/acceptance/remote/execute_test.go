// Package remote tries the shared cache and remote execution on real servers.
package remote

import (
	"context"
	"crypto/rand"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

type files = map[string]string

const (
	plain  = "$CC -c a.cc -o out/a.o "
	kernel = "$CC " + rig.CUDA + "-c k.cu -o out/k.o "
	// patient keeps a busy machine from passing for a silent server.
	patient = "GDRIVER_REMOTE_TIMEOUT=2m"
)

// fresh is a source that no engine has seen.
func fresh() files { return files{"a.cc": "int v" + rand.Text() + " = 1;"} }

func withEngine(t testing.TB, address string, sources files) *rig.Rig {
	r := rig.New(t, sources)
	r.Set("GDRIVER_REMOTE=grpc://"+address, patient)
	return r
}

func TestAWorkerNeedsNothingOfItsOwn(t *testing.T) {
	engine := servers.BlindEngine(t)
	const once = "#pragma once\n1,\n"
	for name, c := range map[string]struct {
		files           files
		prepare, script string
		runs            int
	}{
		"CUDA":                        {script: "$CC $CU -O2 --offload-arch=sm_80 -MD -c $EXAMPLES/cuda/saxpy.cu -o out/a.o", runs: 3},
		"HIP with debug information":  {script: "$CC $HIP -g --offload-arch=gfx90a -c $EXAMPLES/hip/scale.hip -o out/a.o", runs: 2},
		"CUDA with debug information": {script: kernel + "-g", runs: 3},
		"separate compilation":        {script: kernel + "-fgpu-rdc", runs: 5},
		"the LTO of a device link":    {script: "$CC " + rig.HIP + "-fgpu-rdc -fPIC -c k.cu -o k.o; $CC -fgpu-rdc --hip-link -no-hip-rt -nogpulib --offload-arch=gfx906,gfx90a -shared k.o -o out/k.linked", runs: 5},
		"warnings that name headers": {
			files:  files{"src é/a b.cc": "#include \"../w.h\"\nint f() { int unused; return 0; }", "w.h": "#warning here\n"},
			script: "cd 'src é'; $CC -Wall -g -fcolor-diagnostics -c 'a b.cc' -o ../out/a.o; $CC -Wall -g -S -emit-llvm \"$PWD/a b.cc\" -o ../out/a.ll", runs: 2,
		},
		"a warning of ptxas": {
			files: files{"a.cu": `__global__ void k() { asm(".pragma \"what\";"); }`}, script: "$CC " + rig.CUDA + "-c a.cu -o out/a.o", runs: 5,
		},
		"equal headers": {
			files:   files{"a.cc": "int list[] = {\n#include \"1.h\"\n#include \"2.h\"\n#include \"3.h\"\n#include \"link.h\"\n};", "1.h": once, "2.h": once, "3.h": once},
			prepare: "ln -s 2.h link.h", script: plain + "-g", runs: 1,
		},
		"equal files that are embedded": {
			files: files{"a.cc": "char list[] = {\n#embed \"1\"\n,\n#embed \"2\"\n};", "1": "same\n", "2": "same\n"}, script: "$CC -w -c $PWD/a.cc -o out/a.o", runs: 1,
		},
		"a folder that is searched under two names": {
			files:   files{"a.cc": "#include <v.h>", "real/v.h": "static int unused;\n#if __has_include_next(<v.h>)\nint twice = 1;\n#endif\n"},
			prepare: "ln -s real link", script: plain + "-Wall -I link -isystem real -isystem $PWD/real", runs: 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := withEngine(t, engine.Address, c.files)
			r.Run(c.prepare)
			got := r.Build(c.script)
			if r.Last["status"] != "0" || got["remote runs"]+got["remote hits"] != c.runs || got["fallbacks"] != 0 || r.Warnings != nil {
				t.Errorf("want %d jobs on the engine, got %v %v\n%s", c.runs, got, r.Warnings, r.Last["stderr"])
			}
			r.Want(c.script, rig.Tally{"misses": 0})
			if name == "CUDA" && strings.Contains(r.Run("gdriver cache --json"), "\n  \"seconds_saved\": 0,") {
				t.Error("the hits saved no time")
			}
		})
	}
	for _, release := range []int{18, 23} {
		r := withEngine(t, engine.Address, files{"a.cc": "#include <vector>\nstd::vector<int> a;"})
		r.As(release)
		r.Want("cd out; $CC $HOST -g -MD -c ../a.cc", rig.Tally{"remote runs": 1})
	}
}

func TestWhatStaysHereSaysWhy(t *testing.T) {
	engine := servers.Engine(t)
	const target = "int f(int x) {\n#pragma omp target map(x)\nx++;\nreturn x; }"
	const declares = "#pragma once\nstruct NAME { int x; } VARIABLE;\n"
	for _, c := range []struct{ source, script, reason string }{
		{target, plain + project.CPUOffload, "cc1 runs here, as its symbols are named after the inode of its source"},
		{target, plain + "-fopenmp", "the inode of its source"},
		{"", kernel + "-g", "ptxas sm_80 runs here, as it records or checks the times of files"},
		{"", kernel, "fatbinary runs here, as it takes less time than sending it"},
		{"int main() {}", "$CC a.cc -o out/a", "ld runs here, as it links for the host"},
		{"const char *a = __DATE__;", plain, "it uses __DATE__"},
		{`asm(".include \"/dev/null\"");`, plain, "its assembly code may read a file"},
		{"int a;", plain + "-gsplit-dwarf -g", "it writes a further file"},
		{"int a;", plain + "-Xclang -header-include-file -Xclang out/log", "it writes a further file"},
		{"int a;", plain + "-fsanitize=address -fsanitize-ignorelist=/dev/null", "it reads a file that its preprocessor does not"},
		{"int a;", plain + "-fdiagnostics-absolute-paths", "a flag has it record its real paths"},
		{"int a;", "$CC -E a.cc -o out/a.ii", "it does not compile a source to code"},
		{"int a;", "$CC -xc++-header a.cc -o out/a.pch", "it records or checks the times of files"},
		{"#include <absent.h>", plain, "its preprocessor fails"},
		{"#if __has_embed(\"1.h\")\nint found = 1;\n#endif", plain + "-w", "it finds its files by other paths on a worker"},
		{"char a[] = {\n#embed \"1.h\"\n};", plain + "-w", "it finds its files by other paths"},
		{"int a = ;", plain, "it failed on the worker"},
		{"#define NAME A\n#define VARIABLE a\n#include \"1.h\"\n#define NAME B\n#define VARIABLE b\n#include \"2.h\"", plain + "-g -w", "its output shows where it ran"},
		{"#include \"link/../1.h\"\n#if __has_include(\"1.h\") && __has_include(\"link/../2.h\") != __has_include(\"2.h\")\n#endif", plain, "\"..\" after a link"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			t.Parallel()
			r := withEngine(t, engine.Address, files{"a.cc": c.source, "1.h": declares, "2.h": declares, "deep/1.h": "", "deep/er/x": ""})
			r.Run("ln -s deep/er link")
			r.Expect(r.Do("clang++", c.script+" -v")["stderr"], c.reason)
			if got := r.Build(c.script); got["fallbacks"] != 0 || r.Warnings != nil {
				t.Errorf("the engine is blamed: %v %v", got, r.Warnings)
			}
		})
	}
}

func TestARebuildUploadsOnlyWhatChanged(t *testing.T) {
	proxy := servers.NewProxy(t, servers.Engine(t), servers.Fault{})
	r := withEngine(t, proxy.Address, files{"a.cc": "#include <vector>\nstd::vector<int> a;\n"})
	r.Run("for i in 1 2 3; do clang++ -c a.cc -o $i.o & done; wait")
	tool := r.Run("du -Lbc $(ldd $LLVM/bin/clang | grep -o '/[^ ]*') | tail -1 | cut -f1")
	if size, _ := strconv.ParseInt(strings.TrimSpace(tool), 10, 64); proxy.Uploaded.Load() < size || proxy.Uploaded.Load() > size*5/4 {
		t.Errorf("three builds at once uploaded %d bytes, for a tool of %d", proxy.Uploaded.Load(), size)
	}
	proxy.Uploaded.Store(0)
	r.Move()
	if r.Want(plain, rig.Tally{"remote hits": 1}); proxy.Uploaded.Load() != 0 {
		t.Errorf("a job that the engine has run uploaded %d bytes", proxy.Uploaded.Load())
	}
	r.Run("echo 'int b;' >> a.cc")
	if r.Want(plain, rig.Tally{"remote runs": 1}); proxy.Uploaded.Load() > 8000 {
		t.Errorf("an edit uploaded %d bytes", proxy.Uploaded.Load())
	}
}

func TestRemoteJobsHoldNoLocalSlot(t *testing.T) {
	const twelve = "$CC $CU $BARE --offload-arch=sm_50,sm_52,sm_53,sm_60,sm_61,sm_62,sm_70,sm_72,sm_75,sm_80,sm_86,sm_90 -c k.cu -o out/k.o"
	engine := servers.Engine(t)
	for limit, want := range map[string]int32{"": 12, "3": 3} {
		var away, most atomic.Int32
		full := make(chan struct{})
		fill := sync.OnceFunc(func() { time.AfterFunc(time.Second, func() { close(full) }) })
		proxy := servers.NewProxy(t, engine, servers.Fault{Before: func(ctx context.Context, method string) error {
			if method != "GetActionResult" {
				return nil
			}
			n := away.Add(1)
			defer away.Add(-1)
			if most.Store(max(most.Load(), n)); n == want {
				fill()
			}
			select {
			case <-full:
			case <-ctx.Done():
			}
			return nil
		}})
		r := withEngine(t, proxy.Address, nil)
		r.Set("GDRIVER_JOBS=1", "GDRIVER_REMOTE_JOBS="+limit)
		if r.Want(twelve, rig.Tally{"fallbacks": 0}); most.Load() != want {
			t.Errorf("with a limit of %q, %d jobs were away at once", limit, most.Load())
		}
	}
}

func TestLocalProgramsKeepTheirLimit(t *testing.T) {
	r := withEngine(t, servers.Listen(t).Addr().String(), files{
		"kit/bin/ptxas": "#!/bin/sh\nmkdir running || touch overlapped; sleep 0.2; rmdir running; exec $CUDA/bin/ptxas \"$@\"\n",
	})
	reftools.GdriverRemote(t)
	r.Run("ln -s $CUDA/nvvm $CUDA/include $CUDA/lib64 kit; ln -s $CUDA/bin/fatbinary kit/bin")
	r.Do("clang++", "GDRIVER_JOBS=1 GDRIVER_REMOTE_TIMEOUT=50ms "+kernel+"--cuda-path=$PWD/kit")
	if !r.Has("out/k.o") || r.Has("overlapped") {
		t.Error("the build failed, or ran two programs at once")
	}
}

func TestTheEngineServesWithoutALocalCache(t *testing.T) {
	r := withEngine(t, servers.Engine(t).Address, nil)
	r.Set("GDRIVER_CACHE=", "XDG_CACHE_HOME="+r.Cache)
	r.Want(kernel, rig.Tally{"remote runs": 5})
	r.Want(kernel, rig.Tally{"remote hits": 5, "hits": 0})
	r.Expect(r.Run("gdriver cache"), "0 bytes of", "remote runs")
}

func TestAMissingHelperIsNamed(t *testing.T) {
	r := withEngine(t, servers.Engine(t).Address, files{"a.cc": "int a;"})
	alone := t.TempDir()
	r.Run("cp -L " + r.Bin + "/gdriver " + alone + "; ln -sf " + alone + "/gdriver " + r.Bin)
	r.Want(plain, rig.Tally{"fallbacks": 1, "warnings": 1})
	r.Expect(strings.Join(r.Warnings, ""), "gdriver-remote is neither beside gdriver nor on PATH", "go install ./cmd/...")
	r.Run("ln -s " + reftools.GdriverRemote(t) + " " + r.Bin)
	r.Want(plain+"-O1", rig.Tally{"remote runs": 1})
}

// The specification lets a client leave the empty blob out, but a new justbuild lacks it.
func TestAnEmptyHeaderReachesANewEngine(t *testing.T) {
	withEngine(t, servers.Engine(t).Address, files{"a.cc": `#include "empty.h"`, "empty.h": ""}).Want(plain, rig.Tally{"fallbacks": 0})
}
