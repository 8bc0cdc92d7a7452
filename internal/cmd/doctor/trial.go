package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/inspect"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Trials builds small programs through gdriver, each in a temporary folder.
type Trials struct {
	// run starts gdriver under the name argv[0], or the program that it built.
	run      func(program string, argv []string, dir string, env []string) (output string, err error)
	self     string
	outcomes map[string]outcome
}

// NewTrials takes the path of gdriver. Trials end with the context.
func NewTrials(ctx context.Context, self string) *Trials {
	const patience = 5 * time.Minute
	return &Trials{self: self, outcomes: map[string]outcome{}, run: func(program string, argv []string, dir string, env []string) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		cmd := exec.CommandContext(ctx, program)
		cmd.Args, cmd.Dir, cmd.Env, cmd.WaitDelay = argv, dir, append(os.Environ(), env...), 5*time.Second
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it stops its jobs
		output, err := cmd.CombinedOutput()
		return string(output), err
	}}
}

// Progress is how far a trial build came.
type Progress string

// The stages. A command that has errors already is not tried.
const (
	Failed   Progress = "failed"
	Compiled Progress = "compiled"
	Linked   Progress = "linked"
	Ran      Progress = "ran"
)

type outcome struct {
	reached Progress
	// failure finishes the sentence "a small program with these flags", and output is what the tools said.
	failure, output string
	// isBeyond says that what failed is more than the command does, and flags would mend it.
	isBeyond bool
	flags    []string
}

// withTrial adds what a trial build shows.
func (e *exam) withTrial() (*exam, Progress) {
	// In another mode of the driver's, gdriver cannot tell the flags from the files.
	isOtherMode := func(f Finding) bool { return f.Check == NotModelled && strings.Contains(f.Summary, "--driver-mode") }
	if e.command.Trials == nil || slices.ContainsFunc(e.findings, Finding.isError) || slices.ContainsFunc(e.findings, isOtherMode) {
		return e, ""
	}
	result := e.try()
	if result.failure == "" {
		return e, result.reached
	}
	if !result.isBeyond {
		command := e.command
		command.output = errorsIn(result.output)
		e = examine(command)
	}
	if !slices.ContainsFunc(e.findings, Finding.isError) {
		const mostLines = 6
		lines := slices.DeleteFunc(strings.Split(errorsIn(result.output), "\n"), func(line string) bool { return line == "" || strings.HasPrefix(line, "In file included") })
		f := Finding{
			Check: TrialBuild, Severity: Error, Summary: "a small program with these flags " + result.failure, Details: lines[:min(len(lines), mostLines)],
			advice: []string{"mend what the message names"},
		}
		if result.isBeyond {
			f.Severity = Warning
		}
		if result.flags != nil {
			f.changes, f.advice = adding(result.flags...), nil
		}
		e.isHeard = true
		e.report(f)
		slices.SortStableFunc(e.findings, bySeverity)
	}
	return e, result.reached
}

// try builds with the user's own flags, even where the exam went on with simpler ones.
func (e *exam) try() outcome {
	t, trials := e.newTrial(), e.command.Trials
	key := fmt.Sprintf("%q", []any{t.argv, t.mode, t.name, t.source, t.env, t.dir})
	if _, ok := trials.outcomes[key]; !ok {
		folder, err := os.MkdirTemp("", "gdriver-doctor-")
		if err != nil {
			return outcome{reached: Failed, failure: "cannot be built here", output: err.Error()}
		}
		defer func() { _ = os.RemoveAll(folder) }()
		t.folder, _ = filepath.Abs(folder)
		result := t.run()
		result.output = strings.ReplaceAll(result.output, t.folder+"/", "")
		trials.outcomes[key] = result
	}
	return trials.outcomes[key]
}

func (t *trial) run() outcome {
	e, inputs := t.exam, []string(nil)
	if t.source != "" {
		inputs = []string{t.folder + "/" + t.name}
		if err := os.WriteFile(inputs[0], []byte(t.source), 0o600); err != nil {
			return outcome{reached: Failed, failure: "cannot be built here", output: err.Error()}
		}
	}
	if len(t.mode) > 0 {
		if output, err := t.build(inputs, t.mode, "part"); err != nil {
			return outcome{reached: Failed, failure: "does not compile", output: output}
		}
		if !t.goesOn {
			return outcome{reached: Compiled}
		}
	}
	output, err := t.build(inputs, t.libraries, "trial")
	switch {
	case err != nil && len(t.mode) > 0:
		return outcome{reached: Compiled, failure: "compiles, but does not link", output: output, isBeyond: true}
	case err != nil:
		return outcome{reached: Failed, failure: "does not build", output: output}
	case t.hasKernel:
		if images, _ := inspect.Read(t.folder + "/trial"); len(images) == 0 {
			return outcome{reached: Failed, failure: "links, but holds no device code", output: output, isBeyond: len(t.mode) > 0}
		}
	}
	if !t.runs {
		return outcome{reached: Linked}
	}
	start := func(env ...string) (string, error) {
		return e.command.Trials.run(t.folder+"/trial", []string{"trial"}, t.folder, slices.Concat(t.env, env, []string{"OMP_TARGET_OFFLOAD=mandatory"}))
	}
	if output, err = start(); err == nil {
		return outcome{reached: Ran}
	}
	result := outcome{reached: Linked, failure: "links, but does not run", output: output + err.Error(), isBeyond: len(t.mode) > 0}
	for _, library := range e.nearClang("libomptarget.so") {
		if _, err := start("LD_LIBRARY_PATH=" + path.Dir(library)); err == nil {
			result.failure, result.flags = "runs only once it is told where OpenMP's libraries are", []string{"-Wl,-rpath," + path.Dir(library)}
			result.reached, result.isBeyond = Ran, true
			break
		}
	}
	return result
}

// build runs gdriver, without the flags that would write outside the trial's folder.
func (t *trial) build(inputs, extra []string, output string) (string, error) {
	m := t.exam.command.Machine
	argv := slices.Concat(t.argv[:1], inputs, t.argv[1:], extra, []string{"-w", "-o", t.folder + "/" + output})
	for stray := t.strayArgument(argv); stray != nil; stray = t.strayArgument(argv) {
		before := len(argv)
		if _, argv = pipeline.Replace(m, argv, stray, nil); len(argv) == before {
			return stray.String() + " in " + stray.Origin + " writes files of the real build", errors.ErrUnsupported
		}
	}
	return t.exam.command.Trials.run(t.exam.command.Trials.self, argv, t.dir, slices.Concat(t.env, plainSettings(m, t.folder)))
}

// plainSettings make gdriver run each job here, with the machine's clang.
func plainSettings(m machine.Machine, tempDir string) []string {
	return []string{
		variable.Clang.Name() + "=" + m.Clang().FoundAt, variable.Hints.Name() + "=0", variable.Machine.Name() + "=", "TMPDIR=" + tempDir,
		variable.Cache.Name() + "=", variable.SharedCache.Name() + "=", variable.Remote.Name() + "=",
	}
}

// strayArgument returns one that names a file which the build would write elsewhere, or nil.
func (t *trial) strayArgument(argv []string) *options.Arg {
	p := pipeline.New(t.exam.command.Machine, argv)
	for _, a := range p.Arguments() {
		if a.Is(writesFiles...) {
			return a
		}
	}
	for _, s := range p.Steps {
		if s.Job == nil || s.Wrapper != nil {
			continue
		}
		for _, name := range append(lastingFiles(s.Job), s.Job.OutputPrefixes...) {
			for _, w := range s.Words {
				if !strings.HasPrefix(name, t.folder) && w.Reason.Arg != nil && strings.HasSuffix(strings.TrimSuffix(w.Text, "/"), strings.TrimSuffix(name, "/")) {
					return w.Reason.Arg.Root()
				}
			}
		}
	}
	return nil
}
