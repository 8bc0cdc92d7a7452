package clang

import (
	"cmp"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds the optimisation level and the options of single optimisations.

var (
	o4IsO3         = diag.Message{Severity: diag.Warning, Groups: "deprecated", Format: "-O4 is equivalent to -O3"}
	ignoredGCC     = diag.Message{Severity: diag.Warning, Groups: "ignored-optimization-argument invalid-command-line-argument", Format: "optimization flag '%0' is not supported"}
	ignoredLegacy  = diag.Message{Severity: diag.Warning, Groups: "unused-command-line-argument", Format: "the flag '%0' has been deprecated and will be ignored"}
	partialISel    = diag.Message{Severity: diag.Warning, Groups: "global-isel", Format: "-fglobal-isel support for the '%0' architecture is incomplete"}
	partialISelOpt = diag.Message{Severity: diag.Warning, Groups: "global-isel", Format: "-fglobal-isel support is incomplete for this architecture at the current optimization level"}
)

func optimizationLevel(c *cc1) {
	a := c.Args.Last(opt.OGroup)
	if a.Is(opt.O4) {
		c.For(a, "-O3")
		c.Report(o4IsO3)
	} else {
		c.Render(a)
	}
}

func (c *cc1) ofast() bool { return c.Args.Last(opt.OGroup).Is(opt.Ofast) }

func strictAliasing(c *cc1) {
	turnsOn := opt.FstrictAliasing
	if c.ofast() {
		turnsOn = opt.Ofast
	}
	if c.Args.Has(opt.Ofast) && c.Has(release.OfastDeprecated) && (c.ofast() || c.Has(release.OfastAlwaysWarns)) {
		c.Report(msg.DeprecatedOfast)
	}
	if a := c.Args.Last(opt.FstrictAliasing, turnsOn, opt.FnoStrictAliasing); a.Is(opt.FnoStrictAliasing) || a == nil && c.forMSVC() {
		c.Why = asMSVC
		c.For(a, "-relaxed-aliasing")
	}
}

func strictBool(c *cc1) {
	const flag = "-load-bool-from-mem="
	switch a := c.Args.Last(opt.FstrictBool, opt.FnoStrictBool, opt.FnoStrictBoolEQ); {
	case a == nil:
		if c.kernel != nil && c.Has(release.KernelTruncatesBools) {
			c.For(c.kernel, flag+"truncate")
		}
	case a.Is(opt.FstrictBool):
		c.For(a, flag+"strict")
	case a.Is(opt.FnoStrictBool):
		c.For(a, flag+"nonstrict")
	case a.Value() == "truncate" || a.Value() == "nonzero":
		c.For(a, flag+a.Value())
	default:
		c.Report(msg.InvalidValue, a.String(), a.Value())
		c.For(a, flag)
	}
}

func vectorizers(c *cc1) {
	level := c.Args.Last(opt.OGroup)
	number, _ := codegen.Unsigned(level.Value())
	loops := level.Is(opt.O4, opt.Ofast) || level.Value() == "s" || number > 1
	c.Why = c.ReasonFor(level)
	vectorizer := func(on, off opt.ID, byLevel bool, flag string) {
		if !c.If(on, off, byLevel, flag) && byLevel && c.Args.Peek(off, opt.OGroup) == level && !c.Has(release.VectorizeOutlastsO) {
			c.Add(flag)
		}
	}
	vectorizer(opt.Fvectorize, opt.FnoVectorize, loops, "-vectorize-loops")
	vectorizer(opt.FslpVectorize, opt.FnoSlpVectorize, loops || level.Value() == "z", "-vectorize-slp")
	if a := c.Args.Last(opt.MpreferVectorWidthEQ); a != nil {
		if _, ok := codegen.Unsigned(a.Value()); ok || a.Value() == "none" {
			c.Render(a)
		} else {
			c.Report(msg.InvalidValue, a.Name(), a.Value())
		}
	}
}

func vectorLibrary(c *cc1) {
	a := c.Args.Last(opt.Fveclib)
	supported := true
	switch a.Value() {
	case "SVML":
		supported = c.Triple.IsX86()
	case "AMDLIBM":
		supported = c.Triple.IsX86() || !c.Has(release.VectorLibraryTargets)
	case "libmvec":
		supported = c.isX86OrAArch64() || !c.Has(release.VectorLibraryTargets)
	case "LIBMVEC-X86": // the name that was checked in place of libmvec
		supported = c.Triple.IsX86() || c.Has(release.VectorLibraryTargets)
	case "SLEEF", "ArmPL":
		supported = c.isArch(toolchain.AArch64)
	}
	if !supported {
		c.Report(msg.UnsupportedForTarget, a.Value(), c.Triple.ArchName)
	}
	c.Render(a)
}

func inlining(c *cc1) {
	which := c.Args.Last(opt.FinlineFunctions, opt.FinlineHintFunctions, opt.FnoInlineFunctions)
	if a := cmp.Or(c.Args.Last(opt.Finline, opt.FnoInline), which); !a.Is(opt.Finline) {
		c.Render(a)
	}
}

func overflow(c *cc1) {
	if !c.Has(release.PointerOverflow) {
		if c.Args.Has(opt.Fwrapv, opt.FnoWrapv) {
			c.OptIn(opt.Fwrapv, opt.FnoWrapv)
		} else {
			c.If(opt.FnoStrictOverflow, opt.FstrictOverflow, false, "-fwrapv")
		}
		return
	}
	// c.likeMSVC is set only where this step comes after -fms-compatibility.
	if a := c.Args.Last(opt.FstrictOverflow, opt.FnoStrictOverflow, opt.Fwrapv, opt.FnoWrapv); a.Is(opt.FnoStrictOverflow, opt.Fwrapv) {
		c.For(a, "-fwrapv")
	} else if c.likeMSVC && a == nil {
		c.For(c.Args.Peek(opt.FmsCompatibility), "-fwrapv")
	} else if c.likeMSVC {
		c.For(a, "-fno-wrapv")
	}
	if a := c.Args.Last(opt.FstrictOverflow, opt.FnoStrictOverflow, opt.FwrapvPointer, opt.FnoWrapvPointer); a.Is(opt.FnoStrictOverflow, opt.FwrapvPointer) {
		c.For(a, "-fwrapv-pointer")
	}
}

func variableLiveness(c *cc1) {
	if a := c.Args.Last(opt.FextendVariableLivenessEQ); a != nil {
		c.Render(a)
	} else if level := c.Args.Last(opt.OGroup); level.Value() == "g" && c.Has(release.OgKeepsVariables) {
		c.For(level, "-fextend-variable-liveness=all")
	}
}

func globalISel(c *cc1) {
	a := c.Args.Last(opt.FglobalIsel, opt.FnoGlobalIsel)
	switch {
	case a == nil:
	case a.Is(opt.FnoGlobalIsel):
		c.For(a, "-mllvm", "-global-isel=0")
	case c.isArch(toolchain.AArch64) && !codegen.Optimizes(c.Args):
		c.For(a, "-mllvm", "-global-isel=1")
	default:
		c.For(a, "-mllvm", "-global-isel=1", "-mllvm", "-global-isel-abort=2")
		if c.isArch(toolchain.AArch64) {
			c.Report(partialISelOpt)
		} else {
			c.Report(partialISel, c.Triple.ArchName)
		}
	}
}

func orderFile(c *cc1) {
	a := c.Args.Last(opt.ForderFileInstrumentation)
	if a == nil {
		return
	}
	if c.Has(release.OrderFileDeprecated) {
		c.Report(msg.Deprecated, a.String(), "-ftemporal-profile")
	}
	c.Render(a)
	// With LTO, the link instruments the code.
	if c.lto == toolchain.NoLTO {
		c.For(a, "-mllvm", "-enable-order-file-instrumentation")
	}
}

func matrices(c *cc1) {
	if !c.When(opt.FenableMatrix, "-fenable-matrix", "-mllvm", "-enable-matrix") {
		return
	}
	switch a := c.Args.Last(opt.FmatrixMemoryLayoutEQ); {
	case a == nil:
	case a.Value() == "row-major" || a.Value() == "column-major":
		c.For(a, "-fmatrix-memory-layout="+a.Value(), "-mllvm", "-matrix-default-layout="+a.Value())
	default:
		c.Report(msg.InvalidValue, a.String(), a.Value())
	}
}

func ignoredOptions(c *cc1) {
	for _, a := range c.Args.Take(opt.ClangIgnoredGccOptimizationFGroup) {
		c.Report(ignoredGCC, a.String())
	}
	for _, a := range c.Args.Take(opt.ClangIgnoredLegacyOptionsGroup) {
		c.Report(ignoredLegacy, a.String())
	}
}
