package plandiff

import (
	"slices"

	"github.com/gdriver/gdriver/internal/plan/joblog"
)

// Filter says what is left out of a comparison. The zero one leaves out nothing.
type Filter struct {
	// Ignore has patterns of flags and of diagnostics.
	Ignore []joblog.Pattern
	// Only, if set, keeps just the jobs that one of its selectors picks.
	Only []joblog.Selector
}

func (f Filter) kept(texts []string) []string {
	if len(f.Ignore) == 0 {
		return texts
	}
	return slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return slices.ContainsFunc(f.Ignore, func(p joblog.Pattern) bool { return p.Covers(text) })
	})
}

// Picks returns the jobs of a plan that count.
func (f Filter) Picks(list []joblog.Job) map[*joblog.Job]bool {
	picks := map[*joblog.Job]bool{}
	for _, selector := range f.Only {
		picked, _ := selector.Pick(list, 0)
		for _, i := range picked {
			picks[&list[i]] = true
		}
	}
	return picks
}
