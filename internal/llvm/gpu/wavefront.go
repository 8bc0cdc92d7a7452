package gpu

import (
	"slices"
	"strings"
)

// WavefrontMacro is what HIP's headers before ROCm 7 expect the compiler to define.
const WavefrontMacro = "__AMDGCN_WAVEFRONT_SIZE"

// DefineWavefront returns the driver's flags that give the macro each architecture's value.
// isWide stands for -mwavefrontsize64.
func DefineWavefront(archs []string, isWide bool) []string {
	flagFor := func(arch string) string {
		// The names of gfx10 and later have four digits.
		if len(ProcessorName(arch)) > len("gfx90a") && !strings.HasPrefix(arch, "gfx9") && !isWide {
			return "-D" + WavefrontMacro + "=32"
		}
		return "-D" + WavefrontMacro + "=64"
	}
	if len(archs) == 0 {
		return []string{flagFor("")}
	} else if first := flagFor(archs[0]); !slices.ContainsFunc(archs, func(arch string) bool { return flagFor(arch) != first }) {
		return []string{first}
	}
	flags := []string{"-Xarch_host", flagFor("")}
	for _, arch := range archs {
		flags = append(flags, "-Xarch_"+arch, flagFor(arch))
	}
	return flags
}
