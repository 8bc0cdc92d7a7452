package diff

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gdriver/gdriver/internal/base/parallel"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
)

// Sides readies two compilers for a set. With follows, a bare "gdriver" models the other side's clang.
func (p *Planner) Sides(set *Set, compilers [2]Compiler, follows bool) (sides [2]*Side, err error) {
	mounts := !set.isProject || p.Snapshot != nil && (!compilers[0].IsModel || !compilers[1].IsModel)
	isFollower := func(i int) bool {
		return follows && !set.isProject && isModel(compilers[i].Name) && !compilers[1-i].IsModel
	}
	for i, c := range compilers {
		if !isFollower(i) {
			if sides[i], err = p.newSide(c, mounts); err != nil {
				return sides, err
			}
		}
	}
	for i, c := range compilers {
		if isFollower(i) {
			sides[i] = sides[1-i].modelOf(c)
		}
		// A program that is no clang would answer alike to every command.
		if _, err := sides[i].Machine(); err != nil && !set.isProject {
			return sides, err
		}
	}
	if set.isProject && mounts {
		err = p.standIn(set.Commands, p.Snapshot)
	}
	return sides, err
}

// plans gives a command to both sides. Its name picks the mode. A wrapper script would lose that, hence the flag.
func plans(ctx context.Context, c Command, a, b *Side, patience time.Duration) (planA, planB *Plan, err error) {
	if strings.Contains(filepath.Base(c.Argv[0]), "++") && (!a.IsModel || !b.IsModel) {
		c.Argv = slices.Insert(slices.Clone(c.Argv), 1, "--driver-mode=g++")
	}
	// A refusal spares asking the other side, so the model goes first.
	if b.IsModel && !a.IsModel {
		a, b = b, a
		defer func() { planA, planB = planB, planA }()
	}
	if planA, err = a.plan(ctx, c, patience); err != nil || planA.ending.Refusal != "" {
		return planA, planA, err
	}
	planB, err = b.plan(ctx, c, patience)
	return planA, planB, err
}

// verdict is what became of one command.
type verdict struct {
	changes []plandiff.Change
	// skipped says why it was not compared, and fault is the same where that is trouble.
	skipped string
	fault   error
	// bothFail says that each side ends in an error.
	bothFail bool
	picked   int
	// ends are the two plans without their jobs.
	ends [2]*Plan
}

func (p *Planner) judge(ctx context.Context, c Command, sides [2]*Side, isProject bool, patience time.Duration) (v verdict) {
	a, b, err := plans(ctx, c, sides[0], sides[1], patience)
	switch {
	case err != nil:
		return verdict{fault: err}
	case refusal(a, b) != "" && isProject:
		return verdict{fault: errors.New(refusal(a, b))}
	case refusal(a, b) != "":
		return verdict{skipped: refusal(a, b)}
	case a.ending.NeedsClang || b.ending.NeedsClang:
		return verdict{skipped: asksForText}
	case a.crash() != "" && b.crash() != "":
		return verdict{skipped: "both sides crash or hang"}
	case len(a.Jobs)+len(b.Jobs) == 0 && a.crash()+b.crash() == "" && isProject:
		return verdict{fault: errNoJob("neither compiler plans a job", b)}
	}
	compared := compare(a, b, p.Filter)
	v = verdict{changes: compared.Changes(), bothFail: a.ending.Failed && b.ending.Failed, picked: compared.picked}
	if len(v.changes) > 0 {
		a.Log, b.Log, v.ends = nil, nil, [2]*Plan{a, b}
	}
	return v
}

func (p *Planner) progress(format string, done, total int, more string) {
	p.Progress(fmt.Sprintf(format, done, total) + more)
}

// Many compares two sides on each command of a set. The errors are of commands that could not be compared.
func (p *Planner) Many(ctx context.Context, set *Set, names [2]string, sides [2]*Side) (*Report, []error) {
	p.hold()
	verdicts := make([]verdict, len(set.Commands))
	var done, differ atomic.Int64
	parallel.Each(ctx, len(verdicts), p.Slots, func(i int) {
		if verdicts[i] = p.judge(ctx, set.Commands[i], sides, set.isProject, p.Patience); len(verdicts[i].changes) > 0 {
			differ.Add(1)
		}
		p.progress("%d of %d commands", int(done.Add(1)), len(verdicts), fmt.Sprintf(", %d differ", differ.Load()))
	})
	if ctx.Err() != nil {
		return nil, []error{ctx.Err()}
	}
	r := &Report{A: names[0], B: names[1], set: set, sides: sides, skipped: maps.Clone(set.skipped), causes: changes.Causes{}, ends: map[int][2]*Plan{}}
	var faults []error
	picked := 0
	for i, v := range verdicts {
		switch picked += v.picked; {
		case v.fault != nil:
			faults = append(faults, fmt.Errorf("%s: %w", set.Commands[i].where(), v.fault))
		case v.skipped != "":
			r.skipped.add(v.skipped, set.Commands[i].Place)
		default:
			r.summary.Add(i, v.changes)
			if r.ends[i] = v.ends; v.bothFail {
				r.bothFail++
			}
		}
	}
	r.cite(ctx, p)
	const mostShown = 5
	switch {
	case len(faults) > 0:
		faults = append(faults[:min(len(faults), mostShown)], fmt.Errorf("%d of %d commands could not be compared", len(faults), len(verdicts)))
	case r.summary.Commands == 0:
		faults = []error{errors.New("no command could be compared")}
	case r.bothFail == r.summary.Commands && r.summary.Changed == 0:
		faults = []error{errors.New("both sides fail on every command")}
	case len(p.Filter.Only) > 0 && picked == 0 && r.summary.Changed == 0:
		faults = []error{errNonePicked}
	}
	return r, faults
}
