package cache

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/jobs"
)

// Outcome is what would become of a job.
type Outcome string

// The outcomes.
const (
	Hit  Outcome = "hit"
	Miss Outcome = "miss"
	// Depends is a hit if the jobs before it make the same files again.
	Depends   Outcome = "depends"
	NotCached Outcome = "not cached"
)

// Forecast is an outcome with its reasons, a phrase each.
type Forecast struct {
	Outcome Outcome
	Reasons []string
}

// Foresee tells what Run would do, and changes neither the store nor a file that lasts. A hit
// gets its temporary outputs, for the jobs after it. isPending holds for the files that an
// earlier job would have to make. next runs the preprocessor, where that decides.
func (c *Cache) Foresee(ctx context.Context, command jobs.Command, isPending func(path string) bool, next jobs.Runner) Forecast {
	q, refused := c.outline(command)
	if refused != nil {
		return Forecast{NotCached, []string{refused.Error()}}
	}
	pending := map[int]bool{}
	for i := range q.inputs {
		if isPending(q.temps.expand(q.inputs[i].name)) {
			pending[i] = true
		} else if !q.digestInput(&q.inputs[i]) {
			return Forecast{NotCached, []string{errNoInput.Error()}}
		}
	}
	if len(pending) == 0 {
		if h := q.find(ctx, next); h != nil {
			for i, name := range q.outputs {
				if scratch.In(name) {
					_ = q.restoreOutput(h, i)
				}
			}
			if h.isShared() {
				return Forecast{Hit, []string{"the shared cache has it"}}
			}
			return Forecast{Outcome: Hit}
		}
	}
	return q.explainMiss(ctx, pending)
}

func (q *request) explainMiss(ctx context.Context, pending map[int]bool) Forecast {
	last := q.latest()
	if last.refusal != "" && last.refusedKey == q.key() {
		return Forecast{NotCached, []string{"when it last ran, it was not kept: " + last.refusal}}
	}
	// An entry with the same words and inputs says more than the last one.
	entries := slices.Concat(q.entries(), q.sharedEntries(ctx))
	at := slices.IndexFunc(entries, func(e entry) bool { return e.footprint == last.footprint && slices.Equal(e.words, q.words) })
	if at < 0 {
		at = slices.IndexFunc(entries, func(e entry) bool { return slices.Equal(e.words, q.words) })
	}
	if at < 0 {
		entries = slices.Concat(entriesAt(q.shelf, last.key), entries)
		at = max(0, slices.IndexFunc(entries, func(e entry) bool { return e.footprint == last.footprint }))
	}
	var reasons []string
	switch {
	case len(entries) > 0:
		reasons = q.differences(&entries[at], pending)
	case last.refusal != "":
		reasons = []string{"when it last ran, it was not kept: " + last.refusal}
	default:
		reasons = []string{"the cache has no run of this step"}
	}
	if len(reasons) == 0 && len(pending) > 0 {
		return Forecast{Depends, []string{"it is a hit if the steps before it make the same files again"}}
	} else if len(reasons) == 0 {
		reasons = []string{"its entry was trimmed away, or is damaged"}
	}
	return Forecast{Miss, reasons}
}

// differences lists what keeps an entry from serving.
func (q *request) differences(e *entry, pending map[int]bool) []string {
	reasons := slices.Concat(q.wordChanges(e.words), changesOf("variable", e.env, q.env))
	if e.needsFolder && e.folder != q.folder {
		reasons = append(reasons, "its result depends on its folder, which was "+e.folder)
	}
	if !e.messages.suit(q.Stdio) {
		reasons = append(reasons, "its messages were kept for standard output and error that led elsewhere")
	}
	for i, in := range q.inputs {
		if name := q.temps.expand(in.name); !pending[i] && (i >= len(e.inputs) || e.inputs[i].digest != in.digest) {
			if scratch.In(name) {
				name = path.Base(name)
			}
			reasons = append(reasons, "input changed: "+name)
		}
	}
	facts, _ := e.facts()
	q.cache.files.with(q.dir, func(view *footprint.View) {
		for _, change := range view.Changes(facts) {
			if text := q.phrase(change); !slices.Contains(reasons, text) {
				reasons = append(reasons, text)
			}
		}
	})
	return reasons
}

func (q *request) phrase(c footprint.Change) string {
	what := "file"
	switch {
	case c.Question == footprint.Variable:
		what = "variable"
	case c.Question == footprint.Libraries, c.IsCode && c.WasRead && c.Kind != footprint.Absent && strings.Contains(path.Base(c.Path), ".so"):
		what = "library of the tool"
	case c.IsCode:
		what = "tool"
	case slices.ContainsFunc(q.inputs, func(in input) bool { return in.name == c.Path }):
		what = "input"
	case c.Kind == footprint.Folder:
		what = "folder"
	case q.Job.ReadsHeaders && !slices.ContainsFunc(q.Job.SideInputs, func(in jobs.SideInput) bool { return in.Name == c.Path && in.Kind != jobs.ForcedHeader }):
		what = "header"
	}
	switch c.Difference {
	case footprint.Appeared:
		return what + " appeared where none was found before: " + c.Path
	case footprint.Vanished:
		return what + " is gone: " + c.Path
	case footprint.Touched:
		return what + " has another time, which the result records: " + c.Path
	case footprint.Replaced:
		return what + " has another inode, on which the result depends: " + c.Path
	default:
		return what + " changed: " + c.Path
	}
}

// wordChanges speaks of a flag together with its value.
func (q *request) wordChanges(then []string) []string {
	flags := func(words []string) (list []string) {
		for i := 1; i < len(words); i++ {
			if word := prose.Quote(strings.ReplaceAll(words[i], marker, "")); strings.HasPrefix(words[i], "-") || len(list) == 0 {
				list = append(list, word)
			} else {
				list[len(list)-1] += " " + word
			}
		}
		return list
	}
	var reasons []string
	if len(then) > 0 && then[0] != q.words[0] {
		reasons = append(reasons, "tool changed: "+then[0]+" is now "+q.words[0])
	}
	return append(reasons, changesOf("flag", flags(then), flags(q.words))...)
}

func changesOf(what string, then, now []string) (reasons []string) {
	surplus := map[string]int{}
	for _, item := range now {
		surplus[item]++
	}
	for _, item := range then {
		if surplus[item]--; surplus[item] < 0 {
			reasons = append(reasons, what+" removed: "+item)
		}
	}
	for _, item := range now {
		if surplus[item]--; surplus[item] >= 0 {
			reasons = append(reasons, what+" added: "+item)
		}
	}
	if reasons == nil && !slices.Equal(then, now) {
		return []string{"the order of its " + what + "s changed"}
	}
	return reasons
}
