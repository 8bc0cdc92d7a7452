package doctor

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
)

// archs returns those that the command compiles for.
func (e *exam) archs() (list []string) {
	for _, s := range e.Steps {
		if compilesForGPU(s) && !slices.Contains(list, s.Arch) {
			list = append(list, s.Arch)
		}
	}
	return list
}

// retargeted is the change that compiles for one architecture in place of some.
func (e *exam) retargeted(old []string, arch string) change {
	a := e.argument(opt.OffloadArchEQ)
	if a == nil {
		return change{add: build.ArchFlags([]string{arch}), aside: "or the architecture of your GPU"}
	}
	c := change{add: build.ArchFlags([]string{arch}), loses: "there is no code for " + strings.Join(old, " or ")}
	if slices.Equal(a.Values, old) {
		c.remove = a
		return c
	}
	for _, name := range old {
		c.add = append(c.add, "--no-offload-arch="+name)
	}
	return c
}

// reportOldArch takes what the source uses, and the least compute capability that has it.
func (e *exam) reportOldArch(groups []string) {
	least, _ := strconv.Atoi(groups[2])
	old := slices.DeleteFunc(e.archs(), func(arch string) bool {
		return !strings.HasPrefix(arch, "sm_") || gpu.Find(arch) == nil || gpu.Find(arch).Capability() >= least
	})
	if len(old) == 0 {
		return
	}
	f := Finding{
		Check: OldArch, Severity: Error, subject: groups[2], Summary: "sm_" + groups[2] + " or later is needed for " + groups[1] + ", but the command compiles for " + strings.Join(old, " and "),
		changes: func() []change { return []change{e.retargeted(old, "sm_"+groups[2])} },
		advice:  []string{"guard that code with #if __CUDA_ARCH__ >= " + groups[2] + "0"},
	}
	if e.argument(opt.OffloadArchEQ) == nil {
		f.Summary += ", clang's default"
	}
	e.report(f)
}

// intrinsics are those that CUDA's headers declare only from some compute capability on.
var intrinsics = [...]struct {
	capability string
	names      func() *regexp.Regexp
}{
	{"53", lazyPattern(`^(__h(add|sub|mul|div|fma|neg|eq|ne|lt|le|gt|ge)2?|h2?(exp|log|sqrt|rsqrt|sin|cos))$`)},
	{"70", lazyPattern(`^(wmma|nvcuda|__nanosleep|__match_(any|all)_sync)$`)},
	{"80", lazyPattern(`^(__reduce_\w+_sync|__hfma2?_relu)$`)},
}

func (e *exam) heardIntrinsic(groups []string) {
	for _, row := range intrinsics {
		if row.names().MatchString(groups[1]) {
			e.reportOldArch(append(groups, row.capability))
		}
	}
}

// reportPlainArch takes an instruction that only an architecture's "a" variant has, and that architecture.
func (e *exam) reportPlainArch(groups []string) {
	arch := groups[2]
	if !slices.Contains(map[bool][]string{false: {"sm_90"}, true: {"sm_100", "sm_101", "sm_103", "sm_110"}}[strings.HasPrefix(groups[1], "tcgen05")], arch) {
		return
	}
	c := e.retargeted([]string{arch}, arch+"a")
	c.loses, c.aside = "", "such code runs on no later GPU"
	e.report(Finding{
		Check: OldArch, Severity: Error, subject: arch, Summary: groups[1] + " exists only for " + arch + "a, and the command compiles for " + arch,
		changes: func() []change { return []change{c} },
	})
}

// reportWavefrontSize covers the headers of HIP that need the macro, or refuse its value.
func (e *exam) reportWavefrontSize(groups []string) {
	c := change{remove: e.definition(wavefrontSize + "="), add: gpu.DefineWavefront(e.archs(), e.argument(opt.Mwavefrontsize64) != nil)}
	f := Finding{
		Check: Header, Severity: Error, subject: wavefrontSize, Summary: "these HIP headers use " + wavefrontSize + ", which this clang no longer defines",
		advice: []string{"use the headers of ROCm 7"},
	}
	if strings.HasPrefix(groups[0], "HIP") {
		f.Summary, f.advice = "on gfx10 and later, HIP's headers take only waves of 32 threads", nil
		if a := e.argument(opt.Mwavefrontsize64); a != nil {
			c = change{remove: a, loses: "a wave has 32 threads"}
		}
	}
	f.changes = func() []change { return []change{c} }
	e.report(f)
}

// reportOldStandard takes a library and the standard that it asks for.
func (e *exam) reportOldStandard(groups []string) {
	e.report(Finding{
		Check: Header, Severity: Error, subject: "standard", Summary: "this toolkit's " + groups[1] + " needs C++" + groups[2],
		changes: func() []change { return []change{e.setting(opt.StdEQ, "c++"+groups[2])} },
	})
}

// checkCXXLibrary foresees the type of libstdc++ 14's <limits> that clang once refused on NVIDIA's GPUs.
func (e *exam) checkCXXLibrary() {
	for _, u := range e.units {
		if e.release().Has(release.Float128OnNVPTX) || !u.step.OnNVIDIA() || languageOf(u.step) != "cuda" || len(u.step.SideInputs(jobs.ForcedHeader)) == 0 {
			continue
		}
		if e.libstdcxxRelease(u.step) >= 14 {
			e.reportNewCXXLibrary(nil)
		}
	}
}

// libstdcxxRelease is 0 if it is not known.
func (e *exam) libstdcxxRelease(s *pipeline.Step) int {
	file, _ := e.findIn(headerDirs(s), "bits/c++config.h")
	text, _ := e.m.ReadFile(file)
	_, rest, _ := strings.Cut(string(text), "#define _GLIBCXX_RELEASE ")
	line, _, _ := strings.Cut(rest, "\n")
	number, _ := strconv.Atoi(strings.TrimSpace(line))
	return number
}

func (e *exam) reportNewCXXLibrary([]string) {
	e.report(Finding{
		Check: CXXLibrary, Severity: Error, Summary: "libstdc++ " + strconv.Itoa(e.libstdcxxRelease(e.step(compiles))) + " is too new for CUDA with clang " + strconv.Itoa(e.m.Clang().Major()),
		Details: []string{"Its headers use __float128, which this clang refuses on the GPU."},
		changes: e.otherGCCs, advice: []string{"use a newer clang, or install an older GCC and name its folder with --gcc-install-dir"},
	})
}

// otherGCCs lists those beside the one that clang picked, then the system's, the newest first.
func (e *exam) otherGCCs() (list []change) {
	arch, _, _ := strings.Cut(e.m.Clang().Triple, "-")
	dirs := e.glob("/usr/lib*/gcc/" + arch + "*/*")
	if tried := e.candidates(toolchain.SearchCXXHeaders); len(tried) > 0 {
		dirs = append(dirs, e.below(path.Dir(clean(tried[0].Path)), "*")...)
	}
	slices.Reverse(dirs)
	for _, dir := range e.distinct(dirs) {
		list = append(list, e.setting(opt.GccInstallDirEQ, dir))
	}
	return list
}

// reportAssertions takes the function that libstdc++ calls when one of its checks fails.
func (e *exam) reportAssertions(groups []string) {
	f := Finding{
		Check: CXXLibrary, Severity: Error, subject: "assertions", Summary: "libstdc++ checks its arguments with " + groups[len(groups)-1] + ", which the GPU lacks",
		Details: []string{"From GCC 15 on it does so in every build without -O."},
	}
	c := change{add: []string{"-Xarch_device", "-D_GLIBCXX_NO_ASSERTIONS"}}
	if a := e.definition("_GLIBCXX_ASSERTIONS"); a != nil {
		f.Details, c = nil, change{remove: a, add: []string{"-Xarch_host", "-D" + a.Value()}}
	}
	f.changes = func() []change { return append([]change{c}, e.otherGCCs()...) }
	e.report(f)
}

// heardHostName takes a function or variable of the host's that device code uses.
func (e *exam) heardHostName(groups []string) {
	name := groups[1]
	isManaged := func(u *unit) bool {
		return languageOf(u.step) == "cuda" && slices.ContainsFunc(strings.Split(u.possible.String(), ";"), func(text string) bool {
			return strings.Contains(text, "__managed__") && strings.Contains(text, name)
		})
	}
	switch {
	case e.has(CXXLibrary):
	case slices.ContainsFunc(e.units, isManaged):
		says(SourceCode, "clang does not implement CUDA's __managed__, so $1 is only the host's", "allocate it with cudaMallocManaged, and pass the kernel a pointer")(e, groups)
	default:
		says(SourceCode, "device code uses $1, which is only the host's", "mark it __device__, or a function __host__ __device__, or pass the value as an argument")(e, groups)
	}
}

func (e *exam) reportDeviceLaunch([]string) {
	says(DeviceCall, "a launch from device code takes separate compilation and a library", "", append(e.withRDC().add, "-lcudadevrt")...)(e, []string{""})
}
