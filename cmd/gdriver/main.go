// Command gdriver is a model of the clang driver for CUDA, HIP and OpenMP offloading.
// "gdriver help" lists what it does.
package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/jobs"
)

// subcommand is a row of "gdriver help". run returns the exit status.
type subcommand struct {
	name, arguments, summary string
	run                      func(ctx context.Context, p *process, args []string) int
}

func subcommands() []subcommand {
	return []subcommand{
		{"plan", "[--machine FILE|sample] [-o FILE] COMMAND", "show the jobs of a command line", runPlan},
		{"help", "", "show this text", runHelp},
		{"version", "", "show the versions of gdriver and of the clang that it models", runVersion},
	}
}

// linkedTools are the subcommands that a link of another name starts.
var linkedTools = map[string]string{}

func main() {
	p := newProcess(jobs.Stdio{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	os.Exit(run(context.Background(), p, os.Args))
}

func run(ctx context.Context, p *process, argv []string) int {
	p.name = filepath.Base(argv[0])
	name, args := "", argv[1:]
	switch tool, isLinked := linkedTools[p.name]; {
	case isLinked:
		name = tool
	case driver.IsCompilerName(p.name):
	case len(args) == 0, len(args) == 1 && (args[0] == "--help" || args[0] == "-h"):
		name, args = "help", nil
	default:
		name, args = args[0], args[1:]
	}
	for _, s := range subcommands() {
		if s.name == name {
			return s.run(ctx, p, args)
		}
	}
	return runCompiler(ctx, p, argv)
}
