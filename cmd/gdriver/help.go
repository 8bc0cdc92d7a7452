package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/gdriver/gdriver/internal/base/variable"
)

const helpEnd = `
COMMAND is "-- [COMPILER] ARGS", "--command 'one string'" or
"--from compile_commands.json". COMPILER is a name such as clang++ or clang++-19,
the path of the clang to model, nvcc or hipcc. "gdriver SUBCOMMAND -h" lists its flags.

Variables:
%s
Try: gdriver plan --machine sample -- clang++ --offload-arch=sm_80 -c a.cu
`

func runHelp(_ context.Context, p *process, _ []string) int {
	var text strings.Builder
	text.WriteString("gdriver plans and runs CUDA, HIP and OpenMP builds as the drivers of clang 18 to 23 do.\n\n")
	text.WriteString("  gdriver ARGS\n      build as clang would; also -###, -ccc-print-phases and -print-*\n")
	text.WriteString("  gdriver COMPILER ARGS\n      the same with that clang, as a launcher like ccache; any other compiler is just run\n")
	for _, s := range subcommands() {
		fmt.Fprintf(&text, "  gdriver %s\n      %s\n", strings.TrimSpace(s.name+" "+s.arguments), s.summary)
	}
	if err := p.writeResult("", []byte(text.String()+fmt.Sprintf(helpEnd, variable.Help()))); err != nil {
		return p.fail(err)
	}
	return 0
}

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(devel)"
}

func runVersion(_ context.Context, p *process, _ []string) int {
	text := "gdriver " + ownVersion() + "\n"
	if m, err := p.live(); err != nil {
		text += err.Error() + "\n"
	} else {
		text += "models " + m.Clang().Path + ": " + m.Clang().Banner + "\n"
	}
	if err := p.writeResult("", []byte(text)); err != nil {
		return p.fail(err)
	}
	return 0
}
