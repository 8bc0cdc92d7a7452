package plandiff

import (
	"cmp"
	"fmt"
	"slices"
)

// Summary gathers the commands that each change happens to.
type Summary struct {
	// Commands counts those that were added, and Changed those that differ.
	Commands, Changed int

	order  []*Tally
	byKind map[Change]*Tally
}

// Tally is a change, and the numbers of its commands.
type Tally struct {
	Change
	Commands []int
}

// Add counts one command, which the caller knows by a number.
func (s *Summary) Add(command int, changes []Change) {
	if s.Commands++; len(changes) > 0 {
		s.Changed++
	}
	if s.byKind == nil {
		s.byKind = map[Change]*Tally{}
	}
	for _, change := range changes {
		if s.byKind[change] == nil {
			s.byKind[change] = &Tally{Change: change}
			s.order = append(s.order, s.byKind[change])
		}
		s.byKind[change].Commands = append(s.byKind[change].Commands, command)
	}
}

// Of returns the tally of a change that was added.
func (s *Summary) Of(change Change) *Tally { return s.byKind[change] }

// Tallies are by section, and in each the most common first.
func (s *Summary) Tallies() []*Tally {
	list := slices.SortedStableFunc(slices.Values(s.order), func(a, b *Tally) int { return cmp.Compare(len(b.Commands), len(a.Commands)) })
	sections := slices.Clone(generalSections)
	for _, t := range list {
		if !slices.Contains(sections, t.Section) {
			sections = append(sections, t.Section)
		}
	}
	slices.SortStableFunc(list, func(a, b *Tally) int { return slices.Index(sections, a.Section) - slices.Index(sections, b.Section) })
	return list
}

// Text shows each change with its count. example returns where it happens, or "".
func (s *Summary) Text(example func(*Tally) string, remarks ...func(Change) string) string {
	var sections []string
	var lines []line
	tallies := s.Tallies()
	for i, t := range tallies {
		text := fmt.Sprintf("%*dx %s", len(fmt.Sprint(s.Changed)), len(t.Commands), t.Text)
		if where := example(t); where != "" {
			text += "  (" + where + ")"
		}
		if lines = append(lines, line{text, t.Change}); i+1 == len(tallies) || tallies[i+1].Section != t.Section {
			sections, lines = append(sections, section(t.Section, lines, remarks)), nil
		}
	}
	return joinSections(sections)
}
