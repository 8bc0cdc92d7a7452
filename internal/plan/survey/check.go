package survey

import (
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/plandiff"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Check plans argv on the machine and on its snapshot, and returns what differs.
func Check(live machine.Live, snapshot *machine.Snapshot, argv []string) string {
	here, there := driver.Plan(withInputs{live}, argv), driver.Plan(snapshot, argv)
	return plandiff.Compare(Log(here), Log(there)).String()
}

// withInputs plans as a snapshot does: with no terminal, and all inputs there.
type withInputs struct{ machine.Live }

func (withInputs) AssumesInputs() bool        { return true }
func (withInputs) Terminal() machine.Terminal { return machine.Terminal{} }

// Log returns what -### would print of a compilation, not yet normalised.
func Log(c *driver.Compilation) *joblog.Log {
	log, names := &joblog.Log{Diagnostics: Diagnostics(c)}, jobs.InDir(c.TempDir(), 0)
	commands := make([][]string, len(c.Plan.Jobs))
	for i := range commands {
		commands[i] = c.Plan.Jobs[i].Argv(names)
	}
	log.Jobs = joblog.Describe(commands)
	return log
}

// Diagnostics returns a line for each, as a log has them.
func Diagnostics(c *driver.Compilation) (lines []string) {
	for _, d := range c.Diagnostics {
		line, _, _ := strings.Cut(textfile.StripTerminal(c.Render(d)), "\n")
		lines = append(lines, strings.TrimPrefix(line, c.Program+": "))
	}
	return lines
}

// Replay returns shell commands that print what a GPU detector printed on the original.
func Replay(snapshot *machine.Snapshot, program string) (commands string) {
	for _, flags := range [][]string{nil, {"--only=amdgpu"}, {"--only=nvptx"}} {
		if out, err := snapshot.Run(append([]string{program}, flags...)); err == nil {
			printf := shell.AppendCommand(nil, "printf", "%s", string(out))
			commands += `if [ "$*" = "` + strings.Join(flags, " ") + `" ]; then ` + strings.TrimSuffix(string(printf), "\n") + "; exit 0; fi\n"
		}
	}
	return commands
}
