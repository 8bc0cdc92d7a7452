package linkwrapper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gdriver/gdriver/jobs"
)

// newJob makes a job of a finished command line.
func newJob(tool jobs.Tool, response jobs.ResponseStyle, argv []string, inputs, outputs []string) jobs.Job {
	words := jobs.Words(jobs.Reason{Cause: jobs.Pipeline, Detail: "the linker wrapper needs it"}, argv...)
	job := jobs.Job{Tool: tool, Name: filepath.Base(argv[0]), Program: words[0], Args: words[1:], Response: response}
	for _, path := range inputs {
		job.Inputs = append(job.Inputs, jobs.File{Name: path})
	}
	for _, path := range outputs {
		job.Outputs = append(job.Outputs, jobs.File{Name: path})
	}
	return job
}

// observed is the Runner that reports each command as a step.
type observed struct {
	*wrapper
	like Step
}

func (o observed) Run(ctx context.Context, c jobs.Command) error {
	step, names := o.like, jobs.InDir(c.TempDir, 0)
	step.Argv = c.Argv
	for _, file := range c.Job.Inputs {
		step.Inputs = append(step.Inputs, names.Path(file))
	}
	for _, file := range c.Job.Outputs {
		step.Outputs = append(step.Outputs, names.Path(file))
	}
	return o.step(step, func() error { return o.Runner.Run(ctx, c) })
}

// execute runs jobs one after another. A verbose or dry run prints them to echo.
func (w *wrapper) execute(ctx context.Context, like Step, stdio jobs.Stdio, echo io.Writer, list ...jobs.Job) error {
	if w.dryRun {
		for i := range list {
			if _, err := echo.Write(jobs.AppendCommand(nil, list[i].Argv(nil), false)); err != nil {
				return err
			}
		}
		return nil
	}
	executor := jobs.Executor{Runner: observed{w, like}, Stdio: stdio, TempDir: w.TempDir}
	if w.verbose {
		executor.Echo = func(c jobs.Command) []byte {
			_, _ = echo.Write(jobs.AppendCommand(nil, c.Argv, false))
			return nil
		}
	}
	results, err := executor.Execute(ctx, &jobs.Plan{Jobs: list})
	if err != nil {
		return err
	}
	for i, result := range results {
		name := filepath.Base(list[i].Program.Text)
		if exit := (*jobs.ExitError)(nil); errors.As(result.Err, &exit) {
			return fmt.Errorf("'%s' failed with %w", name, result.Err)
		} else if result.Err != nil {
			return fmt.Errorf("%s: %w", name, result.Err)
		}
	}
	return nil
}

// find looks for a program in dirs, then on PATH. A dry run makes do with the bare name.
func (w *wrapper) find(name string, dirs ...string) (string, bool) {
	for _, dir := range dirs {
		if info, err := os.Stat(dir + "/" + name); err == nil && !info.IsDir() {
			return dir + "/" + name, true
		}
	}
	if path, err := exec.LookPath(name); err == nil {
		return path, true
	}
	return name, w.dryRun
}

func (w *wrapper) llvmTool(name string) (string, bool) {
	clang := w.Clang()
	if target, err := filepath.EvalSymlinks(clang); err == nil {
		clang = target
	}
	return w.find(name, filepath.Dir(clang))
}
