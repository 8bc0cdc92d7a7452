// Package cachereport words what "gdriver cache" shows.
package cachereport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/build/cache"
)

// version is that of both JSON documents.
const version = 1

// Usage is the state of a cache.
type Usage struct {
	Version int    `json:"version"`
	Enabled bool   `json:"enabled"`
	Folder  string `json:"folder"`
	Limit   int64  `json:"limit"`
	figures
	Tools   []toolUsage `json:"tools"`
	Reasons []reason    `json:"reasons"`
}

type figures struct {
	Hits         int64   `json:"hits"`
	Misses       int64   `json:"misses"`
	NotCached    int64   `json:"not_cached"`
	SecondsSaved float64 `json:"seconds_saved"`
	Size         int64   `json:"size"`
	ofServers
}

type ofServers struct {
	SharedHits int64 `json:"shared_hits"`
	RemoteHits int64 `json:"remote_hits"`
	RemoteRuns int64 `json:"remote_runs"`
	Fallbacks  int64 `json:"fallbacks"`
}

func (f *figures) add(u cache.Usage) {
	f.Hits, f.Misses, f.Size = f.Hits+u.Hits, f.Misses+u.Misses, f.Size+u.Size
	f.SharedHits, f.RemoteHits = f.SharedHits+u.SharedHits, f.RemoteHits+u.RemoteHits
	f.RemoteRuns, f.Fallbacks = f.RemoteRuns+u.RemoteRuns, f.Fallbacks+u.Fallbacks
	f.SecondsSaved += u.Saved.Seconds()
	for _, n := range u.Refusals {
		f.NotCached += n
	}
}

type toolUsage struct {
	Tool string `json:"tool"`
	figures
}

type reason struct {
	Tool   string `json:"tool"`
	Reason string `json:"reason"`
	Count  int64  `json:"count"`
}

// NewUsage reads a cache's counts, and measures it.
func NewUsage(c *cache.Cache, isEnabled bool) (*Usage, error) {
	list, err := c.Usage()
	u := &Usage{Version: version, Enabled: isEnabled, Folder: c.Dir, Limit: c.Limit, Tools: []toolUsage{}, Reasons: []reason{}}
	for _, of := range list {
		tool := toolUsage{Tool: of.Tool}
		tool.add(of)
		u.add(of)
		u.Tools = append(u.Tools, tool)
		for _, text := range slices.Sorted(maps.Keys(of.Refusals)) {
			u.Reasons = append(u.Reasons, reason{of.Tool, text, of.Refusals[text]})
		}
	}
	slices.SortStableFunc(u.Reasons, func(a, b reason) int { return cmp.Compare(b.Count, a.Count) })
	return u, err
}

// JSON is described in docs/formats.md.
func (u *Usage) JSON() []byte { return indented(u) }

func indented[T Usage | Forecast](document *T) []byte {
	text, _ := json.MarshalIndent(document, "", "  ")
	return append(text, '\n')
}

// Text is a table by tool.
func (u *Usage) Text() []byte {
	var out bytes.Buffer
	if !u.Enabled {
		out.WriteString("The cache is off. GDRIVER_CACHE=1 turns on this one:\n")
	}
	fmt.Fprintf(&out, "%s: %s of at most %s\n", prose.Printable(u.Folder), prose.Size(u.Size), prose.Size(u.Limit))
	if len(u.Tools) == 0 {
		return append(out.Bytes(), "No job has used it yet.\n"...)
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\ntool\thits\tmisses\tnot cached\ttime saved\tsize\n")
	rows := append(slices.Clip(u.Tools), toolUsage{"total", u.figures})
	for _, t := range rows {
		saved := prose.Duration(time.Duration(t.SecondsSaved * float64(time.Second)))
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\n", prose.Printable(t.Tool), t.Hits, t.Misses, t.NotCached, saved, prose.Size(t.Size))
	}
	if u.ofServers != (ofServers{}) {
		fmt.Fprint(table, "\ntool\tshared hits\tremote hits\tremote runs\tfall-backs\n")
	}
	for _, t := range rows {
		if t.ofServers != (ofServers{}) {
			fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", prose.Printable(t.Tool), t.SharedHits, t.RemoteHits, t.RemoteRuns, t.Fallbacks)
		}
	}
	if len(u.Reasons) > 0 {
		fmt.Fprint(table, "\nNot cached:\n")
	}
	for _, r := range u.Reasons {
		fmt.Fprintf(table, "  %d\t%s\t%s\n", r.Count, prose.Printable(r.Tool), prose.Printable(r.Reason))
	}
	_ = table.Flush()
	return out.Bytes()
}
