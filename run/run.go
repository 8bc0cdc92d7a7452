// Package run runs a compilation as the gdriver command does: independent jobs in
// parallel, and offloading links through the embedded linker wrapper. To start programs
// in some other way, set Options.Runner.
package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/build/installed"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Options may be left zero.
type Options struct {
	// Stdin, Stdout and Stderr are the jobs' streams. Nil is empty, or discards.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Jobs is the most jobs that run at once; 0 means one for each processor.
	Jobs int
	// Runner, if set, takes the place of jobs.Processes. It gets every program that the build
	// needs, those of the embedded linker wrapper too, and possibly several at once.
	// GDRIVER_CACHE then has no effect.
	Runner jobs.Runner
}

// Build runs a compilation that was planned on m, which must be a live machine. The jobs
// run in m's working folder. It does not print the planner's warnings.
//
// If a job fails, the error is a *jobs.ExitError with the status that clang would exit
// with, and the cause is on Stderr. Cancelling ctx stops the jobs and removes their
// partial outputs. Builds of different outputs may run concurrently.
func Build(ctx context.Context, m machine.Machine, c *driver.Compilation, o Options) error {
	getenv := func(name string) string { return machine.Getenv(m, name) }
	if err := check(m, c); err != nil {
		return err
	}
	if err := variable.Check(getenv); err != nil {
		return err
	}
	builder := &build.Builder{
		Machine:  func() (machine.Machine, error) { return m, nil },
		Slots:    cmp.Or(max(o.Jobs, 0), runtime.NumCPU()),
		Strict:   variable.Strict.Get(getenv),
		Programs: o.Runner,
	}
	if o.Runner == nil {
		builder.Cache = cache.FromEnvironment(getenv)
	}
	status := builder.Build(ctx, c, jobs.Stdio{Stdin: o.Stdin, Stdout: orDiscard(o.Stdout), Stderr: orDiscard(o.Stderr)})
	switch {
	case status == 0:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return &jobs.ExitError{Code: status}
}

func orDiscard(w io.Writer) io.Writer {
	if w == nil {
		return io.Discard
	}
	return w
}

func check(m machine.Machine, c *driver.Compilation) error {
	for _, d := range c.Diagnostics {
		if d.Severity >= diag.Error {
			return errors.New(d.Text)
		}
	}
	if c.Intent != driver.Build {
		return errors.New("the command line asks for no build")
	}
	return build.CanRun(m)
}

// Local is machine.Local, and also tries that clang on a few offloading commands. If it plans
// them otherwise than its release does, as a vendor's fork may, driver.Plan refuses it.
func Local(clang string) (machine.Live, error) { return installed.Clang(clang) }
