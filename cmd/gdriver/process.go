package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// process is what a subcommand has of the outside world.
type process struct {
	jobs.Stdio
	name string // as called
	// live finds on first use the clang that the name stands for.
	live func() (machine.Machine, error)
	// launched, if set, replaces the process with the compiler that gdriver stands in front of.
	launched func() int
	notes    sync.Map
	// untidy has a reader for each piece of work that a signal waits for.
	untidy sync.RWMutex
}

func newProcess(stdio jobs.Stdio) *process {
	p := &process{Stdio: stdio}
	p.live = sync.OnceValues(func() (machine.Machine, error) { return choice{release: progname.Parse(p.name).Major}.open() })
	return p
}

// fail prints an error and returns the exit status for it.
func (p *process) fail(err error) int {
	// A reader that has had enough, such as head, is no news: SIGPIPE follows.
	if !errors.Is(err, context.Canceled) && !errors.Is(err, syscall.EPIPE) {
		p.sayOnce("error: " + err.Error())
	}
	return 1
}

func (p *process) noteOnce(text string) { p.sayOnce("note: " + text) }

// sayOnce prints a message, unless it has been printed.
func (p *process) sayOnce(text string) {
	if _, printed := p.notes.LoadOrStore(text, true); !printed {
		_, _ = fmt.Fprintf(p.Stderr, "%s: %s\n", p.name, text)
	}
}

// builder returns what runs jobs.
func (p *process) builder() (*build.Builder, error) {
	b, err := build.FromEnvironment(p.live)
	if err == nil {
		b.Strict = isStrict()
	}
	return b, err
}

func isStrict() bool { return variable.Strict.Get(os.Getenv) }
