package spirv

import (
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// OpenMP is the toolchain of -fopenmp-targets=spirv64-intel. LLVM's back end writes its SPIR-V.
type OpenMP struct{ device }

// NewOpenMP makes the toolchain.
func NewOpenMP(c *toolchain.Context, triple toolchain.Triple) *OpenMP {
	return &OpenMP{newDevice(c, triple, nil)}
}

// Assembler implements toolchain.ToolChain.
func (*OpenMP) Assembler() toolchain.Tool { return assembler{} }

// Linker implements toolchain.ToolChain. A device of this kind is linked by the wrapper.
func (*OpenMP) Linker() toolchain.Tool { return nil }

// AddTargetOptions implements toolchain.ToolChain.
func (*OpenMP) AddTargetOptions(c *toolchain.Command) {
	if c.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) {
		codegen.AddOpenMPRuntime(c, "libomptarget-spirv.bc", opt.LibomptargetSpirvBcPathEQ, "spirv")
	}
}

// assembler is spirv-as, for SPIR-V that was kept as text.
type assembler struct{}

func (assembler) Name() string { return "SPIR-V::Assembler" }

func (assembler) ConstructJob(c *toolchain.Command) {
	c.Args.Claim(opt.FltoEQ, opt.FnoLto)
	c.ReadInput(c.Inputs[0])
	c.WriteOutput("-o")
	c.Finish(jobs.Assembler, "spirv-as", codegen.VersionedProgram(c, "spirv-as"), jobs.NoResponseFile)
}
