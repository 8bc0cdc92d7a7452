// Package cache is a runner that gives a job the result of an earlier run, where running it
// would give the same. It does not guess what a job reads: it watches the run, and keeps the
// footprint with the result. Whatever goes wrong here, the job simply runs.
package cache

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/jobs"
)

// Cache is one process's use of a store. Its methods may be called at once.
type Cache struct {
	// Dir is the folder that the user chose, and Limit its size in bytes.
	Dir   string
	Limit int64

	store   *store.Store
	digests footprint.Digests
	files   files

	counting sync.Mutex
	counts   store.Counts
}

// FromEnvironment returns the cache that the variables ask for, or nil. It touches no file.
func FromEnvironment(getenv variable.Getenv) *Cache {
	if variable.Cache.Get(getenv) == "" {
		return nil
	}
	c, _ := Configured(getenv)
	return c
}

// Configured is FromEnvironment, but stands the user's own cache in for one that is off.
func Configured(getenv variable.Getenv) (c *Cache, err error) {
	dir := variable.Cache.Get(getenv)
	if dir == "" || dir == variable.UsualCache {
		if dir, err = os.UserCacheDir(); err != nil {
			return nil, err
		}
		dir = filepath.Join(dir, "gdriver")
	}
	c = &Cache{Dir: dir, Limit: variable.CacheSize.Get(getenv), counts: store.Counts{}}
	c.store, c.files.digests = store.New(dir, c.Limit), &c.digests
	return c, nil
}

// Runner passes on what it cannot answer.
type Runner struct {
	Cache *Cache
	// Next must start programs from the goroutine that calls it, or they cannot be watched.
	Next jobs.Runner
	// OnHit, if set, is told of each job that did not have to run.
	OnHit func(*jobs.Job)
}

// Run implements jobs.Runner.
func (r Runner) Run(ctx context.Context, command jobs.Command) error {
	c, start := r.Cache, time.Now()
	q, refused := c.describe(command)
	if refused == nil {
		if h := q.find(ctx, q.entries(), r.Next); h != nil && q.restore(h) == nil {
			q.noteUse(h)
			c.countHit(command.Job.Tool, h.took-time.Since(start))
			if r.OnHit != nil {
				r.OnHit(command.Job)
			}
			return h.messages.changed(q.temps.expand).print(command.Stdio)
		}
	}
	// The job may write what a later one reads.
	defer c.files.forget()
	if refused != nil {
		c.CountRun(command.Job.Tool, refused)
		return r.Next.Run(ctx, command)
	}
	refused, err := q.runAndKeep(ctx, r.Next)
	if ctx.Err() == nil {
		q.noteRefusal(refused)
		c.CountRun(command.Job.Tool, refused)
	}
	return err
}

// Flush adds to the store's counts, and keeps it within its limit. A build ends with it. A nil
// cache does nothing.
func (c *Cache) Flush() {
	if c == nil {
		return
	}
	c.counting.Lock()
	defer c.counting.Unlock()
	if len(c.counts) > 0 {
		_ = c.store.Report(c.counts)
		clear(c.counts)
	}
}

// Clean empties the store, and returns the size that it had.
func (c *Cache) Clean() (int64, error) { return c.store.Clean() }
