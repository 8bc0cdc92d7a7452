package explain

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/dev/reftools"
)

var update = flag.Bool("update", false, "rewrite the output in the docs")

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

// gdriver runs the command in dir, and returns all that it prints.
func gdriver(t *testing.T, dir string, env []string, args ...string) (output string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), reftools.Gdriver(t), args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// TestDocs runs each console block in an empty folder, with no toolchain on PATH.
func TestDocs(t *testing.T) {
	const start, end = "```console\n$ gdriver ", "```\n"
	for _, name := range []string{"../../../docs/tour.md", "../../../docs/explain.md", "../../../docs/doctor.md"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		blocks := strings.Split(string(text), start)
		if len(blocks) < 2 {
			t.Errorf("%s has no command", name)
		}
		for i, block := range blocks[1:] {
			command, _, _ := strings.Cut(block, "\n")
			_, rest, _ := strings.Cut(block, end)
			output, _ := gdriver(t, t.TempDir(), []string{"PATH="}, strings.Fields(command)...)
			if strings.Contains(output, "gdriver: ") {
				t.Errorf("%s: %s:\n%s", name, command, output)
			}
			blocks[i+1] = command + "\n" + output + end + rest
		}
		got := strings.Join(blocks, start)
		if *update {
			if err := os.WriteFile(name, []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(text), got); diff != "" {
			t.Errorf("%s is out of date; -update rewrites it (-doc +gdriver):\n%s", name, diff)
		}
	}
}
