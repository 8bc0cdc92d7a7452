package harness

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// session is one run of one script.
type session struct {
	*Suite
	script *script
	work   string
	// stub is nil on the live machine.
	stub *stub.Stub
	// lines are the script's commands as they run.
	lines []line
	// plan is what the last driver command printed.
	plan *plan
	// awaitsRefusal is set before a command of which the script checks that it is not modelled.
	awaitsRefusal, isRefused bool
	// updates are the golden files that plan has written, if the session records.
	records bool
	updates []txtar.File
	// explained is set by a failure whose message needs no log beside it.
	explained bool
}

// Run runs one script.
func (s *Suite) Run(path string) Result {
	start := time.Now()
	result, err := s.run(path)
	if err != nil {
		result = Result{Outcome: Failed, Message: err.Error() + "\n"}
	}
	result.Duration = time.Since(start)
	return result
}

func (s *Suite) run(path string) (Result, error) {
	script, err := readScript(path)
	if err != nil {
		return Result{}, err
	}
	result, recorded, err := s.play(script, s.config.Update)
	if err != nil || result.Outcome != Passed || !script.update(recorded) {
		return result, err
	}
	// Two checks may share a golden file, or the output may differ in every run.
	if result, _, err = s.play(script, false); err != nil || result.Outcome == Failed {
		result.Message += indent("The script was not updated, as it fails with what was recorded.")
		return result, err
	}
	return Result{Outcome: Updated}, script.save()
}

// play runs a script once, and returns its files as cmp and plan have left them.
// testscript gets a copy, so that it sees plain line ends and never writes the original.
func (s *Suite) play(script *script, records bool) (Result, []txtar.File, error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return Result{}, nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // Close tries again
	prepared := filepath.Join(dir, "work.txtar")
	run := &session{Suite: s, script: script, records: records}
	if run.lines, err = script.unfold(func(name string) bool { return s.config.Cmds[name] != nil }); err != nil {
		return Result{}, nil, err
	} else if err := os.WriteFile(prepared, script.prepared(run.lines), 0o666); err != nil {
		return Result{}, nil, err
	}
	var report reporter
	if report.run(run.params(prepared)); report.Outcome == Failed {
		if report.Message = run.explain(report.log, prepared); run.isRefused {
			report.Outcome = NotModelled
		}
	}
	if !records {
		return report.Result, nil, nil
	}
	after, err := txtar.ParseFile(prepared)
	if err != nil {
		return Result{}, nil, err
	}
	return report.Result, append(after.Files, run.updates...), nil
}

var testingReady sync.Once

func (s *session) params(prepared string) testscript.Params {
	// The conditions [short] and [net] panic unless the testing package is set up.
	testingReady.Do(func() {
		if testing.Init(); !flag.Parsed() {
			_ = flag.CommandLine.Parse(nil)
		}
	})
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"clang":   func(ts *testscript.TestScript, neg bool, args []string) { s.drive(ts, neg, "clang", args) },
		"clang++": func(ts *testscript.TestScript, neg bool, args []string) { s.drive(ts, neg, "clang++", args) },
		"driver":  s.cmdDriver, "machine": s.cmdMachine, "stub": s.cmdStub,
		"job": s.cmdJob, "jobs": s.cmdJobs, "tools": s.cmdTools, "plan": s.cmdPlan,
		awaitRefusal: func(*testscript.TestScript, bool, []string) { s.awaitsRefusal = true },
	}
	maps.Copy(commands, s.config.Cmds)
	return testscript.Params{
		Files: []string{prepared}, WorkdirRoot: filepath.Dir(prepared), Cmds: commands, Setup: s.setup,
		Condition: s.condition, UpdateScripts: s.records, Deadline: time.Now().Add(s.config.Timeout),
	}
}

func (s *session) setup(env *testscript.Env) error {
	s.work = env.WorkDir
	env.Setenv("LC_ALL", "C")
	// On Windows, testscript has other names for these.
	env.Setenv("HOME", "/no-home")
	env.Setenv("TMPDIR", s.work+"/.tmp")
	// Nothing can be built on Windows, where links are a privilege.
	if strings.Contains(string(s.script.archive.Comment), "exec") && runtime.GOOS != "windows" {
		if err := s.offerPrograms(env); err != nil {
			return err
		}
	}
	if s.config.Setup != nil {
		return s.config.Setup(env)
	}
	return nil
}

// condition adds [gdriver], and [clang:RANGE] for the release that is run or modelled.
func (s *session) condition(name string) (bool, error) {
	if name == "gdriver" {
		return s.config.Driver == "", nil
	}
	if text, ok := strings.CutPrefix(name, "clang:"); ok {
		if s.config.Driver == "" && s.config.Release != 0 {
			return release.Holds(text, s.config.Release) // which spares asking a clang
		}
		clang, err := s.clang()
		if err != nil {
			return false, err
		}
		return release.Holds(text, clang.Major())
	}
	if s.config.Condition != nil {
		return s.config.Condition(name)
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

// explain makes a short report of testscript's log: the line that failed, why, and
// unless that says it all, the start of the last output.
func (s *session) explain(log, prepared string) string {
	log, failure, found := strings.Cut(log, "FAIL: "+prepared+":")
	if !found {
		return s.script.path + ": " + log
	}
	number, cause, _ := strings.Cut(failure, ": ")
	at, _ := strconv.Atoi(number)
	if at < 1 || at > len(s.lines) {
		return s.script.path + ": " + cause
	}
	l := s.lines[at-1]
	report := fmt.Sprintf("%s:%d: %s\n%s%s", s.script.path, l.number, strings.TrimSpace(l.text), indent(l.round), indent(cause))
	if s.explained {
		return report
	}
	return report + indent(clip(lastOutput(log)))
}

// lastOutput returns what the last command that printed anything has put in the log.
func lastOutput(log string) string {
	commands := strings.Split(log, "\n> ")
	for i := len(commands) - 1; i > 0; i-- {
		if _, output, _ := strings.Cut(commands[i], "\n"); strings.TrimSpace(output) != "" {
			return output
		}
	}
	return ""
}

func indent(text string) string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	return "    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}

func clip(text string) string {
	const mostLines, mostColumns = 40, 200
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], fmt.Sprintf("... and %d more lines", len(lines)-mostLines))
	}
	for i, line := range lines {
		if len(line) > mostColumns {
			lines[i] = strings.ToValidUTF8(line[:mostColumns], "") + " ..."
		}
	}
	return strings.Join(lines, "\n")
}

// fail ends the script with a message that is complete.
func (s *session) fail(ts *testscript.TestScript, format string, args ...any) {
	s.explained = true
	ts.Fatalf(format, args...)
}

// reporter is the testscript.T of one script.
type reporter struct {
	Result
	log string
}

// run waits for a goroutine, because a T ends a script by ending its goroutine.
func (r *reporter) run(params testscript.Params) {
	var done sync.WaitGroup
	done.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				r.Outcome, r.log = Failed, fmt.Sprintln("a command panicked:", cause)
			}
		}()
		testscript.RunT(r, params)
	})
	done.Wait()
}

func (r *reporter) Skip(args ...any) {
	r.Outcome, r.Message = Skipped, fmt.Sprint(args...)
	runtime.Goexit()
}

func (r *reporter) Fatal(args ...any) {
	r.Log(args...)
	r.FailNow()
}

func (r *reporter) FailNow() {
	r.Outcome = Failed
	runtime.Goexit()
}

func (r *reporter) Log(args ...any)                    { r.log += fmt.Sprintln(args...) }
func (r *reporter) Run(_ string, f func(testscript.T)) { f(r) }
func (*reporter) Parallel()                            {}
func (*reporter) Verbose() bool                        { return false }
