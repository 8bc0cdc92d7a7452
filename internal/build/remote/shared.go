package remote

import (
	"context"

	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// SharedCache has blobs and records, as a store does.
type SharedCache struct {
	// reads and writes fail apart, as a full or protected server can still be read. writes is
	// nil for a cache that is only read.
	reads, writes *service
}

// Blob returns data that has been checked against its digest.
func (s *SharedCache) Blob(ctx context.Context, digest store.Digest) ([]byte, bool) {
	return s.get(ctx, protocol.GetBlob, digest)
}

// Record returns what was last put under a key.
func (s *SharedCache) Record(ctx context.Context, key store.Digest) ([]byte, bool) {
	return s.get(ctx, protocol.GetRecord, key)
}

func (s *SharedCache) get(ctx context.Context, op protocol.Op, key store.Digest) ([]byte, bool) {
	reply, err := s.reads.ask(ctx, protocol.Request{Op: op, Key: key})
	// What is damaged is mended by writing it again.
	if s.writes != nil && reply.Status == protocol.Failed {
		s.writes.leaveAlone()
	}
	return []byte(reply.Data), err == nil && reply.Status == protocol.Done
}

// Publish uploads the blobs, then the record that update makes of the server's, while the build goes on.
func (s *SharedCache) Publish(key store.Digest, blobs [][]byte, update func(old []byte) []byte) {
	if s.writes == nil || s.writes.IsLeftAlone() {
		return
	}
	s.writes.client.uploads.Go(func() {
		ctx := context.Background()
		for _, blob := range blobs {
			if _, err := s.writes.ask(ctx, protocol.Request{Op: protocol.PutBlob, Data: string(blob)}); err != nil {
				return
			}
		}
		old, _ := s.Record(s.writes.ctx, key)
		_, _ = s.writes.ask(ctx, protocol.Request{Op: protocol.PutRecord, Key: key, Data: string(update(old))})
	})
}
