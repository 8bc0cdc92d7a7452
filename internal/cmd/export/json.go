package export

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gdriver/gdriver/internal/base/jsonfile"
	"github.com/gdriver/gdriver/internal/plan/document"
)

// encoder writes JSON by hand: encoding/json would take longer than planning, and would
// silently replace bytes that are not UTF-8.
type encoder struct {
	out []byte
	err error
}

func (e *encoder) raw(text string) { e.out = append(e.out, text...) }

func (e *encoder) text(before, text string) {
	var valid bool
	if e.out, valid = jsonfile.AppendString(append(e.out, before...), text); !valid && e.err == nil {
		e.err = fmt.Errorf("JSON cannot hold %q, which is not UTF-8", text)
	}
}

func (e *encoder) number(before string, n int) {
	e.out = strconv.AppendInt(append(e.out, before...), int64(n), 10)
}

func (e *encoder) list(before string, texts []string) {
	e.raw(before)
	e.raw("[")
	for i, text := range texts {
		e.text(separator(i, ", "), text)
	}
	e.raw("]")
}

func separator(index int, text string) string {
	if index == 0 {
		return ""
	}
	return text
}

// jsonWriter writes a document.Plan.
type jsonWriter struct {
	jobs     int
	commands []*Command
	// writers has the latest job that writes each lasting file.
	writers map[string]int
}

func (*jsonWriter) begin(out []byte) ([]byte, error) {
	return fmt.Appendf(out, "{\n  \"format\": %q,\n  \"version\": %d,\n  \"jobs\": [", document.Format, document.Version), nil
}

func (*jsonWriter) prepare(u *unit) error {
	_, err := u.lower()
	return err
}

func (w *jsonWriter) add(out []byte, u *unit) ([]byte, error) {
	e := &encoder{out: out}
	// The command is written last, but must be refused now.
	appendCommand(e, u.Command)
	e.out = e.out[:len(out)]
	dir := u.machine.WorkDir()
	for i, needs := range u.plan.Plan.Dependencies() {
		s := &u.steps[i]
		e.raw(separator(w.jobs+i, ","))
		e.number("\n    {\n      \"id\": ", w.jobs+i)
		e.number(", \"command\": ", len(w.commands))
		appendStep(e, s, dir)
		e.raw(",\n      \"depends_on\": [")
		for n, earlier := range w.dependencies(u, s, needs) {
			e.number(separator(n, ", "), earlier)
		}
		e.raw("]\n    }")
	}
	if e.err != nil {
		return nil, e.err
	}
	for i := range u.steps {
		for n, file := range u.steps[i].job.Outputs {
			if !file.IsTemp() && isFile(file.Name) {
				w.writers[u.place(u.steps[i].outputs[n])] = w.jobs + i
			}
		}
	}
	w.jobs, w.commands = w.jobs+len(u.steps), append(w.commands, u.Command)
	return e.out, nil
}

// dependencies adds to the unit's own jobs those of earlier commands that write its files.
func (w *jsonWriter) dependencies(u *unit, s *step, needs []int) []int {
	for i := range needs {
		needs[i] += w.jobs
	}
	for _, paths := range [...][]string{s.inputs, s.sideInputs, s.outputs} {
		for _, path := range paths {
			if earlier, ok := w.writers[u.place(path)]; ok {
				needs = append(needs, earlier)
			}
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

func appendStep(e *encoder, s *step, dir string) {
	const next = ",\n      "
	e.text(next+`"tool": `, s.job.Tool.String())
	e.text(`, "side": `, s.job.Side.String())
	e.text(`, "triple": `, s.job.Triple)
	e.text(`, "architecture": `, s.job.Arch)
	e.text(next+`"directory": `, dir)
	e.list(next+`"arguments": `, s.argv)
	e.list(next+`"inputs": `, s.inputs)
	e.list(next+`"side_inputs": `, s.sideInputs)
	e.list(next+`"outputs": `, s.outputs)
	e.list(next+`"side_outputs": `, s.sideOutputs)
	e.list(next+`"intermediates": `, s.intermediates)
	e.raw(next + `"generated": [`)
	for i, generated := range s.generated {
		e.text(separator(i, ", ")+`{"path": `, generated.Path)
		e.text(`, "content": `, generated.Content)
		if generated.CopyOf != "" {
			e.text(`, "copy_of": `, generated.CopyOf)
		}
		e.raw("}")
	}
	e.raw("]")
}

func appendCommand(e *encoder, c *Command) {
	e.text("\n    {\"directory\": ", c.Machine.WorkDir())
	e.text(`, "file": `, c.File)
	e.list(`, "arguments": `, c.Argv)
	if c.Translation != nil {
		e.list(`, "translated_from": `, c.Translation.Original)
	}
	e.raw("}")
}

func (w *jsonWriter) end(out []byte, _ *Result) ([]byte, error) {
	e := &encoder{out: append(out, "\n  ],\n  \"commands\": ["...)}
	for i, c := range w.commands {
		e.raw(separator(i, ","))
		appendCommand(e, c)
	}
	e.raw("\n  ]\n}\n")
	return e.out, e.err
}
