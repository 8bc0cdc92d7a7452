package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/gdriver/gdriver/internal/cmd/diff"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
)

// The exit statuses are those of diff.
const (
	plansDiffer = 1
	diffTrouble = 2
)

// mostRandom keeps a slip of the finger from filling the memory.
const mostRandom = 1_000_000

// differ is one run of "gdriver diff".
type differ struct {
	*process
	diff.Planner
	command                *commandFlags
	releases, seed, save   string
	random                 int
	corpus, reduce, asJSON bool
}

func runDiff(ctx context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("diff", flag.ContinueOnError)
	d := &differ{process: p, command: &commandFlags{flags: flags}}
	flags.StringVar(&d.command.from, "from", "", "compare on each command of this `path`: a compile_commands.json, lit tests, or a list")
	flags.BoolVar(&d.corpus, "corpus", false, "compare on the built-in cases")
	flags.IntVar(&d.random, "random", 0, "compare on this `number` of random offloading commands")
	flags.StringVar(&d.seed, "seed", "", "with --random: the `number` that picks them (default: a new one)")
	flags.BoolVar(&d.reduce, "reduce", false, "shrink each change to the fewest arguments that show it")
	flags.StringVar(&d.save, "save", "", "reduce, and write to this `folder` a script for each change, which passes with A and fails with B")
	flags.Func("ignore", "leave out the flags and diagnostics that match this `pattern`, in which * is any text; may be repeated", func(text string) error {
		d.Filter.Ignore = append(d.Filter.Ignore, joblog.Pattern(text))
		return nil
	})
	flags.Func("only", "compare only the jobs that this `selector` picks, such as cc1:device; may be repeated", func(text string) error {
		d.Filter.Only = append(d.Filter.Only, joblog.Selector(text))
		return nil
	})
	flags.BoolVar(&d.asJSON, "json", false, "print JSON")
	flags.DurationVar(&d.Patience, "timeout", 0, "the `time` after which a real clang counts as hanging (default: 2m, or 10s for each of many commands)")
	flags.StringVar(&d.command.machine, "machine", "", "have both sides plan against this snapshot, \"sample\" or \"windows\"")
	flags.StringVar(&d.command.command, "command", "", "with --releases: the command line as one string, in place of -- ARGS")
	addReleaseFlag(flags, &d.command.release)
	flags.StringVar(&d.releases, "releases", "", "compare each release of this `range`, such as 18-23, with the next")
	sides, status, ok := p.parseAround(flags, args, func() bool { return d.releases != "" && flags.NArg() > 1 && isCompiler(flags.Arg(0)) })
	if !ok {
		return status
	} else if err := d.check(sides); err != nil {
		return p.misuse("diff", err)
	} else if err := d.connect(); err != nil {
		return p.trouble(err)
	}
	defer d.Close()
	switch {
	case d.releases != "":
		return d.diffReleases(ctx, sides)
	case d.isMany():
		return d.diffCompilers(ctx, [2]string(sides))
	}
	return d.show(d.Pair(ctx, sides[0], sides[1]))
}

func (d *differ) isBuiltIn() bool { return d.corpus || d.random != 0 }
func (d *differ) isMany() bool    { return d.isBuiltIn() || d.command.from != "" }

func (d *differ) check(sides []string) error {
	_, badSeed := strconv.ParseUint(cmp.Or(d.seed, "0"), 10, 64)
	switch {
	case d.isBuiltIn() && d.command.from != "":
		return errors.New("--from does not go with --corpus or --random")
	case d.random < 0 || d.random > mostRandom:
		return fmt.Errorf("--random takes a number up to %d", mostRandom)
	case badSeed != nil || d.seed != "" && d.random == 0:
		return errors.New("--seed takes a number, and goes with --random")
	case d.Patience < 0:
		return errors.New("--timeout takes a time, such as 30s")
	case (d.reduce || d.save != "") && !d.isMany():
		return errors.New("--reduce and --save go with --from, --corpus or --random; --from also takes a file with one command")
	case d.releases != "":
		return nil
	case len(sides) != 2 && d.isMany():
		return errors.New("give two compilers, such as clang-22 and gdriver")
	case len(sides) != 2 || d.command.command != "":
		return errors.New("give two sides, each a file or a command in quotes, such as 'clang++-22 -c a.cu'")
	}
	return nil
}

func (d *differ) connect() error {
	builder, err := d.builder()
	if err != nil {
		return err
	}
	if d.command.machine != "" {
		if d.Snapshot, err = readSnapshot(d.command.machine); err != nil {
			return err
		}
	}
	if d.isMany() {
		d.Patience = cmp.Or(d.Patience, 10*time.Second)
	}
	d.Patience, d.Slots = cmp.Or(d.Patience, 2*time.Minute), builder.Slots
	d.Input, d.Hold, d.Model, d.Progress = d.Stdin, d.holdSignals, d.models(d.command), d.progressLine()
	d.AsClang = d.translate
	return nil
}

// translate is for the default clang, so that both sides get the same words.
func (d *differ) translate(e compdb.Entry) (compdb.Entry, error) {
	if progname.Translated(e.Argv[0]) == "" {
		return e, nil
	}
	m, err := d.Model("gdriver")
	if err != nil {
		return e, err
	}
	if e = d.asClang(e, e.On(machine.In(m, e.Dir))); e.Refusal == nil {
		e.Argv[0] = "clang++"
	}
	return e, e.Refusal
}

// models finds each side's machine once. A release in a side's name outranks --release,
// which would make both sides the same.
func (p *process) models(command *commandFlags) func(compiler string) (machine.Machine, error) {
	var known sync.Map
	return func(compiler string) (machine.Machine, error) {
		chosen := command.choose(compiler)
		if major := progname.Parse(compiler).Major; major != 0 && chosen.path == "" {
			chosen.release = major
		}
		open, _ := known.LoadOrStore(chosen, sync.OnceValues(func() (machine.Machine, error) { return p.openOrSample(chosen) }))
		return open.(func() (machine.Machine, error))()
	}
}

// commands returns those of --from, --corpus and --random.
func (d *differ) commands() (*diff.Set, error) {
	if d.isBuiltIn() {
		if d.seed == "" && d.random > 0 {
			d.seed = strconv.Itoa(rand.IntN(1_000_000))
			d.noteOnce("--seed " + d.seed + " gives the same commands again")
		}
		seed, _ := strconv.ParseUint(d.seed, 10, 64)
		return d.BuiltIn(d.corpus, d.random, seed)
	} else if !diff.IsDatabase(d.command.from) {
		return d.Read(d.command.from)
	}
	db, err := d.readDatabase(d.command)
	if err != nil {
		return nil, err
	}
	var commands []diff.Command
	for _, e := range db.Entries {
		if e, err = d.AsClang(e); err != nil {
			return nil, fmt.Errorf("%s: %w", db.Where(e), err)
		}
		commands = append(commands, diff.Command{Place: diff.Place{File: db.Path, Line: e.Line, Source: e.File}, Argv: e.Argv, Env: e.Env, Dir: e.Dir})
	}
	return diff.NewProject(commands), nil
}

func (d *differ) diffCompilers(ctx context.Context, names [2]string) int {
	a, errA := diff.ParseCompiler(names[0])
	b, errB := diff.ParseCompiler(names[1])
	if errA != nil || errB != nil {
		return d.trouble(errA, errB)
	} else if d.save != "" && len(slices.Concat(a.Flags, b.Flags)) > 0 {
		return d.misuse("diff", errors.New("with --save, a side cannot have flags, as a script could not tell it from the other; put them in a wrapper script"))
	}
	set, err := d.commands()
	if err != nil {
		return d.trouble(err)
	}
	sides, err := d.Sides(set, [2]diff.Compiler{a, b}, d.command.release == 0)
	if err != nil {
		return d.trouble(err)
	}
	return d.diffSet(ctx, set, names, sides)
}

func (d *differ) diffSet(ctx context.Context, set *diff.Set, names [2]string, sides [2]*diff.Side) int {
	report, faults := d.Many(ctx, set, names, sides)
	if report != nil && (d.reduce || d.save != "") {
		d.Reduce(ctx, report)
	}
	if report != nil && d.save != "" && ctx.Err() == nil {
		faults = append(faults, d.saveScripts(ctx, report, sides)...)
	}
	if d.Progress(""); ctx.Err() != nil {
		return diffTrouble
	}
	return d.show(report, faults)
}

// show prints a report, if there is one, and the faults that are not nil.
func (d *differ) show(report *diff.Report, faults []error) (status int) {
	if report != nil {
		text := []byte(report.Text())
		if d.asJSON {
			text = report.JSON()
		}
		if faults = append(faults, d.writeResult("", text)); report.Differs() {
			status = plansDiffer
		}
	}
	if errors.Join(faults...) != nil {
		return d.trouble(faults...)
	}
	return status
}

func (p *process) trouble(faults ...error) int {
	for _, err := range faults {
		if err != nil {
			p.fail(err)
		}
	}
	return diffTrouble
}
