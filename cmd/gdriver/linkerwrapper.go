package main

import (
	"context"
	"errors"

	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper"
)

func runLinkerWrapper(ctx context.Context, p *process, args []string) int {
	builder, err := p.builder()
	if err != nil {
		return p.fail(err)
	}
	config := builder.WrapperConfig(p.Stdio, "")
	isPlain := false
	config.Around = func(plain []string, rest func(context.Context) error) error {
		isPlain = plain != nil
		defer p.holdSignals()()
		defer builder.Cache.Flush(ctx, p.Stderr)
		return rest(ctx)
	}
	err = linkwrapper.Run(ctx, config, args)
	// With no device code to link, the wrapper stands for the linker, which has said why it failed.
	if exit := (*jobs.ExitError)(nil); isPlain && errors.As(err, &exit) && exit.Code > 0 {
		return exit.Code
	} else if err != nil {
		return p.fail(err)
	}
	return 0
}
