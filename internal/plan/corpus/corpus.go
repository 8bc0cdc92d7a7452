// Package corpus owns the command lines on which two drivers are compared: written cases,
// seeded mixes and sweeps of options, and the files that they name. It holds no expected
// output, and runs nothing.
package corpus

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/shlex"
	"golang.org/x/tools/txtar"
)

var (
	//go:embed written
	written embed.FS
	//go:embed files.txtar
	files []byte
)

// Case is one line, quoted as in a shell: [NAME=VALUE ...] PROGRAM ARGS. It may name
// the Places as $CUDA, $ROCM, $OMPBC, $LLVM and $PWD.
type Case string

// Places are the folders that cases name.
type Places struct {
	CUDA, ROCm string
	OpenMP     string // holds the GPU runtimes' bitcode
	LLVM       string // the folder above clang's
	Work       string // holds the Files, and is where cases run
}

// Command is a case, ready to be given to a driver.
type Command struct {
	Env, Argv []string
}

// Command fills in the places. It adds -###, unless the case asks for some other text.
func (c Case) Command(p Places) (Command, error) {
	words, err := shlex.Split(string(c))
	if err != nil {
		return Command{}, fmt.Errorf("%s: %w", c, err)
	}
	program := slices.IndexFunc(words, func(word string) bool { return !strings.Contains(word, "=") })
	if program < 0 {
		return Command{}, fmt.Errorf("%s: it names no program", c)
	}
	places := strings.NewReplacer("$CUDA", p.CUDA, "$ROCM", p.ROCm, "$OMPBC", p.OpenMP, "$LLVM", p.LLVM, "$PWD", p.Work)
	for i, word := range words {
		words[i] = places.Replace(word)
	}
	env, argv := words[:program:program], words[program:]
	if !IsQuery(argv) {
		argv = slices.Insert(argv, 1, "-###")
	}
	return Command{Env: env, Argv: argv}, nil
}

// IsQuery reports whether a command line asks for some other text than a plan.
func IsQuery(argv []string) bool {
	return slices.ContainsFunc(argv, func(word string) bool {
		return (strings.Contains(word, "print-") || strings.HasPrefix(word, "-dump")) && query().MatchString(word)
	})
}

var query = lazyPattern(`^(-ccc-print-|--?print-|-dump(machine|version)$)`)

// lazyPattern keeps the compiling of a pattern out of every start of the program.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Parse returns the cases of a text that has one on each line. "#" starts a comment line.
func Parse(text string) []Case {
	var cases []Case
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			cases = append(cases, Case(line))
		}
	}
	return cases
}

// Written returns the cases that were written one by one, each for a rule or a real project.
func Written() []Case { return writtenIn("written") }

// WrittenTargets returns those for the Families.
func WrittenTargets() []Case { return writtenIn("written/targets") }

func writtenIn(folder string) []Case {
	var cases []Case
	names, _ := fs.Glob(written, folder+"/*.txt") // embedded files cannot fail
	for _, name := range names {
		text, _ := written.ReadFile(name)
		cases = append(cases, Parse(string(text))...)
	}
	return cases
}

// File is one file of the working folder.
type File struct {
	Name       string
	Data       []byte
	Executable bool
}

// Files returns what the working folder must hold: empty sources, and stubs of installations.
func Files() []File {
	var list []File
	for _, f := range txtar.Parse(files).Files {
		list = append(list, File{f.Name, f.Data, strings.Contains(f.Name, "/bin/")})
	}
	return list
}

// LayOut writes the Files.
func LayOut(dir string) error {
	for _, f := range Files() {
		path, mode := filepath.Join(dir, f.Name), os.FileMode(0o666)
		if f.Executable {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.Data, mode)); err != nil {
			return err
		}
	}
	return nil
}
