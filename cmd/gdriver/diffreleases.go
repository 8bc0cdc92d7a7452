package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gdriver/gdriver/internal/cmd/diff"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

// diffReleases is "gdriver diff --releases".
func (d *differ) diffReleases(ctx context.Context, words []string) int {
	releases, err := release.ParseRange(d.releases)
	switch {
	case err != nil:
		return d.misuse("diff", fmt.Errorf("--releases: %w", err))
	case releases.First == releases.Last || d.command.release != 0:
		return d.misuse("diff", errors.New("--releases takes a range, such as 19-22, and does not go with --release"))
	case d.isMany() && (len(words) > 0 || d.command.command != ""):
		return d.misuse("diff", errors.New("give either many commands or one command line, not both"))
	case len(words) == 1 && d.command.command == "" && strings.Contains(words[0], " "):
		d.command.command, words = words[0], nil // in quotes, as sides are
	}
	_ = d.command.flags.Parse(append([]string{"--"}, words...))
	set, m, status := d.forReleases()
	if status != 0 {
		return diffTrouble
	}
	for n := range releases.All() {
		if n != releases.First {
			status = max(status, d.diffNeighbours(ctx, set, m, n.Toward(releases.First), n))
		}
	}
	return status
}

// forReleases lets a command line, and each entry of a database, pick its own installation.
func (d *differ) forReleases() (*diff.Set, machine.Machine, int) {
	if d.isBuiltIn() || d.isMany() && !diff.IsDatabase(d.command.from) {
		m, err := d.Model("gdriver")
		if err != nil {
			return nil, nil, d.fail(err)
		}
		set, err := d.commands()
		return set, m, d.statusOf(err)
	}
	lines, status := d.commandLines(d.command)
	if status != 0 {
		return nil, nil, status
	}
	commands := make([]diff.Command, len(lines))
	for i, line := range lines {
		if line.Refusal != nil {
			return nil, nil, d.failed(line, line.Refusal)
		}
		commands[i] = diff.Command{Place: diff.Place{File: d.command.from, Line: line.Line, Source: line.File}, Argv: line.Argv, Dir: line.Dir, Machine: line.machine}
	}
	return diff.NewProject(commands), lines[0].machine, 0
}

func (d *differ) diffNeighbours(ctx context.Context, set *diff.Set, m machine.Machine, older, newer release.Number) (status int) {
	a, errA := d.AsRelease(m, older, !set.IsProject())
	b, errB := d.AsRelease(m, newer, !set.IsProject())
	switch {
	case errA != nil || errB != nil:
		return d.trouble(errA, errB)
	case d.isMany():
		status = d.diffSet(ctx, set, [2]string{a.Name, b.Name}, [2]*diff.Side{a, b})
	default:
		report, err := d.Releases(ctx, set.Commands[0], a, b)
		status = d.show(report, []error{err})
	}
	end := "\n"
	if d.asJSON {
		return status
	} else if status == 0 {
		end = a.Name + " and " + b.Name + " plan the same\n\n"
	}
	if err := d.writeResult("", []byte(end)); err != nil {
		return d.trouble(err)
	}
	return status
}
