package cache

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/jobs"
)

// hit is an entry that serves a request, with all that it takes from the store.
type hit struct {
	entry
	contents [][]byte // of the outputs
	// fresh, if set, is the footprint with which the entry should be stored again.
	fresh footprint.Footprint
	// isNew says that no cache has the entry as it is now.
	isNew bool
}

// worthRestamping is how much a hit may read of files that were only touched or copied.
const worthRestamping = 1 << 20

// find returns nil for a miss. It may have next run the preprocessor, and writes nothing that lasts.
func (q *request) find(ctx context.Context, next jobs.Runner) *hit {
	local := q.entries()
	if h := q.findLike(local); h != nil {
		return h
	}
	shared := q.sharedEntries(ctx)
	if h := q.findLike(shared); h != nil {
		return h
	}
	return q.findNear(ctx, slices.Concat(local, shared), next)
}

func (q *request) findLike(entries []entry) *hit {
	for _, e := range entries {
		if !q.isLike(&e) {
			continue
		}
		state := q.check(&e)
		if !state.holds {
			continue
		}
		h := q.load(e)
		if h == nil {
			continue
		}
		if q.cache.isLocal && (state.reread > worthRestamping || e.isShared()) {
			q.cache.files.with(q.dir, func(view *footprint.View) { h.fresh, _ = view.Restamped(state.facts) })
		}
		return h
	}
	return nil
}

// isLike compares what the key leaves out.
func (q *request) isLike(e *entry) bool {
	return slices.Equal(e.words, q.words) && (!e.needsFolder || e.folder == q.folder) && e.messages.suit(q.Stdio)
}

// load returns nil if an output is missing or damaged.
func (q *request) load(e entry) *hit {
	h := &hit{entry: e, contents: make([][]byte, len(e.outputs))}
	ok := len(e.outputs) == len(q.outputs)
	for i := 0; i < len(e.outputs) && ok; i++ {
		if e.outputs[i].isWritten {
			h.contents[i], ok = e.from.Blob(e.outputs[i].digest)
		}
	}
	if !ok {
		return nil
	}
	return h
}

// restore writes the outputs. If it fails, the job will too, and will say why.
func (q *request) restore(h *hit) error {
	for i, name := range q.outputs {
		if !scratch.In(name) {
			q.cache.files.forget()
		}
		if err := q.restoreOutput(h, i); err != nil {
			return err
		}
	}
	return nil
}

func (q *request) restoreOutput(h *hit, i int) error {
	perm, path := fs.FileMode(0o666), q.dir.Path(q.outputs[i])
	if h.outputs[i].isExecutable {
		perm = 0o777
	}
	switch {
	case !h.outputs[i].isWritten:
		return nil
	case scratch.In(path):
		return os.WriteFile(path, h.contents[i], perm)
	}
	_ = os.Remove(path) // ext4 would start writing to the disk a file that replaces another
	return atomicfile.Write(path, bytes.NewReader(h.contents[i]), perm)
}

// noteUse keeps a hit's files from being trimmed, and stores what makes the next one faster.
func (q *request) noteUse(h *hit) {
	if h.fresh != nil {
		_ = q.keep(h)
		return
	}
	key := q.key()
	q.shelf.Touch(&key, h.blobs()...)
	q.noteLatest(latest{key: key, footprint: h.footprint})
}

// keep stores a hit's entry, with its contents and its fresh footprint.
func (q *request) keep(h *hit) (err error) {
	if h.isNew {
		q.publish(h)
	}
	e := h.entry
	e.outputs = slices.Clone(e.outputs)
	for i := range e.outputs {
		if e.outputs[i].isWritten && err == nil {
			e.outputs[i].digest, err = q.shelf.PutBlob(h.contents[i])
		}
	}
	if err == nil {
		e.footprint, err = q.shelf.PutBlob(h.fresh.Encode())
	}
	if err == nil {
		err = q.shelf.PutRecord(q.key(), q.recordWith(e, q.entries(), h.footprint, e.footprint))
	}
	switch {
	case err == nil:
		q.noteLatest(latest{key: q.key(), footprint: e.footprint})
	case !errors.Is(err, store.ErrTooLarge):
		return errCannotWrite
	}
	return err
}
