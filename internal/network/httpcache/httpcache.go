// Package httpcache is a client for the layout of Bazel's HTTP cache. A blob is at /cas/DIGEST.
// A record is a blob too, which the ActionResult at /ac/KEY names, since some servers take
// nothing else there.
package httpcache

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
	"github.com/gdriver/gdriver/internal/network/dial"
)

// ErrAbsent means that the server does not have it.
var ErrAbsent = errors.New("not found")

// Client may be used from many goroutines.
type Client struct {
	server *dial.Server
	http   *http.Client
}

// New connects on first use.
func New(server *dial.Server) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.MaxIdleConnsPerHost = server.TLS, 16
	// Credentials would follow a redirection.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{server, &http.Client{Transport: transport, CheckRedirect: stay}}
}

// Blob checks what it returns.
func (c *Client) Blob(ctx context.Context, digest protocol.Digest) ([]byte, error) {
	data, err := c.do(ctx, http.MethodGet, "cas", digest, nil)
	if err == nil && sha256.Sum256(data) != digest {
		return nil, dial.ErrDamaged
	}
	return data, err
}

// PutBlob also replaces a damaged copy.
func (c *Client) PutBlob(ctx context.Context, data []byte) error {
	_, err := c.do(ctx, http.MethodPut, "cas", sha256.Sum256(data), data)
	return err
}

// recordName is that of the one output of an ActionResult.
const recordName = "gdriver-record"

// Record checks that what it returns was put under this key.
func (c *Client) Record(ctx context.Context, key protocol.Digest) ([]byte, error) {
	data, err := c.do(ctx, http.MethodGet, "ac", key, nil)
	if err != nil {
		return nil, err
	}
	digest, ok := recordOf(data)
	if !ok {
		return nil, dial.ErrDamaged
	}
	if data, err = c.Blob(ctx, digest); err != nil {
		return nil, err
	}
	record, ok := bytes.CutPrefix(data, key[:])
	if !ok {
		return nil, dial.ErrDamaged
	}
	return record, nil
}

func recordOf(actionResult []byte) (digest protocol.Digest, ok bool) {
	var result repb.ActionResult
	if proto.Unmarshal(actionResult, &result) != nil || len(result.GetOutputFiles()) != 1 {
		return digest, false
	}
	sum, err := hex.DecodeString(result.GetOutputFiles()[0].GetDigest().GetHash())
	return digest, err == nil && len(sum) == copy(digest[:], sum) && len(sum) == len(digest)
}

// PutRecord replaces a record.
func (c *Client) PutRecord(ctx context.Context, key protocol.Digest, record []byte) error {
	blob := slices.Concat(key[:], record)
	digest := &repb.Digest{Hash: fmt.Sprintf("%x", sha256.Sum256(blob)), SizeBytes: int64(len(blob))}
	result, err := proto.Marshal(&repb.ActionResult{OutputFiles: []*repb.OutputFile{{Path: recordName, Digest: digest}}})
	if err == nil {
		err = c.PutBlob(ctx, blob)
	}
	if err == nil {
		_, err = c.do(ctx, http.MethodPut, "ac", key, result)
	}
	return err
}

func (c *Client) do(ctx context.Context, method, folder string, name protocol.Digest, body []byte) ([]byte, error) {
	ctx, renew, done := c.server.Patience(ctx)
	defer done()
	request, err := http.NewRequestWithContext(ctx, method, c.server.URL.JoinPath(folder, hex.EncodeToString(name[:])).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if len(body) > 0 {
		request.Body = io.NopCloser(&paced{from: request.Body, renew: renew})
	}
	for _, h := range c.server.Headers {
		request.Header.Add(h.Name, h.Value)
	}
	// With this, a request is sent again if a connection that was kept turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	response, err := c.http.Do(request)
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		return nil, cmp.Or(context.Cause(ctx), failed.Err) // the URL may have a signature in it
	}
	defer response.Body.Close() //nolint:errcheck // only read
	switch code := response.StatusCode; {
	case code == http.StatusNotFound && method == http.MethodGet:
		_, _ = io.CopyN(io.Discard, response.Body, dial.Stride) // so that the connection is kept
		return nil, ErrAbsent
	case code/100 != 2:
		return nil, fmt.Errorf("%s is answered with %d %s", method, code, http.StatusText(code))
	}
	data, err := io.ReadAll(io.LimitReader(&paced{from: response.Body, renew: renew}, protocol.MaxSize))
	return data, cmp.Or(context.Cause(ctx), err)
}

// paced renews the patience for each stride, so that a trickle does not count as an answer.
type paced struct {
	from  io.Reader
	renew func()
	moved int
}

func (p *paced) Read(buffer []byte) (int, error) {
	n, err := p.from.Read(buffer)
	if p.moved += n; p.moved >= dial.Stride {
		p.moved = 0
		p.renew()
	}
	return n, err
}

// Describe words an error for a warning.
func (c *Client) Describe(err error) string { return c.server.Describe(err) }
