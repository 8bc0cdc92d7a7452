package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/cmd/export"
	"github.com/gdriver/gdriver/internal/tool/spare"
)

type planFlags struct {
	*commandFlags
	export.Options
	output, launcher, depFile, linkDepFile string
	keepGoing                              bool
}

func addPlanFlags(flags *flag.FlagSet) *planFlags {
	f := &planFlags{commandFlags: addCommandFlags(flags)}
	flags.Var(&f.Format, "format", "the `form` of the output: text, json, sh, ninja or compdb (default text)")
	flags.StringVar(&f.output, "o", "", "write to this `file`")
	flags.StringVar(&f.BuildDir, "build-dir", "gdriver-build", "the `folder` of intermediate files")
	flags.StringVar(&f.launcher, "launcher", "", "with sh and ninja: a `command` to put before each job")
	flags.StringVar(&f.View, "view", "", "with compdb: narrow each entry to one `side`, \"host\" or a GPU architecture")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "with --from: leave out the entries that have errors")
	flags.StringVar(&f.depFile, "fix-depfile", "", "for exported Ninja files: make a dependency `file` readable to Ninja")
	flags.StringVar(&f.linkDepFile, "link-depfile", "", "for exported Ninja files: complete a linker's dependency `file`")
	return f
}

// complete checks the flags against each other, and completes the options.
func (f *planFlags) complete() error {
	switch {
	case f.View != "" && f.Format != export.AsDatabase:
		return errors.New("--view goes with --format compdb")
	case f.launcher != "" && f.Format != export.AsShell && f.Format != export.AsNinja:
		return errors.New("--launcher goes with --format sh or ninja")
	case f.keepGoing && f.from == "":
		return errors.New("--keep-going goes with --from")
	case f.BuildDir == "":
		return errors.New("--build-dir needs a folder")
	}
	switch commands, err := shell.Split(f.launcher); {
	case err != nil:
		return fmt.Errorf("--launcher: %w", err)
	case len(commands) > 1:
		return errors.New("--launcher takes one command")
	case len(commands) == 1:
		f.Launcher = commands[0]
	}
	// Tools must not take an intermediate file for an option or a response file.
	if f.BuildDir = hostpath.ToPlan(filepath.Clean(f.BuildDir)); strings.IndexByte("-@=", f.BuildDir[0]) >= 0 {
		f.BuildDir = "./" + f.BuildDir
	}
	if f.Self, _ = os.Executable(); f.Self == "" || runtime.GOOS == "windows" { // an export runs on Linux
		f.Self = "gdriver"
	}
	return nil
}

func runPlan(_ context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("plan", flag.ContinueOnError)
	f := addPlanFlags(flags)
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	if f.depFile != "" {
		if flags.NArg() != 1 {
			return p.misuse("plan", errors.New("--fix-depfile takes a file, then the folder in which its job ran"))
		}
		return p.statusOf(export.FixDepFile(f.depFile, flags.Arg(0)))
	}
	if f.linkDepFile != "" {
		if flags.NArg() == 0 {
			return p.misuse("plan", errors.New("--link-depfile takes a file, the folder in which its link ran, and words of the linker"))
		}
		return p.statusOf(export.ListLinkInputs(f.linkDepFile, flags.Arg(0), flags.Args()[1:]))
	}
	if err := f.complete(); err != nil {
		return p.misuse("plan", err)
	}
	kind := spare.Text
	if f.Format == export.AsDatabase {
		kind, f.keepsOthers = spare.Database, true
	}
	out, err := f.commandFlags.output(f.output, kind)
	if err != nil {
		return p.misuse("plan", err)
	}
	f.Check = func(c *driver.Compilation, dir string) error { return spareFilesOf(c, dir, out) }
	lines, status := p.commandLines(f.commandFlags)
	if status != 0 {
		return status
	}
	if lines[0].where == "" && lines[0].Refusal != nil {
		return p.fail(lines[0].Refusal)
	}
	f.Untouched = f.others
	commands := make([]export.Command, len(lines))
	for i, line := range lines {
		commands[i] = export.Command{Entry: line.Entry, Machine: line.machine, Where: line.where}
	}
	if commands[0].Dir != "" {
		if f.BuildDir, err = hostpath.Abs(f.BuildDir); err != nil {
			return p.fail(err)
		}
	}
	return p.exportPlans(commands, f)
}

func (p *process) statusOf(err error) int {
	if err != nil {
		return p.fail(err)
	}
	return 0
}

func (p *process) exportPlans(commands []export.Command, f *planFlags) int {
	if os.Getenv("GOGC") == "" {
		// Plans are garbage at once, and at the default the collector takes longer than they do.
		defer debug.SetGCPercent(debug.SetGCPercent(300))
	}
	draft := &draft{path: f.output, executable: f.Format == export.AsShell}
	defer draft.discard()
	f.Diagnostics = p.Stderr
	result, err := export.Write(draft, commands, f.Options)
	switch {
	case err != nil:
		return p.fail(err)
	case result.Failed > 0 && f.from == "":
		return 1
	case result.Failed > 0 && !f.keepGoing:
		return p.fail(fmt.Errorf("%d of %d entries have errors, so nothing was written; --keep-going leaves them out", result.Failed, len(commands)))
	case result.NeedsBuildDir && f.snapshot() == "":
		err = os.MkdirAll(hostpath.FromPlan(f.BuildDir), 0o777)
	}
	if err == nil {
		defer p.holdSignals()()
		err = draft.publish(p.Stdout)
	}
	if err == nil && result.Failed > 0 {
		err = fmt.Errorf("%d of %d entries have errors, and were left out", result.Failed, len(commands))
	}
	return p.statusOf(err)
}
