package cache

import (
	"bytes"
	"crypto/sha256"
	"path"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/base/wire"
	"github.com/gdriver/gdriver/internal/build/cache/store"
)

// latest is what became of a step the last time, whatever its flags and inputs were. It
// decides no hit: it is what a miss is explained against.
type latest struct {
	// key and footprint lead to the entry of the last run that has one.
	key, footprint store.Digest
	// refusal says why a run since then, whose key was refusedKey, was not kept.
	refusal    string
	refusedKey store.Digest
}

// step is the key of the request's latest.
func (q *request) step() store.Digest {
	var w wire.Writer
	for _, text := range [...]string{"step", q.folder, q.Job.Side.String(), q.Job.Triple, q.Job.Arch, q.Job.OutputType.String()} {
		w.String(text)
	}
	for i, file := range q.Job.Inputs {
		if scratch.In(file.Name) {
			file.Name = path.Base(file.Name)
		}
		// A further architecture or object adds inputs at the end, and a compile has its source there.
		if isFrontend := q.Job.Tool.IsFrontend(); i == 0 && !isFrontend || i == len(q.Job.Inputs)-1 && isFrontend {
			w.String(file.Name)
		}
	}
	return sha256.Sum256(w)
}

func (l latest) encode() []byte {
	var w wire.Writer
	w.Digest(l.key)
	w.Digest(l.footprint)
	w.String(l.refusal)
	w.Digest(l.refusedKey)
	return w
}

func (q *request) latest() latest {
	data, ok := q.shelf.Record(q.step())
	if !ok {
		return latest{}
	}
	r := wire.NewReader(data)
	return latest{r.Digest(), r.Digest(), r.String(), r.Digest()}
}

func (q *request) noteLatest(l latest) {
	step := q.step()
	if old, _ := q.shelf.Record(step); bytes.Equal(old, l.encode()) {
		q.shelf.Touch(&step)
	} else {
		_ = q.shelf.PutRecord(step, l.encode())
	}
}

func (q *request) noteRefusal(refused error) {
	if refused != nil {
		l := q.latest()
		l.refusal, l.refusedKey = refused.Error(), q.key()
		q.noteLatest(l)
	}
}
