package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/machine"
)

// scriptHeader may open a script. One without it is of this version too.
const scriptHeader = "# gdriver script 1"

// script is a file of commands, as read and checked.
type script struct {
	path    string
	saved   []byte // as the user saved it
	archive *txtar.Archive
	lines   []string
}

func readScript(path string) (*script, error) {
	saved, err := machine.Live{}.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, machine.Describe(err))
	}
	return parseScript(path, saved)
}

func parseScript(path string, saved []byte) (*script, error) {
	s := &script{path: path, saved: saved, archive: textfile.Archive(saved)}
	s.lines = strings.Split(string(s.archive.Comment), "\n")
	if line, err := s.check(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	return s, nil
}

// check finds the mistakes that testscript would let pass.
func (s *script) check() (line int, err error) {
	first := strings.TrimSpace(s.lines[0])
	if version, ok := strings.CutPrefix(first, "# gdriver script "); ok && first != scriptHeader && strings.Trim(version, "0123456789.") == "" {
		return 1, fmt.Errorf("this script is of version %s, and this gdriver reads version 1", version)
	}
	commands := 0
	for i, line := range s.lines {
		if fixed := quoteHashes(line); fixed != line {
			return i + 1, errors.New("# starts a comment even inside a word, which cuts -### to \"-\". Quote it:\n\t" + fixed)
		}
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			commands++
		}
	}
	if commands == 0 {
		return 1, errors.New("the script has no commands")
	}
	for i, file := range s.archive.Files {
		name := strings.TrimPrefix(file.Name, "$WORK/")
		if !filepath.IsLocal(name) || strings.Contains(name, "$") {
			return s.lineOf(i), fmt.Errorf("the file %s would lie outside the work folder", file.Name)
		}
		if first := s.find(file.Name); first != i {
			return s.lineOf(i), fmt.Errorf("the file %s is already given in line %d", file.Name, s.lineOf(first))
		}
	}
	return 0, nil
}

// quoteHashes returns the line with single quotes around each -### that lacks them.
func quoteHashes(line string) string {
	quoted := false
	for i := range len(line) {
		if line[i] == '\'' {
			quoted = !quoted
		} else if line[i] == '#' && !quoted {
			if i == 0 || line[i-1] != '-' {
				break
			}
			start, end := strings.LastIndexAny(line[:i], " \t")+1, i+strings.IndexAny(line[i:]+" ", " \t")
			return line[:start] + "'" + strings.Trim(line[start:end], `"'`) + "'" + quoteHashes(line[end:])
		}
	}
	return line
}

// find returns the index of a file of the script, or -1.
func (s *script) find(name string) int {
	return slices.IndexFunc(s.archive.Files, func(f txtar.File) bool { return filepath.Clean(f.Name) == filepath.Clean(name) })
}

// lineOf returns the line that holds the name of a file of the script.
func (s *script) lineOf(index int) int {
	line := len(s.lines)
	for _, file := range s.archive.Files[:index] {
		line += 1 + bytes.Count(file.Data, []byte("\n"))
	}
	return line
}

// prepared returns the text that testscript gets.
func (s *script) prepared(lines []line) []byte {
	var text []byte
	for _, l := range lines {
		text = append(append(text, withoutExec(l.text)...), '\n')
	}
	return txtar.Format(&txtar.Archive{Comment: text, Files: s.archive.Files})
}

// withoutExec makes "exec clang" the driver under test too.
func withoutExec(line string) string {
	words := strings.Fields(line)
	at := commandIndex(words)
	if at < 0 || at+1 == len(words) || words[at] != "exec" || words[at+1] != "clang" && words[at+1] != "clang++" {
		return line
	}
	for _, word := range words[:at+1] {
		_, line, _ = strings.Cut(line, word)
	}
	return strings.Join(words[:at], " ") + line
}

// commandIndex passes over conditions and "!". It is -1 if there is nothing else.
func commandIndex(words []string) int {
	return slices.IndexFunc(words, func(word string) bool { return word != "!" && word[0] != '[' })
}

// locate turns the line of a file of the script, in a message that starts "NAME:LINE:",
// into the script's own.
func (s *script) locate(name string, err error) error {
	rest, _ := strings.CutPrefix(err.Error(), name+":")
	number, text, _ := strings.Cut(rest, ":")
	if line, notLine := strconv.Atoi(number); notLine == nil && s.find(name) >= 0 {
		return fmt.Errorf("%s:%d:%s", s.path, s.lineOf(s.find(name))+line, text)
	}
	return err
}

// update replaces or adds files in memory, and reports whether the script changed.
func (s *script) update(files []txtar.File) (changed bool) {
	for _, file := range files {
		if i := s.find(file.Name); i < 0 {
			s.archive.Files, changed = append(s.archive.Files, file), true
		} else if !bytes.Equal(s.archive.Files[i].Data, file.Data) {
			s.archive.Files[i].Data, changed = file.Data, true
		}
	}
	return changed
}

// save keeps the script's line ends and permissions. It is never seen half written.
func (s *script) save() error {
	text := txtar.Format(s.archive)
	if first, _, _ := bytes.Cut(s.saved, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(s.saved, []byte("\ufeff")) {
		text = append([]byte("\ufeff"), text...)
	}
	if err := s.replace(text); err != nil {
		return fmt.Errorf("%s: cannot update the script: %s", s.path, machine.Describe(err))
	}
	return nil
}

func (s *script) replace(text []byte) error {
	now, err := os.ReadFile(s.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, s.saved) {
		return errors.New("it was edited while it ran")
	}
	return atomicfile.Edit(s.path, text)
}
