package pipeline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/winquote"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Replace returns a machine and a command line on which other words stand for one of the
// user's arguments. If a response or configuration file held it, the machine shows that
// file changed.
func Replace(m machine.Machine, argv []string, a *options.Arg, words []string) (machine.Machine, []string) {
	return edit(m, argv, a.Origin, func(old []string) []string {
		return replaced(old, func(other *options.Arg) bool { return other.String() == a.String() }, words)
	})
}

// remove is Replace with nothing, for any number of arguments.
func remove(m machine.Machine, argv []string, list []*options.Arg) (machine.Machine, []string) {
	byOrigin := map[string]map[string]bool{}
	for _, a := range list {
		if byOrigin[a.Origin] == nil {
			byOrigin[a.Origin] = map[string]bool{}
		}
		byOrigin[a.Origin][Typed(a)] = true
	}
	for origin, texts := range byOrigin {
		m, argv = edit(m, argv, origin, func(old []string) []string {
			return replaced(old, func(a *options.Arg) bool { return texts[Typed(a)] }, nil)
		})
	}
	return m, argv
}

// ReplaceWords is Replace for words that are not one argument of clang's.
func ReplaceWords(m machine.Machine, argv []string, old []options.Word, words []string) (machine.Machine, []string) {
	return edit(m, argv, old[0].Origin, func(list []string) []string {
		for i := 0; i+len(old) <= len(list); i++ {
			if slices.EqualFunc(list[i:i+len(old)], old, func(text string, w options.Word) bool { return text == w.Text }) {
				return slices.Concat(list[:i], words, list[i+len(old):])
			}
		}
		return list
	})
}

func edit(m machine.Machine, argv []string, origin string, change func([]string) []string) (machine.Machine, []string) {
	if origin == "" {
		return m, append(argv[:1:1], change(argv[1:])...)
	}
	data, _ := m.ReadFile(origin)
	data, _ = options.Decode(data)
	if winquote.IsChosen(argv) && slices.Contains(argv, "@"+origin) {
		var text []byte
		for _, word := range change(winquote.Split(string(data))) {
			text = append(text, winquote.Quote(word)+"\n"...)
		}
		return WithFile(m, origin, text), argv
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\\\n"), "\\\r\n"))
		}
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	var text []byte
	for _, word := range change(options.Tokenize([]byte(strings.Join(lines, "")))) {
		text = append(text, `"`+escape(word)+"\"\n"...)
	}
	return WithFile(m, origin, text), argv
}

func replaced(words []string, isOld func(*options.Arg) bool, with []string) (out []string) {
	for len(words) > 0 {
		parsed, count := FirstArg(words)
		if parsed != nil && isOld(parsed) {
			out = append(out, with...)
		} else {
			out = append(out, words[:count]...)
		}
		words = words[count:]
	}
	return out
}

// FirstArg returns the argument that the words start with, or nil, and how many it takes.
func FirstArg(words []string) (*options.Arg, int) {
	if a, count := equivalent.FirstArg(options.Table{}, slices.Values(words)); a != nil {
		return a, count
	}
	return nil, 1
}

type assumingInputs struct{ machine.Machine }

func (assumingInputs) AssumesInputs() bool { return true }

// AssumingInputs returns a machine on which a command's input files are taken to exist.
func AssumingInputs(m machine.Machine) machine.Machine { return assumingInputs{m} }

type editedFile struct {
	machine.Machine
	path string
	text []byte
}

// WithFile returns a machine on which a file reads differently.
func WithFile(m machine.Machine, path string, text []byte) machine.Machine {
	real, _ := m.RealPath(path)
	return editedFile{m, cmp.Or(real, path), text}
}

func (m editedFile) isEdited(path string) bool {
	real, _ := m.RealPath(path)
	return cmp.Or(real, path) == m.path
}

func (m editedFile) ReadFile(path string) ([]byte, error) {
	if m.isEdited(path) {
		return m.text, nil
	}
	return m.Machine.ReadFile(path)
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (m editedFile) Open(path string) (machine.File, error) {
	if m.isEdited(path) {
		return memoryFile{bytes.NewReader(m.text)}, nil
	}
	return m.Machine.Open(path)
}
