package main

import (
	"context"
	"flag"
	"os"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/cmd/doctor"
)

func runDoctor(ctx context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("doctor", flag.ContinueOnError)
	command := addCommandFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	builds := flags.Bool("build", false, "also build a small program with the command's flags")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	var report *doctor.Report
	status := p.interruptible(ctx, func(ctx context.Context) (status int) {
		var trials, buildTrials *doctor.Trials
		hasServer := variable.NamesServer(os.Getenv)
		if *builds || hasServer {
			self, err := os.Executable()
			if err != nil {
				return p.fail(err)
			}
			defer p.holdSignals()()
			trials = doctor.NewTrials(ctx, self)
		}
		if *builds {
			buildTrials = trials
		}
		report, status = p.examine(command, buildTrials)
		if hasServer && report != nil && len(report.Commands) > 0 && build.CanRun(report.Commands[0].Machine) == nil {
			report.ExamineServers(report.Commands[0].Machine, trials)
		}
		return status
	})
	if report == nil || status != 0 {
		return status
	}
	write := report.Text
	if *asJSON {
		write = report.JSON
	}
	if err := p.writeResult("", write()); err != nil {
		return p.fail(err)
	}
	if !report.Healthy {
		return 1
	}
	return 0
}

// examine returns no report, and the exit status, after it has printed an error.
func (p *process) examine(command *commandFlags, trials *doctor.Trials) (*doctor.Report, int) {
	// Other subcommands fall back on the sample machine, whose health would mislead.
	if command.snapshot() == "" && command.from == "" && !namesInstallation(command) {
		if _, err := p.live(); err != nil {
			return doctor.WithoutClang(err, os.Getenv("PATH")), 0
		}
	}
	if command.from == "" && command.command == "" && command.flags.NArg() == 0 {
		m, err := p.machineFor(command, "clang")
		if err == nil && trials != nil {
			err = build.CanRun(m)
		}
		if err != nil {
			return nil, p.fail(err)
		}
		return doctor.Survey(doctor.Command{Machine: m, Trials: trials}), 0
	}
	lines, status := p.commandLines(command)
	if status != 0 {
		return nil, status
	}
	report := doctor.NewReport()
	for _, line := range lines {
		if err := build.CanRun(line.machine); err != nil && trials != nil {
			return nil, p.fail(err)
		}
		report.Examine(doctor.Command{
			Machine: line.machine, Name: line.where, Argv: line.Argv, Translation: line.Translation, Refusal: line.Refusal,
			Launcher: line.Launcher, LauncherSettings: line.LauncherSettings, Env: line.Env, Trials: trials,
		})
	}
	return report, 0
}

func namesInstallation(command *commandFlags) bool {
	argv, err := command.argv()
	return err == nil && picksInstallation(compilerIn(command.dir, argv[0]))
}
