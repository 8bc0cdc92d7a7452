// Playground builds gdriver's planner as WebAssembly, and serves its page on loopback or writes
// it as a static site. Run it in a clone: go run ./cmd/playground [-port N] [-o DIR].
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"

	"github.com/gdriver/gdriver/internal/cmd/playground/site"
)

func main() {
	dir := flag.String("o", "", "write the site to this `folder`, in place of serving it")
	port := flag.Int("port", 0, "serve on this `port` of loopback (default: 8642, or else any that is free)")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*dir, *port); err != nil {
		fmt.Fprintln(os.Stderr, "playground: error:", err)
		os.Exit(1)
	}
}

func run(dir string, port int) error {
	fmt.Fprintln(os.Stderr, "Building the planner as WebAssembly...")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	files, err := site.Build(ctx)
	if stop(); err != nil {
		return err
	} else if dir != "" {
		return files.Write(dir)
	}
	listener, err := listen(port)
	if err != nil {
		return err
	}
	fmt.Printf("The playground is at http://%s/ until Ctrl-C.\n", listener.Addr())
	return http.Serve(listener, files.Handler())
}

// usualPort keeps links working from one run to the next.
const usualPort = 8642

func listen(port int) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", cmp.Or(port, usualPort)))
	if err != nil && port == 0 {
		return net.Listen("tcp", "127.0.0.1:0")
	}
	return listener, err
}
