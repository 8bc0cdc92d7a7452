package cuda

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// Assembler is ptxas, which turns PTX into a cubin for one architecture.
type Assembler struct{ toolChain *ToolChain }

// Name implements toolchain.Tool.
func (Assembler) Name() string { return "NVPTX::Assembler" }

// ConstructJob mirrors NVPTX::Assembler.
func (t Assembler) ConstructJob(c *toolchain.Command) {
	c.Expect(8)
	named := c.Args.Last(opt.MarchEQ)
	if named.Value() == "" {
		c.Report(msg.MissingGPUArch, c.Triple.ArchName, "ptxas")
		return
	}
	arch := "unknown"
	if p := gpu.Of(c.Release).Find(named.Value()); p != nil {
		arch = p.Name
	} else if c.Has(release.PtxasGetsAnyName) {
		arch = named.Value()
	}
	t.toolChain.checkVersion(c, arch)
	c.Rule("the target has " + width(c) + "-bit addresses")
	c.Add("-m" + width(c))
	addOptimization(c)
	c.When(opt.LowerV, "-v")
	c.Rule("it is clang's default architecture")
	c.For(named, "--gpu-name", arch)
	cubin := t.toolChain.InputFile(c.Output)
	if !c.Has(release.CubinsAsObjects) && !c.InputArgs.Has(opt.LowerC) {
		cubin = cubin.WithExt(".cubin")
	}
	c.Output.File = &cubin
	c.WriteOutput("--output-file")
	c.ReadInput(c.Inputs[0])
	codegen.Forward(c, declare.NVIDIA, opt.XcudaPtxas)
	c.Rule("the cubin is linked with others later")
	switch c.Action.Model() {
	case actions.OffloadOpenMP:
		c.If(opt.FopenmpRelocatableTarget, opt.FnoopenmpRelocatableTarget, true, "-c")
	case actions.OffloadCUDA:
		c.If(opt.FgpuRdc, opt.FnoGpuRdc, false, "-c")
	default:
		c.Add("-c")
	}
	var program jobs.Word
	if a := c.Args.Last(opt.PtxasPathEQ); a != nil {
		program = jobs.Word{Text: a.Value(), Reason: c.ReasonFor(a)}
	} else {
		program = c.Program("ptxas")
	}
	c.Finish(jobs.Ptxas, "ptxas", program, jobs.OptionsFile)
}

func width(c *toolchain.Command) string {
	if c.Triple.Is32Bit() {
		return "32"
	}
	return "64"
}

func addOptimization(c *toolchain.Command) {
	limit, debug := debugLimit(c.Args)
	switch level := c.Args.Last(opt.OGroup); {
	case limit > toolchain.DebugDirectives:
		c.For(debug, "-g", "--dont-merge-basicblocks", "--return-at-end")
	case level == nil:
		c.Because(toolchain.Rule("without -O clang does not optimise, but ptxas would"), "-O0")
	case level.Is(opt.O0):
		c.For(level, "-O0")
	case level.Is(opt.O4, opt.Ofast) || level.Value() == "3":
		c.For(level, "-O3")
	case level.Value() == "1":
		c.For(level, "-O1")
	default:
		c.For(level, "-O2")
	}
	if limit == toolchain.DebugDirectives {
		c.For(debug, "-lineinfo")
	}
}
