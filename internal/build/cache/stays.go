package cache

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/jobs"
)

// Why a job is not sent to the engine. Each finishes "it runs here, as".
var (
	errQuick       = errors.New("it takes less time than sending it")
	errSearches    = errors.New("it looks for libraries or starts other programs")
	errNoCode      = errors.New("it does not compile a source to code")
	errInodes      = errors.New("its symbols are named after the inode of its source")
	errTimes       = errors.New("it records or checks the times of files")
	errSideInput   = errors.New("it reads a file that its preprocessor does not")
	errSideOutput  = errors.New("it writes a further file")
	errPreloaded   = errors.New("a library is preloaded into its tool")
	errRealPaths   = errors.New("a flag has it record its real paths or its sources")
	errAssembles   = errors.New("its assembly code may read a file")
	errBadSource   = errors.New("its preprocessor fails")
	errNamesWorker = errors.New("its output shows where it ran")
	errOtherFiles  = errors.New("it finds its files by other paths on a worker")
	errTwoStreams  = errors.New("the order of its messages on two streams would be lost")
	errListsTwins  = errors.New("-v would name a folder that is searched under two names")
)

// revealing starts the words with which a worker's output would differ, in a way that no search finds.
var revealing = []string{
	"--compress-debug-sections", "-coverage-", "-fdiagnostics-absolute-paths", "-fembed-bitcode", "-gcodeview", "-gembed-source", "-gsrc-hash=sha",
}

// codeActions are the words with which cc1 makes code.
var codeActions = []string{"-S", "-emit-obj", "-emit-llvm", "-emit-llvm-bc"}

// whyStays returns nil if nothing that shows before a probe keeps the job here.
func (q *request) whyStays() error {
	job := q.Job
	has := func(list []string, starts ...string) bool {
		return slices.ContainsFunc(list, func(word string) bool { return startsWithOne(word, starts...) })
	}
	switch {
	case job.Tool == jobs.NVLink, job.Tool == jobs.LinkerWrapper, job.Tool == jobs.Linker && job.OutputType != jobs.TypeCodeObject:
		return errSearches
	case job.Tool == jobs.Linker && !slices.ContainsFunc(q.inputs, q.isBitcode), job.Tool != jobs.Linker && job.Tool != jobs.Compiler && job.Tool != jobs.Ptxas:
		return errQuick
	case q.traits.has(checksTimes), job.Tool == jobs.Ptxas && q.namesSources():
		return errTimes
	case job.Tool == jobs.Compiler && (!job.ReadsHeaders || !slices.ContainsFunc(q.Argv, isCodeAction)), len(job.Outputs) != 1:
		return errNoCode
	case q.needsInodes(func(string) bool { return false }):
		return errInodes
	case slices.ContainsFunc(job.SideOutputs, func(f jobs.File) bool { return f != job.DepFile || job.Tool != jobs.Compiler }),
		len(job.SideOutputs) == 0 && slices.Contains(q.Argv, "-dependency-file"):
		return errSideOutput
	case q.readsAside():
		return errSideInput
	case has(q.Argv, revealing...):
		return errRealPaths
	case slices.ContainsFunc(q.env, func(setting string) bool {
		return startsWithOne(setting, "LD_PRELOAD=", "LD_AUDIT=") && !strings.HasSuffix(setting, "=")
	}):
		return errPreloaded
	}
	return nil
}

func isCodeAction(word string) bool { return slices.Contains(codeActions, word) }

// deviceLibraries are read as headers are, but only once there is code.
func (q *request) deviceLibraries() (paths []string) {
	for i := 1; i < len(q.Argv); i++ {
		if q.Argv[i-1] == "-mlink-builtin-bitcode" || q.Argv[i-1] == "-mlink-bitcode-file" {
			paths = append(paths, q.Argv[i])
		}
	}
	return paths
}

// readsAside reports whether the job might open a path on the worker, where anything can be.
func (q *request) readsAside() bool {
	for i, word := range q.Argv[1:] {
		if strings.Contains(word, "/") && (q.Argv[i] == "-mllvm" || startsWithOne(word, "-plugin-opt=", "-mllvm=", "--mllvm=")) {
			return true
		}
	}
	libraries := q.deviceLibraries()
	return slices.ContainsFunc(q.Job.SideInputs, func(in jobs.SideInput) bool {
		return in.Kind != jobs.ForcedHeader && (in.Kind != jobs.DataFile || !scratch.In(in.Name) && !slices.Contains(libraries, in.Name))
	})
}

func (q *request) pathOf(in input) string { return q.dir.Path(q.temps.expand(in.name)) }

func (q *request) isBitcode(in input) bool {
	file, err := span.Open(q.pathOf(in))
	if err != nil {
		return false
	}
	defer file.Release()
	return object.Identify(file.Span()) == object.Bitcode
}

// namesSources holds for PTX with debug information.
func (q *request) namesSources() bool {
	return slices.ContainsFunc(q.inputs, func(in input) bool {
		text, err := os.ReadFile(q.pathOf(in))
		return err != nil || bytes.Contains(text, []byte(".file"))
	})
}
