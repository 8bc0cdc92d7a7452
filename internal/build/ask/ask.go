// Package ask puts one command line to a driver, a real one or the model, and returns what it
// said. "gdriver diff" and the project's conformance tests both judge by these answers.
package ask

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/descendants"
	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/machine"
)

// Question is a command line in its surroundings.
type Question struct {
	// Argv starts with the name that the driver is called by.
	Argv []string
	Dir  string
	// Env is the whole environment. Of two settings the later counts, and a bare name unsets.
	Env []string
}

// Answer is how a driver ended, and what it printed.
type Answer struct {
	Failed         bool
	Stdout, Stderr string
	// Crash, if set, finishes the sentence "the driver ...": it crashes, or it hangs.
	Crash string
	// Refusal, if set, says what the model does not model.
	Refusal string
	// NeedsClang says that the model leaves the answer to clang, as it does for --help.
	NeedsClang bool
}

// Hangs is the Crash of a driver that gave no answer in time.
const Hangs = "hangs"

// Program asks a real driver. The error is for one that could not be asked.
func Program(ctx context.Context, path string, q Question, patience time.Duration) (Answer, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var stdout, stderr capped
	run := exec.CommandContext(limited, path)
	run.Args, run.Dir, run.Env, run.Stdout, run.Stderr = q.Argv, hostpath.FromPlan(q.Dir), settled(q.Env), &stdout, &stderr
	run.Cancel, run.WaitDelay = func() error { return descendants.Terminate(run.Process) }, 300*time.Millisecond
	err := run.Run()
	if run.ProcessState == nil || ctx.Err() != nil {
		return Answer{}, errors.Join(err, ctx.Err())
	}
	a, ending := Answer{Failed: !run.ProcessState.Success(), Stdout: stdout.String(), Stderr: stderr.String()}, run.ProcessState.String()
	switch code := run.ProcessState.ExitCode(); {
	case code == 0:
	case limited.Err() != nil:
		a.Crash = Hangs
	case ending == "signal: interrupt", ending == "signal: terminated":
		return Answer{}, errors.New(ending) // which says nothing of the driver
	case code != 1:
		a.Crash = "crashes (" + ending + ")"
	case strings.Contains(a.Stderr, "PLEASE submit a bug report"), strings.Contains(a.Stderr, "LLVM ERROR: "):
		a.Crash = "crashes"
	}
	return a, nil
}

// capped drops what a driver that has run wild prints beyond the size of any log.
type capped struct{ strings.Builder }

func (c *capped) Write(data []byte) (int, error) {
	_, _ = c.Builder.Write(data[:min(len(data), machine.MaxFileSize-c.Len())])
	return len(data), nil
}

func settled(env []string) []string {
	kept := []string{}
	for _, setting := range env {
		if strings.Contains(setting, "=") {
			kept = append(kept, setting)
		} else {
			kept = slices.DeleteFunc(kept, func(earlier string) bool { return strings.HasPrefix(earlier, setting+"=") })
		}
	}
	return kept
}

// Model asks the planner.
func Model(m machine.Machine, argv []string) (a Answer) {
	defer func() {
		if cause := recover(); cause != nil {
			a = Answer{Failed: true, Crash: fmt.Sprintf("crashes (%v)", cause)}
		}
	}()
	c := driver.Plan(m, argv)
	var stdout, stderr strings.Builder
	_ = c.Print(&stdout, &stderr)
	a = Answer{Failed: c.Failed(), Stdout: stdout.String(), Stderr: stderr.String(), NeedsClang: c.Intent == driver.AskClang}
	if c.Intent == driver.NotModelled {
		a.Refusal = c.Diagnostics[0].Text
	}
	return a
}

// Piped returns the machine that a program sees which has no terminal, and whose environment is
// changed as that of a Question. With isWhole it has no other variables.
func Piped(m machine.Machine, env []string, isWhole bool) machine.Machine {
	return piped{m, env, isWhole}
}

type piped struct {
	machine.Machine
	env     []string
	isWhole bool
}

func (piped) Terminal() machine.Terminal { return machine.Terminal{} }

func (p piped) LookupEnv(name string) (string, bool) {
	for _, setting := range slices.Backward(p.env) {
		if given, value, isSet := strings.Cut(setting, "="); given == name {
			return value, isSet
		}
	}
	if p.isWhole {
		return "", false
	}
	return p.Machine.LookupEnv(name)
}
