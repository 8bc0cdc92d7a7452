package cache

import (
	"errors"
	"io"
	"strings"
	"syscall"

	"github.com/gdriver/gdriver/internal/base/streams"
	"github.com/gdriver/gdriver/jobs"
)

// messages are what a job printed.
type messages struct {
	stdout, stderr string
	// areMerged says that stderr has both streams, in their order, as they led to one place.
	areMerged bool
}

// capture returns streams that stand in for the given ones, and a function that returns what they got.
func capture(stdio jobs.Stdio) (jobs.Stdio, func() messages) {
	var stdout, stderr strings.Builder
	areMerged := streams.AreOne(stdio.Stdout, stdio.Stderr)
	if stdio.Stdout, stdio.Stderr = &stdout, &stderr; areMerged {
		stdio.Stdout = &stderr
	}
	return stdio, func() messages { return messages{stdout.String(), stderr.String(), areMerged && stderr.Len() > 0} }
}

// suit reports whether printing the messages gives what the job would have printed there.
func (m messages) suit(stdio jobs.Stdio) bool {
	if !m.areMerged && (m.stdout == "" || m.stderr == "") {
		return true
	}
	return m.areMerged == streams.AreOne(stdio.Stdout, stdio.Stderr)
}

func (m messages) changed(change func(string) string) messages {
	return messages{change(m.stdout), change(m.stderr), m.areMerged}
}

// print returns the error that the job would have met.
func (m messages) print(stdio jobs.Stdio) (err error) {
	if m.stderr != "" {
		if _, err = io.WriteString(stdio.Stderr, m.stderr); !errors.Is(err, syscall.EPIPE) {
			err = nil // a tool goes on when it cannot write its messages
		}
	}
	if m.stdout != "" && err == nil {
		_, err = io.WriteString(stdio.Stdout, m.stdout)
	}
	if errors.Is(err, syscall.EPIPE) {
		const sigpipe = 13
		return &jobs.ExitError{Code: 128 + sigpipe, Signal: sigpipe}
	}
	return err
}
