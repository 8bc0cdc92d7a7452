package pipeline

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

func (s *Step) hasPrefix(prefix string) bool {
	return slices.ContainsFunc(s.Words, func(w Word) bool { return strings.HasPrefix(w.Text, prefix) })
}

// purposeOf says in one sentence why a step exists.
func purposeOf(s *Step) string {
	if s.Job == nil && s.Wrapper == nil {
		return "Runs a program that gdriver does not know."
	} else if s.Job == nil {
		return wrapperPurpose(s.Stage)
	}
	switch s.Job.Tool {
	case jobs.Compiler:
		return compilerPurpose(s)
	case jobs.Ptxas:
		if s.Has("-c") {
			return "Turns PTX into this GPU's machine code, leaving calls to other files for the device link."
		}
		return "Turns PTX into the machine code of this one kind of GPU."
	case jobs.FatBinary:
		return "Packs the code for every architecture into one file, from which the CUDA runtime picks."
	case jobs.Packager:
		return "Labels each piece of device code with its target, so that it can be linked later."
	case jobs.Bundler:
		return bundlerPurpose(s)
	case jobs.NVLink:
		return "Links this GPU's code from all files, which resolves the calls between them."
	case jobs.Linker:
		return linkerPurpose(s)
	case jobs.LinkerWrapper:
		if s.Job.OutputType == jobs.TypeFatBinary {
			return "Finishes this file's device code now, since without -fgpu-rdc it needs no other file."
		}
		if s.linksNoDevice {
			return "Scans the inputs for device code that is not linked yet; with none, only the linker runs."
		}
		return "Scans the inputs for device code that is not linked yet, links and embeds it, and runs the linker."
	case jobs.Driver:
		return "Wraps the bundle in a host object, so that the host linker can put it into the program."
	case jobs.LLVMLink:
		return "Merges bitcode files into one, so that code can be generated for all of it at once."
	case jobs.Translator:
		return "Turns bitcode into SPIR-V, which the GPU's runtime compiles when it loads it."
	case jobs.Optimizer:
		return "Rewrites in the bitcode what HIP has and SPIR-V cannot express."
	case jobs.Archiver:
		return "Collects the objects into a static library."
	case jobs.Objcopy:
		return "Rewrites the object's sections, to take out what later steps must not see."
	default:
		return "Turns assembly text into an object file."
	}
}

func wrapperPurpose(stage linkplan.Stage) string {
	switch stage {
	case linkplan.Extract:
		return "Copies this device's code out of the inputs, as its linker cannot read host files."
	case linkplan.Register:
		return "Writes a host object that holds the device code and hands it to the runtime at start-up."
	default:
		return "Writes the packed device code to the file that was asked for."
	}
}

func compilerPurpose(s *Step) string {
	switch {
	case s.Has("-E"):
		return "Expands includes and macros, which differ between the host and each device."
	case s.Has("-fsyntax-only"):
		return "Checks the source as this target sees it, and writes nothing."
	case s.Has("-emit-pch"), s.hasPrefix("-emit-module"), s.hasPrefix("-emit-header"):
		return "Parses the file once and stores the result for other compiles to load."
	case s.OnDevice() || s.OnGPU():
		return deviceCompilerPurpose(s)
	case s.Has("-fcuda-include-gpubinary"):
		return "Compiles the host code, embeds the finished GPU code, and adds the calls that register it."
	case s.hasPrefix("-fembed-offload-object="):
		return "Compiles the host code and stores the unlinked device code in a section of the object."
	case s.Has("-emit-llvm-bc") && s.hasPrefix("--offload-targets="):
		return "Compiles the host code to bitcode first, which tells each device what regions to compile."
	case s.Has("-emit-llvm-bc") && s.hasPrefix("-flto"):
		return "Compiles the host code to bitcode, leaving optimisation across files to the link."
	case s.Has("-aux-triple"):
		return "Compiles the host code, in which each kernel is only a stub that launches it."
	}
	return "Compiles the host code to " + kindOf(s) + "."
}

func deviceCompilerPurpose(s *Step) string {
	what := "the kernels and device functions"
	switch {
	case s.Has("ir"):
		what = "the device's bitcode"
	case s.Has("-fopenmp-is-target-device"):
		what = "the target regions"
	}
	switch kind := kindOf(s); kind {
	case "PTX":
		return "Compiles " + what + " to PTX, NVIDIA's portable assembly language."
	case "bitcode":
		return "Compiles " + what + " to bitcode; machine code is made in a later step."
	case "object":
		return "Compiles " + what + " to this device's machine code."
	default:
		return "Compiles " + what + " to " + kind + "."
	}
}

func bundlerPurpose(s *Step) string {
	switch {
	case s.Has("-unbundle"):
		return "Splits an input into its host part and a part for each architecture."
	case s.Lane == SharedLane:
		return "Packs the code for every architecture into one file, from which the HIP runtime picks."
	}
	return "Joins the host's output and the devices' into one file, as the build expects only one."
}

func linkerPurpose(s *Step) string {
	switch {
	case s.OnGPU():
		return "Links this GPU's code into a code object, the shared library that the runtime loads."
	case s.OnDevice():
		return "Links the device code into a shared library, which the OpenMP runtime loads."
	}
	return "Links the host objects and libraries into the " + kindOf(s) + "."
}

// kindOf says what a step's outputs are.
func kindOf(s *Step) string {
	if s.Job == nil && s.Wrapper == nil {
		return "file"
	} else if s.Job == nil {
		return [...]string{linkplan.Extract: "device code", linkplan.Pack: "fat binary", linkplan.Register: "object"}[s.Stage]
	}
	return s.Job.OutputType.String()
}
