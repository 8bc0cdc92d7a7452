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
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Pipeline is all the work of one command line.
type Pipeline struct {
	// Machine, Argv and Compilation are nil if the steps are from a log.
	Machine     machine.Machine
	Argv        []string
	Compilation *driver.Compilation
	// Translation, if set, is where Argv comes from.
	Translation *equivalent.Command
	// Steps are in plan order. A wrapper's own steps follow it.
	Steps []*Step
	// Notes say what had to be assumed.
	Notes []string
	// Elapsed is zero unless the pipeline was run, and Kernel is empty then.
	Elapsed time.Duration
	Kernel  []Form

	log       *joblog.Log
	folder    workdir.Dir
	names     *names
	arguments []*options.Arg
	// remembering is the machine of the experiments, which ask it the same again and again.
	remembering machine.Machine
	isTried     bool
	// translated has the flag behind each of a translation's arguments, by that argument's text.
	translated map[string]*equivalent.Flag
}

// The lanes that are not one device's.
const (
	hostLane   = "host"
	SharedLane = "all devices"
)

// New plans a command line. No program is started and none of its files is written.
func New(m machine.Machine, argv []string) *Pipeline {
	p := &Pipeline{Argv: argv, Machine: m, folder: workdir.Of(m.WorkDir())}
	// A snapshot has warned of the plan's gaps. What else is asked of it only adds detail.
	if snapshot, ok := m.(*machine.Snapshot); ok {
		p.Machine, p.folder = snapshot.WithWarnings(func(string) {}), workdir.Of(snapshot.LocalDir())
	}
	return p.planOn(m)
}

// Of is New for a command that someone has pasted, and that may be a translation. -### is what
// people reach for, so it comes along.
func Of(m machine.Machine, argv []string, translation *equivalent.Command) *Pipeline {
	p := New(m, slices.DeleteFunc(slices.Clone(argv), func(word string) bool { return word == "-###" }))
	p.Translation = translation
	return p
}

func (p *Pipeline) planOn(m machine.Machine) *Pipeline {
	p.Compilation = driver.Plan(m, p.Argv)
	p.Rebuild(func(*jobs.Job) Record { return Record{} })
	return p
}

// Diagnostics are the driver's, a line each and without its name.
func (p *Pipeline) Diagnostics() []string {
	if p.log != nil {
		return p.log.Diagnostics
	}
	return survey.Diagnostics(p.Compilation)
}

// Folder is where this process finds the command's own files.
func (p *Pipeline) Folder() workdir.Dir { return p.folder }

// Rebuild makes the steps anew, with what became of each job.
func (p *Pipeline) Rebuild(recordOf func(*jobs.Job) Record) {
	plan := p.Compilation.Plan
	p.Steps, p.Notes, p.names, p.isTried = nil, nil, newNames(plan), false
	for i := range plan.Jobs {
		job := &plan.Jobs[i]
		step, record := p.stepOf(job, strconv.Itoa(i+1)), recordOf(job)
		step.Result = record.Result
		p.Steps = append(p.Steps, step)
		switch {
		case job.Tool != jobs.LinkerWrapper:
		case step.Result == nil:
			p.addWrapped(step, p.foresee(step))
		case step.Result.Err != nil:
			p.addWrapped(step, p.foresee(step).with(record.Wrapped))
		default:
			p.addWrapped(step, p.recorded(job, record))
		}
	}
	p.describe()
}

func (p *Pipeline) describe() {
	for _, s := range p.Steps {
		s.Purpose = purposeOf(s)
		for i := range s.Outputs {
			s.Outputs[i].Kind = kindOf(s)
		}
	}
	p.connect()
}

// placed returns a job's step in its lane, still without words and files.
func placed(job *jobs.Job, id string) *Step {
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
	return s
}

func (p *Pipeline) stepOf(job *jobs.Job, id string) *Step {
	s := placed(job, id)
	s.Words = append(make([]Word, 0, 1+len(job.Args)), Word{job.Program.Text, job.Program.Reason})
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
	for _, name := range [...]string{"lld", "lld-link", "link.exe"} {
		if job.Tool == jobs.Linker && strings.HasSuffix(job.Program.Text, name) {
			return name
		}
	}
	return job.Tool.String()
}

// connect finds who writes each input. Within a wrapper, the files from outside come through it.
func (p *Pipeline) connect() {
	writers, lastReader := map[string]*Step{}, map[*Step]*Step{}
	for _, s := range p.Steps {
		var sources []string
		for _, file := range s.Inputs {
			writer := writers[file.Name]
			if s.Wrapper != nil && (writer == nil || writer.Wrapper != s.Wrapper) {
				writer = s.Wrapper
			}
			if writer != nil && lastReader[writer] != s {
				s.Needs, lastReader[writer] = append(s.Needs, writer), s
			} else if writer == nil && !file.IsTemp {
				sources = append(sources, file.Name)
			}
		}
		if s.Wrapper != nil && len(s.Needs) == 0 {
			s.Needs = []*Step{s.Wrapper}
		}
		for _, earlier := range s.Needs {
			sources = append(sources, earlier.Source)
		}
		if sources = slices.Compact(sources); len(sources) == 1 {
			s.Source = sources[0]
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

// Summary counts the steps and names the targets.
func (p *Pipeline) Summary() string {
	hidden := 0
	for _, s := range p.Steps {
		if s.Wrapper != nil {
			hidden++
		}
	}
	text := prose.Count(len(p.Steps)-hidden, "step")
	if p.Translation != nil {
		text = "Clang's equivalent of this " + p.Translation.Compiler + " command has " + text
	}
	if hidden > 0 {
		text += ", and " + strconv.Itoa(hidden) + " more within the linker wrapper"
	}
	lanes := slices.DeleteFunc(p.Lanes(), func(lane string) bool { return lane == SharedLane })
	if len(lanes) > 0 {
		text += ". Targets: " + strings.Join(lanes, ", ")
	}
	if p.Elapsed > 0 {
		text += ". The build took " + prose.Duration(p.Elapsed)
	}
	return text + "."
}
