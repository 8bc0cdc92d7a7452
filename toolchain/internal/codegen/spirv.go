package codegen

import (
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

// This file holds the jobs that turn bitcode into SPIR-V.

// Beside returns a temporary file for a job on the way to the command's output.
func Beside(c *toolchain.Command, suffix, ext string) jobs.File {
	output := *c.Output.File
	if !output.IsTemp() {
		if c.SaveTemps {
			return jobs.File{Name: rawpath.Stem(output.Name) + suffix + ext}
		}
		return c.Temp(rawpath.Stem(output.Name)+suffix, ext)
	}
	file := c.Temp(output.Name, ext)
	file.Parent, file.Infix = output.Temp, suffix
	return file
}

// Translate ends a command of the translator's, which has its options already.
func Translate(c *toolchain.Command, input jobs.File, name string) {
	c.Read("", input, "")
	c.WriteOutput("-o")
	c.Job.OutputType = jobs.TypeSPIRV
	c.Finish(jobs.Translator, name, VersionedProgram(c, "llvm-spirv"), jobs.NoResponseFile)
}

// VersionedProgram prefers the name under which distributions install a tool for this release of LLVM.
func VersionedProgram(c *toolchain.Command, name string) jobs.Word {
	if program := c.Program(name + "-" + c.Release.Number().String()); machine.CanExecute(c.Machine, program.Text) {
		return program
	}
	return c.Program(name)
}
