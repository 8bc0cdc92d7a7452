package harness

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/machine"
)

// cmdMachine is "machine sample|FILE [+ENTRY|+PATH=FILE|-PATH]...".
func (s *session) cmdMachine(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		s.fail(ts, "usage: machine sample|FILE [+ENTRY | +PATH=FILE | -PATH]...")
	}
	text := ""
	if args[0] != "sample" {
		text = s.readSnapshot(ts, args[0])
	}
	edits := s.edits(ts, args[1:])
	load, _ := s.stubs.LoadOrStore([...]string{args[0], text, edits}, sync.OnceValues(func() (*stub.Stub, error) {
		return s.newStub(args[0], text, edits)
	}))
	next, err := load.(func() (*stub.Stub, error))()
	if err != nil {
		s.fail(ts, "%v", s.script.locate(args[0], err))
	}
	s.stub = next
	ts.Setenv("ROOT", next.Root)
	for _, setting := range next.Environ() {
		setenv(ts, setting)
	}
}

func setenv(ts *testscript.TestScript, setting string) {
	name, value, _ := strings.Cut(setting, "=")
	ts.Setenv(name, value)
}

// readSnapshot looks among the script's files, then beside the script. A snapshot in a
// script has ">" before each line, so that its sections do not end it.
func (s *session) readSnapshot(ts *testscript.TestScript, name string) string {
	data, err := machine.Live{}.ReadFile(ts.MkAbs(name))
	if err != nil {
		data, err = machine.Live{}.ReadFile(rawpath.Abs(filepath.Dir(s.script.path), hostpath.ToPlan(name)))
	}
	if err != nil {
		s.fail(ts, "cannot read the snapshot %s, in the script or beside it: %s", name, machine.Describe(err))
	}
	text := textfile.Decode(data)
	if strings.HasPrefix(text, ">") {
		text = strings.ReplaceAll(text[1:], "\n>", "\n")
	}
	return cmp.Or(text, "\n")
}

// edits turns the arguments of "machine" into sections of a snapshot.
func (s *session) edits(ts *testscript.TestScript, args []string) string {
	var text strings.Builder
	for _, arg := range args {
		path, file, hasContent := strings.Cut(arg[min(1, len(arg)):], "=")
		switch {
		case strings.HasPrefix(arg, "-/"):
			text.WriteString("-- absent --\n" + arg[1:] + "\n")
		case !strings.HasPrefix(arg, "+/"):
			s.fail(ts, "%q is not +/PATH, which adds to the machine, or -/PATH, which takes from it", arg)
		case !hasContent:
			text.WriteString("-- files --\n" + path + "\n")
		case txtar.NeedsQuote([]byte(ts.ReadFile(file))):
			s.fail(ts, "%s holds a line that would start a section of the snapshot", file)
		default:
			text.WriteString("-- " + path + " --\n" + textfile.Decode([]byte(ts.ReadFile(file))))
		}
	}
	return text.String()
}

func (s *Suite) newStub(name, text, edits string) (*stub.Stub, error) {
	if text == "" {
		text = string(machine.Sample().Format())
	}
	snapshot, err := machine.ParseSnapshot(name, []byte(text+edits))
	if err != nil {
		return nil, err
	}
	return stub.New(snapshot, s.dir)
}

// cmdStub is "stub ENTRY...": it makes empty files, folders, programs and links in the
// work folder, written as "ls -F" shows them.
func (s *session) cmdStub(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) == 0 {
		s.fail(ts, "usage: stub FILE | FOLDER/ | PROGRAM* | 'LINK -> TARGET' ...")
	}
	for _, entry := range args {
		err := stub.Make(s.work, entry, ts.MkAbs)
		if errors.Is(err, stub.ErrOutside) {
			s.fail(ts, "%s is outside the work folder; \"machine sample +/PATH\" adds to a stub machine", entry)
		}
		ts.Check(err)
	}
}
