package clang

import (
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// step adds some words to a cc1 command. Most are rows that only forward an option.
type step interface{ apply(c *cc1) }

type (
	// family is a function, and the reason for what it adds unasked.
	family struct {
		add func(*cc1)
		why string
	}
	// last forwards the last use of any of the options.
	last []opt.ID
	// all forwards every use of the options.
	all []opt.ID
	// wins forwards the first option if it comes after the second.
	wins [2]opt.ID
	// becomes adds words, split at spaces, if on is used and off does not follow it.
	becomes struct {
		on, off opt.ID
		words   string
	}
	// valued forwards the last use's value after a word of its own.
	valued struct {
		id   opt.ID
		flag string
	}
	// ignored claims the options.
	ignored []opt.ID
	// foreign rejects the last use of options that only other targets have.
	foreign []opt.ID
	// when takes a step in the releases that have a change, and unless in the others. A step
	// that moved stands in both places.
	when struct {
		change *release.Change
		step
	}
	unless when
)

func (c *cc1) run(steps []step) {
	for _, s := range steps {
		s.apply(c)
	}
}

func (f family) apply(c *cc1) {
	c.Rule(f.why)
	f.add(c)
}

func (l last) apply(c *cc1)    { c.Last(l...) }
func (a all) apply(c *cc1)     { c.All(a...) }
func (w wins) apply(c *cc1)    { c.OptIn(w[0], w[1]) }
func (i ignored) apply(c *cc1) { c.Args.Claim(i...) }

func (w when) apply(c *cc1) {
	if c.Has(w.change) {
		w.step.apply(c)
	}
}

func (u unless) apply(c *cc1) {
	if !c.Has(u.change) {
		u.step.apply(c)
	}
}

func (b becomes) apply(c *cc1) {
	if a := c.Args.Winner(b.on, b.off); a != nil {
		c.For(a, strings.Fields(b.words)...)
	}
}

func (v valued) apply(c *cc1) {
	if a := c.Args.Last(v.id); a != nil {
		c.For(a, v.flag, a.Value())
	}
}

func (f foreign) apply(c *cc1) {
	if a := c.Args.Last(f...); a != nil {
		c.RejectPlainly(a.Spelling)
	}
}
