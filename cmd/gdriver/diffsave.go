package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmd/diff"
	"github.com/gdriver/gdriver/internal/cmd/test"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/machine"
)

// saveScripts is "gdriver diff --save". A change that no script can pin gets a warning.
func (d *differ) saveScripts(ctx context.Context, report *diff.Report, sides [2]*diff.Side) []error {
	findings := report.Findings()
	if len(findings) == 0 {
		return nil
	} else if err := os.MkdirAll(d.save, 0o777); err != nil {
		return []error{fmt.Errorf("cannot make %s: %s", d.save, machine.Describe(err))}
	}
	texts, faults := make([][]byte, len(findings)), make([]error, len(findings))
	var done atomic.Int64
	parallel.Each(ctx, len(findings), d.Slots, func(i int) {
		texts[i], faults[i] = d.pin(findings[i], sides)
		d.Progress(fmt.Sprintf("%d of %d scripts", done.Add(1), len(findings)))
	})
	d.Progress("")
	report.Scripts = map[plandiff.Change]string{}
	for i := 0; i < len(findings) && ctx.Err() == nil; i++ {
		f := findings[i]
		if faults[i] != nil {
			fmt.Fprintf(d.Stderr, "%s: warning: no script for %s: %v\n", d.name, prose.Printable(f.Section+" "+f.Text), faults[i])
			continue
		}
		report.Scripts[f.Change] = freeName(d.save, f.Section+" "+f.Text)
		if err := d.writeResult(report.Scripts[f.Change], texts[i]); err != nil {
			return []error{err}
		}
	}
	fmt.Fprintf(d.Stderr, "wrote %s to %s\n", prose.Count(len(report.Scripts), "script"), d.save)
	return nil
}

func (d *differ) pin(f diff.Finding, sides [2]*diff.Side) ([]byte, error) {
	var configs [2]harness.Config
	for i, side := range sides {
		m, err := side.Machine()
		if configs[i].Timeout = d.Patience; err != nil {
			return nil, err
		} else if side.IsModel {
			configs[i].Release = m.Clang().Major()
		} else {
			configs[i].Driver = side.Name
		}
	}
	return test.Pin(test.Difference{
		Change: f.Change, Argv: f.Command.Argv, Env: f.Command.Env, Dir: f.Command.Dir, Source: f.Command.Position(),
		A: configs[0], B: configs[1], Machine: d.Snapshot, IsSample: d.command.machine == "" || d.command.machine == "sample",
	})
}

// freeName returns the path of a script that does not exist yet.
func freeName(dir, title string) string {
	const longest = 60
	stem := strings.Trim(regexp.MustCompile(`[^a-z0-9_]+`).ReplaceAllString(strings.ToLower(title), "-"), "-")
	stem = filepath.Join(dir, strings.TrimRight(stem[:min(len(stem), longest)], "-"))
	for n, name := 2, stem+".txtar"; ; n, name = n+1, fmt.Sprintf("%s-%d.txtar", stem, n) {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}
