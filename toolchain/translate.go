package toolchain

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

type translation struct {
	toolChain ToolChain
	arch      string
	device    actions.OffloadKind
	args      *options.Args
}

// ArgsFor returns the arguments as one toolchain sees them for one architecture.
// The result is kept, so each mistake is reported once for each such pair.
func (c *Context) ArgsFor(tc ToolChain, arch string, device actions.OffloadKind) *options.Args {
	for i := range c.translated {
		if t := &c.translated[i]; t.device == device && t.arch == arch && t.toolChain == tc {
			return t.args
		}
	}
	args := c.DriverArgs
	if device == actions.OffloadOpenMP {
		args = c.applyXopenmpTarget(args, tc.Common().Triple)
	}
	if args.Peek(opt.XarchDevice, opt.XarchHost, opt.Xarch) != nil {
		args = c.applyXarch(args, tc.Common().Triple, arch, device != actions.NoOffload)
	}
	args = tc.TranslateArgs(args, arch, device)
	if c.translated == nil {
		const typical = 6
		c.translated = make([]translation, 0, typical)
	}
	c.translated = append(c.translated, translation{tc, arch, device, args})
	return args
}

// applyXopenmpTarget also drops the host's -m options for a device of another triple.
func (c *Context) applyXopenmpTarget(args *options.Args, triple Triple) *options.Args {
	host := c.Host.Common().Triple
	likeHost := sameTarget(triple, host)
	out, changed := args.Like(), false
	for _, a := range args.All() {
		switch {
		case a.Is(opt.McodeObjectVersionEQ), a.Is(opt.MlinkerVersionEQ) && c.Has(release.DeviceLinkerVersion):
			out.Append(a)
		case a.Is(opt.LowerMGroup) && !likeHost:
			changed = true
		case !a.Is(opt.XopenmpTarget, opt.XopenmpTargetEQ):
			out.Append(a)
		case a.Is(opt.XopenmpTargetEQ) && OpenMPTriple(a.Value()).String() != triple.String():
		default:
			if inner := c.unwrapXopenmpTarget(args, a); inner != nil {
				out.Append(inner)
				changed = true
			}
		}
	}
	if !changed {
		return args
	}
	return out
}

// sameTarget ignores spelling, and vendors that LLVM does not know.
func sameTarget(a, b Triple) bool {
	return a.Arch == b.Arch && a.KnownVendor() == b.KnownVendor() && a.OS == b.OS && a.Env == b.Env
}

func (c *Context) unwrapXopenmpTarget(args *options.Args, a *options.Arg) *options.Arg {
	inner := a.Table().ParseWordOfAnyTool(a.Values[len(a.Values)-1])
	switch {
	case inner == nil:
		if !a.Claimed() {
			c.reportWrapped(a, msg.XopenmpNeedsValue, a.String())
		}
	case a.Is(opt.XopenmpTarget) && len(args.Values(opt.OffloadTargetsEQ)) != 1:
		c.reportWrapped(a, msg.XopenmpNeedsTriple)
		inner = nil
	default:
		inner.DeriveFrom(a)
	}
	return inner
}

func (c *Context) applyXarch(args *options.Args, triple Triple, arch string, onDevice bool) *options.Args {
	list, forAll := make([]*options.Arg, 0, 32), c.Has(release.XarchForAll)
	for _, a := range args.All() {
		switch {
		case !a.Is(opt.XarchDevice, opt.XarchHost, opt.Xarch), a.Is(opt.Xarch) && !onDevice && !forAll:
			list = append(list, a)
		case a.Is(opt.XarchDevice) && onDevice, a.Is(opt.XarchHost) && !onDevice,
			a.Is(opt.Xarch) && (forAll && a.Value() == triple.ArchName || arch != "" && a.Value() == arch):
			if forAll {
				a.Claim()
			}
			list = c.unwrapXarch(list, a)
		}
	}
	// The architectures of a device mostly get the same arguments.
	if c.lastXarch == nil || !slices.Equal(c.lastXarch.All(), list) {
		c.lastXarch = args.Like()
		c.lastXarch.Append(list...)
	}
	return c.lastXarch
}

func (c *Context) unwrapXarch(list []*options.Arg, a *options.Arg) []*options.Arg {
	inner := c.innerOption(a)
	if inner == nil {
		c.reportWrapped(a, msg.XarchNeedsValue, a.String())
		return append(list, a)
	}
	if inner.Has(options.NoXarch) {
		c.reportWrapped(a, msg.XarchDriverOption, a.String())
		return append(list, a)
	}
	inner.DeriveFrom(a)
	// The graph is built by now, so a linker input can only travel as an option.
	if inner.Has(options.LinkerInput) && c.Has(release.XarchForAll) {
		for _, value := range inner.Values {
			list = append(list, options.New(inner, opt.ZlinkerInput, value))
		}
	}
	return append(list, inner)
}

// innerOption parses the value of an -Xarch_ option once, for all architectures.
func (c *Context) innerOption(a *options.Arg) *options.Arg {
	inner, known := c.innerOptions[a]
	if !known {
		if c.innerOptions == nil {
			c.innerOptions = map[*options.Arg]*options.Arg{}
		}
		if text := a.Values[len(a.Values)-1]; c.Has(release.XarchDriverOptions) {
			inner = a.Table().ParseWord(text)
		} else {
			inner = a.Table().ParseWordOfAnyTool(text)
		}
		c.innerOptions[a] = inner
	}
	return inner
}

// reportWrapped refuses where it is not known how often clang repeats the error.
func (c *Context) reportWrapped(a *options.Arg, m diag.Message, words ...string) {
	isNoGPU := func(device ToolChain) bool { return !device.Common().Triple.IsGPU() }
	if c.Report(m, words...); c.Offload == actions.OffloadOpenMP && c.Has(release.ToolChainLTO) && slices.ContainsFunc(c.Devices, isNoGPU) {
		c.NotModelled(a.String() + " with a CPU or SPIR-V as the device")
	}
}
