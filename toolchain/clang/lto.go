package clang

import (
	"cmp"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// This file holds what link-time optimisation adds to a cc1 job.

func (c *cc1) ltoOption() *options.Arg {
	// In some releases the option may stand within -Xarch_.
	if c.onDevice() {
		return cmp.Or(c.InputArgs.Peek(opt.FoffloadLtoEQ, opt.FopenmpTargetJit), c.Args.Peek(opt.FoffloadLtoEQ, opt.FopenmpTargetJit, opt.FltoEQ))
	}
	return cmp.Or(c.InputArgs.Peek(opt.FltoEQ), c.Args.Peek(opt.FltoEQ))
}

func ltoUnit(c *cc1) {
	if c.lto != toolchain.NoLTO {
		c.Args.Claim(opt.FoffloadLtoEQ) // even on a host without devices
	}
	switch {
	case c.lto == toolchain.NoLTO:
	case c.onDevice() && (c.isCUDA() || c.isHIP() && c.Target.SPIRV && !c.Has(release.ToolChainLTO)) && !c.UsesNewDriver(c.Args):
		c.Reject(c.ltoOption().String())
	case c.onDevice() && c.isCUDA() && !c.relocatable():
		name := c.ltoOption().String()
		if c.ltoOption().Is(opt.FopenmpTargetJit) {
			name = "-foffload-lto"
		}
		c.Report(msg.UnsupportedForMode, name, "-fno-gpu-rdc")
	default:
		c.For(c.ltoOption(), "-flto="+c.lto.String(), "-flto-unit")
	}
}

func wholeProgram(c *cc1) {
	eliminates := c.Args.Winner(opt.FvirtualFunctionElimination, opt.FnoVirtualFunctionElimination)
	if eliminates != nil && c.lto != toolchain.FullLTO {
		c.Report(msg.OnlyAllowedWith, "-fvirtual-function-elimination", "-flto=full")
	}
	c.Render(eliminates)

	vtables := cmp.Or(c.Args.Last(opt.FwholeProgramVtables, opt.FnoWholeProgramVtables), eliminates)
	if vtables.Is(opt.FnoWholeProgramVtables) {
		if vtables = nil; eliminates != nil {
			c.Report(msg.NotAllowedWith, "-fno-whole-program-vtables", "-fvirtual-function-elimination")
		}
	}
	// The option is meant for whichever side has LTO.
	if vtables != nil && c.LTO == toolchain.NoLTO && c.OffloadLTO == toolchain.NoLTO && c.lto == toolchain.NoLTO {
		c.Report(msg.OnlyAllowedWith, "-fwhole-program-vtables", "-flto")
	}
	if vtables != nil && c.lto != toolchain.NoLTO {
		c.For(vtables, "-fwhole-program-vtables")
	}

	c.Why = c.ReasonFor(vtables)
	needed := vtables != nil || c.sanitizers.NeedsLTO() || c.unifiedLTO
	if !c.If(opt.FsplitLtoUnit, opt.FnoSplitLtoUnit, needed, "-fsplit-lto-unit") && c.sanitizers.NeedsLTO() {
		c.Report(msg.NotAllowedWith, "-fno-split-lto-unit", "-fsanitize=cfi")
	}
}

func fatObjects(c *cc1) {
	if a := c.Args.Winner(opt.FfatLtoObjects, opt.FnoFatLtoObjects); a != nil && c.lto != toolchain.NoLTO {
		if c.Triple.Arch == toolchain.SPIRV64 {
			c.RejectPlainly(a.String())
		}
		// Clang gives the last word twice.
		c.For(a, "-flto="+c.lto.String(), "-flto-unit", "-ffat-lto-objects", "-ffat-lto-objects")
	}
}
