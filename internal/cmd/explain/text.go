// Package explain writes a pipeline as text, graphs or a page, and builds it to time its steps.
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
	out := append(prose.Wrap(nil, "", summary(p)), '\n')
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
		out = prose.Wrap(out, indent, flow(s))
		out = prose.Wrap(out, indent, s.Purpose)
		if p.Elapsed > 0 {
			out = appendResult(out, s.Result, indent)
		}
	}
	for _, note := range p.Notes {
		out = prose.Wrap(append(out, '\n'), "Note: ", note)
	}
	return appendBesideNVCC(out, p)
}

func summary(p *pipeline.Pipeline) string {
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
		text += fmt.Sprintf(", and %d more within the linker wrapper", hidden)
	}
	lanes := slices.DeleteFunc(p.Lanes(), func(lane string) bool { return lane == pipeline.SharedLane })
	if len(lanes) > 0 {
		text += ". Targets: " + strings.Join(lanes, ", ")
	}
	if p.Elapsed > 0 {
		text += ". The build took " + prose.Duration(p.Elapsed)
	}
	return text + "."
}

// flow shows what goes in and what comes out.
func flow(s *pipeline.Step) string {
	text := pipeline.ListFiles(s.Inputs) + " -> " + pipeline.ListFiles(s.Outputs)
	switch {
	case len(s.Outputs) == 0:
		return text
	case s.Outputs[0].IsTemp || s.Outputs[0].Name == "-":
		return text + " (" + s.Outputs[0].Kind + ")"
	}
	return text + " (" + s.Outputs[0].Kind + ", kept)"
}

func appendResult(out []byte, r *pipeline.Result, indent string) []byte {
	out = prose.Wrap(out, indent, outcome(r))
	if r == nil {
		return out
	}
	for _, line := range r.Glimpse {
		out = append(append(out, clipped(indent+"| "+prose.Printable(line), prose.Columns)...), '\n')
	}
	return out
}

func outcome(r *pipeline.Result) string {
	switch {
	case r == nil:
		return "Not run."
	case r.Err != nil:
		return "Failed after " + prose.Duration(r.End-r.Start) + ": " + r.Err.Error() + "."
	case r.IsHit:
		return "Cache hit: took " + prose.Duration(r.End-r.Start) + " to restore " + prose.Size(r.Size) + "."
	case r.Size == 0:
		return "Took " + prose.Duration(r.End-r.Start) + "."
	}
	return "Took " + prose.Duration(r.End-r.Start) + " and wrote " + prose.Size(r.Size) + "."
}

func clipped(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return string(runes[:width-len("...")]) + "..."
	}
	return text
}
