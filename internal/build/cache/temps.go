package cache

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/scratch"
)

// marker encloses a stand-in. No word of a command can hold it.
const marker = "\x00"

// temps gives a job's temporary files, whose paths differ from run to run, stand-ins that do not.
type temps []temp

type temp struct{ path, standIn string }

// add passes over a file that lasts.
func (t *temps) add(name string) {
	if scratch.In(name) && !t.has(name) {
		*t = append(*t, temp{name, marker + "temporary " + strconv.Itoa(len(*t)+1) + path.Ext(name) + marker})
		// One path may start another.
		slices.SortStableFunc(*t, func(a, b temp) int { return cmp.Compare(len(b.path), len(a.path)) })
	}
}

func (t temps) has(name string) bool {
	return slices.ContainsFunc(t, func(own temp) bool { return own.path == name })
}

func (t temps) abstract(text string) string {
	for i := 0; i < len(t) && scratch.In(text); i++ {
		text = strings.ReplaceAll(text, t[i].path, t[i].standIn)
	}
	return text
}

func (t temps) expand(text string) string {
	for i := 0; i < len(t) && strings.Contains(text, marker); i++ {
		text = strings.ReplaceAll(text, t[i].standIn, t[i].path)
	}
	return text
}

// areNamedIn reports whether data has a temporary folder, or the name of one of the files.
func (t temps) areNamedIn(data string) bool {
	return scratch.In(data) || slices.ContainsFunc(t, func(own temp) bool {
		name := strings.TrimSuffix(path.Base(own.path), path.Ext(own.path))
		// A dependency file's part has a bare number for a name.
		return strings.Contains(name, "-") && strings.Contains(data, name)
	})
}
