package clang

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// This file holds what depends on the target's processor and ABI.

var noOutlineAtomics = diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "'%0' does not support '-%1'; flag ignored"}

func processor(c *cc1) {
	target.AddCodeModel(c.Command, c.pic.Level == 0)
	if a := c.Args.Last(opt.MtlsSizeEQ); a != nil {
		if !c.isArch(toolchain.AArch64) || !c.Triple.IsELF() {
			c.Reject(a.Name())
		}
		if size, _ := codegen.Unsigned(a.Value()); !slices.Contains([]int{12, 24, 32, 48}, size) {
			c.Report(msg.InvalidInteger, a.Name(), a.Value())
		}
		c.Render(a)
	}
	codegen.AddTLSDescriptors(c.Command, "-enable-tlsdesc")
	addCPU(c.Command)
	target.AddCompilerOptions(c.Command)
}

func addCPU(c *toolchain.Command) {
	if cpu := target.CPU(c, c.Triple, c.Args); cpu.Text != "" {
		c.Because(cpu.Reason, "-target-cpu", cpu.Text)
	}
}

// OutlineAtomics is a toolchain that knows whether its runtime has AArch64's atomic helpers.
type OutlineAtomics interface {
	HasOutlineAtomics(args *options.Args) bool
}

func runtimeFeatures(c *cc1) {
	a := c.Args.Last(opt.MoutlineAtomics, opt.MnoOutlineAtomics)
	if !c.isArch(toolchain.AArch64) {
		if a != nil {
			c.Report(noOutlineAtomics, c.Triple.ArchName, a.Name())
		}
		return
	}
	if a.Is(opt.MnoOutlineAtomics) {
		c.For(a, "-target-feature", "-outline-atomics")
	} else if runtime, ok := c.ToolChain.(OutlineAtomics); a != nil || ok && runtime.HasOutlineAtomics(c.Args) {
		c.For(a, "-target-feature", "+outline-atomics")
	}
	// Only compiler-rt can choose among the versions of a function.
	if off := c.Args.Last(opt.MnoFmv); off != nil || c.RuntimeLib(c.Args).Library != toolchain.CompilerRT {
		c.For(off, "-target-feature", "-fmv")
	}
}

func threadModel(c *cc1) {
	if a := c.Args.Last(opt.MthreadModel); a != nil && a.Value() != "posix" {
		c.Report(msg.InvalidThreadModel, a.Value(), a.String())
		c.Render(a)
	}
}

func structReturn(c *cc1) {
	if ids := []opt.ID{opt.FpccStructReturn, opt.FregStructReturn}; c.isArch(toolchain.X86) {
		c.Last(ids...)
	} else {
		foreign(ids).apply(c)
	}
}

func typeWidths(c *cc1) {
	switch a := c.Args.Last(opt.FextendArgsEQ); {
	case a == nil:
	case !c.Triple.IsX86():
		c.Reject(a.Name())
	case a.Value() == "64":
		c.Render(a)
	case a.Value() != "32":
		c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
	}
	if a := c.Args.Last(opt.MdoubleEQ); a != nil {
		c.Reject(a.String())
	}
	if a := c.Args.Last(opt.LongDoubleGroup); c.Triple.IsX86() || c.isArch(toolchain.PPC64LE) && !a.Is(opt.MlongDouble80) {
		c.Render(a)
	} else if a != nil {
		c.Reject(a.String())
	}
}

func assemblyStyle(c *cc1) {
	c.If(opt.FnoVerboseAsm, opt.FverboseAsm, false, "-fno-verbose-asm")
	if a := c.Args.Last(opt.FbinutilsVersionEQ); a != nil {
		parts, ok := codegen.Version(a.Value())
		if a.Value() == "none" || ok && len(parts) <= 2 && parts[0] > 0 {
			c.Render(a)
		} else {
			c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
		}
	}
	if !c.UsesIntegratedAssembler() {
		c.For(c.InputArgs.Peek(opt.FnoIntegratedAs), "-no-integrated-as")
	}
}

func altivec(c *cc1) {
	if c.Args.Has(opt.FallowUnsupported) {
		return
	}
	if a := c.Args.Last(opt.Faltivec); a != nil {
		c.Report(msg.ClangUnsupportedAdvice, a.Name(), "please use -maltivec and include altivec.h explicitly")
	}
	if a := c.Args.Last(opt.FnoAltivec); a != nil {
		c.Report(msg.ClangUnsupportedAdvice, a.Name(), "please use -mno-altivec")
	}
}

func zVector(c *cc1) {
	if c.Action.Kind != actions.Preprocess || c.Output.Type != actions.PPAsm {
		c.Last(opt.Fzvector)
	}
}

func zeroedRegisters(c *cc1) {
	a := c.Args.Last(opt.FzeroCallUsedRegsEQ)
	if c.Render(a); a != nil && !c.isX86OrAArch64() {
		c.Reject(a.String())
	}
}
