// Package jobs owns the result of planning, Job and Plan, and the executor that
// runs it. It knows no compiler flags and must not import the planner.
package jobs

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
)

// Tool says what a job does, whatever its program is called.
type Tool uint8

// The tools.
const (
	Compiler            Tool = iota // clang -cc1
	IntegratedAssembler             // clang -cc1as
	Assembler                       // as
	Linker                          // the host linker, or lld for AMDGPU
	Archiver                        // llvm-ar
	Objcopy
	Ptxas
	FatBinary
	NVLink // clang-nvlink-wrapper
	LLVMLink
	Packager // llvm-offload-binary
	Bundler  // clang-offload-bundler
	LinkerWrapper
	Driver     // clang again, as a driver
	Translator // llvm-spirv
	Optimizer  // opt
)

func (t Tool) String() string {
	return [...]string{
		"cc1", "cc1as", "as", "ld", "ar", "objcopy", "ptxas", "fatbinary", "nvlink", "llvm-link",
		"packager", "bundler", "linker-wrapper", "clang", "llvm-spirv", "opt",
	}[t]
}

// IsFrontend reports whether the tool is clang -cc1 or clang -cc1as.
func (t Tool) IsFrontend() bool { return t == Compiler || t == IntegratedAssembler }

// Side says whether a job makes code for the host or for an offload device.
type Side uint8

// The sides.
const (
	Host Side = iota
	Device
)

func (s Side) String() string { return [...]string{"host", "device"}[s] }

// File is a file that a job reads or writes. Files are comparable.
type File struct {
	// Name is the path, or for a temporary file the start of its base name.
	Name string
	// Ext is a temporary file's extension, dot included.
	Ext string
	// Temp numbers the temporary files of a plan from 1. It is 0 for other files.
	Temp int
	// Parent numbers another temporary file whose name, digits included, starts this one's.
	Parent int
	// Infix stands between the parent's digits and this file's.
	Infix string
	// Dir, if set, is the folder of a lasting file that is named after a temporary one.
	Dir string
}

// IsTemp reports whether the file lives only as long as the plan runs.
func (f File) IsTemp() bool { return f.Temp != 0 }

// WithExt returns the file that differs only in its extension, given with its dot.
func (f File) WithExt(ext string) File {
	if f.IsTemp() {
		f.Ext = ext
	} else {
		f.Name = rawpath.WithExt(f.Name, ext)
	}
	return f
}

// Word is one argument: Text, then Path if it names a file.
type Word struct {
	Text   string
	Path   *Path
	Reason Reason
}

// Path is the end of a word that names a file: the file's path, then Suffix.
type Path struct {
	File   File
	Suffix string
}

// Words makes arguments of plain strings that share a reason.
func Words(reason Reason, texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = Word{Text: text, Reason: reason}
	}
	return words
}

// ResponseStyle says how a program takes arguments from a file.
type ResponseStyle uint8

// The styles.
const (
	NoResponseFile ResponseStyle = iota
	AtFile                       // @FILE
	OptionsFile                  // --options-file FILE, as NVIDIA's tools have it
)

// Job is one run of one program.
type Job struct {
	Tool Tool
	// Name is what clang calls the tool when it fails: "linker", "ptxas".
	Name    string
	Program Word
	Args    []Word

	Side   Side
	Triple string
	Arch   string // the GPU architecture, if the job is for one

	// Dir is the folder in which the job runs, and to which its paths are relative.
	// "" is the process's own.
	Dir string
	// Env holds, as NAME=value, the variables that bear on the job's result and are set.
	// They override those that the job inherits.
	Env []string

	Inputs, Outputs []File
	OutputType      OutputType
	// SideInputs are read as well, because of an option or a default of the toolchain.
	SideInputs []SideInput
	// LibraryDirs are a link's -L folders, in order. A linker may know more of its own.
	LibraryDirs []string
	// ReadsHeaders says that the job preprocesses: it reads files that only its source names.
	ReadsHeaders bool
	// SideOutputs are written as well, but no job reads them: dependency files, say.
	SideOutputs []File
	// OutputPrefixes start the paths of further files, which the job names itself and may
	// read again: a module cache, the linker's saved temporaries. A folder ends in a slash.
	OutputPrefixes []string
	// DepFile is the one of Outputs or SideOutputs in which a compile or a link lists what
	// it read, for Make. It is "-" for standard output, and the zero File if there is none.
	DepFile File
	// Generated are inputs that the driver itself writes before the job starts.
	Generated []Generated

	Response ResponseStyle
	// StopsOnFailure skips the job once any job has failed. CUDA and HIP compile a
	// source several times, and would otherwise repeat its errors.
	StopsOnFailure bool
}

// Generated is a text file whose content is known when planning, or a copy of a file.
type Generated struct {
	File    File
	Content []Word // joined without separators
	// CopyOf, if set, is the path of the file that has the content.
	CopyOf string
}

// Plan is a list of jobs in an order in which they can run.
type Plan struct {
	Jobs []Job
}

// Dependencies lists for each job the earlier jobs that must end before it starts:
// those that write a file it uses, and those that read a file it writes.
func (p *Plan) Dependencies() [][]int {
	writer := map[File]int{}
	readers := map[File][]int{}
	all := make([][]int, len(p.Jobs))
	seenBy := make([]int, len(p.Jobs))
	for i := range p.Jobs {
		job := &p.Jobs[i]
		need := func(earlier int) {
			if earlier != i && seenBy[earlier] != i+1 {
				seenBy[earlier] = i + 1
				all[i] = append(all[i], earlier)
			}
		}
		for _, file := range job.Inputs {
			if earlier, ok := writer[file]; ok {
				need(earlier)
			}
			readers[file] = append(readers[file], i)
		}
		for _, files := range [][]File{job.Outputs, job.SideOutputs} {
			for _, file := range files {
				if earlier, ok := writer[file]; ok {
					need(earlier)
				}
				for _, earlier := range readers[file] {
					need(earlier)
				}
				writer[file], readers[file] = i, nil
			}
		}
	}
	return all
}

// Namer gives a temporary file its path.
type Namer func(File) string

// InDir names temporary files as clang does: in dir, with six hexadecimal digits
// before the extension. The digits count up from start.
func InDir(dir string, start uint32) Namer {
	dir = strings.TrimSuffix(dir, "/")
	return func(f File) string {
		path := cmp.Or(strings.TrimSuffix(f.Dir, "/"), dir) + "/" + f.Name
		digits := func(number int) string {
			if number == 0 {
				return ""
			}
			return fmt.Sprintf("-%06x", (start+uint32(number))&0xffffff)
		}
		return path + digits(f.Parent) + f.Infix + digits(f.Temp) + f.Ext
	}
}

// Path returns the path of any file, temporary or not.
func (n Namer) Path(f File) string {
	if f.IsTemp() {
		return n(f)
	}
	return f.Name
}

// Text returns the word as the program receives it.
func (n Namer) Text(w Word) string {
	if w.Path == nil {
		return w.Text
	}
	return w.Text + n.Path(w.Path.File) + w.Path.Suffix
}

// Argv returns the job's program and arguments.
func (j *Job) Argv(n Namer) []string {
	argv := make([]string, 1, 1+len(j.Args))
	argv[0] = j.Program.Text
	for _, word := range j.Args {
		argv = append(argv, n.Text(word))
	}
	return argv
}
