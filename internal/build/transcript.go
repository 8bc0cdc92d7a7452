package build

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gdriver/gdriver/internal/base/streams"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/tool/linkinput"
	"github.com/gdriver/gdriver/jobs"
)

// Transcript keeps what the failed jobs of a build print on standard error.
type Transcript struct {
	mutex sync.Mutex
	text  []byte
}

func (t *Transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.text)
}

// kept is how much of one job's output a transcript has: this much of its start, and of its end.
const kept = 256 << 10

// excerpt is a writer of bounded size.
type excerpt []byte

func (e *excerpt) Write(text []byte) (int, error) {
	if *e = append(*e, text...); len(*e) > 3*kept {
		*e = slices.Delete(*e, kept, len(*e)-kept)
	}
	return len(text), nil
}

// overheard passes on a job's messages as they come, and keeps them if it fails.
type overheard struct {
	transcript *Transcript
	next       jobs.Runner
}

func (o overheard) Run(ctx context.Context, c jobs.Command) error {
	heard, err := overhear(ctx, o.next, c)
	if err != nil && ctx.Err() == nil {
		o.transcript.mutex.Lock()
		defer o.transcript.mutex.Unlock()
		o.transcript.text = append(append(o.transcript.text, heard...), "\n"+c.Argv[0]+": "+err.Error()+"\n"...)
	}
	return err
}

// overhear runs a command, and returns the messages that it has passed on.
func overhear(ctx context.Context, next jobs.Runner, c jobs.Command) ([]byte, error) {
	var heard excerpt
	if file, ok := c.Stderr.(*os.File); ok {
		err := runPiped(ctx, next, c, file, &heard)
		return heard, err
	}
	both := io.MultiWriter(&heard, c.Stderr)
	if c.Stdout == c.Stderr {
		c.Stdout = both
	}
	c.Stderr = both
	err := next.Run(ctx, c)
	return heard, err
}

// lingering is how long a silent pipe is read after the job, whose children may hold it for good.
const lingering = 100 * time.Millisecond

// runPiped has a pipe of its own, since os/exec gives up on a slow reader such as a pager.
func runPiped(ctx context.Context, next jobs.Runner, c jobs.Command, stderr *os.File, heard io.Writer) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	if isTerminal(stderr) {
		c.Argv = withColours(c)
	}
	if streams.AreOne(c.Stdout, stderr) {
		c.Stdout = writer // which keeps the two streams in their order
	}
	c.Stderr = writer
	var hasEnded atomic.Bool
	copied := make(chan error)
	go func() {
		_, err := io.Copy(io.MultiWriter(heard, stderr), readerFunc(func(buffer []byte) (int, error) {
			if hasEnded.Load() {
				_ = reader.SetReadDeadline(time.Now().Add(lingering))
			}
			return reader.Read(buffer)
		}))
		if !errors.Is(err, syscall.EPIPE) && !errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = io.Copy(heard, reader) // a tool goes on when it cannot write its messages
		}
		_ = reader.Close()
		copied <- err
	}()
	err = next.Run(ctx, c)
	hasEnded.Store(true)
	_, _ = writer.Close(), reader.SetReadDeadline(time.Now().Add(lingering))
	if errors.Is(<-copied, syscall.EPIPE) {
		return &jobs.ExitError{Code: ClosedPipe, Signal: sigpipe}
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }

// withColours asks a linker for the colours that it would use on the terminal itself.
func withColours(c jobs.Command) []string {
	linker := c.Argv[0]
	for _, word := range c.Argv {
		if strings.Contains(word, "color-diagnostics") {
			return c.Argv
		}
		if named, ok := strings.CutPrefix(word, "--linker-path="); ok {
			linker = named
		}
	}
	if c.Job.Tool != jobs.Linker && c.Job.Tool != jobs.LinkerWrapper || linkinput.FlavorOf(workdir.Of(c.Job.Dir), linker) < linkinput.LLD {
		return c.Argv
	}
	return append(slices.Clip(c.Argv), "--color-diagnostics")
}
