package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/installed"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

// choice says which clang is modelled, and on which machine. The zero one is this machine's
// default clang.
type choice struct {
	snapshot string // a file, or the name of a built-in machine
	path     string // of a clang on this machine
	release  int
}

func addReleaseFlag(flags *flag.FlagSet, major *int) {
	usage := fmt.Sprintf("plan as this release of clang, a `number` from %s to %s, installed or not", release.Oldest, release.Newest)
	flags.Func("release", usage, func(text string) (err error) {
		if *major, err = strconv.Atoi(text); err != nil || *major < 1 {
			return errors.New("it is no release number, such as 19")
		}
		return nil
	})
}

func (c *commandFlags) snapshot() string { return cmp.Or(c.machine, variable.Machine.Get(os.Getenv)) }

// choose lets a compiler's path pick the installation, and otherwise its name the release.
func (c *commandFlags) choose(compiler string) choice {
	if c.snapshot() == "" && picksInstallation(compiler) {
		return choice{path: compiler, release: c.release}
	}
	return choice{snapshot: c.snapshot(), release: cmp.Or(c.release, progname.Parse(compiler).Major)}
}

// picksInstallation is false for a bare name, for nvcc and hipcc, and for a link to gdriver or to ccache.
func picksInstallation(compiler string) bool {
	if !strings.Contains(compiler, "/") || machine.IsSelf(compiler) || progname.Translated(compiler) != "" {
		return false
	}
	target, _ := filepath.EvalSymlinks(compiler)
	return !progname.IsLauncher(target)
}

// compilerIn makes the path of a compiler independent of the working folder.
func compilerIn(dir, compiler string) string {
	if dir != "" && strings.Contains(compiler, "/") && !filepath.IsAbs(compiler) {
		return filepath.Join(dir, compiler)
	}
	return compiler
}

// machineFor returns the machine that a subcommand plans a compiler's command against.
func (p *process) machineFor(c *commandFlags, compiler string) (machine.Machine, error) {
	m, err := p.openOrSample(c.choose(compilerIn(c.dir, compiler)))
	if err == nil && c.dir != "" {
		m = machine.In(m, c.dir)
	}
	return m, err
}

// openOrSample says so when it takes something else in place of a missing clang.
func (p *process) openOrSample(c choice) (machine.Machine, error) {
	m, err := c.open()
	if errors.Is(err, machine.ErrNoClang) {
		p.noteOnce("no clang found, so this is for the sample machine")
		c.snapshot = "sample"
		return c.open()
	}
	if err == nil && c.snapshot == "" && m.Clang().StandIn() != nil {
		p.noteOnce(fmt.Sprintf("clang %d is not installed, so this is what it would do in the place of %s", c.release, m.Clang().StandIn().Path))
	}
	return m, err
}

func (c choice) open() (machine.Machine, error) {
	if c.snapshot == "" {
		return c.live()
	}
	snapshot, err := readSnapshot(c.snapshot)
	if err != nil {
		return nil, err
	}
	// The user's response and configuration files are still found.
	return machine.AsRelease(warnOfGaps(snapshot, c.snapshot, os.Stderr).WithLocalFiles(machine.Live{}), c.release), nil
}

func (c choice) live() (machine.Live, error) {
	if os.Getenv(machine.LearningVariable) != "" {
		return machine.Live{}, errors.New("gdriver was taken for the clang that it models: set GDRIVER_CLANG to a real one")
	}
	return installed.Release(c.path, c.release)
}

func readSnapshot(name string) (*machine.Snapshot, error) {
	if name == "sample" {
		return machine.Sample(), nil
	}
	data, err := machine.Live{}.ReadFile(name)
	// A snapshot of the user's may be called "windows".
	if builtIn := machine.BuiltIn(name); err != nil && builtIn != nil {
		return builtIn, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the snapshot %s: %s", name, machine.Describe(err))
	}
	return machine.ParseSnapshot(name, data)
}
