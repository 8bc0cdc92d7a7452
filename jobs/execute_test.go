package jobs_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gdriver/gdriver/jobs"
)

type runnerFunc func(ctx context.Context, c jobs.Command) error

func (f runnerFunc) Run(ctx context.Context, c jobs.Command) error { return f(ctx, c) }

func temp(n int) jobs.File { return jobs.File{Name: "t", Temp: n + 1} }

func randomPlan(t *rapid.T) *jobs.Plan {
	plan := &jobs.Plan{}
	file := rapid.Map(rapid.IntRange(0, 5), temp)
	for i := range rapid.IntRange(1, 10).Draw(t, "jobs") {
		plan.Jobs = append(plan.Jobs, jobs.Job{
			Tool:           jobs.Tool(rapid.IntRange(0, 3).Draw(t, "tool")),
			Program:        jobs.Word{Text: fmt.Sprint("job", i)},
			Name:           rapid.SampledFrom([]string{"works", "works", "works", "fails"}).Draw(t, "end"),
			Inputs:         rapid.SliceOfN(file, 0, 2).Draw(t, "inputs"),
			Outputs:        []jobs.File{file.Draw(t, "output")},
			StopsOnFailure: rapid.Bool().Draw(t, "stops"),
		})
	}
	return plan
}

// transcript runs a plan whose jobs print their names, and fails if two use a file at once.
func transcript(t *rapid.T, plan *jobs.Plan, slots int, tempDir string) string {
	var mutex sync.Mutex
	var running []*jobs.Job
	clash := func(a, b *jobs.Job) bool {
		return a.Outputs[0] == b.Outputs[0] || slices.Contains(b.Inputs, a.Outputs[0])
	}
	runner := runnerFunc(func(_ context.Context, c jobs.Command) error {
		mutex.Lock()
		if len(running) >= slots || slices.ContainsFunc(running, func(other *jobs.Job) bool { return clash(c.Job, other) || clash(other, c.Job) }) {
			t.Errorf("%s started too early", c.Argv[0])
		}
		running = append(running, c.Job)
		mutex.Unlock()
		time.Sleep(time.Duration(len(c.Job.Inputs)) * 100 * time.Microsecond)
		_, _ = fmt.Fprintln(c.Stdout, c.Argv[0])
		mutex.Lock()
		defer mutex.Unlock()
		running = slices.DeleteFunc(running, func(job *jobs.Job) bool { return job == c.Job })
		if c.Job.Name == "fails" {
			return errors.New("failed")
		}
		return nil
	})
	var out bytes.Buffer
	executor := jobs.Executor{Runner: runner, Stdio: jobs.Stdio{Stdout: &out, Stderr: &out}, Slots: slots, TempDir: tempDir}
	results, err := executor.Execute(context.Background(), plan)
	for _, result := range results {
		fmt.Fprintln(&out, result.Skipped, result.Err, err)
	}
	return out.String()
}

func TestAParallelRunReadsLikeASerialOne(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		plan := randomPlan(t)
		if serial, parallel := transcript(t, plan, 1, dir), transcript(t, plan, 4, dir); serial != parallel {
			t.Fatalf("serial:\n%s\nparallel:\n%s", serial, parallel)
		}
	})
}

func TestTheLongestChainStartsFirst(t *testing.T) {
	job := func(name string, inputs []jobs.File, output int) jobs.Job {
		return jobs.Job{Program: jobs.Word{Text: name}, Inputs: inputs, Outputs: []jobs.File{temp(output)}}
	}
	plan := &jobs.Plan{Jobs: []jobs.Job{job("short", nil, 0), job("short", nil, 1), job("long", nil, 2), job("then", []jobs.File{temp(2)}, 3)}}
	// No job ends until two have started, so those two were chosen together.
	started, release := make(chan string, len(plan.Jobs)), make(chan struct{})
	var first []string
	go func() {
		first = []string{<-started, <-started}
		close(release)
	}()
	runner := runnerFunc(func(_ context.Context, c jobs.Command) error {
		started <- c.Argv[0]
		<-release
		return nil
	})
	executor := jobs.Executor{Runner: runner, Slots: 2, TempDir: t.TempDir()}
	if _, err := executor.Execute(t.Context(), plan); err != nil || !slices.Contains(first, "long") {
		t.Errorf("%q started first; %v", first, err)
	}
}
