// Package export writes plans in the forms that "gdriver plan" offers. It decides nothing
// about the jobs, and must not run them.
package export

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Format is a form of output. It is a flag.Value.
type Format uint8

// The formats.
const (
	AsText Format = iota
	AsJSON
	AsShell
	AsNinja
	AsDatabase
)

var formatNames = [...]string{"text", "json", "sh", "ninja", "compdb"}

func (f Format) String() string { return formatNames[f] }

// Set implements flag.Value.
func (f *Format) Set(name string) error {
	i := slices.Index(formatNames[:], name)
	if i < 0 {
		return errors.New("the formats are " + strings.Join(formatNames[:], ", "))
	}
	*f = Format(i)
	return nil
}

// Command is a command line to plan.
type Command struct {
	// Entry's Dir is "" for a line that runs wherever the export does.
	compdb.Entry
	Machine machine.Machine
	// Where is the line's place in a database, for messages, or "".
	Where string
}

// Options say what to write.
type Options struct {
	Format Format
	// BuildDir holds the intermediate files. It is absolute if any command has a Dir.
	BuildDir string
	// Launcher goes before each job of a script or Ninja file.
	Launcher []string
	// View is "", "host" or an architecture.
	View string
	// Untouched are entries that a database takes over as they are.
	Untouched [][]byte
	// Self is the path by which scripts and Ninja files run gdriver.
	Self string
	// Diagnostics gets what the driver and the format have to say about each command.
	Diagnostics io.Writer
	// Check, if set, sees each plan and its folder. An error ends the export.
	Check func(c *driver.Compilation, dir string) error
}

// Result says how an export went.
type Result struct {
	// Failed counts the commands that were left out because of an error.
	Failed int
	// NeedsBuildDir means that the output names the build folder, but does not make it.
	NeedsBuildDir bool
}

// writer is one format. Only prepare may run concurrently.
type writer interface {
	begin(out []byte) ([]byte, error)
	prepare(u *unit) error
	// add changes nothing if it fails.
	add(out []byte, u *unit) ([]byte, error)
	end(out []byte, result *Result) ([]byte, error)
}

func (o *Options) writer() writer {
	switch o.Format {
	case AsJSON:
		return &jsonWriter{writers: map[string]int{}}
	case AsShell:
		return &shellWriter{Options: o, made: map[string]bool{}}
	case AsNinja:
		return &ninjaWriter{Options: o, writers: map[string]string{}}
	case AsDatabase:
		return &databaseWriter{Options: o, archs: map[string]bool{}}
	default:
		return &textWriter{}
	}
}

// batchSize bounds the plans that are in memory at once.
const batchSize = 64

// Write plans the commands on all processors and writes them in order. After an error,
// what has been written is not a whole file.
func Write(to io.Writer, commands []Command, o Options) (Result, error) {
	var result Result
	w := o.writer()
	out, err := w.begin(nil)
	if err != nil {
		return result, err
	}
	for batch := range slices.Chunk(arrange(commands, &o), batchSize) {
		planAll(batch, w)
		for _, u := range batch {
			if o.Check != nil {
				if err := o.Check(u.plan, u.Dir); err != nil {
					return result, err
				}
			}
			if u.err == nil && !u.plan.Failed() {
				var longer []byte
				if longer, u.err = w.add(out, u); u.err == nil {
					out = longer
				}
			}
			if u.report(o.Diagnostics) {
				result.Failed++
			}
			u.planned = nil
		}
		if _, err := to.Write(out); err != nil {
			return result, err
		}
		out = out[:0]
	}
	if out, err = w.end(out, &result); err == nil {
		_, err = to.Write(out)
	}
	return result, err
}

func planAll(batch []*unit, w writer) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(batch)) {
		workers.Go(func() {
			for i := next.Add(1); i <= int64(len(batch)); i = next.Add(1) {
				batch[i-1].prepare(w)
			}
		})
	}
	workers.Wait()
}

func (u *unit) prepare(w writer) {
	u.planned = &planned{machine: u.setting()}
	if u.Refusal != nil {
		u.plan, u.err = &driver.Compilation{Plan: &jobs.Plan{}}, u.Refusal
		return
	}
	switch u.plan = driver.Plan(u.machine, u.Argv); {
	case u.plan.Failed():
	case len(u.plan.Plan.Jobs) == 0:
		u.err = errors.New("the command line runs no job, so it has no plan")
	default:
		u.err = w.prepare(u)
	}
}

// report prints the unit's diagnostics, and says whether it failed.
func (u *unit) report(to io.Writer) bool {
	list := u.plan.Diagnostics
	if u.err != nil {
		list = append(list, diag.Diagnostic{Severity: diag.Error, Text: u.err.Error()})
	}
	for _, d := range list {
		if u.Where == "" {
			fmt.Fprint(to, u.plan.Render(d))
		} else {
			fmt.Fprint(to, d.Render(u.Where, false))
		}
	}
	return diag.Failed(list)
}
