package cache

import (
	"slices"
	"time"

	"github.com/gdriver/gdriver/internal/base/wire"
	"github.com/gdriver/gdriver/internal/build/cache/store"
)

// entry is one run of a job. A key's record lists them, newest first.
type entry struct {
	description
	// needsFolder says that the result is good only in the folder of that run.
	needsFolder bool
	footprint   store.Digest
	outputs     []output
	messages    messages
	took        time.Duration
	// from has the entry's blobs.
	from source
}

// source is a shelf, or the shared cache.
type source interface {
	Record(key store.Digest) ([]byte, bool)
	Blob(digest store.Digest) ([]byte, bool)
}

// output is one of a request's.
type output struct {
	isWritten, isExecutable bool
	digest                  store.Digest
}

// mostEntries bounds those of one key, which differ in headers or in folders.
const mostEntries = 16

func (q *request) entries() []entry { return entriesAt(q.shelf, q.key()) }

func entriesAt(from source, key store.Digest) []entry {
	data, _ := from.Record(key)
	entries, err := decodeEntries(data)
	if err != nil {
		return nil
	}
	for i := range entries {
		entries[i].from = from
	}
	return entries
}

// recordWith adds an entry to others, in the place of any for the same request that has one of these footprints.
func (q *request) recordWith(e entry, others []entry, outdated ...store.Digest) []byte {
	others = slices.DeleteFunc(others, func(old entry) bool {
		return slices.Contains(outdated, old.footprint) && q.isLike(&old)
	})
	return encodeEntries(append([]entry{e}, others[:min(len(others), mostEntries-1)]...))
}

func (e *entry) blobs() []store.Digest {
	blobs := []store.Digest{e.footprint}
	for _, o := range e.outputs {
		if o.isWritten {
			blobs = append(blobs, o.digest)
		}
	}
	return blobs
}

func encodeEntries(entries []entry) []byte {
	var w wire.Writer
	wire.WriteList(&w, entries, func(w *wire.Writer, e entry) {
		wire.WriteList(w, e.words, (*wire.Writer).String)
		wire.WriteList(w, e.env, (*wire.Writer).String)
		wire.WriteList(w, e.inputs, func(w *wire.Writer, in input) {
			w.String(in.name)
			w.Digest(in.digest)
		})
		w.String(e.folder)
		w.Bool(e.needsFolder)
		w.Digest(e.footprint)
		wire.WriteList(w, e.outputs, func(w *wire.Writer, o output) {
			w.Bool(o.isWritten)
			w.Bool(o.isExecutable)
			w.Digest(o.digest)
		})
		w.String(e.messages.stdout)
		w.String(e.messages.stderr)
		w.Bool(e.messages.areMerged)
		w.Number(int64(e.took))
	})
	return w
}

func decodeEntries(data []byte) ([]entry, error) {
	r := wire.NewReader(data)
	entries := wire.ReadList(r, func(r *wire.Reader) entry {
		return entry{
			description: description{
				words:  wire.ReadList(r, (*wire.Reader).String),
				env:    wire.ReadList(r, (*wire.Reader).String),
				inputs: wire.ReadList(r, func(r *wire.Reader) input { return input{r.String(), r.Digest()} }),
				folder: r.String(),
			},
			needsFolder: r.Bool(),
			footprint:   r.Digest(),
			outputs:     wire.ReadList(r, func(r *wire.Reader) output { return output{r.Bool(), r.Bool(), r.Digest()} }),
			messages:    messages{r.String(), r.String(), r.Bool()},
			took:        time.Duration(r.Number()),
		}
	})
	return entries, r.End()
}
