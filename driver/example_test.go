package driver_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// The sample machine needs no toolchain. machine.Local gives the real one.
func ExamplePlan() {
	c := driver.Plan(machine.Sample(), strings.Fields("clang++ --offload-arch=sm_80,sm_90 -c a.cu"))
	for i, needs := range c.Plan.Dependencies() {
		job := &c.Plan.Jobs[i]
		fmt.Printf("%d: %s for %s %q, after %v\n", i, job.Tool, job.Side, job.Arch, needs)
	}
	// Output:
	// 0: cc1 for device "sm_80", after []
	// 1: ptxas for device "sm_80", after [0]
	// 2: cc1 for device "sm_90", after []
	// 3: ptxas for device "sm_90", after [2]
	// 4: fatbinary for device "", after [1 3]
	// 5: cc1 for host "", after [4]
}

// Temporary files have no path until a jobs.Namer gives them one. Each word knows why it is there.
func ExamplePlan_arguments() {
	c := driver.Plan(machine.Sample(), strings.Fields("clang++ -O2 --offload-arch=sm_80 -c a.cu"))
	ptxas := &c.Plan.Jobs[1]
	fmt.Println(strings.Join(ptxas.Argv(jobs.InDir("build", 0)), " "))
	fmt.Println(ptxas.Args[1].Text, "because", ptxas.Args[1].Reason)
	// Output:
	// /usr/local/cuda/bin/ptxas -m64 -O2 --gpu-name sm_80 --output-file build/a-sm_80-000002.o build/a-sm_80-000001.s
	// -O2 because you passed -O2
}

// Actions say what happens to each input, before any tool is chosen.
func ExamplePlan_actions() {
	c := driver.Plan(machine.Sample(), strings.Fields("clang++ --offload-arch=sm_80 --offload-device-only -S a.cu"))
	var walk func(a *actions.Action, indent string)
	walk = func(a *actions.Action, indent string) {
		fmt.Printf("%s%s gives %s\n", indent, a.Kind, a.Type)
		for _, input := range a.Inputs {
			walk(input, indent+"  ")
		}
	}
	walk(c.Actions[0], "")
	// Output:
	// offload gives none
	//   backend gives assembler
	//     compiler gives ir
	//       preprocessor gives cuda-cpp-output
	//         input gives cuda
}

// Mistakes are diagnostics, worded as clang words them.
func ExampleCompilation_Failed() {
	c := driver.Plan(machine.Sample(), strings.Fields("clang -fopenpm -c a.c"))
	if c.Failed() {
		fmt.Print(c.Render(c.Diagnostics[0]))
	}
	// Output:
	// clang: error: unknown argument: '-fopenpm'
}

// Goroutines may share a machine. One that remembers asks the file system each question once.
func ExamplePlan_concurrent() {
	m := machine.Remember(machine.Sample())
	folders := []string{"/project/p", "/project/q"}
	counts := make([]int, len(folders))
	var planners sync.WaitGroup
	for i, dir := range folders {
		planners.Go(func() {
			c := driver.Plan(machine.In(m, dir), strings.Fields("clang++ --offload-arch=sm_80 -c a.cu"))
			counts[i] = len(c.Plan.Jobs)
		})
	}
	planners.Wait()
	fmt.Println(counts)
	// Output: [4 4]
}

type dryRun struct{}

func (dryRun) Run(_ context.Context, c jobs.Command) error {
	_, err := fmt.Fprintln(c.Stdout, "would run", c.Argv[0])
	return err
}

// An executor hands each job to a Runner once the jobs before it have ended. For a real
// build, see run.Build.
func ExamplePlan_runner() {
	c := driver.Plan(machine.Sample(), strings.Fields("clang++ --offload-arch=sm_80 -c a.cu"))
	executor := jobs.Executor{Runner: dryRun{}, Stdio: jobs.Stdio{Stdout: os.Stdout, Stderr: os.Stderr}}
	if _, err := executor.Execute(context.Background(), c.Plan); err != nil {
		fmt.Println(err)
	}
	// Output:
	// would run /usr/lib/llvm-22/bin/clang
	// would run /usr/local/cuda/bin/ptxas
	// would run /usr/local/cuda/bin/fatbinary
	// would run /usr/lib/llvm-22/bin/clang
}
