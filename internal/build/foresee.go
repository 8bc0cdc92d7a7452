package build

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper"
)

// Foreseen is what the cache would do for one job.
type Foreseen struct {
	Job *jobs.Job
	cache.Forecast
	// Inner are the programs of a linker wrapper, as far as they can be told.
	Inner []Foreseen
}

// Foresee goes through a compilation's jobs as Build would, but compiles nothing, and writes
// only temporary files. The builder must have a cache.
func (b *Builder) Foresee(ctx context.Context, c *driver.Compilation) ([]Foreseen, error) {
	dir, err := jobs.MakeTempDir(folderOf(c.Plan).Path(c.TempDir()))
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // scratch files
	split, _, _ := splitDependencyFiles(c, func() (string, error) { return dir, nil })
	plan := &jobs.Plan{Jobs: slices.Clone(split.Jobs)}
	for i := range plan.Jobs {
		job := &plan.Jobs[i]
		job.Generated = slices.DeleteFunc(slices.Clone(job.Generated), func(g jobs.Generated) bool { return !g.File.IsTemp() })
	}
	f := &foreseer{Builder: b, pending: map[string]bool{}}
	runner := withToolkit{c.Args.Peek(opt.CudaPathEQ).Value(), f}
	_, err = (&jobs.Executor{Runner: runner, Stdio: silence, TempDir: dir}).Execute(ctx, plan)
	return f.list, err
}

var silence = jobs.Stdio{Stdout: io.Discard, Stderr: io.Discard}

// foreseer is a runner that fails no job of the user's, since a failed job's outputs are removed.
type foreseer struct {
	*Builder
	mutex sync.Mutex
	list  []Foreseen
	// pending are the files that a job would have had to make.
	pending map[string]bool
	// last is the output of a wrapper's host link, at which the wrapper is stopped.
	last jobs.File
}

var errHostLinkReached = errors.New("the host link is reached")

func (f *foreseer) Run(ctx context.Context, c jobs.Command) error {
	if slices.Contains(c.Job.Outputs, f.last) {
		return errHostLinkReached
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	names := jobs.InDir(c.TempDir, 0)
	isPending := func(path string) bool { return f.pending[path] }
	waits := slices.ContainsFunc(c.Job.Inputs, func(file jobs.File) bool { return isPending(names.Path(file)) })
	lasts := slices.ContainsFunc(c.Job.Outputs, func(file jobs.File) bool { return !scratch.In(names.Path(file)) })
	step, isMade := Foreseen{Job: c.Job}, false
	tools := builtIn{f.Builder, f.programs()}
	switch step.Forecast = (cache.Forecast{Outcome: cache.NotCached, Reasons: []string{"gdriver does this itself"}}); {
	case !tools.doesItself(c.Job):
		step.Forecast = f.Cache.Foresee(ctx, c, isPending, f.programs())
		isMade = step.Outcome == cache.Hit
	case c.Job.Tool == jobs.LinkerWrapper && waits:
		step.Forecast = cache.Forecast{Outcome: cache.Depends, Reasons: []string{"a device link is a hit if the steps before it make the same device code again"}}
	case c.Job.Tool == jobs.LinkerWrapper:
		step.Reasons, step.Inner = []string{"it links for the host"}, f.wrapped(ctx, c)
	case c.Job.Tool != jobs.Driver && !waits && !lasts:
		isMade = tools.Run(ctx, c) == nil
	}
	for _, file := range c.Job.Outputs {
		f.pending[names.Path(file)] = !isMade || lasts
	}
	f.list = append(f.list, step)
	return nil
}

// wrapped runs the embedded wrapper up to the host link, with an output of its own.
func (f *foreseer) wrapped(ctx context.Context, c jobs.Command) []Foreseen {
	writesMore := func(word string) bool {
		return strings.Contains(word, "save-temps") || strings.Contains(word, "time-trace")
	}
	if slices.ContainsFunc(c.Argv, writesMore) {
		return nil
	}
	output := filepath.Join(c.TempDir, filepath.Base(jobs.InDir(c.TempDir, 0).Path(c.Job.Outputs[0])))
	inner := &foreseer{Builder: f.Builder, pending: f.pending, last: jobs.File{Name: output}}
	config := f.in(c.Job).WrapperConfig(silence, c.TempDir)
	config.Runner, config.Dir, config.Slots = inner, c.Job.Dir, 1
	_ = linkwrapper.Run(ctx, config, slices.Concat(c.Argv[1:], []string{"-o", output}))
	return inner.list
}
