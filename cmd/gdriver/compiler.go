package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/cmd/doctor"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// runCompiler acts as clang.
func runCompiler(ctx context.Context, p *process, argv []string) int {
	if len(argv) > 1 && strings.HasPrefix(argv[1], "-cc1") {
		return p.becomeClang(argv)
	}
	snapshot := variable.Machine.Get(os.Getenv)
	m, err := p.compilersMachine()
	if err != nil {
		return p.fail(err)
	}
	c := driver.Plan(m, argv)
	if c.Intent == driver.AskClang {
		return p.becomeClang(argv)
	}
	if c.Intent == driver.NotModelled && build.CanRun(m) == nil && mayHandOver(c, argv) {
		if slices.Contains(argv, "-v") {
			_, _ = fmt.Fprintf(p.Stderr, "%s: note: %s; running %s\n", c.Program, c.Diagnostics[0].Text, m.Clang().Path)
		}
		if uncached := cache.FromEnvironment(os.Getenv); uncached != nil {
			uncached.CountRun(jobs.Driver, cache.ErrNotModelled)
			uncached.Flush(ctx, p.Stderr)
		}
		return p.becomeClang(argv)
	}
	if err := c.Print(p.Stdout, p.Stderr); err != nil {
		return p.fail(err)
	}
	switch {
	case c.Failed():
		if c.Intent != driver.NotModelled && snapshot == "" && !asksForPlan(c, argv) {
			p.hint(m, c, argv, "the driver refused the command")
		}
		return 1
	case c.Intent != driver.Build || len(c.Plan.Jobs) == 0:
		return 0
	case snapshot != "":
		return p.fail(errors.New("GDRIVER_MACHINE names a snapshot, on which nothing can run: add -### or unset it"))
	case build.CanRun(m) != nil:
		return p.fail(build.CanRun(m))
	}
	builder, err := p.builder()
	if err != nil {
		return p.fail(err)
	}
	if variable.Hints.Get(os.Getenv) {
		builder.Transcript = &build.Transcript{}
	}
	status := p.interruptibleBuild(ctx, func(ctx context.Context) int { return builder.Build(ctx, c, p.Stdio) })
	if status != 0 && builder.Transcript != nil {
		p.hint(m, c, argv, builder.Transcript.String())
	}
	return status
}

// compilersMachine is the one that gdriver plans against when it acts as a compiler.
func (p *process) compilersMachine() (machine.Machine, error) {
	if snapshot := variable.Machine.Get(os.Getenv); snapshot != "" {
		return choice{snapshot: snapshot, release: progname.Parse(p.name).Major}.open()
	}
	return p.live()
}

// hint adds a note on the cause of a failure, if the doctor can tell it.
func (p *process) hint(m machine.Machine, c *driver.Compilation, argv []string, output string) {
	if output == "" || !variable.Hints.Get(os.Getenv) {
		return
	}
	for _, line := range doctor.Hints(m, c, argv, output) {
		_, _ = fmt.Fprintf(p.Stderr, "gdriver: note: %s\n", line)
	}
}

// mayHandOver reports whether clang may do what gdriver does not model. A plan that is
// asked for is gdriver's own or none.
func mayHandOver(c *driver.Compilation, argv []string) bool {
	return !isStrict() && !asksForPlan(c, argv)
}

func asksForPlan(c *driver.Compilation, argv []string) bool {
	return slices.Contains(argv, "-###") || c.Args != nil && c.Args.Peek(opt.HASHHASHHASH, opt.CccPrintPhases, opt.CccPrintBindings) != nil
}

// realClang returns the path of the clang that the process's name stands for.
func (p *process) realClang() (string, error) {
	if progname.Parse(p.name).Major == 0 {
		return machine.FindClang("")
	}
	m, err := p.live()
	if err != nil {
		return "", err
	}
	return m.Clang().FoundAt, build.CanRun(m)
}

// becomeClang replaces the process. clang keeps the name, which picks its mode and target.
func (p *process) becomeClang(argv []string) int {
	if p.launched != nil {
		return p.launched()
	}
	path, err := p.realClang()
	if err != nil {
		return p.fail(err)
	}
	self := path
	if real, err := filepath.EvalSymlinks(path); err == nil && driver.IsCompilerName(p.name) {
		// With -no-canonical-prefixes this must be a path, and beside the binary it can be no other clang's.
		self = filepath.Join(filepath.Dir(real), p.name)
	}
	err = syscall.Exec(path, append([]string{self}, argv[1:]...), os.Environ())
	return p.fail(fmt.Errorf("cannot run %s: %w", path, err))
}
