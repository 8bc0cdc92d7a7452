package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// Stdio is the standard streams of a program. A nil Stdin reads as empty.
type Stdio struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Command is a job whose temporary files have their paths.
type Command struct {
	Job  *Job
	Argv []string
	Stdio
	// TempDir is the folder for temporary files. Unless the plan is a lone compile, it
	// is the plan's own and is removed with it.
	TempDir string
}

// Runner runs one command to its end.
type Runner interface {
	Run(ctx context.Context, c Command) error
}

// ExitError is the failure of a program that started.
type ExitError struct {
	Code   int
	Signal syscall.Signal // 0 unless a signal ended the program
}

func (e *ExitError) Error() string {
	if e.Signal != 0 {
		return "signal: " + e.Signal.String()
	}
	return fmt.Sprintf("exit code %d", e.Code)
}

// Processes is the Runner that starts each command as a child process.
type Processes struct{}

// stopGrace is how long a child has to end after SIGTERM before it is killed.
const stopGrace = 2 * time.Second

// Run starts the command. If the system finds the arguments too long and the
// program reads response files, it gets one.
func (Processes) Run(ctx context.Context, c Command) error {
	err := spawn(ctx, c.Argv, c.Stdio)
	if !errors.Is(err, syscall.E2BIG) || c.Job.Response == NoResponseFile {
		return err
	}
	return spawnWithResponseFile(ctx, c)
}

func spawn(ctx context.Context, argv []string, stdio Stdio) error {
	child := exec.CommandContext(ctx, argv[0], argv[1:]...)
	child.Stdin, child.Stdout, child.Stderr = stdio.Stdin, stdio.Stdout, stdio.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	child.WaitDelay = stopGrace
	err := child.Run()
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &ExitError{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return &ExitError{Code: exit.ExitCode()}
}
