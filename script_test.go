package gdriver_test

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/cmd/test"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

const scripts = "testdata/script"

var record = flag.Bool("record", false, "rewrite the golden files of "+scripts+" from the clangs that -run picks")

var releases = release.Range{}.All()

// TestScripts needs no toolchain: the fixtures plan on stub machines.
func TestScripts(t *testing.T) {
	if *record {
		t.Skip("only clang records")
	}
	for n := range releases {
		t.Run(n.String(), func(t *testing.T) { harness.Run(t, harness.Config{Release: int(n)}, scripts) })
	}
}

// TestScriptsOnClang shows that what the fixtures expect is what clang does.
func TestScriptsOnClang(t *testing.T) {
	for n := range releases {
		t.Run(n.String(), func(t *testing.T) {
			clang := filepath.Join(reftools.Release(t, int(n)), "bin", "clang")
			harness.Run(t, harness.Config{Driver: clang, Update: *record, Setup: withSampleTarget(t, clang)}, scripts)
		})
	}
}

// withSampleTarget gives another vendor's clang the default target that the fixtures expect.
func withSampleTarget(t *testing.T, path string) func(*testscript.Env) error {
	t.Helper()
	clang, err := machine.Learn(path)
	if err != nil {
		t.Fatal(err)
	}
	target := machine.Sample().Clang().Triple
	return func(env *testscript.Env) error {
		if clang.Triple != target {
			env.Setenv("CCC_OVERRIDE_OPTIONS", "#^--target="+target)
		}
		return nil
	}
}

func TestFixturesReachEveryOffloadingOptionAndChange(t *testing.T) {
	paths, err := harness.Find(scripts)
	if err != nil {
		t.Fatal(err)
	}
	runner := test.Runner{Slots: runtime.NumCPU(), Progress: func(string) {}}
	gaps, err := runner.Cover(t.Context(), "", slices.Collect(releases), paths)
	if err != nil || len(gaps[0].Missed)+len(gaps[1].Missed) > 0 {
		t.Error(err, test.CoverageText(gaps[:2]))
	}
}

// TestChangesArePinned shows that a change's fixture checks it, on both of its sides.
func TestChangesArePinned(t *testing.T) {
	builds, err := os.ReadFile("internal/dev/acceptance/releases/builds_test.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range release.Changes() {
		if strings.Contains(string(builds), "func "+change.Fixture+"(") {
			continue // only real builds show it
		}
		t.Run(change.Fixture, func(t *testing.T) {
			t.Parallel()
			fails := map[bool]bool{}
			for n := range releases {
				if has := change.Has(n); !fails[has] {
					fails[has] = failsWithout(t, change, n)
				}
			}
			if !fails[true] || !fails[false] {
				t.Errorf("the fixture passes though this is the other way round: %s\n(noticed where it holds: %t; elsewhere: %t)",
					change, fails[true], fails[false])
			}
		})
	}
}

func failsWithout(t *testing.T, change *release.Change, n release.Number) bool {
	t.Helper()
	var flipped []*release.Change
	suite, err := harness.NewSuite(harness.Config{Release: int(n), Setup: func(env *testscript.Env) error {
		r := release.Of(n)
		r.Flipped = flipped
		env.Values[release.Key{}] = r
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer suite.Close() //nolint:errcheck // only scratch files
	script := filepath.Join(scripts, change.Fixture+".txtar")
	if result := suite.Run(script); result.Outcome == harness.Failed {
		t.Fatalf("as clang %s: %s", n, result.Message)
	}
	flipped = []*release.Change{change}
	return suite.Run(script).Outcome == harness.Failed
}
