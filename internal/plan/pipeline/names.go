package pipeline

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/jobs"
)

// TempFolder stands in commands for the folder of temporary files.
const TempFolder = "TMP/"

// names gives temporary files names without random digits, no two alike.
type names struct {
	temps map[jobs.File]string
	taken map[string]bool
	// writers has the first job that writes each file.
	writers map[jobs.File]*jobs.Job
}

func newNames(plan *jobs.Plan) *names {
	n := &names{temps: map[jobs.File]string{}, taken: map[string]bool{}, writers: map[jobs.File]*jobs.Job{}}
	for i := range slices.Backward(plan.Jobs) {
		for _, file := range plan.Jobs[i].Outputs {
			n.writers[file] = &plan.Jobs[i]
		}
		for _, file := range slices.Concat(plan.Jobs[i].Inputs, plan.Jobs[i].Outputs) {
			if !file.IsTemp() {
				n.taken[file.Name] = true
			}
		}
	}
	return n
}

func (n *names) fresh(stem, ext string) string {
	name := stem + ext
	for count := 2; n.taken[name]; count++ {
		name = stem + "-" + strconv.Itoa(count) + ext
	}
	n.taken[name] = true
	return name
}

func (n *names) file(f jobs.File) File {
	if !f.IsTemp() {
		return File{Name: f.Name}
	}
	if n.temps[f] == "" {
		n.temps[f] = n.fresh(f.Name+f.Infix, f.Ext)
	}
	return File{Name: n.temps[f], IsTemp: true}
}

func (n *names) path(f jobs.File) string { return n.file(f).path() }

func (f File) path() string {
	if f.IsTemp {
		return TempFolder + f.Name
	}
	return f.Name
}

func (n *names) files(list []jobs.File) []File {
	return distinctFiles(list, n.file)
}

func distinctFiles[From any](list []From, name func(From) File) []File {
	files, seen := make([]File, 0, len(list)), map[File]bool{}
	for _, from := range list {
		if file := name(from); !seen[file] {
			files, seen[file] = append(files, file), true
		}
	}
	return files
}

// fromWrapper names a temporary file of the wrapper's after its path, less the counters.
func (n *names) fromWrapper(name string) File {
	ext := path.Ext(name)
	parts := strings.Split(strings.TrimSuffix(path.Base(name), ext), "-")
	parts = slices.DeleteFunc(parts, func(part string) bool {
		return part == "" || len(part) == 6 && part[0] == '0' && strings.Trim(part, "0123456789abcdef") == ""
	})
	return File{Name: n.fresh(strings.TrimRight(strings.Join(parts, "-"), "."), ext), IsTemp: true}
}

// ListFiles names files, and counts those that are too many.
func ListFiles(files []File) string {
	const most = 12
	var list []string
	for _, file := range files[:min(len(files), most)] {
		list = append(list, file.Name)
	}
	switch {
	case len(files) == 0:
		return "nothing"
	case len(files) > most:
		return fmt.Sprintf("%s and %d more", strings.Join(list, ", "), len(files)-most)
	}
	return strings.Join(list, ", ")
}
