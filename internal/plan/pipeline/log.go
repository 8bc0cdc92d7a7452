package pipeline

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/jobs"
)

// FromLog reads what any clang has printed for -### or -v. A log gives no reasons, and has the
// steps within the linker wrapper only if that printed them. Errors start with the name.
func FromLog(name string, data []byte) (*Pipeline, error) {
	log, err := joblog.ParseMangled(textfile.StripTerminal(textfile.Decode(data)))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	} else if len(log.Jobs) == 0 {
		return nil, errors.New(strings.Join(append([]string{name + ": there are no jobs, as -### or -v prints them"}, log.Diagnostics...), "\n  "))
	}
	p, normal := &Pipeline{log: log}, joblog.NewNormalizer(log.Places()...).Log(log)
	files := map[string]File{}
	for i, job := range log.Jobs {
		s := p.loggedStep(&job)
		for _, input := range job.Inputs {
			s.Inputs = append(s.Inputs, files[input.Path])
		}
		for _, name := range givenFiles(s) {
			if _, isWritten := files[name]; !isWritten && !slices.Contains(job.Outputs, name) {
				s.Inputs = append(s.Inputs, File{Name: name})
			}
		}
		for n, name := range job.Outputs {
			files[name] = File{Name: name}
			if outputs := normal.Jobs[i].Outputs; n < len(outputs) && strings.HasPrefix(outputs[n], joblog.TempName+"/") && hasRandomDigits(name, outputs[n]) {
				files[name] = File{Name: strings.TrimPrefix(outputs[n], joblog.TempName+"/"), IsTemp: true}
			}
			s.Outputs = append(s.Outputs, files[name])
		}
		p.Steps = append(p.Steps, s)
	}
	p.describe()
	return p, nil
}

// hasRandomDigits tells clang's temporary files from what the user has put into the same folder.
func hasRandomDigits(name, normal string) bool {
	return !strings.HasSuffix(name, strings.TrimPrefix(normal, joblog.TempName))
}

func (p *Pipeline) loggedStep(logged *joblog.Job) *Step {
	job := &jobs.Job{Program: jobs.Word{Text: logged.Argv[0]}, Side: logged.Side, Arch: logged.Arch, Triple: logged.Value("-triple")}
	tool, isKnown := joblog.ToolNamed(logged.Tool)
	if job.Tool = tool; job.Triple == "" && len(logged.Inputs) > 0 {
		if earlier := p.Steps[logged.Inputs[0].Writer]; earlier.Arch == job.Arch {
			job.Triple = earlier.Triple
		}
	}
	if slices.Contains(logged.Argv, "--emit-fatbin-only") {
		job.Side, job.Triple = jobs.Device, ""
	}
	s := placed(job, strconv.Itoa(len(p.Steps)+1))
	for _, text := range logged.Argv {
		s.Words = append(s.Words, Word{Text: text})
	}
	if job.OutputType = loggedOutput(s); !isKnown {
		s.Job, s.Tool = nil, logged.Tool
	}
	return s
}

// givenFiles returns a step's source, or the objects that it links beside the toolchain's own.
func givenFiles(s *Step) (names []string) {
	if s.Is(jobs.Compiler, jobs.IntegratedAssembler) {
		return []string{s.Words[len(s.Words)-1].Text}
	}
	for _, f := range s.Flags()[1:] {
		name := f.Words[0].Text
		isOwn := strings.Contains(path.Base(name), "crt") || strings.Contains(name, "clang_rt.")
		if name != "" && name[0] != '-' && !isOwn && slices.Contains([]string{".o", ".obj", ".a", ".s", ".bc"}, path.Ext(name)) {
			names = append(names, name)
		}
	}
	return names
}

// loggedOutputs has the first row that fits a tool, and a word of its command or "".
var loggedOutputs = [...]struct {
	tool jobs.Tool
	word string
	kind jobs.OutputType
}{
	{jobs.Compiler, "-E", jobs.TypePreprocessed},
	{jobs.Compiler, "-Eonly", jobs.TypeDependencies},
	{jobs.Compiler, "-fsyntax-only", jobs.TypeNone},
	{jobs.Compiler, "-emit-llvm", jobs.TypeIR},
	{jobs.Compiler, "-emit-llvm-bc", jobs.TypeBitcode},
	{jobs.Compiler, "-emit-obj", jobs.TypeObject},
	{jobs.Compiler, "-S", jobs.TypeAssembly},
	{jobs.Compiler, "", jobs.TypeCompilerData},
	{jobs.Ptxas, "", jobs.TypeCubin},
	{jobs.NVLink, "", jobs.TypeCubin},
	{jobs.FatBinary, "", jobs.TypeFatBinary},
	{jobs.LLVMLink, "", jobs.TypeBitcode},
	{jobs.Optimizer, "", jobs.TypeBitcode},
	{jobs.Translator, "", jobs.TypeSPIRV},
	{jobs.Packager, "", jobs.TypeOffloadBinary},
	{jobs.Bundler, "-unbundle", jobs.TypeObject},
	{jobs.Bundler, "", jobs.TypeBundle},
	{jobs.Archiver, "", jobs.TypeStaticLibrary},
	{jobs.LinkerWrapper, "--emit-fatbin-only", jobs.TypeFatBinary},
	{jobs.LinkerWrapper, "-r", jobs.TypeObject},
	{jobs.LinkerWrapper, "-shared", jobs.TypeSharedLibrary},
	{jobs.LinkerWrapper, "", jobs.TypeProgram},
	{jobs.Linker, "elf64_amdgpu", jobs.TypeCodeObject},
	{jobs.Linker, "-dll", jobs.TypeSharedLibrary},
	{jobs.Linker, "-r", jobs.TypeObject},
	{jobs.Linker, "-shared", jobs.TypeSharedLibrary},
	{jobs.Linker, "", jobs.TypeProgram},
}

func loggedOutput(s *Step) jobs.OutputType {
	for _, row := range loggedOutputs {
		switch {
		case !s.Is(row.tool), row.word != "" && !s.Has(row.word):
		case row.kind == jobs.TypeAssembly && s.OnNVIDIA():
			return jobs.TypePTX
		default:
			return row.kind
		}
	}
	return jobs.TypeObject
}
