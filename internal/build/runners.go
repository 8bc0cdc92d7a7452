package build

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/build/slots"
	"github.com/gdriver/gdriver/internal/format/depfile"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper"
)

// runner returns the chain that every command goes down, those within a linker wrapper
// too. It is put together from its end.
func (b *Builder) runner() jobs.Runner {
	next := b.programs()
	if b.Cache != nil {
		cached := cache.Runner{Cache: b.Cache, Next: next}
		if b.Observer != nil {
			cached.OnHit = b.Observer.Hit
		}
		if b.isVerbose {
			cached.OnStay = noteStay
		}
		next = cached
	}
	next = tidied{builtIn{b, next}}
	if b.Observer != nil {
		next = observed{b.Observer, next}
	}
	return next
}

// programs returns the end of the chain, which starts a program once there is room for it.
func (b *Builder) programs() jobs.Runner {
	next := b.Programs
	if next == nil {
		next = jobs.Processes{}
	}
	if b.pool != nil {
		next = slotted{b.pool, next}
	}
	if b.here != nil {
		next = slotted{b.here, next}
	}
	return next
}

func noteStay(c jobs.Command, why error) {
	fmt.Fprintf(c.Stderr, "gdriver: note: %s runs here, as %v\n", strings.TrimSpace(c.Job.Tool.String()+" "+c.Job.Arch), why)
}

// Observer watches a build. Calls may overlap, and the files they name still exist.
type Observer interface {
	// Ran is told of every command, those within a linker wrapper too.
	// said is what the command printed on standard error.
	Ran(c jobs.Command, start time.Time, said []byte, err error)
	// Hit is told before either of a job that the cache has answered.
	Hit(job *jobs.Job)
	// Wrapped is told of each step of the wrapper that a job runs.
	Wrapped(wrapper *jobs.Job, step linkwrapper.Step)
}

type observed struct {
	observer Observer
	next     jobs.Runner
}

func (o observed) Run(ctx context.Context, c jobs.Command) error {
	start := time.Now()
	said, err := overhear(ctx, o.next, c)
	o.observer.Ran(c, start, said, err)
	return err
}

// tidied leaves no dependency file that would mislead a build system.
type tidied struct{ next jobs.Runner }

func (t tidied) Run(ctx context.Context, c jobs.Command) error {
	err := t.next.Run(ctx, c)
	if err != nil && c.Job.Tool == jobs.Compiler {
		removeCutDependencyFile(c.Job)
	}
	if c.Job.Tool != jobs.Linker && c.Job.Tool != jobs.LinkerWrapper {
		return err
	}
	dependencies := dependencyFile(c.Job)
	if err != nil {
		removeRegular(dependencies) // with the output that it describes
		return err
	}
	return reported(c, depfile.DropTemporaries(dependencies, c.TempDir))
}

// slotted holds a command back until the pool has room for it.
type slotted struct {
	pool *slots.Pool
	next jobs.Runner
}

func (s slotted) Run(ctx context.Context, c jobs.Command) error {
	release, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	return s.next.Run(ctx, c)
}

// withToolkit hands --cuda-path to a linker wrapper that the plan leaves without it.
type withToolkit struct {
	path string
	next jobs.Runner
}

func (w withToolkit) Run(ctx context.Context, c jobs.Command) error {
	const option = "--cuda-path="
	if w.path != "" && c.Job.Tool == jobs.LinkerWrapper && !slices.ContainsFunc(c.Argv, func(word string) bool { return strings.HasPrefix(word, option) }) {
		c.Argv = slices.Insert(slices.Clone(c.Argv), 1, option+w.path)
	}
	return w.next.Run(ctx, c)
}
