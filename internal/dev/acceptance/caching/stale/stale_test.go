// Package stale tries the changes that make a cache return an old result.
package stale

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

const (
	plain     = "$CC -c a.cc -o out/a.o "
	useValue  = "\nint f() { return VALUE; }"
	useKernel = "\n__device__ int value = VALUE;"
	target    = "int f(int x) {\n#pragma omp target map(x)\nx++;\nreturn x; }"
	ownTool   = "mkdir -p kit/bin; ln -s $CUDA/nvvm $CUDA/include $CUDA/lib64 kit; ln -s $CUDA/bin/fatbinary kit/bin; "
	forDevice = "$LLVM/bin/clang++ --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -c g.cc"
	withKit   = "$CC " + rig.CUDA + "--cuda-path=$PWD/kit -c k.cu -o out/k.o"
)

type files = map[string]string

// Each script is built twice, the second time from the cache alone. After the change, it must
// give something else, and the same as clang.
var changes = map[string]struct {
	files                   files
	prepare, script, change string
}{
	"a header of the device alone in CUDA": {
		files:  files{"a.cu": "#ifdef __CUDA_ARCH__\n#include \"d.h\"\n#else\n#define VALUE 0\n#endif" + useKernel, "d.h": "#define VALUE 1"},
		script: "$CC " + rig.CUDA + "-MD -c a.cu -o out/a.o", change: "echo '#define VALUE 2' > d.h",
	},
	"a header of one architecture in HIP": {
		files:  files{"a.cu": "#ifdef __gfx90a__\n#include \"d.h\"\n#else\n#define VALUE 0\n#endif" + useKernel, "d.h": "#define VALUE 1"},
		script: "$CC " + rig.HIP + "-MD -c a.cu -o out/a.o", change: "echo '#define VALUE 2' > d.h",
	},
	"a header that shadows another": {
		files:   files{"a.cc": "#include <v.h>" + useValue, "late/v.h": "#define VALUE 1"},
		prepare: "mkdir early", script: plain + "-Iearly -Ilate", change: "echo '#define VALUE 2' > early/v.h",
	},
	"a header in a folder that was missing": {
		files:  files{"a.cc": "#include <sub/v.h>" + useValue, "late/sub/v.h": "#define VALUE 1"},
		script: plain + "-Iearly -Ilate", change: "mkdir -p early/sub; echo '#define VALUE 2' > early/sub/v.h",
	},
	"an equal header that shadows, in the dependency file": {
		files:  files{"a.cc": "#include \"v.h\"" + useValue, "late/v.h": "#define VALUE 1"},
		script: plain + "-Ilate -MD", change: "cp late/v.h .",
	},
	"__has_include of a pasted name": {
		files:  files{"a.cc": "#define H(a, b) __has_include(<a##b.h>)\n#if H(ne, w)\nint found = 1;\n#endif"},
		script: plain + "-I.", change: "touch new.h",
	},
	"__has_include of a header that goes": {
		files:  files{"a.cc": "#if __has_include(\"old.h\")\nint found = 1;\n#endif", "old.h": ""},
		script: plain, change: "rm old.h",
	},
	"__has_embed": {
		files:  files{"a.cc": "#if __has_embed(\"data\")\nint found = 1;\n#endif"},
		script: plain + "-w", change: "echo > data",
	},
	"an edit that keeps size and time": {
		files:   files{"a.cc": "#include \"v.h\"" + useValue, "v.h": "#define VALUE 1\n"},
		prepare: "touch -d 2020-01-01 v.h; sleep 0.2", script: plain, change: "echo '#define VALUE 2' > v.h; touch -d 2020-01-01 v.h",
	},
	".incbin": {
		files:  files{"a.cc": `asm(".inc" "bin \"data\"");`, "data": "one"},
		script: plain, change: "printf two > data",
	},
	".incbin of an absolute path": {
		files:  files{"a.cc": `asm(".INC"  // in two lines` + "\n" + `"bin \"" DATA "\"");`, "data": "one"},
		script: plain + `-DDATA="\"$PWD/data\""`, change: "printf two > data",
	},
	"a device library": {
		files:   files{"a.cc": "int g(); int f() { return g(); }", "g.cc": "int g() { return 1; }"},
		prepare: "$LLVM/bin/clang++ -emit-llvm -c g.cc", script: plain + "-Xclang -mlink-builtin-bitcode -Xclang $PWD/g.bc",
		change: "sed -i s/1/2/ g.cc; $LLVM/bin/clang++ -emit-llvm -c g.cc",
	},
	"an assembler's .include": {
		files:  files{"a.s": ".include \"part.s\"\n", "part.s": ".byte 1\n"},
		script: "$CC -c a.s -o out/a.o; $CC -fno-integrated-as -c a.s -o out/b.o", change: "echo .byte 2 > part.s",
	},
	"a link that leads elsewhere": {
		files:   files{"a.cc": "#include \"v.h\"" + useValue, "1.h": "#define VALUE 1", "2.h": "#define VALUE 2"},
		prepare: "ln -s 1.h v.h", script: plain, change: "ln -sf 2.h v.h",
	},
	"two names of a header that become two headers": {
		files:   files{"a.cc": "int list[] = {\n#include \"1.h\"\n#include \"2.h\"\n};", "1.h": "#pragma once\n1,"},
		prepare: "ln 1.h 2.h", script: plain, change: "rm 2.h; cp 1.h 2.h",
	},
	"a precompiled header": {
		files:   files{"a.cc": useValue, "p.h": "#define VALUE 1"},
		prepare: "$LLVM/bin/clang++ -xc++-header p.h -o p.pch", script: plain + "-include-pch p.pch",
		change: "echo '#define VALUE 2' > p.h; $LLVM/bin/clang++ -xc++-header p.h -o p.pch",
	},
	"the time of a precompiled header's source": {
		files:   files{"a.cc": useValue, "p.h": "#define VALUE 1"},
		prepare: "$LLVM/bin/clang++ -xc++-header p.h -o p.pch", script: plain + "-include-pch p.pch", change: "touch -d 2020-01-01 p.h",
	},
	"the time that a precompiled header records": {
		files:  files{"p.h": "#define VALUE 1"},
		script: "$CC -xc++-header p.h -o out/p.pch", change: "touch -d 2020-01-01 p.h",
	},
	"a module": {
		files:   files{"a.cc": "import m; int f() { return value; }", "m.cppm": "export module m; export constexpr int value = 1;"},
		prepare: "$LLVM/bin/clang++ -std=c++20 --precompile m.cppm", script: plain + "-std=c++20 -fprebuilt-module-path=.",
		change: "sed -i s/1/2/ m.cppm; $LLVM/bin/clang++ -std=c++20 --precompile m.cppm",
	},
	"an ignore list": {
		files:  files{"a.cc": "int f(int *p) { return *p; }", "list": "fun:none\n"},
		script: plain + "-fsanitize=address -fsanitize-ignorelist=list", change: "echo 'fun:*' > list",
	},
	"the fixed time": {
		files:  files{"a.cc": "const char *built = __DATE__;", "epoch": "0"},
		script: "SOURCE_DATE_EPOCH=$(cat epoch) " + plain, change: "echo 999999 > epoch",
	},
	"a variable of the frontend": {
		files:  files{"a.cc": "int x;", "producer": "one"},
		script: "LLVM_OVERRIDE_PRODUCER=$(cat producer) " + plain + "-flto", change: "echo two > producer",
	},
	"the inode in OpenMP's kernel names": {
		files:  files{"a.cc": target},
		script: plain + project.CPUOffload, change: "cp -p a.cc b.cc; mv b.cc a.cc",
	},
	"that inode, of a header and with no device": {
		files:  files{"a.cc": "#include \"t.h\"", "t.h": target},
		script: plain + "-fopenmp", change: "cp -p t.h u.h; mv u.h t.h",
	},
	"the inode in the symbols of a unit without an ID": {
		files:  files{"a.cu": "static __device__ int own; void *f() { return &own; }"},
		script: "$CC " + rig.CUDA + "-fgpu-rdc -fuse-cuid=none -c a.cu -o out/a.o", change: "cp -p a.cu b.cu; mv b.cu a.cu",
	},
	"the times that ptxas records": {
		script: "$CC " + rig.CUDA + "-g -c k.cu -o out/k.o", change: "touch -d 2020-01-01 k.cu",
	},
	"a script in the place of a tool": {
		prepare: ownTool + `printf '#!/bin/sh\nexec $CUDA/bin/ptxas "$@"\n' > kit/bin/ptxas; chmod +x kit/bin/ptxas`,
		script:  withKit, change: `sed -i 's/"$@"/& -O3/' kit/bin/ptxas`,
	},
	"a variable of that script": {
		files:   files{"more": ""},
		prepare: ownTool + `printf '#!/bin/sh\nexec $CUDA/bin/ptxas "$@" ${MORE}\n' > kit/bin/ptxas; chmod +x kit/bin/ptxas`,
		script:  "MORE=$(cat more) " + withKit, change: "echo -O3 > more",
	},
	"the tool that a script starts": {
		prepare: ownTool + `ln -s $CUDA/bin/ptxas real; printf '#!/bin/sh\nexec ./real "$@"\n' > kit/bin/ptxas; chmod +x kit/bin/ptxas`,
		script:  withKit, change: "ln -sf $CUDA/../cuda13/bin/ptxas real",
	},
	"a library of a tool": {
		files: files{
			"lib.c":  `const char *level(void) { return "-O0"; }`,
			"tool.c": "#include <unistd.h>\nconst char *level(void);\nint main(int n, char **v) { v[2] = (char *)level(); execv(PTXAS, v); }",
		},
		prepare: ownTool + `gcc -shared -fPIC lib.c -o liblevel.so; gcc tool.c -DPTXAS="\"$CUDA/bin/ptxas\"" -L. -llevel -Wl,-rpath,$PWD -o kit/bin/ptxas`,
		script:  withKit, change: "sed -i s/O0/O3/ lib.c; touch -r liblevel.so time; gcc -shared -fPIC lib.c -o liblevel.so; touch -r time liblevel.so",
	},
	"a library of the device link": {
		files:   files{"a.cu": "__device__ int g(); __device__ int value; __global__ void k() { value = g(); }", "g.cc": "int g() { return 1; }"},
		prepare: forDevice, change: "sed -i s/1/2/ g.cc; " + forDevice,
		script: "$CC $BARE -nogpulib --offload-arch=gfx90a -xhip -Xoffload-linker g.o -c a.cu -o out/a.o",
	},
}

func TestAChangeIsNoticed(t *testing.T) {
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, c.files)
			r.Run(c.prepare)
			r.Want(c.script, rig.Tally{"not cached": 0})
			r.Want(c.script, rig.Tally{"misses": 0, "not cached": 0})
			before := r.Last
			r.Run(c.change)
			if r.Build(c.script); maps.Equal(r.Last, before) {
				t.Error("the change makes no difference, so nothing is tested")
			}
		})
	}
}

// Here an entry comes of a probe, where it can, and is used by a machine that has none of its own.
func TestAChangeIsNoticedThroughServers(t *testing.T) {
	engine, shared := servers.Engine(t), servers.Nginx(t, "", "")
	for name, c := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, c.files)
			r.Set("GDRIVER_REMOTE=grpc://"+engine.Address, "GDRIVER_SHARED_CACHE=http://"+shared.Address+"/"+filepath.Base(filepath.Dir(r.Dir)), "GDRIVER_REMOTE_TIMEOUT=2m")
			r.Run(c.prepare)
			r.Want(c.script, rig.Tally{"not cached": 0, "fallbacks": 0})
			r.Move()
			r.Want(c.script, rig.Tally{"misses": 0, "not cached": 0})
			r.Run(c.change)
			r.Move()
			r.Build(c.script)
		})
	}
}

func TestWhatCannotBeKeyedIsRunAndCounted(t *testing.T) {
	const clock = "it uses __DATE__, __TIME__ or __TIMESTAMP__"
	for _, c := range []struct{ source, script, reason string }{
		{"const char *a = __DATE__;", plain, clock},
		{"const char *a = __TIMESTAMP__;", "TZ=UTC0 " + plain, clock},
		{"const char *a = __TIMESTAMP__;", "TZ= " + plain, clock},
		{"const char *a = __TIMESTAMP__;", "TZ=:Europe/Oslo " + plain, clock},
		{"#define P(a, b) a##b\nint a = sizeof P(__TI, ME__);", plain, clock},
		{"int a = ;", plain, "it failed"},
		{"", "echo 'int a;' | $CC -xc -c - -o out/a.o", "it reads standard input or writes its result to standard output"},
		{"#include \"/dev/stdin\"", "echo 'int a;' | " + plain, "it reads a pipe, a device or the state of the system"},
		{"int a;", "$CC -c a.cc -o /dev/null", "its output is a link, a device or a protected file"},
		{"int a;", plain + "-fmodules -fmodules-cache-path=modules", "it writes files that it names itself, such as a module cache"},
		{"int a;", plain + "-ftime-trace=trace.json", "it measures its own run"},
		{"int a;", plain + "-Xclang -header-include-file -Xclang out/log", "it reads its own output, or adds to it"},
	} {
		r := rig.New(t, files{"a.cc": c.source})
		for range 2 {
			if got := r.Build(c.script); got[c.reason] != 1 || got["hits"] != 0 {
				t.Errorf("%s\n%s\nwant once %q, got %v", c.source, c.script, c.reason, got)
			}
		}
	}
}

func TestATimeMacroThatIsNotExpandedDoesNoHarm(t *testing.T) {
	r := rig.New(t, files{"a.cc": "#define BUILT __DATE__ // __TIME__\nint a;"})
	r.Want(plain, rig.Tally{"misses": 1})
	r.Want(plain, rig.Tally{"hits": 1})
}

func TestAnInputThatChangesDuringTheJobIsNotKept(t *testing.T) {
	r := rig.New(t, files{"flags": "-O0\n"})
	r.Run(ownTool + `printf '#!/bin/sh\nread level < flags; echo >> read; while test -e wait; do sleep 0.01; done; exec $CUDA/bin/ptxas "$@" $level\n' > kit/bin/ptxas; chmod +x kit/bin/ptxas`)
	const script = "$CC $CU $BARE --offload-arch=sm_80 --cuda-path=$PWD/kit -c k.cu -o out/k.o"
	r.Do("clang++", "touch wait; ("+script+` || :; touch ended) & until test -e read || test -e ended; do sleep 0.01; done; echo -O3 > flags; rm wait; wait`)
	if got := r.Counts(); got["an input changed while it ran"] != 1 {
		t.Errorf("got %v", got)
	}
	r.Want(script, rig.Tally{"ptxas misses": 1})
}

func TestMessagesAreReplayed(t *testing.T) {
	r := rig.New(t, files{
		"a.cc": "struct S { int x; } s; int f() { int unused; return sizeof s; }\n#warning last",
		"a.cu": `__global__ void k() { asm(".pragma \"what\";"); }`,
	})
	for _, script := range []string{
		plain + "-Wall -fcolor-diagnostics",
		plain + "-Wall -Xclang -fdump-record-layouts-simple -fsyntax-only",
		plain + "-Wall -Xclang -fdump-record-layouts-simple -fsyntax-only 2>&1",
		plain + "-Wall --serialize-diagnostics out/a.dia",
		"$CC " + rig.CUDA + "-c a.cu -o out/a.o", // ptxas names its temporary input
	} {
		r.Want(script, rig.Tally{"hits": 0, "not cached": 0})
		r.Want(script, rig.Tally{"misses": 0, "not cached": 0})
		r.Expect(r.Last["stdout"]+r.Last["stderr"], "warning")
	}
}
