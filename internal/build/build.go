// Package build runs a compilation: its jobs, and in process the tools that gdriver
// has of its own. It is where a real run departs from the printed plan.
package build

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/build/slots"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Builder runs compilations on the live machine.
type Builder struct {
	// Machine plans device links, and tells the built-in tools their release.
	Machine func() (machine.Machine, error)
	// Slots is the most jobs that run at once.
	Slots int
	// Strict refuses a device link that is not modelled, rather than hand it to clang.
	Strict bool
	// Programs, if set, takes the place of jobs.Processes.
	Programs jobs.Runner
	// Cache, if set, spares the programs whose results it has, or can have made elsewhere.
	Cache *cache.Cache
	// Observer, if set, is told of the work as it ends.
	Observer Observer
	// Transcript, if set, gets the messages of the jobs that fail.
	Transcript *Transcript

	// pool, if set, holds programs back further. byLoad says that nobody chose the limit.
	pool   *slots.Pool
	byLoad bool
	// here, if set, is the limit on programs, while Slots has room for remote jobs too.
	here *slots.Pool
	// isNested says that another builder's job is being run.
	isNested, isVerbose bool
}

// Build runs the jobs of a compilation that has been printed, and returns clang's exit status.
func (b *Builder) Build(ctx context.Context, c *driver.Compilation, stdio jobs.Stdio) int {
	b = b.limitedBy(c).widened()
	if b.isVerbose = b.isVerbose || c.Verbose; !b.isNested {
		defer b.Cache.Flush(ctx, stdio.Stderr)
	}
	guard := b.guard(c)
	if !b.readyPlugin(c, stdio.Stderr) || !guard.allowsPlan(stdio.Stderr) || !writeDatabase(c, stdio.Stderr) {
		return 1
	}
	var runner jobs.Runner = withToolkit{c.Args.Peek(opt.CudaPathEQ).Value(), guard}
	if b.Transcript != nil {
		runner = overheard{b.Transcript, runner}
	}
	results, err := b.execute(ctx, c, runner, stdio)
	if err != nil {
		if ctx.Err() == nil {
			_, _ = io.WriteString(stdio.Stderr, c.Render(msg.Plain.With(err.Error())))
		}
		return 1
	}
	if text := describeFailures(c, results); text != "" {
		if _, err := io.WriteString(stdio.Stderr, text); errors.Is(err, syscall.EPIPE) {
			return ClosedPipe
		}
	}
	return exitStatus(c, results)
}

func (b *Builder) execute(ctx context.Context, c *driver.Compilation, runner jobs.Runner, stdio jobs.Stdio) ([]jobs.Result, error) {
	if err := removeOldArchive(c.Plan); err != nil {
		return nil, errors.New("unable to remove file: " + machine.Describe(err))
	}
	dir := folderOf(c.Plan)
	partsDir, tempDir := "", dir.Path(c.TempDir())
	defer func() { _ = os.RemoveAll(partsDir) }()
	plan, unions, err := splitDependencyFiles(c, func() (_ string, err error) {
		if partsDir == "" {
			partsDir, err = jobs.MakeTempDir(tempDir)
		}
		return partsDir, err
	})
	if err != nil {
		return nil, err
	}
	executor := jobs.Executor{
		Runner: runner, Stdio: stdio, Slots: b.Slots, TempDir: tempDir,
		Report: func(_ *jobs.Job, err error) []byte { return describeTrouble(c, err) },
	}
	readsStdin, writesStdout := usesStreams(plan)
	if readsStdin {
		executor.Slots = 1
	}
	if c.Verbose {
		executor.Echo = func(command jobs.Command) []byte { return c.AppendJob(nil, command.Job, command.Argv, false) }
	}
	if len(plan.Jobs) > 2 && !writesStdout && isTerminal(stdio.Stderr) {
		line := &progress{runner: executor.Runner, terminal: stdio.Stderr, total: len(plan.Jobs)}
		executor.Runner, executor.Stderr = line, line
		defer line.start(progressAfter)()
	}
	results, err := executor.Execute(ctx, plan)
	jobFailed := exitStatus(c, results) != 0
	for _, u := range unions {
		u.path = dir.Path(u.path)
		// After a failure the old output may still be there, and must keep its whole list.
		if !u.isWhole() && (err != nil || jobFailed && isRegular(u.path)) {
			continue
		}
		if writeErr := u.write(); writeErr != nil {
			// Without its list of headers, an output would pass for up to date.
			removeResults(plan)
			err = cmp.Or(err, writeErr)
			break
		}
	}
	if jobFailed && ctx.Err() == nil {
		return results, nil // the job has named the cause
	}
	return results, err
}

// folderOf returns the folder of a compilation, which all its jobs share.
func folderOf(plan *jobs.Plan) workdir.Dir {
	if len(plan.Jobs) == 0 {
		return ""
	}
	return workdir.Of(plan.Jobs[0].Dir)
}

// removeOldArchive keeps the archiver from adding to it. Like clang, it spares a device or pipe.
func removeOldArchive(plan *jobs.Plan) error {
	at := slices.IndexFunc(plan.Jobs, func(job jobs.Job) bool { return job.Tool == jobs.Archiver })
	if at < 0 {
		return nil
	}
	path := folderOf(plan).Path(plan.Jobs[at].Outputs[0].Name)
	switch info, err := os.Lstat(path); {
	case err != nil:
		return nil // the archiver names any cause other than absence
	case info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
		return syscall.EPERM
	default:
		return os.Remove(path)
	}
}

// removeResults removes the files that the jobs have made to last.
func removeResults(plan *jobs.Plan) {
	for i := range plan.Jobs {
		for _, file := range plan.Jobs[i].Outputs {
			if !file.IsTemp() && file.Name != "-" {
				removeRegular(folderOf(plan).Path(file.Name))
			}
		}
	}
}

func usesStreams(plan *jobs.Plan) (stdin, stdout bool) {
	for i := range plan.Jobs {
		stdin = stdin || slices.Contains(plan.Jobs[i].Inputs, jobs.File{Name: "-"})
		stdout = stdout || slices.Contains(plan.Jobs[i].Outputs, jobs.File{Name: "-"})
	}
	return stdin, stdout
}

func writeDatabase(c *driver.Compilation, stderr io.Writer) bool {
	if c.Database == nil || len(c.Database.Content) == 0 {
		return true
	}
	var text []byte
	for _, word := range c.Database.Content {
		text = append(text, jobs.InDir(c.TempDir(), 0).Text(word)...)
	}
	err := writeWhole(folderOf(c.Plan).Path(c.Database.Path), text)
	if err != nil {
		_, _ = io.WriteString(stderr, c.Render(msg.BadDatabase.With(c.Database.Path, machine.Describe(err))))
	}
	return err == nil
}
