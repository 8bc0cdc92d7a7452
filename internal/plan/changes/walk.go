package changes

import (
	"reflect"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/machine"
)

// Causes knows which change between releases brings about which difference between plans.
type Causes map[plandiff.Change]*release.Change

// MayExplain reports whether a walk sees differences of this kind.
func MayExplain(d plandiff.Change) bool {
	return d.IsOfFlag() || d.IsOfPipeline() || d.Section == plandiff.DiagnosticsSection
}

// Of returns the cause of a difference, or nil.
func (c Causes) Of(difference plandiff.Change) *release.Change {
	if !MayExplain(difference) {
		return nil
	}
	for _, key := range keysOf(difference) {
		if cause := c[key]; cause != nil {
			return cause
		}
	}
	return nil
}

// Brought returns the last change that added a flag to some job, or nil.
func (c Causes) Brought(flag string) *release.Change {
	return c[plandiff.Change{Text: string(plandiff.Added) + " " + flag}]
}

// keysOf are ever looser, since a job may be of another kind half way between two releases.
func keysOf(d plandiff.Change) []plandiff.Change {
	keys := []plandiff.Change{d, {Text: d.Text}}
	switch words := strings.Fields(d.Text); {
	case d.IsOfPipeline():
		_, side, _ := strings.Cut(words[0], ":")
		return append(keys, plandiff.Change{Section: words[0], Text: words[1] + words[2]}, plandiff.Change{Section: side, Text: words[1]})
	case d.Text[0] == byte(plandiff.Moved):
		return append(keys, plandiff.Change{Section: d.Section, Text: string(plandiff.Moved)})
	}
	return keys
}

// Walk turns a command line's plan under one release into that under another, one change at
// a time, and notes what each does. It notes nothing if a release is not modelled.
func (c Causes) Walk(m machine.Machine, argv []string, fromMajor, toMajor int) {
	from, isFrom := release.Modelled(fromMajor)
	to, isTo := release.Modelled(toMajor)
	if !isFrom || !isTo || from == to {
		return
	}
	argv = slices.Insert(slices.Clone(argv), 1, "-###")
	here := asRelease(m, from)
	last := planAs(here, argv, from, nil)
	for n := from; n != to; {
		next := n.Toward(to)
		there := asRelease(m, next)
		goal := planAs(there, argv, next, nil)
		var flipped []*release.Change
		// A change may bring a rule into play that asks for another, hence the rounds.
		for progress := true; progress; {
			progress = false
			for _, change := range release.Changes() {
				if change.Has(n) == change.Has(next) || slices.Contains(flipped, change) || !last.asked[change] {
					continue
				}
				trial := planAs(here, argv, n, append(slices.Clip(flipped), change))
				if trial.failed && !last.failed && !goal.failed {
					continue // it needs another change first
				}
				c.note(last, trial, change)
				last, flipped, progress = trial, append(flipped, change), true
			}
		}
		c.note(last, goal, release.Tables(n, next))
		last, here, n = goal, there, next
	}
}

// note lets the last change that touches a flag stand for it.
func (c Causes) note(before, after *plan, cause *release.Change) {
	if before.isRefused || after.isRefused || reflect.DeepEqual(before.log, after.log) {
		return
	}
	for _, difference := range plandiff.Normalized(before.log, after.log).AllChanges() {
		for i, key := range keysOf(difference) {
			if isExact := i < 2; isExact || c[key] == nil {
				c[key] = cause
			}
		}
	}
}

type plan struct {
	log    *joblog.Log
	failed bool
	// isRefused says that the release is not modelled for this command, so it shows no change.
	isRefused bool
	asked     map[*release.Change]bool
}

func planAs(m machine.Machine, argv []string, n release.Number, flipped []*release.Change) *plan {
	p, r := &plan{asked: map[*release.Change]bool{}}, release.Of(n)
	r.Flipped, r.Asked = flipped, func(change *release.Change) { p.asked[change] = true }
	c := driver.Plan(With(m, r), argv)
	p.log, p.failed, p.isRefused = survey.Log(c), c.Failed(), c.Intent == driver.NotModelled
	return p
}

// asRelease also silences a snapshot: an experiment's gaps are not the user's.
func asRelease(m machine.Machine, n release.Number) machine.Machine {
	m = machine.AsRelease(m, int(n))
	if snapshot, ok := m.(*machine.Snapshot); ok {
		return snapshot.WithWarnings(func(string) {})
	}
	return machine.Remember(m)
}
