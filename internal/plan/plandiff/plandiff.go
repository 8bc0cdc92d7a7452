// Package plandiff compares two plans job by job and flag by flag. It must
// not import the planner.
package plandiff

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/jobs"
)

// Diff is all that differs between two plans.
type Diff struct {
	// Outcome is how a driver ended, if that is all that differs, or it did not end well.
	Outcome []string
	// Toolkits say where GCC, CUDA or ROCm now is. Flags that differ only by that are left out.
	Toolkits    []string
	Diagnostics []Edit
	// Text is the difference of the other lines, where they are the answer to a query.
	Text []Edit
	Jobs []JobDiff
}

// JobDiff is a job that differs. A or B is nil for a job that only one plan has.
type JobDiff struct {
	A, B *joblog.Job
	// Notes say how the job's place in the plan changed.
	Notes []string
	Flags []Edit
}

// Normalized compares plans as drivers printed them, on whatever machines.
func Normalized(a, b *joblog.Log) *Diff { return Compare(Normalize(a, b)) }

// Normalize makes two such plans comparable.
func Normalize(a, b *joblog.Log) (_, _ *joblog.Log) {
	placesA, placesB := a.Places(), b.Places()
	// A link alone does not show where its clang is.
	if a.Installation != "" && b.Installation != "" {
		placesA, placesB = append(placesA, joblog.Place{Path: a.Installation, Name: "$LLVM"}), append(placesB, joblog.Place{Path: b.Installation, Name: "$LLVM"})
	}
	// A working folder that both have stays, as it may hold the toolkit too.
	isShared := func(p joblog.Place) bool {
		return p.Name == "$WORK" && slices.Contains(placesA, p) && slices.Contains(placesB, p)
	}
	normal := func(log *joblog.Log, places []joblog.Place) *joblog.Log {
		return joblog.NewNormalizer(slices.DeleteFunc(slices.Clone(places), isShared)...).Log(log)
	}
	return normal(a, placesA), normal(b, placesB)
}

// Compare takes normalised plans. It pairs the jobs that do the same work and compares each pair.
func Compare(a, b *joblog.Log) *Diff { return Filter{}.compare(a, b, &relocation{}) }

// Compare also takes a toolkit that is elsewhere for one change, and compares the other lines.
func (f Filter) Compare(a, b *joblog.Log) *Diff {
	moves := relocationOf(a, b)
	d := f.compare(a, b, moves)
	if len(f.Only) > 0 {
		inA, inB := f.Picks(a.Jobs), f.Picks(b.Jobs)
		d.Diagnostics, d.Jobs = nil, slices.DeleteFunc(d.Jobs, func(job JobDiff) bool { return !inA[job.A] && !inB[job.B] })
		return d
	}
	d.Text, d.Toolkits = moves.edits(f.kept(a.Others), f.kept(b.Others)), f.kept(moves.notes())
	return d
}

func (f Filter) compare(a, b *joblog.Log, moves *relocation) *Diff {
	d := &Diff{Diagnostics: moves.edits(f.kept(a.Diagnostics), f.kept(b.Diagnostics))}
	partners := pairJobs(a.Jobs, b.Jobs)
	inOrder := keptOrder(partners)
	isPaired := make([]bool, len(b.Jobs))
	for i, j := range partners {
		if j < 0 {
			d.Jobs = append(d.Jobs, JobDiff{A: &a.Jobs[i], Notes: []string{"is no longer run"}})
			continue
		}
		isPaired[j] = true
		change := JobDiff{A: &a.Jobs[i], B: &b.Jobs[j]}
		change.compareWords(f, moves)
		change.compareInputs(a.Jobs, b.Jobs, partners)
		if !inOrder[i] {
			change.Notes = append(change.Notes, "runs at another point of the plan")
		}
		if len(change.Notes)+len(change.Flags) > 0 {
			d.Jobs = append(d.Jobs, change)
		}
	}
	for j := range b.Jobs {
		if !isPaired[j] {
			d.Jobs = append(d.Jobs, JobDiff{B: &b.Jobs[j], Notes: []string{"is new"}})
		}
	}
	return d
}

// Empty reports whether the plans are the same.
func (d *Diff) Empty() bool {
	return len(d.Outcome)+len(d.Toolkits)+len(d.Diagnostics)+len(d.Text)+len(d.Jobs) == 0
}

// pairJobs returns for each job of a its partner in b, or -1. Each round asks for less
// likeness than the one before.
func pairJobs(a, b []joblog.Job) []int {
	partners := slices.Repeat([]int{-1}, len(a))
	taken := make([]bool, len(b))
	const rounds = 6
	for round := range rounds {
		waiting := map[string][]int{}
		for j := range b {
			if key := likeness(&b[j], round); !taken[j] {
				waiting[key] = append(waiting[key], j)
			}
		}
		for i := range a {
			if key := likeness(&a[i], round); partners[i] < 0 && len(waiting[key]) > 0 {
				partners[i], waiting[key] = waiting[key][0], waiting[key][1:]
				taken[partners[i]] = true
			}
		}
	}
	return partners
}

func likeness(job *joblog.Job, round int) string {
	if round == 0 {
		return strings.Join(job.Argv, "\x00")
	}
	role, output := job.Tool+":"+job.Side.String(), strings.Join(job.Outputs, " ")
	if job.IsHostLink() {
		role = "link"
	}
	return role + "\x00" + strings.Join([][]string{
		{job.Arch, job.Source, output}, {job.Arch, job.Source, path.Ext(output)}, {job.Arch, job.Source}, {job.Source}, {},
	}[round-1], "\x00")
}

// keptOrder marks the most jobs that can be said not to have moved.
func keptOrder(partners []int) []bool {
	names := func(list []int) (texts []string) {
		for _, j := range list {
			texts = append(texts, fmt.Sprint(j))
		}
		return texts
	}
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(partners)), func(j int) bool { return j < 0 })
	kept := make([]bool, len(partners))
	for i, place := range commonSubsequence(names(partners), names(sorted)) {
		kept[i] = place >= 0
	}
	return kept
}

func (d *JobDiff) compareWords(f Filter, moves *relocation) {
	if before, after := d.A.Argv[0], d.B.Argv[0]; d.A.Tool != d.B.Tool {
		d.Notes = append(d.Notes, "now runs "+path.Base(after)+" in place of "+path.Base(before))
	} else if before != after && !moves.explains(before, after) {
		d.Notes = append(d.Notes, "now runs "+after+" in place of "+before)
	}
	if !slices.Equal(d.A.Argv[1:], d.B.Argv[1:]) {
		d.Flags = moves.edits(f.kept(d.A.Flags()), f.kept(d.B.Flags()))
	}
}

func (d *JobDiff) compareInputs(a, b []joblog.Job, partners []int) {
	before, after := map[int]bool{}, map[int]bool{}
	for _, input := range d.B.Inputs {
		after[input.Writer] = true
	}
	for _, input := range d.A.Inputs {
		if before[partners[input.Writer]] = true; !after[partners[input.Writer]] {
			d.Notes = append(d.Notes, "no longer reads "+describeInput(input, a))
		}
	}
	for _, input := range d.B.Inputs {
		if !before[input.Writer] {
			d.Notes = append(d.Notes, "now reads "+describeInput(input, b))
		}
	}
}

func describeInput(input joblog.Input, plan []joblog.Job) string {
	writer, kind := &plan[input.Writer], "output"
	switch ext := path.Ext(input.Path); {
	case ext == ".s" && writer.Side == jobs.Device && strings.HasPrefix(writer.Arch, "sm_"):
		kind = "PTX"
	case ext == ".s":
		kind = "assembly"
	case ext == ".bc":
		kind = "bitcode"
	case writer.Tool == "ptxas":
		kind = "cubin"
	case ext == ".o":
		kind = "object"
	}
	return "the " + kind + " of " + writer.Label()
}

// Label names the job, or both jobs if they differ in kind.
func (d *JobDiff) Label() string {
	switch {
	case d.A == nil:
		return d.B.Label()
	case d.B == nil || d.A.Label() == d.B.Label():
		return d.A.Label()
	}
	return d.A.Label() + " -> " + d.B.Label()
}

func (d *JobDiff) job() *joblog.Job {
	if d.A != nil {
		return d.A
	}
	return d.B
}
