package clang

import (
	"strconv"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// Assembler is clang -cc1as.
type Assembler struct{}

// Name implements toolchain.Tool.
func (Assembler) Name() string { return "clang::as" }

// ConstructJob mirrors ClangAs::ConstructJob.
func (Assembler) ConstructJob(c *toolchain.Command) {
	input := c.Inputs[0]
	c.Args.Claim(opt.W, opt.EmitLlvm, opt.FltoEQ, opt.FnoLto, opt.ForceCpusubtypeALL, opt.WGroup)
	c.Rule("clang assembles for this target itself")
	c.Add("-cc1as", "-triple", c.EffectiveTriple(), "-filetype", "obj", "-main-file-name", rawpath.Base(input.Source))
	addCPU(c)
	for _, feature := range target.Features(c, c.Triple, c.Args, true) {
		c.Because(feature.Reason, "-target-feature", feature.Text)
	}
	c.All(opt.IGroup)
	c.All(opt.EmbedDirEQ)
	debug, compilationDir := assemblerDebugInfo(c)
	c.Rule("the toolchain's default decides whether code is position-independent")
	pic := codegen.ReadRelocation(c)
	c.For(pic.Cause, "-mrelocation-model", pic.Model)
	target.AddAssemblerOptions(c)
	addAssemblerOptions(c)
	codegen.Forward(c, declare.Frontend, opt.Xclangas)
	c.All(opt.Mllvm)
	if debug != nil {
		addObjectName(c, debug, compilationDir)
	}
	renameObject(c, compilationDir)
	c.WriteOutput("-o")
	if split := splitDWARF(c); split != nil && split.Value() != "single" && c.Triple.IsELF() {
		c.For(split, "-split-dwarf-output")
		c.WriteAside(split, "", codegen.SplitDWARFFile(c, input))
	}
	if c.Triple.Arch == toolchain.AMDGCN {
		insertCodeObjectVersion(c, false)
	}
	c.ReadInput(input)
	c.Finish(jobs.IntegratedAssembler, "clang integrated assembler", self(c), jobs.AtFile)
}

// assemblerDebugInfo returns the option for which the assembler itself makes debug
// information, or nil. What a compiler wrote has its own.
func assemblerDebugInfo(c *toolchain.Command) (wanted *options.Arg, compilationDir string) {
	wanted = c.Args.Last(opt.GGroup)
	dwarf, codeView := supported(c, codegen.DWARFOption(c.Args)), supported(c, c.Args.Last(opt.Gcodeview))
	codeView = codeView || c.CodeView
	source := c.Action.Source().Type
	written := source == actions.Asm || source == actions.PPAsm
	if codegen.DebugLevel(wanted) == toolchain.NoDebugInfo || codeView && !dwarf || !written {
		wanted = nil
	}
	compilationDir = addCompilationDir(c)
	if written {
		addPrefixMaps(c, opt.FdebugPrefixMapEQ)
		c.Because(toolchain.Setting("debug information names the clang that made it"), "-dwarf-debug-producer", c.Clang.Banner)
		c.All(opt.I)
	}
	if wanted != nil {
		c.For(wanted, "-debug-info-kind=constructor")
	}
	c.Rule("it is the toolchain's default for debug information")
	version, cause := codegen.DWARFVersion(c)
	c.For(cause, "-dwarf-version="+strconv.Itoa(version))
	addDWARFEncoding(c, version)
	return wanted, compilationDir
}
