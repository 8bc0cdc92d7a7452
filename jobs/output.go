package jobs

import "bytes"

// orderedOutput makes a parallel run read like a serial one.
type orderedOutput struct {
	to   Stdio
	held []heldOutput // nil when jobs write straight through
	next int
}

type heldOutput struct {
	stdout, stderr bytes.Buffer
	ended          bool
}

func newOrderedOutput(to Stdio, jobs int, hold bool) *orderedOutput {
	o := &orderedOutput{to: to}
	if hold {
		o.held = make([]heldOutput, jobs)
	}
	return o
}

// streams returns where job i writes. The job whose turn it is need not wait.
func (o *orderedOutput) streams(i int) Stdio {
	if o.held == nil || i == o.next {
		return o.to
	}
	return Stdio{Stdin: o.to.Stdin, Stdout: &o.held[i].stdout, Stderr: &o.held[i].stderr}
}

// release marks job i as ended and writes out all that is now due.
func (o *orderedOutput) release(i int) {
	if o.held == nil {
		return
	}
	o.held[i].ended = true
	for ; o.next < len(o.held) && o.held[o.next].ended; o.next++ {
		due := &o.held[o.next]
		_, _ = due.stderr.WriteTo(o.to.Stderr)
		_, _ = due.stdout.WriteTo(o.to.Stdout)
		*due = heldOutput{}
	}
}
