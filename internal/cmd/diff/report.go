package diff

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
)

// Report is what a comparison found.
type Report struct {
	// A and B are the sides, as the user named them.
	A, B string
	// Scripts has the file in which a change is pinned.
	Scripts map[plandiff.Change]string

	// single is set if one plan was compared with one.
	single   *plandiff.Diff
	set      *Set
	sides    [2]*Side
	summary  plandiff.Summary
	skipped  skips
	bothFail int
	ends     map[int][2]*Plan
	causes   changes.Causes
	smallest map[plandiff.Change]Command
}

// Differs reports whether there is any change.
func (r *Report) Differs() bool { return r.summary.Changed > 0 }

// Finding is a change, and the smallest command that shows it.
type Finding struct {
	plandiff.Change
	Command Command
}

// Findings are there once the report is reduced. The toolkits of built-in commands have the
// paths that they have on the sample machine.
func (r *Report) Findings() (list []Finding) {
	for _, t := range r.summary.Tallies() {
		c := r.smallest[t.Change]
		if c.Argv = slices.Clone(c.Argv); r.set.isBuiltIn {
			toSample := joblog.NewNormalizer(joblog.Place{Path: c.Dir + "/cuda", Name: sampleCUDA}, joblog.Place{Path: c.Dir + "/rocm", Name: sampleROCm})
			for i, word := range c.Argv {
				c.Argv[i] = toSample.Places(word)
			}
		}
		list = append(list, Finding{t.Change, c})
	}
	return list
}

func (r *Report) cause(c plandiff.Change) string {
	if cause := r.causes.Of(c); cause != nil {
		return cause.String()
	}
	return ""
}

func (r *Report) reduced(c plandiff.Change) string {
	if command, ok := r.smallest[c]; ok {
		return command.Text()
	}
	return ""
}

// Text is "" if nothing differs and there is nothing else to say.
func (r *Report) Text() string {
	var sections []string
	counts := fmt.Sprintf("%d of %d commands differ", r.summary.Changed, r.summary.Commands)
	switch {
	case !r.Differs() && (r.single != nil || r.set.isProject):
		return ""
	case r.single != nil:
		sections = []string{r.single.Show(r.cause)}
	case r.bothFail > 0:
		counts += fmt.Sprintf("; %d end in an error on both sides", r.bothFail)
		fallthrough
	default:
		sections = []string{counts + "\n", r.summary.Text(r.example, r.cause, r.shownBy), r.skippedText()}
	}
	return fmt.Sprintf("--- %s\n+++ %s\n\n", r.A, r.B) + strings.Join(slices.DeleteFunc(sections, func(s string) bool { return s == "" }), "\n")
}

func (r *Report) example(t *plandiff.Tally) string {
	switch first := r.set.Commands[t.Commands[0]]; {
	case !r.set.isProject:
		return prose.Printable(first.Position())
	case len(t.Commands) == 1 && r.summary.Commands > 1:
		return first.Source
	}
	return ""
}

// shownBy gives a built-in command even if it was not reduced, as it cannot be looked up.
func (r *Report) shownBy(c plandiff.Change) string {
	text := r.reduced(c)
	if text == "" && r.set.isBuiltIn {
		text = r.set.Commands[r.summary.Of(c).Commands[0]].Text()
	}
	if text == "" {
		return ""
	}
	return "shown by: " + prose.Printable(text)
}

func (r *Report) skippedText() string {
	const mostShown = 15
	list, total, shown := r.skipped.sorted(), 0, 0
	for _, s := range list {
		total += s.Count
	}
	if total == 0 {
		return ""
	}
	text, width := fmt.Sprintf("%d skipped\n", total), len(fmt.Sprint(list[0].Count))
	for _, s := range list[:min(len(list), mostShown)] {
		text, shown = text+fmt.Sprintf("  %*dx %s  (%s)\n", width, s.Count, prose.Printable(s.Reason), prose.Printable(s.First.Position())), shown+s.Count
	}
	if shown < total {
		text += fmt.Sprintf("  and %d more, for %s that --json lists\n", total-shown, prose.Count(len(list)-mostShown, "reason"))
	}
	return text
}

// JSON is described in docs/formats.md.
func (r *Report) JSON() []byte {
	type change struct {
		Section  string  `json:"section"`
		Text     string  `json:"text"`
		Count    int     `json:"count"`
		Cause    string  `json:"cause,omitempty"`
		Commands []Place `json:"commands,omitempty"`
		Example  string  `json:"example,omitempty"`
		Reduced  string  `json:"reduced,omitempty"`
		Script   string  `json:"script,omitempty"`
	}
	document := struct {
		Version  int      `json:"version"`
		A        string   `json:"a"`
		B        string   `json:"b"`
		Compared int      `json:"compared"`
		Differ   int      `json:"differ"`
		BothFail int      `json:"both_fail"`
		Changes  []change `json:"changes"`
		Skipped  []skip   `json:"skipped"`
	}{1, r.A, r.B, r.summary.Commands, r.summary.Changed, r.bothFail, []change{}, r.skipped.sorted()}
	for _, t := range r.summary.Tallies() {
		c := change{Section: t.Section, Text: t.Text, Count: len(t.Commands), Cause: r.cause(t.Change), Reduced: r.reduced(t.Change), Script: r.Scripts[t.Change]}
		for i := 0; i < len(t.Commands) && r.single == nil; i++ {
			c.Commands = append(c.Commands, r.set.Commands[t.Commands[i]].Place)
		}
		if r.single == nil {
			c.Example = r.set.Commands[t.Commands[0]].Text()
		}
		document.Changes = append(document.Changes, c)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(document) // strings and numbers, into memory
	return out.Bytes()
}
