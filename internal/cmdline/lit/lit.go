// Package lit finds the driver's command lines in the RUN lines of a test for LLVM's lit. It
// reads no file and runs nothing.
package lit

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/shell"
)

// Test is where one lies, and where it may write. Both paths are absolute.
type Test struct{ Path, Scratch string }

// Temp is what %t stands for.
func (t Test) Temp() string { return t.Scratch + "/" + path.Base(t.Path) + ".tmp" }

// Run is one command of the driver's, or else a RUN line without one.
type Run struct {
	Line int
	// Argv starts with "clang". A bare name in Env unsets that variable.
	Argv, Env []string
	Dir       string
	// Skipped, if set, says why there is nothing to ask a driver.
	Skipped Reason
}

// Reason is a sentence about a RUN line or one of its commands.
type Reason string

// The reasons.
const (
	NoDriver     Reason = "it does not run the driver"
	Frontend     Reason = "it runs clang -cc1, not the driver"
	OtherDriver  Reason = "it runs a copy of the driver, or another one"
	CrashesOnCue Reason = "it makes the driver crash on purpose"
	Unreadable   Reason = "it needs a shell, or a substitution that only its suite defines"
)

// drivers are the words that lit's substitutions for the driver add.
var drivers = map[string][]string{
	"%clang": nil, "clang": nil, "%clangxx": {"--driver-mode=g++"}, "clang++": {"--driver-mode=g++"},
	"%clang_cpp": {"--driver-mode=cpp"}, "%clang_cl": {"--driver-mode=cl"}, "%clang_dxc": {"--driver-mode=dxc"},
}

// Parse returns the runs in the order of their lines.
func Parse(t Test, text string) (runs []Run) {
	s := &script{Test: t, dir: t.Scratch}
	for _, d := range directives(text) {
		if d.keyword != "RUN" {
			name, value, _ := strings.Cut(d.text, "=")
			s.define(strings.TrimSpace(name), strings.TrimSpace(value))
			continue
		}
		found := s.runs(d)
		if len(found) == 0 {
			found = []Run{{Skipped: NoDriver}}
		}
		for _, r := range found {
			r.Line = d.line
			runs = append(runs, r)
		}
	}
	return runs
}

// directive is a keyword's text, with the lines that continue it.
type directive struct {
	keyword, text string
	line          int
}

func directives(text string) (list []directive) {
	var parts []string
	number := 0
	for line := range strings.Lines(text) {
		number++
		keyword, rest := keywordIn(line)
		if keyword == "END" {
			break
		} else if keyword == "" {
			continue
		}
		if len(parts) == 0 || list[len(list)-1].keyword != keyword {
			list, parts = append(list, directive{keyword: keyword, line: number}), nil
		}
		rest, goesOn := strings.CutSuffix(strings.TrimSpace(rest), `\`)
		if parts = append(parts, rest); !goesOn {
			list[len(list)-1].text, parts = strings.Join(parts, ""), nil
		}
	}
	return list
}

// keywordIn returns the first on a line, and what follows it with its blanks.
func keywordIn(line string) (keyword, rest string) {
	first := len(line)
	for _, mark := range [...]string{"RUN:", "REDEFINE:", "DEFINE:", "END."} {
		if at := strings.Index(line, mark); at >= 0 && at < first && (mark != "END." || strings.TrimSpace(line[at:]) == mark) {
			first, keyword, rest = at, strings.TrimPrefix(mark[:len(mark)-1], "RE"), line[at+len(mark):]
		}
	}
	return keyword, rest
}

// script is the state that RUN lines hand on.
type script struct {
	Test
	definitions []definition
	dir         string
	exported    []string
}

func (s *script) runs(d directive) (runs []Run) {
	text, ok := s.expand(d.text)
	commands, err := shell.Split(spaceOperators(text))
	if !ok || err != nil {
		return []Run{{Skipped: Unreadable}}
	}
	for _, words := range commands {
		for i := range words {
			words[i] = s.substitute(words[i], d.line)
		}
		if r, isOurs := s.run(words); isOurs {
			runs = append(runs, r)
		}
	}
	return runs
}

// spaceOperators sets apart those that lit finds within a word, as in "2>&1|FileCheck".
func spaceOperators(text string) string {
	var out []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			out, i = append(out, c), i+1
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '|' || c == ';' || c == '&' && i > 0 && text[i-1] != '>':
			out = append(out, ' ', c, ' ')
			continue
		case (c == '>' || c == '<') && i > 1 && text[i-2] != ' ' && text[i-1] != '>':
			out = append(out, ' ')
		}
		out = append(out, text[i])
	}
	return string(out)
}

// run follows one command. It is ours if it is, or might be, the driver's.
func (s *script) run(words []string) (r Run, isOurs bool) {
	r = Run{Env: slices.Clone(s.exported), Dir: s.dir}
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; {
		case word == "cd" && len(words) == 2 && path.IsAbs(words[1]):
			s.dir = path.Clean(words[1])
			return r, false
		case word == "cd" && len(words) == 2:
			s.dir = path.Join(s.dir, words[1])
			return r, false
		case word == "export":
			s.exported = append(s.exported, words[1:]...)
			return r, false
		case word == "not", word == "!", word == "env", word == "-i":
		case word == "--crash":
			r.Skipped = CrashesOnCue
		case word == "-u" && len(words) > 1:
			words, r.Env = words[1:], append(r.Env, words[1])
		case strings.Index(word, "=") > 0:
			r.Env = append(r.Env, word)
		default:
			return r.of(words)
		}
	}
	return r, false
}

func (r Run) of(words []string) (_ Run, isOurs bool) {
	implied, isDriver := drivers[words[0]]
	name := path.Base(words[0])
	has := func(list []string, starts ...string) bool {
		return slices.ContainsFunc(list, func(word string) bool {
			return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(word, start) })
		})
	}
	switch {
	case strings.HasPrefix(name, "%clang_cc1"), isDriver && has(words[1:min(2, len(words))], "-cc1"):
		return Run{Skipped: Frontend}, true
	case !isDriver && (name != words[0] && strings.Contains(name, "clang") || name[0] == '%' && strings.Contains(name, "lang")):
		return Run{Skipped: OtherDriver}, true
	case !isDriver:
		return r, false
	case r.Skipped != "", has(words, "-gen-reproducer"), has(r.Env, "FORCE_CLANG_DIAGNOSTICS_CRASH="):
		return Run{Skipped: CrashesOnCue}, true
	case slices.ContainsFunc(slices.Concat(words, r.Env), func(word string) bool {
		return strings.Contains(word, "%{") || strings.Contains(word, "$(") || strings.Contains(word, "`")
	}):
		return Run{Skipped: Unreadable}, true
	}
	r.Argv = slices.Concat([]string{"clang"}, implied, words[1:])
	return r, true
}
