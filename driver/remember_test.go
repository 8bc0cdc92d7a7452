package driver_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/machine"
)

func reasons(c *driver.Compilation) []string {
	var all []string
	for i := range c.Plan.Jobs {
		for _, word := range c.Plan.Jobs[i].Args {
			all = append(all, word.Reason.String())
		}
	}
	return all
}

func checkSame(t *testing.T, want, got *driver.Compilation) {
	t.Helper()
	for part, same := range map[string]bool{
		"commands":    slices.Equal(commands(want), commands(got)),
		"reasons":     slices.Equal(reasons(want), reasons(got)),
		"diagnostics": slices.Equal(want.Diagnostics, got.Diagnostics),
		"probes":      slices.Equal(want.Probes, got.Probes),
		"candidates":  slices.Equal(want.Candidates, got.Candidates),
	} {
		if !same {
			t.Errorf("%q: the %s differ", commands(want), part)
		}
	}
}

func TestRememberingChangesNoPlan(t *testing.T) {
	lines := slices.Concat(commandLines, []string{
		"clang++ --gcc-install-dir=/nowhere a.cpp",
		"clang++ --gcc-toolchain=/opt a.cpp",
		"clang++ --gcc-triple=aarch64-linux-gnu a.cpp",
		"clang++ --sysroot=/opt a.cu",
		"clang++ --sysroot=. a.cpp",
		"clang++ --cuda-path=cuda a.cu",
		"clang++ --cuda-path=/usr a.cu",
		"clang++ --cuda-path=/usr -nocudalib a.cu",
		"clang++ -ccc-install-dir /opt/bin a.cpp",
	})
	planAll := func(m machine.Machine) (plans []*driver.Compilation) {
		for _, dir := range []string{"/", "/usr/local", "/"} {
			for _, line := range lines {
				plans = append(plans, driver.Plan(machine.In(m, dir), strings.Fields(line)))
			}
		}
		return plans
	}
	want, remembering := planAll(machine.Sample()), machine.Remember(machine.Sample())
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			for i, got := range planAll(remembering) {
				checkSame(t, want[i], got)
			}
		})
	}
	group.Wait()
}

func TestEachMachineHasItsOwnMemory(t *testing.T) {
	gcc := filepath.Join(t.TempDir(), "12")
	live := machine.Live{Compiler: machine.Sample().Clang()}
	findsGCC := func(m machine.Machine) bool {
		return !driver.Plan(m, []string{"clang", "--gcc-install-dir=" + gcc, "-fsyntax-only", "-xc", "-"}).Failed()
	}
	early := machine.Remember(live)
	if findsGCC(live) || findsGCC(early) {
		t.Fatal("found a GCC before there was one")
	}
	if err := os.Mkdir(gcc, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(gcc, "crtbegin.o"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	got := []bool{findsGCC(early), findsGCC(machine.Remember(live)), findsGCC(early), findsGCC(live)}
	if want := []bool{false, true, false, true}; !slices.Equal(got, want) {
		t.Errorf("the old, a new, the old and no memory gave %v, want %v", got, want)
	}
}
