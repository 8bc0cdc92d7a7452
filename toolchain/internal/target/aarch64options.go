package target

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
)

// addAArch64Options mirrors Clang::AddAArch64TargetArgs. Most -fptrauth options belong
// to other systems, and stay unclaimed.
func addAArch64Options(c *toolchain.Command) {
	disableRedZone(c)
	c.If(opt.MnoImplicitFloat, opt.MimplicitFloat, false, "-no-implicit-float")
	if a := c.Args.Last(opt.MabiEQ); a != nil {
		c.For(a, "-target-abi", a.Value())
	} else {
		c.Because(toolchain.Rule("AArch64 Linux follows Arm's procedure call standard"), "-target-abi", "aapcs")
	}
	if a := c.Args.Last(opt.MglobalMerge, opt.MnoGlobalMerge); a != nil {
		c.For(a, "-mllvm", "-aarch64-enable-global-merge="+strconv.FormatBool(a.Is(opt.MglobalMerge)))
	}
	protectsLate := c.Has(release.LateBranchProtection)
	if !protectsLate {
		addBranchProtection(c)
	}
	addVectorScale(c, opt.MsveVectorBitsEQ, "-mvscale")
	addVectorScale(c, opt.MsveStreamingVectorBitsEQ, "-mvscale-streaming")
	c.OptIn(opt.FnoAapcsBitfieldWidth, opt.FaapcsBitfieldWidth)
	c.Last(opt.ForceAAPCSBitfieldLoad)
	if a := c.Args.Last(opt.MtuneEQ); a != nil {
		c.For(a, "-tune-cpu", orNative(c, a.Value()))
	}
	if feature, ok := findWord(c, "+strict-align"); ok {
		c.Because(feature.Reason, "-Wunaligned-access")
	}
	c.OptIn(opt.Faarch64JumpTableHardening, opt.FnoAarch64JumpTableHardening)
	c.OptIn(opt.FptrauthObjcIsa, opt.FnoPtrauthObjcIsa)
	c.OptIn(opt.FptrauthObjcInterfaceSel, opt.FnoPtrauthObjcInterfaceSel)
	c.OptIn(opt.FptrauthObjcClassRo, opt.FnoPtrauthObjcClassRo)
	if protectsLate {
		addBranchProtection(c)
	}
}

func findWord(c *toolchain.Command, text string) (jobs.Word, bool) {
	if i := slices.IndexFunc(c.Job.Args, func(w jobs.Word) bool { return w.Text == text }); i >= 0 {
		return c.Job.Args[i], true
	}
	return jobs.Word{}, false
}

// addVectorScale turns a length of SVE vectors into multiples of 128 bits. A length
// that ends in "+" is only a minimum.
func addVectorScale(c *toolchain.Command, id opt.ID, prefix string) {
	a := c.Args.Last(id)
	if a == nil || a.Value() == "scalable" {
		return
	}
	length, atLeast := strings.CutSuffix(a.Value(), "+")
	doublings := slices.Index([]string{"128", "256", "512", "1024", "2048"}, length)
	if doublings < 0 {
		c.RejectValue(a)
		return
	}
	scale := strconv.Itoa(1 << doublings)
	if !atLeast {
		c.For(a, prefix+"-max="+scale)
	}
	c.For(a, prefix+"-min="+scale)
}

// branchProtection is what -mbranch-protection= asks for.
type branchProtection struct {
	scope, key          string // of signed return addresses
	pc, targets, shadow bool
}

func addBranchProtection(c *toolchain.Command) {
	a := c.Args.Last(opt.MsignReturnAddressEQ, opt.MbranchProtectionEQ)
	if a == nil {
		return
	}
	p := branchProtection{scope: "none", key: "a_key"}
	if a.Is(opt.MsignReturnAddressEQ) {
		if p.scope = a.Value(); p.scope != "none" && p.scope != "non-leaf" && p.scope != "all" {
			c.RejectValue(a)
		}
	} else if _, hasPAuthLR := findWord(c, "+pauth-lr"); a.Value() == "standard" {
		p.scope, p.pc, p.targets, p.shadow = "non-leaf", hasPAuthLR && c.Has(release.StandardUsesPAuthLR), true, true
	} else if mistake := p.parse(a.Value()); mistake != "" {
		c.Report(msg.UnsupportedValue, a.Spelling, mistake)
	}
	if a.Is(opt.MbranchProtectionEQ) && c.Triple.IsMSVC() && c.Has(release.WindowsReturnKey) {
		p.key = "b_key"
	}
	if c.Args.Enabled(opt.FptrauthReturns, opt.FnoPtrauthReturns, false) && (p.scope != "none" || p.pc || p.shadow) {
		c.Report(msg.Incompatible, a.String(), "-fptrauth-returns")
	}
	c.For(a, "-msign-return-address="+p.scope)
	if p.scope != "none" {
		c.For(a, "-msign-return-address-key="+p.key)
	}
	if p.pc {
		c.For(a, "-mbranch-protection-pauth-lr")
	}
	if p.targets {
		c.For(a, "-mbranch-target-enforce")
	}
	if p.shadow {
		c.For(a, "-mguarded-control-stack")
	}
}

// parse stops at the first part that it does not know, and returns that.
func (p *branchProtection) parse(text string) string {
	if text == "none" {
		return ""
	}
	afterPAC := false
	for part := range strings.SplitSeq(text, "+") {
		switch part = strings.TrimSpace(part); {
		case part == "pac-ret":
			p.scope, afterPAC = "non-leaf", true
		case part == "leaf" && afterPAC:
			p.scope = "all"
		case part == "b-key" && afterPAC:
			p.key = "b_key"
		case part == "pc" && afterPAC:
			p.pc = true
		case part == "bti":
			p.targets, afterPAC = true, false
		case part == "gcs":
			p.shadow, afterPAC = true, false
		case part == "":
			return "<empty>"
		default:
			return part
		}
	}
	return ""
}
