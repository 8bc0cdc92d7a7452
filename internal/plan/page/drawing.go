package page

import (
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/explanation"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

// Drawing is an explanation with what the renderer needs beside it. Most flags recur in many
// steps, so each stands once, and the steps hold their places.
type Drawing struct {
	*explanation.Document
	Steps []Step `json:"steps"`
	Flags []Flag `json:"flags"`
}

// Step is a box of the graph.
type Step struct {
	explanation.Step
	Flags []int  `json:"flags"`
	Title string `json:"title"`
	Flow  string `json:"flow"`
	// Label is the source's name, as short as can be told from the others.
	Label  string `json:"label"`
	Script string `json:"script"`
	// Outcome and Time are there after a build.
	Outcome string `json:"outcome,omitempty"`
	Time    string `json:"time,omitempty"`
	Mark    Mark   `json:"mark,omitempty"`
}

// Flag is one button of a step's command.
type Flag struct {
	explanation.Flag
	Mark Mark `json:"mark,omitempty"`
}

// Mark says how a step or a flag differs from those of a pipeline beside it.
type Mark string

// The marks.
const (
	Alone   Mark = "alone"
	Changed Mark = "changed"
)

// Draw prepares a pipeline for the renderer.
func Draw(p *pipeline.Pipeline) *Drawing { return DrawBeside(p, &pipeline.Comparison{}, 0) }

// DrawBeside is Draw for one side of a comparison.
func DrawBeside(p *pipeline.Pipeline, c *pipeline.Comparison, side int) *Drawing {
	d := &Drawing{Document: explanation.Of(p), Steps: []Step{}, Flags: []Flag{}}
	marks := map[*pipeline.Flag]Mark{}
	for _, difference := range c.Differences {
		for _, f := range difference.Flags {
			marks[f] = Alone
		}
	}
	type identity struct {
		text, means, because, given string
		mark                        Mark
	}
	places, labels := map[identity]int{}, labelsOf(p)
	for i, s := range p.Steps {
		step := Step{
			Step: d.Document.Steps[i], Flags: []int{}, Title: s.ID + " " + s.Tool + " for " + s.Target(),
			Flow: prose.Printable(s.Flow()), Label: prose.Printable(labels[s.Source]), Script: p.Script(s),
		}
		for n, described := range step.Step.Flags {
			f := Flag{described, marks[&s.Flags()[n]]}
			f.Text, f.Words = prose.Printable(f.Text), nil
			key := identity{f.Text, f.Means, f.Because, s.Flags()[n].ListGiven(), f.Mark}
			if _, ok := places[key]; !ok {
				places[key], d.Flags = len(d.Flags), append(d.Flags, f)
			}
			step.Flags = append(step.Flags, places[key])
		}
		if c.Alone[side][s] {
			step.Mark = Alone
		} else if c.Changed[side][s] {
			step.Mark = Changed
		}
		if p.Elapsed > 0 {
			step.Outcome = s.Result.String()
		}
		if s.Result != nil {
			step.Time = prose.Duration(s.Result.End - s.Result.Start)
		}
		d.Steps = append(d.Steps, step)
	}
	return d
}
