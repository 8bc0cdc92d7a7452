package pipeline

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/llvm/meaning"
	"github.com/gdriver/gdriver/jobs"
)

// Flag is a word of a step's command, with the words that are its values.
type Flag struct {
	Words []Word
	// Text is quoted for a shell.
	Text string
	// Means says what the flag does, or is "".
	Means string
	// Given are the arguments, beside those that its reasons name, without which the step has no
	// such flag. Experiment fills it.
	Given []Dependence
}

// Dependence is an argument that a flag depends on.
type Dependence struct {
	Argument string
	// Otherwise is the flag that takes this one's place without the argument, or "".
	Otherwise string
}

// ListGiven words the flag's dependences.
func (f *Flag) ListGiven() string {
	texts := make([]string, len(f.Given))
	for i, d := range f.Given {
		if texts[i] = d.Argument; d.Otherwise != "" {
			texts[i] += " (without it: " + d.Otherwise + ")"
		}
	}
	return strings.Join(texts, "; ")
}

// Flags groups the step's words. The program is the first.
func (s *Step) Flags() []Flag {
	if s.flags != nil || len(s.Words) == 0 {
		return s.flags
	}
	tool, texts := s.Tool, s.Argv()
	if s.Job != nil {
		tool = s.Job.Tool.String()
	}
	s.flags = append(make([]Flag, 0, len(texts)), Flag{Words: s.Words[:1], Text: prose.Quote(texts[0]), Means: "Names the program that this step runs."})
	for i := 1; i < len(texts); {
		count, sentence := meaning.First(tool, texts[i:])
		s.flags = append(s.flags, Flag{Words: s.Words[i : i+count], Text: prose.CommandLine(texts[i : i+count]), Means: sentence})
		i += count
	}
	return s.flags
}

// Argv returns the texts of the step's words.
func (s *Step) Argv() []string {
	texts := make([]string, len(s.Words))
	for i, w := range s.Words {
		texts[i] = w.Text
	}
	return texts
}

// Reason is the most telling of the words' reasons: an argument of the user's, or else the value's.
func (f *Flag) Reason() (reason jobs.Reason) {
	for _, w := range f.Words {
		if w.Reason.Cause == jobs.Argument || reason.Cause != jobs.Argument && w.Reason != (jobs.Reason{}) {
			reason = w.Reason
		}
	}
	return reason
}

// Because finishes the sentence "it is there because". It is "" for a log, which gives no reasons.
func (p *Pipeline) Because(f *Flag) string {
	switch r := f.Reason(); {
	case p.log != nil:
		return ""
	case r.Cause != jobs.Argument:
		return cmp.Or(r.String(), "clang's rules for this kind of step put it there")
	case r.Detail != "":
		return r.String() + p.standsFor(r.Arg) + ": " + r.Detail
	default:
		return r.String() + p.standsFor(r.Arg)
	}
}

// Script returns the shell commands of one step. They expect TempFolder, and the earlier steps' files.
func (p *Pipeline) Script(s *Step) string {
	if len(s.Words) == 0 {
		return ""
	}
	var out []byte
	if s.Job != nil && s.Wrapper == nil {
		for _, g := range s.Job.Generated {
			var content strings.Builder
			for _, w := range g.Content {
				content.WriteString(jobs.Namer(p.names.path).Text(w))
			}
			writer := []string{"printf", "%s", content.String()}
			if g.CopyOf != "" {
				writer = []string{"cat", g.CopyOf}
			}
			out = append(shell.AppendWord(append(shell.AppendCommand(out, writer...), " >"...), p.names.path(g.File)), " &&\n"...)
		}
	}
	return string(shell.AppendCommand(out, s.Argv()...))
}
