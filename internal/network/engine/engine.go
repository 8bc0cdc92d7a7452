// Package engine is a client for the Remote Execution API, version 2.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/network/dial"
)

// Client may be used from many goroutines.
type Client struct {
	server   *dial.Server
	conn     *grpc.ClientConn
	instance string
	platform *repb.Platform
	headers  metadata.MD
	// batchLimit asks for the server's capabilities, once, and fails if they will not do.
	batchLimit func() (int64, error)
	uploads    uploads
}

// New connects on first use. The URL's path is the instance's name.
func New(server *dial.Server, properties []variable.Property) (*Client, error) {
	c := &Client{server: server, instance: strings.Trim(server.URL.Path, "/"), headers: metadata.MD{}}
	transport, port := insecure.NewCredentials(), "80"
	if server.URL.Scheme == "grpcs" {
		transport, port = credentials.NewTLS(server.TLS), "443"
	}
	var err error
	// Passing the name through spares the lookups of a service's settings in the DNS.
	c.conn, err = grpc.NewClient("passthrough:///"+net.JoinHostPort(server.URL.Hostname(), cmp.Or(server.URL.Port(), port)),
		grpc.WithTransportCredentials(transport), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
	for _, h := range server.Headers {
		c.headers.Append(h.Name, h.Value)
	}
	about, _ := proto.Marshal(&repb.RequestMetadata{ToolDetails: &repb.ToolDetails{ToolName: "gdriver"}, ToolInvocationId: newUUID()})
	c.headers.Set("build.bazel.remote.execution.v2.requestmetadata-bin", string(about))
	if len(properties) > 0 {
		c.platform = &repb.Platform{}
	}
	for _, p := range properties {
		c.platform.Properties = append(c.platform.Properties, &repb.Platform_Property{Name: p.Name, Value: p.Value})
	}
	slices.SortFunc(c.platform.GetProperties(), func(a, b *repb.Platform_Property) int {
		return cmp.Or(strings.Compare(a.GetName(), b.GetName()), strings.Compare(a.GetValue(), b.GetValue()))
	})
	c.batchLimit = sync.OnceValues(c.askCapabilities)
	c.uploads.turns = make(chan struct{}, parallelUploads)
	return c, err
}

// largestBatch is well below gRPC's limit for a message, and moves within the timeout on a slow line.
const largestBatch = 1 << 20

func (c *Client) askCapabilities() (int64, error) {
	has, err := c.capabilities(context.Background())
	functions := append(has.GetExecutionCapabilities().GetDigestFunctions(), has.GetExecutionCapabilities().GetDigestFunction())
	switch {
	case err != nil:
		return 0, err
	case has.GetLowApiVersion().GetMajor() > 2:
		return 0, errors.New("it does not speak version 2 of the Remote Execution API")
	case !has.GetExecutionCapabilities().GetExecEnabled():
		return 0, errors.New("it is only a cache, and executes nothing")
	case !slices.Contains(functions, repb.DigestFunction_SHA256):
		return 0, errors.New("it does not take SHA-256 digests")
	}
	if limit := has.GetCacheCapabilities().GetMaxBatchTotalSizeBytes(); limit > 0 {
		return min(limit, largestBatch), nil
	}
	return largestBatch, nil
}

func (c *Client) capabilities(ctx context.Context) (*repb.ServerCapabilities, error) {
	return call(ctx, c, repb.NewCapabilitiesClient(c.conn).GetCapabilities, &repb.GetCapabilitiesRequest{InstanceName: c.instance})
}

// call makes a call that has one reply, and that may be made again.
func call[Request, Reply any](ctx context.Context, c *Client, method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request) (reply Reply, err error) {
	err = c.retried(ctx, func(ctx context.Context, _ func()) error {
		reply, err = method(ctx, request)
		return err
	})
	return reply, err
}

const (
	attempts = 3
	pause    = 100 * time.Millisecond
)

// retried tries again after a passing fault, but not after a silence. try must call renew as it gets on.
func (c *Client) retried(ctx context.Context, try func(ctx context.Context, renew func()) error) error {
	ctx, renew, done := c.server.Patience(metadata.NewOutgoingContext(ctx, c.headers))
	defer done()
	for attempt := 1; ; attempt++ {
		err := try(ctx, renew)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		} else if !isPassing(err) || attempt == attempts {
			return err
		}
		c.awaitRetry(ctx, attempt)
	}
}

func (c *Client) awaitRetry(ctx context.Context, attempt int) {
	c.conn.ResetConnectBackoff()
	select {
	case <-ctx.Done():
	case <-time.After(time.Duration(attempt) * pause):
	}
}

func isPassing(err error) bool {
	return slices.Contains([]codes.Code{codes.Unavailable, codes.Aborted, codes.Internal}, status.Code(err))
}

// Describe words an error for a warning.
func (c *Client) Describe(err error) string {
	if s, ok := status.FromError(err); ok {
		text := s.Message()
		// gRPC wraps the cause of a failed connection twice.
		if _, cause, found := strings.Cut(text, `"transport: `); found {
			text = strings.TrimSuffix(cause, `"`)
		}
		err = fmt.Errorf("%s: %s", s.Code(), text)
	}
	return c.server.Describe(err)
}
