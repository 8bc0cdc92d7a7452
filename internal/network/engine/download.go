package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc/status"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
	"github.com/gdriver/gdriver/internal/network/dial"
)

// collect fetches the streams, and the outputs that were asked for. Whatever else the server
// lists is passed over.
func (c *Client) collect(ctx context.Context, from *repb.ActionResult, outputs []string) (result protocol.Result, err error) {
	times := from.GetExecutionMetadata()
	result.ExitCode = int64(from.GetExitCode())
	result.Took = max(0, times.GetWorkerCompletedTimestamp().AsTime().Sub(times.GetWorkerStartTimestamp().AsTime()))
	room := int64(protocol.MaxSize)
	fetch := func(digest *repb.Digest, inline []byte) (data string) {
		if room -= digest.GetSizeBytes(); err == nil && (room < 0 || digest.GetSizeBytes() < 0) {
			err = errors.New("its outputs are too large")
		} else if err == nil {
			data, err = c.download(ctx, digest, inline)
		}
		return data
	}
	result.Stdout, result.Stderr = fetch(from.GetStdoutDigest(), from.GetStdoutRaw()), fetch(from.GetStderrDigest(), from.GetStderrRaw())
	for i := 0; i < len(outputs) && result.ExitCode == 0; i++ {
		at := slices.IndexFunc(from.GetOutputFiles(), func(f *repb.OutputFile) bool { return f.GetPath() == outputs[i] && f.GetDigest() != nil })
		if at < 0 {
			return result, cmp.Or(err, fmt.Errorf("it returned no %s", outputs[i]))
		}
		file := from.GetOutputFiles()[at]
		result.Outputs = append(result.Outputs, protocol.Output{Data: fetch(file.GetDigest(), file.GetContents()), IsExecutable: file.GetIsExecutable()})
	}
	return result, err
}

// download checks the data against its digest, if it has one.
func (c *Client) download(ctx context.Context, digest *repb.Digest, data []byte) (string, error) {
	limit, err := c.batchLimit()
	switch size := digest.GetSizeBytes(); {
	case size == 0 && digest.GetHash() == "":
		return string(data), nil
	case len(data) > 0, size == 0:
	case size+overhead > limit:
		data, err = c.readStream(ctx, digest)
	default:
		data, err = c.readBatch(ctx, digest)
	}
	if got := digestOf(data); err == nil && (got.GetHash() != digest.GetHash() || got.GetSizeBytes() != digest.GetSizeBytes()) {
		return "", dial.ErrDamaged
	}
	return string(data), err
}

func (c *Client) readBatch(ctx context.Context, digest *repb.Digest) ([]byte, error) {
	request := &repb.BatchReadBlobsRequest{InstanceName: c.instance, Digests: []*repb.Digest{digest}}
	reply, err := call(ctx, c, repb.NewContentAddressableStorageClient(c.conn).BatchReadBlobs, request)
	if len(reply.GetResponses()) == 0 {
		return nil, err
	}
	return reply.GetResponses()[0].GetData(), status.ErrorProto(reply.GetResponses()[0].GetStatus())
}

func (c *Client) readStream(ctx context.Context, digest *repb.Digest) (data []byte, err error) {
	err = c.streamed(ctx, func(ctx context.Context, instance string, renew func()) error {
		stream, err := bytestream.NewByteStreamClient(c.conn).Read(ctx, &bytestream.ReadRequest{ResourceName: path.Join(instance, resourceOf(digest))})
		for data = nil; err == nil && int64(len(data)) <= digest.GetSizeBytes(); {
			var reply *bytestream.ReadResponse
			strides := len(data) / dial.Stride
			reply, err = stream.Recv()
			if data = append(data, reply.GetData()...); len(data)/dial.Stride > strides {
				renew()
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	return data, err
}
