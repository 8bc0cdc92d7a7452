package cache

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/jobs"
)

// near is an entry of a compile that differs from a request only in the list of architectures,
// or in where the project lies. It serves if the preprocessor shows that neither reaches the
// code. That costs a sixth of the compile, once: the request then gets an entry of its own.
type near struct {
	*request
	hit     *hit
	move    move
	relists bool
	// isMapped says that the program sees the same paths in both places.
	isMapped bool
}

func (q *request) findNear(ctx context.Context, entries []entry, next jobs.Runner) *hit {
	hasOtherOutput := slices.ContainsFunc(q.Job.SideOutputs, func(f jobs.File) bool { return f != q.Job.DepFile })
	if !q.makesCode() || !q.Job.ReadsHeaders || len(q.Job.Outputs) != 1 || hasOtherOutput {
		return nil
	}
	for _, e := range entries {
		if n := q.nearTo(e); n != nil {
			return n.confirmed(ctx, next)
		}
	}
	return nil
}

// nearTo returns nil unless all but the preprocessor speaks for the entry.
func (q *request) nearTo(e entry) *near {
	if len(e.words) != len(q.words) || !e.messages.suit(q.Stdio) {
		return nil
	}
	n := &near{request: q}
	if _, isSame := q.differsInList(e.words, nil); !isSame || e.needsFolder && e.folder != q.folder {
		n.move = moveBetween(&e.description, &q.description)
	}
	var isLike bool
	if n.relists, isLike = q.differsInList(e.words, n.move); !isLike || !n.relists && n.move == nil {
		return nil
	}
	facts, ok := e.facts()
	// Debug information cuts paths in pieces, which no search of the output finds.
	if !ok || !n.move.keepsMaps(e.words) || q.traits.has(debugs) && !n.move.isHiddenBy(debugMap, e.words, facts) {
		return nil
	}
	n.isMapped = n.move.isHiddenBy(macroMap, e.words, facts)
	q.cache.files.with(q.dir, func(view *footprint.View) { facts, ok = view.Restamped(n.move.facts(facts)) })
	if !ok {
		return nil
	}
	if n.hit = q.load(e); n.hit == nil {
		return nil
	}
	// The preprocessor writes the list of headers anew.
	for i := 1; i < len(n.hit.contents); i++ {
		n.hit.contents[i] = nil
	}
	if n.move.showsIn(n.hit.shows) || n.relists && strings.Contains(e.messages.stderr, "<command line>") {
		return nil
	}
	n.hit.isNew = true
	n.hit.fresh, n.hit.description, n.hit.needsFolder = facts, q.description, e.needsFolder || n.move != nil
	return n
}

// differsInList compares words that have moved. isLike holds if nothing else differs.
func (q *request) differsInList(words []string, m move) (relists, isLike bool) {
	for i, word := range words {
		switch {
		case m.word(word) == q.words[i]:
		case strings.HasPrefix(word, archList) && strings.HasPrefix(q.words[i], archList):
			relists = true
		default:
			return false, false
		}
	}
	return relists, true
}

// confirmed returns the hit, if the preprocessor agrees.
func (n *near) confirmed(ctx context.Context, next jobs.Runner) *hit {
	dir, err := scratch.Make(n.TempDir, "gdriver")
	if err != nil {
		return nil
	}
	defer os.RemoveAll(dir) //nolint:errcheck // scratch files
	text, dependencies := dir+"/text", dir+"/dependencies"
	r, err := n.watched(ctx, n.proving(text, dependencies), next)
	if err != nil || r.err != nil {
		return nil
	}
	// The entry's footprint is only good here if the preprocessor looks nowhere else.
	facts, err := r.footprint()
	if err != nil || !n.hit.fresh.Covers(facts) {
		return nil
	}
	if n.move != nil {
		if data, err := os.ReadFile(text); err != nil || n.move.mayReach(string(data), n.isMapped) {
			return nil
		}
	}
	for i := 1; i < len(n.hit.contents); i++ {
		if n.hit.contents[i], err = os.ReadFile(dependencies); err != nil {
			return nil
		}
	}
	return n.hit
}

// proving returns the command that stops after the preprocessor, and fails if it expands a
// list of architectures that has changed.
func (n *near) proving(text, dependencies string) jobs.Command {
	action := "-Eonly"
	if n.move != nil {
		action = "-E"
	}
	c := n.Command
	c.Stdio = jobs.Stdio{Stdout: io.Discard, Stderr: io.Discard}
	c.Argv = preprocessing(n.Argv, text, dependencies, "-Wfatal-errors", "-Werror=macro-redefined", "-P", action)
	for i, word := range c.Argv {
		if strings.HasPrefix(word, archList) && n.relists {
			// This is an error wherever it is expanded, even as an argument that a macro drops.
			c.Argv[i] = archList + "__has_include"
		}
	}
	return c
}
