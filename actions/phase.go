package actions

import (
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// stops lists the options that end compilation early. The first row that is used
// wins, wherever it stands on the line, and later rows stay unclaimed.
var stops = [...]struct {
	last    Phase
	options []opt.ID
}{
	{PhasePreprocess, []opt.ID{opt.E}},
	{PhasePreprocess, []opt.ID{opt.M, opt.MM}},
	{PhasePrecompile, []opt.ID{opt.Precompile}},
	{PhasePrecompile, []opt.ID{opt.PrecompileReducedBmi}},
	{PhasePrecompile, []opt.ID{opt.FmoduleHeader, opt.FmoduleHeaderEQ}},
	{PhaseCompile, []opt.ID{opt.FsyntaxOnly}},
	{PhaseCompile, []opt.ID{opt.ModuleFileInfo}},
	{PhaseCompile, []opt.ID{opt.VerifyPch}},
	{PhaseCompile, []opt.ID{opt.LongAnalyze}},
	{PhaseCompile, []opt.ID{opt.EmitAst}},
	{PhaseBackend, []opt.ID{opt.S}},
	{PhaseAssemble, []opt.ID{opt.LowerC}},
}

// FinalPhase returns the last phase to run.
func FinalPhase(args *options.Args) Phase {
	for _, stop := range stops {
		if args.Has(stop.options...) {
			return stop.last
		}
	}
	return PhaseLink
}

// FirstPhase returns the phase in which a file of the type is first read.
func (t Type) FirstPhase() Phase { return types[t].phases[0] }

// step returns the action for one phase, or input itself if the phase is skipped. device is
// nil for the host.
func (r *Request) step(phase Phase, input *Action, device *Target) *Action {
	return r.stepWithLTO(phase, input, device, r.usesLTO(device))
}

func (r *Request) stepWithLTO(phase Phase, input *Action, device *Target, lto bool) *Action {
	switch phase {
	case PhasePreprocess:
		return newAction(Preprocess, r.preprocessedType(input.Type), input)
	case PhasePrecompile:
		return r.precompile(input)
	case PhaseCompile:
		return r.compile(input)
	case PhaseBackend:
		// With the new driver, the wrapper's link optimises HIP device code.
		if device != nil && r.Model == OffloadHIP && r.has(release.HIPSkipsBackend) && r.asksForNewDriver() && !r.DeviceOnly {
			return input
		}
		return newAction(Backend, r.backendType(device, lto), input)
	default:
		if input.Type != PPAsm {
			return input
		}
		return newAction(Assemble, Object, input)
	}
}

func (r *Request) asksForNewDriver() bool {
	return r.Args.Enabled(opt.OffloadNewDriver, opt.NoOffloadNewDriver, false)
}

func (r *Request) preprocessedType(input Type) Type {
	args := r.Args
	if args.Has(opt.M, opt.MM) && !args.Has(opt.MD, opt.MMD) {
		return Dependencies
	}
	if args.Enabled(opt.FrewriteIncludes, opt.FnoRewriteIncludes, false) ||
		args.Enabled(opt.FrewriteImports, opt.FnoRewriteImports, false) ||
		args.Enabled(opt.FdirectivesOnly, opt.FnoDirectivesOnly, false) {
		return input // still needs preprocessing
	}
	return input.Preprocessed()
}

func (r *Request) precompile(input *Action) *Action {
	output := input.Type.precompiled()
	// A reduced module interface is a by-product of the compile phase.
	reduced := r.Args.Has(opt.FmodulesReducedBmi) // which catches headers too
	if r.Release.Has(release.ReducedModuleInterface) {
		reduced = !r.Args.Has(opt.FnoModulesReducedBmi) && output == ModuleFile
	}
	if reduced && !r.Args.Has(opt.Precompile, opt.PrecompileReducedBmi) {
		return input
	}
	if output == PCH && r.Args.Has(opt.FmoduleNameEQ) {
		output = ModuleFile
	}
	if r.Args.Has(opt.FsyntaxOnly) {
		output = Nothing
	}
	return newAction(Precompile, output, input)
}

func (r *Request) compile(input *Action) *Action {
	switch {
	case r.Args.Has(opt.FsyntaxOnly):
		return newAction(Compile, Nothing, input)
	case r.Args.Has(opt.LongAnalyze):
		return newAction(Analyze, Plist, input)
	case r.Args.Has(opt.EmitAst):
		return newAction(Compile, AST, input)
	case r.Args.Has(opt.ModuleFileInfo):
		return newAction(Compile, ModuleFile, input)
	case r.Args.Has(opt.VerifyPch):
		return newAction(VerifyPCH, Nothing, input)
	}
	return newAction(Compile, LLVMBC, input)
}

func (r *Request) backendType(device *Target, lto bool) Type {
	switch {
	case !lto:
	case device == nil && r.Args.Has(opt.FfatLtoObjects) && !r.Args.Has(opt.EmitLlvm):
		return PPAsm
	case device != nil && r.has(release.ToolChainLTO) && r.Args.Has(opt.EmitLlvm):
		return r.ifText(LLVMIR, LLVMBC)
	case device != nil && r.has(release.ToolChainLTO) && r.Args.Has(opt.S) && r.DeviceOnly && !r.relocatable():
		return PPAsm
	default:
		return r.ifText(LTOIR, LTOBC)
	}
	skipsTranslator := r.skipsTranslator()
	isSPIRV := device != nil && device.SPIRV && r.Model == OffloadHIP && !r.has(release.ToolChainLTO) && r.asksForNewDriver()
	switch {
	case isSPIRV && !r.Args.Has(opt.EmitLlvm) && skipsTranslator:
		return r.ifText(PPAsm, Image)
	case isSPIRV && r.DeviceOnly:
		return r.ifText(LLVMIR, LLVMBC)
	case !r.Args.Has(opt.EmitLlvm) && !r.linksAsBitcode(device):
		return PPAsm
	case device == nil || r.DeviceOnly || r.Model == OffloadHIP && !r.asksForNewDriver() || r.has(release.ToolChainLTO):
		return r.ifText(LLVMIR, LLVMBC)
	}
	return LLVMBC
}

// skipsTranslator holds where the compile's own back end writes the SPIR-V, so that nothing is linked.
func (r *Request) skipsTranslator() bool {
	return !r.has(release.ToolChainLTO) && r.Args.Enabled(opt.UseSpirvBackend, opt.NoUseSpirvBackend, false) && r.DeviceOnly && !r.relocatable()
}

func (r *Request) ifText(text, binary Type) Type {
	if r.Args.Has(opt.S) {
		return text
	}
	return binary
}

// linksAsBitcode holds for AMDGPU code that is linked later, as it has no object-level
// linking, until that becomes a matter of its LTO mode.
func (r *Request) linksAsBitcode(device *Target) bool {
	if device == nil || !device.AMDGPU && (!device.SPIRV || r.Model != OffloadHIP) || r.has(release.ToolChainLTO) {
		return false
	}
	return r.relocatable() || r.has(release.WrapperLinksHIP) && r.asksForNewDriver() && !r.DeviceOnly || r.Model == OffloadOpenMP
}
