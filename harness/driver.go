package harness

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/internal/plan/coverage"
	"github.com/gdriver/gdriver/machine"
)

// output is what a driver printed.
type output struct {
	stdout, stderr string
	failed         bool
	// refusal, if set, is what gdriver does not model.
	refusal string
	// steps gives the commands within gdriver's own linker wrapper.
	steps func() ([][]string, error)
}

func (s *session) cmdDriver(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) == 0 || strings.Contains(args[0], "/") || !driver.IsCompilerName(args[0]) {
		s.fail(ts, "usage: driver NAME ARGS, with a name such as aarch64-linux-gnu-clang++")
	}
	s.drive(ts, neg, args[0], args[1:])
}

// drive runs the driver under test by a name, and leaves its normalised output behind.
func (s *session) drive(ts *testscript.TestScript, neg bool, name string, args []string) {
	clang, err := s.clang()
	ts.Check(err)
	if _, err := s.live(); s.stub == nil && err != nil {
		s.cmdMachine(ts, false, []string{"sample"})
	}
	awaitsRefusal := s.awaitsRefusal
	s.awaitsRefusal = false
	out := s.ask(ts, clang, name, args)
	switch s.publish(ts, clang, out, slices.Contains(args, "-###")); {
	case out.refusal != "" && !awaitsRefusal:
		s.refuse(ts, out.refusal)
	case out.failed && !neg:
		ts.Fatalf("%s failed; put ! in front if it should", name)
	case !out.failed && neg:
		ts.Fatalf("%s succeeded, and should have failed", name)
	}
}

func (s *session) refuse(ts *testscript.TestScript, what string) {
	s.isRefused = true
	s.fail(ts, "%s", what)
}

func (s *session) ask(ts *testscript.TestScript, clang *machine.Clang, name string, args []string) output {
	if len(args) > 0 && strings.HasPrefix(args[0], "-cc1") {
		return s.frontend(ts, clang, name, args)
	} else if s.stub != nil {
		args = append([]string{"--sysroot=" + s.stub.Root}, args...)
	}
	if s.config.Driver == "" {
		return s.model(ts, clang, name, args)
	}
	return s.real(ts, clang, name, args)
}

// frontend runs the real clang, as gdriver itself would. A stub machine has no part in that.
func (s *session) frontend(ts *testscript.TestScript, modelled *machine.Clang, name string, args []string) output {
	clang, err := s.live()
	if err != nil || clang.StandIn() != nil {
		s.refuse(ts, fmt.Sprintf("not modelled: %s, which needs clang %d to be installed", args[0], modelled.Major()))
	}
	return s.execute(ts, clang.Path, name, args)
}

// clang returns the settings of the clang that is run or modelled.
func (s *session) clang() (*machine.Clang, error) {
	if s.stub != nil && s.config.Driver == "" {
		return s.asRelease(s.stub.Snapshot), nil
	}
	clang, err := s.live()
	if errors.Is(err, machine.ErrNoClang) {
		return s.asRelease(machine.Sample()), nil
	}
	return clang, err
}

// asRelease leaves the clang of a stub in its place, as a real one of another release is
// put there too: a script may name the files around it.
func (s *Suite) asRelease(snapshot *machine.Snapshot) *machine.Clang {
	type ofOurOwn struct{ machine.Machine }
	return machine.AsRelease(ofOurOwn{snapshot}, s.config.Release).Clang()
}

// model plans in this process. Only a real build needs the command.
func (s *session) model(ts *testscript.TestScript, clang *machine.Clang, name string, args []string) output {
	var m machine.Machine = scriptMachine{machine.Live{Compiler: clang, Dir: ts.MkAbs(".")}, ts, s}
	if s.stub != nil {
		m = s.stub.Mount(m, *clang)
	}
	if r, ok := ts.Value(release.Key{}).(*release.Release); ok {
		m = changes.With(m, r)
	}
	argv := []string{name}
	for _, arg := range args {
		argv = append(argv, s.inPlan(arg))
	}
	if observe, ok := ts.Value(coverage.Key{}).(coverage.Observer); ok {
		observe(m, argv)
	}
	c := driver.Plan(m, argv)
	if c.Intent == driver.AskClang || c.Intent == driver.Build && len(c.Plan.Jobs) > 0 {
		if s.stub != nil {
			s.fail(ts, "nothing can run on a stub machine: add '-###' to see the plan")
		}
		ts.Check(build.CanRun(m))
		gdriver, err := s.gdriver()
		ts.Check(err)
		ts.Setenv("GDRIVER_CLANG", clang.FoundAt)
		ts.Setenv("GDRIVER_STRICT", "1")
		out := s.execute(ts, gdriver, name, args)
		// A device link is planned only when it is reached.
		if _, what, found := strings.Cut(out.stderr, "error: not modelled: "); found && out.failed {
			out.refusal, _, _ = strings.Cut("not modelled: "+what, "\n")
		}
		return out
	}
	var stdout, stderr strings.Builder
	ts.Check(c.Print(&stdout, &stderr))
	out := output{stdout: stdout.String(), stderr: stderr.String(), failed: c.Failed(), steps: func() ([][]string, error) { return foreseenSteps(m, argv) }}
	if c.Intent == driver.NotModelled {
		out.refusal = c.Diagnostics[0].Text
	}
	return out
}

// inPlan gives $WORK in a text the path that a plan has for it, which differs on Windows.
func (s *session) inPlan(text string) string {
	return strings.ReplaceAll(text, s.work, hostpath.ToPlan(s.work))
}

func (s *Suite) gdriver() (string, error) {
	path, err := exec.LookPath(cmp.Or(s.config.Gdriver, "gdriver"))
	if err != nil {
		return "", errors.New("a real build needs the gdriver command: set Config.Gdriver, or put it on PATH")
	}
	return filepath.Abs(path)
}

func (s *session) real(ts *testscript.TestScript, clang *machine.Clang, name string, args []string) output {
	program := clang.Path
	if s.stub != nil {
		installed, setting, err := s.stub.Install(clang, ts.Getenv("PATH"))
		ts.Check(err)
		program = installed
		setenv(ts, setting)
	}
	if !stub.IsWrapped(clang) {
		return s.execute(ts, program, name, args)
	}
	// A wrapper starts clang by a name of its own choosing.
	implied := progname.Parse(name)
	if implied.Mode != "" {
		args = slices.Insert(slices.Clone(args), 0, "--driver-mode="+implied.Mode)
	}
	if triple.Parse(implied.Target).Arch != triple.UnknownArch {
		args = slices.Insert(slices.Clone(args), 0, "-target", implied.Target)
	}
	out := s.start(ts, clang.FoundAt, args)
	out.stderr = regexp.MustCompile(`(?m)^\S*clang\S*(: (error|warning|note): )`).ReplaceAllString(out.stderr, name+"$1")
	return out
}

// execute runs a program by another name. A link beside it is preferred, as older
// clangs take the link's folder for their installation.
func (s *session) execute(ts *testscript.TestScript, program, name string, args []string) output {
	link := filepath.Join(filepath.Dir(program), name)
	if real, err := filepath.EvalSymlinks(link); err != nil || real != program {
		link = filepath.Join(s.work, "..", name)
		_ = os.Remove(link)
		ts.Check(os.Symlink(program, link))
	}
	return s.start(ts, link, args)
}

func (s *session) start(ts *testscript.TestScript, program string, args []string) output {
	err := ts.Exec(program, args...)
	// Only a job that runs can give clang another status than 0 or 1.
	if exit := (*exec.ExitError)(nil); err != nil && (!errors.As(err, &exit) || exit.ExitCode() < 0 || exit.ExitCode() > 1 && slices.Contains(args, "-###")) {
		ts.Fatalf("%s: %v", program, err) // a crash is not the failure that ! expects
	}
	ts.Logf("> normalised") // a report shows only what follows the last prompt
	return output{stdout: ts.ReadFile("stdout"), stderr: ts.ReadFile("stderr"), failed: err != nil}
}

// offerPrograms puts the driver under test on PATH, for the programs that a script starts.
func (s *session) offerPrograms(env *testscript.Env) error {
	bin := filepath.Join(s.work, "../bin")
	gdriver, missing := s.gdriver()
	links, wrapper := map[string]string{}, ""
	if missing == nil {
		links = map[string]string{"gdriver": gdriver, "clang": gdriver, "clang++": gdriver}
	}
	if clang, err := s.live(); err == nil && s.config.Driver != "" {
		if links["clang"], links["clang++"] = clang.Path, clang.Path; stub.IsWrapped(clang) {
			delete(links, "clang")
			delete(links, "clang++")
			wrapper = clang.FoundAt
		}
	} else if err == nil {
		env.Setenv("GDRIVER_CLANG", clang.FoundAt)
	}
	err := os.Mkdir(bin, 0o777)
	for name, target := range links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(bin, name)))
	}
	if wrapper != "" {
		err = errors.Join(err, stub.Forward(bin, "clang", wrapper), stub.Forward(bin, "clang++", wrapper, "--driver-mode=g++"))
	}
	env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
	return err
}

// scriptMachine is the live machine with a script's folder and variables.
type scriptMachine struct {
	machine.Live
	ts      *testscript.TestScript
	session *session
}

// LookupEnv takes an empty variable as unset: a script has no other way to unset one.
func (m scriptMachine) LookupEnv(name string) (string, bool) {
	value := m.session.inPlan(m.ts.Getenv(name))
	return value, value != ""
}

func (scriptMachine) Terminal() machine.Terminal { return machine.Terminal{} }
