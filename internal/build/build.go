// Package build runs a compilation: its jobs, and in process the tools that gdriver
// has of its own. It is where a real run departs from the printed plan.
package build

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/msg"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Builder runs compilations on the live machine.
type Builder struct {
	// Machine plans device links. It is called only when there is one.
	Machine func() (machine.Machine, error)
	// Slots is the most jobs that run at once.
	Slots int
	// Observer, if set, is told of the work as it ends.
	Observer Observer
}

// Build runs the jobs of a compilation that has been printed, and returns clang's exit status.
func (b *Builder) Build(ctx context.Context, c *driver.Compilation, stdio jobs.Stdio) int {
	if !b.settlePlugin(c, stdio.Stderr) || !writeDatabase(c, stdio.Stderr) {
		return 1
	}
	warnOfLostDeviceCode(c, stdio.Stderr)
	executor := jobs.Executor{
		Runner: b, Stdio: stdio, Slots: b.Slots, TempDir: c.TempDir(),
		Report: func(job *jobs.Job, err error) []byte { return describeFailure(c, job, err) },
	}
	if readsStdin(c.Plan) {
		executor.Slots = 1
	}
	if c.Verbose {
		executor.Echo = func(command jobs.Command) []byte { return c.AppendJob(nil, command.Job, command.Argv, false) }
	}
	results, err := executor.Execute(ctx, c.Plan)
	if err != nil {
		if ctx.Err() == nil {
			_, _ = io.WriteString(stdio.Stderr, c.Render(msg.Plain.With(err.Error())))
		}
		return 1
	}
	for _, result := range results {
		if result.Err != nil {
			return exitStatus(result.Err)
		}
	}
	return 0
}

func readsStdin(plan *jobs.Plan) bool {
	for i := range plan.Jobs {
		for _, file := range plan.Jobs[i].Inputs {
			if file == (jobs.File{Name: "-"}) {
				return true
			}
		}
	}
	return false
}

func writeDatabase(c *driver.Compilation, stderr io.Writer) bool {
	if c.Database == nil || len(c.Database.Content) == 0 {
		return true
	}
	var text []byte
	for _, word := range c.Database.Content {
		text = append(text, jobs.InDir(c.TempDir(), 0).Text(word)...)
	}
	err := os.WriteFile(c.Database.Path, text, 0o666)
	if err != nil {
		_, _ = io.WriteString(stderr, c.Render(msg.BadDatabase.With(c.Database.Path, machine.Describe(err))))
	}
	return err == nil
}

func exitStatus(err error) int {
	if exit := (*jobs.ExitError)(nil); errors.As(err, &exit) && exit.Signal == 0 {
		return exit.Code
	}
	return 1
}

// describeFailure words a job's end as clang does. The frontend has said enough itself.
func describeFailure(c *driver.Compilation, job *jobs.Job, err error) []byte {
	var list []diag.Diagnostic
	exit := (*jobs.ExitError)(nil)
	switch {
	case !errors.As(err, &exit):
		list = append(list, msg.CannotExecute.With(describeStart(err)), msg.CommandFailed.With(job.Name, "1"))
	case exit.Signal != 0:
		list = append(list, msg.CannotExecute.With(capitalised(exit.Signal.String())), msg.CommandSignalled.With(job.Name))
	case exit.Code != 1 || job.Tool != jobs.Compiler && job.Tool != jobs.IntegratedAssembler:
		list = append(list, msg.CommandFailed.With(job.Name, strconv.Itoa(exit.Code)))
	}
	var text []byte
	for _, d := range list {
		text = append(text, c.Render(d)...)
	}
	return text
}

func describeStart(err error) string {
	var missing *exec.Error
	var failed *fs.PathError
	switch {
	case errors.As(err, &missing):
		return `Executable "` + missing.Name + `" doesn't exist!`
	case errors.As(err, &failed) && failed.Op == "fork/exec" && errors.Is(err, fs.ErrNotExist):
		return `Executable "` + failed.Path + `" doesn't exist!`
	}
	return err.Error()
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
