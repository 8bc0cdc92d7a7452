package toolchain

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
)

// complete states what follows from the job's tool and action, not from one of its words.
func (c *Command) complete() {
	job := &c.Job
	job.Dir = c.Machine.WorkDir()
	// A snapshot records what the driver reads, not what its jobs would.
	if !c.Machine.AssumesInputs() {
		declare.Environment(job, c.Machine.LookupEnv)
	}
	c.supplyDependencyLists()
	if job.OutputType == jobs.TypeNone {
		job.OutputType = c.outputType()
	}
	if job.OutputType == jobs.TypeObject && c.Triple.Arch == SPIRV64 && job.Tool != jobs.Driver || c.Action.Type == actions.Image && job.Tool == jobs.Compiler {
		job.OutputType = jobs.TypeSPIRV
	}
	if job.OutputType == jobs.TypeAssembly && c.Triple.IsNVPTX() {
		job.OutputType = jobs.TypePTX
	}
	// Microsoft's linker has options of its own, and its tool declares their files.
	if job.Tool == jobs.Linker && (!c.Triple.IsMSVC() || c.LinksAsGNU) || job.Tool == jobs.NVLink || job.Tool == jobs.LLVMLink {
		declare.Link(job, job.Args)
	}
}

// supplyDependencyLists generates, empty, the lists that passes under -M do not write: a HIP
// device's, or any that -MF sends elsewhere. Clang makes all temporary files beforehand.
func (c *Command) supplyDependencyLists() {
	for _, in := range c.Inputs {
		if in.Type == actions.Dependencies && in.File != nil && in.File.IsTemp() && slices.Contains(c.Job.Inputs, *in.File) &&
			(in.Action.Device == actions.OffloadHIP || c.Args.Peek(opt.MF) != nil) {
			c.Job.Generated = append(c.Job.Generated, jobs.Generated{File: *in.File})
		}
	}
}

func (c *Command) outputType() jobs.OutputType {
	switch tool := c.Job.Tool; {
	case tool == jobs.Ptxas || tool == jobs.NVLink:
		return jobs.TypeCubin
	case tool == jobs.Packager:
		return jobs.TypeOffloadBinary
	case tool == jobs.Archiver:
		return jobs.TypeStaticLibrary
	case tool == jobs.Bundler && len(c.Parts) == 0:
		return jobs.TypeBundle
	case tool == jobs.Linker && c.Triple.IsGPU():
		return jobs.TypeCodeObject
	case tool == jobs.Linker:
		return jobs.TypeProgram
	}
	switch c.Action.Type {
	case actions.Nothing:
		return jobs.TypeNone
	case actions.Dependencies:
		return jobs.TypeDependencies
	case actions.LLVMIR, actions.LTOIR:
		return jobs.TypeIR
	case actions.LLVMBC, actions.LTOBC:
		return jobs.TypeBitcode
	case actions.Object:
		return jobs.TypeObject
	case actions.CUDAFatbin, actions.HIPFatbin:
		return jobs.TypeFatBinary
	case actions.AST, actions.ModuleFile, actions.HeaderUnit, actions.Plist, actions.PCH:
		return jobs.TypeCompilerData
	case actions.PPAsm:
		if c.Action.Kind != actions.Preprocess {
			return jobs.TypeAssembly
		}
	default:
	}
	return jobs.TypePreprocessed
}
