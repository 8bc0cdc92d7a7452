package codegen

import (
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// Relocation is how position-independent the code is.
type Relocation struct {
	Level int // 0 for none, 1 for -fpic, 2 for -fPIC
	PIE   bool
	Model string
	Cause *options.Arg
}

// ReadRelocation mirrors ParsePICArgs.
func ReadRelocation(c *toolchain.Command) Relocation {
	r := Relocation{PIE: c.PIE, Model: "static"}
	if c.PIE || c.ForcesPIC {
		r.Level = 2
	}
	c.Args.Claim(opt.FnoRopi, opt.FnoRwpi)
	a := c.Args.Last(opt.FPIC, opt.FnoPIC, opt.Fpic, opt.FnoPic, opt.FPIE, opt.FnoPIE, opt.Fpie, opt.FnoPie)
	if a.Is(opt.FPIC, opt.Fpic, opt.FPIE, opt.Fpie) && c.Triple.IsMSVC() {
		// Windows relocates a program when it loads it, and has no such kind of code.
		if c.Report(msg.UnsupportedForTarget, a.Spelling, c.Triple.String()); c.Triple.Arch != toolchain.X8664 {
			return Relocation{Model: "static"}
		}
		return Relocation{Level: 2, Model: "pic"}
	}
	if a != nil && !c.ForcesPIC {
		r.Level, r.PIE, r.Cause = 0, a.Is(opt.FPIE, opt.Fpie), a
		if a.Is(opt.FPIC, opt.FPIE) {
			r.Level = 2
		} else if a.Is(opt.Fpic, opt.Fpie) {
			r.Level = 1
		}
	}
	if kernel := c.Args.Last(opt.Mkernel, opt.FappleKext); kernel != nil {
		r.Level, r.PIE, r.Cause = 0, false, kernel
	}
	if r.Level > 0 {
		r.Model = "pic"
	}
	return r
}
