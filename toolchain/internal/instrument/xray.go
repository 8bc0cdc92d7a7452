package instrument

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// xray is what the XRay options of one job come to.
type xray struct {
	instrument, shared *options.Arg
	link               bool
	bundle             string
	lists              []*options.Arg
	modes              map[string]*options.Arg // and the argument behind each
}

// parseXRay returns nil without -fxray-instrument.
func parseXRay(c *toolchain.Command) *xray {
	a := c.Args.Winner(opt.FxrayInstrument, opt.FnoXrayInstrument)
	if a == nil {
		return nil
	}
	if base := c.ToolChain.Common(); !c.Has(release.XRayPerJob) {
		if base.XRayChecked {
			// Only the first job's findings count.
			defer func(before diag.Log) { *c.Log = before }(*c.Log)
		}
		base.XRayChecked = true
	}
	x := &xray{instrument: a, shared: c.Args.Winner(opt.FxrayShared, opt.FnoXrayShared)}
	if !c.Triple.IsCPU() || c.Triple.Is32Bit() || !c.Triple.IsELF() {
		c.RejectPlainly(a.Spelling)
	}
	if x.shared != nil {
		if arch := c.Triple.Arch; arch != toolchain.X8664 && arch != toolchain.AArch64 {
			c.Reject("-fxray-shared")
		}
		if codegen.ReadRelocation(c).Level == 0 {
			c.Report(msg.NotValidWithout, "-fxray-shared", "-fPIC")
		}
	}
	if patchable := c.Args.Last(opt.FpatchableFunctionEntryEQ); patchable != nil {
		c.Report(msg.NotAllowedWith, a.Spelling, patchable.Spelling)
	}
	x.link = c.Args.Enabled(opt.FxrayLinkDeps, opt.FnoXrayLinkDeps, true)
	x.bundle = xrayBundle(c)
	for _, id := range [...]opt.ID{opt.FxrayAlwaysInstrument, opt.FxrayNeverInstrument, opt.FxrayAttrList} {
		for _, list := range c.Args.Take(id) {
			if exists(c, list.Value()) {
				x.lists = append(x.lists, list)
			}
		}
	}
	x.modes = xrayModes(c.Args, a)
	return x
}

func commaList(a *options.Arg) []string {
	return strings.FieldsFunc(a.Value(), func(r rune) bool { return r == ',' })
}

func xrayModes(args *options.Args, instrument *options.Arg) map[string]*options.Arg {
	modes := map[string]*options.Arg{}
	given := args.Take(opt.FxrayModes)
	if given == nil {
		given = append(given, options.New(instrument, opt.FxrayModes, "all"))
	}
	for _, a := range given {
		for _, mode := range commaList(a) {
			switch mode {
			case "none":
				clear(modes)
			case "all":
				modes["xray-basic"], modes["xray-fdr"] = a, a
			default:
				modes[mode] = a
			}
		}
	}
	return modes
}

// xrayBundle returns the value of cc1's -fxray-instrumentation-bundle=. Clang joins its
// parts with nothing between them.
func xrayBundle(c *toolchain.Command) string {
	given := c.Args.Take(opt.FxrayInstrumentationBundle)
	all, entry, exit, custom := given == nil, false, false, ""
	for _, a := range given {
	parts:
		for _, part := range commaList(a) {
			switch part {
			case "none":
				all, entry, exit, custom = false, false, false, ""
				break parts
			case "all":
				all = true
			case "function", "function-entry", "function-exit":
				entry, exit = entry || part != "function-exit", exit || part != "function-entry"
			case "custom":
				custom = part
			default:
				c.Report(msg.InvalidValue, a.Spelling, part)
			}
		}
	}
	switch {
	case all:
		return "all"
	case entry && exit:
		return "function" + custom
	case entry:
		return "function-entry" + custom
	case exit:
		return "function-exit" + custom
	}
	return cmp.Or(custom, "none")
}

// AddXRayOptions adds to a cc1 command. It mirrors XRayArgs::addArgs.
func AddXRayOptions(c *toolchain.Command) {
	x := parseXRay(c)
	if x == nil {
		return
	}
	c.Render(x.instrument)
	c.OptIn(opt.FxrayAlwaysEmitCustomevents, opt.FnoXrayAlwaysEmitCustomevents)
	c.OptIn(opt.FxrayAlwaysEmitTypedevents, opt.FnoXrayAlwaysEmitTypedevents)
	c.OptIn(opt.FxrayIgnoreLoops, opt.FnoXrayIgnoreLoops)
	c.OptIn(opt.FnoXrayFunctionIndex, opt.FxrayFunctionIndex)
	c.Render(x.shared)
	if a := c.Args.Last(opt.FxrayInstructionThresholdEQ); a != nil {
		if n, ok := parseInt(a.Value()); ok && n >= 0 {
			c.Render(a)
		} else {
			c.Report(msg.InvalidValue, a.String(), a.Value())
		}
	}
	groups, selected := c.Args.Last(opt.FxrayFunctionGroups), c.Args.Last(opt.FxraySelectedFunctionGroup)
	count := number(c.Report, msg.InvalidValue, groups, 1, unbounded)
	if count > 1 {
		c.Render(groups)
	}
	if number(c.Report, msg.InvalidValue, selected, 0, count-1) != 0 {
		c.Render(selected)
	}
	for _, list := range x.lists {
		c.Render(list)
	}
	for _, list := range x.lists {
		c.For(list, "-fdepfile-entry="+list.Value())
	}
	for _, mode := range slices.Sorted(maps.Keys(x.modes)) {
		c.For(x.modes[mode], "-fxray-modes="+mode)
	}
	c.For(cmp.Or(c.Args.Peek(opt.FxrayInstrumentationBundle), x.instrument), "-fxray-instrumentation-bundle="+x.bundle)
}

// addXRayRuntime returns the option that needs a runtime, or nil if none is added.
func addXRayRuntime(c *toolchain.Command) *options.Arg {
	switch x := parseXRay(c); {
	case x == nil || !x.link:
	case !c.Args.Has(opt.Shared):
		addWhole(c, x.instrument, append([]string{"xray"}, slices.Sorted(maps.Keys(x.modes))...)...)
		return x.instrument
	case x.shared != nil:
		addWhole(c, x.shared, "xray-dso")
		return x.shared
	}
	return nil
}
