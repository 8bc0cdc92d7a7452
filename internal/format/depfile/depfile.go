// Package depfile edits the Makefile rules in which compilers and linkers list what
// they read. Paths stay as they were escaped, so nothing is lost in between.
package depfile

import (
	"slices"
	"strings"
)

// Rule is the first rule of a dependency file.
type Rule struct {
	Targets       string // with the colon
	Prerequisites []string
	// Phony says that an empty rule follows for each prerequisite, as after -MP.
	Phony bool
	// sources had no empty rule in the text, and get none. They need not come first.
	sources map[string]bool
}

// Parse reports false for text that holds no rule.
func Parse(text string) (Rule, bool) {
	var words []string
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		for i < len(text) && text[i] > '"' && text[i] != '\\' {
			i++
		}
		continues := strings.HasPrefix(text[i:], "\\\n")
		switch {
		case i == len(text) || text[i] == '\n' || continues || text[i] == ' ' && !quoted:
			if i > start {
				words = append(words, text[start:i])
			}
			if continues {
				i++
			} else if i == len(text) || text[i] == '\n' {
				return ruleOf(words, text[i:])
			}
			start = i + 1
		case text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n':
			i++
		case text[i] == '"' && (quoted || i == start):
			quoted = !quoted // NMake's style, after -MV
		}
	}
	return Rule{}, false
}

func ruleOf(words []string, rest string) (Rule, bool) {
	colon := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, ":") })
	if colon < 0 {
		return Rule{}, false
	}
	r := Rule{strings.Join(words[:colon+1], " "), words[colon+1:], strings.Contains(rest, ":"), make(map[string]bool, len(words))}
	for _, path := range r.Prerequisites {
		r.sources[path] = true
	}
	for line := range strings.SplitSeq(rest, "\n") {
		delete(r.sources, strings.TrimSuffix(line, ":"))
	}
	return r, true
}

// Add appends the prerequisites that the rule lacks, and reports whether there were any.
func (r *Rule) Add(prerequisites []string) bool {
	known := make(map[string]bool, len(r.Prerequisites))
	for _, path := range r.Prerequisites {
		known[path] = true
	}
	before := len(r.Prerequisites)
	for _, path := range prerequisites {
		if !known[path] {
			known[path], r.Prerequisites = true, append(r.Prerequisites, path)
		}
	}
	return len(r.Prerequisites) > before
}

// Format writes the rule.
func (r *Rule) Format() string {
	var text strings.Builder
	text.WriteString(r.Targets)
	for _, path := range r.Prerequisites {
		text.WriteString(" \\\n  " + path)
	}
	text.WriteByte('\n')
	for _, path := range r.Prerequisites {
		if r.Phony && !r.sources[path] {
			text.WriteString("\n" + path + ":\n")
		}
	}
	return text.String()
}
