package run_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/run"
)

// This builds an OpenMP program that offloads to the CPU, and starts it. It needs clang 22
// and its OpenMP runtime, and prints "sum of squares = 338350, on the device".
func ExampleBuild() {
	ctx := context.Background()
	m, err := machine.Local("")
	if err != nil {
		fmt.Println(err)
		return
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer func() { _ = os.RemoveAll(dir) }()

	program := filepath.Join(dir, "squares")
	c := driver.Plan(m, []string{
		"clang", "-fopenmp", "-fopenmp-targets=" + m.Clang().Triple,
		"-Wl,-rpath," + filepath.Join(m.Clang().Path, "../../lib"),
		"../examples/openmp/main.c", "../examples/openmp/square.c", "-o", program,
	})
	if err := run.Build(ctx, m, c, run.Options{Stderr: os.Stderr}); err != nil {
		fmt.Println(err)
		return
	}
	out, _ := exec.CommandContext(ctx, program).CombinedOutput()
	fmt.Printf("%s", out)
}
