package pipeline

import (
	"slices"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

// Step is a job, or a part of the linker wrapper's work.
type Step struct {
	ID, Tool, Purpose  string
	Lane, Triple, Arch string
	// Job is nil for work that the wrapper does itself.
	Job             *jobs.Job
	Words           []Word // the program first
	Inputs, Outputs []File
	Needs           []*Step
	// Source is the one input of the command that the step goes back to, or "".
	Source string

	// OnlyWith names the arguments without which there is no such step, and ReachedBy those
	// that its command depends on. Experiment fills them.
	OnlyWith, ReachedBy []string

	// Wrapper is the step that this one is a part of, or nil.
	Wrapper *Step
	Stage   linkplan.Stage
	// DeviceLinks are what a wrapper that was not run would plan, and Err what would stop it.
	DeviceLinks []*driver.Compilation
	Err         error

	// Result is nil unless the step was run.
	Result *Result

	linksNoDevice bool // of a wrapper
	flags         []Flag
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
func (s *Step) OnNVIDIA() bool { return triple.Parse(s.Triple).IsNVPTX() }

// OnGPU reports whether the step makes code for a GPU.
func (s *Step) OnGPU() bool { return triple.OfAnyGPU(triple.Parse(s.Triple)) }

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

// Flow shows what goes in and what comes out.
func (s *Step) Flow() string {
	text := ListFiles(s.Inputs) + " -> " + ListFiles(s.Outputs)
	switch {
	case len(s.Outputs) == 0:
		return text
	case s.Outputs[0].IsTemp || s.Outputs[0].Name == "-":
		return text + " (" + s.Outputs[0].Kind + ")"
	}
	return text + " (" + s.Outputs[0].Kind + ", kept)"
}

// Title names the step in a sentence.
func (s *Step) Title() string { return "step " + s.ID + " (" + s.Tool + ", " + s.Lane + ")" }
