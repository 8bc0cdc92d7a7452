package cache

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/jobs"
)

// asksClock reports whether a compile expanded a time macro, however that was spelled. Clang
// then needs the time zone, whose file the C library reads on first use. Where that library
// might read none, any compile may have.
func (q *request) asksClock(facts footprint.Footprint) bool {
	if q.Job.Tool != jobs.Compiler || q.traits.has(fixedClock) {
		return false
	}
	zone, isSet := os.LookupEnv("TZ")
	isGlibc := slices.ContainsFunc(facts, func(f footprint.Fact) bool { return path.Base(f.Path) == "libc.so.6" })
	if isSet && (!isGlibc || zone == ":") {
		return true
	}
	zone = strings.TrimPrefix(zone, ":")
	return slices.ContainsFunc(facts, func(f footprint.Fact) bool {
		return f.Path == "/etc/localtime" || strings.HasSuffix(f.Path, "/Universal") ||
			zone != "" && (f.Path == zone || strings.HasSuffix(f.Path, "/"+zone))
	})
}

// shows reports whether the outputs or the messages have a text.
func (h *hit) shows(text string) bool {
	return strings.Contains(h.messages.stdout, text) || strings.Contains(h.messages.stderr, text) ||
		slices.ContainsFunc(h.contents, func(data []byte) bool { return bytes.Contains(data, []byte(text)) })
}

// needsInodes reports whether a result, of which shows is asked, has the inodes of its sources.
func (q *request) needsInodes(shows func(text string) bool) bool {
	// Without an ID of the unit, separate compilation names its symbols after the source's inode.
	lacksID := slices.Contains(q.Argv, separateUnit) && !slices.ContainsFunc(q.Argv, func(word string) bool { return strings.HasPrefix(word, unitID) })
	return q.Job.Tool == jobs.Compiler &&
		(lacksID || q.traits.has(offloads) || q.traits.has(openMP) && (q.traits.has(hides) || shows("__omp_offloading_")))
}

// markNeeds notes whether the folder reaches the result, and in the footprint which times and inodes do.
func (r *run) markNeeds(h *hit) {
	h.needsFolder = r.needsFolder(h)
	needsInodes := r.needsInodes(h.shows)
	for i := range h.fresh {
		f := &h.fresh[i]
		if f.Question != footprint.Content || f.IsCode || !f.IsFile() {
			continue
		}
		f.NeedsInode = needsInodes
		if r.Job.Tool == jobs.Compiler {
			// Nothing checks the time of the precompiled header itself.
			f.NeedsTime = r.traits.has(checksTimes) && !slices.Contains(r.Job.SideInputs, jobs.SideInput{Kind: jobs.IndexFile, Name: f.Path})
		} else {
			// So ptxas learns the times that it records of the sources.
			f.NeedsTime = !f.WasRead
		}
	}
}

// needsFolder reports whether the same words might give another result elsewhere.
func (r *run) needsFolder(h *hit) bool {
	names := func(part string) bool {
		return slices.ContainsFunc(r.words, func(word string) bool { return strings.Contains(word, part) })
	}
	// The tool may have made such a path of a relative one.
	isWithin := func(f footprint.Fact) bool { return path.IsAbs(f.Path) && !path.IsAbs(r.local(f.Path)) }
	return names(here) && r.traits.has(debugs|hides) || r.traits.has(checksTimes) || r.Job.Tool == jobs.Assembler ||
		names(r.folder) || h.shows(r.folder) || h.shows(r.realFolder) || slices.ContainsFunc(h.fresh, isWithin)
}
