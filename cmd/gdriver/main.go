// Command gdriver is a model of the clang driver for CUDA, HIP and OpenMP offloading.
// "gdriver help" lists what it does.
package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/jobs"
)

// subcommand is a row of "gdriver help". run returns the exit status.
type subcommand struct {
	name, arguments, summary string
	run                      func(ctx context.Context, p *process, args []string) int
}

func subcommands() []subcommand {
	return []subcommand{
		{"plan", "[--format text|json|sh|ninja|compdb] [--machine FILE|sample|windows] [--release N] [-o FILE] COMMAND", "show the jobs of a command line or project, or export them for other tools", runPlan},
		{"explain", "[--format text|html|json|dot|mermaid] [--why FLAG] [--run] [--release N] [-o FILE] COMMAND | --log FILE", "show what each step is for, what a flag does, and why it is there", runExplain},
		{"translate", "[--json] [--machine FILE|sample|windows] [--release N] COMMAND", "show the clang command that does what one of nvcc or hipcc does", runTranslate},
		{"snapshot", "[-o FILE] [COMMAND]", "save the toolchain's shape, to plan for this machine on another", runSnapshot},
		{"doctor", "[--json] [--build] [--release N] [COMMAND]", "find why a command would not build, and how to mend it", runDoctor},
		{"cache", "[--json] | why [--json] COMMAND | clean", "show what the cache has saved, why a job would miss, or empty it", runCache},
		{"test", "[--driver PROGRAM]... [--release N]... [--update] [--cover] [--run REGEXP] [--junit FILE] PATH... | --new FILE COMMAND", "run scripts that check a driver's plans, or write one", runTest},
		{"diff", "[--from PATH | --corpus | --random N] [--reduce] [--save DIR] [--ignore PATTERN] [--only SELECTOR] [--json] A B | --releases N-M COMMAND", "compare two commands or logs, or two compilers or releases on many commands", runDiff},
		{"inspect", "[--json] [--extract DIR] FILE...", "list the device code in objects, archives and programs", runInspect},
		{"linker-wrapper", "ARGS", "link device code, then the program, as clang-linker-wrapper does", runLinkerWrapper},
		{"clld", "[--cl-platform P] [--cl-device D] [--cl-source|--cl-binary] FILE... [-o FILE]", "embed OpenCL programs in an object", runClld},
		{"help", "", "show this text", runHelp},
		{"version", "", "show the versions of gdriver and of the clang that it models", runVersion},
	}
}

// linkedTool returns the subcommand that a link of another name starts, or "".
func linkedTool(name string) string {
	if strings.HasPrefix(name, "clang-linker-wrapper") {
		return "linker-wrapper"
	}
	if name == "clld" {
		return "clld"
	}
	return ""
}

func main() {
	p := newProcess(jobs.Stdio{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
	os.Exit(run(context.Background(), p, os.Args))
}

func run(ctx context.Context, p *process, argv []string) int {
	p.name = strings.TrimSuffix(filepath.Base(argv[0]), ".exe")
	name, args := "", argv[1:]
	switch tool := linkedTool(p.name); {
	case tool != "":
		name = tool
	case driver.IsCompilerName(p.name):
	case len(args) == 0, len(args) == 1 && (args[0] == "--help" || args[0] == "-h"):
		name, args = "help", nil
	default:
		name, args = args[0], args[1:]
	}
	if err := variable.Check(os.Getenv); err != nil && name != "help" {
		p.fail(err)
		return usageStatus
	}
	for _, s := range subcommands() {
		if s.name == name {
			return p.interruptible(ctx, func(ctx context.Context) int { return s.run(ctx, p, args) }, syscall.SIGPIPE)
		}
	}
	if progname.Translated(p.name) != "" {
		return runInPlaceOf(ctx, p, argv)
	} else if name != "" && namesProgram(name) {
		return launch(ctx, p, argv[1:])
	}
	return runCompiler(ctx, p, argv)
}
