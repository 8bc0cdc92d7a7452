package plandiff

import (
	"fmt"
	"slices"
	"strings"
)

// String shows what changed in the pipeline, then the diagnostics, then the flags. Jobs
// whose flags changed alike share an entry.
func (d *Diff) String() string { return d.Show() }

// Show is String with remarks. Each has something to say of a change, or "".
func (d *Diff) Show(remarks ...func(Change) string) string {
	general := map[string][]line{}
	var flags entries
	for i := range d.Jobs {
		job := &d.Jobs[i]
		title := job.Label()
		if source := job.job().Source; source != "" {
			title += " (" + source + ")"
		}
		for _, note := range job.Notes {
			general[pipelineSection] = append(general[pipelineSection], line{title + " " + note + job.outline(), job.noteChange(note)})
		}
		var lines []line
		for _, edit := range job.Flags {
			lines = append(lines, line{edit.String(), job.flagChange(edit)})
		}
		if len(lines) > 0 {
			flags.add(title, indented(lines, remarks))
		}
	}
	for _, change := range d.general() {
		general[change.Section] = append(general[change.Section], line{change.Text, change})
	}
	var sections []string
	for _, title := range generalSections {
		sections = append(sections, section(title, general[title], remarks))
	}
	for _, e := range flags.list {
		sections = append(sections, strings.Join(e.titles, "\n")+"\n"+e.body)
	}
	return joinSections(sections)
}

// outline says what a job that has no partner writes.
func (d *JobDiff) outline() string {
	if outputs := d.job().Outputs; (d.A == nil || d.B == nil) && len(outputs) > 0 {
		return " (output " + strings.Join(outputs, ", ") + ")"
	}
	return ""
}

type entry struct {
	titles []string
	body   string
}

type entries struct {
	list   []*entry
	byBody map[string]*entry
}

func (e *entries) add(title, body string) {
	if e.byBody == nil {
		e.byBody = map[string]*entry{}
	}
	if e.byBody[body] == nil {
		e.byBody[body] = &entry{body: body}
		e.list = append(e.list, e.byBody[body])
	}
	e.byBody[body].titles = append(e.byBody[body].titles, title)
}

// line shows one change.
type line struct {
	text   string
	change Change
}

// indented puts a remark once, below the run of lines that it is about.
func indented(lines []line, remarks []func(Change) string) string {
	var text strings.Builder
	runs := make([]int, len(remarks))
	for i, l := range lines {
		text.WriteString("  " + l.text + "\n")
		for n, remark := range remarks {
			said := remark(l.change)
			if runs[n]++; i+1 < len(lines) && said == remark(lines[i+1].change) {
				continue
			}
			if said != "" && runs[n] > 1 {
				fmt.Fprintf(&text, "      ^ these %d, %s\n", runs[n], said)
			} else if said != "" {
				fmt.Fprintf(&text, "      ^ %s\n", said)
			}
			runs[n] = 0
		}
	}
	return text.String()
}

func section(title string, lines []line, remarks []func(Change) string) string {
	if len(lines) == 0 {
		return ""
	}
	return title + "\n" + indented(lines, remarks)
}

func joinSections(sections []string) string {
	return strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}
