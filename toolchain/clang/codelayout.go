package clang

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file decides how code is addressed, aligned and split into sections.

func relocationModel(c *cc1) {
	c.pic = codegen.ReadRelocation(c.Command)
	c.For(c.pic.Cause, "-mrelocation-model", c.pic.Model)
	if c.pic.Level > 0 {
		c.For(c.pic.Cause, "-pic-level", strconv.Itoa(c.pic.Level))
	}
	if c.pic.PIE {
		c.For(c.pic.Cause, "-pic-is-pie")
	}
	c.Args.Claim(opt.Mcmse)
}

func interposition(c *cc1) {
	if !c.Triple.IsELF() {
		return
	}
	a := c.Args.Last(opt.FsemanticInterposition, opt.FnoSemanticInterposition)
	switch {
	case c.pic.Level == 0 || c.pic.PIE:
	case a.Is(opt.FsemanticInterposition):
		c.Render(a)
	case a == nil || !c.isX86OrAArch64():
		c.For(a, "-fhalf-no-semantic-interposition")
	}
}

func externalAccess(c *cc1) {
	a := c.Args.Last(opt.FdirectAccessExternalData, opt.FnoDirectAccessExternalData)
	if byDefault := c.pic.Level == 0; a.Is(opt.FdirectAccessExternalData) != byDefault {
		c.Render(a)
	}
	if c.isX86OrAArch64() && c.Triple.IsELF() || !c.Has(release.NoPLTTargets) {
		c.OptIn(opt.FnoPlt, opt.Fplt)
	}
}

const maxAlignment = 65536

// alignmentValue reports a value that is no number or too large.
func alignmentValue(c *cc1, a *options.Arg) (int, bool) {
	n, ok := codegen.Unsigned(a.Value())
	if ok = ok && n <= maxAlignment; !ok {
		c.Report(msg.InvalidInteger, a.String(), a.Value())
	}
	return min(n, maxAlignment), ok
}

func alignment(c *cc1) {
	if c.Args.Has(opt.Static) {
		if a := c.Args.Last(opt.Dynamic); a != nil {
			c.Report(msg.NotAllowedWith, a.String(), "-static")
		}
	}
	if a := c.Args.Last(opt.FalignFunctions, opt.FalignFunctionsEQ, opt.FnoAlignFunctions); a.Is(opt.FalignFunctionsEQ) {
		if n, _ := alignmentValue(c, a); n > 1 {
			c.For(a, "-function-alignment", strconv.Itoa(bits.Len(uint(n-1))))
		}
	}
	if a := c.Args.Last(opt.FpreferredFunctionAlignmentEQ); a != nil {
		n, ok := alignmentValue(c, a)
		if ok && bits.OnesCount(uint(n)) != 1 {
			c.Report(msg.NotPowerOfTwo, a.String())
		}
		c.For(a, a.Spelling+strconv.Itoa(n))
	}
	if a := c.Args.Last(opt.FalignLoopsEQ); a != nil {
		n, ok := alignmentValue(c, a)
		if ok && n&(n-1) != 0 {
			c.Report(msg.NotPowerOfTwo, a.String())
		}
		if n > 0 {
			c.For(a, "-falign-loops="+strconv.Itoa(n))
		}
	}
}

// onlyX86AndAArch64 rejects an option elsewhere or without ELF, and reports whether it may stay.
func onlyX86AndAArch64(c *cc1, a *options.Arg) bool {
	if a != nil && (!c.isX86OrAArch64() || !c.Triple.IsELF()) {
		c.Reject(a.String())
		return false
	}
	return a != nil
}

func basicBlockSections(c *cc1) {
	isForCOFF := c.Triple.IsMSVC() && c.Triple.IsX86() && c.Has(release.WindowsBlockMap)
	if a := c.Args.Last(opt.FbasicBlockAddressMap, opt.FnoBasicBlockAddressMap); (isForCOFF || onlyX86AndAArch64(c, a)) && a.Is(opt.FbasicBlockAddressMap) {
		c.Render(a)
	}
	a := c.Args.Last(opt.FbasicBlockSectionsEQ)
	switch value := a.Value(); {
	case a == nil:
	case value == "labels" && c.Has(release.BlockLabelsDeprecated):
		c.Report(msg.Deprecated, a.String(), "-fbasic-block-address-map")
		c.For(a, "-fbasic-block-address-map")
	case !c.isX86OrAArch64(), !c.Triple.IsELF(), c.isArch(toolchain.AArch64) && !c.Has(release.AArch64BlockSections):
		if value != "none" && !c.Triple.IsNVPTX() {
			c.Reject(a.String())
		}
	case value == "none" || value == "labels" || strings.HasPrefix(value, "list=") || value == "all" && c.Triple.IsX86():
		c.Render(a)
	default:
		c.Report(msg.InvalidValue, a.String(), value)
	}
}

func splitByProfile(c *cc1) {
	if a := c.Args.Winner(opt.FsplitMachineFunctions, opt.FnoSplitMachineFunctions); onlyX86AndAArch64(c, a) {
		c.Render(a)
	}
	if a := c.Args.Winner(opt.FpartitionStaticDataSections, opt.FnoPartitionStaticDataSections); onlyX86AndAArch64(c, a) {
		c.For(a, a.Spelling, "-mllvm", "-memprof-annotate-static-data-prefix")
	}
}

func symbolPartition(c *cc1) {
	a := c.Args.Last(opt.FsymbolPartitionEQ)
	if a != nil && !c.FiledTriple().IsELF() {
		c.RejectPlainly(a.String())
	}
	c.Render(a)
}

func visibility(c *cc1) {
	switch a := c.Args.Last(opt.FvisibilityEQ, opt.FvisibilityMsCompat); {
	case a.Is(opt.FvisibilityMsCompat):
		c.For(a, "-fvisibility=hidden", "-ftype-visibility=default")
	case a != nil:
		c.Render(a)
	case c.Action.Device == actions.OffloadOpenMP:
		c.Add("-fvisibility=protected")
	}
	if c.If(opt.FvisibilityFromDllstorageclass, opt.FnoVisibilityFromDllstorageclass, false, "-fvisibility-from-dllstorageclass") {
		c.Last(opt.FvisibilityDllexportEQ)
		c.Last(opt.FvisibilityNodllstorageclassEQ)
		c.Last(opt.FvisibilityExternsDllimportEQ)
		c.Last(opt.FvisibilityExternsNodllstorageclassEQ)
	}
}

func newDeleteVisibility(c *cc1) {
	const replacement = "-fvisibility-global-new-delete=force-hidden"
	if old := c.Args.Last(opt.FvisibilityGlobalNewDeleteHidden); old != nil {
		c.Report(msg.Deprecated, old.String(), replacement)
	}
	if a := c.Args.Last(opt.FvisibilityGlobalNewDeleteEQ, opt.FvisibilityGlobalNewDeleteHidden); a.Is(opt.FvisibilityGlobalNewDeleteHidden) {
		c.For(a, replacement)
	} else {
		c.Render(a)
	}
}

func constructorAliases(c *cc1) {
	if !c.Triple.IsNVPTX() {
		c.Add("-mconstructor-aliases")
	}
}

func addressSignificance(c *cc1) {
	byDefault := c.UsesIntegratedAssembler() && c.FiledTriple().Arch != toolchain.SPIRV64 && (c.Triple.OS != "linux" || c.Distro().Family != toolchain.Gentoo)
	c.If(opt.Faddrsig, opt.FnoAddrsig, byDefault, "-faddrsig")
}
