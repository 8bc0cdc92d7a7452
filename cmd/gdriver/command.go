package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

const usageStatus = 2

// parseFlags reports whether the subcommand goes on, and otherwise its exit status.
func (p *process) parseFlags(flags *flag.FlagSet, args []string) (int, bool) {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if errors.Is(err, flag.ErrHelp) {
		text := bytes.NewBufferString(usageOf(flags.Name()) + "\n")
		flags.SetOutput(text)
		flags.PrintDefaults()
		return p.statusOf(p.writeResult("", text.Bytes())), false
	} else if err != nil {
		return p.misuse(flags.Name(), err), false
	}
	return 0, true
}

func usageOf(name string) string {
	for _, s := range subcommands() {
		if s.name == name {
			name += " " + s.arguments
		}
	}
	return "usage: gdriver " + name
}

// misuse prints an error with the subcommand's usage, and returns the exit status.
func (p *process) misuse(name string, err error) int {
	p.fail(err)
	_, _ = fmt.Fprintln(p.Stderr, usageOf(name))
	return usageStatus
}

// commandFlags are the ways in which a subcommand is given a compiler's command line.
type commandFlags struct {
	flags                  *flag.FlagSet
	machine, command, from string
	release                int
	// file, if set, picks the entries of --from by their source.
	file string
	// dir is where "--command 'cd DIR && ...'" runs, once argv has been called.
	dir string
	// launched has what stood in front of the compiler, once argv has been called.
	launched compdb.Entry
	// spared is the subcommand's -o, once output has been called.
	spared *spare.Output
	// others has the entries of --from that are for other compilers. They pass without a warning if keepsOthers.
	others      [][]byte
	keepsOthers bool
}

func addCommandFlags(flags *flag.FlagSet) *commandFlags {
	c := &commandFlags{flags: flags}
	flags.StringVar(&c.machine, "machine", "", "plan against this snapshot, or the built-in \"sample\" or \"windows\"")
	addReleaseFlag(flags, &c.release)
	flags.StringVar(&c.command, "command", "", "the command line as one string, in place of -- ARGS")
	flags.StringVar(&c.from, "from", "", "take the command lines of this compile_commands.json")
	return c
}

// argv returns the one command line, with a compiler in front. See process.commandLines
// for subcommands that take --from.
func (c *commandFlags) argv() ([]string, error) {
	line := compdb.Unwrap(c.flags.Args())
	var err error
	if c.from != "" {
		return nil, errors.New("--from cannot be used here: give one command line after --")
	}
	if c.command != "" {
		if c.flags.NArg() > 0 {
			return nil, errors.New("give the command line either with --command or after --, not both")
		}
		if line, err = compdb.SplitCommand(c.command); err != nil {
			return nil, fmt.Errorf("--command: %w", err)
		}
	}
	if line.Dir != "" {
		if c.dir, err = hostpath.Abs(line.Dir); err != nil {
			return nil, err
		}
	}
	argv := line.Argv
	c.launched = line
	if len(argv) == 0 {
		return nil, errors.New("no command line: give one after --, such as -- clang++ -c a.cu")
	}
	if err := compdb.CheckCompiler(c.dir, argv[0]); err != nil && !compdb.HasInputSuffix(argv[0]) && !strings.HasPrefix(argv[0], "-") {
		return nil, err
	} else if !isCompiler(argv[0]) {
		argv = append([]string{"clang"}, argv...)
	}
	return argv, nil
}

// isCompiler tells a compiler's name from a first argument such as main.cc or -fPIC.
func isCompiler(word string) bool {
	name := filepath.Base(word)
	return !strings.HasPrefix(word, "-") && !compdb.HasInputSuffix(name) && (name == "gdriver" || driver.IsCompilerName(name) || progname.Translated(name) != "")
}

// writeResult writes to standard output, or to a file that appears whole or not at all.
func (p *process) writeResult(path string, text []byte) error {
	if path == "" || path == "-" {
		_, err := p.Stdout.Write(text)
		return err
	}
	defer p.holdSignals()()
	if err := atomicfile.Write(path, bytes.NewReader(text), 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %s", path, machine.Describe(err))
	}
	return nil
}
