// Package rig holds builds with the cache against builds without it, and against clang's.
package rig

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
)

// Flags that compile k.cu in milliseconds.
const (
	CUDA = "$CU $BARE --offload-arch=sm_80,sm_90 "
	HIP  = "$BARE -nogpulib --offload-arch=gfx906,gfx90a -xhip "
)

// Rig is a project with a cache.
type Rig struct {
	*project.Project
	Cache string
	// Last is what the last Build gave with the cache.
	Last Result
	// Warnings are the lines of that build that warn of a server. Last does not have them.
	Warnings []string
}

// Plain starts a command with no cache and no server.
const Plain = "env GDRIVER_CACHE=0 GDRIVER_SHARED_CACHE= GDRIVER_REMOTE= "

// Set sets variables for the scripts from now on.
func (r *Rig) Set(settings ...string) { r.Env = append(r.Env, settings...) }

// Move is to another machine, as far as the cache goes.
func (r *Rig) Move() {
	r.Cache = r.TempDir()
	r.Set("GDRIVER_CACHE=" + r.Cache)
}

// New makes one of the linker wrapper's small sources, and these files.
func New(t testing.TB, files map[string]string) *Rig {
	t.Helper()
	r := &Rig{Project: project.New(t, nil).WithGPUs().WithSources()}
	for name, text := range files {
		r.Write(name, text)
	}
	r.Move()
	r.Set("GDRIVER_HINTS=0")
	return r
}

// Result has a build's exit status, its two streams, and the files that it made in out/.
type Result map[string]string

var (
	temporary = regexp.MustCompile(`\S*-[0-9a-f]{6}\.`)
	warning   = regexp.MustCompile(`gdriver: warning: (the shared cache|remote execution) .*\n`)
)

// Do runs a script whose $CC is a compiler, with an empty out/ in each folder that has one.
func (r *Rig) Do(compiler, script string) Result {
	r.Helper()
	folders, _ := filepath.Glob(filepath.Join(r.Dir, "*", "out"))
	for _, dir := range append(folders, filepath.Join(r.Dir, "out")) {
		r.Must(os.RemoveAll(dir))
		r.Must(os.Mkdir(dir, 0o777))
	}
	var stdout, stderr bytes.Buffer
	cmd := r.Command(script)
	cmd.Stdout, cmd.Stderr, cmd.Env = &stdout, &stderr, append(slices.Clip(cmd.Env), "CC="+compiler)
	_ = cmd.Run()
	result := Result{
		"status": strconv.Itoa(cmd.ProcessState.ExitCode()), "stdout": stdout.String(),
		"stderr": temporary.ReplaceAllString(stderr.String(), "TEMPORARY."),
	}
	for _, pattern := range []string{"out/*", "*/out/*"} {
		paths, _ := filepath.Glob(filepath.Join(r.Dir, pattern))
		for _, path := range paths {
			name := strings.TrimPrefix(path, r.Dir+"/")
			result[name] = r.Read(name)
		}
	}
	return result
}

// Tally counts jobs: by "hits", "misses", "not cached", "remote runs" and so on, by "TOOL hits" and the like, and by reason.
type Tally map[string]int

// Counts returns the cache's.
func (r *Rig) Counts() Tally {
	r.Helper()
	var usage struct {
		Tools []struct {
			Tool         string
			Hits, Misses int
			NotCached    int `json:"not_cached"`
			SharedHits   int `json:"shared_hits"`
			RemoteHits   int `json:"remote_hits"`
			RemoteRuns   int `json:"remote_runs"`
			Fallbacks    int
		}
		Reasons []struct {
			Reason string
			Count  int
		}
	}
	r.Must(json.Unmarshal([]byte(r.Run("gdriver cache --json")), &usage))
	tally := Tally{}
	for _, t := range usage.Tools {
		for name, n := range map[string]int{
			"hits": t.Hits, "misses": t.Misses, "not cached": t.NotCached,
			"shared hits": t.SharedHits, "remote hits": t.RemoteHits, "remote runs": t.RemoteRuns, "fallbacks": t.Fallbacks,
		} {
			tally[name] += n
			tally[t.Tool+" "+name] += n
		}
	}
	for _, reason := range usage.Reasons {
		tally[reason.Reason] += reason.Count
	}
	return tally
}

// Build runs a script with clang, with gdriver, and with gdriver and the cache. It fails unless
// all give the same, and returns what the cache counted. Clang's dependency files lack the
// devices' headers, and its wrapper links otherwise, so these are held only against gdriver's.
func (r *Rig) Build(script string) Tally {
	r.Helper()
	before := r.Counts()
	r.Last = r.Do("gdriver "+r.Clang+"++", script)
	r.Warnings = warning.FindAllString(r.Last["stderr"], -1)
	r.Last["stderr"] = warning.ReplaceAllString(r.Last["stderr"], "")
	tally := r.Counts()
	for name, n := range before {
		tally[name] -= n
	}
	r.compare(script, "no cache", r.Do(Plain+"gdriver "+r.Clang+"++", script), nil)
	r.compare(script, "clang", r.Do(r.Clang+"++", script), []string{".d", ".linked"})
	r.ExpectNoTemporaries()
	return tally
}

func (r *Rig) compare(script, with string, want Result, except []string) {
	r.Helper()
	all := maps.Clone(want)
	maps.Copy(all, r.Last)
	for name := range all {
		got, has := r.Last[name]
		if wanted, should := want[name]; (got != wanted || has != should) && !slices.Contains(except, filepath.Ext(name)) {
			r.Errorf("%s\n%s is not that of %s:\n%.1500q\n%.1500q", script, name, with, got, wanted)
		}
	}
}

// Want is Build for a script that must succeed with these counts. "warnings" is one, and 0 unless given.
func (r *Rig) Want(script string, want Tally) {
	r.Helper()
	got := r.Build(script)
	if r.Last["status"] != "0" {
		r.Fatalf("%s\n%s", script, r.Last["stderr"])
	}
	if got["warnings"] = len(r.Warnings); len(r.Warnings) != want["warnings"] {
		r.Errorf("%s\nwant %d warnings, got %q", script, want["warnings"], r.Warnings)
	}
	for name, n := range want {
		if got[name] != n {
			maps.DeleteFunc(got, func(_ string, n int) bool { return n == 0 })
			r.Errorf("%s\nwant %d %s, got %v", script, n, name, got)
		}
	}
}
