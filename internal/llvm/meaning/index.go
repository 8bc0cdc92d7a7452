package meaning

import (
	"cmp"
	"slices"
	"strings"
)

// index finds a pattern by its head, which is its first word up to any star. Of those that match,
// the longest head wins, then the most fixed text, then the most words, then the earliest.
type index struct {
	byHead map[string][]*pattern
	// starred has the lengths of the heads that a star follows, longest first.
	starred []int
}

func newIndex(patterns []pattern) *index {
	x := &index{byHead: make(map[string][]*pattern, len(patterns))}
	for i := range patterns {
		head, _, hasStar := strings.Cut(patterns[i].words[0], "*")
		x.byHead[head] = append(x.byHead[head], &patterns[i])
		if hasStar && !slices.Contains(x.starred, len(head)) {
			x.starred = append(x.starred, len(head))
		}
	}
	slices.Sort(x.starred)
	slices.Reverse(x.starred)
	for _, list := range x.byHead {
		slices.SortStableFunc(list, func(a, b *pattern) int {
			return cmp.Or(fixedText(b)-fixedText(a), len(b.words)-len(a.words))
		})
	}
	return x
}

func fixedText(p *pattern) (length int) {
	for _, word := range p.words {
		length += len(word) - strings.Count(word, "*")
	}
	return length
}

// find returns the pattern that the words start with, or nil.
func (x *index) find(words []string) *pattern {
	name, shortest := words[0], 0
	if isFlag(name) {
		shortest = 1 // so that *.o is not taken for -Tx.o
	} else if base := name[strings.LastIndexAny(name, `/\`)+1:]; !isFlag(base) {
		name = base
	}
	if p := x.under(name, name, words[1:]); p != nil {
		return p
	}
	for _, length := range x.starred {
		if shortest <= length && length < len(name) {
			if p := x.under(name[:length], name, words[1:]); p != nil {
				return p
			}
		}
	}
	return nil
}

func (x *index) under(head, name string, values []string) *pattern {
	for _, p := range x.byHead[head] {
		if p.matchesValues(values) && matches(p.words[0], name) {
			return p
		}
	}
	return nil
}
