package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"sync"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gdriver/gdriver/internal/network/dial"
)

const (
	parallelUploads = 4
	// digestsPerCall keeps a FindMissingBlobs well below gRPC's limit for a message.
	digestsPerCall = 8192
	// overhead is at least what a batch has for each blob beside its bytes.
	overhead = 128
)

// uploads sends each blob once, however many actions need it at the same time.
type uploads struct {
	turns chan struct{}

	mutex   sync.Mutex
	claimed map[string]*claim
}

// claim is one action's work on the blobs that no other had started on.
type claim struct {
	done chan struct{}
	err  error
}

// forget is for a server that has lost some.
func (u *uploads) forget(all blobs) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	maps.DeleteFunc(u.claimed, func(hash string, _ *claim) bool { _, has := all[hash]; return has })
}

// upload returns once the server has all the blobs.
func (c *Client) upload(ctx context.Context, all blobs) error {
	u, own, mine, others := &c.uploads, &claim{done: make(chan struct{})}, blobs{}, map[*claim]bool{}
	u.mutex.Lock()
	if u.claimed == nil {
		u.claimed = map[string]*claim{}
	}
	for hash, b := range all {
		if other := u.claimed[hash]; other != nil {
			others[other] = true
		} else { // even the empty blob, which justbuild lacks at first
			u.claimed[hash], mine[hash] = own, b
		}
	}
	u.mutex.Unlock()
	if own.err = c.sendMissing(ctx, mine); own.err != nil {
		u.forget(mine)
	}
	if close(own.done); own.err != nil {
		return own.err
	}
	for other := range others {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-other.done:
		}
		// That action may only have been cancelled.
		if other.err != nil {
			return c.upload(ctx, all)
		}
	}
	return nil
}

func (c *Client) missing(ctx context.Context, all blobs) (missing []blob, err error) {
	for some := range slices.Chunk(slices.Collect(maps.Values(all)), digestsPerCall) {
		request := &repb.FindMissingBlobsRequest{InstanceName: c.instance}
		for _, b := range some {
			request.BlobDigests = append(request.BlobDigests, b.digest)
		}
		reply, err := call(ctx, c, repb.NewContentAddressableStorageClient(c.conn).FindMissingBlobs, request)
		if err != nil {
			return nil, err
		}
		for _, digest := range reply.GetMissingBlobDigests() {
			if b, has := all[digest.GetHash()]; has {
				missing = append(missing, b)
			}
		}
	}
	return missing, nil
}

func (c *Client) sendMissing(ctx context.Context, all blobs) error {
	limit, err := c.batchLimit()
	missing, missingErr := c.missing(ctx, all)
	if err := cmp.Or(err, missingErr); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	start := func(send func() error) {
		group.Go(func() error {
			select {
			case c.uploads.turns <- struct{}{}:
				defer func() { <-c.uploads.turns }()
				return send()
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	}
	var batches [][]blob
	room := int64(0)
	for _, b := range missing {
		switch size := b.digest.GetSizeBytes() + overhead; {
		case size > limit:
			start(func() error { return c.sendStream(ctx, b) })
		case size > room:
			batches, room = append(batches, []blob{b}), limit-size
		default:
			batches[len(batches)-1], room = append(batches[len(batches)-1], b), room-size
		}
	}
	for _, batch := range batches {
		start(func() error { return c.sendBatch(ctx, batch) })
	}
	return group.Wait()
}

func (c *Client) sendBatch(ctx context.Context, batch []blob) error {
	request := &repb.BatchUpdateBlobsRequest{InstanceName: c.instance}
	for _, b := range batch {
		data, err := b.read()
		if err != nil {
			return err
		}
		request.Requests = append(request.Requests, &repb.BatchUpdateBlobsRequest_Request{Digest: b.digest, Data: data})
	}
	reply, err := call(ctx, c, repb.NewContentAddressableStorageClient(c.conn).BatchUpdateBlobs, request)
	for _, each := range reply.GetResponses() {
		err = cmp.Or(err, status.ErrorProto(each.GetStatus()))
	}
	return err
}

// sendStream lets one process on this machine at a time send a file, since the first commands
// of a parallel build all find the compiler missing.
func (c *Client) sendStream(ctx context.Context, b blob) error {
	unlock, hasWaited := lockFile(ctx, b.path)
	defer unlock()
	if hasWaited {
		if missing, err := c.missing(ctx, blobs{b.digest.GetHash(): b}); err != nil || len(missing) == 0 {
			return err
		}
	}
	return c.streamed(ctx, func(ctx context.Context, instance string, renew func()) error {
		return c.write(ctx, path.Join(instance, "uploads", newUUID(), resourceOf(b.digest)), b, renew)
	})
}

func (c *Client) write(ctx context.Context, resource string, b blob, renew func()) error {
	source, err := b.open()
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	stream, err := bytestream.NewByteStreamClient(c.conn).Write(ctx)
	hash, size := sha256.New(), b.digest.GetSizeBytes()
	for offset := int64(0); offset < size && err == nil; renew() {
		chunk := make([]byte, min(4*dial.Stride, size-offset))
		_, readErr := io.ReadFull(io.TeeReader(source, hash), chunk)
		isLast := offset+int64(len(chunk)) == size
		if readErr != nil || isLast && hex.EncodeToString(hash.Sum(nil)) != b.digest.GetHash() {
			return ErrChanged
		}
		err = stream.Send(&bytestream.WriteRequest{ResourceName: resource, WriteOffset: offset, Data: chunk, FinishWrite: isLast})
		offset += int64(len(chunk))
	}
	// A server ends the stream early if it has got the blob from another.
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	reply, err := stream.CloseAndRecv()
	if err == nil && reply.GetCommittedSize() != size {
		return fmt.Errorf("it kept %d bytes of %d", reply.GetCommittedSize(), size)
	} else if status.Code(err) == codes.AlreadyExists {
		return nil
	}
	return err
}

// streamed is retried for ByteStream. Against the specification, justbuild takes no resource
// name without an instance's name, though any name will do.
func (c *Client) streamed(ctx context.Context, try func(ctx context.Context, instance string, renew func()) error) error {
	return c.retried(ctx, func(ctx context.Context, renew func()) error {
		err := try(ctx, c.instance, renew)
		if c.instance == "" && status.Code(err) == codes.InvalidArgument {
			return try(ctx, "default", renew)
		}
		return err
	})
}

func resourceOf(digest *repb.Digest) string {
	return fmt.Sprintf("blobs/%s/%d", digest.GetHash(), digest.GetSizeBytes())
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
