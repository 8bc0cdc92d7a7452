package pipeline

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

// wrapperRun is what the wrapper did, or will do.
type wrapperRun struct {
	steps []WrapperStep
	// files maps the paths that the wrapper saw to the pipeline's files.
	files map[string]File
}

// WrapperStep is one thing that a wrapper does, with the paths that it uses.
type WrapperStep struct {
	Stage        linkplan.Stage
	Triple, Arch string
	// Job and Argv are nil for the wrapper's own work.
	Job             *jobs.Job
	Argv            []string
	Inputs, Outputs []string
	Result          *Result
}

func (p *Pipeline) recorded(wrapper *jobs.Job, record Record) wrapperRun {
	run := wrapperRun{steps: record.Wrapped, files: map[string]File{}}
	for _, file := range slices.Concat(wrapper.Inputs, wrapper.Outputs) {
		run.files[jobs.InDir(record.TempDir, 0).Path(file)] = p.names.file(file)
	}
	return run
}

// with gives foreseen steps the results of those that ran. A wrapper that fails records none
// of the steps that it has not reached.
func (run wrapperRun) with(ran []WrapperStep) wrapperRun {
	for _, done := range ran {
		at := slices.IndexFunc(run.steps, func(s WrapperStep) bool {
			return s.Result == nil && s.Stage == done.Stage && s.Triple == done.Triple && s.Arch == done.Arch && (s.Job == nil) == (done.Job == nil)
		})
		if at >= 0 {
			run.steps[at].Result = done.Result
		} else {
			run.steps = append(run.steps, done)
		}
	}
	return run
}

// addWrapped adds a wrapper's steps. The scan is the wrapper's step itself.
func (p *Pipeline) addWrapped(wrapper *Step, run wrapperRun) {
	steps := slices.DeleteFunc(run.steps, func(s WrapperStep) bool { return s.Stage == linkplan.Scanning })
	// Device links run at once, and end in any order.
	slices.SortStableFunc(steps, func(a, b WrapperStep) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(a.Triple, b.Triple), cmp.Compare(a.Arch, b.Arch))
	})
	for _, s := range steps {
		for _, name := range s.Outputs {
			if _, known := run.files[name]; !known && path.IsAbs(name) {
				run.files[name] = p.names.fromWrapper(name)
			}
		}
	}
	wrapper.linksNoDevice = len(steps) > 0 && steps[0].Stage == linkplan.HostLink
	rename := run.renamer()
	for i, from := range steps {
		s := run.stepOf(from, wrapper)
		s.ID = wrapper.ID + "." + strconv.Itoa(i+1)
		if from.Job != nil {
			reasons := passedOn(wrapper, from.Triple)
			s.Words = make([]Word, 0, len(from.Argv))
			for n, w := range append([]jobs.Word{from.Job.Program}, from.Job.Args...) {
				text := rename.Replace(from.Argv[n])
				s.Words = append(s.Words, Word{text, reasons.trace(text, w.Reason, s)})
			}
		}
		p.Steps = append(p.Steps, s)
	}
}

func (run wrapperRun) stepOf(from WrapperStep, wrapper *Step) *Step {
	s := &Step{Wrapper: wrapper, Stage: from.Stage, Job: from.Job, Result: from.Result, Tool: from.Stage.String()}
	s.Inputs, s.Outputs = run.filesOf(from.Inputs), run.filesOf(from.Outputs)
	if from.Job != nil {
		s.Tool = toolName(from.Job)
	}
	switch from.Stage {
	case linkplan.Extract, linkplan.DeviceLink:
		s.Lane, s.Triple, s.Arch = deviceLane(from.Triple, from.Arch), from.Triple, from.Arch
	case linkplan.Pack:
		s.Lane = SharedLane
	default:
		s.Lane, s.Triple = hostLane, wrapper.Triple
	}
	if from.Stage == linkplan.HostLink && s.Is(jobs.Linker) {
		s.Inputs = append(s.Inputs, wrapper.Inputs...)
	}
	return s
}

func (run wrapperRun) filesOf(paths []string) []File {
	return distinctFiles(paths, func(name string) File { return cmp.Or(run.files[name], File{Name: name}) })
}

// renamer tries long paths first, as one may start another.
func (run wrapperRun) renamer() *strings.Replacer {
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(run.files), func(a, b string) int { return len(b) - len(a) }) {
		if run.files[name].path() != name {
			pairs = append(pairs, name, run.files[name].path())
		}
	}
	return strings.NewReplacer(pairs...)
}

// reasons maps what the driver hands the wrapper to why it does.
type reasons map[string]jobs.Reason

// passedOn returns the words for a device's triple, or with none those for the host link.
func passedOn(wrapper *Step, triple string) reasons {
	all := reasons{}
	for _, w := range wrapper.Words[1:] {
		switch option, value, _ := strings.Cut(w.Text, "="); option {
		case "--device-compiler", "--device-linker", "--should-extract":
			if triple != "" {
				all[strings.TrimPrefix(value, triple+"=")] = w.Reason
			}
		case "--linker-path":
			all[value] = w.Reason
		default:
			if _, seen := all[w.Text]; !seen && (triple == "" || option == "--cuda-path" || w.Reason.Cause == jobs.Argument) {
				all[w.Text] = w.Reason
			}
		}
	}
	return all
}

// trace follows a word back through the wrapper. A device link is planned from a command
// line of the wrapper's making, whose arguments are not the user's.
func (all reasons) trace(text string, own jobs.Reason, s *Step) jobs.Reason {
	if reason, ok := all[text]; ok && s.Stage == linkplan.HostLink {
		return reason
	}
	detail := stageReasons[s.Stage]
	if own.Cause == jobs.Argument {
		root := own.Arg.Root()
		for _, key := range [...]string{root.String(), root.Value()} {
			if reason, ok := all[key]; ok && key != "" {
				return reason
			}
		}
		detail = "the linker wrapper asks for " + root.String() + " in this device link"
	} else if own.Detail != "" {
		return own
	}
	switch {
	case text == "-o", slices.ContainsFunc(s.Outputs, func(f File) bool { return f.IsTemp && strings.HasSuffix(text, f.path()) }):
		detail = "the linker wrapper hands this file to its next step"
	case strings.Contains(text, TempFolder):
		detail = "an earlier step within the linker wrapper writes it"
	}
	return jobs.Reason{Cause: jobs.Pipeline, Detail: detail}
}

// stageReasons are for the words that the wrapper writes itself.
var stageReasons = [...]string{
	linkplan.DeviceLink: "the linker wrapper links each device's code by itself",
	linkplan.Pack:       "the linker wrapper packs the linked code in the form that the GPU's runtime loads",
	linkplan.HostLink:   "the linker wrapper passes it to the host's linker",
}
