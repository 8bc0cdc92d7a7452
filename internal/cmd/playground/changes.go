package playground

import (
	"cmp"
	"slices"

	"github.com/gdriver/gdriver/internal/plan/explanation"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

// Change is a flag or a kind of step that one side alone has.
type Change struct {
	Side int `json:"side"`
	// Steps names those that have the flag, or without one those that the other side lacks.
	Steps string `json:"steps"`
	// Flag describes the step too, where the change is a step.
	explanation.Flag
	// Cause is the change between releases that explains it.
	Cause string `json:"change,omitempty"`
}

// changesOf lists the steps first, as they are the larger news.
func changesOf(c *pipeline.Comparison, sides [2]*pipeline.Pipeline) []Change {
	changes := []Change{}
	for side, p := range sides {
		alone := slices.DeleteFunc(slices.Clone(p.Steps), func(s *pipeline.Step) bool { return !c.Alone[side][s] })
		for len(alone) > 0 {
			first := alone[0]
			isAlike := func(s *pipeline.Step) bool { return s.Tool == first.Tool && s.Purpose == first.Purpose }
			change := Change{Side: side, Steps: pipeline.ListSteps(slices.DeleteFunc(slices.Clone(alone), func(s *pipeline.Step) bool { return !isAlike(s) }))}
			change.Means = first.Purpose
			for _, argument := range first.OnlyWith {
				change.Given = append(change.Given, explanation.Dependence{Argument: argument})
			}
			for i := range first.Flags() {
				change.Cause = cmp.Or(change.Cause, causeOf(c, side, first, &first.Flags()[i]))
			}
			changes, alone = append(changes, change), slices.DeleteFunc(alone, isAlike)
		}
	}
	for _, d := range c.Differences {
		changes = append(changes, Change{d.Side, pipeline.ListSteps(d.Steps), explanation.FlagOf(sides[d.Side], d.Flags[0]), causeOf(c, d.Side, d.Steps[0], d.Flags[0])})
	}
	return changes
}

func causeOf(c *pipeline.Comparison, side int, s *pipeline.Step, f *pipeline.Flag) string {
	if change := c.Cause(side, s, f); change != nil {
		return change.String()
	}
	return ""
}
