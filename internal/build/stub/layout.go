package stub

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/machine"
)

const failingProgram = "exit 1\n"

// layout writes what a snapshot has below top, which is "" for all.
type layout struct {
	*machine.Snapshot
	to  folder
	top string
}

// Extract lays out one folder of a snapshot as dir.
func Extract(snapshot *machine.Snapshot, top, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return inFolder(dir, func(to folder) error { return layout{snapshot, to, top}.add(top + "/") })
}

// add makes the entries of dir, which ends with a slash.
func (l layout) add(dir string) error {
	names, err := l.ReadDir(dir)
	within := dir[len(l.top):]
	err = errors.Join(err, l.to.MkdirAll(filepath.Clean("."+within), 0o777))
	for _, name := range names {
		path, local := dir+name, "."+within+name
		real, broken := l.RealPath(path)
		switch info, _ := l.Stat(path); {
		case err != nil:
			return err
		case broken != nil:
			err = l.to.Symlink(name, local)
		case real != path:
			err = l.to.Symlink(strings.Repeat("../", strings.Count(within, "/")-1)+"."+strings.TrimPrefix(real, l.top), local)
		case info.IsDir:
			err = l.add(path + "/")
		case info.IsExecutable:
			err = l.to.writeProgram(local, survey.Replay(l.Snapshot, path)+failingProgram)
		default:
			content, _ := l.ReadFile(path)
			err = l.to.write(local, bytes.NewReader(content), 0o666)
		}
	}
	return err
}

// ErrOutside means that a path leads out of its folder.
var ErrOutside = errors.New("it is outside the folder")

// Make makes an empty file within dir, or what the entry's end asks for, as "ls -F" shows it: a
// folder, a program or a link. abs gives the entry's name its full path.
func Make(dir, entry string, abs func(name string) string) error {
	name, target, isLink := strings.Cut(entry, " -> ")
	name, isProgram := strings.CutSuffix(name, "*")
	path, isInside := strings.CutPrefix(withoutLinks(filepath.Clean(abs(name))), dir+string(filepath.Separator))
	if !isInside {
		return ErrOutside
	}
	return inFolder(dir, func(work folder) error {
		switch err := work.MkdirAll(filepath.Dir(path), 0o777); {
		case err != nil:
			return err
		case isLink:
			return work.Symlink(target, path)
		case strings.HasSuffix(name, "/"):
			return work.MkdirAll(path, 0o777)
		case isProgram:
			return work.writeProgram(path, failingProgram)
		}
		return work.write(path, strings.NewReader(""), 0o666)
	})
}

// Forward writes a program in dir that runs a command with its own arguments, on the PATH of this process.
func Forward(dir, name string, argv ...string) error {
	command := shell.AppendCommand(nil, append([]string{"exec", "/usr/bin/env", "PATH=" + os.Getenv("PATH")}, argv...)...)
	return inFolder(dir, func(f folder) error { return f.writeProgram(name, string(command)+` "$@"`+"\n") })
}
