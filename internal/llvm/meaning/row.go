package meaning

import (
	"errors"
	"fmt"
	"strings"
)

// A line of a file is empty, a comment that starts with "#", or a row:
//
//	PATTERN | PATTERN ... => Sentence.
//
// A pattern has a word for the flag and one for each separate value, in which "*" is any text.
// A pattern that is no flag is held against a file's name without its folders. One that ends in
// <NAME> carries a flag of the tool NAME there, and has that flag's sentence if there is one.
type pattern struct {
	words    []string
	carries  string
	sentence string
}

// parse returns the patterns of the good rows, and what is wrong with the others.
func parse(text string) ([]pattern, error) {
	var (
		patterns []pattern
		errs     []error
		number   int
	)
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		row, err := parseRow(line)
		if err != nil {
			errs = append(errs, fmt.Errorf("line %d: %w", number, err))
		}
		patterns = append(patterns, row...)
	}
	return patterns, errors.Join(errs...)
}

func parseRow(line string) ([]pattern, error) {
	left, sentence, found := strings.Cut(line, " => ")
	if !found {
		return nil, errors.New("the row has no sentence")
	}
	var row []pattern
	for text := range strings.SplitSeq(left, "|") {
		p := pattern{words: strings.Fields(text), sentence: strings.TrimSpace(sentence)}
		if len(p.words) == 0 {
			return nil, errors.New("a pattern is empty")
		}
		last := &p.words[len(p.words)-1]
		if before, name, carries := strings.Cut(*last, "<"); carries {
			name, isClosed := strings.CutSuffix(name, ">")
			if !isClosed || name == "" || strings.Contains(before, "*") || !isFlag(p.words[0]) {
				return nil, errors.New("<NAME> must end a flag, in a word without *")
			}
			*last, p.carries = before+"*", name
		}
		row = append(row, p)
	}
	return row, nil
}

// longForms returns the ways in which GNU's, LLVM's and NVIDIA's tools all take a long option:
// with two dashes or one, and with a separate value also after "=".
func (p pattern) longForms() []pattern {
	name := p.words[0]
	if !strings.HasPrefix(name, "--") || name == "--" {
		return []pattern{p}
	}
	var forms []pattern
	for _, name := range [...]string{name, name[1:]} {
		forms = append(forms, pattern{append([]string{name}, p.words[1:]...), p.carries, p.sentence})
		if len(p.words) == 2 {
			forms = append(forms, pattern{[]string{name + "=" + p.words[1]}, p.carries, p.sentence})
		}
	}
	return forms
}

// matchesValues reports whether the words after the flag fit. A missing one fits only "*".
func (p *pattern) matchesValues(values []string) bool {
	for i, glob := range p.words[1:] {
		if glob != "*" && (i >= len(values) || !matches(glob, values[i])) {
			return false
		}
	}
	return true
}

// matches takes each piece between two stars as early as it can, so it never goes back.
func matches(glob, word string) bool {
	piece, glob, hasStar := strings.Cut(glob, "*")
	word, ok := strings.CutPrefix(word, piece)
	if !hasStar {
		return ok && word == ""
	}
	for ok {
		if piece, glob, hasStar = strings.Cut(glob, "*"); !hasStar {
			return strings.HasSuffix(word, piece)
		}
		_, word, ok = strings.Cut(word, piece)
	}
	return false
}
