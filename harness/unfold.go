package harness

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// line is one command as it runs.
type line struct {
	text   string
	number int
	// round gives the variables of the loops around it, or is "".
	round string
}

// awaitRefusal is a command that no script can hold.
const awaitRefusal = "\x00await-refusal"

// mostLines bounds what loops make of a script.
const mostLines = 1_000_000

// builtIn are testscript's commands, and ours.
var builtIn = strings.Fields(`cd chmod cmp cmpenv cp env exec exists grep kill mkdir mv rm skip stderr stdin stdout stop symlink ttyin ttyout
	unix2dos unquote wait clang clang++ driver machine stub job jobs tools plan for end`)

// unfold joins continued lines and writes out loops. isOwn knows the commands that a Config adds.
func (s *script) unfold(isOwn func(name string) bool) ([]line, error) {
	var lines []line
	for i := 0; i < len(s.lines); i++ {
		l, parts := line{number: i + 1}, []string{}
		// A backslash before another command has always been a plain word.
		for ; i+1 < len(s.lines) && endsInBackslash(s.lines[i]) && !isWhole(s.lines[i+1], isOwn); i++ {
			parts = append(parts, strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(s.lines[i]), `\`)))
		}
		if l.text = s.lines[i]; len(parts) > 0 {
			l.text = strings.Join(append(parts, strings.TrimSpace(l.text)), " ")
		}
		lines = append(lines, l)
	}
	u := &unroller{isOwn: isOwn}
	if at, err := u.add(s.markRefusals(lines), "", 0); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", s.path, at, err)
	}
	return u.lines, nil
}

// rawWords splits a line as testscript does, but leaves the quotes in.
func rawWords(text string) (words []string) {
	start, isQuoted := -1, false
	for i := 0; i <= len(text); i++ {
		if i < len(text) && (isQuoted || !strings.ContainsRune(" \t\r#", rune(text[i]))) {
			if isQuoted = isQuoted != (text[i] == '\''); start < 0 {
				start = i
			}
			continue
		}
		if start >= 0 {
			words, start = append(words, text[start:i]), -1
		}
		if i < len(text) && text[i] == '#' {
			break
		}
	}
	return words
}

func endsInBackslash(text string) bool {
	words := rawWords(text)
	return len(words) > 0 && words[len(words)-1] == `\` && strings.HasSuffix(strings.TrimSpace(text), `\`)
}

// commandOf returns a line's command, or "", and whether it is negated.
func commandOf(text string) (name string, isNegated bool) {
	words := rawWords(withoutExec(text))
	if at := commandIndex(words); at >= 0 {
		return words[at], slices.Contains(words[:at], "!")
	}
	return "", false
}

// isWhole holds for a line that can stand alone.
func isWhole(text string, isOwn func(string) bool) bool {
	name, _ := commandOf(text)
	return name == "" || slices.Contains(builtIn, name) || isOwn(name)
}

// markRefusals finds the commands of which the script itself checks that they are not modelled.
func (s *script) markRefusals(lines []line) (marked []line) {
	const refusal = "not modelled"
	isChecked := false
	for _, l := range slices.Backward(lines) {
		name, isNegated := commandOf(l.text)
		words := rawWords(l.text)
		switch marked = append(marked, l); {
		case name == "clang" || name == "clang++" || name == "driver":
			if isChecked && isNegated {
				conditions := words[:slices.Index(words, "!")]
				marked = append(marked, line{text: strings.Join(append(conditions, awaitRefusal), " "), number: l.number})
			}
			isChecked = false
		case name != "" && !isNegated:
			file := s.find(words[len(words)-1])
			isChecked = isChecked || strings.Contains(strings.Join(words, " "), refusal) || file >= 0 && strings.Contains(string(s.archive.Files[file].Data), refusal)
		}
	}
	slices.Reverse(marked)
	return marked
}

// unroller writes out "for NAME... in VALUE..." and the lines up to its "end".
type unroller struct {
	isOwn func(string) bool
	lines []line
}

func (u *unroller) keyword(l line) string {
	if name, _ := commandOf(l.text); (name == "for" || name == "end") && !u.isOwn(name) {
		return name
	}
	return ""
}

// add returns the number of the line that is wrong, if any.
func (u *unroller) add(lines []line, round string, depth int) (int, error) {
	const deepest = 20
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		switch l.round = round; {
		case len(u.lines) > mostLines || depth > deepest:
			return l.number, fmt.Errorf("loops may make %d lines, and be %d deep", mostLines, deepest)
		case u.keyword(l) == "":
			u.lines = append(u.lines, l)
			continue
		case u.keyword(l) == "end":
			return l.number, errors.New("this end has no for")
		}
		words, size := rawWords(l.text), u.bodySize(lines[i+1:])
		in := slices.Index(words, "in")
		switch {
		case words[0] != "for" || in < 2 || in+1 == len(words):
			return l.number, errors.New("usage: for NAME... in VALUE..., with no condition in front")
		case (len(words)-in-1)%(in-1) != 0:
			return l.number, fmt.Errorf("%d values do not make rounds of %d", len(words)-in-1, in-1)
		case size < 0:
			return l.number, errors.New("this for has no end")
		}
		for values := range slices.Chunk(words[in+1:], in-1) {
			settings := ""
			for n, value := range values {
				settings += " " + words[1+n] + "=" + value
			}
			u.lines = append(u.lines, line{"env" + settings, l.number, round})
			if at, err := u.add(lines[i+1:i+1+size], cmp.Or(round, "with")+settings, depth+1); err != nil {
				return at, err
			}
		}
		i += size + 1
	}
	return 0, nil
}

func (u *unroller) bodySize(lines []line) int {
	open := 1
	for i, l := range lines {
		if open += map[string]int{"for": 1, "end": -1}[u.keyword(l)]; open == 0 {
			return i
		}
	}
	return -1
}
