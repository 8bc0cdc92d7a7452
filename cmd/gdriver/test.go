package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/cmd/test"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

type testFlags struct {
	// compilers are the drivers and releases, in their order.
	compilers              []harness.Config
	run, junit, fresh      string
	update, verbose, cover bool
}

func (t *testFlags) addDriver(name string) error {
	if name == "gdriver" || machine.IsSelf(name) {
		name = ""
	}
	t.compilers = append(t.compilers, harness.Config{Driver: name})
	return nil
}

func (t *testFlags) addReleases(text string) error {
	for item := range strings.SplitSeq(text, ",") {
		if major, err := strconv.Atoi(item); err == nil && major > 0 {
			t.compilers = append(t.compilers, harness.Config{Release: major})
			continue
		}
		releases, err := release.ParseRange(item)
		if err != nil {
			return errors.New("it is no release number, such as 19, and no range, such as 19-22")
		}
		for n := range releases.All() {
			t.compilers = append(t.compilers, harness.Config{Release: int(n)})
		}
	}
	return nil
}

func runTest(ctx context.Context, p *process, args []string) int {
	var t testFlags
	flags := flag.NewFlagSet("test", flag.ContinueOnError)
	flags.Func("driver", "test this `program`, a real clang or a script that starts one, in place of gdriver; may be repeated", t.addDriver)
	flags.Func("release", "test gdriver as this release of clang, a `number` or a range such as 19-22; may be repeated", t.addReleases)
	flags.BoolVar(&t.update, "update", false, "rewrite the golden files from what the driver prints")
	flags.BoolVar(&t.cover, "cover", false, "also list the offloading options and the planner's rules that the scripts never reach")
	flags.StringVar(&t.run, "run", "", "run only the scripts whose name matches this `regexp`")
	flags.StringVar(&t.junit, "junit", "", "write a JUnit report to this `file`")
	flags.BoolVar(&t.verbose, "v", false, "list the scripts that pass, too")
	flags.StringVar(&t.fresh, "new", "", "write a script to this `file`, from the command line that follows")
	command := &commandFlags{flags: flags}
	flags.StringVar(&command.command, "command", "", "with --new: the command line as one string, in place of -- ARGS")
	flags.StringVar(&command.machine, "machine", "", "with --new: the snapshot to write the script for, or \"sample\"")
	paths, status, ok := p.parseAround(flags, args, func() bool { return t.fresh != "" })
	if !ok {
		return status
	} else if len(t.compilers) == 0 {
		t.compilers = []harness.Config{{}}
	}
	switch command.release = t.compilers[0].Release; {
	case len(t.compilers) > 1 && (t.update || t.fresh != ""):
		return p.misuse("test", errors.New("--update and --new record one compiler: give one --driver or one --release"))
	case t.fresh != "":
		return p.newScript(t.fresh, t.compilers[0].Driver, command)
	case command.command != "" || command.machine != "":
		return p.misuse("test", errors.New("--command and --machine go with --new; a script names its own machine"))
	case len(paths) == 0:
		return p.misuse("test", errors.New("no script or folder to run"))
	}
	wanted, err := regexp.Compile(t.run)
	if err != nil {
		return p.misuse("test", fmt.Errorf("--run: %w", err))
	}
	scripts, err := harness.Find(paths...)
	if err != nil {
		return p.fail(err)
	}
	scripts = slices.DeleteFunc(scripts, func(path string) bool {
		return !wanted.MatchString(harness.Name(path)) && !wanted.MatchString(filepath.Base(path))
	})
	if len(scripts) == 0 {
		return p.fail(fmt.Errorf("no script in %s has a name that matches %s", strings.Join(paths, ", "), t.run))
	}
	if err := spare.NewOutput(t.junit, spare.Text).Check(scripts...); err != nil {
		return p.fail(fmt.Errorf("--junit %w", err))
	}
	reports, err := p.runScripts(ctx, &t, scripts)
	if err == nil && t.junit != "" {
		err = p.writeResult(t.junit, test.JUnit(reports))
	}
	if err == nil && slices.ContainsFunc(reports, (*test.Report).Failed) {
		return 1
	}
	return p.statusOf(err)
}

// parseAround lets flags follow the other arguments, up to a "--" or until takesRest says
// that they are a command line. It returns those arguments, and what parseFlags does.
func (p *process) parseAround(flags *flag.FlagSet, args []string, takesRest func() bool) (others []string, status int, ok bool) {
	for {
		if status, ok := p.parseFlags(flags, args); !ok {
			return nil, status, false
		}
		rest := flags.Args()
		if parsed := len(args) - len(rest); len(rest) == 0 || parsed > 0 && args[parsed-1] == "--" || takesRest() {
			return append(others, rest...), 0, true
		}
		others, args = append(others, rest[0]), rest[1:]
	}
}

// runScripts also prints the outcome.
func (p *process) runScripts(ctx context.Context, t *testFlags, scripts []string) (reports []*test.Report, err error) {
	builder, err := p.builder()
	if err != nil {
		return nil, err
	}
	self, _ := os.Executable()
	defer p.holdSignals()()
	suites := make([]*harness.Suite, len(t.compilers))
	for i, config := range t.compilers {
		config.Gdriver, config.Update = self, t.update
		if suites[i], err = harness.NewSuite(config); err != nil {
			return nil, err
		}
		defer suites[i].Close() //nolint:errcheck // only scratch files
	}
	runner := test.Runner{Slots: builder.Slots, Out: p.Stdout, Verbose: t.verbose, Progress: p.progressLine()}
	for i, config := range t.compilers {
		if runner.Suite = suites[i]; len(suites) > 1 {
			runner.Compiler = nameOf(config)
		}
		if reports = append(reports, runner.Run(ctx, scripts)); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	text := reports[0].Summary()
	if len(reports) > 1 {
		text = test.Table(reports)
	}
	if t.cover {
		gaps, err := runner.Cover(ctx, self, t.coveredReleases(), scripts)
		if text += test.CoverageText(gaps); err != nil {
			return nil, err
		}
	}
	return reports, p.writeResult("", []byte(text))
}

func nameOf(config harness.Config) string {
	if config.Release != 0 {
		return "gdriver " + strconv.Itoa(config.Release)
	}
	return cmp.Or(config.Driver, "gdriver")
}

// coveredReleases are those that were asked for, or else all.
func (t *testFlags) coveredReleases() (releases []release.Number) {
	for _, config := range t.compilers {
		if n, isModelled := release.Modelled(config.Release); isModelled {
			releases = append(releases, n)
		}
	}
	if releases == nil {
		return slices.Collect(release.Range{}.All())
	}
	return releases
}
