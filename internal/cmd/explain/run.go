package explain

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper"
)

// jobKey tells a plan's jobs apart, even if the builder runs copies of them.
type jobKey struct {
	tool          jobs.Tool
	arch          string
	input, output jobs.File
}

func keyOf(job *jobs.Job) jobKey {
	key := jobKey{tool: job.Tool, arch: job.Arch}
	if len(job.Inputs) > 0 {
		key.input = job.Inputs[0]
	}
	if len(job.Outputs) > 0 {
		key.output = job.Outputs[0]
	}
	return key
}

// recording is a build.Observer. Outputs are looked at after the build, so that the
// times are the build's own.
type recording struct {
	start time.Time
	dir   string
	// folder is the command's.
	folder workdir.Dir

	mu      sync.Mutex
	records map[jobKey]pipeline.Record
	hits    map[*jobs.Job]bool
	said    map[*jobs.Job]string
	// kept is where the first output of a step can be read after the build.
	kept map[*pipeline.Result]string
}

// Run builds, adds to each step what became of it, and returns the build's exit status. Following
// a kernel through its forms repeats some compiles.
func Run(ctx context.Context, p *pipeline.Pipeline, builder build.Builder, stdio jobs.Stdio, followsKernel bool) (int, error) {
	dir, err := os.MkdirTemp(p.Folder().Path(p.Compilation.TempDir()), "gdriver-explain-")
	if err != nil {
		return 1, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // scratch files
	r := &recording{
		start: time.Now(), dir: dir, folder: p.Folder(), records: map[jobKey]pipeline.Record{},
		kept: map[*pipeline.Result]string{}, hits: map[*jobs.Job]bool{}, said: map[*jobs.Job]string{},
	}
	builder.Observer = r
	status := builder.Build(ctx, p.Compilation, stdio)
	p.Elapsed = time.Since(r.start)
	p.Rebuild(func(job *jobs.Job) pipeline.Record { return r.records[keyOf(job)] })
	for _, s := range p.Steps {
		if kept := r.kept[s.Result]; kept != "" && !s.Is(jobs.LinkerWrapper) {
			s.Result.Glimpse = glimpse(p.Machine, kept)
		}
	}
	if followsKernel && ctx.Err() == nil {
		p.Kernel = (&follower{Pipeline: p, recording: r}).forms(ctx)
	}
	return status, ctx.Err()
}

// Ran implements build.Observer.
func (r *recording) Ran(c jobs.Command, start time.Time, said []byte, err error) {
	end := time.Now()
	var outputs []string
	for _, file := range c.Job.Outputs {
		outputs = append(outputs, jobs.InDir(c.TempDir, 0).Path(file))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.said[c.Job] = strings.TrimSpace(textfile.StripTerminal(string(said)))
	}
	record := r.records[keyOf(c.Job)]
	record.TempDir, record.Result = c.TempDir, r.measure(c.Job, start, end, outputs, err)
	r.records[keyOf(c.Job)] = record
}

// Hit implements build.Observer.
func (r *recording) Hit(job *jobs.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hits[job] = true
}

// Wrapped implements build.Observer.
func (r *recording) Wrapped(wrapper *jobs.Job, step linkwrapper.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := pipeline.WrapperStep{
		Stage: linkplan.Stage(step.Stage), Triple: step.Triple, Arch: step.Arch, Job: step.Job, Argv: step.Argv,
		Inputs: step.Inputs, Outputs: step.Outputs, Result: r.measure(step.Job, step.Start, step.End, step.Outputs, step.Err),
	}
	record := r.records[keyOf(wrapper)]
	record.Wrapped = append(record.Wrapped, s)
	r.records[keyOf(wrapper)] = record
}

// measure keeps the first output by a second link to it, as temporary files are about to go.
func (r *recording) measure(job *jobs.Job, start, end time.Time, outputs []string, err error) *pipeline.Result {
	result := &pipeline.Result{Start: start.Sub(r.start), End: end.Sub(r.start), Err: err, IsHit: r.hits[job], Said: r.said[job]}
	for _, name := range outputs {
		name = r.folder.Path(name)
		info, statErr := os.Stat(name)
		if err != nil || statErr != nil || name == "-" || !info.Mode().IsRegular() {
			continue
		}
		if result.Size += info.Size(); r.kept[result] == "" {
			if r.kept[result] = filepath.Join(r.dir, strconv.Itoa(len(r.kept))); os.Link(name, r.kept[result]) != nil {
				r.kept[result] = name // on another file system, and so not temporary
			}
		}
	}
	return result
}
