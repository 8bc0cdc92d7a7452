// Package random holds the cache to its one rule over random histories of a project.
package random

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

var (
	firstSeed = flag.Int("seed", 1, "the first history")
	histories = flag.Int("histories", 4, "how many")
	steps     = flag.Int("steps", 25, "the builds of each")
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

const source = `#include "both.h"
#if defined __CUDA_ARCH__ || defined __HIP_DEVICE_COMPILE__
#include <sub/device.h>
#else
#include <host.h>
#endif
#if __has_include("maybe.h")
#include "maybe.h"
#endif
#ifndef __device__
#define __device__
asm(".incbin \"data\"");
int f(int x) {
#pragma omp target map(x)
  x += BOTH;
  return x;
}
#endif
__device__ int values[] = {BOTH, SIDE};
`

var (
	languages = []string{rig.CUDA, rig.HIP, "-xc++ ", "-xc++ " + project.CPUOffload + " "}
	// Values are few, so that earlier states come back.
	extras  = []string{"", "int host_only;", "// a comment", "#warning noted", "int length = sizeof __FILE__;", "#ifdef __CUDA_ARCH_LIST__\n__device__ int all[] = {__CUDA_ARCH_LIST__};\n#endif", "int broken = ;"}
	options = []string{"-O2", "-g", "-MD", "-DUNUSED", "-Werror", "-ffile-prefix-map=\"$PWD\"=.", "-fPIC"}
	headers = [][2]string{{"both.h", "BOTH"}, {"sub/device.h", "SIDE"}, {"host.h", "SIDE"}, {"maybe.h", "MAYBE"}}
	places  = []string{"src", "early", "late"}
	folders = []string{"one", "the second", "trois é"}
)

type history struct {
	*rig.Rig
	*rand.Rand
	folder, language string
	isOn             map[string]bool
}

func pick[T any](h *history, list []T) T { return list[h.IntN(len(list))] }

func (h *history) header() (path, macro string) {
	header := pick(h, headers)
	return filepath.Join(h.folder, pick(h, places), header[0]), header[1]
}

// change returns what it did.
func (h *history) change() string {
	path, macro := h.header()
	script := ""
	switch h.IntN(12) {
	case 0, 1:
		h.Write(path, fmt.Sprintf("#define %s %d\n__attribute__((used)) static int of_%[1]s = %[2]d;\n", macro, h.IntN(3)))
		return "write " + path
	case 2:
		script = fmt.Sprintf(`if test -e '%s'; then touch -r '%[1]s' time; tr 012 120 < '%[1]s' > text; cat text > '%[1]s'; touch -r time '%[1]s'; fi`, path)
	case 3:
		if strings.Contains(path, "/late/") {
			return "nothing"
		}
		script = "rm -f '" + path + "'"
	case 4:
		extra := pick(h, extras)
		h.Write(h.folder+"/src/a.cu", source+extra)
		return "end the source with " + extra
	case 5:
		script = fmt.Sprintf("cd '%s'; echo %d > data; cp -p src/a.cu copy; mv copy src/a.cu; touch -d 2020-01-0%d src/a.cu", h.folder, h.IntN(2), 1+h.IntN(2))
	case 6, 7:
		option := pick(h, append(options, "absolute", "architecture", "architecture"))
		h.isOn[option] = !h.isOn[option]
		return "toggle " + option
	case 8, 9:
		other := pick(h, folders)
		if other != h.folder {
			script = fmt.Sprintf("rm -rf '%s'; %s '%s' '%[1]s'", other, pick(h, []string{"mv", "cp -r", "cp -a"}), h.folder)
		}
		h.folder = other
	case 10:
		stored, _ := filepath.Glob(h.Cache + "/*/*/*")
		for range min(len(stored), 4) {
			script += fmt.Sprintf(pick(h, []string{"rm -f %s; ", "truncate -s 50 %s; ", "printf XYZ | dd of=%s bs=1 seek=45 conv=notrunc; "}), pick(h, stored))
		}
	}
	h.Run(script)
	return script
}

func (h *history) command() string {
	root := ""
	if h.isOn["absolute"] {
		root = `"$PWD"/`
	}
	script := "cd '" + h.folder + "'; $CC " + h.language + "-I" + root + "early -I" + root + "late -c " + root + "src/a.cu -o out/a.o"
	for _, option := range options {
		if h.isOn[option] {
			script += " " + option
		}
	}
	if further := map[string]string{rig.CUDA: "sm_86", rig.HIP: "gfx942"}[h.language]; further != "" && h.isOn["architecture"] {
		script += " --offload-arch=" + further
	}
	return script
}

func TestEveryBuildIsClangs(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			h := &history{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), folder: folders[0], language: languages[seed%len(languages)], isOn: map[string]bool{}}
			h.Rig = rig.New(t, map[string]string{"one/src/a.cu": source, "one/data": ""})
			h.Run("mkdir one/out; cp gpu.h one")
			for _, header := range headers[:3] {
				h.Write("one/late/"+header[0], "#define "+header[1]+" 0\n")
			}
			var log []string
			for step := 0; step < *steps && !t.Failed(); step++ {
				log = append(log, h.change())
				h.Build(h.command())
			}
			if counts := h.Counts(); t.Failed() {
				t.Log("after:\n" + strings.Join(log, "\n"))
			} else if counts["hits"] == 0 || counts["misses"] == 0 {
				t.Errorf("the history does not try the cache: %v", counts)
			} else {
				t.Logf("%d hits, %d misses, %d not cached", counts["hits"], counts["misses"], counts["not cached"])
			}
		})
	}
}
