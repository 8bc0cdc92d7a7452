package clang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
)

// This file holds the language standard and its dialects.

var (
	unsupportedWarning = diag.Message{Severity: diag.Warning, Format: "the clang compiler does not support '%0'"}
	delayedAfterCXX20  = diag.Message{Severity: diag.Warning, Groups: "delayed-template-parsing-in-cxx20", Format: "-fdelayed-template-parsing is deprecated after C++20"}
	relaxedDeprecated  = diag.Message{Severity: diag.Warning, Groups: "deprecated", Format: "argument '%0' is deprecated"}
	strictDeprecated   = diag.Message{Severity: diag.Warning, Groups: "deprecated-no-relaxed-template-template-args deprecated", Format: "argument '%0' is deprecated"}
	ignoredForRuntime  = diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "ignoring '%0' option as it is not currently supported for runtime 'gcc'"}
)

func standard(c *cc1) {
	isCXX := c.input.Type.IsCXX()
	std := c.Args.Last(opt.StdEQ, opt.Ansi)
	switch {
	case std.Is(opt.Ansi) && isCXX:
		c.For(std, "-std=c++98")
	case std.Is(opt.Ansi):
		c.For(std, "-std=c89")
	case std != nil:
		c.Render(std)
	case !isCXX:
		for _, a := range c.Args.Take(opt.StdDefaultEQ) {
			c.For(a, "-std="+a.Value())
		}
	}
	// A standard overrides the trigraph options before it.
	if a := c.Args.Last(opt.StdEQ, opt.Ansi, opt.Ftrigraphs, opt.FnoTrigraphs); a != std {
		c.Render(a)
	}
	c.modernCXX = isCXX20OrLater(c, std.Value())
}

func isCXX20OrLater(c *cc1, std string) bool {
	switch std {
	case "c++23preview":
		return c.Has(release.PreviewStandard)
	case "c++2d", "gnu++2d", "c++26preview":
		return c.Has(release.CXX2DStandard)
	}
	family, year, _ := strings.Cut(std, "++")
	return (family == "c" || family == "gnu") && slices.Contains([]string{"2a", "20", "2b", "23", "2c", "26", "latest"}, year)
}

func gccCompatibility(c *cc1) {
	if c.input.Type.IsCXX() {
		c.If(opt.Wdeprecated, opt.WnoDeprecated, true, "-fdeprecated-macro")
	} else if a := c.Args.Last(opt.WwriteStrings, opt.WnoWriteStrings, opt.W); a.Is(opt.WwriteStrings) {
		c.For(a, "-fconst-strings")
	}
}

func freestanding(c *cc1) {
	if a := cmp.Or(c.Args.Winner(opt.Ffreestanding, opt.Fhosted), c.kernel); a != nil {
		c.For(a, "-ffreestanding")
		c.freestanding = true
	}
}

func appleKext(c *cc1) {
	if !c.When(opt.FappleKext, "-fapple-kext") && c.input.Type.IsCXX() {
		c.When(opt.Mkernel, "-fapple-kext")
	}
}

func builtins(c *cc1) {
	off := c.If(opt.FnoBuiltin, opt.Fbuiltin, c.Args.Has(opt.Mkernel), "-fno-builtin")
	if c.Args.Has(opt.Ffreestanding) || off {
		c.Args.Claim(opt.FnoBuiltinDash)
	} else {
		c.All(opt.FnoBuiltinDash)
	}
}

func coroutines(c *cc1) {
	if a := c.Args.Winner(opt.FcoroAlignedAllocation, opt.FnoCoroAlignedAllocation); c.input.Type.IsCXX() {
		c.Render(a)
	}
}

func rtti(c *cc1) {
	if c.kernel != nil || c.input.Type.IsCXX() && c.RTTI != nil && !c.RTTI.Is(opt.Frtti) {
		c.For(cmp.Or(c.kernel, c.RTTI), "-fno-rtti")
	}
}

// characters follows the host in CUDA and HIP, so that both sides agree.
func characters(c *cc1) {
	host := c.Triple
	if c.Aux != nil && (c.isGPULanguage() || c.Has(release.AuxTripleEverywhere)) {
		host = c.Aux.Common().Triple
	}
	onArm := host.Arch == toolchain.AArch64 && !host.IsMSVC()
	a := c.Args.Last(opt.FsignedChar, opt.FnoSignedChar, opt.FunsignedChar, opt.FnoUnsignedChar)
	if a.Is(opt.FunsignedChar, opt.FnoSignedChar) || a == nil && (onArm || host.Arch == toolchain.PPC64LE) {
		c.For(a, "-fno-signed-char")
	}
	c.Last(opt.Fchar8T, opt.FnoChar8T)
	switch a := c.Args.Last(opt.FshortWchar, opt.FnoShortWchar); {
	case a == nil:
	case a.Is(opt.FshortWchar):
		c.For(a, "-fwchar-type=short", "-fno-signed-wchar")
	case onArm:
		c.For(a, "-fwchar-type=int", "-fno-signed-wchar")
	default:
		c.For(a, "-fwchar-type=int", "-fsigned-wchar")
	}
}

func atExit(c *cc1) {
	if !c.If(opt.FnoUseCxaAtexit, opt.FuseCxaAtexit, c.Triple.IsMSVC(), "-fno-use-cxa-atexit") && c.kernel != nil {
		c.For(c.kernel, "-fno-use-cxa-atexit")
	}
}

func staticGuards(c *cc1) {
	c.If(opt.FnoThreadsafeStatics, opt.FthreadsafeStatics, c.readsOpenCL() || c.forMSVC() && c.isBefore2015, "-fno-threadsafe-statics")
}

func delayedTemplates(c *cc1) {
	if c.If(opt.FdelayedTemplateParsing, opt.FnoDelayedTemplateParsing, c.forMSVC() && !c.modernCXX, "-fdelayed-template-parsing") && c.modernCXX {
		c.Report(delayedAfterCXX20)
	}
}

func templateTemplateArguments(c *cc1) {
	switch a := c.Args.Last(opt.FrelaxedTemplateTemplateArgs, opt.FnoRelaxedTemplateTemplateArgs); {
	case a == nil:
	case !c.Has(release.RelaxedTemplates):
		c.OptIn(opt.FrelaxedTemplateTemplateArgs, opt.FnoRelaxedTemplateTemplateArgs)
	case a.Is(opt.FrelaxedTemplateTemplateArgs):
		c.Report(relaxedDeprecated, a.String())
	default:
		c.Report(strictDeprecated, a.String())
		c.Render(a)
	}
}

func pointerFieldProtection(c *cc1) {
	if a := c.Args.Winner(opt.FexperimentalAllowPointerFieldProtectionAttr, opt.FnoExperimentalAllowPointerFieldProtectionAttr); a != nil {
		c.Render(a)
	} else {
		c.If(opt.FexperimentalPointerFieldProtectionAbi, opt.FnoExperimentalPointerFieldProtectionAbi, false, "-fexperimental-allow-pointer-field-protection-attr")
	}
	if c.Action.Device != actions.OffloadCUDA {
		c.OptIn(opt.FexperimentalPointerFieldProtectionAbi, opt.FnoExperimentalPointerFieldProtectionAbi)
		c.OptIn(opt.FexperimentalPointerFieldProtectionTagged, opt.FnoExperimentalPointerFieldProtectionTagged)
	}
}

// objectiveC handles the few of its options that reach other languages too.
func objectiveC(c *cc1) {
	c.Args.Claim(opt.FgnuRuntime, opt.FnoObjcNonfragileAbi)
	if a := c.Args.Winner(opt.FobjcDirectPreconditionThunk, opt.FnoObjcDirectPreconditionThunk); a != nil {
		c.Report(ignoredForRuntime, a.Spelling)
	}
	if c.If(opt.FobjcArc, opt.FnoObjcArc, false, "-fobjc-arc") {
		c.If(opt.FobjcArcExceptions, opt.FnoObjcArcExceptions, c.input.Type.IsCXX(), "-fobjc-arc-exceptions")
	}
	if c.Args.Has(opt.FnoObjcArc) {
		c.Args.Claim(opt.FobjcArcExceptions, opt.FnoObjcArcExceptions)
	}
	c.Last(opt.FobjcDisableDirectMethodsForTesting)
}

func exceptions(c *cc1) {
	if c.kernel != nil {
		c.Args.Claim(opt.Fexceptions, opt.FnoExceptions, opt.FobjcExceptions, opt.FnoObjcExceptions,
			opt.FcxxExceptions, opt.FnoCxxExceptions, opt.FasyncExceptions, opt.FnoAsyncExceptions)
	} else {
		exceptionSupport(c)
	}
	if a := c.Args.Last(opt.FsjljExceptions, opt.FsehExceptions, opt.FdwarfExceptions, opt.FwasmExceptions); a != nil {
		c.For(a, "-exception-model="+strings.TrimSuffix(a.Name()[1:], "-exceptions"))
	}
}

func exceptionSupport(c *cc1) {
	cause := c.Args.Winner(opt.Fexceptions, opt.FnoExceptions)
	if c.Args.Mentions(opt.FasyncExceptions, opt.FnoAsyncExceptions) && (c.Triple.IsMSVC() || !c.Has(release.AsyncExceptionsForMSVC)) {
		a := c.Args.Winner(opt.FasyncExceptions, opt.FnoAsyncExceptions)
		c.Render(a)
		cause = cmp.Or(cause, a)
	}
	enabled := cause != nil
	if c.input.Type.IsCXX() {
		a := c.Args.Last(opt.FcxxExceptions, opt.FnoCxxExceptions, opt.Fexceptions, opt.FnoExceptions)
		byDefault := !c.Triple.IsGPU() || c.onDevice() || !c.Has(release.NoGPUExceptions)
		if a.Is(opt.FcxxExceptions, opt.Fexceptions) || a == nil && byDefault {
			c.For(a, "-fcxx-exceptions")
			enabled, cause = true, a
		}
	}
	c.Last(opt.FignoreExceptions)
	c.OptIn(opt.FassumeNothrowExceptionDtor, opt.FnoAssumeNothrowExceptionDtor)
	if enabled {
		c.For(cause, "-fexceptions")
		c.needsCallFrameInfo = true
	}
}

func alignedAllocation(c *cc1) {
	if a := c.Args.Last(opt.FalignedAllocation, opt.FnoAlignedAllocation, opt.FalignedNewEQ); a.Is(opt.FalignedNewEQ) {
		c.For(a, "-faligned-allocation")
	} else {
		c.Render(a)
	}
	if a := c.Args.Last(opt.FnewAlignmentEQ, opt.FalignedNewEQ); a != nil {
		c.For(a, "-fnew-alignment="+a.Value())
	}
}

func dataLayout(c *cc1) {
	if !c.If(opt.FnoConstantCfstrings, opt.FconstantCfstrings, false, "-fno-constant-cfstrings") {
		c.If(opt.MnoConstantCfstrings, opt.MconstantCfstrings, false, "-fno-constant-cfstrings")
	}
	c.OptIn(opt.FpascalStrings, opt.FnoPascalStrings)
	if a := c.Args.Last(opt.FpackStructEQ); a != nil {
		c.Render(a)
	} else {
		c.If(opt.FpackStruct, opt.FnoPackStruct, false, "-fpack-struct=1")
	}
	if a := c.Args.Last(opt.FmaxTypeAlignEQ); !c.Args.Has(opt.FnoMaxTypeAlign) {
		c.Render(a)
	}
}

func unsupportedDialects(c *cc1) {
	if a := c.Args.Winner(opt.FunsignedBitfields, opt.FsignedBitfields); a != nil {
		c.Report(unsupportedWarning, a.String())
	}
	if a := c.Args.Winner(opt.FnoForScope, opt.FforScope); a != nil {
		c.Report(msg.ClangUnsupported, a.String())
	}
	for _, id := range [...]opt.ID{opt.FinputCharsetEQ, opt.FexecCharsetEQ} {
		if a := c.Args.Last(id); a != nil && !strings.EqualFold(a.Value(), "utf-8") {
			c.Report(msg.InvalidValue, a.String(), a.Value())
		}
	}
}

func openCL(c *cc1) {
	std := c.Args.Last(opt.ClStdEQ)
	if c.Render(std); std == nil {
		if a := c.Args.Last(opt.ClExtEQ); a != nil {
			c.For(a, "-cl-ext="+a.Value())
		}
	}
	if c.Has(release.OpenCLFiniteMath) {
		c.When(opt.ClFiniteMathOnly, "-menable-no-infs", "-menable-no-nans")
	}
	for _, id := range [...]opt.ID{
		opt.ClOptDisable, opt.ClStrictAliasing, opt.ClSinglePrecisionConstant, opt.ClFiniteMathOnly, opt.ClKernelArgInfo,
		opt.ClUnsafeMathOptimizations, opt.ClFastRelaxedMath, opt.ClMadEnable, opt.ClNoSignedZeros,
		opt.ClFp32CorrectlyRoundedDivideSqrt,
	} {
		c.Last(id)
	}
	if (c.readsOpenCL() || std != nil && c.input.Type.IsSource()) && !c.Args.Has(opt.ClNoStdinc) {
		c.Add("-finclude-default-header", "-fdeclare-opencl-builtins")
	}
}

func (c *cc1) readsOpenCL() bool {
	return c.input.Type.IsOpenCL() && (c.input.Type.IsSource() || c.Has(release.PreprocessedOpenCL))
}

func openACC(c *cc1) {
	if !c.When(opt.Fopenacc, "-fopenacc") || c.Has(release.NoOpenACCOverride) {
		return
	}
	if version := c.Args.Value(opt.OpenaccMacroOverride); strings.Trim(version, "0123456789") != "" {
		c.Report(msg.ClangUnsupported, version)
	} else {
		c.Last(opt.OpenaccMacroOverride)
	}
}
