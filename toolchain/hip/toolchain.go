package hip

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// ToolChain compiles the device side of HIP.
type ToolChain struct {
	amdgpu
	staticLibraries map[*options.Args][]staticLibrary
}

// NewToolChain makes the toolchain.
func NewToolChain(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain) *ToolChain {
	tc := &ToolChain{newAMDGPU(c, triple, host), map[*options.Args][]staticLibrary{}}
	tc.findROCm()
	instrument.CheckAMDGPU(&tc.Base)
	return tc
}

// Linker implements toolchain.ToolChain.
func (*ToolChain) Linker() toolchain.Tool { return Linker{} }

// TranslateArgs makes -mcpu= name the bound architecture.
func (tc *ToolChain) TranslateArgs(args *options.Args, arch string, device actions.OffloadKind) *options.Args {
	own := instrument.FilterAMDGPU(&tc.Base, args, arch)
	if view := tc.Aux.TranslateArgs(args, arch, device); view != args && !tc.Has(release.OneAMDGPUToolChain) {
		view.Append(own.All()...)
		own = view
	}
	args = tc.WithArch(own, opt.McpuEQ, arch)
	if arch != gpu.AMDSPIRV && (arch != "" || tc.Has(release.OneAMDGPUToolChain)) {
		tc.checkTargetID(args) // without an architecture, that of the host's -mcpu=
	}
	if tc.Has(release.HIPLinkPartitions) && !args.Has(opt.FltoPartitionsEQ) {
		args = args.Without()
		args.Append(options.New(nil, opt.FltoPartitionsEQ, "8"))
	}
	return args
}

// AddGPUIncludes implements toolchain.ToolChain.
func (tc *ToolChain) AddGPUIncludes(c *toolchain.Command) { tc.rocm.AddIncludes(c) }

// AddTargetOptions implements toolchain.ToolChain.
func (tc *ToolChain) AddTargetOptions(c *toolchain.Command) {
	shared := c.Has(release.OneAMDGPUToolChain)
	if !shared {
		tc.Aux.AddTargetOptions(c)
	}
	c.Because(toolchain.Pipeline("this is the GPU's pass over the source"), "-fcuda-is-device")
	if c.Has(release.NoDeviceStaticGuards) {
		c.Because(toolchain.Rule("a GPU has no guards for statics"), "-fno-threadsafe-statics")
	}
	relocatable := c.Args.Enabled(opt.FgpuRdc, opt.FnoGpuRdc, false)
	if !relocatable {
		c.Because(toolchain.Rule("without -fgpu-rdc no other file calls this device code"), "-mllvm", "-amdgpu-internalize-symbols")
	}
	if a := c.Args.Peek(opt.Hipstdpar); a != nil && (!relocatable || !c.Has(release.StdParPassOnce)) {
		c.For(a, "-mllvm", "-amdgpu-enable-hipstdpar")
	}
	if a := c.Args.Last(opt.GpuMaxThreadsPerBlockEQ); a.Value() != "" || shared {
		c.Render(a)
	}
	if !c.Has(release.AlwaysVariadics) {
		c.Because(toolchain.Rule("HIP's headers declare variadic functions"), "-fcuda-allow-variadic-functions")
	}
	if tc.Target.SPIRV {
		addSPIRVOptions(c)
		return
	}
	codegen.HideSymbols(c)
	if !wantsLibraries(c) {
		return
	}
	if named := c.Args.Take(opt.HipDeviceLibEQ); len(named) > 0 {
		addLibraries(c, namedLibraries(c, named))
	} else {
		addLibraries(c, tc.defaultLibraries(c))
	}
}

var noSanitizerLibrary = diag.Message{Severity: diag.Error, Format: "AMDGPU address sanitizer runtime library (asanrtl) is not found. Please install ROCm device library which supports address sanitizer"}

func (tc *ToolChain) defaultLibraries(c *toolchain.Command) []library {
	list := tc.libraries.common(c, gpu.Of(c.Release).FindAMD(c.Args.Value(opt.McpuEQ)))
	if !tc.libraries.valid {
		return nil
	}
	if !c.Has(release.NoHIPBitcode) {
		first := tc.libraries.sanitizer(c)
		if len(first) > 0 && first[0].path == "" {
			c.Report(noSanitizerLibrary)
			return nil
		}
		list = slices.Concat(first, []library{{path: tc.libraries.files["hip"], reason: toolchain.Probed("ROCm has HIP's own functions there")}}, list)
	}
	switch a := c.Args.Last(opt.GpuInstrumentLibEQ); {
	case a.Value() == "":
	case c.Exists(a.Value()):
		list = append(list, library{path: a.Value(), reason: c.ReasonFor(a)})
	default:
		c.Report(msg.NoSuchFile, a.Value())
	}
	return list
}

// namedLibraries finds those of --hip-device-lib=, which replace the default ones.
func namedLibraries(c *toolchain.Command, named []*options.Arg) []library {
	var list []library
	for _, a := range named {
		if path := codegen.FindHIPLibrary(c, a.Value()); path == "" {
			c.Report(msg.NoSuchFile, a.Value())
		} else {
			list = append(list, library{path: path, reason: c.ReasonFor(a)})
		}
	}
	return list
}
