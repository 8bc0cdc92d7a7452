package remote

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// Engine runs actions.
type Engine struct {
	*service
	slots chan struct{}
	// Overdue is when a job that the engine still has is started here as well.
	Overdue time.Duration
}

const overdueFactor = 6

// Jobs is the most that the engine has at once.
func (e *Engine) Jobs() int { return cap(e.slots) }

// Reserve waits for room for one more job. It fails if the engine is left alone.
func (e *Engine) Reserve(ctx context.Context) (release func(), err error) {
	select {
	case e.slots <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if release = func() { <-e.slots }; e.IsLeftAlone() {
		release()
		return nil, ErrUnavailable
	}
	return release, nil
}

// Failure is that of a program on a worker.
type Failure struct {
	code   int64
	stderr string
}

func (f *Failure) Error() string { return "it failed on the worker" }

// Execute returns the result of a job that succeeded.
func (e *Engine) Execute(ctx context.Context, job *Packed) (protocol.Result, error) {
	reply, err := e.ask(ctx, protocol.Request{Op: protocol.Execute, Action: job.Action})
	if err == nil && reply.Result.ExitCode != 0 {
		err = &Failure{reply.Result.ExitCode, job.Localized(reply.Result.Stderr)}
	}
	return reply.Result, err
}

// Blame warns of a failure that did not happen again here. Unless it is a plain error of the
// tool, which may be that job's alone, the engine is left alone.
func (e *Engine) Blame(f *Failure) {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(f.stderr), "\n")
	cause := fmt.Errorf("a job that succeeds here ended there with status %d: %q", f.code, line[:min(len(line), longest)])
	if f.code == 1 {
		e.warn(cause.Error())
	} else {
		e.Fail(cause)
	}
}
