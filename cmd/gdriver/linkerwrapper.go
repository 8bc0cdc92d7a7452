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
	config.Around = func(plain []string, rest func(context.Context) error) (err error) {
		// Becoming the linker spares a process. If that fails, rest finds a way or says why.
		if plain != nil && p.Stdout == os.Stdout {
			_ = syscall.Exec(plain[0], plain, os.Environ())
		}
		interruptible(ctx, func(ctx context.Context) int {
			err = rest(ctx)
			return 0
		})
		return err
	}
	if err := linkwrapper.Run(ctx, config, args); err != nil {
		return p.fail(err)
	}
	return 0
}
