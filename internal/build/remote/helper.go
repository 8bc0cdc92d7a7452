package remote

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// Program has the network code, which would slow every start of gdriver.
const Program = "gdriver-remote"

var (
	errNoHelper = errors.New(Program + ` is neither beside gdriver nor on PATH; "go install ./cmd/..." installs both`)
	errEnded    = errors.New(Program + " has ended, or is of another version than gdriver")
)

// helper is a running gdriver-remote.
type helper struct {
	process *exec.Cmd
	input   io.Closer
	sender  protocol.Sender
	ended   chan struct{}

	mutex   sync.Mutex
	lastID  int64
	waiting map[int64]chan protocol.Reply
}

func startHelper(env []string) (*helper, error) {
	self, _ := os.Executable()
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), Program))
	if err != nil {
		if path, err = exec.LookPath(Program); err != nil {
			return nil, errNoHelper
		}
	}
	h := &helper{process: exec.CommandContext(context.Background(), path, protocol.Version), ended: make(chan struct{}), waiting: map[int64]chan protocol.Reply{}}
	h.process.Env = append(os.Environ(), env...)
	input, inputErr := h.process.StdinPipe()
	output, outputErr := h.process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	} else if err := h.process.Start(); err != nil {
		return nil, err
	}
	h.input, h.sender.To = input, input
	go h.listen(bufio.NewReader(output))
	return h, nil
}

func (h *helper) listen(output io.Reader) {
	defer close(h.ended)
	for {
		message, err := protocol.Receive(output)
		reply, malformed := protocol.DecodeReply(message)
		if err != nil || malformed != nil {
			return
		}
		h.mutex.Lock()
		if waiter := h.waiting[reply.ID]; waiter != nil {
			waiter <- reply
		}
		delete(h.waiting, reply.ID)
		h.mutex.Unlock()
	}
}

// ask waits as long as the helper does, which bounds each wait for a server.
func (h *helper) ask(ctx context.Context, request protocol.Request) (protocol.Reply, error) {
	replied := make(chan protocol.Reply, 1)
	h.mutex.Lock()
	h.lastID++
	request.ID, h.waiting[h.lastID] = h.lastID, replied
	h.mutex.Unlock()
	if h.sender.Send(request.Encode()) != nil {
		return protocol.Reply{}, errEnded
	}
	select {
	case reply := <-replied:
		return reply, nil
	case <-h.ended:
		return protocol.Reply{}, errEnded
	case <-ctx.Done():
		_ = h.sender.Send((&protocol.Request{ID: request.ID, Op: protocol.Cancel}).Encode())
		return protocol.Reply{}, ctx.Err()
	}
}

// lastWords is how long the helper has to tell an engine of what was cancelled.
const lastWords = 400 * time.Millisecond

func (h *helper) stop() {
	_ = h.input.Close()
	select {
	case <-h.ended:
	case <-time.After(lastWords):
	}
	_ = h.process.Process.Kill()
	_ = h.process.Wait()
}
