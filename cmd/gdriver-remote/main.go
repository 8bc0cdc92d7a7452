// Command gdriver-remote has gdriver's network code. gdriver starts it when a build needs a
// shared cache or remote execution.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] != protocol.Version {
		fmt.Fprintln(os.Stderr, `gdriver-remote is started by gdriver of the same version; see "gdriver help"`)
		os.Exit(2)
	}
	// gdriver gets these too, and then cancels what it has asked for.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	serve(bufio.NewReader(os.Stdin), &protocol.Sender{To: os.Stdout}, newServers(os.Getenv))
}

// serve answers requests until there are no more, and then cancels those that are open.
func serve(requests io.Reader, replies *protocol.Sender, s *servers) {
	var open sync.WaitGroup
	defer open.Wait()
	all, cancelAll := context.WithCancel(context.Background())
	defer cancelAll()
	cancels := map[int64]context.CancelFunc{}
	for {
		message, err := protocol.Receive(requests)
		request, malformed := protocol.DecodeRequest(message)
		if err != nil || malformed != nil {
			return
		}
		if request.Op == protocol.Cancel {
			if cancel := cancels[request.ID]; cancel != nil {
				cancel()
			}
			continue
		}
		ctx, cancel := context.WithCancel(all)
		cancels[request.ID] = cancel
		open.Go(func() {
			defer cancel()
			reply := s.answer(ctx, request)
			reply.ID = request.ID
			_ = replies.Send(reply.Encode())
		})
	}
}
