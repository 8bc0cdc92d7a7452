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
func asksClock(facts footprint.Footprint) bool {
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

// markNeeds notes in the footprint which times and inodes reach the result.
func (r *run) markNeeds(h *hit) {
	// Without an ID of the unit, separate compilation names its symbols after the source's inode.
	lacksID := slices.Contains(r.Argv, separateUnit) && !slices.ContainsFunc(r.Argv, func(word string) bool { return strings.HasPrefix(word, unitID) })
	needsInodes := r.Job.Tool == jobs.Compiler &&
		(lacksID || r.traits.has(offloads) || r.traits.has(openMP) && (r.traits.has(hides) || h.shows("__omp_offloading_")))
	for i := range h.fresh {
		f := &h.fresh[i]
		if f.Question != footprint.Content || f.IsCode || f.Kind != footprint.File && f.Kind != footprint.Program {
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
