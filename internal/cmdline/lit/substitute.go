package lit

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// definition is a substitution of the test's own.
type definition struct{ name, value string }

// define puts a new one first, so that it may use the earlier ones.
func (s *script) define(name, value string) {
	if at := slices.IndexFunc(s.definitions, func(d definition) bool { return d.name == name }); at >= 0 {
		s.definitions[at].value = value
	} else if strings.HasPrefix(name, "%{") && len(s.definitions) < mostDefinitions {
		s.definitions = slices.Insert(s.definitions, 0, definition{name, value})
	}
}

// The limits on what a test can make of its definitions.
const (
	mostDefinitions = 1000
	longestLine     = 1 << 20
)

// expand applies the test's definitions, which may hold several words, and its conditions.
func (s *script) expand(text string) (_ string, ok bool) {
	for _, d := range s.definitions {
		if len(text)+strings.Count(text, d.name)*len(d.value) > longestLine {
			return "", false
		}
		text = strings.ReplaceAll(text, d.name, d.value)
	}
	var out strings.Builder
	// Each open branch counts how many of those around it, itself included, are not taken.
	untaken := []int{0}
	for wasTaken := false; ; {
		before, rest, found := strings.Cut(text, "%")
		if untaken[len(untaken)-1] == 0 {
			out.WriteString(before)
		}
		depth := untaken[len(untaken)-1]
		condition, body, opens := "", "", false
		if strings.HasPrefix(rest, "if ") || strings.HasPrefix(rest, "else") {
			condition, body, opens = strings.Cut(rest, "%{")
		}
		switch {
		case !found:
			return out.String(), len(untaken) == 1
		case opens:
			if condition[0] == 'i' && !holds(condition[len("if "):]) || condition[0] == 'e' && wasTaken {
				depth++
			}
			untaken, text = append(untaken, depth), body
		case strings.HasPrefix(rest, "}") && len(untaken) > 1:
			wasTaken, untaken, text = depth == 0, untaken[:len(untaken)-1], rest[1:]
		default:
			if text = rest; depth == 0 {
				out.WriteString("%")
			}
		}
	}
}

// holds takes the system for Linux, and every other feature to be there.
func holds(condition string) bool {
	feature, isNegated := strings.CutPrefix(strings.TrimSpace(condition), "!")
	return isNegated != (!strings.HasPrefix(feature, "system-") || feature == "system-linux")
}

// substitute works on a word, so that a path with a blank in it stays one.
func (s *script) substitute(word string, line int) string {
	if !strings.Contains(word, "%") {
		return word
	}
	const triple = "x86_64-unknown-linux-gnu"
	dir := path.Dir(s.Path)
	return strings.NewReplacer(
		"%%", "%", "%(line)", strconv.Itoa(line), "%basename_t", path.Base(s.Path), "%{s:basename}", path.Base(s.Path), "%{t:stem}", path.Base(s.Path),
		"%target_triple", triple, "%itanium_abi_triple", triple, "%ms_abi_triple", "x86_64-pc-windows-msvc",
		"%{pathsep}", ":", "%{fs-sep}", "/", "%{fs-src-root}", "/", "%{fs-tmp-root}", "/",
		"%s", s.Path, "%/s", s.Path, "%{s:real}", s.Path, "%{/s:real}", s.Path,
		"%S", dir, "%/S", dir, "%{S:real}", dir, "%{/S:real}", dir, "%p", dir, "%/p", dir,
		"%t", s.Temp(), "%/t", s.Temp(), "%{t:real}", s.Temp(), "%{/t:real}", s.Temp(), "%T", s.Scratch, "%/T", s.Scratch,
	).Replace(word)
}
