package test

import (
	"context"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/coverage"
)

// Cover runs the scripts on the model as each of the releases, and returns what they never reach.
func (r *Runner) Cover(ctx context.Context, gdriver string, releases []release.Number, scripts []string) ([]coverage.Gaps, error) {
	var tally coverage.Tally
	for _, n := range releases {
		r.Progress("coverage as clang " + n.String())
		suite, err := harness.NewSuite(harness.Config{Release: int(n), Gdriver: gdriver, Setup: func(env *testscript.Env) error {
			env.Values[coverage.Key{}] = coverage.Observer(tally.Observe)
			return nil
		}})
		if err != nil {
			return nil, err
		}
		parallel.Each(ctx, len(scripts), r.Slots, func(i int) { suite.Run(scripts[i]) })
		_ = suite.Close()
	}
	r.Progress("")
	return tally.Gaps(releases), ctx.Err()
}

// CoverageText lists each gap.
func CoverageText(all []coverage.Gaps) string {
	var text strings.Builder
	for _, g := range all {
		fmt.Fprintf(&text, "\n%s: %d of %d reached\n", g.What, g.Total-len(g.Missed), g.Total)
		for _, missed := range g.Missed {
			text.WriteString("  " + missed + "\n")
		}
	}
	return text.String()
}
