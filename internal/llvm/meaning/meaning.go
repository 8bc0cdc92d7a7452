// Package meaning says in one sentence what a flag does, for the driver and for each tool that it
// runs. The sentences are data: row.go gives the format of the files in rows/, and tools.go says
// which of them each tool consults.
package meaning

import "strings"

// Driver is the tool whose options the user writes.
const Driver = "clang"

// First takes the flag that a tool's words start with. It returns how many words that flag has,
// at least one, and its sentence, or "". A flag that lacks its value still has its sentence.
func First(tool string, words []string) (count int, sentence string) {
	if len(words) == 0 {
		return 1, ""
	}
	p := indexOf(tool).find(words)
	if p == nil {
		return guess(words), ""
	}
	count = min(len(p.words), len(words))
	if p.carries != "" && count == len(p.words) {
		value := words[count-1][len(p.words[count-1])-len("*"):]
		if inner := indexOf(p.carries).find([]string{value}); inner != nil {
			return count, inner.sentence
		}
	}
	return count, p.sentence
}

// guess counts the words of a flag that has no row.
func guess(words []string) int {
	if len(words) < 2 || !isFlag(words[0]) {
		return 1
	}
	name, next := strings.TrimLeft(words[0], "-"), words[1]
	switch {
	case name == "", strings.ContainsAny(name, "=,/.@"), strings.HasPrefix(name, "no-"), strings.HasPrefix(name[1:], "no-"):
		return 1
	case name[0] == 'X': // it passes on the next word, whatever that is
		return 2
	case isFlag(next):
		return 1
	case indexOf("").find(words[1:]) != nil && !namesFile(name):
		return 1
	}
	return 2
}

func namesFile(name string) bool {
	switch name[strings.LastIndexByte(name, '-')+1:] {
	case "o", "output", "input", "file", "path", "include", "load", "plugin":
		return true
	}
	return false
}

// isFlag holds for response files too, as their folders are a part of the word.
func isFlag(word string) bool { return word != "" && (word[0] == '-' || word[0] == '@') }
