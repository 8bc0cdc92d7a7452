package options

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/winquote"
	"github.com/gdriver/gdriver/machine"
)

// Limits on expansion. Files that include each other twice over grow exponentially
// without any cycle.
const (
	maxWords      = 2_000_000
	maxBytes      = 512 << 20
	maxInclusions = 100_000
	maxNesting    = 256
)

// ExpandResponseFiles replaces each @FILE by the words in that file. A file that does
// not exist is left as an argument, as clang leaves it.
func ExpandResponseFiles(m machine.Machine, words []Word) ([]Word, error) {
	if !slices.ContainsFunc(words, func(w Word) bool { return strings.HasPrefix(w.Text, "@") }) {
		return words, nil
	}
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	e := expander{machine: m, forWindows: winquote.IsChosen(texts)}
	err := e.expand(words)
	return e.out, err
}

// ReadConfig returns the words of a configuration file. dirs are where the files that
// it names with --config= are looked for.
func ReadConfig(m machine.Machine, path string, dirs []string) ([]Word, error) {
	e := expander{machine: m, config: true, configDirs: dirs}
	err := e.include(path)
	return e.out, err
}

// FindConfig looks for a configuration file by its bare name.
func FindConfig(m machine.Machine, name string, dirs []string) (string, bool) {
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		if path, info, err := machine.StatIn(m, dir, name); err == nil && info.IsRegular {
			return path, true
		}
	}
	return "", false
}

type expander struct {
	machine            machine.Machine
	config, forWindows bool
	configDirs         []string

	out               []Word
	open              []*includedFile
	read              map[string]*includedFile
	bytes, inclusions int
}

type includedFile struct {
	path, real string
	words      []Word
}

func (e *expander) expand(words []Word) error {
	for _, word := range words {
		if name, ok := strings.CutPrefix(word.Text, "@"); ok {
			err := e.include(name)
			if err == nil {
				continue
			}
			if e.config || !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		e.out, e.bytes = append(e.out, word), e.bytes+len(word.Text)
		if len(e.open) > 0 && (len(e.out) > maxWords || e.bytes > maxBytes) {
			return fmt.Errorf("'%s' expands to more than %d arguments or %d MiB", e.open[0].path, maxWords, maxBytes>>20)
		}
	}
	return nil
}

func (e *expander) include(name string) error {
	if e.inclusions++; e.inclusions > maxInclusions || len(e.open) >= maxNesting {
		return fmt.Errorf("'%s' is included after more than %d files or %d levels", name, maxInclusions, maxNesting)
	}
	file, err := e.load(name)
	if err != nil {
		return err
	}
	for _, outer := range e.open {
		if outer.real == file.real {
			return fmt.Errorf("recursive expansion of: '%s'", outer.path)
		}
	}
	e.open = append(e.open, file)
	err = e.expand(file.words)
	e.open = e.open[:len(e.open)-1]
	return err
}

func (e *expander) load(name string) (*includedFile, error) {
	if file, ok := e.read[name]; ok {
		return file, nil
	}
	file := &includedFile{path: rawpath.Abs(e.machine.WorkDir(), name)}
	data, err := e.machine.ReadFile(file.path)
	if err != nil {
		return nil, &openError{file.path, err}
	}
	if data, err = Decode(data); err != nil && e.config && len(e.open) == 0 {
		return nil, err // the caller names the file
	} else if err != nil {
		return nil, fmt.Errorf("%w: '%s'", err, file.path)
	}
	if file.real, err = e.machine.RealPath(file.path); err != nil {
		file.real = file.path // a pipe, say
	}
	texts := Tokenize(data)
	if e.forWindows {
		texts = winquote.Split(string(data))
	} else if e.config {
		if texts, err = e.configWords(data, rawpath.Dir(file.path)); err != nil {
			return nil, err
		}
	}
	file.words = make([]Word, len(texts))
	for i, text := range texts {
		file.words[i] = Word{text, name}
	}
	if e.read == nil {
		e.read = map[string]*includedFile{}
	}
	e.read[name] = file
	return file, nil
}

// configWords makes the paths in a configuration file independent of the working folder.
func (e *expander) configWords(data []byte, dir string) ([]string, error) {
	texts := tokenizeConfig(data)
	for i, text := range texts {
		if before, rest, ok := strings.Cut(text, "<CFGDIR>"); ok {
			text = before
			for part := range strings.SplitSeq(rest, "<CFGDIR>") {
				text = rawpath.Join(text+dir, part)
			}
		}
		if name, ok := strings.CutPrefix(text, "@"); ok {
			text = "@" + rawpath.Abs(dir, name)
		} else if name, ok := strings.CutPrefix(text, "--config="); ok {
			path := rawpath.Join(dir, name)
			if rawpath.Dir(name) == "" {
				if path, ok = FindConfig(e.machine, name, e.configDirs); !ok {
					return nil, fmt.Errorf("cannot not find configuration file: %s", name)
				}
			}
			text = "@" + path
		}
		texts[i] = text
	}
	return texts, nil
}

type openError struct {
	path  string
	cause error
}

// Error doubles the "not" as clang does.
func (e *openError) Error() string {
	return fmt.Sprintf("cannot not open file '%s': %s", e.path, machine.Describe(e.cause))
}

func (e *openError) Unwrap() error { return e.cause }
