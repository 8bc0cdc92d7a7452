package jobs

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// Executor runs plans.
type Executor struct {
	Runner Runner
	Stdio
	// Slots is the most jobs that run at once. Below 2, jobs run in plan order and
	// write straight to the streams. Otherwise output is held and released in plan order.
	Slots int
	// TempDir is where the folder for temporary files is made; "" is the system's default.
	TempDir string
	// Echo, if set, returns text that goes to Stderr before a command starts.
	Echo func(Command) []byte
	// Report, if set, returns text that goes to Stderr after a command has failed.
	Report func(*Job, error) []byte
}

// Result is what became of one job.
type Result struct {
	Err error
	// Skipped jobs did not start, because another failed or the run was cancelled.
	Skipped    bool
	Start, End time.Time
}

// Execute runs the plan and returns a result for each job. The outputs of a failed
// job are removed, and so are all temporary files. The error is not a job's: it
// means that the run could not start, or was cancelled.
func (e *Executor) Execute(ctx context.Context, plan *Plan) (results []Result, err error) {
	dir, err := os.MkdirTemp(e.TempDir, "gdriver-")
	if err != nil && plan.hasTemps() {
		return nil, fmt.Errorf("unable to make temporary file: %w", err)
	}
	if err == nil {
		defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	}
	s := newSchedule(e, plan, dir)
	s.run(ctx)
	return s.results, ctx.Err()
}

func (p *Plan) hasTemps() bool {
	for i := range p.Jobs {
		for _, file := range p.Jobs[i].Outputs {
			if file.IsTemp() {
				return true
			}
		}
	}
	return false
}

// schedule is the state of one run. Only the goroutine in run touches it.
type schedule struct {
	*Executor
	plan       *Plan
	dir        string
	results    []Result
	waitsFor   []int
	dependents [][]int
	ready      readyQueue
	output     *orderedOutput
	broken     map[File]bool // outputs of jobs that failed or were skipped
	anyFailed  bool
}

func newSchedule(e *Executor, plan *Plan, dir string) *schedule {
	n := len(plan.Jobs)
	s := &schedule{
		Executor: e, plan: plan, dir: dir, results: make([]Result, n), waitsFor: make([]int, n),
		dependents: make([][]int, n), broken: map[File]bool{}, output: newOrderedOutput(e.Stdio, n, e.Slots > 1),
	}
	for i, needs := range plan.Dependencies() {
		s.waitsFor[i] = len(needs)
		for _, earlier := range needs {
			s.dependents[earlier] = append(s.dependents[earlier], i)
		}
		if len(needs) == 0 {
			s.ready = append(s.ready, i)
		}
	}
	return s
}

func (s *schedule) run(ctx context.Context) {
	type ended struct {
		index  int
		result Result
	}
	done := make(chan ended)
	for running := 0; len(s.ready) > 0 || running > 0; {
		if len(s.ready) == 0 || running >= max(s.Slots, 1) {
			end := <-done
			running--
			s.finish(end.index, end.result)
			continue
		}
		i := heap.Pop(&s.ready).(int)
		job := &s.plan.Jobs[i]
		if ctx.Err() != nil || s.blocked(job) {
			s.finish(i, Result{Skipped: true})
			continue
		}
		running++
		stdio := s.output.streams(i)
		go func() { done <- ended{i, s.runJob(ctx, job, stdio)} }()
	}
}

func (s *schedule) blocked(job *Job) bool {
	for _, file := range job.Inputs {
		if s.broken[file] {
			return true
		}
	}
	return s.anyFailed && job.StopsOnFailure
}

func (s *schedule) finish(i int, result Result) {
	s.results[i] = result
	if result.Err != nil || result.Skipped {
		s.anyFailed = true
		for _, file := range s.plan.Jobs[i].Outputs {
			s.broken[file] = true
		}
	}
	s.output.release(i)
	for _, later := range s.dependents[i] {
		if s.waitsFor[later]--; s.waitsFor[later] == 0 {
			heap.Push(&s.ready, later)
		}
	}
}

func (s *schedule) runJob(ctx context.Context, job *Job, stdio Stdio) Result {
	names := InDir(s.dir, 0)
	command := Command{Job: job, Argv: job.Argv(names), Stdio: stdio, TempDir: s.dir}
	result := Result{Start: time.Now()}
	if s.Echo != nil {
		_, _ = stdio.Stderr.Write(s.Echo(command))
	}
	if result.Err = writeGenerated(job, names); result.Err == nil {
		result.Err = s.Runner.Run(ctx, command)
	}
	result.End = time.Now()
	if result.Err != nil {
		removeOutputs(job, names)
		if s.Report != nil && ctx.Err() == nil {
			_, _ = stdio.Stderr.Write(s.Report(job, result.Err))
		}
	}
	return result
}

func writeGenerated(job *Job, names Namer) error {
	for _, generated := range job.Generated {
		var text []byte
		for _, word := range generated.Content {
			text = append(text, names.Text(word)...)
		}
		if err := os.WriteFile(names.Path(generated.File), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// removeOutputs spares what is not a writable regular file, such as -o /dev/null.
func removeOutputs(job *Job, names Namer) {
	for _, file := range job.Outputs {
		path := names.Path(file)
		if info, err := os.Stat(path); path != "-" && err == nil && info.Mode()&(fs.ModeType|0o200) == 0o200 {
			_ = os.Remove(path)
		}
	}
}

// readyQueue yields the earliest job first, so that one slot gives plan order.
type readyQueue []int

func (q readyQueue) Len() int           { return len(q) }
func (q readyQueue) Less(i, j int) bool { return q[i] < q[j] }
func (q readyQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *readyQueue) Push(x any)        { *q = append(*q, x.(int)) }
func (q *readyQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
