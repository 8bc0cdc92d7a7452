package caching

import (
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
)

const listing = "find . $GDRIVER_CACHE -type f -printf '%p %s %T@\\n' | sort"

// why also checks that asking changes no file, in the project or in the store.
func why(r *rig.Rig, script string) string {
	r.Helper()
	before := r.Run(listing)
	out := r.Run(strings.Replace(script, "$CC", "gdriver cache why -- clang++", 1))
	if r.Run(listing) != before {
		r.Errorf("asking changed a file:\n%s", script)
	}
	r.ExpectNoTemporaries()
	return out
}

func TestWhyNamesWhatChanged(t *testing.T) {
	r := rig.New(t, files{"late/d.h": "", "a.cc": "const char *a = __TIMESTAMP__;"})
	r.Write("k.cu", "#if __CUDA_ARCH__ == 900\n#include <d.h>\n#endif\n"+r.Read("k.cu"))
	r.Run("mkdir -p early kit/bin; ln -s $CUDA/nvvm $CUDA/include $CUDA/lib64 kit; cp $CUDA/bin/fatbinary kit/bin; ln -s $CUDA/bin/ptxas kit/bin")
	const script = kernel + "--cuda-path=$PWD/kit -Iearly -Ilate "
	r.Expect(why(r, script), "cc1 sm_80 k.cu: miss\n      the cache has no run of this step", "0 of 6 jobs")
	r.Build(script + "; " + plain)
	r.Expect(why(r, script), "ptxas sm_90: hit", "6 of 6 jobs")
	r.Expect(why(r, plain), "not cached", "__TIMESTAMP__")
	r.Expect(why(r, script+"-DX=1"), "flag added: -D X=1")
	r.Expect(why(r, "LD_LIBRARY_PATH=/none "+script), "variable added: LD_LIBRARY_PATH=/none")
	for _, c := range [][]string{
		{"echo > late/d.h", "cc1 sm_80 k.cu: hit", "cc1 sm_90 k.cu: miss\n      header changed: late/d.h\n", "ptxas sm_90: depends", "cc1 host k.cu: depends"},
		{"touch early/d.h", "header appeared where none was found before: early/d.h"},
		{"echo >> k.cu", "cc1 host k.cu: miss\n      input changed: k.cu\n0 of"},
		{"echo >> kit/bin/fatbinary", "fatbinary: miss", "tool changed:", "kit/bin/fatbinary", "4 of 6 jobs"},
	} {
		r.Run(c[0])
		r.Expect(why(r, script), c[1:]...)
		r.Build(script)
	}
	r.Expect(r.Run("gdriver cache why --json -- clang++ -c a.cc -o out/a.o"), `"outcome": "not cached"`, `"source": "a.cc"`)
}

func TestWhyLooksIntoTheWrapper(t *testing.T) {
	r := rig.New(t, nil)
	r.Do("clang++", "$CC "+rig.CUDA+"-fgpu-rdc -fPIC -c k.cu")
	const link = "$CC $CU --offload-link -shared k.o -o app"
	r.Expect(why(r, link), "1.1 nvlink: miss")
	r.Do("clang++", link)
	r.Expect(why(r, link), "1.2 nvlink: hit", "1.3 fatbinary: hit", "it links for the host")
}

func TestExplainMarksTheHits(t *testing.T) {
	r := rig.New(t, nil)
	const explain = "gdriver explain --run $FORMAT -- clang++ " + rig.CUDA + "-fgpu-rdc -fPIC -shared k.cu"
	if out := r.Run(explain); strings.Contains(out, "Cache hit") {
		t.Errorf("an empty cache has hits:\n%s", out)
	}
	// Three passes, and for each architecture ptxas and nvlink, then fatbinary.
	for format, mark := range map[string]string{"text": "Cache hit", "dot": "cache hit", "html": `"cache_hit":true`} {
		if out := r.Run("FORMAT=--format=" + format + "; " + explain); strings.Count(out, mark) != 8 {
			t.Errorf("%s has %d marks", format, strings.Count(out, mark))
		}
	}
}
