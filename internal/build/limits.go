package build

import (
	"os"
	"runtime"
	"strconv"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/build/slots"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/machine"
)

// mostTokens bounds what one driver asks of make.
const mostTokens = 256

// FromEnvironment returns a builder that runs as many jobs at once as make's jobserver
// and GDRIVER_JOBS allow, or without either as there are idle processors.
func FromEnvironment(find func() (machine.Machine, error)) (*Builder, error) {
	if err := variable.Check(os.Getenv); err != nil {
		return nil, err
	}
	b := &Builder{Machine: find, Slots: mostTokens, Cache: cache.FromEnvironment(os.Getenv), pool: slots.Jobserver(os.Getenv("MAKEFLAGS"))}
	if count := variable.Jobs.Get(os.Getenv); count > 0 {
		b.Slots = count
	} else if b.pool == nil {
		b.Slots, b.pool, b.byLoad = runtime.GOMAXPROCS(0), slots.Idle(), true
	}
	return b, nil
}

// limitedBy lets --offload-jobs= take the place of the load.
func (b *Builder) limitedBy(c *driver.Compilation) *Builder {
	count, err := strconv.Atoi(c.Args.Peek(opt.OffloadJobsEQ).Value())
	if err != nil || count < 1 || !b.byLoad {
		return b
	}
	limited := *b
	limited.Slots, limited.pool, limited.byLoad = count, nil, false
	return &limited
}

// widened returns a copy whose remote jobs hold none of the slots for programs.
func (b *Builder) widened() *Builder {
	wide := *b
	if away := b.Cache.RemoteJobs(); away > 0 && b.here == nil {
		wide.Slots, wide.here = b.Slots+away, slots.Fixed(b.Slots)
	}
	return &wide
}
