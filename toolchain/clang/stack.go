package clang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds stack frames, unwinding, and the hardening of both.

var (
	guardNeedsOffset = diag.Message{Severity: diag.Error, Format: "'%0' is used without '-mstack-protector-guard-offset', and there is no default"}
	initLimitAlone   = diag.Message{Severity: diag.Error, Format: "'%0*' is used without '-ftrivial-auto-var-init=zero' or '-ftrivial-auto-var-init=pattern'"}
	initLimitInvalid = diag.Message{Severity: diag.Error, Format: "'%0*' only accepts positive integers%1"}
)

// framePointer mirrors getFramePointerKind.
func framePointer(c *cc1) {
	byDefault := true
	profiles := c.Args.Has(opt.Pg) && !c.Args.Has(opt.Mfentry)
	if !profiles && (c.isArch(toolchain.PPC64LE) || c.FiledTriple().Arch == toolchain.AMDGCN || c.Triple.IsX86() && c.Triple.OS == "linux") {
		byDefault = !codegen.Optimizes(c.Args)
	} else if !profiles && c.Triple.IsMSVC() {
		byDefault = false // unwind tables do the work
	}
	kept := c.Args.Enabled(opt.FnoOmitFramePointer, opt.FomitFramePointer, byDefault)
	inLeaves := c.Args.Enabled(opt.MnoOmitLeafFramePointer, opt.MomitLeafFramePointer, !c.isArch(toolchain.AArch64))
	// Windows walks the chain of frames on AArch64, so there the register must hold nothing else.
	reserved := c.Args.Enabled(opt.MreserveFramePointerReg, opt.MnoReserveFramePointerReg, c.Triple.IsMSVC() && c.isArch(toolchain.AArch64))
	kind := "none"
	switch {
	case kept && inLeaves:
		kind = "all"
	case kept && (reserved || !c.Has(release.FrameRegisterFree)):
		kind = "non-leaf"
	case kept:
		kind = "non-leaf-no-reserve"
	case reserved:
		kind = "reserved"
	}
	c.keepsFramePointer = kept || reserved
	c.For(c.Args.Peek(opt.FnoOmitFramePointer, opt.FomitFramePointer, opt.MnoOmitLeafFramePointer, opt.MomitLeafFramePointer), "-mframe-pointer="+kind)
}

func unwindTables(c *cc1) {
	byDefault := (c.UnwindTables || c.sanitizers.NeedsUnwindTables()) && !c.freestanding
	synchronous := c.Args.Winner(opt.FunwindTables, opt.FnoUnwindTables)
	if c.If(opt.FasynchronousUnwindTables, opt.FnoAsynchronousUnwindTables, byDefault, "-funwind-tables=2") {
		c.needsCallFrameInfo = true
	} else if synchronous != nil {
		c.For(synchronous, "-funwind-tables=1")
		c.needsCallFrameInfo = true
	}
	if a := c.Args.Last(opt.Gsframe); a != nil && c.Triple.IsX86() && c.Triple.IsELF() {
		c.For(a, "--gsframe")
	} else if a != nil {
		c.Reject(a.Name())
	}
}

func callFrameDirectives(c *cc1) {
	if byDefault := c.needsCallFrameInfo && c.Triple.IsELF(); c.Has(release.CallFrameFlag) {
		c.If(opt.Fdwarf2CfiAsm, opt.FnoDwarf2CfiAsm, byDefault, "-fdwarf2-cfi-asm")
	} else if byDefault {
		c.Add("-D__GCC_HAVE_DWARF2_CFI_ASM=1")
	}
}

func frameSizeWarning(c *cc1) {
	a := c.Args.Last(opt.WframeLargerThanEQ)
	if _, ok := codegen.Unsigned(a.Value()); ok {
		c.For(a, "-fwarn-stack-size="+a.Value())
	} else if a != nil {
		c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
	}
}

func stackLayout(c *cc1) {
	a := c.Args.Last(opt.MstackAlignment)
	switch n, ok := codegen.Unsigned(a.Value()); {
	case a == nil:
	case !c.Has(release.StackAlignmentChecked):
		c.Render(a)
	case !ok:
		c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
	case n&(n-1) != 0:
		c.Report(msg.NotPowerOfTwo, a.String())
	default:
		c.Render(a)
	}
	if a := c.Args.Last(opt.MstackProbeSize); a != nil {
		c.For(a, "-mstack-probe-size="+cmp.Or(a.Value(), "0"))
	}
}

func stackClash(c *cc1) {
	if c.Triple.OS == "linux" {
		c.OptIn(opt.FstackClashProtection, opt.FnoStackClashProtection)
	}
}

func stackProtector(c *cc1) {
	if c.Triple.IsNVPTX() {
		return
	}
	levels := []opt.ID{opt.FnoStackProtector, opt.FstackProtector, opt.FstackProtectorStrong, opt.FstackProtectorAll}
	level := 0
	if a := c.Args.Last(levels...); a != nil {
		if level = slices.Index(levels, a.ID); level > 0 {
			c.For(a, "-stack-protector", strconv.Itoa(level))
		}
	}
	for a := range c.Args.Each(opt.Param) {
		if size, ok := strings.CutPrefix(a.Value(), "ssp-buffer-size="); ok {
			if a.Claim(); level > 0 {
				c.For(a, "-stack-protector-buffer-size", size)
			}
		}
	}
	// The first mistake leaves the remaining guard options unread.
	for _, id := range [...]opt.ID{opt.MstackProtectorGuardEQ, opt.MstackProtectorGuardOffsetEQ, opt.MstackProtectorGuardRegEQ, opt.MstackProtectorGuardSymbolEQ} {
		a := c.Args.Last(id)
		if a != nil && !checkGuard(c, a) {
			return
		}
		c.Render(a)
	}
	guardExtras(c)
}

// guardExtras checks the options that never reach cc1 on a modelled target.
func guardExtras(c *cc1) {
	if a := c.Args.Last(opt.MstackProtectorGuardValueWidthEQ); a != nil {
		if !c.isArch(toolchain.AArch64) {
			c.Reject(a.String())
		}
		if width, ok := codegen.Unsigned(a.Value()); !ok {
			c.Report(msg.InvalidValue, a.Name(), a.Value())
			return
		} else if width != 4 && width != 8 {
			c.Report(msg.InvalidInteger, a.Name(), a.Value())
		}
	}
	if a := c.Args.Last(opt.MstackProtectorGuardRecord); a != nil {
		c.Reject(a.Spelling)
	}
}

var aarch64GuardRegisters = [...]string{"sp_el0", "tpidrro_el0", "tpidr_el0", "tpidr_el1", "tpidr_el2", "far_el1", "far_el2"}

func checkGuard(c *cc1, a *options.Arg) bool {
	hasGuards := c.Triple.IsCPU() && (!c.isArch(toolchain.PPC64LE) || c.Has(release.PowerPCStackGuard))
	if !hasGuards && !a.Is(opt.MstackProtectorGuardSymbolEQ) {
		c.Reject(a.String())
	}
	errors, value := c.Errors(), a.Value()
	switch allowed := guardValues(a.ID, c.Triple.Arch); {
	case a.Is(opt.MstackProtectorGuardOffsetEQ):
		if _, ok := codegen.Signed(value); !ok {
			c.Report(msg.InvalidValue, a.Name(), value)
		}
	case a.Is(opt.MstackProtectorGuardSymbolEQ):
		if !isSymbol(value) {
			c.Report(msg.OnlyAllowedWith, a.Name(), "legal symbol name")
		}
	case !hasGuards:
	case allowed == "sp_el0" && c.Has(release.AArch64GuardRegisters):
		if !slices.Contains(aarch64GuardRegisters[:], value) {
			c.Report(msg.InvalidValueExpected, a.Name(), value, "{sp_el0, tpidrro_el0, tpidr_el[012], far_el[12]}")
		}
	case allowed == "sp_el0" && value != allowed:
		c.Report(msg.InvalidValue, a.Name(), value)
	case !slices.Contains(strings.Fields(allowed), value):
		c.Report(msg.InvalidValueExpected, a.Name(), value, allowed)
	case value == "tls" && c.isArch(toolchain.PPC64LE) && !c.Args.Has(opt.MstackProtectorGuardOffsetEQ):
		c.Report(guardNeedsOffset, a.String())
	}
	return c.Errors() == errors
}

// guardValues returns where a host can keep the guard, or the registers that can hold it.
func guardValues(id opt.ID, arch toolchain.Arch) string {
	var places, registers string
	switch arch {
	case toolchain.X8664, toolchain.X86:
		places, registers = "tls global", "fs gs"
	case toolchain.AArch64:
		places, registers = "sysreg global", "sp_el0"
	case toolchain.PPC64LE:
		places, registers = "tls global", "r13"
	}
	if id == opt.MstackProtectorGuardEQ {
		return places
	}
	return registers
}

func isSymbol(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

func automaticInitialization(c *cc1) {
	var valid *options.Arg
	for _, a := range c.Args.Take(opt.FtrivialAutoVarInit) {
		if value := a.Value(); value == "uninitialized" || value == "zero" || value == "pattern" {
			valid = a
		} else {
			c.RejectValue(a)
		}
	}
	c.Render(valid)
	limit := func(id opt.ID, unit string) {
		a := c.Args.Last(id)
		if a == nil {
			return
		}
		if kind := c.Args.Last(opt.FtrivialAutoVarInit); kind == nil || kind.Value() == "uninitialized" {
			c.Report(initLimitAlone, a.Spelling)
		}
		if n, _ := codegen.Signed(a.Value()); n <= 0 {
			c.Report(initLimitInvalid, a.Spelling, unit)
		}
		c.Render(a)
	}
	limit(opt.FtrivialAutoVarInitStopAfter, "")
	limit(opt.FtrivialAutoVarInitMaxSize, " (in bytes)")
}

func controlFlowProtection(c *cc1) {
	if a := c.Args.Last(opt.FcfProtectionEQ); a != nil {
		c.Render(a)
		c.Last(opt.McfBranchLabelSchemeEQ)
	}
}
