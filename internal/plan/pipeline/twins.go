package pipeline

import (
	"path"
	"slices"
	"strings"
)

// pairing matches the steps of two pipelines that do the same work.
type pairing struct {
	twins map[*Step]*Step
	// extra are the other pipeline's steps that are left over.
	extra []*Step
}

// work describes a step ever less closely, as its output or its sources may be what differs.
type work struct {
	tool, lane, source, kind string
	isInner                  bool
}

func (s *Step) work(closeness int) work {
	w := work{tool: s.Tool, lane: s.Lane, isInner: s.Wrapper != nil}
	if closeness > 0 {
		w.source = s.Source
	}
	if closeness > 1 {
		w.kind = kindOf(s)
	}
	return w
}

func pair(ours, theirs []*Step) pairing {
	p, isTaken := pairing{twins: map[*Step]*Step{}}, map[*Step]bool{}
	for closeness := 2; closeness >= 0; closeness-- {
		free := map[work][]*Step{}
		for _, s := range theirs {
			if w := s.work(closeness); !isTaken[s] {
				free[w] = append(free[w], s)
			}
		}
		for _, s := range ours {
			if w := s.work(closeness); p.twins[s] == nil && len(free[w]) > 0 {
				p.twins[s], isTaken[free[w][0]], free[w] = free[w][0], true, free[w][1:]
			}
		}
	}
	p.extra = slices.DeleteFunc(slices.Clone(theirs), func(s *Step) bool { return isTaken[s] })
	return p
}

// surplus returns the places of the keys of which one list has more than the other. Which
// copy is the extra one cannot be told, so all count.
func surplus(keys, other []string) (places []int) {
	counts := make(map[string]int, len(keys))
	for _, key := range keys {
		counts[key]++
	}
	for _, key := range other {
		counts[key]--
	}
	for i, key := range keys {
		if counts[key] > 0 {
			places = append(places, i)
		}
	}
	return places
}

// keys are the step's flags, changed so that they can be compared with another plan's.
func (s *Step) keys(change func(text string) string) []string {
	keys := make([]string, len(s.Flags()))
	for i, f := range s.Flags() {
		keys[i] = change(f.Text)
	}
	return keys
}

// unnumbered drops the number that tells a temporary file from another of the same name.
func unnumbered(text string) string {
	before, name, isTemp := strings.Cut(text, TempFolder)
	if !isTemp {
		return text
	}
	name, rest, _ := strings.Cut(name, ",")
	stem := strings.TrimSuffix(name, path.Ext(name))
	if bare, isNumbered := strings.CutSuffix(strings.TrimRight(stem, "0123456789"), "-"); isNumbered {
		name = bare + path.Ext(name)
	}
	return before + TempFolder + name + "," + unnumbered(rest)
}
