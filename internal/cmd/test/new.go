package test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Request is a command line, and the machine that it is for.
type Request struct {
	Argv []string
	// Machine is the live one, or a snapshot with the user's files laid over it.
	Machine machine.Machine
	// Snapshot is that snapshot alone, and IsSample says that it is the built-in one.
	Snapshot *machine.Snapshot
	IsSample bool
	// Driver is the real clang that gives the expected text, or "" for gdriver.
	Driver string
	// Release is the one that gdriver plans as, or 0 for the machine's own.
	Release int
}

const scriptHeader, goldenName, machineName = "# gdriver script 1", "plan.golden", "machine.snapshot"

// Write returns a script that pins the plan and has been seen to pass. It carries all that
// it needs: its machine, its response files, and empty stand-ins for its sources.
func Write(r Request) ([]byte, error) {
	if slices.ContainsFunc(r.Argv, func(word string) bool { return strings.ContainsAny(word, "\r\n") }) {
		return nil, errLineBreak
	}
	if live, ok := r.Machine.(machine.Live); ok {
		r.Snapshot = survey.ForScript(live, r.Argv, r.Driver != "")
	}
	if c := driver.Plan(machine.AsRelease(r.Machine, r.Release), r.Argv); c.Intent == driver.NotModelled && r.Driver == "" {
		return nil, fmt.Errorf("%s; --driver records what a real clang does", c.Diagnostics[0].Text)
	}
	archive, err := newDraft(r, r.Snapshot).recorded(harness.Config{Driver: r.Driver, Release: r.Release})
	if err != nil {
		return nil, err
	}
	return txtar.Format(archive), nil
}

// recorded returns the script with what a driver plans.
func (d *draft) recorded(config harness.Config) (*txtar.Archive, error) {
	config.Update = true
	suite, err := harness.NewSuite(config)
	if err != nil {
		return nil, err
	}
	defer suite.Close() //nolint:errcheck // only scratch files
	archive, err := record(suite, d.archive(""))
	if err != nil {
		// A command line that fails is worth pinning too.
		var other error
		if archive, other = record(suite, d.archive("! ")); other != nil {
			return nil, fmt.Errorf("the script does not pass:\n%w", err)
		}
	}
	if archive, err = record(suite, withOutline(archive)); err != nil {
		return nil, fmt.Errorf("the script does not pass:\n%w", err)
	}
	return archive, nil
}

// record runs a script, and returns it with its golden files filled in.
func record(suite *harness.Suite, archive *txtar.Archive) (*txtar.Archive, error) {
	dir, err := os.MkdirTemp("", "gdriver-new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only scratch files
	path := filepath.Join(dir, "new.txtar")
	if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
		return nil, err
	}
	if result := suite.Run(path); result.Outcome == harness.Failed || result.Outcome == harness.NotModelled {
		return nil, errors.New(strings.TrimSuffix(strings.ReplaceAll(result.Message, dir+"/", ""), "\n"))
	}
	return txtar.ParseFile(path)
}

// withOutline lists the jobs among the commands, as a start for checks of the user's own.
func withOutline(archive *txtar.Archive) *txtar.Archive {
	for _, file := range archive.Files {
		if log, err := joblog.ParseGolden(string(file.Data)); file.Name == goldenName && err == nil && len(log.Jobs) > 0 {
			line := "tools"
			for i := range log.Jobs {
				line += " " + quote(log.Jobs[i].Label())
			}
			const check = "\nplan " + goldenName
			archive.Comment = []byte(strings.Replace(string(archive.Comment), check, "\n"+line+check, 1))
		}
	}
	return archive
}

// draft is a script before it is recorded.
type draft struct {
	Request
	// local has the files of the working folder. Snapshot is nil for a script that names no machine.
	local      *machine.Snapshot
	words, env []string // quoted
	// A query, or a response file that cannot be read, prints text and no plan.
	isQuery, isUnreadable bool
	// These are the arguments of the commands "stub", "machine" and "chmod".
	stubs, edits, programs []string
	files                  []txtar.File
}

func newDraft(r Request, local *machine.Snapshot) *draft {
	d := &draft{Request: r, local: local}
	args := slices.DeleteFunc(slices.Clone(r.Argv[1:]), func(word string) bool { return word == "-###" })
	expanded, err := options.ExpandResponseFiles(r.Machine, options.Words(args))
	if err != nil {
		expanded, d.isUnreadable = options.Words(args), true
	}
	d.copyLocal(r.Machine.WorkDir(), "")
	parsed, _ := options.Parse(expanded)
	for _, a := range parsed.All() {
		spelling := strings.TrimLeft(a.Spelling, "-")
		d.isQuery = d.isQuery || strings.HasPrefix(spelling, "print-") || strings.HasPrefix(spelling, "ccc-print-") ||
			slices.Contains([]string{"dumpmachine", "dumpversion", "version"}, spelling)
		if a.Is(opt.INPUT) {
			d.addInput(a.Value())
		}
	}
	// A response file stays, unless the script lacks it or would have to change it.
	if slices.ContainsFunc(expanded, func(w options.Word) bool {
		return w.Origin != "" && (d.move(w.Text) != quote(w.Text) || !d.isLocal(w.Origin) || !machine.Exists(local, w.Origin))
	}) {
		args = args[:0]
		for _, word := range expanded {
			args = append(args, word.Text)
		}
	}
	for _, word := range args {
		d.words = append(d.words, d.move(word))
	}
	return d
}

func (d *draft) archive(negation string) *txtar.Archive {
	name := filepath.Base(d.Argv[0])
	switch short := strings.TrimRight(name, "-.0123456789"); short {
	case "clang", "clang++":
		name = short
	case "gdriver":
		name = "clang"
	default:
		name = "driver " + quote(name)
	}
	mode, checks, goldens := " '-###' ", "plan "+goldenName, []txtar.File{{Name: goldenName}}
	if d.isQuery || d.isUnreadable {
		mode, checks = " ", "cmp stdout stdout.golden\ncmp stderr stderr.golden"
		goldens = []txtar.File{{Name: "stdout.golden"}, {Name: "stderr.golden"}}
	}
	archive, source := &txtar.Archive{Files: slices.Concat(d.files, goldens)}, "sample"
	if !d.IsSample && d.Snapshot != nil {
		source = machineName
		archive.Files = append(archive.Files, txtar.File{Name: machineName, Data: nested(d.Snapshot)})
	}
	lines := []string{scriptHeader}
	if d.Snapshot != nil {
		lines = append(lines, strings.Join(append([]string{"machine", source}, d.edits...), " "))
	}
	if d.Release != 0 {
		lines = append(lines, fmt.Sprintf("[!clang:%d] skip 'run this with --release %[1]d'", d.Release))
	}
	for chunk := range slices.Chunk(d.stubs, 6) {
		lines = append(lines, "stub "+strings.Join(chunk, " "))
	}
	for _, program := range d.programs {
		lines = append(lines, "chmod 755 "+program)
	}
	for _, setting := range d.env {
		lines = append(lines, "env "+setting)
	}
	lines = append(lines, negation+name+mode+strings.Join(d.words, " "), checks, "\n")
	archive.Comment = []byte(strings.Join(lines, "\n"))
	return archive
}

// nested quotes a snapshot, less the record of what was not found, which a stub has no use for.
func nested(snapshot *machine.Snapshot) []byte {
	archive := txtar.Parse(snapshot.Format())
	archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "listed" || f.Name == "absent" })
	var text []byte
	for line := range strings.Lines(string(txtar.Format(archive))) {
		text = append(append(text, '>'), line...)
	}
	return text
}

// quote makes a text one word of a script.
func quote(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t#$'") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", "''") + "'"
}
