// Package explain writes a pipeline as text or graphs, and builds it to time its steps and follow a kernel.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

// Text lists the steps.
func Text(p *pipeline.Pipeline) []byte {
	out := append(prose.Wrap(nil, "", p.Summary()), '\n')
	width := 0
	for _, s := range p.Steps {
		if s.Wrapper == nil {
			width = len(s.ID) + len(". ")
		}
	}
	for _, s := range p.Steps {
		lead := fmt.Sprintf("%-*s", width, s.ID+".")
		if s.Wrapper != nil {
			lead = strings.Repeat(" ", width) + s.ID + " "
		}
		indent := strings.Repeat(" ", len(lead))
		out = prose.Wrap(out, lead, s.Tool+" for "+s.Target())
		out = prose.Wrap(out, indent, s.Flow())
		out = prose.Wrap(out, indent, s.Purpose)
		if p.Elapsed > 0 {
			out = appendResult(out, s.Result, indent)
		}
	}
	for _, note := range slices.Concat(p.Notes, p.Surprises()) {
		out = prose.Wrap(append(out, '\n'), "Note: ", note)
	}
	for i, row := range p.BesideNVCC() {
		if i == 0 {
			out = append(out, "\nnvcc's own steps:\n"...)
		}
		out = prose.Wrap(out, fmt.Sprintf("  %-11s", row[0]), row[1])
	}
	return out
}

func appendResult(out []byte, r *pipeline.Result, indent string) []byte {
	out = prose.Wrap(out, indent, r.String())
	if r == nil {
		return out
	}
	said := strings.FieldsFunc(r.Said, func(c rune) bool { return c == '\n' })
	for _, line := range slices.Concat(r.Glimpse, said[:min(len(said), glimpseLines)]) {
		out = append(append(out, clipped(indent+"| "+prose.Printable(line), prose.Columns)...), '\n')
	}
	return out
}

func clipped(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-len("...")]) + "..."
	}
	return text
}
