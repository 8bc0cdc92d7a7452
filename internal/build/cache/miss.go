package cache

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/watch"
	"github.com/gdriver/gdriver/jobs"
)

// run is a command that has been watched to its end.
type run struct {
	*request
	recorder *footprint.Recorder
	messages messages
	took     time.Duration
	err      error
	// realFolder is the job's without links. Tools make paths absolute with either.
	realFolder string
	// seen has the digests of the files that the programs used, once the footprint is made.
	seen map[store.Digest]bool
}

// watched runs the request's command or one like it. It fails if that did not start.
func (q *request) watched(ctx context.Context, c jobs.Command, next jobs.Runner) (*run, error) {
	r := &run{request: q, recorder: footprint.NewRecorder(q.dir, &q.cache.digests), seen: map[store.Digest]bool{}}
	r.realFolder, _ = filepath.EvalSymlinks(q.folder)
	var captured func() messages
	c.Stdio, captured = capture(c.Stdio)
	if watch.Run(r.realFolder, r.recorder.See, func() { r.err = next.Run(ctx, c) }) != nil {
		return nil, watch.ErrUnavailable
	}
	r.messages, r.took = captured(), time.Since(r.recorder.Start)
	return r, nil
}

// runAndKeep returns why the result was not kept, if it was not, and the job's own error.
func (q *request) runAndKeep(ctx context.Context, next jobs.Runner) (refused, err error) {
	r, refused := q.watched(ctx, q.Command, next)
	if refused != nil {
		return refused, next.Run(ctx, q.Command)
	}
	return r.finish()
}

// finish prints what the job did, and returns as runAndKeep does.
func (r *run) finish() (refused, err error) {
	if err := cmp.Or(r.messages.print(r.Stdio), r.err); err != nil {
		return errFailed, err
	}
	h, refused := r.result()
	if refused != nil {
		return refused, nil
	}
	return r.keep(h), nil
}

// result makes an entry of a run that succeeded.
func (r *run) result() (*hit, error) {
	h := &hit{entry: entry{description: r.description, messages: r.messages.changed(r.temps.abstract), took: r.took}, isNew: true}
	var err error
	if h.fresh, err = r.footprint(); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkInputs(), r.readOutputs(h)); err != nil {
		return nil, err
	}
	if r.asksClock(h.fresh) {
		return nil, errClock
	}
	r.markNeeds(h)
	return h, nil
}

// local returns a path within the job's folder as a relative one.
func (r *run) local(name string) string {
	name = path.Clean(name)
	for _, folder := range [...]string{r.folder, r.realFolder} {
		if rest, ok := strings.CutPrefix(name+"/", strings.TrimSuffix(folder, "/")+"/"); ok {
			return path.Clean("./" + rest)
		}
	}
	return name
}

// footprint leaves out what the job asked of its folder, its outputs and temporary files.
func (r *run) footprint() (footprint.Footprint, error) {
	own := map[string]bool{}
	for _, name := range slices.Concat(r.outputs, r.recorder.Written) {
		own[r.local(name)] = true
	}
	var refused error
	facts, err := r.recorder.Finish(func(f *footprint.Fact) bool {
		hasContent := f.WasRead && f.IsFile()
		switch r.seen[f.Digest] = true; {
		case f.Question == footprint.Variable:
			return true
		case own[r.local(f.Path)]:
			// lld opens an old output, to remove it sooner.
			if hasContent && r.Job.Tool != jobs.Linker {
				refused = errReadsOutput
			}
			return false
		case scratch.In(f.Path):
			if hasContent && !r.temps.has(f.Path) {
				refused = errOtherTemp
			}
			return false
		}
		return f.Question == footprint.Names || f.Path != r.folder && f.Path != r.realFolder
	})
	return facts, cmp.Or(refused, err)
}

// checkInputs makes sure that the programs which were watched read the files that the key has.
func (r *run) checkInputs() error {
	for i, in := range r.inputs {
		now := in
		if r.digestInput(&now); now != in {
			return footprint.ErrChanged
		}
		if !r.seen[in.digest] && i == len(r.Job.Inputs)-1 {
			return errElsewhere
		}
	}
	return nil
}

// readOutputs also refuses a job that left any other file behind. A log that a script adds to is no result.
func (r *run) readOutputs(h *hit) error {
	h.outputs, h.contents = make([]output, len(r.outputs)), make([][]byte, len(r.outputs))
	declared := make([]os.FileInfo, len(r.outputs))
	for i, name := range r.outputs {
		declared[i], _ = os.Lstat(r.dir.Path(name))
	}
	for n, name := range slices.Concat(r.recorder.Written, r.recorder.Appended) {
		info, err := os.Lstat(r.dir.Path(name))
		if err != nil {
			continue
		}
		i, isAppended := slices.IndexFunc(declared, func(d os.FileInfo) bool { return d != nil && os.SameFile(d, info) }), n >= len(r.recorder.Written)
		switch {
		case i < 0 && (isAppended || scratch.In(name)):
		case i < 0:
			return errOtherOutput
		case isAppended:
			return errReadsOutput
		case info.Size() > store.MaxSize:
			return store.ErrTooLarge
		case !h.outputs[i].isWritten:
			h.outputs[i] = output{isWritten: true, isExecutable: info.Mode()&0o100 != 0}
			if h.contents[i], err = os.ReadFile(r.dir.Path(name)); err != nil {
				return errOutputUnread
			} else if r.temps.areNamedIn(string(h.contents[i])) {
				return errNamesTemp
			}
		}
	}
	// A program that was not watched may have written it.
	if len(r.Job.Outputs) > 0 && !h.outputs[0].isWritten {
		return errElsewhere
	}
	return nil
}
