package random

import (
	"flag"
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/plan/corpus"
)

var all = flag.Bool("all", false, "try every option in a second checkout, not a share of them")

// unnamed has the things that compilers name after their file.
const unnamed = `namespace { struct S { virtual int f() { return 1; } }; }
static int table[8];
static int get(int i) { return table[i]; }
template <class F> int call(F f) { return f(); }
int (*pointer)(int) = get;
int started = get(1);
int run(int n) {
  S *s = new S;
#pragma omp parallel for
  for (int i = 0; i < n; i++) table[i] += n / i;
  return call([&] { return s->f(); });
}
`

// An option that puts a path in the output where no search finds it needs a row in the cache's traits.
func TestNoOptionLeaksAFolderIntoASecondCheckout(t *testing.T) {
	options := corpus.Valued()
	for line := range strings.Lines(rig.New(t, nil).Run("$LLVM/bin/clang --autocomplete=-")) {
		if name := strings.Fields(line + " -")[0]; !strings.HasSuffix(name, "=") && strings.ContainsAny(name[min(1, len(name)-1):min(2, len(name))], "fgp") {
			options = append(options, name)
		}
	}
	const lanes = 2
	stride := 97
	if *all {
		stride = 1
	}
	for lane := range lanes {
		t.Run(strconv.Itoa(lane), func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, map[string]string{"one/a.cc": unnamed, "second/a.cc": unnamed})
			r.Run("mkdir one/out second/out")
			for i := lane * stride; i < len(options); i += lanes * stride {
				for _, source := range []string{"a.cc", "$PWD/a.cc"} {
					script := "; $CC -w -c " + source + " -o out/a.o " + options[i]
					if r.Do("clang++", "cd one"+script)["status"] != "0" {
						break
					}
					got, plain := r.Do("clang++", "cd second"+script), "env GDRIVER_CACHE=0 clang++"
					// Some outputs have times or addresses in them.
					if want := r.Do(plain, "cd second"+script); !maps.Equal(got, want) && maps.Equal(want, r.Do(plain, "cd second"+script)) {
						t.Errorf("the cache changes the result%s", script)
					}
				}
			}
			if counts := r.Counts(); counts["hits"] == 0 {
				t.Errorf("nothing was reused: %v", counts)
			}
		})
	}
}
