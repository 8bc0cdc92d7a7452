package jobs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/machine"
)

// Executor runs plans.
type Executor struct {
	Runner Runner
	Stdio
	// Slots is the most jobs that run at once. Below 2, jobs run in plan order and
	// write straight to the streams. Otherwise the longest chain of jobs goes first, and
	// what is printed and kept is still that of a serial run.
	Slots int
	// TempDir is where the folder for temporary files is made; "" is the system's default.
	TempDir string
	// Echo, if set, returns text that goes to Stderr before a command starts.
	Echo func(Command) []byte
	// Report, if set, returns text that goes to Stderr after a command has failed.
	Report func(*Job, error) []byte
}

// Result is what became of one job.
type Result struct {
	Err error
	// Skipped jobs did not start, because another failed or the run was cancelled.
	Skipped    bool
	Start, End time.Time
}

// Execute runs the plan and returns a result for each job. The outputs of a failed
// job are removed, and so are all temporary files. The error is not a job's: it
// means that the run could not start, or was cancelled.
func (e *Executor) Execute(ctx context.Context, plan *Plan) (results []Result, err error) {
	dir := e.TempDir
	// A lone compile is the commonest plan, and needs no folder.
	if lone := len(plan.Jobs) == 1 && plan.Jobs[0].Tool == Compiler; !lone || plan.hasTemps() {
		own, makeErr := MakeTempDir(e.TempDir)
		if makeErr != nil && plan.hasTemps() {
			return nil, makeErr
		} else if dir = own; makeErr == nil {
			defer func() { err = errors.Join(err, os.RemoveAll(own)) }()
		}
	}
	// A job in another folder would not find a relative one.
	if dir != "" && !filepath.IsAbs(dir) && slices.ContainsFunc(plan.Jobs, func(job Job) bool { return workdir.Of(job.Dir) != "" }) {
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	s := newSchedule(e, plan, dir)
	s.run(ctx)
	return s.results, ctx.Err()
}

// MakeTempDir makes a folder for temporary files in parent. Its error is worded as clang's.
func MakeTempDir(parent string) (string, error) {
	dir, err := scratch.Make(parent, "gdriver")
	if err != nil {
		return "", errors.New("unable to make temporary file: " + machine.Describe(err))
	}
	return dir, nil
}

func (p *Plan) hasTemps() bool {
	for i := range p.Jobs {
		for _, file := range p.Jobs[i].Outputs {
			if file.IsTemp() {
				return true
			}
		}
	}
	return false
}

func (s *schedule) runJob(ctx context.Context, job *Job, stdio Stdio) Result {
	names := InDir(s.dir, 0)
	command := Command{Job: job, Argv: job.Argv(names), Stdio: stdio, TempDir: s.dir}
	result := Result{Start: time.Now()}
	if s.Echo != nil {
		_, _ = stdio.Stderr.Write(s.Echo(command))
	}
	if result.Err = s.writeGenerated(job, names); result.Err == nil {
		result.Err = s.Runner.Run(ctx, command)
	}
	result.End = time.Now()
	if result.Err != nil {
		s.remove(job, job.Outputs)
		// After a plain error, the list of headers and the saved diagnostics are whole.
		if exit := (*ExitError)(nil); errors.As(result.Err, &exit) && exit.Code != 1 {
			s.remove(job, job.SideOutputs)
		}
		removeDrafts(job, result.Start)
		if s.Report != nil && ctx.Err() == nil {
			_, _ = stdio.Stderr.Write(s.Report(job, result.Err))
		}
	}
	return result
}

// locate returns the path by which this process knows a job's file.
func (s *schedule) locate(job *Job, file File) string {
	return workdir.Of(job.Dir).Path(InDir(s.dir, 0).Path(file))
}

func (s *schedule) writeGenerated(job *Job, names Namer) error {
	for _, generated := range job.Generated {
		var text []byte
		var err error
		if generated.CopyOf != "" {
			text, err = os.ReadFile(s.locate(job, File{Name: generated.CopyOf}))
		}
		for _, word := range generated.Content {
			text = append(text, names.Text(word)...)
		}
		if err == nil {
			err = os.WriteFile(s.locate(job, generated.File), text, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
