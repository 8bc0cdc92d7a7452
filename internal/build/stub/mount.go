package stub

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/machine"
)

// mounted is a machine on which a stub appears below its root, as if it were laid out.
type mounted struct {
	machine.Machine
	*Stub
	clang machine.Clang
}

// Mount returns m with the stub below its root, and this clang in it.
func (b *Stub) Mount(m machine.Machine, clang machine.Clang) machine.Machine {
	clang.Path = b.Root + clang.Path
	clang.FoundAt = clang.Path
	return &mounted{m, b, clang}
}

// pick returns the machine that knows a path, and its name there. The distribution is
// the stub's, although clang reads those files outside its sysroot.
func (m *mounted) pick(path string) (machine.Machine, string) {
	if rest, ok := strings.CutPrefix(path, m.Root); ok && (rest == "" || rest[0] == '/') {
		return m.Snapshot, cmp.Or(rest, "/")
	}
	if rawpath.Dir(path) == "/etc" || path == "/usr/lib/os-release" {
		return m.Snapshot, path
	}
	return m.Machine, path
}

func (m *mounted) Clang() *machine.Clang { return &m.clang }

func (m *mounted) Stat(path string) (machine.Info, error) {
	on, path := m.pick(path)
	return on.Stat(path)
}

func (m *mounted) ReadDir(path string) ([]string, error) {
	on, path := m.pick(path)
	return on.ReadDir(path)
}

func (m *mounted) ReadFile(path string) ([]byte, error) {
	on, path := m.pick(path)
	return on.ReadFile(path)
}

func (m *mounted) Open(path string) (machine.File, error) {
	on, path := m.pick(path)
	return on.Open(path)
}

func (m *mounted) RealPath(path string) (string, error) {
	on, inner := m.pick(path)
	real, err := on.RealPath(inner)
	if inner != path && err == nil {
		real = m.Root + strings.TrimSuffix(real, "/")
	}
	return real, err
}

func (m *mounted) Run(argv []string) ([]byte, error) {
	on, program := m.pick(argv[0])
	out, err := on.Run(slices.Concat([]string{program}, argv[1:]))
	if program != argv[0] && err != nil {
		err = errors.New(m.Root + err.Error()) // the message starts with the program
	}
	return out, err
}
