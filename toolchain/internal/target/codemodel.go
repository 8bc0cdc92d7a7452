package target

import (
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
)

var thresholdNeedsModel = diag.Message{Severity: diag.Warning, Groups: "unused-command-line-argument", Format: "'%0' only applies to medium and large code models"}

// AddCodeModel passes -mcmodel= on; static says that the code is not position
// independent. It mirrors addMCModel.
func AddCodeModel(c *toolchain.Command, static bool) {
	a := c.Args.Last(opt.McmodelEQ)
	model := a.Value()
	if c.Triple.Arch == toolchain.AArch64 && model == "large" && !static {
		c.Report(msg.OnlyAllowedWith, a.String(), "-fno-pic")
	}
	if a != nil && hasCodeModel(c, model) {
		c.For(a, "-mcmodel="+model)
	} else if a != nil {
		c.Report(msg.UnsupportedValueOnTarget, a.Spelling, model, toolchain.ParseTriple(c.EffectiveTriple()).Normalize().String())
	}
	if c.Triple.Arch != toolchain.X8664 {
		return
	}
	switch threshold := c.Args.Last(opt.MlargeDataThresholdEQ); {
	case model != "medium" && model != "large":
		if threshold != nil {
			c.Report(thresholdNeedsModel, threshold.Name())
		}
	case threshold != nil:
		c.Render(threshold)
	case model == "medium":
		c.For(a, "-mlarge-data-threshold=65536")
	default:
		c.For(a, "-mlarge-data-threshold=0")
	}
}

func hasCodeModel(c *toolchain.Command, model string) bool {
	common := model == "small" || model == "large"
	switch c.Triple.Arch {
	case toolchain.X8664:
		return common || model == "medium" || model == "kernel" || model == "tiny" && !c.Has(release.NoTinyX86)
	case toolchain.X86:
		return false
	case toolchain.AArch64:
		return common || model == "tiny"
	case toolchain.PPC64LE:
		return common || model == "medium"
	}
	return true // a GPU takes whatever suits its host
}
