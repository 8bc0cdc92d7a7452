package hip

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// deviceLibraries is a folder of ROCm's bitcode libraries.
type deviceLibraries struct {
	// files maps a name without its extensions to a path.
	files map[string]string
	valid bool
	dir   string // the last one scanned
}

// genericLibraries returns those that must all be there for a folder to count.
func genericLibraries(c *toolchain.Context) []string {
	names := []string{"ocml", "ockl", "opencl", "oclc_wavefrontsize64_on", "oclc_wavefrontsize64_off",
		"oclc_finite_only_on", "oclc_finite_only_off", "oclc_unsafe_math_on", "oclc_unsafe_math_off"}
	if !c.Has(release.NoSqrtLibrary) {
		names = append(names, "oclc_correctly_rounded_sqrt_on", "oclc_correctly_rounded_sqrt_off")
	}
	if !c.Has(release.NoDenormalsLibrary) {
		names = append(names, "oclc_daz_opt_on", "oclc_daz_opt_off")
	}
	if !c.Has(release.NoHIPBitcode) {
		names = append(names, "hip")
	}
	return names
}

const isaPrefix = "oclc_isa_version_"

func (in *Installation) findDeviceLibraries() *deviceLibraries {
	libs := &deviceLibraries{files: map[string]string{}}
	if dir := cmp.Or(in.InputArgs.Value(opt.RocmDeviceLibPathEQ), in.Getenv("HIP_DEVICE_LIB_PATH")); dir != "" {
		libs.scan(in.Context, dir)
		return libs
	}
	if libs.scan(in.Context, rawpath.Join(in.ResourceDir, "lib/amdgcn/bitcode")); libs.valid {
		return libs
	}
	for _, root := range in.rootCandidates() {
		if libs.scan(in.Context, rawpath.Join(root.path, "amdgcn/bitcode")); libs.valid {
			break
		}
	}
	return libs
}

// scan adds to what earlier folders gave, as clang does.
func (libs *deviceLibraries) scan(c *toolchain.Context, dir string) {
	names, err := c.Machine.ReadDir(dir)
	if libs.dir = dir; err != nil {
		c.Tried(toolchain.SearchROCmLibraries, dir, ".")
		return
	}
	for _, name := range names {
		if stem, ok := strings.CutSuffix(name, ".bc"); ok {
			libs.files[strings.TrimSuffix(stem, ".amdgcn")] = rawpath.Join(dir, name)
		}
	}
	for _, name := range genericLibraries(c) {
		if libs.files[name] == "" {
			c.Tried(toolchain.SearchROCmLibraries, dir, name+".bc")
			return
		}
	}
	for name := range libs.files {
		libs.valid = libs.valid || strings.HasPrefix(name, isaPrefix)
	}
	if libs.valid {
		c.Tried(toolchain.SearchROCmLibraries, dir, "")
	} else {
		c.Tried(toolchain.SearchROCmLibraries, dir, isaPrefix+"*.bc")
	}
}

// library is a bitcode file for a compile to link.
type library struct {
	path   string
	reason jobs.Reason
	// whole keeps symbols that the source does not use.
	whole bool
}

func addLibraries(c *toolchain.Command, libraries []library) {
	for _, lib := range libraries {
		if lib.whole {
			c.Pass(lib.reason, opt.MlinkBitcodeFile, lib.path)
		} else {
			c.Pass(lib.reason, opt.MlinkBuiltinBitcode, lib.path)
		}
	}
}

// common returns the libraries that all languages link, or reports what is missing.
func (libs *deviceLibraries) common(c *toolchain.Command, p *gpu.Processor) []library {
	if c.Action.Device == actions.OffloadOpenMP {
		c.Args.Claim(opt.FgpuFlushDenormalsToZero, opt.FnoGpuFlushDenormalsToZero)
	}
	name, version := "", gpu.DefaultCodeObject(c.Release)
	if p != nil {
		name = p.Name
	}
	if a := c.Args.Last(opt.McodeObjectVersionEQ); a != nil {
		version, _ = gpu.CodeObjectVersion(c.Release, a.Value())
	}
	version = max(version, 4)
	isaName, abiName := isaPrefix+strings.TrimPrefix(name, "gfx"), "oclc_abi_version_"+strconv.Itoa(version*100)
	isa, abi := libs.files[isaName], libs.files[abiName]
	if libs.valid && isa == "" {
		c.Tried(toolchain.SearchROCmLibraries, libs.dir, isaName+".bc")
	} else if libs.valid && abi == "" && version >= 5 {
		c.Tried(toolchain.SearchROCmLibraries, libs.dir, abiName+".bc")
	}
	switch {
	case !libs.valid:
		c.Report(msg.NoROCmDeviceLib, "")
	case isa == "":
		c.Report(msg.NoROCmDeviceLib, " for "+name)
	case abi == "" && version >= 5 && !c.Has(release.SpacedABIError):
		c.Report(msg.NoROCmDeviceLib, "for ABI version "+strconv.Itoa(version))
	case abi == "" && (version == 5 || version > 5 && !c.Has(release.DefaultCodeObject6)):
		c.Report(msg.NoROCmDeviceLib, " for ABI version "+strconv.Itoa(version))
	case abi == "" && version > 5:
		c.Report(msg.NoROCmDeviceLib, " for ABI version "+strconv.Itoa(version)+", which requires ROCm 6.3 or higher")
	default:
		list := append(libs.runtime(c), libs.controls(c, p)...)
		list = append(list, library{path: isa, reason: toolchain.Rule("it tells ROCm's libraries the processor")})
		if abi != "" {
			list = append(list, library{path: abi, reason: toolchain.Rule("it tells ROCm's libraries the code object version")})
		}
		return list
	}
	return nil
}

// sanitizer returns AddressSanitizer's runtime, if the compile needs it.
func (libs *deviceLibraries) sanitizer(c *toolchain.Command) []library {
	// At first -fno-gpu-sanitize was for offloading alone.
	always := c.Action.Device == actions.NoOffload && !c.Has(release.OpenMPGPUSanitizer)
	if instrument.ParseSanitizers(c).NeedsASan() && (always || c.Args.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true)) {
		return []library{{libs.files["asanrtl"], c.ReasonFor(c.Args.Peek(opt.FsanitizeEQ)), true}}
	}
	return nil
}

func (libs *deviceLibraries) runtime(c *toolchain.Command) []library {
	var list []library
	switch device := c.Action.Device; {
	case device == actions.OffloadHIP && !c.Has(release.NoHIPBitcode): // it stands before hip.bc
	case device == actions.OffloadOpenMP && !c.Has(release.OpenMPGPUSanitizer):
	default:
		list = libs.sanitizer(c)
	}
	sanitized := len(list) > 0
	list = append(list, library{path: libs.files["ocml"], reason: toolchain.Probed("ROCm has its maths library there")})
	// OpenMP's own runtime does what this library does for the others.
	if forOpenMP := c.Action.Device == actions.OffloadOpenMP; !forOpenMP || sanitized {
		whole := forOpenMP && !c.Has(release.KernelLibraryPruned)
		list = append(list, library{libs.files["ockl"], toolchain.Probed("ROCm has its kernel library there"), whole})
	}
	return list
}

// mathOption returns the last use of OpenCL's option, or else of the general one, which
// is then left unread.
func mathOption(c *toolchain.Command, openCL, on, off opt.ID) *options.Arg {
	offloads := c.Action.Device != actions.NoOffload
	if offloads && !c.Has(release.SharedMathOptions) {
		return c.Args.Last(on, off)
	}
	if a := c.Args.Last(openCL); a != nil || !c.Has(release.SharedMathOptions) {
		return a
	}
	return c.Args.Last(on, off)
}

// controls returns the tiny libraries whose constants choose among ROCm's code paths.
func (libs *deviceLibraries) controls(c *toolchain.Command, p *gpu.Processor) []library {
	c.Rule("it sets a default of ROCm's libraries")
	var list []library
	control := func(name string, on bool, cause *options.Arg) {
		state := "_off"
		if on {
			state = "_on"
		}
		list = append(list, library{path: libs.files["oclc_"+name+state], reason: c.ReasonFor(cause)})
	}
	if !c.Has(release.NoDenormalsLibrary) {
		flush := mathOption(c, opt.ClDenormsAreZero, opt.FgpuFlushDenormalsToZero, opt.FnoGpuFlushDenormalsToZero)
		control("daz_opt", !flush.Is(opt.FnoGpuFlushDenormalsToZero) && (flush != nil || p.SlowDenormals), flush)
	}
	fast := mathOption(c, opt.ClFastRelaxedMath, opt.FfastMath, opt.FnoFastMath)
	relaxed := func(name string, openCL, on, off opt.ID) {
		if own := mathOption(c, openCL, on, off); fast != nil && !fast.Is(opt.FnoFastMath) {
			control(name, true, fast)
		} else {
			control(name, own != nil && !own.Is(off), own)
		}
	}
	relaxed("unsafe_math", opt.ClUnsafeMathOptimizations, opt.FunsafeMathOptimizations, opt.FnoUnsafeMathOptimizations)
	relaxed("finite_only", opt.ClFiniteMathOnly, opt.FfiniteMathOnly, opt.FnoFiniteMathOnly)
	if !c.Has(release.NoSqrtLibrary) {
		sqrt := mathOption(c, opt.ClFp32CorrectlyRoundedDivideSqrt, opt.FhipFp32CorrectlyRoundedDivideSqrt, opt.FnoHipFp32CorrectlyRoundedDivideSqrt)
		control("correctly_rounded_sqrt", !sqrt.Is(opt.FnoHipFp32CorrectlyRoundedDivideSqrt) && (sqrt != nil || c.Action.Device != actions.NoOffload), sqrt)
	}
	wave := c.Args.Last(opt.Mwavefrontsize64, opt.MnoWavefrontsize64)
	control("wavefrontsize64", !p.Wave32 || wave.Is(opt.Mwavefrontsize64), wave)
	return list
}
