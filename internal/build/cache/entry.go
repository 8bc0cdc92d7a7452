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
}

// output is one of a request's.
type output struct {
	isWritten, isExecutable bool
	digest                  store.Digest
}

// mostEntries bounds those of one key, which differ in headers or in folders.
const mostEntries = 16

func (q *request) entries() []entry { return q.entriesAt(q.key()) }

func (q *request) entriesAt(key store.Digest) []entry {
	data, ok := q.shelf.Record(key)
	if entries, err := decodeEntries(data); ok && err == nil {
		return entries
	}
	return nil
}

// put adds an entry, in the place of any for the same request that has one of these footprints.
func (q *request) put(e entry, outdated ...store.Digest) error {
	others := slices.DeleteFunc(q.entries(), func(old entry) bool {
		return slices.Contains(outdated, old.footprint) && q.isLike(&old)
	})
	return q.shelf.PutRecord(q.key(), encodeEntries(append([]entry{e}, others[:min(len(others), mostEntries-1)]...)))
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
			writeDigest(w, in.digest)
		})
		w.String(e.folder)
		w.Bool(e.needsFolder)
		writeDigest(w, e.footprint)
		wire.WriteList(w, e.outputs, func(w *wire.Writer, o output) {
			w.Bool(o.isWritten)
			w.Bool(o.isExecutable)
			writeDigest(w, o.digest)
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
				inputs: wire.ReadList(r, func(r *wire.Reader) input { return input{r.String(), readDigest(r)} }),
				folder: r.String(),
			},
			needsFolder: r.Bool(),
			footprint:   readDigest(r),
			outputs:     wire.ReadList(r, func(r *wire.Reader) output { return output{r.Bool(), r.Bool(), readDigest(r)} }),
			messages:    messages{r.String(), r.String(), r.Bool()},
			took:        time.Duration(r.Number()),
		}
	})
	return entries, r.End()
}

func writeDigest(w *wire.Writer, d store.Digest) { w.String(string(d[:])) }

func readDigest(r *wire.Reader) (d store.Digest) {
	copy(d[:], r.String())
	return d
}
