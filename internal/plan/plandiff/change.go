package plandiff

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/plan/joblog"
)

// Change is one difference, with the names of the command's own files taken out, so that
// it is equal for all the commands that it happens to.
type Change struct{ Section, Text string }

// The sections that are no kind of job, in the order in which they are shown.
const (
	OutcomeSection     = "outcome"
	toolkitsSection    = "installations"
	pipelineSection    = "pipeline"
	DiagnosticsSection = "diagnostics"
	textSection        = "text"
)

var generalSections = []string{OutcomeSection, toolkitsSection, pipelineSection, DiagnosticsSection, textSection}

// IsOfFlag holds for a change whose section is a kind of job, and whose text is a mark and a flag.
func (c Change) IsOfFlag() bool { return !slices.Contains(generalSections, c.Section) }

// IsOfPipeline holds for a change whose text is a kind of job and a note, not a mark and a flag.
func (c Change) IsOfPipeline() bool { return c.Section == pipelineSection }

// general lists the changes that belong to no job.
func (d *Diff) general() (list []Change) {
	for _, note := range d.Outcome {
		list = append(list, Change{OutcomeSection, note})
	}
	for _, note := range d.Toolkits {
		list = append(list, Change{toolkitsSection, note})
	}
	for _, edit := range d.Diagnostics {
		list = append(list, Change{DiagnosticsSection, edit.String()})
	}
	for _, edit := range d.Text {
		list = append(list, Change{textSection, edit.String()})
	}
	return list
}

func (d *JobDiff) kind() string { return d.job().Tool + ":" + d.job().Side.String() }

func (d *JobDiff) noteChange(note string) Change {
	return Change{pipelineSection, d.kind() + " " + note}
}

func (d *JobDiff) flagChange(edit Edit) Change {
	return Change{d.kind(), anonymous(string(edit.Mark)+" "+edit.Text, d.job())}
}

// OfFlag is the change by which a job of a normalised plan gets or loses one of its flags.
func OfFlag(job *joblog.Job, mark Mark, flag string) Change {
	return (&JobDiff{B: job}).flagChange(Edit{Mark: mark, Text: flag})
}

// Changes lists each distinct change once.
func (d *Diff) Changes() []Change {
	var list []Change
	seen := map[Change]bool{}
	add := func(change Change) {
		if !seen[change] {
			list, seen[change] = append(list, change), true
		}
	}
	for _, change := range d.general() {
		add(change)
	}
	for i := range d.Jobs {
		job := &d.Jobs[i]
		for _, note := range job.Notes {
			add(job.noteChange(note))
		}
		for _, edit := range job.Flags {
			add(job.flagChange(edit))
		}
	}
	return list
}

// AllChanges adds to Changes the flags of the jobs that come or go.
func (d *Diff) AllChanges() []Change {
	list := d.Changes()
	for i := range d.Jobs {
		job, mark := &d.Jobs[i], Added
		if job.A != nil && job.B != nil {
			continue
		} else if job.B == nil {
			mark = Removed
		}
		for _, flag := range job.job().Flags() {
			list = append(list, job.flagChange(Edit{Mark: mark, Text: flag}))
		}
	}
	return list
}

// First words what the second plan does otherwise in the first job that differs, or is "".
func (d *Diff) First() string {
	if len(d.Jobs) == 0 {
		return ""
	}
	job := &d.Jobs[0]
	if len(job.Notes) > 0 {
		return job.Label() + " " + job.Notes[0]
	}
	verbs := map[Mark]string{Added: " also has ", Removed: " lacks ", Moved: " has elsewhere "}
	return job.Label() + verbs[job.Flags[0].Mark] + job.Flags[0].Text
}

// anonymous puts NAME for the job's source and outputs, in whatever folder they are.
func anonymous(text string, job *joblog.Job) string {
	stem := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	var stems []string
	for _, output := range job.Outputs {
		if !strings.HasPrefix(output, joblog.TempName) {
			stems = append(stems, stem(output))
		}
	}
	if last := job.Argv[len(job.Argv)-1]; job.Source != "" && path.Base(last) == job.Source {
		stems = append(stems, stem(last))
	}
	for _, name := range append(stems, stem(job.Source)) {
		for _, before := range [...]string{" ", "=", "/"} {
			if name != "" {
				text = strings.ReplaceAll(text, before+name+".", before+"NAME.")
			}
		}
	}
	if job.Source != "" {
		text = strings.ReplaceAll(text, joblog.TempName+"/"+stem(job.Source), joblog.TempName+"/NAME")
	}
	return text
}
