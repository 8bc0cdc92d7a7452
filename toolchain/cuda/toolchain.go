package cuda

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// ToolChain compiles for NVPTX: as a device of a CUDA or OpenMP host, or alone, which
// is how the linker wrapper uses it. Its traits say that there is no PIC, PIE,
// errno, profiling or integrated assembler, and that ptxas reads DWARF 2 only.
type ToolChain struct {
	toolchain.Base
	Installation *Installation
	// complainedOf lists the architectures for which the toolkit was already called unfit.
	complainedOf []string
}

// NewToolChain makes the toolchain. host is nil if NVPTX is the only target.
func NewToolChain(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain, in *Installation) *ToolChain {
	traits := toolchain.Traits{LinksBitcode: host == nil && c.Has(release.NVLinkWrapper), CrossCompiling: true, MaxDWARF: 2}
	tc := &ToolChain{Base: toolchain.NewBase(c, triple, traits), Installation: in}
	tc.Aux = host
	if in.Valid {
		tc.ProgramPaths = []string{in.binDir()}
	}
	tc.ProgramPaths = append(tc.ProgramPaths, c.Dir)
	return tc
}

// Assembler implements toolchain.ToolChain.
func (tc *ToolChain) Assembler() toolchain.Tool { return Assembler{tc} }

// Linker implements toolchain.ToolChain. A device's "link" only gathers the architectures.
func (tc *ToolChain) Linker() toolchain.Tool {
	if tc.Aux != nil {
		return FatBinary{tc}
	}
	return Linker{tc}
}

// TranslateArgs makes -march= name the bound architecture.
func (tc *ToolChain) TranslateArgs(args *options.Args, arch string, device actions.OffloadKind) *options.Args {
	if tc.Aux != nil {
		args = tc.HostViewFor(args, arch, device)
		if device == actions.OffloadOpenMP && !tc.Has(release.EarlyOpenMPArch) {
			return target.WithOpenMPArch(tc, args, arch, gpu.DefaultCUDA(tc.Release, true))
		}
		return tc.WithArch(args, opt.MarchEQ, arch)
	}
	if !tc.Has(release.NVPTXNeedsArch) {
		if args.Has(opt.MarchEQ) {
			return args
		}
		return tc.WithArch(args, opt.MarchEQ, "sm_52")
	}
	if args.Value(opt.MarchEQ) == "generic" {
		return args.Without(opt.MarchEQ)
	}
	return toolchain.ResolveNative(tc, args, opt.MarchEQ)
}

// InputFile implements toolchain.ToolChain. nvlink tells device objects by their names.
func (tc *ToolChain) InputFile(in toolchain.Input) jobs.File {
	if in.Type != actions.Object || tc.Aux == nil || tc.DeviceOnly || tc.Has(release.CubinsAsObjects) {
		return *in.File
	}
	return in.File.WithExt(".cubin")
}

// SystemGPUs implements toolchain.ToolChain.
func (tc *ToolChain) SystemGPUs(args *options.Args) ([]string, error) {
	return tc.DetectGPUs(args, "nvptx-arch", "NVIDIA")
}

// ToolkitPath returns the folder of the CUDA installation, and whether there is one.
func (tc *ToolChain) ToolkitPath() (string, bool) { return tc.Installation.Path, tc.Installation.Valid }

// PTXFeature returns the newest PTX that the toolkit's ptxas reads. Its text is
// empty if the choice is left to the backend.
func (tc *ToolChain) PTXFeature() jobs.Word {
	in := tc.Installation
	level := in.nearestKnown().ptx()
	if in.Version < 90 && !tc.Has(release.NoMinimumPTX) {
		level = 42
	}
	if level == 0 {
		return jobs.Word{Reason: in.versionReason}
	}
	return jobs.Word{Text: "+ptx" + strconv.Itoa(level), Reason: in.versionReason}
}

func (tc *ToolChain) addSDKVersion(c *toolchain.Command) {
	if in := tc.Installation; in.Version != 0 {
		c.Because(in.versionReason, "-target-sdk-version="+in.nearestKnown().String())
	}
}

// addVariadics lets the frontend parse the headers of CUDA 9 and later.
func (tc *ToolChain) addVariadics(c *toolchain.Command) {
	if in := tc.Installation; in.Version >= 90 && !c.Has(release.AlwaysVariadics) {
		c.Because(in.versionReason, "-fcuda-allow-variadic-functions")
	}
}

// AddHostOptions tells the host's compile the version, which decides how kernels are launched.
func (tc *ToolChain) AddHostOptions(c *toolchain.Command) {
	tc.addSDKVersion(c)
	tc.addVariadics(c)
}

// lowerConstructors has the backend gather constructors into a kernel that a loader can call.
func lowerConstructors(c *toolchain.Command) {
	if !c.Has(release.NVPTXBackendCtors) {
		c.Because(toolchain.Rule("without a host, nothing else runs global constructors"), "-mllvm", "--nvptx-lower-global-ctor-dtor")
	}
}

func (tc *ToolChain) addDeviceDefaults(c *toolchain.Command) {
	c.Because(toolchain.Pipeline("this is the GPU's pass over the source"), "-fcuda-is-device")
	c.Because(toolchain.Rule("a GPU has no C library"), "-mllvm", "-enable-memcpyopt-without-libcalls")
	if c.Has(release.NoDeviceStaticGuards) {
		c.Because(toolchain.Rule("a GPU has no guards for statics"), "-fno-threadsafe-statics")
	}
	tc.addVariadics(c)
}

func addShortPointers(c *toolchain.Command) {
	c.If(opt.FcudaShortPtr, opt.FnoCudaShortPtr, false, "-mllvm", "--nvptx-short-ptr")
}

// AddTargetOptions implements toolchain.ToolChain.
func (tc *ToolChain) AddTargetOptions(c *toolchain.Command) {
	if tc.Aux == nil {
		if c.LTO == toolchain.NoLTO || !c.Has(release.LTOLowersCtors) {
			lowerConstructors(c)
		}
		return
	}
	tc.Aux.AddTargetOptions(c)
	forOpenMP, arch := c.Action.Device == actions.OffloadOpenMP, c.Args.Value(opt.MarchEQ)
	if !forOpenMP || c.Has(release.OpenMPAsCUDADevice) {
		tc.addDeviceDefaults(c)
	}
	if c.Has(release.EarlyShortPointers) {
		addShortPointers(c)
	}
	if !c.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) || forOpenMP && c.Args.Has(opt.S) {
		return
	}
	libDevice := tc.Installation.libDevice(gpu.Of(c.Release), arch)
	if libDevice == "" {
		c.Report(msg.NoLibDevice, arch)
		return
	}
	c.Pass(toolchain.Probed("the CUDA installation has its maths library there"), opt.MlinkBuiltinBitcode, libDevice)
	if c.Args.Enabled(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm, false) {
		return
	}
	if !c.Has(release.EarlyShortPointers) {
		addShortPointers(c)
	}
	tc.addSDKVersion(c)
	switch {
	case !forOpenMP:
	case tc.Installation.Version < 92:
		c.Report(msg.CUDATooOldForOMP, tc.Installation.Version.String())
	case c.LTOMode(c.Args, c.Action.Device) == toolchain.NoLTO:
		addOpenMPRuntime(c, arch)
	}
}

// addOpenMPRuntime links the device runtime into the compile; with LTO the link does it.
func addOpenMPRuntime(c *toolchain.Command, arch string) {
	name := "libomptarget-nvptx.bc"
	if !c.Has(release.OneNVPTXRuntime) {
		name = "libomptarget-nvptx-" + arch + ".bc"
	}
	codegen.AddOpenMPRuntime(c, name, opt.LibomptargetNvptxBcPathEQ, "nvptx")
}

// checkVersion reports, once, an architecture that the toolkit does not have.
func (tc *ToolChain) checkVersion(c *toolchain.Command, arch string) {
	in, p := tc.Installation, gpu.Of(c.Release).Find(arch)
	if c.Args.Has(opt.NoCudaVersionCheck) || p == nil || in.Version == 0 || slices.Contains(tc.complainedOf, arch) {
		return
	}
	if first, last := Version(p.FirstCUDA), cmp.Or(Version(p.LastCUDA), tooNew); in.Version < first || in.Version > last {
		tc.complainedOf = append(tc.complainedOf, arch)
		c.Report(msg.CUDALacksArch, arch, first.String(), last.String(), in.Path, in.Version.String())
	}
}

func wantsHeaders(c *toolchain.Command) bool {
	return c.Args.Enabled(opt.OffloadInc, opt.NoOffloadInc, true)
}

// AddGPUIncludes implements toolchain.ToolChain.
func (tc *ToolChain) AddGPUIncludes(c *toolchain.Command) {
	if wantsHeaders(c) {
		tc.checkVersion(c, c.Args.Value(opt.MarchEQ))
	}
	tc.Installation.AddIncludes(c)
}

// AddSystemIncludes adds the toolkit's headers after the host's.
func (tc *ToolChain) AddSystemIncludes(c *toolchain.Command) {
	tc.Base.AddSystemIncludes(c)
	if tc.Aux != nil && wantsHeaders(c) && tc.Installation.Valid {
		c.Because(toolchain.Probed("the CUDA installation has its headers there"), "-internal-isystem", tc.Installation.Path+"/include")
	}
}

// FlushesDenormals implements toolchain.ToolChain.
func (*ToolChain) FlushesDenormals(c *toolchain.Command) bool {
	return c.Action.Device == actions.OffloadCUDA && c.Args.Enabled(opt.FgpuFlushDenormalsToZero, opt.FnoGpuFlushDenormalsToZero, false)
}

// SupportsDebugOption accepts only the level, the DWARF version and columns.
func (*ToolChain) SupportsDebugOption(a *options.Arg) bool {
	return a.Is(opt.GNGroup) && !a.Is(opt.Gmodules) ||
		a.Is(opt.GFlag, opt.Ggdb, opt.Gdwarf, opt.Gdwarf2, opt.Gdwarf3, opt.Gdwarf4, opt.Gdwarf5, opt.GcolumnInfo)
}

// AdjustDebugInfo implements toolchain.ToolChain.
func (*ToolChain) AdjustDebugInfo(kind toolchain.DebugInfo, args *options.Args) toolchain.DebugInfo {
	if limit, _ := debugLimit(args); limit <= toolchain.DebugDirectives {
		return limit
	}
	return kind
}

// debugLimit returns the most debug information that ptxas can be given, and the
// option behind it. ptxas cannot both optimise and keep more than line directives.
func debugLimit(args *options.Args) (toolchain.DebugInfo, *options.Arg) {
	unoptimized := !codegen.Optimizes(args) || args.Enabled(opt.CudaNooptDeviceDebug, opt.NoCudaNooptDeviceDebug, false)
	a := args.Last(opt.GGroup)
	if a == nil {
		if a = codegen.Remarks(args); a != nil {
			return toolchain.DebugDirectives, a
		}
	}
	if level := codegen.DebugLevel(a); unoptimized || level == toolchain.NoDebugInfo {
		return level, a
	}
	return toolchain.DebugDirectives, a
}

// fullDebug returns the option for which the tools keep all debug information, or nil.
func fullDebug(args *options.Args) *options.Arg {
	if limit, a := debugLimit(args); limit > toolchain.DebugDirectives {
		return a
	}
	return nil
}
