package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/machine"
)

// commandLine is ready for driver.Plan(line.machine, line.Argv).
type commandLine struct {
	// Entry has only Argv, and perhaps Dir, unless the line is from a database.
	compdb.Entry
	// machine has the line's working folder.
	machine machine.Machine
	// where is "FILE:LINE (SOURCE)" for a line from a database, and otherwise "".
	where string
}

// commandLines takes COMMAND in any of its three forms, and translates those of nvcc and hipcc.
// It prints what goes wrong, and then returns an exit status other than 0. A line may have a Refusal.
func (p *process) commandLines(c *commandFlags) ([]commandLine, int) {
	lines, status := p.writtenLines(c)
	lines = slices.DeleteFunc(lines, func(line commandLine) bool {
		return c.file != "" && !strings.HasSuffix("/"+absolute(line.Dir, line.File), "/"+filepath.Clean(c.file))
	})
	for i := range lines {
		line := &lines[i]
		line.Entry = p.asClang(line.Entry, line.machine)
		if err := c.spareOptionsFiles(line.Entry); err != nil {
			return nil, p.fail(err)
		}
	}
	return lines, status
}

// failed prints an error of one line's, and returns the exit status.
func (p *process) failed(line commandLine, err error) int {
	if line.where != "" {
		err = fmt.Errorf("%s: %w", line.where, err)
	}
	return p.fail(err)
}

func (p *process) writtenLines(c *commandFlags) ([]commandLine, int) {
	if c.from == "" {
		argv, err := c.argv()
		if err != nil {
			return nil, p.misuse(c.flags.Name(), err)
		}
		m, err := p.machineFor(c, argv[0])
		if err != nil {
			return nil, p.fail(err)
		}
		entry := c.launched
		entry.Argv, entry.Dir = argv, c.dir
		return []commandLine{{Entry: entry, machine: entry.On(m)}}, 0
	}
	if c.command != "" || c.flags.NArg() > 0 {
		return nil, p.misuse(c.flags.Name(), errors.New("give either --from or a command line, not both"))
	}
	db, err := p.readDatabase(c)
	if err != nil {
		return nil, p.fail(err)
	}
	lines := make([]commandLine, len(db.Entries))
	find := p.installations(c)
	for i, entry := range db.Entries {
		m, err := find(compilerIn(entry.Dir, entry.Argv[0]))
		if err != nil {
			return nil, p.fail(fmt.Errorf("%s: %w", db.Where(entry), err))
		}
		lines[i] = commandLine{entry, entry.On(machine.In(m, entry.Dir)), db.Where(entry)}
	}
	return lines, 0
}

// readDatabase warns of the entries for other compilers. It fails if none is for clang.
func (p *process) readDatabase(c *commandFlags) (*compdb.Database, error) {
	db, err := compdb.Read(c.from)
	if err != nil {
		return nil, err
	}
	c.others = db.Untouched
	if text := db.Skipped(); text != "" && (!c.keepsOthers || len(db.Entries) == 0) {
		_, _ = fmt.Fprintf(p.Stderr, "%s: warning: %s\n", p.name, text)
	}
	if len(db.Entries) == 0 {
		return nil, fmt.Errorf("%s has no entry that runs clang, nvcc or hipcc", db.Path)
	}
	return db, nil
}

// installations returns a function that finds the machine of a compiler, each only once.
func (p *process) installations(c *commandFlags) func(compiler string) (machine.Machine, error) {
	byCompiler, byChoice := map[string]machine.Machine{}, map[choice]machine.Machine{}
	return func(compiler string) (machine.Machine, error) {
		if m, ok := byCompiler[compiler]; ok {
			return m, nil
		}
		chosen := c.choose(compiler)
		if _, err := os.Stat(chosen.path); chosen.path != "" && err != nil {
			_, _ = fmt.Fprintf(p.Stderr, "%s: warning: there is no %s here, so the default clang stands in for it\n", p.name, compiler)
			chosen = c.choose(filepath.Base(compiler))
		}
		if byChoice[chosen] == nil {
			m, err := p.openOrSample(chosen)
			if err != nil {
				return nil, err
			}
			// A snapshot is in memory already.
			if _, isLive := m.(machine.Live); isLive {
				m = machine.Remember(m)
			}
			byChoice[chosen] = m
		}
		byCompiler[compiler] = byChoice[chosen]
		return byChoice[chosen], nil
	}
}
