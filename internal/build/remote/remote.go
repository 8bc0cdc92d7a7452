// Package remote reaches a shared cache and an execution engine, through gdriver-remote. A
// server that fails is warned of once, and then left alone for a while. The package must not
// import network code.
package remote

import (
	"context"
	"sync"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// Client is one process's connection to the servers. Its methods may be called at once.
type Client struct {
	// Shared and Engine are nil unless their variables are set.
	Shared *SharedCache
	Engine *Engine

	getenv variable.Getenv
	// marks has the times until which servers are left alone.
	marks store.Shelf

	mutex    sync.Mutex
	helper   *helper
	warnings []string
	uploads  sync.WaitGroup
}

// New starts nothing yet.
func New(getenv variable.Getenv, marks store.Shelf) *Client {
	c := &Client{getenv: getenv, marks: marks}
	if address := variable.SharedCache.Get(getenv); address != "" {
		c.Shared = &SharedCache{reads: c.newService("the shared cache", address, "it is not read")}
		if !variable.SharedCacheReadOnly.Get(getenv) {
			c.Shared.writes = c.newService("the shared cache", address, "it is not written to")
		}
	}
	if address := variable.Remote.Get(getenv); address != "" {
		c.Engine = &Engine{
			service: c.newService("remote execution", address, "jobs run here"),
			slots:   make(chan struct{}, variable.RemoteJobs.Get(getenv)), Overdue: overdueFactor * variable.RemoteTimeout.Get(getenv),
		}
	}
	return c
}

func (c *Client) ask(ctx context.Context, request protocol.Request) (protocol.Reply, error) {
	c.mutex.Lock()
	var err error
	if c.helper == nil {
		c.helper, err = startHelper(variable.OfNetwork(c.getenv))
	}
	h := c.helper
	c.mutex.Unlock()
	if err != nil {
		return protocol.Reply{}, err
	}
	return h.ask(ctx, request)
}

// Finish waits for the uploads, unless ctx is cancelled, and returns the warnings so far.
func (c *Client) Finish(ctx context.Context) (warnings []string) {
	if c.Shared != nil && c.Shared.writes != nil {
		defer context.AfterFunc(ctx, c.Shared.writes.stop)()
		c.uploads.Wait()
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.helper != nil {
		c.helper.stop()
	}
	warnings, c.warnings, c.helper = c.warnings, nil, nil
	return warnings
}
