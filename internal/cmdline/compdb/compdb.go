// Package compdb reads compile_commands.json: it finds the clang command line in each
// entry. It plans nothing, and leaves response files to the planner.
package compdb

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/jsonfile"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// maxSize is several times the database of a web browser.
const maxSize = 2 << 30

// Entry is one run of a clang, or of a compiler that AsClang translates.
type Entry struct {
	// Dir is the absolute working folder, to which the other paths are relative.
	Dir string
	// Argv starts with the compiler: ccache and the like are gone, and Launcher names the first.
	Argv     []string
	Launcher string
	// LauncherSettings are those that the command gives a cache: CCACHE_DEPEND=1, or depend_mode=true.
	LauncherSettings []string
	// Env has the variables that the command sets for itself, as NAME=VALUE.
	Env []string
	// File is the main source, and Output what the command makes. Either may be "".
	File, Output string
	// IsPartOfLink marks a compile that Bear has cut out of a link. Its -o names the program.
	IsPartOfLink bool
	// Line is where the entry starts in the database.
	Line int
	// Translation is where Argv comes from, if it was another compiler's, and Refusal why it could not be made.
	Translation *equivalent.Command
	Refusal     error
}

// Database is a compilation database.
type Database struct {
	Path    string
	Entries []Entry
	// Others counts the entries of each compiler that is no clang.
	Others map[string]int
	// Untouched has the text of those entries.
	Untouched [][]byte
}

// Where names an entry in a message.
func (d *Database) Where(e Entry) string {
	where := d.Path + ":" + strconv.Itoa(e.Line)
	if e.File != "" {
		where += " (" + e.File + ")"
	}
	return where
}

// Skipped is a sentence on the entries of other compilers, or "" if there are none.
func (d *Database) Skipped() string {
	total := 0
	var names []string
	for _, name := range slices.Sorted(maps.Keys(d.Others)) {
		total += d.Others[name]
		names = append(names, fmt.Sprintf("%s (%d)", name, d.Others[name]))
	}
	switch total {
	case 0:
		return ""
	case 1:
		return d.Path + ": skipped 1 entry for another compiler: " + names[0]
	}
	return fmt.Sprintf("%s: skipped %d entries for other compilers: %s", d.Path, total, strings.Join(names, ", "))
}

// Read reads a database, or the compile_commands.json in a folder.
func Read(path string) (*Database, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "compile_commands.json")
	}
	data, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %s", path, machine.Describe(err))
	}
	return Parse(path, data)
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	tooLarge := fmt.Errorf("it is larger than %d GiB", maxSize>>30)
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > maxSize {
		return nil, tooLarge
	} else if err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	reader := bufio.NewReader(file)
	// Not even UTF-16 text has two of these in a row.
	if head, _ := reader.Peek(reader.Size()); bytes.Contains(head, []byte{0, 0, 0}) {
		return nil, errors.New("it is not a text file")
	}
	if _, err := data.ReadFrom(io.LimitReader(reader, maxSize+1)); err != nil {
		return nil, err
	}
	if int64(data.Len()) > maxSize {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

type storedEntry struct {
	Directory *jsonfile.Bytes  `json:"directory"`
	File      jsonfile.Bytes   `json:"file"`
	Output    jsonfile.Bytes   `json:"output"`
	Command   *jsonfile.Bytes  `json:"command"`
	Arguments []jsonfile.Bytes `json:"arguments"`
}

// Parse reads the text of a database. Relative folders start at the folder of path.
func Parse(path string, data []byte) (*Database, error) {
	data, err := options.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: it is not valid UTF-16", path)
	}
	if err := jsonfile.Check(path, data); err != nil {
		return nil, err
	}
	base, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, _ := decoder.Token(); token != json.Delim('[') {
		start := len(data) - len(bytes.TrimLeft(data, " \t\r\n"))
		return nil, jsonfile.ErrorAt(path, data, start, "a compilation database is a list of entries, and starts with [")
	}
	db := &Database{Path: path, Others: map[string]int{}}
	compilers := compilers{}
	for line, counted := 1, 0; decoder.More(); {
		start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], ", \t\r\n"))
		line, counted = line+bytes.Count(data[counted:start], []byte("\n")), start
		entry, err := decodeEntry(decoder, base)
		if err != nil {
			return nil, jsonfile.ErrorAt(path, data, start, err.Error())
		}
		switch entry.Line = line; {
		case progname.Translated(entry.Argv[0]) == "" && !compilers.isClang(entry.Dir, entry.Argv[0]):
			db.Others[filepath.Base(entry.Argv[0])]++
			db.Untouched = append(db.Untouched, bytes.Clone(data[start:decoder.InputOffset()]))
		case !isFrontend(entry.Argv):
			db.Entries = append(db.Entries, entry)
		}
	}
	return db, nil
}

func decodeEntry(decoder *json.Decoder, base string) (Entry, error) {
	var stored storedEntry
	if err := decoder.Decode(&stored); err != nil {
		return Entry{}, describeMismatch(err)
	}
	if stored.Directory == nil {
		return Entry{}, errors.New(`the entry has no "directory"`)
	}
	var e Entry
	switch {
	case len(stored.Arguments) > 0:
		argv := make([]string, len(stored.Arguments))
		for i, word := range stored.Arguments {
			argv[i] = string(word)
		}
		e = Unwrap(argv)
	case stored.Command == nil:
		return Entry{}, errors.New(`the entry has neither "arguments" nor "command"`)
	default:
		// CMake leaves the doubled "$" of its makefiles in the command.
		var err error
		if e, err = SplitCommand(strings.ReplaceAll(string(*stored.Command), `\$$`, `\$`)); err != nil {
			return Entry{}, fmt.Errorf(`in the entry's "command", %w`, err)
		}
	}
	e.Dir, e.File = within(within(base, string(*stored.Directory)), e.Dir), string(stored.File)
	if len(e.Argv) == 0 {
		// "ninja -t compdb" lists the edges that run nothing too.
		e.Argv = []string{"no command"}
	}
	if hasNUL := func(s string) bool { return strings.IndexByte(s, 0) >= 0 }; hasNUL(e.Dir) || slices.ContainsFunc(e.Argv, hasNUL) || slices.ContainsFunc(e.Env, hasNUL) {
		return Entry{}, errors.New("the entry has a NUL character, which no program can be given")
	}
	// The field comes second: some releases of CMake start it at another folder.
	if e.Output = cmp.Or(OutputOf(e.Argv), string(stored.Output)); e.Output == "" {
		e.Output = e.defaultOutput()
	}
	if e.IsPartOfLink = filepath.IsAbs(string(stored.Output)) && isPartOfLink(e.Argv); e.IsPartOfLink && progname.Translated(e.Argv[0]) == "" {
		e.Argv = slices.Insert(e.Argv, 2, "-Qunused-arguments") // the link's objects are still there
	}
	return e, nil
}

func describeMismatch(err error) error {
	var mismatch *json.UnmarshalTypeError
	switch {
	case !errors.As(err, &mismatch):
		return err
	case mismatch.Field == "":
		return errors.New(`an entry must be an object, such as {"directory": ..., "command": ..., "file": ...}`)
	case strings.HasPrefix(mismatch.Field, "arguments"):
		return errors.New(`the entry's "arguments" must be a list of strings`)
	}
	return fmt.Errorf("the entry's %q must be a string", mismatch.Field)
}

func within(dir, path string) string {
	switch {
	case path == "":
		return dir
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
