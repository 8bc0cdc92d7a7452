// Package joblog owns plans as text: the output of any clang's -###, read back into
// jobs, and rewritten so that it is the same on every machine. It knows a job only by
// its words, so that clang's plans and gdriver's are judged alike. It must not import
// the planner.
package joblog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/jobs"
)

// Job is one command of a plan.
type Job struct {
	Argv []string
	// Tool is a name of jobs.Tool, or the program's name for one that gdriver does not know.
	Tool string
	Side jobs.Side
	Arch string
	// Source is the file that the job's code comes from, if there is just one.
	Source  string
	Outputs []string
	// Inputs are the files that earlier jobs of the plan wrote.
	Inputs []Input
}

// Input is a file, and the index of the job that wrote it.
type Input struct {
	Path   string
	Writer int
}

// Label names the job as a script would select it, such as "ptxas:device:sm_80".
func (j *Job) Label() string {
	return strings.TrimSuffix(j.Tool+":"+j.Side.String()+":"+j.Arch, ":")
}

// Describe works out what each command does, and which reads the output of which.
func Describe(commands [][]string) []Job {
	list := make([]Job, len(commands))
	writers := map[string]int{}
	for i, argv := range commands {
		job := &list[i]
		job.Argv, job.Tool = argv, toolOf(argv)
		job.Source = job.Value("-main-file-name")
		job.findFiles(writers)
		job.place()
		job.inherit(list)
		for _, output := range job.Outputs {
			writers[output] = i
		}
	}
	return list
}

func toolOf(argv []string) string {
	if len(argv) > 1 && (argv[1] == "-cc1" || argv[1] == "-cc1as") {
		return argv[1][1:]
	}
	name := strings.TrimRight(programName(argv[0]), "-.0123456789")
	for _, known := range [...]struct {
		ending string
		tool   jobs.Tool
	}{
		{"linker-wrapper", jobs.LinkerWrapper}, {"nvlink-wrapper", jobs.NVLink}, {"nvlink", jobs.NVLink},
		{"offload-packager", jobs.Packager}, {"offload-binary", jobs.Packager}, {"offload-bundler", jobs.Bundler},
		{"llvm-link", jobs.LLVMLink}, {"llvm-spirv", jobs.Translator}, {"objcopy", jobs.Objcopy}, {"ar", jobs.Archiver}, {"as", jobs.Assembler},
		{"ld", jobs.Linker}, {"lld", jobs.Linker}, {"clang", jobs.Driver}, {"clang++", jobs.Driver},
	} {
		if name == known.ending || strings.HasSuffix(name, "-"+known.ending) {
			return known.tool.String()
		}
	}
	// --ld-path= can give a linker any name.
	if name == "link" || name == "lld-link" || strings.HasPrefix(name, "ld.") || strings.Contains(name, "-ld.") || slices.Contains(argv, "--eh-frame-hdr") {
		return jobs.Linker.String()
	}
	return cmp.Or(name, "job")
}

// ToolNamed returns the tool that a job's Tool names, if gdriver knows it.
func ToolNamed(name string) (jobs.Tool, bool) {
	for tool := jobs.Compiler; tool <= jobs.Optimizer; tool++ {
		if name == tool.String() {
			return tool, true
		}
	}
	return 0, false
}

func isTool(name string) bool {
	_, ok := ToolNamed(name)
	return ok
}

// programName takes a path of any system.
func programName(program string) string {
	return strings.TrimSuffix(program[strings.LastIndexAny(program, `/\`)+1:], ".exe")
}

// Value returns the word after a flag, or with a final "=" the rest of the flag's word.
func (j *Job) Value(flag string) string {
	for i, word := range j.Argv {
		if rest, ok := strings.CutPrefix(word, flag); ok && strings.HasSuffix(flag, "=") {
			return rest
		} else if word == flag && i+1 < len(j.Argv) {
			return j.Argv[i+1]
		}
	}
	return ""
}

func (j *Job) has(flags ...string) bool {
	return slices.ContainsFunc(j.Argv, func(word string) bool { return slices.Contains(flags, word) })
}

func (j *Job) findFiles(writers map[string]int) {
	for i := 1; i < len(j.Argv); i++ {
		word := j.Argv[i]
		name, value, _ := strings.Cut(word, "=")
		switch {
		case j.precedesOutput(i):
			i++
			j.Outputs = append(j.Outputs, j.Argv[i])
		case name == "-output":
			j.Outputs = append(j.Outputs, value)
		case strings.HasPrefix(word, "-out:"):
			j.Outputs = append(j.Outputs, word[len("-out:"):])
		case name == "-outputs":
			j.Outputs = append(j.Outputs, strings.Split(value, ",")...)
		case j.Tool == jobs.Packager.String() && name == "--image" && !j.has("-o"):
			file, _, _ := strings.Cut(strings.TrimPrefix(value, "file="), ",")
			j.Outputs = append(j.Outputs, file)
		default:
			j.noteInputs(word, writers)
		}
	}
}

func (j *Job) precedesOutput(i int) bool {
	switch j.Argv[i] {
	case "-o", "--output-file", "--create":
		return i+1 < len(j.Argv)
	case "rcsD":
		return i+1 < len(j.Argv) && j.Tool == jobs.Archiver.String()
	}
	return false
}

// noteInputs finds files as whole words and within words such as "kind=elf,file=a.o".
func (j *Job) noteInputs(word string, writers map[string]int) {
	const longestPath = 4096
	for rest, more := word, word != "-" && len(writers) > 0; more; _, rest, more = strings.Cut(rest, "=") {
		// A name may have commas of its own.
		for end := range min(len(rest), longestPath) + 1 {
			if end < len(rest) && rest[end] != ',' {
				continue
			}
			if writer, ok := writers[rest[:end]]; ok && !slices.Contains(j.Inputs, Input{rest[:end], writer}) {
				j.Inputs = append(j.Inputs, Input{rest[:end], writer})
			}
		}
	}
}

// place finds the side and the GPU architecture in the job's own words.
func (j *Job) place() {
	target := triple.Parse(cmp.Or(j.Value("-triple"), j.Value("-triple=")))
	isGPU := triple.OfAnyGPU(target)
	device := true
	switch j.Tool {
	case "cc1", "cc1as":
		device = isGPU || j.has("-fcuda-is-device", "-fopenmp-is-target-device", "-fopenmp-is-device")
		if target.IsAMDSPIRV() {
			j.Arch = gpu.AMDSPIRV
		} else if isGPU {
			j.Arch = j.Value("-target-cpu")
		}
	case "ptxas":
		j.Arch = j.Value("--gpu-name")
	case "nvlink":
		j.Arch = j.Value("-arch")
	case "ld":
		if device = j.has("elf64_amdgpu") || strings.HasPrefix(j.Value("-plugin-opt=mcpu="), "gfx"); device {
			j.Arch = j.Value("-plugin-opt=mcpu=")
		}
	case "bundler":
		device = j.Value("-bundle-align=") != "" // only a fat binary is aligned
	case "fatbinary", "packager", "llvm-link", "llvm-spirv", "opt":
	default:
		device = false
	}
	if device {
		j.Side = jobs.Device
	}
}

// inherit takes from the jobs that feed this one what its own words do not say.
func (j *Job) inherit(list []Job) {
	if len(j.Inputs) == 0 {
		return
	}
	first := &list[j.Inputs[0].Writer]
	if j.Tool == "as" || j.Tool == "cc1as" || j.Tool == "llvm-link" || j.Tool == "llvm-spirv" || j.Tool == "opt" {
		j.Side, j.Arch = max(j.Side, first.Side), cmp.Or(j.Arch, first.Arch)
	}
	otherSource := func(in Input) bool { return list[in.Writer].Source != first.Source }
	if j.Source == "" && !slices.ContainsFunc(j.Inputs, otherSource) && !j.IsHostLink() {
		j.Source = first.Source
	}
}

// IsHostLink reports whether the job links the program, through the wrapper or not.
func (j *Job) IsHostLink() bool {
	return j.Side == jobs.Host && (j.Tool == "ld" || j.Tool == "linker-wrapper")
}
