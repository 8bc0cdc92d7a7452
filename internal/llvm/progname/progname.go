// Package progname reads what the name of a compiler says, such as
// aarch64-linux-gnu-clang++-22, and knows the programs that only launch one.
package progname

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
)

// Name is a program's name, taken apart as clang does its own.
type Name struct {
	Base string
	// Target and Tool are "aarch64-linux-gnu" and "clang++" in aarch64-linux-gnu-clang++-22.
	// Tool is "" unless clang would act on the name, as it does on cc and g++ too.
	Target, Tool string
	Mode         string // for --driver-mode=
	// Major is the release that a clang's name ends in, or 0.
	Major int
	// IsClang holds for clang++-22 and amdclang, but not for g++, clang-cl or clang-tidy.
	IsClang bool
}

// endings are tried in order.
var endings = [...]struct{ text, mode string }{
	{"clang", ""}, {"clang++", "g++"}, {"clang-c++", "g++"}, {"clang-cc", ""}, {"clang-cpp", "cpp"},
	{"clang-g++", "g++"}, {"clang-gcc", ""}, {"clang-cl", "cl"}, {"cc", ""}, {"cpp", "cpp"}, {"cl", "cl"},
	{"++", "g++"}, {"flang", "flang"}, {"flang-new", "flang"}, {"clang-dxc", "dxc"},
}

// Parse reads the last part of a path.
func Parse(path string) Name {
	name := Name{Base: rawpath.Base(path)}
	plain := strings.TrimSuffix(name.Base, ".exe")
	unversioned := strings.TrimRight(plain, "0123456789.")
	untagged := unversioned[:max(0, strings.LastIndexByte(unversioned, '-'))]
	for _, text := range [...]string{name.Base, unversioned, untagged} {
		for _, ending := range endings {
			before, ok := strings.CutSuffix(text, ending.text)
			if !ok {
				continue
			}
			dash := strings.LastIndexByte(before, '-')
			name.Target, name.Tool, name.Mode = before[:max(0, dash)], text[dash+1:], ending.mode
			isTagged := len(text) < len(strings.TrimSuffix(unversioned, "-"))
			name.IsClang = !isTagged && strings.HasPrefix(ending.text, "clang") && ending.mode != "cl" && ending.mode != "dxc"
			if name.IsClang {
				major, _, _ := strings.Cut(plain[len(unversioned):], ".")
				name.Major, _ = strconv.Atoi(major)
			}
			return name
		}
	}
	return name
}

// IsLauncher reports whether a program only passes a compiler's command line on.
func IsLauncher(path string) bool {
	name := strings.TrimRight(strings.TrimSuffix(strings.ToLower(rawpath.Base(path)), ".exe"), "-.0123456789")
	return slices.Contains([]string{"ccache", "sccache", "buildcache", "distcc", "icecc"}, name)
}

// The compilers whose command lines are translated into clang's.
const (
	NVCC  = "nvcc"
	HIPCC = "hipcc"
)

// Translated returns NVCC for nvcc, nvcc-12.9 and my-nvcc, the same of HIPCC, and otherwise "".
func Translated(path string) string {
	name := strings.TrimRight(strings.TrimSuffix(rawpath.Base(path), ".exe"), "-.0123456789")
	switch name = name[strings.LastIndexByte(name, '-')+1:]; name {
	case NVCC:
		return NVCC
	case HIPCC, "hipcc.bin", "hipcc.pl":
		return HIPCC
	}
	return ""
}

// IsOther reports whether a name is that of a compiler which is neither clang nor translated,
// such as gcc. The names cc and c++ may be anyone's.
func IsOther(path string) bool {
	name := Parse(path)
	if name.Tool == "" {
		return slices.Contains(strings.Fields("icx icpx icpc ifx nvc nvfortran gfortran mpicxx mpiCC xlc xlC nvcc_wrapper"), strings.TrimRight(name.Base, "-.0123456789"))
	}
	return !strings.Contains(name.Base, "lang") && !slices.Contains([]string{"cc", "c++", "cpp", "cl"}, name.Tool) && Translated(path) == ""
}
