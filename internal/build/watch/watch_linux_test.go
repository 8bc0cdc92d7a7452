package watch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func watched(t *testing.T, dir, script string) (uses []Use) {
	t.Helper()
	err := Run(dir, func(u Use) { uses = append(uses, u) }, func() {
		cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", script)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, out)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

func TestEveryKindOfUseIsSeen(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.Symlink("/bin/true", filepath.Join(dir, "tool")); err != nil {
		t.Fatal(err)
	}
	uses := watched(t, dir, `echo >new; echo >>log; cat new; test -e "no such é"; readlink tool; mkdir sub; ls sub; mv new moved; ./tool; cd sub; cat ../moved`)
	for _, want := range []Use{
		{Write, "new", false}, {Append, "log", false}, {Read, "new", false}, {Look, "no such é", false}, {ReadLink, "tool", false},
		{Write, "sub", false}, {List, "sub", false}, {Write, "moved", false}, {Execute, "./tool", false},
		{Read, dir + "/sub/../moved", false}, {Read, os.DevNull, true},
	} {
		if !slices.Contains(uses, want) {
			t.Errorf("%+v is missing", want)
		}
	}
	if slices.ContainsFunc(uses, func(u Use) bool { return u.Op == Unknown }) {
		t.Error("a use is unknown")
	}
}

// The one processor is not free to answer while Go starts a child.
func TestOneProcessorIsEnough(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if uses := watched(t, t.TempDir(), "true"); !slices.Contains(uses, Use{Execute, "/bin/sh", false}) {
		t.Errorf("the shell is missing from %+v", uses)
	}
}

func TestOtherGoroutinesAreNotWatched(t *testing.T) {
	var uses []Use
	err := Run(t.TempDir(), func(u Use) { uses = append(uses, u) }, func() {
		done := make(chan error)
		go func() { done <- exec.CommandContext(t.Context(), "/bin/true").Run() }()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	if err != nil || len(uses) > 0 {
		t.Errorf("%v, %+v", err, uses)
	}
}
