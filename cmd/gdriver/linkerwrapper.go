package main

import (
	"context"
	"os"
	"syscall"

	"github.com/gdriver/gdriver/linkwrapper"
)

func runLinkerWrapper(ctx context.Context, p *process, args []string) int {
	builder, err := p.builder()
	if err != nil {
		return p.fail(err)
	}
	config := builder.WrapperConfig(p.Stdio, "")
	if p.Stdout == os.Stdout {
		// Most links have no device code. Becoming the linker spares them a process.
		config.Exec = func(argv []string) { _ = syscall.Exec(argv[0], argv, os.Environ()) }
	}
	return interruptible(ctx, func(ctx context.Context) int {
		if err := linkwrapper.Run(ctx, config, args); err != nil {
			if ctx.Err() == nil {
				p.fail(err)
			}
			return 1
		}
		return 0
	})
}
