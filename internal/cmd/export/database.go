package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// databaseWriter writes a compile_commands.json.
type databaseWriter struct {
	*Options
	count         int
	archs         map[string]bool
	needsBuildDir bool
	anyInView     bool
	// notInView counts the offloading sources that are not compiled for the view's GPU.
	notInView int
}

type databaseEntry struct {
	file, output string
	argv         []string
	// archs are those that the source is compiled for, and arch the one that the view took.
	archs      []string
	arch       string
	inBuildDir bool
}

func (*databaseWriter) begin(out []byte) ([]byte, error) { return append(out, '['), nil }

func (w *databaseWriter) prepare(u *unit) (err error) {
	u.entries, err = u.replayable(w.View)
	return err
}

func (w *databaseWriter) add(out []byte, u *unit) ([]byte, error) {
	e := &encoder{out: out}
	for i, entry := range u.entries {
		e.text(separator(w.count+i, ",")+"\n  {\n    \"directory\": ", u.machine.WorkDir())
		e.text(",\n    \"file\": ", entry.file)
		if entry.output != "" {
			e.text(",\n    \"output\": ", entry.output)
		}
		e.list(",\n    \"arguments\": ", entry.argv)
		e.raw("\n  }")
	}
	if e.err != nil {
		return nil, e.err
	}
	for _, entry := range u.entries {
		w.count++
		w.needsBuildDir = w.needsBuildDir || entry.inBuildDir
		w.anyInView = w.anyInView || entry.arch != ""
		if entry.arch == "" && len(entry.archs) > 0 {
			w.notInView++
		}
		for _, arch := range entry.archs {
			w.archs[arch] = true
		}
	}
	return e.out, nil
}

func (w *databaseWriter) end(out []byte, result *Result) ([]byte, error) {
	result.NeedsBuildDir = w.needsBuildDir
	switch {
	case w.View == "" || w.View == hostView || result.Failed > 0 && !w.anyInView:
	case !w.anyInView:
		views := append([]string{hostView}, slices.Sorted(maps.Keys(w.archs))...)
		return nil, fmt.Errorf("--view %s: no source is compiled for that; the views are %s", w.View, strings.Join(views, ", "))
	case w.notInView > 0:
		fmt.Fprintf(w.Diagnostics, "gdriver: warning: %d of %d sources offload, but not to %s, and have the host's view\n", w.notInView, w.count, w.View)
	}
	for i, entry := range w.Untouched {
		out = append(append(out, separator(w.count+i, ",")+"\n  "...), entry...)
	}
	return append(out, "\n]\n"...), nil
}
