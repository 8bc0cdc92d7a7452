package hip

import (
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds amdgcnspirv: SPIR-V for any AMD GPU, which the runtime compiles when it loads it.

func addSPIRVOptions(c *toolchain.Command) {
	const reason = "the runtime optimises this code, once it knows the GPU"
	unoptimised := "-disable-llvm-optzns"
	if !c.Has(release.SPIRVBackend) {
		codegen.HideSymbols(c)
		unoptimised = "-disable-llvm-passes"
	}
	c.Because(toolchain.Rule("the runtime needs the compile's options, to repeat them"), "-fembed-bitcode=marker")
	if !c.Args.Has(opt.DisableLlvmPasses) {
		c.Because(toolchain.Rule(reason), unoptimised)
	}
}

func linkSPIRV(c *toolchain.Command) {
	merged := MergeBitcode(c, "-linked", linkerName)
	if !c.Args.Enabled(opt.UseSpirvBackend, opt.NoUseSpirvBackend, c.Has(release.SPIRVBackend)) {
		c.Rule("AMD's runtime turns this SPIR-V back into bitcode, and needs all that the bitcode held")
		c.Add("--spirv-max-version=1.6", "--spirv-ext=+all", "--spirv-allow-unknown-intrinsics", "--spirv-lower-const-expr",
			"--spirv-preserve-auxdata", "--spirv-debug-info-version=nonsemantic-shader-200")
		codegen.Translate(c, merged, linkerName)
		return
	}
	c.Rule("LLVM's own back end writes the SPIR-V")
	c.For(c.Args.Peek(opt.UseSpirvBackend), "-cc1", "-triple="+c.Triple.String(), "-emit-obj", "-disable-llvm-optzns")
	c.Read("", merged, "")
	c.WriteOutput("-o")
	c.Finish(jobs.Compiler, linkerName, jobs.Word{Text: c.Executable, Reason: toolchain.Setting("clang runs itself for this step")}, jobs.NoResponseFile)
}

// MergeBitcode adds a job that links the command's inputs into one module, and returns that.
func MergeBitcode(c *toolchain.Command, suffix, name string) jobs.File {
	merged, link := codegen.Beside(c, suffix, ".bc"), c.Fork()
	link.Rule("SPIR-V is made of one module of bitcode")
	link.Add("-o")
	link.Write("", merged)
	addInputsAndArchives(link)
	link.Job.OutputType = jobs.TypeBitcode
	link.Finish(jobs.LLVMLink, name, c.Program("llvm-link"), jobs.NoResponseFile)
	return merged
}
