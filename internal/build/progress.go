package build

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/gdriver/gdriver/jobs"
)

// A short build shows no progress line.
const progressAfter = 2 * time.Second

// progress keeps a line such as "[3/9] cc1 sm_80" at the foot of a terminal. It is the
// Runner and the Stderr of the jobs, so that it can make way for what they print.
type progress struct {
	runner   jobs.Runner
	terminal io.Writer
	total    int

	mutex           sync.Mutex
	ended           int
	latest          string
	due, shown      bool
	midLine, linker bool
}

// isTerminal holds if a line on w can be redrawn.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// start shows the line after a delay. stop removes it for good.
func (p *progress) start(delay time.Duration) (stop func()) {
	stopped := false
	timer := time.AfterFunc(delay, func() { p.update(func() { p.due = !stopped }) })
	return func() {
		timer.Stop()
		p.update(func() { p.due, stopped = false, true })
	}
}

// update makes a change while the line is off the screen.
func (p *progress) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.shown {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
	}
	change()
	if p.shown = p.due && !p.midLine && !p.linker; p.shown {
		_, _ = fmt.Fprintf(p.terminal, "[%d/%d] %s", p.ended, p.total, p.latest)
	}
}

func (p *progress) Write(text []byte) (n int, err error) {
	if len(text) > 0 {
		p.update(func() {
			n, err = p.terminal.Write(text)
			p.midLine = text[len(text)-1] != '\n'
		})
	}
	return n, err
}

// Run gives a linker the terminal itself, from which it decides about colours.
func (p *progress) Run(ctx context.Context, c jobs.Command) error {
	direct := c.Stderr == io.Writer(p) && (c.Job.Tool == jobs.Linker || c.Job.Tool == jobs.LinkerWrapper)
	if direct {
		c.Stderr = p.terminal
	}
	p.update(func() { p.latest, p.linker = strings.TrimSpace(c.Job.Tool.String()+" "+c.Job.Arch), p.linker || direct })
	defer p.update(func() { p.ended, p.linker = p.ended+1, p.linker && !direct })
	return p.runner.Run(ctx, c)
}
