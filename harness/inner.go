package harness

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// addInner adds the commands that the plan's linker wrappers would run.
func (s *session) addInner(ts *testscript.TestScript) {
	p := s.plan
	if p.hasInner || !slices.ContainsFunc(p.Jobs, isWrapper) {
		return
	}
	var commands [][]string
	for _, job := range p.raw.Jobs {
		commands = append(commands, job.Argv)
	}
	var inner [][]string
	var err error
	switch {
	case s.config.Driver != "":
		inner, err = s.rehearsedSteps(ts)
	case p.steps == nil:
		err = errors.New("give '-###' to see them")
	case !release.BuiltInTools.Has(release.Number(p.clang.Major())):
		s.refuse(ts, fmt.Sprintf("not modelled: the steps within the linker wrapper of clang %d", p.clang.Major()))
	default:
		inner, err = p.steps()
	}
	if err != nil {
		s.fail(ts, "the linker wrapper's steps are not known: %v", err)
	}
	p.hasInner = true
	s.normalize(&joblog.Log{Jobs: joblog.Describe(append(commands, inner...)), Diagnostics: p.raw.Diagnostics})
}

func isWrapper(job joblog.Job) bool { return job.Tool == jobs.LinkerWrapper.String() }

func foreseenSteps(m machine.Machine, argv []string) (commands [][]string, err error) {
	for _, step := range pipeline.New(m, argv).Steps {
		if err = errors.Join(err, step.Err); step.Wrapper != nil && step.Job != nil {
			var words []string
			for _, word := range step.Words {
				words = append(words, strings.ReplaceAll(word.Text, pipeline.TempFolder, joblog.TempName+"/"))
			}
			commands = append(commands, words)
		}
	}
	return commands, err
}

// rehearsedSteps gives the real wrapper a dry run. The real packager makes its objects, of empty images.
func (s *session) rehearsedSteps(ts *testscript.TestScript) (commands [][]string, err error) {
	// The programs that run here would take the place of the command's own output.
	stdout, stderr := ts.ReadFile("stdout"), ts.ReadFile("stderr")
	defer func() { _, _ = fmt.Fprint(ts.Stdout(), stdout); _, _ = fmt.Fprint(ts.Stderr(), stderr) }()
	list := s.plan.raw.Jobs
	for _, wrapper := range list {
		if !isWrapper(wrapper) {
			continue
		}
		argv := slices.Clone(wrapper.Argv)
		for _, input := range wrapper.Inputs {
			object, err := s.standIn(ts, list, input)
			if err != nil {
				return nil, err
			} else if at := slices.Index(argv, input.Path); at >= 0 {
				argv[at] = object
			}
		}
		out := s.start(ts, s.besideClang(argv[0]), append([]string{"--dry-run"}, argv[1:]...))
		if out.failed {
			return nil, errors.New(out.stderr)
		}
		for text := range strings.Lines(out.stderr) {
			if !strings.HasPrefix(text, ` "`) {
				continue
			}
			steps, err := s.expanded(ts, options.Tokenize([]byte(text)))
			if commands = append(commands, steps...); err != nil {
				return nil, err
			}
		}
	}
	return commands, nil
}

// besideClang returns the real one of a tool, which a stub machine only pretends to have.
func (s *session) besideClang(tool string) string {
	return filepath.Join(filepath.Dir(s.plan.clang.Path), path.Base(tool))
}

// standIn returns a file with the images that an input of the wrapper would hold.
func (s *session) standIn(ts *testscript.TestScript, list []joblog.Job, input joblog.Input) (string, error) {
	dir, err := os.MkdirTemp(s.work+"/..", "objects")
	if err != nil {
		return "", err
	}
	object := filepath.Join(s.work, ".tmp", path.Base(input.Path))
	args := []string{"-o", object}
	packager := packagerOf(list, input.Writer)
	if packager == nil {
		return object, os.WriteFile(object, nil, 0o666)
	}
	for _, word := range packager.Argv {
		for _, in := range packager.Inputs {
			if labels, ok := strings.CutPrefix(word, "--image=file="+in.Path+","); ok {
				image := filepath.Join(dir, "image"+path.Ext(in.Path))
				args, err = append(args, "--image=file="+image+","+labels), errors.Join(err, os.WriteFile(image, nil, 0o666))
			}
		}
	}
	if out := s.start(ts, s.besideClang(packager.Argv[0]), args); out.failed {
		err = errors.New(out.stderr)
	}
	return object, err
}

// packagerOf follows a job's inputs back. An earlier wrapper has linked what it was given.
func packagerOf(list []joblog.Job, i int) *joblog.Job {
	if list[i].Tool == jobs.Packager.String() {
		return &list[i]
	}
	for _, input := range list[i].Inputs {
		if !isWrapper(list[i]) {
			if packager := packagerOf(list, input.Writer); packager != nil {
				return packager
			}
		}
	}
	return nil
}

// expanded replaces a step that is a command line of clang's by its jobs.
func (s *session) expanded(ts *testscript.TestScript, argv []string) (commands [][]string, err error) {
	step := joblog.Describe([][]string{argv})[0]
	if step.IsHostLink() {
		// LLVM's wrapper parts these from their values, which the driver and gdriver's do not.
		joined := strings.NewReplacer("\x00-l\x00", "\x00-l", "\x00-L\x00", "\x00-L").Replace(strings.Join(argv, "\x00"))
		return [][]string{strings.Split(joined, "\x00")}, nil
	} else if step.Tool != jobs.Driver.String() {
		return [][]string{argv}, nil
	}
	// The wrapper has removed its files by now.
	for _, word := range argv {
		if strings.HasPrefix(word, s.work+"/.tmp/") {
			err = errors.Join(err, os.WriteFile(word, nil, 0o666))
		}
	}
	out := s.ask(ts, s.plan.clang, "clang", append([]string{"-###"}, argv[1:]...))
	log, unread := joblog.Parse(out.stderr)
	if err = errors.Join(err, unread); err != nil || out.failed {
		return nil, errors.Join(err, errors.New(out.stderr))
	}
	for _, job := range log.Jobs {
		commands = append(commands, job.Argv)
	}
	return commands, nil
}
