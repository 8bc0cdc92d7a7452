package export

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/plan/document"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// unit is one command on its way through an export.
type unit struct {
	*Command
	*project
	// repeat counts the earlier commands with the same folder, source and output.
	repeat int
	// planned is dropped once the unit is written.
	*planned
}

type planned struct {
	machine machine.Machine
	plan    *driver.Compilation
	steps   []step
	entries []databaseEntry
	err     error
}

// project is what the units share.
type project struct {
	buildDir string
	// makers has, by absolute path, the first command that makes a file.
	makers map[string]int
}

// place returns the path by which an export as a whole knows a file of this command.
func (c *Command) place(path string) string {
	if c.Dir == "" || filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}

// arrange keeps the commands' order, except that each follows those that make its inputs.
func arrange(commands []Command, o *Options) []*unit {
	p := &project{buildDir: o.BuildDir, makers: map[string]int{}}
	runs := o.Format == AsShell || o.Format == AsNinja
	if runs {
		commands = withoutFalseLinks(commands, o)
	}
	words := make([][]string, len(commands))
	for i := len(commands) - 1; i >= 0; i-- {
		c := &commands[i]
		words[i] = c.expand()
		if c.Output != "" {
			p.makers[c.place(c.Output)] = i
		}
	}
	type identity struct{ dir, file, output string }
	type earlier struct{ last, count int }
	alike := make(map[identity]earlier, len(commands))
	units := make([]*unit, 0, len(commands))
	visited := make([]bool, len(commands))
	var visit func(i int)
	visit = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		c := &commands[i]
		for _, word := range words[i] {
			if maker, ok := p.makerOf(c, word); ok {
				visit(maker)
			}
		}
		id := identity{c.Dir, c.File, c.Output}
		before := alike[id]
		// Tools that record a build list a command again each time that it runs.
		if runs && before.count > 0 && compdb.SameCompile(commands[before.last].Argv, c.Argv) && slices.Equal(commands[before.last].Env, c.Env) {
			return
		}
		alike[id] = earlier{i, before.count + 1}
		units = append(units, &unit{Command: c, project: p, repeat: before.count})
	}
	for i := range commands {
		visit(i)
	}
	return units
}

// expand returns the words of a database's command with those of its response files,
// and takes the output from them. Planning reports a file that cannot be read.
func (c *Command) expand() []string {
	if c.Where == "" || !slices.ContainsFunc(c.Argv, func(word string) bool { return strings.HasPrefix(word, "@") }) {
		return c.Argv
	}
	expanded, _ := options.ExpandResponseFiles(c.Machine, options.Words(c.Argv))
	words := make([]string, len(expanded))
	for i, word := range expanded {
		words[i] = word.Text
	}
	c.Output = cmp.Or(compdb.OutputOf(words), c.Output)
	return words
}

// withoutFalseLinks keeps an object from being written over the program that it was for.
func withoutFalseLinks(commands []Command, o *Options) []Command {
	commands = slices.Clone(commands)
	warned := map[string]bool{}
	for i := range commands {
		c := &commands[i]
		if !c.IsPartOfLink || c.Refusal != nil {
			continue
		}
		program := c.place(c.Output)
		if !warned[program] {
			warned[program] = true
			fmt.Fprintf(o.Diagnostics, "%s: warning: the database has the compiles of %s but not its link, so their objects go to the build folder\n", c.Where, c.Output)
		}
		at := len(c.Argv) - 1
		for at > 0 && c.Argv[at-1] != "-o" {
			at--
		}
		c.Output = rawpath.Join(o.BuildDir, document.Readable(rawpath.Stem(c.File))+"-"+digest(program+"\x00"+c.File)+".o")
		c.Argv = slices.Clone(c.Argv)
		c.Argv[at] = c.Output
	}
	return commands
}

// makerOf looks only at the kinds of file that one compiler run hands to another.
func (p *project) makerOf(c *Command, path string) (int, bool) {
	ext := filepath.Ext(path)
	if strings.Contains(path, ".so.") {
		ext = ".so"
	}
	switch ext {
	case ".o", ".obj", ".lo", ".a", ".so", ".bc", ".ll", ".s", ".i", ".ii", ".pch", ".gch", ".pcm":
		i, ok := p.makers[c.place(path)]
		return i, ok
	}
	return 0, false
}

// key sets the unit's intermediate files apart from all others. It leaves out the flags,
// so that changing one keeps the names.
func (u *unit) key() string {
	return u.Dir + "\x00" + u.File + "\x00" + strconv.Itoa(u.repeat)
}

// setting is the unit's machine as the exported build will find it.
func (u *unit) setting() machine.Machine { return building{u.Machine, u.Command, u.project} }

// building is a machine on which the project's outputs exist already. It has no terminal,
// whose width and colours would get into the jobs.
type building struct {
	machine.Machine
	command *Command
	project *project
}

func (building) Terminal() machine.Terminal { return machine.Terminal{} }

func (b building) Stat(path string) (machine.Info, error) {
	info, err := b.Machine.Stat(path)
	if err != nil && path != b.command.Output {
		if _, ok := b.project.makerOf(b.command, path); ok {
			return machine.Info{IsRegular: true}, nil
		}
	}
	return info, err
}
