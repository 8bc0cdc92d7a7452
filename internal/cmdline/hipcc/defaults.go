package hipcc

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

const inlineAll = "-mllvm -amdgpu-early-inline-all=true -mllvm -amdgpu-function-calls=false"

func (t *translation) byDefault(description string, texts ...string) []equivalent.Word {
	return equivalent.Caused(t.NewDefault(description), texts...)
}

// variable returns the flag and the value of one that is set.
func (t *translation) variable(name string) (*equivalent.Flag, string) {
	value := machine.Getenv(t.machine, name)
	if value == "" {
		return nil, ""
	}
	t.Flags = append(t.Flags, &equivalent.Flag{Words: []string{name + "=" + value}, Origin: "the environment"})
	return t.Flags[len(t.Flags)-1], value
}

// appended returns the words of a variable that hipcc leaves to a shell.
func (t *translation) appended(name string) []equivalent.Word {
	f, value := t.variable(name)
	words, err := equivalent.ShellWords(value)
	if err != nil {
		f.Mark(equivalent.Refused, "a shell would not take it for a list of flags")
		return nil
	}
	return equivalent.Caused(f, words...)
}

func (t *translation) links() bool { return t.last[compileOnly] == nil && t.last[dependencies] == nil }

func (t *translation) linksDeviceCode() bool { return t.links() && t.isOn(relocatable, notRelocatable) }

// commonDefaults are those of a compile and of a link.
func (t *translation) commonDefaults() (words []equivalent.Word) {
	if t.rocm.root != "" && t.last[rocmPath] == nil {
		words = t.byDefault("own ROCm", "--rocm-path="+t.rocm.root)
	}
	if f, _ := t.variable("HIP_CLANG_PATH"); f != nil {
		f.Mark(equivalent.Dropped, "GDRIVER_CLANG chooses the clang")
	}
	if t.last[level] == nil {
		words = append(words, t.byDefault("optimisation", "-O3")...)
	}
	if t.hasHIP || t.linksDeviceCode() {
		return append(words, t.defaultArchs()...)
	}
	// For clang they would ask for OpenMP's offloading, or be unused.
	t.own = slices.DeleteFunc(t.own, func(w equivalent.Word) bool {
		isArch := strings.HasPrefix(w.Text, "--offload-arch=")
		if isArch {
			w.Flag.Mark(equivalent.Dropped, "no HIP code is compiled or linked")
		}
		return isArch
	})
	return words
}

func (t *translation) defaultArchs() []equivalent.Word {
	if t.last[arch] != nil {
		return nil
	} else if f, list := t.variable("HCC_AMDGPU_TARGET"); f != nil {
		return t.archWords(f, list)
	}
	f := t.NewDefault("choice of the GPUs at hand")
	if equivalent.FindsGPU(t.machine, "hip") {
		return equivalent.Caused(f, "--offload-arch=native")
	}
	f.Mark(equivalent.Approximate, "there is none here, so as under hipcc clang takes its default; with one it is --offload-arch=native")
	return nil
}

func (t *translation) compileDefaults() (words []equivalent.Word) {
	if !t.hasC && !t.hasCPlusPlus {
		return nil
	}
	// With /usr/include in front, the C++ library would not find the headers that it wraps.
	if include := t.rocm.include(); include != "" && include != "/usr/include" {
		words = t.byDefault("headers", "-isystem", include)
	}
	if t.hasCPlusPlus && !t.hasC && t.last[standard] == nil && t.rocm.isBefore(5, 6) {
		words = append(words, t.byDefault("standard before HIP 5.6", "-std=c++11")...)
	}
	if f, value := t.variable("HIP_CLANG_HCC_COMPAT_MODE"); f != nil && value != "0" && t.hasCPlusPlus {
		words = append(words, equivalent.Caused(f, "-D__HIP_HCC_COMPAT_MODE__=1")...)
	}
	if t.hasHIP {
		words = append(words, t.deviceDefaults()...)
	}
	return append(words, t.appended("HIPCC_COMPILE_FLAGS_APPEND")...)
}

func (t *translation) deviceDefaults() (words []equivalent.Word) {
	if u := t.last[dependencies]; u != nil {
		words = equivalent.Caused(&u.Flag, "--offload-host-only")
	}
	if u := t.last[level]; !t.isOn(callsFunctions, inlinesFunctions) && (u == nil || u.value != "0") {
		words = append(words, t.byDefault("inlining of all device functions", strings.Fields(inlineAll)...)...)
	}
	if f, dir := t.variable("DEVICE_LIB_PATH"); f != nil {
		words = append(words, equivalent.Caused(f, "--hip-device-lib-path="+dir)...)
	}
	// The clang that came with such a hipcc defines the macro.
	isDefined := slices.ContainsFunc(t.own, func(w equivalent.Word) bool { return strings.Contains(w.Text, gpu.WavefrontMacro) })
	if t.rocm.isBefore(7, 0) && !isDefined && release.OrDefault(t.machine.Clang().Major()).Has(release.NoWavefrontSizeMacro) {
		f := t.NewDefault("wavefront size")
		if words = append(words, equivalent.Caused(f, gpu.DefineWavefront(t.archs, t.last[wideWavefront] != nil)...)...); t.archs == nil {
			f.Mark(equivalent.Approximate, "64 is assumed, which is wrong for gfx10 and later; name the architecture")
		}
	}
	return words
}

// linkDefaults returns the words that precede the user's, and those that follow.
func (t *translation) linkDefaults() (before, after []equivalent.Word) {
	if !t.links() {
		return nil, nil
	}
	if t.linksDeviceCode() {
		before = equivalent.Caused(&t.last[relocatable].Flag, "--hip-link")
	}
	if f, dir := t.variable("HIP_LIB_PATH"); f != nil {
		before = append(before, equivalent.Caused(f, "-L"+dir)...)
	} else if t.rocm.hip != "" {
		before = append(before, t.byDefault("library folder", "-L"+t.rocm.hip+"/lib")...)
	}
	after = t.byDefault("libraries", "-lamdhip64", "-lpthread", "-lm", "-lrt")
	if u := t.last[staticRuntime]; u != nil {
		after = append(after, equivalent.Caused(&u.Flag, "-lhsa-runtime64", "-ldl", "-lnuma")...)
	}
	return append(before, t.appended("HIPCC_LINK_FLAGS_APPEND")...), after
}
