package hip

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// amdgpu is what the three AMDGPU toolchains share.
type amdgpu struct {
	toolchain.Base
	rocm      *Installation
	libraries *deviceLibraries
}

func newAMDGPU(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain) amdgpu {
	traits := toolchain.Traits{ForcesPIC: true, IntegratedAssembler: true, LinksBitcode: true, CrossCompiling: true}
	traits.UnwindTables = c.Has(release.AMDGPUUnwindTables) && triple.Arch == toolchain.AMDGCN
	tc := amdgpu{Base: toolchain.NewBase(c, triple, traits)}
	tc.Aux, tc.ProgramPaths = host, []string{c.Dir}
	checkCodeObjectVersion(c)
	return tc
}

var codeObject6NotReady = diag.Message{Severity: diag.Warning, Format: "code object v6 is still in development and not ready for production use yet; use at your own risk"}

func checkCodeObjectVersion(c *toolchain.Context) {
	a := c.InputArgs.Last(opt.McodeObjectVersionEQ)
	if a == nil {
		return
	}
	version, ok := gpu.CodeObjectVersion(c.Release, a.Value())
	if !ok {
		c.Report(msg.InvalidInteger, a.String(), a.Value())
	}
	// Here clang takes what is no number for the newest version.
	_, err := strconv.ParseUint(a.Value(), 0, 32)
	if (version == 6 || err != nil) && c.Has(release.CodeObject6) && !c.Has(release.DefaultCodeObject6) {
		c.Report(codeObject6NotReady)
	}
}

func (tc *amdgpu) findROCm() {
	tc.rocm = detect(tc.Context) // as in clang, which therefore reports a mistake for each side
	tc.libraries = tc.rocm.findDeviceLibraries()
}

// Assembler implements toolchain.ToolChain. Only clang itself assembles for AMDGPU.
func (*amdgpu) Assembler() toolchain.Tool { return nil }

// SystemGPUs implements toolchain.ToolChain.
func (tc *amdgpu) SystemGPUs(args *options.Args) ([]string, error) {
	return tc.DetectGPUs(args, "amdgpu-arch", "AMD")
}

// AddWarningOptions implements toolchain.ToolChain. There is no library for the backend to call instead.
func (tc *amdgpu) AddWarningOptions(c *toolchain.Command) {
	if c.Has(release.AtomicAlignmentError) {
		c.Because(toolchain.Rule("AMDGPU cannot do a misaligned atomic operation"), "-Werror=atomic-alignment")
	}
	tc.Base.AddWarningOptions(c)
}

// FlushesDenormals implements toolchain.ToolChain.
func (*amdgpu) FlushesDenormals(c *toolchain.Command) bool {
	p := gpu.Of(c.Release).FindAMD(c.Args.Value(opt.McpuEQ))
	slow := p != nil && p.SlowDenormals
	if c.Action.Device == actions.OffloadHIP {
		return c.Args.Enabled(opt.FgpuFlushDenormalsToZero, opt.FnoGpuFlushDenormalsToZero, slow)
	}
	return c.Args.Has(opt.ClDenormsAreZero) || slow
}

func (tc *amdgpu) checkTargetID(args *options.Args) {
	if id := args.Value(opt.McpuEQ); id != "" {
		if _, ok := gpu.Of(tc.Release).ParseTargetID(id); !ok {
			tc.Report(msg.BadTargetID, id)
		}
	}
}

func wantsLibraries(c *toolchain.Command) bool {
	return c.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true)
}

// Standalone is the toolchain when AMDGPU is the only target, which is how the linker
// wrapper and OpenCL use it.
type Standalone struct{ amdgpu }

// NewStandalone makes the toolchain. Only OpenCL and IR inputs get ROCm's libraries.
func NewStandalone(c *toolchain.Context, triple toolchain.Triple, withLibraries bool) *Standalone {
	tc := &Standalone{newAMDGPU(c, triple, nil)}
	if withLibraries || !c.Has(release.ROCmOnlyForOpenCL) {
		tc.findROCm()
	} else if c.Has(release.OneAMDGPUToolChain) {
		tc.findROCm()
		tc.libraries = nil
	}
	return tc
}

// Linker implements toolchain.ToolChain.
func (*Standalone) Linker() toolchain.Tool { return SharedLinker{} }

// UsesROCmLibraries implements instrument.ROCm.
func (tc *Standalone) UsesROCmLibraries() bool { return tc.libraries != nil }

// Describe implements toolchain.ToolChain.
func (tc *Standalone) Describe() {
	tc.Say(cuda.Find(tc.Context).Describe())
	if tc.rocm == nil {
		tc.rocm = Find(tc.Context)
	}
	tc.Say(tc.rocm.Describe())
}

// TranslateArgs implements toolchain.ToolChain.
func (tc *Standalone) TranslateArgs(args *options.Args, _ string, _ actions.OffloadKind) *options.Args {
	if a := args.Peek(opt.MarchEQ); a != nil && tc.Has(release.AMDGPUMarchIsMcpu) {
		args.Claim(opt.MarchEQ)
		if args = args.Without(opt.MarchEQ); !args.Has(opt.McpuEQ) {
			args.Append(options.Because(a, opt.McpuEQ, a.Value()))
		}
	}
	args = toolchain.ResolveNative(tc, args, opt.McpuEQ)
	tc.checkTargetID(args)
	// OpenCL optimises by default.
	if args.Value(opt.X) == "cl" && args.Has(opt.LowerC) && args.Has(opt.EmitLlvm) && !args.Has(opt.OGroup) {
		args = args.Without()
		args.Append(options.New(nil, opt.O, "3"))
	}
	return args
}

// AddTargetOptions implements toolchain.ToolChain.
func (tc *Standalone) AddTargetOptions(c *toolchain.Command) {
	if c.Has(release.OneAMDGPUToolChain) {
		c.Last(opt.GpuMaxThreadsPerBlockEQ)
	}
	codegen.HideSymbols(c)
	addLibclc(c)
	if tc.libraries == nil || c.Args.Has(opt.Nostdlib) || !wantsLibraries(c) {
		return
	}
	if common := tc.libraries.common(c, gpu.Of(c.Release).FindAMD(c.Args.Value(opt.McpuEQ))); common != nil {
		openCL := library{path: tc.libraries.files["opencl"], reason: toolchain.Probed("ROCm has OpenCL's built-in functions there")}
		at := 0
		if common[0].whole && !c.Has(release.OpenMPGPUSanitizer) {
			at = 1
		}
		addLibraries(c, slices.Insert(common, at, openCL))
	}
}

func addLibclc(c *toolchain.Command) {
	a := c.Args.Last(opt.LibclcLibEQ)
	if a == nil {
		return
	}
	name, exact := strings.CutPrefix(a.Value(), ":")
	if !exact {
		name += ".bc"
	}
	path := name
	if !exact || !c.Exists(path) {
		path = rawpath.Join(c.ResourceDir, "lib/libclc", name)
	}
	if c.Exists(path) {
		c.Pass(c.ReasonFor(a), opt.MlinkBuiltinBitcode, path)
	} else {
		c.Report(msg.NoLibclc, name)
	}
}

// AddSystemIncludes adds LLVM's C library for GPUs, where it is installed.
func (tc *Standalone) AddSystemIncludes(c *toolchain.Command) {
	if dir, ok := tc.TargetDir("include"); ok && c.Has(release.GPULibcIfInstalled) && !c.Args.Has(opt.Nostdinc, opt.Nostdlibinc) {
		c.Because(toolchain.Probed("clang's installation has headers for this target"), "-internal-isystem", dir)
	}
}

// OpenMP is the toolchain of an AMD GPU that an OpenMP host offloads to.
type OpenMP struct{ amdgpu }

// NewOpenMP makes the toolchain.
func NewOpenMP(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain) *OpenMP {
	tc := &OpenMP{newAMDGPU(c, triple, host)}
	tc.findROCm()
	if c.Has(release.OpenMPGPUSanitizer) {
		instrument.CheckAMDGPU(&tc.Base)
		if !c.Has(release.GPUSanitizersByValue) {
			c.InputArgs.Claim(opt.FsanitizeEQ)
		}
	}
	return tc
}

// Linker implements toolchain.ToolChain.
func (*OpenMP) Linker() toolchain.Tool { return SharedLinker{} }

// AddCXXStdlibIncludes implements toolchain.ToolChain.
func (tc *OpenMP) AddCXXStdlibIncludes(c *toolchain.Command) {
	if c.Has(release.AMDGPUOpenMPCXXHeaders) {
		tc.Aux.AddCXXStdlibIncludes(c)
	}
}

// TranslateArgs makes -march=, or later -mcpu=, name the bound architecture.
func (tc *OpenMP) TranslateArgs(args *options.Args, arch string, device actions.OffloadKind) *options.Args {
	if !tc.Has(release.EarlyOpenMPArch) {
		return target.WithOpenMPArch(tc, tc.HostViewFor(args, arch, device), arch, gpu.DefaultHIP(tc.Release, true))
	}
	if !tc.Has(release.OpenMPGPUSanitizer) {
		return tc.WithArch(tc.HostViewFor(args, arch, device), opt.MarchEQ, arch)
	}
	if tc.Has(release.OneAMDGPUToolChain) && arch != "" {
		view, forLibrary := toolchain.ForSharedLibrary(instrument.FilterAMDGPU(&tc.Base, args, arch))
		if view.Append(forLibrary...); device != actions.NoOffload {
			view.Claim(opt.MarchEQ)
		}
		return tc.WithArch(view.Without(opt.MarchEQ), opt.McpuEQ, arch)
	}
	if !tc.Has(release.DoubledArgs) {
		instrument.FilterAMDGPU(&tc.Base, args, arch) // only for its warnings: the host's view has all
		return tc.WithArch(tc.HostViewFor(args, arch, device), opt.MarchEQ, arch)
	}
	// Clang appends the filtered arguments to the host's view of them, so most stand twice.
	out := instrument.FilterAMDGPU(&tc.Base, args, arch)
	if view := tc.Aux.TranslateArgs(args, arch, device); view != args {
		view.Append(out.All()...)
		out = view
	}
	return tc.WithArch(out, opt.MarchEQ, arch)
}

// AddTargetOptions implements toolchain.ToolChain.
func (tc *OpenMP) AddTargetOptions(c *toolchain.Command) {
	switch {
	case c.Has(release.OneAMDGPUToolChain):
		c.Last(opt.GpuMaxThreadsPerBlockEQ)
		codegen.HideSymbols(c)
	case c.Has(release.AMDGPUOpenMPPlain):
		tc.Aux.AddTargetOptions(c)
	default:
		tc.Aux.AddTargetOptions(c)
		c.Because(toolchain.Pipeline("this is the GPU's pass over the source"), "-target-cpu", c.Args.Value(opt.MarchEQ), "-fcuda-is-device")
	}
	if wantsLibraries(c) {
		addLibraries(c, tc.libraries.common(c, gpu.Of(c.Release).FindAMD(cmp.Or(c.Args.Value(opt.MarchEQ), c.Arch))))
	}
}
