// Package pipeline turns a compilation into steps that a person can follow, those inside
// the linker wrapper included. It holds no rule of the planner's: words and reasons come
// from the plans. It starts nothing and writes nothing, so it works without a file system.
package pipeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Pipeline is all the work of one command line.
type Pipeline struct {
	Machine     machine.Machine
	Argv        []string
	Compilation *driver.Compilation
	// Translation, if set, is where Argv comes from.
	Translation *equivalent.Command
	// Steps are in plan order. A wrapper's own steps follow it.
	Steps []*Step
	// Notes say what had to be assumed.
	Notes []string
	// Elapsed is zero unless the pipeline was run.
	Elapsed time.Duration

	names *names
	// translated has the flag behind each of a translation's arguments, by that argument's text.
	translated map[string]*equivalent.Flag
}

// Step is a job, or a part of the linker wrapper's work.
type Step struct {
	ID, Tool, Purpose  string
	Lane, Triple, Arch string
	// Job is nil for work that the wrapper does itself.
	Job             *jobs.Job
	Words           []Word // the program first
	Inputs, Outputs []File
	Needs           []*Step

	// Wrapper is the step that this one is a part of, or nil.
	Wrapper *Step
	Stage   linkplan.Stage
	// DeviceLinks are what a wrapper that was not run would plan, and Err what would stop it.
	DeviceLinks []*driver.Compilation
	Err         error

	// Result is nil unless the step was run.
	Result *Result

	linksNoDevice bool // of a wrapper
}

// Word is an argument in which temporary files have short names.
type Word struct {
	Text   string
	Reason jobs.Reason
}

// File is a file of the pipeline. No two have the same name.
type File struct {
	Name   string
	IsTemp bool
	Kind   string // of an output
}

// Result is what became of a step that ran.
type Result struct {
	// Start and End count from the start of the build.
	Start, End time.Duration
	Err        error
	IsHit      bool  // the cache had it
	Size       int64 // of all outputs
	Glimpse    []string
}

// Record is what a build saw of a job. It is zero for one that did not start.
type Record struct {
	Result  *Result
	TempDir string
	// Wrapped is what a linker wrapper did.
	Wrapped []WrapperStep
}

// The lanes that are not one device's.
const (
	hostLane   = "host"
	SharedLane = "all devices"
)

// New plans a command line. No program is started and none of its files is written.
func New(m machine.Machine, argv []string) *Pipeline {
	p := &Pipeline{Argv: argv, Compilation: driver.Plan(m, argv), Machine: m}
	// A snapshot has warned of the plan's gaps. What else is asked of it only adds detail.
	if snapshot, ok := m.(*machine.Snapshot); ok {
		p.Machine = snapshot.WithWarnings(func(string) {})
	}
	p.Rebuild(func(*jobs.Job) Record { return Record{} })
	return p
}

// Folder is where this process finds the command's own files.
func (p *Pipeline) Folder() workdir.Dir {
	if snapshot, ok := p.Machine.(*machine.Snapshot); ok {
		return workdir.Of(snapshot.LocalDir())
	}
	return workdir.Of(p.Machine.WorkDir())
}

// Rebuild makes the steps anew, with what became of each job.
func (p *Pipeline) Rebuild(recordOf func(*jobs.Job) Record) {
	plan := p.Compilation.Plan
	p.Steps, p.Notes, p.names = nil, nil, newNames(plan)
	for i := range plan.Jobs {
		job := &plan.Jobs[i]
		step, record := p.stepOf(job, strconv.Itoa(i+1)), recordOf(job)
		step.Result = record.Result
		p.Steps = append(p.Steps, step)
		if job.Tool != jobs.LinkerWrapper {
			continue
		}
		if step.Result != nil {
			p.addWrapped(step, p.recorded(job, record))
		} else {
			p.addWrapped(step, p.foresee(step))
		}
	}
	for _, s := range p.Steps {
		s.Purpose = purposeOf(s)
		for i := range s.Outputs {
			s.Outputs[i].Kind = kindOf(s)
		}
	}
	p.connect()
}

func (p *Pipeline) stepOf(job *jobs.Job, id string) *Step {
	s := &Step{ID: id, Tool: toolName(job), Job: job, Triple: job.Triple, Arch: job.Arch, Lane: hostLane}
	switch {
	case job.Tool == jobs.Driver:
		s.Triple, s.Arch = "", ""
	case job.Tool == jobs.Packager, job.Side == jobs.Device && gathers(job.Tool):
		s.Lane, s.Triple, s.Arch = SharedLane, "", ""
	case job.Side == jobs.Device:
		s.Lane = deviceLane(job.Triple, job.Arch)
	default:
		s.Arch = ""
	}
	s.Words = append(s.Words, Word{job.Program.Text, job.Program.Reason})
	for _, w := range job.Args {
		s.Words = append(s.Words, Word{jobs.Namer(p.names.path).Text(w), w.Reason})
	}
	s.Inputs, s.Outputs = p.names.files(job.Inputs), p.names.files(job.Outputs)
	return s
}

// gathers holds for the tools that put the code of several architectures into one file.
func gathers(tool jobs.Tool) bool {
	return tool == jobs.FatBinary || tool == jobs.Bundler || tool == jobs.LinkerWrapper
}

func deviceLane(target, arch string) string {
	return cmp.Or(arch, triple.Parse(target).ArchName+" device")
}

func toolName(job *jobs.Job) string {
	if job.Tool == jobs.Linker && strings.HasSuffix(job.Program.Text, "lld") {
		return "lld"
	}
	return job.Tool.String()
}

// connect finds who writes each input. Within a wrapper, the files from outside come through it.
func (p *Pipeline) connect() {
	writers := map[string]*Step{}
	for _, s := range p.Steps {
		for _, file := range s.Inputs {
			writer := writers[file.Name]
			if s.Wrapper != nil && (writer == nil || writer.Wrapper != s.Wrapper) {
				writer = s.Wrapper
			}
			if writer != nil && !slices.Contains(s.Needs, writer) {
				s.Needs = append(s.Needs, writer)
			}
		}
		if s.Wrapper != nil && len(s.Needs) == 0 {
			s.Needs = []*Step{s.Wrapper}
		}
		for _, file := range s.Outputs {
			writers[file.Name] = s
		}
	}
}

// Lanes lists the host's lane, the shared one, then the devices': sm_90 before sm_100.
func (p *Pipeline) Lanes() []string {
	var lanes []string
	for _, s := range p.Steps {
		if !slices.Contains(lanes, s.Lane) {
			lanes = append(lanes, s.Lane)
		}
	}
	rank := func(lane string) int { return slices.Index([]string{SharedLane, hostLane}, lane) }
	slices.SortFunc(lanes, func(a, b string) int {
		return cmp.Or(rank(b)-rank(a), cmp.Compare(a[0], b[0]), len(a)-len(b), cmp.Compare(a, b))
	})
	return lanes
}

// Has reports whether the step's command has the word.
func (s *Step) Has(text string) bool {
	return slices.ContainsFunc(s.Words, func(w Word) bool { return w.Text == text })
}

// SideInputs returns the names of those that are of one of the kinds.
func (s *Step) SideInputs(kinds ...jobs.InputKind) (names []string) {
	if s.Job == nil {
		return nil
	}
	for _, in := range s.Job.SideInputs {
		if slices.Contains(kinds, in.Kind) {
			names = append(names, in.Name)
		}
	}
	return names
}

// Links reports whether the step has -l for the library.
func (s *Step) Links(library string) bool {
	return slices.Contains(s.SideInputs(jobs.Library), library)
}

// Is reports whether the step runs one of the tools.
func (s *Step) Is(tools ...jobs.Tool) bool { return s.Job != nil && slices.Contains(tools, s.Job.Tool) }

// OnDevice reports whether the step makes code for one device.
func (s *Step) OnDevice() bool { return s.Lane != hostLane && s.Lane != SharedLane }

// OnNVIDIA reports whether that device is a GPU of NVIDIA's.
func (s *Step) OnNVIDIA() bool { return triple.Parse(s.Triple).Arch == triple.NVPTX64 }

// OnGPU reports whether the step makes code for a GPU.
func (s *Step) OnGPU() bool { return triple.Parse(s.Triple).IsGPU() }

// Target words what the step works for.
func (s *Step) Target() string {
	text := s.Lane
	if s.Lane == hostLane || s.OnDevice() && s.Arch == "" {
		text = "the " + text
	}
	if s.Triple != "" {
		text += " (" + s.Triple + ")"
	}
	return text
}

// Title names the step in a sentence.
func (s *Step) Title() string { return "step " + s.ID + " (" + s.Tool + ", " + s.Lane + ")" }

// Phrases groups the step's words into flags with their values.
func (s *Step) Phrases() []Word {
	var list []Word
	for i := 0; i < len(s.Words); i++ {
		w := Word{prose.Quote(s.Words[i].Text), s.Words[i].Reason}
		if i > 0 && i+1 < len(s.Words) && takes(s.Words[i], s.Words[i+1]) {
			i++
			w = Word{w.Text + " " + prose.Quote(s.Words[i].Text), s.Words[i].Reason}
		}
		list = append(list, w)
	}
	return list
}

// takes guesses whether a word is the value of the one before. No table has the options
// of every tool, but a flag and its value are put there for the same reason.
func takes(flag, value Word) bool {
	text := flag.Text
	switch {
	case text == "-mllvm", text == "-target-feature", text == "-aux-target-feature", text == "-target-cpu", text == "-triple", text == "-o":
		return true
	case !strings.HasPrefix(text, "-"), strings.Contains(text, "="), strings.HasPrefix(value.Text, "-"), flag.Reason != value.Reason:
		return false
	}
	isLibrary := len(text) > 2 && (text[1] == 'l' || text[1] == 'L')
	return !isLibrary && !strings.HasSuffix(value.Text, ".o")
}

// Because finishes the sentence "it is there because".
func Because(r jobs.Reason) string {
	if r.Cause == jobs.Argument && r.Detail != "" {
		return r.String() + ": " + r.Detail
	}
	return cmp.Or(r.String(), "clang always passes it")
}
