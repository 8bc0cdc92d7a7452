package jobs

import (
	"bytes"
	"cmp"
	"errors"
	"syscall"

	"github.com/gdriver/gdriver/internal/base/streams"
)

// orderedOutput makes a parallel run read like a serial one.
type orderedOutput struct {
	to   Stdio
	held []heldOutput // nil when jobs write straight through
	next int
	// merged keeps a job's two streams in their order, because they lead to one place.
	merged bool
}

type heldOutput struct{ stdout, stderr bytes.Buffer }

func newOrderedOutput(to Stdio, jobs int, hold bool) *orderedOutput {
	o := &orderedOutput{to: to}
	if hold {
		o.held, o.merged = make([]heldOutput, jobs), jobs > 1 && streams.AreOne(to.Stdout, to.Stderr)
	}
	return o
}

// streams returns where job i writes. The job whose turn it is need not wait.
func (o *orderedOutput) streams(i int) Stdio {
	if o.held == nil || i == o.next {
		return o.to
	}
	if o.merged {
		return Stdio{Stdin: o.to.Stdin, Stdout: &o.held[i].stderr, Stderr: &o.held[i].stderr}
	}
	return Stdio{Stdin: o.to.Stdin, Stdout: &o.held[i].stdout, Stderr: &o.held[i].stderr}
}

// release ends the turn of job i, which follows that of the job before it. Its error is
// the one that the job would have met, had it written its output itself.
func (o *orderedOutput) release(i int, show bool) error {
	if o.held == nil {
		return nil
	}
	var err error
	if show {
		_, stderrErr := o.held[i].stderr.WriteTo(o.to.Stderr)
		_, stdoutErr := o.held[i].stdout.WriteTo(o.to.Stdout)
		err = cmp.Or(stderrErr, stdoutErr)
	}
	o.held[i], o.next = heldOutput{}, i+1
	if errors.Is(err, syscall.EPIPE) {
		return endedBy(sigPIPE)
	}
	return err
}
