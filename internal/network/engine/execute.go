package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// Execute returns the result that the server has of an action, or has it run.
func (c *Client) Execute(ctx context.Context, action protocol.Action) (protocol.Result, error) {
	if _, err := c.batchLimit(); err != nil {
		return protocol.Result{}, err
	}
	all := blobs{}
	request := &repb.ExecuteRequest{InstanceName: c.instance, ActionDigest: all.addAction(action, c.platform)}
	result, err := c.known(ctx, request, action.Outputs)
	if _, isRefusal := status.FromError(err); err == nil || !isRefusal || isPassing(err) {
		return result, err
	}
	for attempt := 1; ; attempt++ {
		if err := c.upload(ctx, all); err != nil {
			return protocol.Result{}, err
		}
		response, err := c.run(ctx, request)
		if err = cmp.Or(err, status.ErrorProto(response.GetStatus())); err == nil {
			result, err := c.collect(ctx, response.GetResult(), action.Outputs)
			result.WasCached = response.GetCachedResult()
			return result, err
		}
		// The first says that a blob has been evicted since, and the second that the operation is lost.
		if code := status.Code(err); attempt == attempts || code != codes.FailedPrecondition && code != codes.NotFound {
			return protocol.Result{}, err
		}
		c.uploads.forget(all)
	}
}

// known asks the action cache, which spares listing the inputs. If that has a result which is of
// no use, the request is changed to pass it over.
func (c *Client) known(ctx context.Context, request *repb.ExecuteRequest, outputs []string) (protocol.Result, error) {
	stored, err := call(ctx, c, repb.NewActionCacheClient(c.conn).GetActionResult,
		&repb.GetActionResultRequest{InstanceName: c.instance, ActionDigest: request.GetActionDigest(), InlineStdout: true, InlineStderr: true})
	if err != nil {
		return protocol.Result{}, err
	}
	request.SkipCacheLookup = true
	if stored.GetExitCode() != 0 {
		return protocol.Result{}, status.Error(codes.NotFound, "the stored run failed")
	}
	result, err := c.collect(ctx, stored, outputs)
	result.WasCached = true
	return result, err
}

// run follows an operation to its end, over as many streams as break. A job may be silent for
// long, so it is the server that must keep answering.
func (c *Client) run(ctx context.Context, request *repb.ExecuteRequest) (*repb.ExecuteResponse, error) {
	ctx, giveUp := context.WithCancelCause(metadata.NewOutgoingContext(ctx, c.headers))
	defer giveUp(nil)
	go c.watchServer(ctx, giveUp)
	execution := repb.NewExecutionClient(c.conn)
	var latest *longrunningpb.Operation
	for failures := 0; ; {
		var stream grpc.ServerStreamingClient[longrunningpb.Operation]
		var err error
		start := time.Now()
		if latest.GetName() == "" {
			stream, err = execution.Execute(ctx, request)
		} else {
			stream, err = execution.WaitExecution(ctx, &repb.WaitExecutionRequest{Name: latest.GetName()})
		}
		for err == nil && !latest.GetDone() {
			var update *longrunningpb.Operation
			if update, err = stream.Recv(); err == nil {
				latest = update
			}
		}
		// A proxy that ends each long stream is no failure.
		if failures++; time.Since(start) > c.server.Timeout {
			failures = 1
		}
		switch {
		case err == nil:
			return responseOf(latest)
		case ctx.Err() != nil:
			c.cancel(latest.GetName())
			return nil, context.Cause(ctx)
		case failures > attempts, !errors.Is(err, io.EOF) && !isPassing(err) && status.Code(err) != codes.DeadlineExceeded:
			return nil, err
		case status.Code(err) == codes.Internal:
			// After this justbuild never ends the operation. A server that still runs it joins the two.
			latest = nil
		}
		c.awaitRetry(ctx, failures)
	}
}

func responseOf(done *longrunningpb.Operation) (*repb.ExecuteResponse, error) {
	var response repb.ExecuteResponse
	if err := status.ErrorProto(done.GetError()); err != nil {
		return nil, err
	} else if done.GetResponse().UnmarshalTo(&response) != nil {
		return nil, errors.New("it ended an operation without a response")
	}
	return &response, nil
}

func (c *Client) watchServer(ctx context.Context, giveUp func(error)) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(c.server.Timeout / 4):
			// A refusal is an answer. If the connection is lost, the stream says so.
			if _, err := c.capabilities(ctx); err != nil && status.Code(err) == codes.Unknown {
				giveUp(err)
			}
		}
	}
}

// cancel asks in so many words, for a server that does not go by the end of the stream.
func (c *Client) cancel(operation string) {
	if operation == "" {
		return
	}
	ctx, done := context.WithTimeout(metadata.NewOutgoingContext(context.Background(), c.headers), 250*time.Millisecond)
	defer done()
	_, _ = longrunningpb.NewOperationsClient(c.conn).CancelOperation(ctx, &longrunningpb.CancelOperationRequest{Name: operation})
}
