package pipeline

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// A plan costs time in proportion to the command line, so the number of plans is bounded.
const (
	// mostUses is how many uses of one option are each tried alone.
	mostUses = 16
	// mostTrials is how many plans are made at most.
	mostTrials = 128
)

// batches divides arguments into those that are left out together. Copies of an argument always
// are. So are the uses of an option that has too many, except for the last, which may override them.
func batches(list []*options.Arg) (all [][]*options.Arg) {
	type key struct {
		id           opt.ID
		text, origin string
	}
	uses, last, places := map[opt.ID]int{}, map[opt.ID]string{}, map[key]int{}
	for _, a := range list {
		uses[a.ID]++
		last[a.ID] = Typed(a)
	}
	for _, a := range list {
		k := key{a.ID, Typed(a), a.Origin}
		if uses[a.ID] > mostUses && k.text != last[a.ID] {
			k = key{id: a.ID}
		}
		if _, ok := places[k]; !ok {
			places[k], all = len(all), append(all, nil)
		}
		all[places[k]] = append(all[places[k]], a)
	}
	if len(all) <= mostTrials {
		return all
	}
	var merged [][]*options.Arg
	for run := range slices.Chunk(all, (len(all)+mostTrials-1)/mostTrials) {
		merged = append(merged, slices.Concat(run...))
	}
	return merged
}

// trial is a plan without some of the user's arguments.
type trial struct {
	arguments []*options.Arg
	isOwn     map[*options.Arg]bool
	// failure is the error of a plan that failed. Such a plan, or an empty one, has no twins.
	failure string
	pairing
}

func (p *Pipeline) tryWithout(arguments []*options.Arg) *trial {
	if p.remembering == nil {
		p.remembering = machine.Remember(p.Machine)
	}
	m, argv := remove(p.remembering, p.Argv, arguments)
	return p.try(arguments, m, argv)
}

// try takes a nil command line for one that cannot be made.
func (p *Pipeline) try(arguments []*options.Arg, m machine.Machine, argv []string) *trial {
	t := &trial{arguments: arguments, isOwn: map[*options.Arg]bool{}}
	for _, a := range arguments {
		t.isOwn[a] = true
	}
	if argv == nil {
		return t
	}
	other := (&Pipeline{Machine: m, Argv: argv, folder: p.folder}).planOn(m)
	if at := slices.IndexFunc(other.Compilation.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity >= diag.Error }); at >= 0 {
		t.failure = other.Compilation.Diagnostics[at].Text
	} else if len(other.Steps) > 0 {
		t.pairing = pair(p.Steps, other.Steps)
	}
	return t
}

// nameOf names arguments that are left out together.
func (p *Pipeline) nameOf(batch []*options.Arg) string {
	first, last := batch[0], batch[len(batch)-1]
	if !slices.ContainsFunc(batch, func(a *options.Arg) bool { return Typed(a) != Typed(first) }) {
		return Typed(first) + p.standsFor(first)
	}
	return "the " + prose.Count(len(batch), "argument") + " from " + Typed(first) + " to " + Typed(last)
}

// isOnlyReasonFor holds for a step that the plan without the arguments lacks.
func (t *trial) isOnlyReasonFor(s *Step) bool { return t.twins != nil && t.twins[s] == nil }

// effect is what arguments do to one step.
type effect struct {
	// becomes has the flags whose reasons name them, and brings the others that go with them.
	becomes, brings []*Flag
	// displaces has the flags of the plan without them.
	displaces []*Flag
	reorders  bool
	// hash is the -cuid that they change. Nearly any option does, so that is not reaching a step.
	hash *Flag
}

func (e effect) reaches() bool {
	return len(e.becomes)+len(e.brings)+len(e.displaces) > 0 || e.reorders
}

const hashFlag = "-cuid="

func (t *trial) effectOn(s *Step) (e effect) {
	isOwn := func(w Word) bool { return w.Reason.Arg != nil && t.isOwn[w.Reason.Arg.Root()] }
	ours, twin := s.Flags(), t.twins[s]
	for i := range ours {
		if slices.ContainsFunc(ours[i].Words, isOwn) {
			e.becomes = append(e.becomes, &ours[i])
		}
	}
	if twin == nil || slices.EqualFunc(s.Words, twin.Words, func(a, b Word) bool { return a.Text == b.Text }) {
		return e
	}
	ourKeys, theirKeys := s.keys(unnumbered), twin.keys(unnumbered)
	gone, come := surplus(ourKeys, theirKeys), surplus(theirKeys, ourKeys)
	isHash := func(key string) bool { return strings.HasPrefix(key, hashFlag) }
	for _, i := range gone {
		switch {
		case slices.ContainsFunc(ours[i].Words, isOwn):
		case isHash(ourKeys[i]) && slices.ContainsFunc(theirKeys, isHash):
			e.hash = &ours[i]
		default:
			e.brings = append(e.brings, &ours[i])
		}
	}
	for _, i := range come {
		if e.hash == nil || !isHash(theirKeys[i]) {
			e.displaces = append(e.displaces, &twin.flags[i])
		}
	}
	e.reorders = !e.reaches() && !slices.Equal(slices.DeleteFunc(ourKeys, isHash), slices.DeleteFunc(theirKeys, isHash))
	return e
}

// name is what the flags have in common that take each other's place.
func (f *Flag) name() string {
	name, _, _ := strings.Cut(strings.Replace(f.Words[0].Text, "no-", "", 1), "=")
	return strings.TrimRight(name, "0123456789")
}

// alone returns the flags that no other shares its name with, by that name.
func alone(flags []*Flag) map[string]*Flag {
	byName := map[string]*Flag{}
	for _, f := range flags {
		if _, isShared := byName[f.name()]; isShared {
			byName[f.name()] = nil
		} else {
			byName[f.name()] = f
		}
	}
	return byName
}

// Experiment plans again without each of the user's arguments, and notes in the steps and their
// flags what depends on which. A rule's reason names only what the rule looked at last.
func (p *Pipeline) Experiment() {
	if p.isTried || len(p.Arguments()) == 0 {
		return
	}
	p.isTried = true
	isRandom := p.Compilation.Args.Peek(opt.FuseCuidEQ).Value() == "random"
	for _, batch := range batches(p.arguments) {
		t, name := p.tryWithout(batch), p.nameOf(batch)
		for _, s := range p.Steps {
			e := t.effectOn(s)
			if t.isOnlyReasonFor(s) {
				s.OnlyWith = append(s.OnlyWith, name)
			}
			if e.reaches() {
				s.ReachedBy = append(s.ReachedBy, name)
			}
			if e.hash != nil && !isRandom {
				e.hash.Given = append(e.hash.Given, Dependence{Argument: name})
			}
			ours, theirs := alone(e.brings), alone(e.displaces)
			for _, f := range e.brings {
				d := Dependence{Argument: name}
				if rival := theirs[f.name()]; rival != nil && ours[f.name()] != nil {
					d.Otherwise = rival.Text
				}
				f.Given = append(f.Given, d)
			}
		}
	}
}
