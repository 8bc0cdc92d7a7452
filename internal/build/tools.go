package build

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/tool/bundler"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/internal/tool/packager"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper"
	"github.com/gdriver/gdriver/machine"
)

// builtIn does the work of LLVM's offloading tools itself, and passes on all else.
type builtIn struct {
	*Builder
	next jobs.Runner
}

func (b builtIn) Run(ctx context.Context, c jobs.Command) error {
	if !b.doesItself(c.Job) {
		return b.next.Run(ctx, c)
	}
	switch c.Job.Tool {
	case jobs.LinkerWrapper:
		config := b.in(c.Job).WrapperConfig(c.Stdio, c.TempDir)
		if config.Dir = c.Job.Dir; b.Observer != nil {
			config.Observe = func(step linkwrapper.Step) { b.Observer.Wrapped(c.Job, step) }
		}
		if err := linkwrapper.Run(ctx, config, c.Argv[1:]); !errors.Is(err, linkplan.ErrNeedsLLVM) {
			return reported(c, err)
		}
	case jobs.Packager:
		if err := packager.Run(ctx, c, b.release()); !errors.Is(err, packager.ErrNeedsLLVM) {
			return reported(c, err)
		}
	case jobs.Bundler:
		if err := bundler.Run(ctx, c); !errors.Is(err, bundler.ErrNeedsLLVM) {
			return reported(c, err)
		}
		if !canStart(c) {
			return reported(c, bundler.RunWithoutLLVM(ctx, c))
		}
	case jobs.Driver:
		return b.in(c.Job).runDriver(ctx, c)
	default:
	}
	return b.next.Run(ctx, c)
}

func (b builtIn) doesItself(job *jobs.Job) bool {
	switch job.Tool {
	case jobs.LinkerWrapper, jobs.Packager, jobs.Bundler:
		// An object that a compile makes has clang's bytes only with LLVM's registration code in it.
		return release.BuiltInTools.Has(b.release().Number()) && (job.Tool != jobs.LinkerWrapper || job.OutputType != jobs.TypeObject)
	default:
		return job.Tool == jobs.Driver
	}
}

// release returns that of the machine's clang, or the default one if that is not modelled.
func (b *Builder) release() *release.Release {
	m, err := b.Machine()
	if err != nil {
		return nil
	}
	return release.OrDefault(m.Clang().Major())
}

func canStart(c jobs.Command) bool {
	program := c.Argv[0]
	if strings.Contains(program, "/") {
		program = workdir.Of(c.Job.Dir).Path(program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}

// in returns the builder for the command lines within a job, which are planned in its folder.
func (b *Builder) in(job *jobs.Job) *Builder {
	inner := *b
	inner.isNested = true
	inner.Transcript = nil // the job itself is overheard
	inner.Machine = func() (machine.Machine, error) {
		m, err := b.Machine()
		if err == nil && job.Dir != "" {
			m = machine.In(m, job.Dir)
		}
		return m, err
	}
	return &inner
}

// WrapperConfig connects the linker wrapper to this driver.
func (b *Builder) WrapperConfig(stdio jobs.Stdio, tempDir string) linkwrapper.Config {
	b = b.widened()
	return linkwrapper.Config{
		Runner: b.runner(), Stdio: stdio, Slots: b.Slots, TempDir: tempDir,
		Plan: func(argv []string) (*jobs.Plan, []diag.Diagnostic) {
			m, err := b.Machine()
			if err != nil {
				return &jobs.Plan{}, []diag.Diagnostic{msg.Plain.With(err.Error())}
			}
			c := driver.Plan(m, argv)
			if c.Intent == driver.NotModelled && !b.Strict {
				words := jobs.Words(jobs.Reason{Detail: "gdriver does not model this device link"}, argv...)
				return &jobs.Plan{Jobs: []jobs.Job{{Tool: jobs.Linker, Program: words[0], Args: words[1:], Response: jobs.AtFile}}}, nil
			}
			return c.Plan, append(c.Diagnostics, repairPlugin(m, c.Plan)...)
		},
		Release: func() int { return int(b.release().Number()) },
		Clang: func() string {
			if m, err := b.Machine(); err == nil {
				return m.Clang().Path
			}
			return "clang" // Plan says why there is none
		},
	}
}

// reported prints the error of a tool that ran in process, as the tool would.
func reported(c jobs.Command, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	_, _ = fmt.Fprintf(c.Stderr, "%s: error: %v\n", rawpath.Base(c.Argv[0]), err)
	return &jobs.ExitError{Code: 1}
}

// runDriver plans a job that is itself a clang command line.
func (b *Builder) runDriver(ctx context.Context, c jobs.Command) error {
	m, err := b.Machine()
	if err != nil {
		return err
	}
	nested := driver.Plan(m, c.Argv)
	if err := nested.Print(c.Stdout, c.Stderr); err != nil {
		return err
	}
	if nested.Intent != driver.Build || b.Build(ctx, nested, c.Stdio) != 0 {
		return &jobs.ExitError{Code: 1}
	}
	return nil
}
