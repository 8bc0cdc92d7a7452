package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/learned"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// rest is how long a server is left alone after it has failed.
const rest = 2 * time.Minute

// Meanwhile follows the cause in a warning.
const Meanwhile = "; for the next two minutes, "

var (
	// ErrUnavailable means that a server has failed, now or a short while ago.
	ErrUnavailable = errors.New("the server has failed")
	errDamaged     = errors.New("it sent damaged data")
)

// service is one use of a server.
type service struct {
	client *Client
	// name has no credentials. instead says what happens while the server is left alone.
	name, instead string
	// ctx ends with the first failure, so that no other request waits for its own.
	ctx  context.Context
	stop context.CancelFunc
	mark func() store.Digest
}

func (c *Client) newService(what string, address variable.Address, instead string) *service {
	s := &service{client: c, name: what + " at " + address.String(), instead: instead}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.mark = sync.OnceValue(func() store.Digest { return sha256.Sum256(fmt.Append(nil, s.name, s.instead, c.settings())) })
	return s
}

// settings is a byte that most likely changes with any of them, so that a mended one is tried
// at once. It is too little to give a credential away.
func (c *Client) settings() byte {
	all := variable.OfNetwork(c.getenv)
	for _, setting := range all {
		_, value, _ := strings.Cut(setting, "=")
		stamp, _ := learned.Stamp(value)
		all = append(all, stamp)
	}
	return byte(crc32.ChecksumIEEE([]byte(strings.Join(all, "\n"))))
}

func (s *service) isMarked() bool {
	text, _ := s.client.marks.Record(s.mark())
	since, err := strconv.ParseInt(string(text), 10, 64)
	return err == nil && time.Since(time.Unix(since, 0)).Abs() < rest
}

// IsLeftAlone holds while nothing is asked of the server.
func (s *service) IsLeftAlone() bool { return s.ctx.Err() != nil || s.isMarked() }

// leaveAlone holds for this process, and for those that start soon.
func (s *service) leaveAlone() {
	s.stop()
	_ = s.client.marks.PutRecord(s.mark(), strconv.AppendInt(nil, time.Now().Unix(), 10))
}

// Fail warns, unless another process has just done so, and leaves the server alone.
func (s *service) Fail(cause error) {
	if !s.isMarked() {
		s.warn(cause.Error() + Meanwhile + s.instead)
	}
	s.leaveAlone()
}

// warn keeps the first warning of each server.
func (s *service) warn(text string) {
	c, start := s.client, s.name+" failed: "
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !slices.ContainsFunc(c.warnings, func(w string) bool { return strings.HasPrefix(w, start) }) {
		c.warnings = append(c.warnings, start+prose.Printable(text))
	}
}

func (s *service) ask(ctx context.Context, request protocol.Request) (protocol.Reply, error) {
	if s.IsLeftAlone() {
		return protocol.Reply{}, ErrUnavailable
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	reply, err := s.client.ask(ctx, request)
	switch {
	case s.ctx.Err() != nil:
		return reply, ErrUnavailable
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case err != nil:
		// The server is not to blame, and nothing was waited for.
		s.warn(err.Error())
		s.stop()
		return reply, ErrUnavailable
	case reply.Status == protocol.Changed:
		return reply, footprint.ErrChanged
	case reply.Status == protocol.Damaged:
		err = errDamaged
	case reply.Status == protocol.Failed:
		err = errors.New(reply.Data)
	default:
		return reply, nil
	}
	s.Fail(err)
	return reply, ErrUnavailable
}
