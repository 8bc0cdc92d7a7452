package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/cmd/doctor"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

func runSnapshot(_ context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("snapshot", flag.ContinueOnError)
	command := &commandFlags{flags: flags}
	flags.StringVar(&command.command, "command", "", "the command line as one string, in place of -- ARGS")
	output := flags.String("o", "", "write to this `file`, not to standard output")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	argv := []string{"clang"}
	if command.command != "" || flags.NArg() > 0 {
		var err error
		if argv, err = command.argv(); err != nil {
			return p.misuse("snapshot", err)
		}
	}
	live, err := liveFor(command, argv[0])
	if err != nil {
		return p.fail(err)
	}
	written := compdb.Entry{Argv: argv, Dir: command.dir}
	line := p.asClang(written, live)
	argv, command.spared = line.Argv, spare.NewOutput(*output, spare.Snapshot)
	if err := cmp.Or(line.Refusal, command.spareOptionsFiles(line), spareFilesOf(driver.Plan(live, argv), command.dir, command.spared)); err != nil {
		return p.fail(err)
	}
	snapshot := survey.Take(live, argv, func(m machine.Machine) { doctor.Ask(m, written.AsClang(m).Argv) })
	if err := p.writeResult(*output, snapshot.Format()); err != nil {
		return p.fail(err)
	}
	if difference := survey.Check(live, snapshot, argv); difference != "" {
		_, _ = fmt.Fprintf(p.Stderr, "%s: warning: the snapshot does not give this machine's plan (- here, + there):\n%s", p.name, difference)
	}
	return 0
}

// liveFor returns this machine, whatever GDRIVER_MACHINE says.
func liveFor(c *commandFlags, compiler string) (machine.Live, error) {
	chosen := choice{release: progname.Parse(compiler).Major}
	if compiler = compilerIn(c.dir, compiler); picksInstallation(compiler) {
		chosen = choice{path: compiler}
	}
	live, err := chosen.live()
	// The snapshot is of what is there, and serves every release.
	return machine.Live{Compiler: cmp.Or(live.Compiler.StandIn(), live.Compiler), Dir: c.dir}, err
}

// warnOfGaps reports the first few questions that a snapshot cannot answer.
func warnOfGaps(snapshot *machine.Snapshot, name string, to io.Writer) *machine.Snapshot {
	const most = 5
	count := 0
	return snapshot.WithWarnings(func(subject string) {
		if count++; count <= most {
			_, _ = fmt.Fprintf(to, "gdriver: warning: the snapshot %s did not capture %s, so the plan may differ from that machine's\n", name, subject)
		}
	})
}
