package diff

import (
	"context"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
)

// part is what can be left out of a command: a variable, or an argument with its values.
type part struct {
	words     []string
	isSetting bool
}

func partsOf(c Command) (parts []part) {
	for i := range c.Env {
		parts = append(parts, part{c.Env[i : i+1], true})
	}
	const longestArgument = 8
	for words := c.Argv[1:]; len(words) > 0; {
		_, count := pipeline.FirstArg(words[:min(len(words), longestArgument)])
		count = max(count, 1)
		parts, words = append(parts, part{words: words[:count]}), words[count:]
	}
	return parts
}

func (c Command) with(parts []part) Command {
	c.Argv, c.Env = c.Argv[:1:1], nil
	for _, p := range parts {
		if p.isSetting {
			c.Env = append(c.Env, p.words...)
		} else {
			c.Argv = append(c.Argv, p.words...)
		}
	}
	return c
}

// Reduce finds for each change the fewest arguments that show it, starting from its shortest command.
func (p *Planner) Reduce(ctx context.Context, r *Report) {
	tallies := r.summary.Tallies()
	smallest := make([]Command, len(tallies))
	var tried sync.Map // since many changes come of one command
	var done atomic.Int64
	parallel.Each(ctx, len(tallies), p.Slots, func(i int) {
		t := tallies[i]
		start := r.set.Commands[slices.MinFunc(t.Commands, func(a, b int) int { return len(r.set.Commands[a].Argv) - len(r.set.Commands[b].Argv) })]
		patience := p.Patience
		if strings.HasSuffix(t.Text, ask.Hangs) {
			patience /= 5 // every success costs as much
		}
		smallest[i] = start.with(shrink(partsOf(start), func(parts []part) bool {
			c := start.with(parts)
			key := strings.Join(slices.Concat([]string{c.Dir, patience.String()}, c.Env, c.Argv), "\x00")
			try, _ := tried.LoadOrStore(key, sync.OnceValue(func() []plandiff.Change { return p.judge(ctx, c, r.sides, false, patience).changes }))
			return slices.Contains(try.(func() []plandiff.Change)(), t.Change)
		}))
		p.progress("%d of %d changes reduced", int(done.Add(1)), len(tallies), "")
	})
	r.smallest = map[plandiff.Change]Command{}
	for i, t := range tallies {
		r.smallest[t.Change] = smallest[i]
	}
}

// shrink returns some of the parts that still show. No one or two of them can go, and if they
// are few, no smaller choice of them shows.
func shrink[T any](parts []T, shows func([]T) bool) []T {
	without := func(from, to int) []T { return slices.Delete(slices.Clone(parts), from, to) }
	for size := max(len(parts)/2, 1); size > 0; {
		before := len(parts)
		for at := 0; at < len(parts); {
			if rest := without(at, min(at+size, len(parts))); shows(rest) {
				parts = rest
			} else {
				at += size
			}
		}
		if size > 1 || len(parts) == before {
			size /= 2
		}
	}
	// Flags that need each other can only go together.
	for rest := range lesser(parts) {
		if shows(rest) {
			return shrink(rest, shows)
		}
	}
	return parts
}

// lesser yields, of a few parts, every choice that lacks two or more; of some more, those that lack two.
func lesser[T any](parts []T) iter.Seq[[]T] {
	const few, some = 6, 16
	return func(yield func([]T) bool) {
		for dropped := uint(1); len(parts) <= some && dropped < 1<<len(parts); dropped++ {
			if count := bits.OnesCount(dropped); count < 2 || count > 2 && len(parts) > few {
				continue
			}
			var rest []T
			for i, p := range parts {
				if dropped&(1<<i) == 0 {
					rest = append(rest, p)
				}
			}
			if !yield(rest) {
				return
			}
		}
	}
}
