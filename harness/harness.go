// Package harness runs testscript files in which clang and clang++ are the driver under
// test, gdriver or any real clang, and whose commands understand jobs. docs/testing.md
// describes the commands. A Go project uses it so:
//
//	func TestScripts(t *testing.T) { harness.Run(t, harness.Config{}, "testdata/script") }
package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/build/installed"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

// Config says what scripts run against.
type Config struct {
	// Driver is the name or path of a real clang, or of a script that starts one. Without one, gdriver plans in this process.
	Driver string
	// Release is the release of clang that gdriver plans as, such as 19. The default is that
	// of each script's machine. It does not go with Driver.
	Release int
	// Gdriver is the path of the gdriver command, which only scripts that really build
	// need. The default is the one on PATH.
	Gdriver string
	// Update rewrites the golden files of scripts that otherwise pass.
	Update bool
	// Timeout bounds the programs that one script starts. The default is ten minutes.
	Timeout time.Duration

	// Cmds, Condition and Setup extend the script language, as in testscript.Params.
	Cmds      map[string]func(ts *testscript.TestScript, neg bool, args []string)
	Condition func(name string) (bool, error)
	Setup     func(*testscript.Env) error
}

// Outcome is how a script ended.
type Outcome uint8

// The outcomes.
const (
	Passed Outcome = iota
	Failed
	Skipped
	Updated // passed, once its golden files were rewritten
	// NotModelled is neither a pass nor a failure of the script: gdriver has no plan for one of its commands.
	NotModelled
)

// Result is what became of one script.
type Result struct {
	Outcome Outcome
	// Message says why the script did not pass. Unless it was skipped, it starts with the file and the line.
	Message  string
	Duration time.Duration
}

// Suite runs scripts, any number at once.
type Suite struct {
	config Config
	dir    string
	// live is the machine of scripts that name none. It is nil if there is no clang.
	live  func() (*machine.Clang, error)
	stubs sync.Map // by the snapshot's text
}

// NewSuite checks the driver and makes a scratch folder, which Close removes.
func NewSuite(config Config) (*Suite, error) {
	config.Timeout = cmp.Or(config.Timeout, 10*time.Minute)
	s := &Suite{config: config, live: sync.OnceValues(config.learn)}
	if config.Driver != "" {
		if config.Release != 0 {
			return nil, errors.New("a real clang has its own release: give a driver or a release, not both")
		}
		if _, err := s.live(); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "gdriver-test-")
	if err == nil {
		s.dir, err = machine.Live{}.RealPath(dir)
		s.dir = filepath.Clean(hostpath.FromPlan(s.dir))
	}
	return s, err
}

// learn makes the clang's path absolute, as scripts run in folders of their own.
func (c Config) learn() (*machine.Clang, error) {
	find := func() (machine.Live, error) { return machine.Local(c.Driver) }
	if c.Driver == "" {
		find = func() (machine.Live, error) { return installed.Release("", c.Release) }
	}
	live, err := find()
	if err != nil {
		return nil, err
	}
	live.Compiler.FoundAt, err = filepath.Abs(live.Compiler.FoundAt)
	return live.Compiler, err
}

// Close removes the scratch folder.
func (s *Suite) Close() error { return os.RemoveAll(s.dir) }

// Run runs each script below the paths as a parallel subtest.
func Run(t *testing.T, config Config, paths ...string) {
	t.Helper()
	scripts, err := Find(paths...)
	if err != nil {
		t.Fatal(err)
	}
	suite, err := NewSuite(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = suite.Close() })
	for _, script := range scripts {
		t.Run(Name(script), func(t *testing.T) {
			t.Parallel()
			switch result := suite.Run(script); result.Outcome {
			case Failed:
				t.Fatal("\n" + result.Message)
			case NotModelled:
				t.Fatal("not modelled:\n" + result.Message)
			case Skipped:
				t.Skip(result.Message)
			case Updated:
				t.Log("updated " + script)
			case Passed:
			}
		})
	}
}

// Name returns a script's name: its file's, without the extension.
func Name(script string) string {
	return strings.TrimSuffix(filepath.Base(script), filepath.Ext(script))
}

// Find lists the files among paths, and the .txtar and .txt scripts in and below the
// folders. Snapshots that lie among them are left out. To find none is an error.
func Find(paths ...string) ([]string, error) {
	var scripts []string
	seen := map[string]bool{}
	add := func(path string) {
		if clean := filepath.Clean(path); !seen[clean] {
			seen[clean], scripts = true, append(scripts, clean)
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, fmt.Errorf("%s: %s", root, machine.Describe(err))
		} else if !info.IsDir() {
			add(root)
			continue
		}
		// The slash makes the walk follow a root that is a link.
		err = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && isScript(path) {
				add(path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(scripts) == 0 {
		return nil, errors.New("no script (.txtar or .txt) found in " + strings.Join(paths, ", "))
	}
	return scripts, nil
}

func isScript(path string) bool {
	name := filepath.Base(path)
	if ext := filepath.Ext(name); ext != ".txtar" && ext != ".txt" || name[0] == '.' || name == "CMakeLists.txt" {
		return false
	}
	return spare.KindOf(path) != spare.Snapshot
}
