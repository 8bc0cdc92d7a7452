package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/cmd/cachereport"
	"github.com/gdriver/gdriver/machine"
)

func runCache(ctx context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("cache", flag.ContinueOnError)
	asJSON := flags.Bool("json", false, "print JSON")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	c, err := cache.Configured(os.Getenv)
	if err != nil {
		return p.fail(fmt.Errorf("there is no folder for the cache: %w", err))
	}
	switch rest := flags.Args(); {
	case len(rest) == 0:
		return p.statusOf(p.showUsage(c, *asJSON))
	case rest[0] == "why":
		return p.cacheWhy(ctx, c, *asJSON, rest[1:])
	case rest[0] != "clean":
		return p.misuse("cache", fmt.Errorf("%q is neither why nor clean", rest[0]))
	case len(rest) > 1 || *asJSON:
		return p.misuse("cache", errors.New("clean takes nothing more: GDRIVER_CACHE names the folder"))
	}
	size, err := c.Clean()
	if err != nil {
		return p.fail(fmt.Errorf("cannot clean %s: %s", c.Dir, machine.Describe(err)))
	}
	return p.statusOf(p.writeResult("", fmt.Appendf(nil, "Removed %s from %s.\n", prose.Size(size), prose.Printable(c.Dir))))
}

func (p *process) showUsage(c *cache.Cache, asJSON bool) error {
	usage, err := cachereport.NewUsage(c, variable.Cache.Get(os.Getenv) != "")
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %s", c.Dir, machine.Describe(err))
	case asJSON:
		return p.writeResult("", usage.JSON())
	}
	return p.writeResult("", usage.Text())
}

func (p *process) cacheWhy(ctx context.Context, c *cache.Cache, asJSON bool, args []string) int {
	flags := flag.NewFlagSet("cache", flag.ContinueOnError)
	command := addCommandFlags(flags)
	flags.BoolVar(&asJSON, "json", asJSON, "print JSON")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	lines, status := p.commandLines(command)
	if status != 0 {
		return status
	}
	if variable.Cache.Get(os.Getenv) == "" {
		p.noteOnce("the cache is off, so this is what GDRIVER_CACHE=1 would do")
	}
	defer p.holdSignals()()
	defer c.Flush(ctx, p.Stderr)
	forecast := cachereport.NewForecast()
	for _, line := range lines {
		steps, err := p.foresee(ctx, c, line)
		if err != nil && line.where != "" {
			status = p.failed(line, err)
		} else if err != nil {
			return p.fail(err)
		}
		forecast.Add(line.where, steps)
	}
	if asJSON {
		return max(status, p.statusOf(p.writeResult("", forecast.JSON())))
	}
	return max(status, p.statusOf(p.writeResult("", forecast.Text())))
}

func (p *process) foresee(ctx context.Context, c *cache.Cache, line commandLine) ([]build.Foreseen, error) {
	if err := cmp.Or(line.Refusal, build.CanRun(line.machine)); err != nil {
		return nil, err
	}
	compilation := driver.Plan(line.machine, line.Argv)
	if compilation.Intent == driver.NotModelled {
		return nil, fmt.Errorf("%s; clang itself would run it, with no cache", compilation.Diagnostics[0].Text)
	} else if compilation.Failed() || compilation.Intent != driver.Build {
		for _, d := range compilation.Diagnostics {
			_, _ = io.WriteString(p.Stderr, compilation.Render(d))
		}
		return nil, errors.New("this command line runs no job")
	}
	builder, err := p.builder()
	if err != nil {
		return nil, err
	}
	builder.Cache, builder.Machine = c, func() (machine.Machine, error) { return line.machine, nil }
	return builder.Foresee(ctx, compilation)
}
