// Package stub lets a real clang and the model plan on one snapshot. Both see it below a root
// folder, which they get as their sysroot. The model reads it from memory. For a real clang it is
// laid out on disk, with that clang in the place of the snapshot's.
package stub

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/machine"
)

// Stub serves one real clang, and any number of commands at once.
type Stub struct {
	Snapshot *machine.Snapshot
	Root     string

	installed sync.Once
	err       error
}

// New gives the stub a folder of its own in parent.
func New(snapshot *machine.Snapshot, parent string) (*Stub, error) {
	dir, err := os.MkdirTemp(parent, "machine-")
	return &Stub{Snapshot: snapshot, Root: hostpath.ToPlan(dir) + "/root"}, err
}

// Environ returns the snapshot's variables, with their paths below the root. Those of the user
// and of temporary files are left out.
func (b *Stub) Environ() []string {
	var env []string
	for _, setting := range append([]string{"PATH=/usr/bin:/bin"}, b.Snapshot.Environ()...) {
		name, value, _ := strings.Cut(setting, "=")
		items := strings.Split(value, ":")
		for i, item := range items {
			if rawpath.IsAbs(item) {
				items[i] = b.Root + item
			}
		}
		if !slices.Contains([]string{"PWD", "HOME", "TMPDIR", "TMP", "TEMP", "TEMPDIR"}, name) {
			env = append(env, name+"="+strings.Join(items, ":"))
		}
	}
	return env
}

// IsWrapped reports whether a clang was found by way of a program that starts it, such as a script.
func IsWrapped(clang *machine.Clang) bool {
	given, errGiven := os.Stat(clang.FoundAt)
	real, errReal := os.Stat(clang.Path)
	return errGiven == nil && errReal == nil && !os.SameFile(given, real)
}

// Install lays the stub out once. It returns the program to run for the clang, and the variable
// that this needs, given the stub's PATH. A wrapper is run where it is.
func (b *Stub) Install(clang *machine.Clang, path string) (program, setting string, err error) {
	b.installed.Do(func() {
		// The root is opened from above, as a script may have put a link in its place.
		b.err = inFolder(filepath.Dir(b.Root), func(above folder) error {
			if err := above.MkdirAll(filepath.Base(b.Root), 0o777); err != nil {
				return err
			}
			root, err := above.OpenRoot(filepath.Base(b.Root))
			if err != nil {
				return err
			}
			defer root.Close() //nolint:errcheck // holds no data
			if err := (layout{b.Snapshot, folder{root}, ""}).add("/"); err != nil {
				return err
			}
			return b.place(folder{root}, clang)
		})
	})
	switch {
	case b.err != nil:
		return "", "", fmt.Errorf("cannot lay out the stub machine: %w", b.err)
	case IsWrapped(clang) && strings.HasSuffix(path, ":"+os.Getenv("PATH")):
		return clang.FoundAt, "PATH=" + path, nil
	case IsWrapped(clang):
		return clang.FoundAt, "PATH=" + path + ":" + os.Getenv("PATH"), nil
	}
	// The copy cannot find its libraries relative to itself.
	return b.Root + b.Snapshot.Clang().Path, "LD_LIBRARY_PATH=" + strings.Trim(filepath.Join(clang.Path, "../../lib")+":"+os.Getenv("LD_LIBRARY_PATH"), ":"), nil
}

// place copies clang. It would look for its installation around the target of a symbolic
// link, and a script that wrote to a hard link would change the original.
func (b *Stub) place(root folder, clang *machine.Clang) error {
	ours := b.Snapshot.Clang()
	program := "." + ours.Path
	if err := root.MkdirAll(rawpath.Dir(program), 0o777); err != nil {
		return err
	}
	// Another release looks for its runtimes under another number.
	if filepath.Dir(clang.ResourceDir) == filepath.Dir(ours.ResourceDir) && !rawpath.IsAbs(clang.ResourceDir) {
		_ = root.Symlink(filepath.Base(ours.ResourceDir), filepath.Join(program, "../..", clang.ResourceDir))
	}
	return root.copyProgram(clang.Path, program)
}
