package explanation

import (
	"bytes"
	"encoding/json"

	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// JSON writes the explanation of a pipeline.
func JSON(p *pipeline.Pipeline) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(Of(p)) // plain data cannot fail
	return out.Bytes()
}

// Of describes a pipeline, with the results of its experiments.
func Of(p *pipeline.Pipeline) *Document {
	p.Experiment()
	d := &Document{
		Format: format, Version: version, Command: p.Argv, Summary: p.Summary(), Diagnostics: list(p.Diagnostics()),
		Surprises: list(p.Surprises()), Notes: list(p.Notes), Lanes: list(p.Lanes()), Seconds: p.Elapsed.Seconds(),
	}
	if p.Machine != nil {
		d.Release = p.Machine.Clang().Major()
	}
	if p.Translation != nil {
		d.TranslatedFrom = p.Translation.Original
	}
	for _, row := range p.BesideNVCC() {
		d.Notes = append(d.Notes, "Under nvcc, "+row[0]+" "+row[1])
	}
	d.Arguments = each(p.Arguments(), func(a *options.Arg) Argument { return Argument{pipeline.Typed(a), pipeline.Meaning(a)} })
	d.Steps = each(p.Steps, func(s *pipeline.Step) Step { return stepOf(p, s) })
	d.Kernel = each(p.Kernel, func(f pipeline.Form) Form { return Form{f.Title, f.About, f.Step.ID, f.Lines} })
	return d
}

// list is never nil, which JSON would write as null.
func list(texts []string) []string { return append([]string{}, texts...) }

func each[From, To any](from []From, change func(From) To) []To {
	to := make([]To, len(from))
	for i := range from {
		to[i] = change(from[i])
	}
	return to
}

func stepOf(p *pipeline.Pipeline, s *pipeline.Step) Step {
	file := func(f pipeline.File) File { return File(f) }
	step := Step{
		ID: s.ID, Tool: s.Tool, Lane: s.Lane, Triple: s.Triple, Architecture: s.Arch, Source: s.Source, Purpose: s.Purpose,
		Inputs: each(s.Inputs, file), Outputs: each(s.Outputs, file), OnlyWith: list(s.OnlyWith), ReachedBy: list(s.ReachedBy),
		Needs: each(s.Needs, func(earlier *pipeline.Step) string { return earlier.ID }),
		Flags: each(s.Flags(), func(f pipeline.Flag) Flag { return FlagOf(p, &f) }),
	}
	if s.Wrapper != nil {
		step.Wrapper = s.Wrapper.ID
	}
	if r := s.Result; r != nil {
		step.Result = &Result{Start: r.Start.Seconds(), End: r.End.Seconds(), Bytes: r.Size, IsHit: r.IsHit, Said: r.Said, Glimpse: r.Glimpse}
		if r.Err != nil {
			step.Result.Error = r.Err.Error()
		}
	}
	return step
}

// FlagOf describes one flag of a pipeline's.
func FlagOf(p *pipeline.Pipeline, f *pipeline.Flag) Flag {
	flag := Flag{
		Text: f.Text, Means: f.Means, Because: p.Because(f), Words: each(f.Words, func(w pipeline.Word) string { return w.Text }),
		Given: each(f.Given, func(d pipeline.Dependence) Dependence { return Dependence(d) }),
	}
	switch r := f.Reason(); {
	case flag.Because == "":
	case r.Cause == jobs.Argument:
		flag.Origin, flag.Argument = fromArgument, pipeline.Typed(r.Arg.Root())
	case r.Cause == jobs.Probed, r.Cause == jobs.Variable, r.Cause == jobs.Setting:
		flag.Origin = fromMachine
	default:
		flag.Origin = fromRule
	}
	return flag
}
