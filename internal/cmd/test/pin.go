package test

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Difference is a change between two drivers, and a command line that shows it.
type Difference struct {
	plandiff.Change
	Argv, Env []string
	// Dir is the command's folder on this machine, and Source where it was found.
	Dir, Source string
	A, B        harness.Config
	// Machine is the one to plan on, unless IsSample.
	Machine  *machine.Snapshot
	IsSample bool
}

// Pin returns a script that has been seen to pass with A and, unless B hangs, to fail with B. It checks as little
// else as will do, and names no machine only if the change does not show on a stub.
func Pin(d Difference) (text []byte, err error) {
	if slices.ContainsFunc(slices.Concat(d.Argv, d.Env), func(word string) bool { return strings.ContainsAny(word, "\r\n") }) {
		return nil, errLineBreak
	}
	for _, snapshot := range []*machine.Snapshot{cmp.Or(d.Machine, machine.Sample()), nil} {
		if text, err = d.pinOn(snapshot); err == nil {
			break
		}
	}
	return text, err
}

var errLineBreak = errors.New("a script cannot hold an argument with a line break")

func (d Difference) pinOn(snapshot *machine.Snapshot) ([]byte, error) {
	live, argv := machine.Live{Compiler: machine.Sample().Clang(), Dir: d.Dir}, slices.Clone(d.Argv)
	args, _ := options.Parse(options.Words(argv[1:]))
	for _, a := range args.All() {
		if name := a.Value(); a.Is(opt.INPUT) && (path.IsAbs(name) && !strings.HasPrefix(name, "/dev/") || strings.HasPrefix(name, "../")) {
			argv[slices.Index(argv, name)] = path.Base(name)
		}
	}
	draft := newDraft(Request{Argv: argv, Machine: live, Snapshot: snapshot, IsSample: d.IsSample}, survey.ForScript(live, argv, false))
	for _, setting := range d.Env {
		name, value, _ := strings.Cut(setting, "=")
		draft.env = append(draft.env, quote(name+"=")+draft.move(value))
	}
	// Where a driver ends badly, the command is the whole check.
	forms := slices.Concat(narrowed(draft.archive(""), d.Change), narrowed(draft.archive("! "), d.Change))
	if d.Section != plandiff.OutcomeSection {
		whole, err := draft.recorded(d.A)
		if err != nil {
			return nil, errors.New("it does not pass with A")
		}
		forms = narrowed(whole, d.Change)
	}
	for _, archive := range forms {
		// A hang has been waited for often enough.
		if passes(d.A, archive) && (d.Text == "B "+ask.Hangs || !passes(d.B, archive)) {
			title := fmt.Sprintf("\n# From %s. It passes with %s, and fails with %s:\n# %s: %s\n",
				prose.Printable(d.Source), flagOf(d.A), flagOf(d.B), d.Section, prose.Printable(d.Text))
			archive.Comment = []byte(strings.Replace(string(archive.Comment), "\n", title, 1))
			return txtar.Format(archive), nil
		}
	}
	return nil, errors.New("it does not show in a script")
}

func flagOf(config harness.Config) string {
	if config.Driver != "" {
		return "--driver " + prose.Quote(path.Base(config.Driver))
	}
	return fmt.Sprint("--release ", config.Release)
}

func passes(config harness.Config, archive *txtar.Archive) bool {
	suite, err := harness.NewSuite(config)
	if err == nil {
		defer suite.Close() //nolint:errcheck // only scratch files
		_, err = record(suite, archive)
	}
	return err == nil
}

// narrowed returns forms of a recorded script, the one that checks least first.
func narrowed(whole *txtar.Archive, change plandiff.Change) (forms []*txtar.Archive) {
	start, _, isPlan := strings.Cut(string(whole.Comment), "\nplan "+goldenName)
	command, _, _ := strings.Cut(start, "\ntools ")
	with := func(commands string) {
		files := slices.DeleteFunc(slices.Clone(whole.Files), func(f txtar.File) bool { return f.Name == goldenName })
		forms = append(forms, &txtar.Archive{Comment: []byte(commands + "\n"), Files: files})
	}
	mark, text, _ := strings.Cut(change.Text, " ")
	isRemoved, isAdded := mark == string(plandiff.Removed), mark == string(plandiff.Added)
	// Paths and names are others in a script.
	flag := regexp.MustCompile(`(\$(CUDA|ROCM|OMPBC|PWD)|%[sST]|NAME)|(^|[ =]|^-[LI])(/)`).ReplaceAllString(text, "$3*$4")
	switch pattern := quote(strings.ReplaceAll(regexp.QuoteMeta(flag), `\*`, ".*")); {
	case !isPlan:
	case change.IsOfFlag() && isRemoved:
		with(command + "\njob " + change.Section + " has " + quote(flag))
	case change.IsOfFlag() && isAdded:
		with(command + "\njob " + change.Section + " lacks " + quote(flag))
	case change.Section == plandiff.DiagnosticsSection && isRemoved:
		with(command + "\nstderr " + pattern)
	case change.Section == plandiff.DiagnosticsSection && isAdded:
		with(command + "\n! stderr " + pattern)
	case !change.IsOfFlag():
		with(start)
	}
	return append(forms, whole)
}
