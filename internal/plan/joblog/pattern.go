package joblog

import "strings"

// Pattern matches whole words of a job. "*" stands for any text within a word. A space
// matches the gap between two words, or a space within one.
type Pattern string

// Find returns the first words that match, from a word on. start is -1 if none do.
func (p Pattern) Find(argv []string, from int) (start, end int) {
	parts := strings.Split(string(p), " ")
	for i := from; i < len(argv); i++ {
		if count := matchWords(parts, argv[i:]); count >= 0 {
			return i, i + count
		}
	}
	return -1, -1
}

// matchWords returns how many of the first words the parts stand for, or -1.
func matchWords(parts, words []string) int {
	if len(parts) == 0 {
		return 0
	}
	glob := parts[0]
	for used := 1; len(words) > 0; used++ {
		if Pattern(glob).matches(words[0]) {
			if rest := matchWords(parts[used:], words[1:]); rest >= 0 {
				return 1 + rest
			}
		}
		if used == len(parts) || !strings.Contains(words[0], " ") {
			break
		}
		glob += " " + parts[used]
	}
	return -1
}

func (p Pattern) matches(word string) bool {
	head, glob, wild := strings.Cut(string(p), "*")
	word, ok := strings.CutPrefix(word, head)
	if !wild || !ok {
		return ok && word == ""
	}
	pieces := strings.Split(glob, "*")
	for _, piece := range pieces[:len(pieces)-1] {
		if _, word, ok = strings.Cut(word, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(word, pieces[len(pieces)-1])
}

// Covers reports whether the pattern stands for a whole flag, as Flags gives it, or for its option alone.
func (p Pattern) Covers(flag string) bool {
	option, _, _ := strings.Cut(flag, " ")
	return p.matches(flag) || p.matches(option)
}
