// Package judge plans the cases of the corpus with a real clang and with the model, and
// compares exit status, standard output and standard error. Only the version banner, the
// "(in-process)" line and the random digits of temporary names may differ, and those names
// must still connect the same jobs.
package judge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/machine"
)

// Verdict is how a case ends.
type Verdict uint8

// The verdicts.
const (
	Same    Verdict = iota
	Refused         // gdriver failed and said "not modelled"
	Wrong
	Crashed // clang did, so there is nothing to agree with
)

const refusal = "not modelled"

func (v Verdict) String() string { return [...]string{"same", "refused", "wrong", "crashed"}[v] }

// Result is a case, and what each side printed.
type Result struct {
	Case      corpus.Case
	Want, Got Answer
}

// Verdict compares the two sides.
func (r Result) Verdict() Verdict {
	switch {
	case r.Want.status() != "0" && r.Want.status() != "1":
		return Crashed
	case r.Got == r.Want:
		return Same
	case r.Got.status() == "1" && strings.Contains(string(r.Got), refusal):
		return Refused
	}
	return Wrong
}

// Judge holds one clang against the model of it.
type Judge struct {
	// Fresh asks clang again, though its answers are kept. They do not see other
	// installations change, such as a linker that is added.
	Fresh bool
	// Gdriver is the path of a command to run. If it is "", cases are planned in this process.
	Gdriver string

	places   corpus.Places
	home     string
	answers  answerCache
	machines map[string]machine.Live // by the name that clang is called by
}

// New returns the judge for the clang in llvm/bin.
func New(llvm string) (*Judge, error) {
	tools := reftools.ToolsDir()
	j := &Judge{home: filepath.Join(tools, "judge"), machines: map[string]machine.Live{}}
	work, err := layOut(j.home)
	if err != nil {
		return nil, err
	}
	j.places = corpus.Places{
		CUDA: filepath.Join(tools, "cuda"), ROCm: filepath.Join(tools, "rocm"), OpenMP: filepath.Join(tools, "ompbc"),
		LLVM: llvm, Work: work,
	}
	for _, dir := range []string{j.places.CUDA, j.places.ROCm, j.places.OpenMP} {
		if _, err := os.Stat(dir); err != nil {
			return nil, fmt.Errorf("run scripts/install-reference-tools: %w", err)
		}
	}
	for _, name := range []string{"clang", "clang++"} {
		if j.machines[name], err = machine.Local(j.clang(name)); err != nil {
			return nil, err
		}
	}
	j.answers, err = openAnswers(filepath.Join(j.home, "answers"), j.clang("clang"), j.places)
	return j, err
}

func (j *Judge) clang(name string) string { return filepath.Join(j.places.LLVM, "bin", name) }

// Compare returns both sides' answers to each case.
func (j *Judge) Compare(ctx context.Context, cases []corpus.Case) ([]Result, error) {
	return j.each(cases, func(r *Result, command corpus.Command) (err error) {
		if r.Want, err = j.reference(ctx, r.Case, command); err == nil {
			r.Got, err = j.model(ctx, command, r.Want)
		}
		return err
	})
}

// Ask returns only clang's answers.
func (j *Judge) Ask(ctx context.Context, cases []corpus.Case) ([]Result, error) {
	return j.each(cases, func(r *Result, command corpus.Command) (err error) {
		r.Want, err = j.reference(ctx, r.Case, command)
		return err
	})
}

// Knows reports whether clang's answer to a case is kept.
func (j *Judge) Knows(c corpus.Case) bool {
	_, ok := j.answers.load(c)
	return ok
}

// each works on as many cases at once as there are processors.
func (j *Judge) each(cases []corpus.Case, fill func(*Result, corpus.Command) error) ([]Result, error) {
	results, failures := make([]Result, len(cases)), make([]error, len(cases))
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	parallel.Each(ctx, len(cases), runtime.GOMAXPROCS(0), func(i int) {
		command, err := j.command(cases[i])
		if results[i].Case = cases[i]; err == nil {
			err = fill(&results[i], command)
		}
		if failures[i] = err; err != nil {
			stop()
		}
	})
	return results, cmp.Or(failures...)
}

// command gives a case its whole environment, but for TMPDIR.
func (j *Judge) command(c corpus.Case) (corpus.Command, error) {
	command, err := c.Command(j.places)
	if err != nil {
		return command, err
	}
	if _, ok := j.machines[command.Argv[0]]; !ok {
		return command, fmt.Errorf("%s: a case runs clang or clang++", c)
	}
	command.Env = append([]string{"PATH=/usr/bin:/bin", "LC_ALL=C", "HOME=" + j.home, "PWD=" + j.places.Work}, command.Env...)
	return command, nil
}

func (j *Judge) reference(ctx context.Context, c corpus.Case, command corpus.Command) (Answer, error) {
	if answer, ok := j.answers.load(c); ok && !j.Fresh {
		return answer, nil
	}
	answer, err := j.run(ctx, j.clang(command.Argv[0]), command)
	if err != nil {
		return "", fmt.Errorf("%s: %w", c, err)
	}
	return answer, j.answers.store(c, answer)
}
