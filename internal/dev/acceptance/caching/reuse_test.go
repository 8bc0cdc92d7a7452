// Package caching tries what the cache reuses, its store, its subcommand and the launcher.
package caching

import (
	"os"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

type files = map[string]string

const (
	kernel = "$CC " + rig.CUDA + "-MD -c k.cu -o out/k.o "
	plain  = "$CC -c a.cc -o out/a.o "
)

func TestAFurtherArchitecture(t *testing.T) {
	for name, c := range map[string]struct {
		source, flags string
		// reused counts the old architectures' jobs that do not run again.
		passes, assemblies int
	}{
		"plain":                {"", "", 2, 2},
		"debug information":    {"", "-g", 2, 2},
		"list not expanded":    {"#ifdef __CUDA_ARCH_LIST__\n#define LIST __CUDA_ARCH_LIST__\n#endif", "", 2, 2},
		"list used":            {"__device__ int all[] = {__CUDA_ARCH_LIST__};", "", 0, 0},
		"list pasted":          {"#define P(a, b) a##b\n__device__ int all[] = {P(__CUDA_ARCH, _LIST__)};", "", 0, 0},
		"list only counted":    {"#define F(a, b, c, n, ...) n\n#define N(...) F(__VA_ARGS__, 3, 2, 1)\n__device__ int n = N(__CUDA_ARCH_LIST__);", "", 0, 0},
		"list of the host":     {"int all[] = {__CUDA_ARCH_LIST__};", "", 0, 2},
		"list defined again":   {"#define __CUDA_ARCH_LIST__ 800,900", "", 0, 2},
		"separate compilation": {"static __device__ int own; void *f() { return &own; }", "-fgpu-rdc", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, nil)
			r.Write("k.cu", r.Read("k.cu")+c.source)
			r.Want(kernel+c.flags, rig.Tally{"hits": 0})
			r.Want(kernel+c.flags+" --offload-arch=sm_86", rig.Tally{"cc1 hits": c.passes, "ptxas hits": c.assemblies})
			r.Want(kernel+c.flags+" --offload-arch=sm_86", rig.Tally{"misses": 0, "not cached": 0})
		})
	}
}

func TestAFurtherArchitectureOfHIPNeedsAFixedID(t *testing.T) {
	r := rig.New(t, nil)
	for flags, reused := range map[string]int{"": 0, "-cuid=k": 2} {
		r.Want("$CC "+rig.HIP+"-c k.cu -o out/k.o "+flags, rig.Tally{"hits": 0})
		r.Want("$CC "+rig.HIP+"-c k.cu -o out/k.o --offload-arch=gfx942 "+flags, rig.Tally{"cc1 hits": reused, "ld hits": reused})
	}
}

func TestEveryReleaseIsCached(t *testing.T) {
	for n := range (release.Range{}).All() {
		t.Run(n.String(), func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, nil)
			r.As(int(n))
			r.Run("mkdir b; cp k.cu gpu.h b; mkdir b/out")
			script := "$CC $HOST " + rig.CUDA + "-MD -c k.cu -o out/k.o "
			r.Want(script, rig.Tally{"hits": 0, "not cached": 0})
			r.Want("cd b; "+script, rig.Tally{"misses": 0, "not cached": 0})
			r.Want(script+"--offload-arch=sm_86", rig.Tally{"cc1 hits": 2, "ptxas hits": 2})
		})
	}
}

func TestAHostEditStopsEarly(t *testing.T) {
	const link = " -shared -fPIC -o out/k.linked "
	for name, c := range map[string]struct {
		script string
		want   rig.Tally
	}{
		"CUDA":     {kernel, rig.Tally{"cc1 misses": 3, "ptxas hits": 2, "fatbinary hits": 1}},
		"HIP":      {"$CC " + rig.HIP + "-c k.cu -o out/k.o", rig.Tally{"cc1 misses": 3, "ld hits": 2}},
		"CUDA rdc": {"$CC " + rig.CUDA + "-fgpu-rdc k.cu" + link, rig.Tally{"nvlink hits": 2, "fatbinary hits": 1}},
		"CUDA LTO": {"$CC " + rig.CUDA + "-fgpu-rdc -foffload-lto k.cu" + link, rig.Tally{"nvlink hits": 2, "fatbinary hits": 1}},
		"HIP LTO":  {"$CC " + rig.HIP + "-fgpu-rdc --offload-new-driver -no-hip-rt k.cu" + link, rig.Tally{"ld hits": 2}},
		"OpenMP":   {"$CC " + project.CPUOffload + " -xc f.c" + link, rig.Tally{"ld hits": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, nil)
			r.Want(c.script, rig.Tally{"hits": 0})
			r.Run("echo 'int host_only = 1;' | tee -a k.cu f.c")
			r.Want(c.script, c.want)
		})
	}
}

func TestASecondCheckout(t *testing.T) {
	const (
		relative = "$CC -Iinclude -MD -c a.cc -o out/a.o "
		absolute = "$CC -I$PWD/include -MD -c $PWD/a.cc -o out/a.o "
		mapped   = "-ffile-prefix-map=$PWD=."
	)
	for name, c := range map[string]struct {
		source, script string
		hits           int
	}{
		"relative":                    {"const char *name = __FILE__;", relative, 1},
		"relative, with debug":        {"", relative + "-g", 0},
		"relative, compressed debug":  {"", relative + "-g -gz", 0},
		"relative, with a fixed root": {"", relative + "-g -ffile-compilation-dir=.", 1},
		"relative, mapped":            {"", relative + "-g " + mapped, 1},
		"relative, with coverage":     {"", relative + "-fprofile-instr-generate -fcoverage-mapping", 0},
		"relative, absolute messages": {"#warning here", relative + "-fdiagnostics-absolute-paths", 0},
		"relative, OpenMP":            {"void f() {\n#pragma omp parallel\n;}", relative + "-fopenmp", 1},
		"absolute":                    {"", absolute, 1},
		"absolute for CUDA":           {"", "$CC " + rig.CUDA + "-MD -c $PWD/k.cu -o out/k.o", 6},
		"absolute, with debug":        {"", absolute + "-g", 0},
		"absolute, mapped":            {"const char *name = __FILE__;", absolute + "-g " + mapped, 1},
		"a warning":                   {"#warning here", absolute, 0},
		"the path":                    {"const char *name = __FILE__;", absolute, 0},
		"the length of the path":      {"int n = sizeof __FILE__;", absolute, 0},
		"that of a builtin":           {"constexpr int n = __builtin_strlen(__builtin_FILE()); int m = n;", absolute, 0},
		"that of a lambda's name":     {"template <class T> int f(T) { return sizeof __PRETTY_FUNCTION__; } int n = f([] {});", absolute, 0},
		"a map above both":            {"int n = sizeof __FILE__;", absolute + "-fmacro-prefix-map=$(dirname $PWD)/=", 0},
		"a hash of the path":          {"static int g() { return 1; } auto p = g;", absolute + "-funique-internal-linkage-names", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, files{"one/a.cc": "#include <v.h>\n" + c.source, "one/include/v.h": "int value = 1;"})
			r.Run("cp k.cu gpu.h one; mkdir one/out; cp -r one 'the second'")
			script := strings.ReplaceAll(c.script, "$PWD", `"$PWD"`)
			r.Want("cd one; "+script, rig.Tally{"hits": 0})
			r.Run("rm -r one")
			r.Want("cd 'the second'; "+script, rig.Tally{"hits": c.hits})
			r.Want("cd 'the second'; "+script, rig.Tally{"misses": 0})
			r.Write("the second/include/v.h", "int value = 2;")
			r.Build("cd 'the second'; " + script)
		})
	}
}

// The entry's paths, when moved, all hold. But the source does not move its own.
func TestASecondCheckoutThatReadsTheFirst(t *testing.T) {
	r := rig.New(t, files{"one/v.h": "int value = 1;"})
	r.Run(`echo "#include \"$PWD/one/v.h\"" > one/a.cc; mkdir one/out; cp -r one two`)
	r.Want("cd one; $CC -c $PWD/a.cc -o out/a.o", rig.Tally{"misses": 1})
	r.Write("one/v.h", "int value = 2;")
	r.Want("cd two; $CC -c $PWD/a.cc -o out/a.o", rig.Tally{"misses": 1})
}

func TestAnEarlierStateOfAHeaderStillHits(t *testing.T) {
	r := rig.New(t, files{"a.cc": "#include \"v.h\""})
	for i, value := range []string{"1", "2", "1", "2"} {
		r.Write("v.h", "int value = "+value+";")
		r.Want(plain, rig.Tally{"hits": i / 2})
	}
	r.Want("touch a.cc v.h unrelated.h; $CC -c a.cc -o out/other.o", rig.Tally{"hits": 1})
}

func TestARestoredPrecompiledHeaderKeepsItsUsers(t *testing.T) {
	r := rig.New(t, files{"a.cc": "int f() { return VALUE; }", "p.h": "#define VALUE 1"})
	const script = "$CC -xc++-header p.h -o out/p.pch; " + plain + "-include-pch out/p.pch"
	r.Want(script, rig.Tally{"misses": 2})
	r.Want(script, rig.Tally{"hits": 2})
}
