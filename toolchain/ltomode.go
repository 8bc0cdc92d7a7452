package toolchain

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// LTOMode returns the toolchain's kind of LTO, as the host or as a device. A release that reads
// the options anew for each question also reports their mistakes each time.
func (b *Base) LTOMode(args *options.Args, device actions.OffloadKind) LTO {
	switch {
	case !b.Has(release.ToolChainLTO) && device == actions.NoOffload:
		return b.LTO
	case !b.Has(release.ToolChainLTO):
		return b.OffloadLTO
	case device == actions.NoOffload:
		return b.namedLTO(args.Winner(opt.FltoEQ, opt.FnoLto))
	case b.Triple.Arch != AMDGCN && !b.Target.AMDSPIRV && (!b.Target.SPIRV || device != actions.OffloadHIP || !b.UsesNewDriver(args)):
	case b.Triple.Arch == AMDGCN && b.DeviceOnly && !args.Enabled(opt.FgpuRdc, opt.FnoGpuRdc, false) && !args.Has(opt.FoffloadLtoEQ):
		return NoLTO // nothing else would make the code object
	case !args.Has(opt.FoffloadLtoEQ, opt.FnoOffloadLto):
		args.Claim(opt.FopenmpTargetJit, opt.FnoOpenmpTargetJit)
		return FullLTO
	}
	return b.offloadLTO(args)
}

// ReadLTO sets LTO and OffloadLTO from the arguments as given.
func (c *Context) ReadLTO() {
	args := c.InputArgs
	if !c.Has(release.ToolChainLTO) {
		c.LTO = c.namedLTO(args.Winner(opt.FltoEQ, opt.FnoLto))
		c.OffloadLTO = c.offloadLTO(args)
		return
	}
	c.LTO = ltoNamed(args.Peek(opt.FltoEQ, opt.FnoLto).Value())
	c.OffloadLTO = ltoNamed(args.Peek(opt.FoffloadLtoEQ, opt.FnoOffloadLto).Value())
}

func (c *Context) offloadLTO(args *options.Args) LTO {
	mode := c.namedLTO(args.Winner(opt.FoffloadLtoEQ, opt.FnoOffloadLto))
	// The JIT compiles from bitcode.
	if !args.Enabled(opt.FopenmpTargetJit, opt.FnoOpenmpTargetJit, false) {
		return mode
	}
	if a := args.Last(opt.FoffloadLtoEQ, opt.FnoOffloadLto); a != nil && mode != FullLTO {
		c.Report(msg.Incompatible, a.Spelling, "-fopenmp-target-jit")
	}
	return FullLTO
}

func ltoNamed(name string) LTO {
	switch name {
	case "full":
		return FullLTO
	case "thin":
		return ThinLTO
	}
	return NoLTO
}

// namedLTO takes nil for no LTO.
func (c *Context) namedLTO(a *options.Arg) LTO {
	mode := ltoNamed(a.Value())
	if a != nil && mode == NoLTO && (a.Value() != "none" || !c.Has(release.ToolChainLTO)) {
		c.RejectValue(a)
	}
	return mode
}
