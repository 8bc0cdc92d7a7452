package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// process is what a subcommand has of the outside world.
type process struct {
	jobs.Stdio
	name string // as called
	// live finds clang on first use.
	live func() (machine.Machine, error)
}

func newProcess(stdio jobs.Stdio) *process {
	return &process{Stdio: stdio, live: sync.OnceValues(func() (machine.Machine, error) { return liveMachine("") })}
}

// fail prints an error and returns the exit status for it.
func (p *process) fail(err error) int {
	_, _ = fmt.Fprintf(p.Stderr, "%s: error: %v\n", p.name, err)
	return 1
}

// liveMachine models the clang of a name or path; "" is the default one.
func liveMachine(clang string) (machine.Machine, error) {
	if os.Getenv(machine.LearningVariable) != "" {
		return nil, errors.New("gdriver was taken for the clang that it models: set GDRIVER_CLANG to a real one")
	}
	m, err := machine.Local(clang)
	if err != nil {
		return nil, err
	}
	return m, nil
}

// snapshotMachine reads a snapshot, or takes the built-in one for "sample". The user's
// response and configuration files are still found.
func snapshotMachine(name string) (machine.Machine, error) {
	if name == "sample" {
		return warnOfGaps(machine.Sample(), name, os.Stderr).WithLocalFiles(machine.Live{}), nil
	}
	data, err := machine.Live{}.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the snapshot %s: %s", name, machine.Describe(err))
	}
	snapshot, err := machine.ParseSnapshot(name, data)
	if err != nil {
		return nil, err
	}
	return warnOfGaps(snapshot, name, os.Stderr).WithLocalFiles(machine.Live{}), nil
}

// builder returns what runs jobs.
func (p *process) builder() (*build.Builder, error) { return build.FromEnvironment(p.live) }

// interruptible runs work until it ends or a signal cancels it. Once work has cleaned
// up, the signal ends the process, so that a shell or make sees what happened.
func interruptible(ctx context.Context, work func(context.Context) int) int {
	signals := make(chan os.Signal, 1)
	for _, s := range [...]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan int, 1)
	go func() { done <- work(ctx) }()
	select {
	case status := <-done:
		return status
	case s := <-signals:
		cancel()
		<-done
		if s == syscall.SIGPIPE {
			return build.ClosedPipe
		}
		signal.Reset(s)
		if self, err := os.FindProcess(os.Getpid()); err == nil {
			_ = self.Signal(s)
			time.Sleep(time.Second) // delivery is not immediate
		}
		return 1
	}
}
