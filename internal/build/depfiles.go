package build

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/format/depfile"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// union is a dependency file that clang's passes over one source would each overwrite.
// Each pass writes a part instead, which also lets them run at once.
type union struct {
	path  string
	parts []string
	// lead is the part whose text clang would leave.
	lead int
	// phony is -MP, which a part that lists no header does not show.
	phony bool
}

// splitDependencyFiles returns the plan to run and the files to assemble afterwards.
// dir makes the folder for the parts.
func splitDependencyFiles(c *driver.Compilation, dir func() (string, error)) (*jobs.Plan, []union, error) {
	if len(c.Plan.Jobs) < 2 || c.Args.Peek(opt.MD, opt.MMD) == nil || c.Args.Peek(opt.M, opt.MM) != nil {
		return c.Plan, nil, nil
	}
	plan := &jobs.Plan{Jobs: slices.Clone(c.Plan.Jobs)}
	var unions []union
	for _, passes := range passesBySource(plan) {
		u := union{}
		for n, i := range passes {
			if file := plan.Jobs[i].DepFile; file.Name != "" {
				u.path, u.lead = file.Name, n
				u.phony = slices.ContainsFunc(plan.Jobs[i].Args, func(w jobs.Word) bool { return w.Text == "-MP" })
			}
		}
		if u.path == "" || u.path == "-" || len(passes) < 2 {
			continue
		}
		folder, err := dir()
		if err != nil {
			return nil, nil, err
		}
		for _, i := range passes {
			u.parts = append(u.parts, filepath.Join(folder, strconv.Itoa(i)+".d"))
			redirect(&plan.Jobs[i], u.parts[len(u.parts)-1])
		}
		unions = append(unions, u)
	}
	return plan, unions, nil
}

// passesBySource groups the jobs that preprocess. HIP's device passes are among them,
// though clang has them write no dependency file.
func passesBySource(plan *jobs.Plan) [][]int {
	var groups [][]int
	groupOf := map[jobs.File]int{}
	for i := range plan.Jobs {
		job := &plan.Jobs[i]
		if !job.ReadsHeaders {
			continue
		}
		source := job.Inputs[len(job.Inputs)-1]
		if _, known := groupOf[source]; !known {
			groupOf[source], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[source]] = append(groups[groupOf[source]], i)
	}
	return groups
}

// redirect makes a pass list its headers in another file.
func redirect(job *jobs.Job, path string) {
	from, to := job.DepFile, jobs.File{Name: path}
	reason := jobs.Reason{Detail: "each pass lists the headers that it reads"}
	word := jobs.Word{Path: &jobs.Path{File: to}, Reason: reason}
	job.Args = slices.Clone(job.Args)
	if i := slices.IndexFunc(job.Args, func(w jobs.Word) bool { return w.Path != nil && w.Path.File == from }); i >= 0 {
		job.Args[i] = word
	} else {
		job.Args = append(job.Args, jobs.Word{Text: "-dependency-file", Reason: reason}, word)
	}
	job.SideOutputs = append(slices.DeleteFunc(slices.Clone(job.SideOutputs), func(f jobs.File) bool { return f == from }), to)
	job.DepFile = to
}

// isWhole reports whether every pass has written its part.
func (u union) isWhole() bool {
	return !slices.ContainsFunc(u.parts, func(part string) bool { return !isRegular(part) })
}

// write leaves clang's own text unless another pass read more.
func (u union) write() error {
	// The passes for several architectures mostly list the same, in the same words.
	var distinct []string
	for _, part := range slices.Concat(u.parts[u.lead:u.lead+1], u.parts[:u.lead], u.parts[u.lead+1:]) {
		if data, _ := os.ReadFile(part); !slices.Contains(distinct, string(data)) {
			distinct = append(distinct, string(data))
		}
	}
	var rule depfile.Rule
	text, found, grown := "", false, false
	for _, part := range distinct {
		if other, ok := depfile.Parse(part); ok && found {
			grown = rule.Add(other.Prerequisites) || grown
		} else if ok {
			rule, text, found = other, part, true
		}
	}
	if !found {
		return nil
	}
	if rule.Phony = u.phony; grown {
		text = rule.Format()
	}
	if err := writeWhole(u.path, []byte(text)); err != nil {
		return fmt.Errorf("error opening '%s': %s", u.path, machine.Describe(err))
	}
	return nil
}

// writeWhole leaves no part of a file behind.
func writeWhole(path string, text []byte) error {
	err := os.WriteFile(path, text, 0o666)
	if err != nil && !errors.Is(err, os.ErrPermission) {
		removeRegular(path)
	}
	return err
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func removeRegular(path string) {
	if isRegular(path) {
		_ = os.Remove(path)
	}
}

// removeCutDependencyFile removes what a compile could not finish, as on a full disk.
func removeCutDependencyFile(job *jobs.Job) {
	if path := dependencyFile(job); isRegular(path) {
		if text, err := os.ReadFile(path); err == nil && !bytes.HasSuffix(text, []byte("\n")) {
			_ = os.Remove(path)
		}
	}
}

// dependencyFile returns the path of the job's, or "" if it has none that lasts.
func dependencyFile(job *jobs.Job) string {
	if file := job.DepFile; file.Name != "-" && !file.IsTemp() {
		return workdir.Of(job.Dir).Path(file.Name)
	}
	return ""
}
