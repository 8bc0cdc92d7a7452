// Package cache is a runner that gives a job the result of an earlier run, where running it
// would give the same. It does not guess what a job reads: it watches the run, and keeps the
// footprint with the result. The same footprint lets other machines share the result, or make
// it. Whatever goes wrong here, the job simply runs.
package cache

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/build/remote"
	"github.com/gdriver/gdriver/jobs"
)

// Cache is one process's use of a store. Its methods may be called at once.
type Cache struct {
	// Dir is the folder that the user chose, and Limit its size in bytes.
	Dir   string
	Limit int64

	// store has the counts, and the results only if isLocal.
	store   *store.Store
	isLocal bool
	servers *remote.Client
	digests footprint.Digests
	files   files

	counting sync.Mutex
	counts   store.Counts
}

// serverShelf has what is known of the servers, and no results.
const serverShelf = "servers"

// FromEnvironment returns the cache and the servers that the variables ask for, or nil if
// there are none. It touches no file.
func FromEnvironment(getenv variable.Getenv) *Cache {
	isLocal := variable.Cache.Get(getenv) != ""
	hasServer := variable.NamesServer(getenv)
	if !isLocal && !hasServer {
		return nil
	}
	dir, err := folder(getenv)
	if err != nil && !hasServer {
		return nil
	} else if err != nil {
		// A user without a home can still use the servers.
		dir, isLocal = filepath.Join(os.TempDir(), "gdriver-"+strconv.Itoa(os.Getuid())), false
	}
	return open(getenv, dir, isLocal)
}

// Configured is FromEnvironment, but stands the user's own cache in for one that is off.
func Configured(getenv variable.Getenv) (*Cache, error) {
	dir, err := folder(getenv)
	if err != nil {
		return nil, err
	}
	return open(getenv, dir, true), nil
}

func folder(getenv variable.Getenv) (string, error) {
	if dir := variable.Cache.Get(getenv); dir != "" && dir != variable.UsualCache {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "gdriver"), err
}

func open(getenv variable.Getenv, dir string, isLocal bool) *Cache {
	c := &Cache{Dir: dir, Limit: variable.CacheSize.Get(getenv), isLocal: isLocal, counts: store.Counts{}}
	c.store, c.files.digests = store.New(dir, c.Limit), &c.digests
	c.servers = remote.New(getenv, c.store.Shelf(serverShelf))
	return c
}

// RemoteJobs is the most jobs that may be away at once. A nil cache sends none.
func (c *Cache) RemoteJobs() int {
	if c == nil || c.servers.Engine == nil {
		return 0
	}
	return c.servers.Engine.Jobs()
}

// Runner passes on what it cannot answer.
type Runner struct {
	Cache *Cache
	// Next must start programs from the goroutine that calls it, or they cannot be watched.
	Next jobs.Runner
	// OnHit, if set, is told of each job that did not have to run.
	OnHit func(*jobs.Job)
	// OnStay, if set, is told why a job does not go to the engine, if there is one.
	OnStay func(c jobs.Command, why error)
}

// Run implements jobs.Runner.
func (r Runner) Run(ctx context.Context, command jobs.Command) error {
	c, start := r.Cache, time.Now()
	q, refused := c.describe(command)
	if refused == nil {
		if h := q.find(ctx, r.Next); h != nil && q.restore(h) == nil {
			q.noteUse(h)
			c.countHit(command.Job.Tool, h, h.took-time.Since(start))
			if r.OnHit != nil {
				r.OnHit(command.Job)
			}
			return h.messages.changed(q.temps.expand).print(command.Stdio)
		}
	}
	// The job may write what a later one reads.
	defer c.files.forget()
	if refused != nil {
		r.noteStay(command, refused)
		c.CountRun(command.Job.Tool, refused)
		return r.Next.Run(ctx, command)
	}
	refused, err := r.runAnywhere(ctx, q)
	if ctx.Err() == nil {
		q.noteRefusal(refused)
		c.CountRun(command.Job.Tool, refused)
	}
	return err
}

// Flush waits for the uploads, warns of the servers that failed, adds to the store's counts and
// keeps it within its limit. A build ends with it. A nil cache does nothing.
func (c *Cache) Flush(ctx context.Context, stderr io.Writer) {
	if c == nil {
		return
	}
	for _, warning := range c.servers.Finish(ctx) {
		fmt.Fprintln(stderr, "gdriver: warning:", warning)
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
