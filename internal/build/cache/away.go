package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gdriver/gdriver/internal/build/remote"
	"github.com/gdriver/gdriver/jobs"
)

// parcel is a job that is ready for the engine.
type parcel struct {
	*probe
	engine *remote.Engine
	packed *remote.Packed
}

// delivery is what came back. Its error is the reason why the job runs here after all.
type delivery struct {
	hit       *hit
	wasCached bool
	err       error
}

func (r Runner) noteStay(c jobs.Command, why error) {
	if r.Cache.servers.Engine != nil && r.OnStay != nil {
		r.OnStay(c, why)
	}
}

// runAnywhere is runAndKeep, but tries the engine first.
func (r Runner) runAnywhere(ctx context.Context, q *request) (refused, err error) {
	engine := q.cache.servers.Engine
	if engine == nil {
		return q.runAndKeep(ctx, r.Next)
	}
	var d delivery
	var local *run
	if p, err := q.pack(ctx, engine, r.Next); err != nil {
		d.err = err
	} else if d, local = p.race(ctx, r.Next); d.err == nil {
		d.err = q.restore(d.hit)
	}
	if d.err == nil {
		return q.accept(d)
	} else if ctx.Err() != nil {
		return errFailed, ctx.Err()
	}
	r.noteStay(q.Command, d.err)
	if local != nil {
		refused, err = local.finish()
	} else {
		refused, err = q.runAndKeep(ctx, r.Next)
	}
	// A job that fails here too is not the worker's fault.
	failure := (*remote.Failure)(nil)
	isBlamed := errors.As(d.err, &failure) && err == nil
	if isBlamed {
		engine.Blame(failure)
	}
	if isBlamed || errors.Is(d.err, remote.ErrUnavailable) {
		q.cache.count(q.Job.Tool, fallbackCounter, 1)
	}
	return refused, err
}

func (q *request) pack(ctx context.Context, engine *remote.Engine, next jobs.Runner) (p *parcel, err error) {
	if err := q.whyStays(); err != nil {
		return nil, err
	} else if engine.IsLeftAlone() {
		return nil, remote.ErrUnavailable
	}
	p = &parcel{engine: engine}
	if p.probe, err = q.probe(ctx, next); err == nil {
		p.packed, err = remote.Pack(p.job)
	}
	return p, err
}

// race starts the job here too once it is overdue, as no server says whether a job is long or
// forgotten. It returns that run, unless the engine's result came first.
func (p *parcel) race(ctx context.Context, next jobs.Runner) (delivery, *run) {
	release, err := p.engine.Reserve(ctx)
	if err != nil {
		return delivery{err: err}, nil
	}
	defer release()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	delivered, ran := make(chan delivery, 1), make(chan *run, 1)
	go func() { delivered <- p.send(ctx) }()
	select {
	case d := <-delivered:
		return d, nil
	case <-time.After(p.engine.Overdue):
	}
	go func() {
		local, _ := p.watched(ctx, p.Command, next)
		ran <- local
	}()
	select {
	case local := <-ran:
		if ctx.Err() == nil {
			p.engine.Fail(fmt.Errorf("a job that was started here %v later ended first", p.engine.Overdue))
		}
		return delivery{err: remote.ErrUnavailable}, local
	case d := <-delivered:
		if d.err == nil {
			stop()
			<-ran
			return d, nil
		}
		return d, <-ran
	}
}

// send writes nothing here.
func (p *parcel) send(ctx context.Context) delivery {
	start := time.Now()
	result, err := p.engine.Execute(ctx, p.packed)
	if err != nil {
		return delivery{err: err}
	}
	// Not every engine says how long a job ran.
	h := &hit{entry: entry{description: p.description, took: cmp.Or(result.Took, time.Since(start))}, fresh: slices.Clone(p.facts), isNew: true}
	h.messages = messages{stdout: result.Stdout, stderr: result.Stderr}.changed(p.packed.Localized).changed(p.temps.abstract)
	for _, o := range result.Outputs[:len(p.outputs)] {
		h.outputs, h.contents = append(h.outputs, output{isWritten: true, isExecutable: o.IsExecutable}), append(h.contents, []byte(o.Data))
	}
	switch p.markNeeds(h); {
	case p.job.IsCompile && result.Outputs[1].Data != string(p.dependencies):
		return delivery{err: errOtherFiles}
	case p.needsInodes(h.shows):
		return delivery{err: errInodes}
	case slices.ContainsFunc(p.packed.Telltales, h.shows):
		return delivery{err: errNamesWorker}
	case !h.messages.suit(p.Stdio):
		return delivery{err: errTwoStreams}
	}
	return delivery{hit: h, wasCached: result.WasCached}
}

// accept finishes a job whose outputs have been written, and returns as runAndKeep does.
func (q *request) accept(d delivery) (refused, err error) {
	if d.wasCached {
		q.cache.count(q.Job.Tool, remoteHitCounter, 1)
	} else {
		q.cache.count(q.Job.Tool, remoteRunCounter, 1)
	}
	if err := d.hit.messages.changed(q.temps.expand).print(q.Stdio); err != nil {
		return errFailed, err
	}
	if slices.ContainsFunc(d.hit.contents, func(data []byte) bool { return q.temps.areNamedIn(string(data)) }) {
		return errNamesTemp, nil
	}
	return q.keep(d.hit), nil
}
