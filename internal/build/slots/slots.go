// Package slots decides when one more program may start: when make has a token for
// it, or else when a processor is idle. It knows nothing of jobs.
package slots

import (
	"context"
	"sync"
	"time"
)

// supply has room for programs beyond the first.
type supply interface {
	// take does not wait. held counts the extra programs that run already.
	take(held int) (giveBack func(), ok bool)
}

// Pool hands out slots. One is the process's own, so work always goes on.
type Pool struct {
	own    chan struct{}
	supply func() supply

	mutex sync.Mutex
	held  int
}

// Neither make's pipe nor the load can be waited for along with the own slot.
const pollEvery = 5 * time.Millisecond

func newPool(s func() supply) *Pool {
	return &Pool{own: make(chan struct{}, 1), supply: sync.OnceValue(s)}
}

// Idle returns a pool that fills the processors which nothing else is using.
func Idle() *Pool { return newPool(func() supply { return newLoad("/") }) }

// Fixed returns a pool of so many slots.
func Fixed(count int) *Pool { return newPool(func() supply { return fixed(count) }) }

type fixed int

func (f fixed) take(held int) (func(), bool) { return func() {}, held+1 < int(f) }

// Acquire waits for a slot. The caller must release it.
func (p *Pool) Acquire(ctx context.Context) (release func(), err error) {
	releaseOwn := func() { <-p.own }
	select {
	case p.own <- struct{}{}:
		return releaseOwn, nil
	default:
	}
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		if release, ok := p.takeExtra(); ok {
			return release, nil
		}
		select {
		case p.own <- struct{}{}:
			return releaseOwn, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-poll.C:
		}
	}
}

func (p *Pool) takeExtra() (release func(), ok bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	giveBack, ok := p.supply().take(p.held)
	if !ok {
		return nil, false
	}
	p.held++
	return func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.held--
		giveBack()
	}, true
}
