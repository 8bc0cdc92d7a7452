// Package parallel spreads numbered pieces of work over goroutines.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"
)

// Each calls do with each number below count, so many at once. It starts no more once ctx is cancelled.
func Each(ctx context.Context, count, slots int, do func(i int)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range max(1, min(slots, count)) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}
