package clang

import (
	"cmp"
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds how clang imitates GCC, and the options of Windows that any target takes.

func anonymousStructs(c *cc1) {
	on := []opt.ID{opt.FmsAnonymousStructs, opt.FmsExtensions, opt.FmsCompatibility}
	if a := c.Args.Last(append(on, opt.FnoMsAnonymousStructs, opt.FnoMsExtensions, opt.FnoMsCompatibility)...); a.Is(on...) {
		c.For(a, "-fms-anonymous-structs")
	} else if a != nil {
		c.For(a, "-fno-ms-anonymous-structs")
	}
}

func bitFields(c *cc1) {
	if c.Has(release.MSLayoutFlag) {
		c.If(opt.MmsBitfields, opt.MnoMsBitfields, false, "-fms-layout-compatibility=microsoft")
		c.If(opt.MnoMsBitfields, opt.MmsBitfields, false, "-fms-layout-compatibility=itanium")
	} else {
		c.OptIn(opt.MmsBitfields, opt.MnoMsBitfields)
	}
}

func windowsUnwinding(c *cc1) {
	if a := c.Args.Last(opt.Fwinx64EhUnwindEQ); a != nil {
		c.Render(a)
	} else if a := c.Args.Last(opt.Winx64EhUnwindv2); a.Value() == "best-effort" || a.Value() == "required" {
		c.For(a, "-fwinx64-eh-unwind=v2-"+a.Value())
	} else if a != nil && a.Value() != "disabled" {
		c.Report(msg.InvalidValue, a.String(), a.Value())
	}
}

func gccVersion(c *cc1) {
	if a := c.Args.Last(opt.FgnucVersionEQ); a != nil {
		parts, ok := codegen.Version(cmp.Or(a.Value(), "0"))
		if !ok || len(parts) > 3 || slices.ContainsFunc(parts[1:], func(part int) bool { return part >= 100 }) {
			c.Report(msg.InvalidValue, a.String(), a.Value())
		}
		if text := codegen.FormatVersion(parts); text != "" {
			c.For(a, a.Spelling+text)
		}
	} else if !c.likeMSVC {
		c.Add("-fgnuc-version=4.2.1")
	}
}
