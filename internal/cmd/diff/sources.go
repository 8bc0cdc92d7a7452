package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/cmdline/lit"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
)

// IsDatabase tells a compilation database, or a folder with one, from the other things that --from takes.
func IsDatabase(name string) bool {
	info, err := os.Stat(name)
	if err == nil && info.IsDir() {
		return machine.Exists(machine.Live{}, filepath.Join(name, "compile_commands.json"))
	} else if err != nil || filepath.Ext(name) == ".json" {
		return true // its reader says what is wrong
	}
	// A pipe can be read only once.
	return !info.Mode().IsRegular() || strings.HasPrefix(strings.TrimSpace(textfile.Decode([]byte(machine.Head(machine.Live{}, name, int(min(info.Size(), 512)))))), "[")
}

func readText(name string) (string, error) {
	data, err := machine.Live{}.ReadFile(name)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %s", name, machine.Describe(err))
	}
	return textfile.Decode(data), nil
}

// Read returns the commands of a lit test, of a folder of them, or of a list with one on each line.
func (p *Planner) Read(name string) (*Set, error) {
	set := &Set{skipped: skips{}}
	// The slash makes the walk follow a root that is a link.
	root := name
	if machine.IsDir(machine.Live{}, name) {
		root += "/"
	}
	err := filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch isGiven := file == root; {
		case err != nil:
			return fmt.Errorf("cannot read %s: %s", file, machine.Describe(err))
		case entry.IsDir() && !isGiven && (entry.Name() == "Inputs" || entry.Name() == "Output" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir(), !isGiven && (!entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), "lit.")):
			return nil
		}
		switch text, err := readText(file); {
		case err != nil:
			return err
		case strings.Contains(text, "RUN:"):
			return p.addTest(set, file, text)
		case file == root:
			return p.addList(set, file, text)
		}
		return nil
	})
	if err == nil && len(set.Commands) == 0 {
		err = errors.New(name + " has no compile_commands.json, no RUN line for the driver and no command of clang's")
		for _, s := range set.skipped.sorted() {
			err = fmt.Errorf("%w\n  %s: %s", err, s.First.Position(), s.Reason)
		}
	}
	if err != nil {
		return nil, err
	}
	return set, p.standIn(set.Commands, p.Snapshot)
}

func (p *Planner) addTest(set *Set, file, text string) (err error) {
	var test lit.Test
	if test.Path, err = hostpath.Abs(file); err != nil {
		return err
	} else if test.Scratch, err = p.folder(); err != nil {
		return err
	}
	aliases := []joblog.Place{{Path: test.Path, Name: "%s"}, {Path: path.Dir(test.Path), Name: "%S"}, {Path: test.Scratch, Name: "%T"}}
	for _, run := range lit.Parse(test, text) {
		at := Place{File: file, Line: run.Line}
		if strings.HasPrefix(run.Dir, test.Scratch+"/") {
			_ = os.MkdirAll(run.Dir, 0o777)
		}
		switch {
		case run.Skipped != "":
			set.skipped.add(string(run.Skipped), at)
		case !machine.IsDir(machine.Live{}, run.Dir):
			set.skipped.add("its folder does not exist", at)
		default:
			set.add(Command{Place: at, Argv: run.Argv, Env: run.Env, Dir: run.Dir, aliases: aliases})
		}
	}
	return nil
}

// addList reads lines as a shell would, in the working folder.
func (p *Planner) addList(s *Set, file, text string) error {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		at, first := Place{File: file, Line: i + 1}, i
		for strings.HasSuffix(strings.TrimRight(lines[i], " \t"), `\`) && i+1 < len(lines) {
			lines[i], i = strings.TrimRight(lines[i], " \t"), i+1
		}
		line, err := compdb.SplitCommand(strings.TrimPrefix(strings.Join(lines[first:i+1], "\n"), "$ "))
		if err != nil {
			return fmt.Errorf("%s: %w", at.Position(), err)
		} else if len(line.Argv) == 0 {
			continue
		}
		dir, err := hostpath.Abs(line.Dir)
		switch program := line.Argv[0]; {
		case err != nil:
			return err
		case strings.HasPrefix(program, "-"):
			line.Argv = slices.Insert(line.Argv, 0, "clang")
		case progname.Translated(program) != "":
			line.Dir = dir
			if line, err = p.AsClang(line); err != nil {
				s.skipped.add("it cannot be translated", at)
				continue
			}
		case isModel(program):
			line.Argv[0] = "clang"
		case !progname.Parse(program).IsClang && path.Base(program) != "cc" && path.Base(program) != "c++":
			s.skipped.add("it does not run clang", at)
			continue
		}
		switch {
		case len(line.Argv) > 1 && strings.HasPrefix(line.Argv[1], "-cc1"):
			s.skipped.add(string(lit.Frontend), at)
		case !machine.IsDir(machine.Live{}, dir):
			s.skipped.add("its folder does not exist", at)
		default:
			line.Argv[0] = path.Base(line.Argv[0])
			s.add(Command{Place: at, Argv: line.Argv, Env: line.Env, Dir: dir})
		}
	}
	return nil
}

const sampleCUDA, sampleROCm = "/usr/local/cuda", "/opt/rocm"

// BuiltIn returns the written cases, if asked for, and so many random ones. Their toolkits are
// those of the sample machine, so that they need none on this one.
func (p *Planner) BuiltIn(hasWritten bool, random int, seed uint64) (*Set, error) {
	work, err := p.folder()
	if err != nil {
		return nil, err
	}
	places := corpus.Places{Work: work, CUDA: work + "/cuda", ROCm: work + "/rocm", OpenMP: work + "/openmp"}
	err = errors.Join(corpus.LayOut(work), stub.Extract(machine.Sample(), sampleCUDA, places.CUDA), stub.Extract(machine.Sample(), sampleROCm, places.ROCm),
		touch(places.OpenMP+"/libomptarget-nvptx.bc"), touch(places.OpenMP+"/libomptarget-amdgpu.bc"))
	if err != nil {
		return nil, err
	}
	set := &Set{isBuiltIn: true, skipped: skips{}}
	aliases := []joblog.Place{{Path: places.CUDA, Name: "$CUDA"}, {Path: places.ROCm, Name: "$ROCM"}, {Path: places.OpenMP, Name: "$OMPBC"}, {Path: work, Name: "$PWD"}}
	add := func(suite string, cases []corpus.Case) {
		for i, c := range cases {
			command, _ := c.Command(places)
			set.add(Command{Place: Place{File: suite, Line: i + 1}, Argv: command.Argv, Env: command.Env, Dir: work, aliases: aliases})
		}
	}
	if hasWritten {
		add("corpus", corpus.Written())
	}
	add("random", corpus.Mix(seed, random))
	return set, nil
}
