package explain

import (
	"fmt"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

func node(s *pipeline.Step) string { return "s" + strings.ReplaceAll(s.ID, ".", "_") }

// label is a step's lines in a graph.
func label(s *pipeline.Step) []string {
	lines := []string{s.ID + " " + s.Tool}
	if len(s.Needs) == 0 {
		lines = append(lines, "reads "+pipeline.ListFiles(s.Inputs))
	}
	if len(s.Outputs) > 0 {
		lines = append(lines, pipeline.ListFiles(s.Outputs[:1]))
	}
	if s.Result != nil {
		lines = append(lines, prose.Duration(s.Result.End-s.Result.Start))
		if s.Result.IsHit {
			lines[len(lines)-1] += ", cache hit"
		}
	}
	for i := range lines {
		lines[i] = prose.Printable(lines[i])
	}
	return lines
}

// Dot writes the pipeline for Graphviz, with a cluster for each lane.
func Dot(p *pipeline.Pipeline) []byte {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace
	out := []byte("digraph pipeline {\n  rankdir=LR;\n  graph [fontname=Helvetica, labeljust=l, color=gray];\n" +
		"  node [fontname=Helvetica, shape=box, style=rounded];\n")
	for i, lane := range p.Lanes() {
		out = fmt.Appendf(out, "  subgraph cluster_%d {\n    label=\"%s\";\n", i, escape(prose.Printable(lane)))
		for _, s := range p.Steps {
			if s.Lane != lane {
				continue
			}
			style := ""
			if s.Wrapper != nil {
				style = `, style="rounded,dashed"`
			}
			out = fmt.Appendf(out, "    %s [label=\"%s\", tooltip=\"%s\"%s];\n", node(s), escape(strings.Join(label(s), "\n")), escape(s.Purpose), style)
		}
		out = append(out, "  }\n"...)
	}
	return append(appendEdges(p, out, "  %s -> %s;\n"), "}\n"...)
}

// Mermaid writes the pipeline as a flowchart, with a subgraph for each lane.
func Mermaid(p *pipeline.Pipeline) []byte {
	out := []byte("flowchart LR\n")
	for i, lane := range p.Lanes() {
		out = fmt.Appendf(out, "  subgraph lane%d[\"%s\"]\n", i, mermaidText(prose.Printable(lane)))
		for _, s := range p.Steps {
			if s.Lane == lane {
				out = fmt.Appendf(out, "    %s[\"%s\"]\n", node(s), mermaidText(strings.Join(label(s), "\n")))
			}
		}
		out = append(out, "  end\n"...)
	}
	out = appendEdges(p, out, "  %s --> %s\n")
	for _, s := range p.Steps {
		if s.Wrapper != nil {
			out = fmt.Appendf(out, "  style %s stroke-dasharray: 4 3\n", node(s))
		}
	}
	return out
}

// mermaidText spells out what Mermaid would take for markup, a directive or a formula.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case strings.ContainsRune("\"#$%&*:;<>[\\]`{|}~", r):
			fmt.Fprintf(&out, "#%d;", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func appendEdges(p *pipeline.Pipeline, out []byte, format string) []byte {
	for _, s := range p.Steps {
		for _, earlier := range s.Needs {
			out = fmt.Appendf(out, format, node(earlier), node(s))
		}
	}
	return out
}
