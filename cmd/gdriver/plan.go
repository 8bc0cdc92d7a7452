package main

import (
	"context"
	"flag"
	"io"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/export"
)

func runPlan(_ context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("plan", flag.ContinueOnError)
	command := addCommandFlags(flags)
	output := flags.String("o", "", "write to this file")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	argv, err := command.argv()
	if err != nil {
		return p.misuse("plan", err)
	}
	m, err := p.machineFor(command, argv[0])
	if err != nil {
		return p.fail(err)
	}
	c := driver.Plan(m, argv)
	for _, d := range c.Diagnostics {
		_, _ = io.WriteString(p.Stderr, c.Render(d))
	}
	if c.Failed() {
		return 1
	}
	if err := p.writeResult(*output, export.Text(c)); err != nil {
		return p.fail(err)
	}
	return 0
}
