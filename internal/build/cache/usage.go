package cache

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/jobs"
)

// The names of a tool's counters. That of a refusal goes on with its text.
const (
	hitCounter     = "hits"
	missCounter    = "misses"
	savedCounter   = "nanoseconds saved"
	refusalCounter = "not cached: "

	sharedHitCounter = "shared hits"
	remoteHitCounter = "remote hits"
	remoteRunCounter = "remote runs"
	fallbackCounter  = "fallbacks"
)

func (c *Cache) count(tool jobs.Tool, name string, n int64) {
	c.counting.Lock()
	defer c.counting.Unlock()
	c.counts[store.Counter{Shelf: tool.String(), Name: name}] += n
}

func (c *Cache) countHit(tool jobs.Tool, h *hit, saved time.Duration) {
	if h.isShared() {
		c.count(tool, sharedHitCounter, 1)
	}
	c.count(tool, hitCounter, 1)
	c.count(tool, savedCounter, int64(max(saved, 0)))
}

// CountRun counts a job that ran: as a miss, or with the reason why it was not kept.
func (c *Cache) CountRun(tool jobs.Tool, refused error) {
	if refused == nil {
		c.count(tool, missCounter, 1)
	} else {
		c.count(tool, refusalCounter+refused.Error(), 1)
	}
}

// Usage is what the cache has done for one tool since it was last cleaned.
type Usage struct {
	Tool         string
	Hits, Misses int64
	// Refusals counts by reason the jobs that ran and were not kept.
	Refusals map[string]int64
	// Saved is how much longer the hits' jobs took when they ran.
	Saved time.Duration
	Size  int64
	// SharedHits are among the hits. Of the other jobs, the engine had the results of RemoteHits and
	// ran RemoteRuns; Fallbacks were meant for it and ran here.
	SharedHits, RemoteHits, RemoteRuns, Fallbacks int64
}

// Usage is sorted by tool.
func (c *Cache) Usage() ([]Usage, error) {
	byTool := map[string]*Usage{}
	of := func(tool string) *Usage {
		if byTool[tool] == nil {
			byTool[tool] = &Usage{Tool: tool, Refusals: map[string]int64{}}
		}
		return byTool[tool]
	}
	for counter, n := range c.store.Counts() {
		switch u := of(counter.Shelf); counter.Name {
		case hitCounter:
			u.Hits = n
		case missCounter:
			u.Misses = n
		case savedCounter:
			u.Saved = time.Duration(n)
		case sharedHitCounter:
			u.SharedHits = n
		case remoteHitCounter:
			u.RemoteHits = n
		case remoteRunCounter:
			u.RemoteRuns = n
		case fallbackCounter:
			u.Fallbacks = n
		default:
			if reason, ok := strings.CutPrefix(counter.Name, refusalCounter); ok {
				u.Refusals[reason] = n
			}
		}
	}
	sizes, err := c.store.Sizes()
	delete(sizes, serverShelf)
	for tool, size := range sizes {
		of(tool).Size = size
	}
	var list []Usage
	for _, tool := range slices.Sorted(maps.Keys(byTool)) {
		list = append(list, *byTool[tool])
	}
	return list, err
}
