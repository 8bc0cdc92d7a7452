package cache

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/remote"
)

// sharedSource is the shared cache, for as long as one job asks.
type sharedSource struct {
	ctx   context.Context
	cache *remote.SharedCache
}

func (s sharedSource) Record(key store.Digest) ([]byte, bool)  { return s.cache.Record(s.ctx, key) }
func (s sharedSource) Blob(digest store.Digest) ([]byte, bool) { return s.cache.Blob(s.ctx, digest) }

func (e *entry) isShared() bool {
	_, is := e.from.(sharedSource)
	return is
}

// sharedKey keeps apart the records of other layouts, and of other programs on the same server.
func (q *request) sharedKey() store.Digest {
	key := q.key()
	return sha256.Sum256(slices.Concat([]byte("gdriver "+store.Layout+" "), key[:]))
}

func (q *request) sharedEntries(ctx context.Context) []entry {
	if q.cache.servers.Shared == nil {
		return nil
	}
	return entriesAt(sharedSource{ctx, q.cache.servers.Shared}, q.sharedKey())
}

// publish starts to upload a result that has its fresh footprint.
func (q *request) publish(h *hit) {
	shared := q.cache.servers.Shared
	if shared == nil {
		return
	}
	e, blobs := h.entry, [][]byte{h.fresh.Portable().Encode()}
	e.footprint, e.outputs = sha256.Sum256(blobs[0]), slices.Clone(e.outputs)
	for i := range e.outputs {
		if e.outputs[i].isWritten {
			e.outputs[i].digest, blobs = sha256.Sum256(h.contents[i]), append(blobs, h.contents[i])
		}
	}
	shared.Publish(q.sharedKey(), blobs, func(old []byte) []byte {
		others, err := decodeEntries(old)
		if err != nil {
			others = nil
		}
		return q.recordWith(e, others, e.footprint)
	})
}
