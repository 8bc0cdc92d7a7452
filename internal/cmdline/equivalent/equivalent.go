// Package equivalent owns what the translations of other compilers' command lines share: the
// clang command that comes of one, in which each word keeps the flag that caused it.
package equivalent

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Fit says how near clang's words come to a flag's meaning. A later one is worse.
type Fit uint8

// The fits.
const (
	Exact       Fit = iota
	Dropped         // the note says why clang needs nothing
	Approximate     // the note says what differs
	Refused         // the note says why, or what to do instead
)

func (f Fit) String() string {
	return [...]string{"equivalent", "dropped", "approximate", "refused"}[f]
}

// Flag is one use of an option, an input, a variable, or one of the compiler's defaults.
type Flag struct {
	// Words are as they were written. A default has none, but is described by Default.
	Words   []string
	Default string
	// Origin is the file or the variable that held the words, or "".
	Origin string
	Fit    Fit
	Note   string
}

// Mark records one more way in which the flag falls short.
func (f *Flag) Mark(fit Fit, note string) {
	if f.Fit = max(f.Fit, fit); !strings.Contains(f.Note, note) {
		f.Note = strings.TrimPrefix(f.Note+"; "+note, "; ")
	}
}

func (f *Flag) String() string {
	if f.Default != "" {
		return f.Default
	}
	return prose.CommandLine(f.Words)
}

// Remark is the line on a flag that has no exact equivalent.
func (f *Flag) Remark() string {
	subject := f.String()
	if f.Origin != "" {
		subject += " (in " + f.Origin + ")"
	}
	return subject + " is " + f.Fit.String() + ": " + f.Note
}

// Word is one argument of clang's.
type Word struct {
	Text string
	Flag *Flag
}

// Command is a translation.
type Command struct {
	// Compiler is "nvcc" or "hipcc", and Program the clang that stands in for it.
	Compiler, Program string
	// Original is the command line that was translated, and Files are the options files that it led to.
	Original, Files []string
	// Flags are in the order of the command line. The defaults follow.
	Flags []*Flag
	Words []Word
	// Reply, if not "", is what the compiler would print in place of building.
	Reply string
	// AsksVersion says that the reply is to follow the name of the program that gives it.
	AsksVersion bool
	IsVerbose   bool
	// Without returns the command line that would come of the other flags, or nil if none would.
	Without func(*Flag) []string
}

// NewDefault adds a flag that the compiler assumes.
func (c *Command) NewDefault(description string) *Flag {
	c.Flags = append(c.Flags, &Flag{Default: c.Compiler + "'s " + description})
	return c.Flags[len(c.Flags)-1]
}

// Argv returns clang's command line.
func (c *Command) Argv() []string {
	return slices.AppendSeq([]string{c.Program}, Texts(c.Words))
}

// Inexact lists the flags that have no exact equivalent.
func (c *Command) Inexact() []*Flag {
	return slices.DeleteFunc(slices.Clone(c.Flags), func(f *Flag) bool { return f.Fit == Exact })
}

// Refusal has a line for each refused flag. It is nil if there is none.
func (c *Command) Refusal() error {
	var faults []error
	for _, f := range c.Flags {
		if f.Fit == Refused {
			faults = append(faults, errors.New(f.Remark()))
		}
	}
	return errors.Join(faults...)
}

// Caused makes words of texts.
func Caused(by *Flag, texts ...string) []Word {
	words := make([]Word, len(texts))
	for i, text := range texts {
		words[i] = Word{text, by}
	}
	return words
}

// FindsGPU reports whether --offload-arch=native would work for a language, "cuda" or "hip".
func FindsGPU(m machine.Machine, language string) bool {
	return !driver.Plan(m, []string{"clang++", "--offload-arch=native", "-nogpulib", "-nogpuinc", "-fsyntax-only", "-x", language, "-"}).Failed()
}

// Texts yields the words' texts.
func Texts(words []Word) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, w := range words {
			if !yield(w.Text) {
				return
			}
		}
	}
}

// FirstArg returns the argument that some words start with, or nil, and how many it takes.
func FirstArg(table options.Table, words iter.Seq[string]) (*options.Arg, int) {
	var taken []options.Word
	for text := range words {
		taken = append(taken, options.Word{Text: text})
		if args, missing := table.Parse(taken); missing == nil && len(args.All()) > 0 {
			return args.All()[0], len(taken)
		} else if missing == nil {
			break // an empty word
		}
	}
	return nil, len(taken)
}

// Clang returns the name under which the machine's clang takes a translation.
func Clang(m machine.Machine) string {
	if m.AssumesInputs() {
		return "clang++" // a snapshot has no record of the link
	}
	beside := path.Join(path.Dir(m.Clang().Path), "clang++")
	if real, err := m.RealPath(beside); err == nil && real == m.Clang().Path {
		return beside
	}
	return "clang++"
}

// WordsOf returns those that a flag caused.
func (c *Command) WordsOf(f *Flag) []Word {
	return slices.DeleteFunc(slices.Clone(c.Words), func(w Word) bool { return w.Flag != f })
}

// ShellWords splits text that a compiler puts into a command as it is.
func ShellWords(text string) ([]string, error) {
	commands, err := shell.Split("tool " + text)
	if err != nil {
		return nil, err
	} else if len(commands) > 1 {
		return nil, errors.New("a shell would take it for several commands")
	}
	return commands[0][1:], nil
}

// RootsAround returns the folders above a program's own, as it is named and with links resolved.
func RootsAround(m machine.Machine, program string) []string {
	found, ok := machine.FindProgram(m, program)
	if !ok {
		return nil
	}
	real, _ := m.RealPath(found)
	return []string{path.Dir(path.Dir(found)), path.Dir(path.Dir(real))}
}
