package diff

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/machine"
)

// Planner gets plans and compares them. Close removes its scratch files.
type Planner struct {
	// Model returns the machine that gdriver plans against, given the compiler that a side
	// names after "gdriver", or else that word itself.
	Model func(compiler string) (machine.Machine, error)
	// AsClang translates a command of nvcc's or hipcc's.
	AsClang func(compdb.Entry) (compdb.Entry, error)
	// Snapshot, if set, is the machine of real clangs too.
	Snapshot *machine.Snapshot
	Filter   plandiff.Filter
	// Patience is how long a real clang has for one command.
	Patience time.Duration
	Slots    int
	// Input is what the side "-" reads.
	Input io.Reader
	// Progress is told how far the work is.
	Progress func(text string)
	// Hold keeps the process alive until release is called.
	Hold func() (release func())

	scratch string
	held    sync.Once
	release func()
}

// hold lasts until Close.
func (p *Planner) hold() { p.held.Do(func() { p.release = p.Hold() }) }

// folder returns a new one, which lasts until Close.
func (p *Planner) folder() (dir string, err error) {
	if p.hold(); p.scratch == "" {
		if p.scratch, err = os.MkdirTemp("", "gdriver-diff-"); err != nil {
			return "", err
		}
	}
	if dir, err = os.MkdirTemp(p.scratch, ""); err != nil {
		return "", err
	}
	return machine.Live{}.RealPath(dir)
}

// Close may be called once.
func (p *Planner) Close() {
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
	if p.release != nil {
		p.release()
	}
}
