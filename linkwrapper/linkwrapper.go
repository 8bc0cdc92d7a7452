// Package linkwrapper links programs that hold device code, in the place of
// clang-linker-wrapper. It scans the host link's inputs, links the device code of
// each target, writes the objects that register it, and runs the host linker. It is
// handed a planner, and must not import the driver.
package linkwrapper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Config is what the wrapper needs from its caller.
type Config struct {
	// Plan plans a clang command line, program first. Calls never overlap.
	Plan func(argv []string) (*jobs.Plan, []diag.Diagnostic)
	// Clang returns the path of the clang that Plan models. LLVM's other tools are
	// looked for beside it. It is not called for a link without device code.
	Clang func() string
	// Release, if set, returns that clang's major version, which is otherwise 22. Like
	// Clang, it is not called for a link without device code.
	Release func() int
	// Runner runs every program, possibly several at once.
	Runner jobs.Runner
	jobs.Stdio
	// Slots is the most device links that run at once, unless --wrapper-jobs says otherwise.
	Slots int
	// Dir is the folder in which the link runs; "" is the process's own.
	Dir string
	// TempDir is where the folder for temporary files is made; "" is the system's default.
	TempDir string
	// Observe, if set, is told of each step as it ends. Calls never overlap.
	Observe func(Step)
	// Around, if set, is handed the rest of the link once the inputs are read, before
	// any file is made or program started. If that rest is only to run the host linker,
	// plain is its command. A caller that runs it instead forgoes the check of the output.
	Around func(plain []string, rest func(context.Context) error) error
}

// Stage is a part of the wrapper's work.
type Stage uint8

// The stages, in order, numbered as in a plan.
const (
	Scan       Stage = iota // reading the inputs and choosing archive members
	Extract                 // writing device images to files
	DeviceLink              // ld, lld, or nvlink through clang-nvlink-wrapper
	Pack                    // fatbinary or the bundler
	Register                // writing a registration object
	HostLink                // the host linker, and llvm-objcopy after -r
)

func (s Stage) String() string { return linkplan.Stage(s).String() }

// Step is one thing that the wrapper did.
type Step struct {
	Stage Stage
	// Triple and Arch are set for the steps of one target.
	Triple, Arch string
	// Job and Argv are the command, or nil for work that the wrapper does itself.
	Job             *jobs.Job
	Argv            []string
	Inputs, Outputs []string
	Start, End      time.Time
	Err             error
}

// Run links as "clang-linker-wrapper ARGS" does. The programs it starts report to
// config.Stderr; the returned error is the caller's to print. No temporary file outlives it.
func Run(ctx context.Context, config Config, args []string) error {
	s, err := linkplan.Parse(workdir.Of(config.Dir), args)
	if err != nil {
		return err
	}
	if s.Reply != "" {
		_, err := io.WriteString(config.Stdout, s.Reply)
		return err
	}
	// The jobs would not find a relative folder from theirs.
	if s.Dir != "" {
		if config.TempDir, err = filepath.Abs(cmp.Or(config.TempDir, os.TempDir())); err != nil {
			return err
		}
	}
	if config.Release != nil {
		s.Release = sync.OnceValue(func() *release.Release { return release.OrDefault(config.Release()) })
	}
	w := &wrapper{Config: config, tracing: s.TracePath != ""}
	err = w.step(Step{Stage: Scan}, func() (err error) {
		w.Inputs, err = linkplan.Scan(s, nil, config.Stderr)
		return err
	})
	if err != nil {
		return err
	}
	if w.tracing {
		used := []string{w.path(w.Link.Output)}
		for _, o := range w.Link.Objects {
			used = append(used, w.path(o.Path))
		}
		if err := spare.NewOutput(w.path(s.TracePath), spare.Text).Check(used...); err != nil {
			return fmt.Errorf("--wrapper-time-trace=%w", err)
		}
	}
	rest := func(ctx context.Context) error { return errors.Join(w.link(ctx), w.writeTrace()) }
	switch {
	case w.Around == nil:
		return rest(ctx)
	case w.writesFiles() || s.FatbinOnly || s.RegistrationOnly || s.DryRun || s.Verbose || w.tracing:
		return w.Around(nil, rest)
	}
	return w.Around(w.HostCommand(nil), rest)
}

// wrapper is the state of one link.
type wrapper struct {
	Config
	*linkplan.Inputs
	scratch string // of the intermediate files, if one was made

	// alone is held while the driver plans or an input is read, neither of which may overlap.
	alone     sync.Mutex
	observing sync.Mutex
	tracing   bool
	steps     []Step // kept for --wrapper-time-trace
}

func (w *wrapper) writesFiles() bool { return len(w.Groups)+len(w.Unanchored()) > 0 }

// link plans and runs all that follows the scan.
func (w *wrapper) link(ctx context.Context) error {
	for {
		err := w.linkOnce(ctx)
		if exit := (*jobs.ExitError)(nil); errors.As(err, &exit) && ctx.Err() == nil {
			for _, note := range w.Link.Damaged() {
				_, _ = fmt.Fprintf(w.Stderr, "%s: note: %s\n", linkplan.Program, note)
			}
		}
		if !errors.Is(err, errMissedMembers) {
			return err
		}
	}
}

func (w *wrapper) linkOnce(ctx context.Context) (err error) {
	if w.writesFiles() && !w.SaveTemps && !w.DryRun {
		if w.scratch, err = scratch.Make(w.TempDir, "gdriver-link"); err != nil {
			return fmt.Errorf("unable to make temporary file: %w", err)
		}
		defer func() { err = errors.Join(err, os.RemoveAll(w.scratch)) }()
	}
	world := linkplan.World{Machine: machine.Live{Dir: w.Dir}, Clang: sync.OnceValue(w.Clang), TempDir: cmp.Or(w.scratch, w.TempDir, os.TempDir())}
	plan := linkplan.New(world, w.Inputs)
	if w.DryRun {
		return cmp.Or(w.print(plan), plan.Err)
	}
	return cmp.Or(w.run(ctx, plan), plan.Err)
}

// path returns the name by which the process knows a file of the link.
func (w *wrapper) path(name string) string { return w.Inputs.Dir.Path(name) }

// step does work and reports it.
func (w *wrapper) step(s Step, work func() error) error {
	s.Start = time.Now()
	s.Err = work()
	s.End = time.Now()
	w.observing.Lock()
	defer w.observing.Unlock()
	if w.tracing {
		w.steps = append(w.steps, s)
	}
	if w.Observe != nil {
		w.Observe(s)
	}
	return s.Err
}
