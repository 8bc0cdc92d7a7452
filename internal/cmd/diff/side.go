package diff

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
)

// Side is a compiler that is ready to be asked, from many goroutines.
type Side struct {
	Compiler
	// Machine is the model's, or for a real clang the one on which the model would stand in for it.
	Machine func() (machine.Machine, error)
	// Release, if not 0, is the one that the model stands in for.
	Release int

	planner *Planner
	// program is what is run for a real clang.
	program string
	// stub, if set, is the machine that both kinds see, and env then their whole environment.
	stub *stub.Stub
	env  []string
	// machines remember their answers, one for each environment.
	machines sync.Map
}

// newSide mounts a model's snapshot as a stub if commands name files of this machine, or a real clang is on one.
func (p *Planner) newSide(c Compiler, mounts bool) (*Side, error) {
	if c.IsModel {
		m, err := p.Model(c.Name)
		if err != nil {
			return nil, err
		}
		return p.modelSide(c, m, mounts)
	}
	s := &Side{Compiler: c, planner: p, program: c.Name}
	s.Machine = sync.OnceValues(func() (machine.Machine, error) { return machine.Local(c.Name) })
	if p.Snapshot == nil {
		return s, nil
	}
	live, err := s.Machine()
	if err != nil {
		return nil, err
	} else if err := s.enter(p.Snapshot); err != nil {
		return nil, err
	}
	path, _ := ask.Piped(nil, s.env, true).LookupEnv("PATH")
	clang, setting := *live.Clang(), ""
	if s.program, setting, err = s.stub.Install(&clang, path); !stub.IsWrapped(&clang) {
		clang.Path, clang.FoundAt = s.program, s.program
	}
	s.env, s.Machine = append(s.env, setting), always(machine.Live{Compiler: &clang})
	return s, err
}

func always(m machine.Machine) func() (machine.Machine, error) {
	return func() (machine.Machine, error) { return m, nil }
}

func (p *Planner) modelSide(c Compiler, m machine.Machine, mounts bool) (*Side, error) {
	s := &Side{Compiler: c, planner: p, Machine: always(m)}
	snapshot, isSnapshot := m.(*machine.Snapshot)
	if !isSnapshot || !mounts {
		return s, nil
	}
	err := s.enter(snapshot.WithLocalFiles(nil).WithWarnings(func(string) {}))
	if err == nil {
		s.Machine = always(s.stub.Mount(machine.Live{}, *snapshot.Clang()))
	}
	return s, err
}

func (s *Side) enter(snapshot *machine.Snapshot) error {
	dir, err := s.planner.folder()
	if err != nil {
		return err
	}
	s.stub, err = stub.New(snapshot, dir)
	s.env = s.stub.Environ()
	return err
}

// modelOf returns the model of a real side's own clang, whatever its vendor has changed.
func (s *Side) modelOf(c Compiler) *Side {
	return &Side{Compiler: c, Machine: s.Machine, planner: s.planner, stub: s.stub, env: s.env}
}

// plan asks with -###. The error is for a side that could not be asked.
func (s *Side) plan(ctx context.Context, c Command, patience time.Duration) (*Plan, error) {
	argv, env := slices.Concat(c.Argv, s.Flags), slices.Concat(s.env, c.Env)
	if s.stub != nil {
		argv = s.rooted(argv)
	}
	from := &origin{argv, func() (machine.Machine, error) { return s.machineFor(c, env) }}
	q := ask.Question{Argv: slices.Insert(slices.Clone(argv), 1, "-###"), Dir: c.Dir, Env: env}
	var answer ask.Answer
	release := 0
	if s.IsModel {
		m, err := from.machine()
		if err != nil {
			return nil, err
		}
		answer, release = ask.Model(m, q.Argv), m.Clang().Major()
	} else {
		if s.stub == nil {
			q.Env = slices.Concat(os.Environ(), env)
		}
		q.Env = append(q.Env, "PWD="+c.Dir)
		s.planner.hold()
		var err error
		if answer, err = askClang(ctx, s.program, q, patience); err != nil {
			return nil, err
		}
		release = releaseIn(answer.Stderr)
	}
	log, err := s.read(c, answer)
	answer.Stdout, answer.Stderr = "", ""
	return &Plan{Log: log, ending: &answer, release: release, origin: from}, err
}

func (s *Side) machineFor(c Command, env []string) (machine.Machine, error) {
	m, err := s.Machine()
	if c.Machine != nil {
		m = machine.AsRelease(c.Machine, s.Release)
	}
	if err != nil {
		return nil, err
	}
	_, isSnapshot := m.(*machine.Snapshot)
	if isSnapshot || c.Machine != nil {
		// A snapshot keeps its own working folder, below which it holds the user's files.
		if here, _ := os.Getwd(); c.Machine == nil && c.Dir != "" && c.Dir != hostpath.ToPlan(here) {
			m = machine.In(m, c.Dir)
		}
		if len(env) == 0 {
			return m, nil
		}
		return ask.Piped(m, env, false), nil
	}
	remember, _ := s.machines.LoadOrStore(c.Dir+"\x00"+strings.Join(env, "\x00"), sync.OnceValue(func() machine.Machine {
		return machine.Remember(ask.Piped(machine.In(m, c.Dir), slices.Concat(env, []string{"PWD=" + c.Dir, "TMPDIR=" + tempDir}), s.stub != nil))
	}))
	return remember.(func() machine.Machine)(), nil
}

// rooted gives a command the stub as its sysroot, and leads the machine's paths in its words there.
func (s *Side) rooted(argv []string) []string {
	words := []string{argv[0], "--sysroot=" + s.stub.Root}
	for _, word := range argv[1:] {
		at := strings.IndexByte(word, '/')
		isPath := at == 0 || at > 0 && word[0] == '-' && !strings.HasPrefix(word, "-D") && !strings.Contains(word[:at-1], "=")
		if isPath && !strings.HasPrefix(word[at:], "/dev/") && machine.Exists(s.stub.Snapshot, word[at:]) {
			word = word[:at] + s.stub.Root + word[at:]
		}
		words = append(words, word)
	}
	return words
}

// read takes the stub's root out of an answer, and the command's scratch folders.
func (s *Side) read(c Command, answer ask.Answer) (*joblog.Log, error) {
	if answer.Crash != "" {
		return &joblog.Log{}, nil
	}
	text := textfile.StripTerminal(answer.Stdout + answer.Stderr)
	if s.stub != nil {
		root := s.stub.Root
		text = strings.NewReplacer(` "--sysroot=`+root+`"`, "", ` "-isysroot" "`+root+`"`, "", root, "").Replace(text)
	}
	// These are too short to be told from an ID that the user chose.
	if slices.Contains(c.Argv, "-fuse-cuid=random") && !slices.ContainsFunc(c.Argv, func(word string) bool { return strings.HasPrefix(word, "-cuid=") }) {
		text = regexp.MustCompile(`-cuid=[0-9a-f]+`).ReplaceAllLiteralString(text, "-cuid=$CUID")
	}
	log, err := joblog.Parse(c.abridged(text))
	if err != nil {
		return nil, fmt.Errorf("in the output of %s, line %w", s.Name, err)
	}
	isQuery := corpus.IsQuery(c.Argv)
	log.Others = slices.DeleteFunc(log.Others, func(line string) bool { return !isQuery || joblog.IsPreamble(line) })
	return log, nil
}
