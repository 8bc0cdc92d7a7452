package clang

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file says what a cc1 job makes, from what, and which files it writes beside.

var needsBitcode = diag.Message{Severity: diag.Error, Format: "option '%0' requires input to be LLVM bitcode"}

func triple(c *cc1) { c.Add("-cc1", "-triple", c.EffectiveTriple()) }

func outputKind(c *cc1) {
	if c.lto != toolchain.NoLTO {
		c.unifiedLTO = c.If(opt.FunifiedLto, opt.FnoUnifiedLto, false, "-funified-lto")
	}
	if c.Action.Kind != actions.Assemble {
		claimAssemblerOptions(c.Command)
	}
	switch c.Action.Kind {
	case actions.Analyze:
		c.Add("-analyze")
	case actions.Preprocess:
		preprocessorOutput(c)
	case actions.Assemble:
		c.Add("-emit-obj")
		addAssemblerOptions(c.Command)
		c.Args.Claim(opt.ForceCpusubtypeALL)
	case actions.VerifyPCH:
		c.Add("-verify-pch")
	case actions.Precompile:
		frontendAction(c)
	default:
		frontendAction(c)
		ltoUnit(c)
	}
}

func preprocessorOutput(c *cc1) {
	switch c.Action.Type {
	case actions.Dependencies:
		c.Add("-Eonly")
	case actions.PPHeaderUnit:
		c.Add("-E", "-fdirectives-only")
	default:
		c.Add("-E")
	}
}

func frontendAction(c *cc1) {
	switch output := c.Action.Type; output {
	case actions.Nothing:
		c.Add("-fsyntax-only")
	case actions.LLVMIR, actions.LTOIR:
		c.Add("-emit-llvm")
	case actions.LLVMBC, actions.LTOBC:
		if c.isArch(toolchain.AMDGCN) && c.Action.Device == actions.OffloadOpenMP && c.Args.Has(opt.S) && c.Args.Has(opt.EmitLlvm) {
			c.Add("-emit-llvm")
			c.Job.OutputType = jobs.TypeIR
		} else {
			c.Add("-emit-llvm-bc")
		}
		if output == actions.LLVMBC {
			c.Add("-emit-llvm-uselists")
		}
	case actions.PPAsm:
		c.Add("-S")
	case actions.Image:
		c.Add("-emit-obj")
	case actions.HeaderUnit:
		c.Add("-emit-header-unit")
	case actions.ModuleFile:
		if c.Action.Kind != actions.Precompile {
			c.Add("-module-file-info")
		} else if !c.When(opt.PrecompileReducedBmi, "-emit-reduced-module-interface") {
			c.Add("-emit-module-interface")
		}
	default:
		if !c.Args.Has(opt.IgnorePch) {
			c.Add("-emit-pch")
		}
	}
}

func thinLTOIndex(c *cc1) {
	a := c.Args.Last(opt.FthinltoIndexEQ)
	if a != nil && !c.input.Type.IsIR() {
		c.Report(needsBitcode, a.String())
	}
	c.Render(a)
	if c.isArch(toolchain.PPC64LE) {
		c.OptIn(opt.Mregnames, opt.MnoRegnames)
	}
}

func thinLinkBitcode(c *cc1) {
	if a := c.Args.Last(opt.FthinLinkBitcodeEQ); c.lto == toolchain.ThinLTO && c.Action.Type == actions.LTOBC {
		c.Render(a)
	} else if a != nil {
		c.For(a, a.Render(nil)...) // and nothing is written
	}
}

func embedMarker(c *cc1) {
	if a := c.InputArgs.Peek(opt.FembedBitcodeEQ); a.Value() == "marker" && c.lto == toolchain.NoLTO {
		c.Render(a)
	}
}

var discardsBitcodeNames = diag.Message{Severity: diag.Warning, Groups: "unused-command-line-argument", Format: "ignoring -fdiscard-value-names for LLVM Bitcode"}

func housekeeping(c *cc1) {
	c.Add("-disable-free", "-clear-ast-before-backend")
	c.Why = toolchain.Setting("this clang was built without assertions")
	c.If(opt.FnoVerifyIntermediateCode, opt.FverifyIntermediateCode, !c.Clang.Assertions, "-disable-llvm-verifier")
	discards := c.If(opt.FdiscardValueNames, opt.FnoDiscardValueNames, !c.Clang.Assertions, "-discard-value-names")
	if discards && c.Args.Has(opt.FdiscardValueNames) && slices.ContainsFunc(c.Inputs, func(in toolchain.Input) bool { return in.Type.IsIR() }) {
		c.Report(discardsBitcodeNames)
	}
}

func pristineIR(c *cc1) {
	if c.Action.Kind != actions.Compile {
		return
	}
	if c.SaveTemps || c.Action.Serves == actions.OffloadOpenMP {
		c.For(c.InputArgs.Peek(opt.SaveTempsEQ), "-disable-llvm-passes")
	}
}

func files(c *cc1) {
	if c.Output.File != nil && c.Output.Type != actions.Dependencies {
		c.WriteOutput("-o")
	}
	switch language := c.input.Type; {
	case c.Args.Has(opt.VerifyPch) && language == actions.PCH:
	case language == actions.CXXModule:
		c.Add("-x", actions.CXX.String())
	case language == actions.PPCXXModule:
		c.Add("-x", actions.PPCXX.String())
	default:
		c.Add("-x", language.String())
	}
	c.ReadInput(c.input)
}

func stackUsage(c *cc1) {
	a := c.Args.Last(opt.FstackUsage)
	if a == nil {
		return
	}
	name := rawpath.Base(c.input.Source)
	if output := c.Args.Last(opt.LowerO); output != nil {
		name = output.Value()
	}
	c.For(a, "-stack-usage-file")
	c.WriteAside(a, "", jobs.File{Name: rawpath.WithExt(name, ".su")})
}

func timeTrace(c *cc1) {
	a := c.Args.Peek(opt.FtimeTrace, opt.FtimeTraceEQ)
	// At first only an output without an offloading prefix in its name had a trace.
	prefixed := c.onDevice() || c.Action.Serves != actions.NoOffload && !c.IsResult
	if a == nil || c.Output.File == nil || prefixed && !c.Has(release.DeviceTimeTraces) {
		return
	}
	c.Args.Claim(opt.FtimeTrace, opt.FtimeTraceEQ)
	trace, stem := c.Output.File.WithExt(".json"), rawpath.Stem(c.input.Source)
	side := ""
	if c.onDevice() {
		if side = "-" + c.Action.Device.String() + "-" + c.Target.Triple; c.Arch != "" {
			side += "-" + c.Arch
		}
	} else if c.Action.Serves != actions.NoOffload && c.SaveTemps && c.Has(release.DeviceTimeTraces) {
		side = "-host-" + c.Target.Triple
	}
	if side != "" {
		stem += side
		trace = jobs.File{Name: rawpath.Join(rawpath.Dir(c.Args.Peek(opt.LowerO).Value()), stem+".json")}
	}
	switch dumpDir := c.Args.Peek(opt.Dumpdir); {
	case a.Is(opt.FtimeTrace) && dumpDir != nil:
		trace = jobs.File{Name: dumpDir.Value() + stem + ".json"}
	case a.Is(opt.FtimeTrace):
	case !machine.IsDir(c.Machine, a.Value()):
		trace = jobs.File{Name: a.Value()}
	case trace.IsTemp():
		trace.Dir = a.Value()
	default:
		trace.Name = rawpath.Join(a.Value(), rawpath.Base(trace.Name))
	}
	c.WriteAside(a, "-ftime-trace=", trace)
	c.Last(opt.FtimeTraceGranularityEQ)
	c.Last(opt.FtimeTraceVerbose)
}

func remarks(c *cc1) {
	a := codegen.Remarks(c.Args)
	if a == nil {
		return
	}
	format := codegen.RemarksFormat(c.Args)
	c.For(a, "-opt-record-file")
	c.WriteAside(a, "", jobs.File{Name: remarksFile(c, format)})
	valued{opt.FoptimizationRecordPassesEQ, "-opt-record-passes"}.apply(c)
	if format != "" {
		c.For(a, "-opt-record-format", format)
	}
}

func remarksFile(c *cc1, format string) string {
	if a := c.Args.Last(opt.FoptimizationRecordFileEQ); a != nil {
		return a.Value()
	}
	name := ""
	if c.Args.Has(opt.LowerC) || c.Args.Has(opt.S) {
		name = c.Args.Value(opt.LowerO)
	}
	if name == "" {
		if name = rawpath.Stem(c.input.Source); c.onDevice() {
			name = rawpath.WithExt(name, "") + "-" + c.Action.Device.String() + "-" + c.Target.Triple + "-" + c.Action.Arch.Name
		}
	}
	return rawpath.WithExt(name, ".opt."+format)
}

func serializedDiagnostics(c *cc1) {
	if a := c.Args.Last(opt.SerializeDiags); a != nil {
		c.For(a, "-serialize-diagnostic-file")
		c.WriteAside(a, "", jobs.File{Name: a.Value()})
	}
}

func crashDirectory(c *cc1) {
	if a := c.Args.Last(opt.FcrashDiagnosticsDir); a != nil {
		c.For(a, "-mllvm", "-crash-diagnostics-dir="+a.Value())
	}
}

func sourceIdentifier(c *cc1) {
	a := c.Args.Winner(opt.FuniqueSourceFileNames, opt.FnoUniqueSourceFileNames)
	if a == nil {
		return
	}
	if given := c.Args.Last(opt.UniqueSourceFileIdentifierEQ); given != nil {
		c.Render(given)
	} else {
		c.For(a, "-funique-source-file-identifier="+c.input.Source)
	}
}
