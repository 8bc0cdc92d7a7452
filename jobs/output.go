package jobs

import "bytes"

// orderedOutput makes a parallel run read like a serial one.
type orderedOutput struct {
	to   Stdio
	held []heldOutput // nil when jobs write straight through
	next int
}

type heldOutput struct{ stdout, stderr bytes.Buffer }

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

// release ends the turn of job i, which follows that of the job before it.
func (o *orderedOutput) release(i int, show bool) {
	if o.held == nil {
		return
	}
	if show {
		_, _ = o.held[i].stderr.WriteTo(o.to.Stderr)
		_, _ = o.held[i].stdout.WriteTo(o.to.Stdout)
	}
	o.held[i], o.next = heldOutput{}, i+1
}
