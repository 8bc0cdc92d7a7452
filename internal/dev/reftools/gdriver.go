package reftools

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const commands = "github.com/gdriver/gdriver/cmd/"

var built struct {
	sync.Mutex
	managed bool
	dir     string
}

// Main runs a package's tests, then removes what Gdriver built:
//
//	func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }
func Main(m *testing.M) int {
	built.managed = true
	code := m.Run()
	if built.dir != "" {
		_ = os.RemoveAll(built.dir)
	}
	return code
}

// Gdriver builds the command, once per test binary, and returns its path. The
// package's TestMain must call Main. Call it before the test changes directory.
func Gdriver(t testing.TB) string { t.Helper(); return build(t, "gdriver") }

// GdriverRemote is the same for the second program, which it puts beside the first.
func GdriverRemote(t testing.TB) string { t.Helper(); return build(t, "gdriver-remote") }

func build(t testing.TB, name string) string {
	t.Helper()
	if !built.managed {
		t.Fatal("reftools.Gdriver needs a TestMain that calls reftools.Main")
	}
	built.Lock()
	defer built.Unlock()
	if built.dir == "" {
		var err error
		if built.dir, err = os.MkdirTemp("", "gdriver-build-"); err != nil { //nolint:usetesting // it outlives the test
			t.Fatal(err)
		}
	}
	path := filepath.Join(built.dir, name)
	if _, err := os.Stat(path); err != nil {
		cmd := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", path, commands+name)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go build: %v\n%s", err, out)
		}
	}
	return path
}

// Root returns the module's folder. Call it before the test changes directory.
func Root(t testing.TB) string {
	t.Helper()
	return filepath.Dir(Run(t, ".", "go", "env", "GOMOD"))
}
