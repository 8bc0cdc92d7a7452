package diff

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/machine"
)

// origin is how the model would make a side's plan.
type origin struct {
	argv    []string
	machine func() (machine.Machine, error)
}

// releaseIn reads the banner of a log, or returns 0.
func releaseIn(log string) int {
	match := bannerPattern().FindStringSubmatch(log)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1])
	return major
}

var bannerPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`clang version (\d+)\.`) })

// experiment finds out what the changes between two plans' releases do to their commands.
func experiment(a, b *Plan) changes.Causes {
	causes := changes.Causes{}
	for _, side := range [...]*Plan{a, b} {
		if a.release == b.release || side.origin == nil || side == b && a.origin != nil && slices.Equal(a.origin.argv, b.origin.argv) {
			continue
		}
		if m, err := side.origin.machine(); err == nil {
			causes.Walk(m, side.origin.argv, a.release, b.release)
		}
	}
	return causes
}

// cite experiments with one command of each change that has no cause yet. The rounds are of a
// fixed size, so that the causes do not depend on the number of processors.
func (r *Report) cite(ctx context.Context, p *Planner) {
	const round = 4
	tallies, isTried := r.summary.Tallies(), map[int]bool{}
	for len(tallies) > 0 && ctx.Err() == nil {
		var commands []int
		for ; len(tallies) > 0 && len(commands) < round; tallies = tallies[1:] {
			if t := tallies[0]; changes.MayExplain(t.Change) && r.causes.Of(t.Change) == nil && !isTried[t.Commands[0]] {
				commands, isTried[t.Commands[0]] = append(commands, t.Commands[0]), true
			}
		}
		found := make([]changes.Causes, len(commands))
		parallel.Each(ctx, len(commands), p.Slots, func(i int) {
			ends := r.ends[commands[i]]
			found[i] = experiment(ends[0], ends[1])
		})
		for _, causes := range found {
			for change, cause := range causes {
				r.causes[change] = cmp.Or(r.causes[change], cause)
			}
		}
	}
}

// AsRelease returns the model as a release. All take the place of one clang, so that no vendor's
// settings come between them. mounts is for commands that name files of this machine.
func (p *Planner) AsRelease(m machine.Machine, n release.Number, mounts bool) (*Side, error) {
	s, err := p.modelSide(Compiler{Name: "clang " + n.String(), IsModel: true}, machine.AsRelease(m, int(n)), mounts)
	if err == nil {
		s.Release = int(n)
	}
	return s, err
}
