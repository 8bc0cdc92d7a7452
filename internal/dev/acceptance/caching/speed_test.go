package caching

import (
	"crypto/sha256"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

const saxpy = "$CC $CU -O2 --offload-arch=sm_80,sm_90 -MD -c $EXAMPLES/cuda/saxpy.cu"

// race gathers the times of commands that take turns, so that all meet the same load.
type race struct {
	*rig.Rig
	b         *testing.B
	wall, cpu map[string][]time.Duration
}

func newRace(b *testing.B, sources files) *race {
	r := &race{Rig: rig.New(b, sources), b: b, wall: map[string][]time.Duration{}, cpu: map[string][]time.Duration{}}
	r.Env = append(r.Env, "CCACHE_DIR="+b.TempDir(), "GDRIVER_HINTS=1")
	// The first run learns about clang, and the sources grow old enough for ccache to trust them.
	r.Run("gdriver $LLVM/bin/clang++ -xc -c /dev/null -o a.o; sleep 1")
	return r
}

// time runs a command with no shell, whose start would count.
func (r *race) time(name, launcher, command string, env ...string) {
	r.Helper()
	words := strings.Fields(r.Run("CC='" + launcher + " " + r.Clang + "++'; echo " + command))
	cmd := exec.CommandContext(r.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = r.Dir, append(slices.Clip(r.Env), env...)
	start := time.Now()
	r.Must(cmd.Run())
	r.wall[name] = append(r.wall[name], time.Since(start))
	r.cpu[name] = append(r.cpu[name], cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
}

func (r *race) gdriver() string { return filepath.Join(r.Bin, "gdriver") }
func (r *race) ccache() string  { return reftools.Program(r.b, "ccache") }
func (r *race) empty()          { r.Run("gdriver cache clean; ccache -C") }

// all times a command in each way, from empty caches.
func (r *race) all(command string, hits int) {
	r.time("clang", "", command)
	r.time("no-cache", r.gdriver(), command, "GDRIVER_CACHE=0")
	r.time("miss", r.gdriver(), command)
	r.time("ccache-miss", r.ccache(), command)
	for range hits {
		r.time("hit", r.gdriver(), command)
		r.time("ccache-hit", r.ccache(), command)
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func mean(times []time.Duration) (sum time.Duration) {
	for _, t := range times {
		sum += t
	}
	return sum / time.Duration(len(times))
}

func (r *race) report(typical func([]time.Duration) time.Duration) {
	r.b.ReportMetric(0, "ns/op")
	for name := range r.wall {
		r.b.ReportMetric(typical(r.wall[name]).Seconds()*1000, name+"-ms")
		r.b.ReportMetric(typical(r.cpu[name]).Seconds()*1000, name+"-cpu-ms")
	}
}

func BenchmarkExamples(b *testing.B) {
	for _, example := range [][2]string{
		{"CUDA", saxpy},
		{"HIP", "$CC $HIP -O2 --offload-arch=gfx906,gfx90a -MD -c $EXAMPLES/hip/scale.hip"},
		{"C", "$CC -O2 -xc -MD -c $EXAMPLES/openmp/main.c"},
	} {
		b.Run(example[0], func(b *testing.B) {
			r := newRace(b, nil)
			for b.Loop() {
				r.empty()
				r.all(example[1], 10)
			}
			r.report(median)
		})
	}
}

func BenchmarkProject(b *testing.B) {
	sources, commands := rig.Kernels()
	r := newRace(b, sources)
	for b.Loop() {
		r.empty()
		for _, command := range commands {
			r.all(command, 3)
		}
	}
	r.report(mean)
}

func BenchmarkFourthArchitecture(b *testing.B) {
	r := newRace(b, nil)
	for b.Loop() {
		r.empty()
		r.Run("for launcher in gdriver ccache; do CC=\"$launcher $LLVM/bin/clang++\"; " + saxpy + " --offload-arch=sm_70; done")
		r.time("gdriver", r.gdriver(), saxpy+" --offload-arch=sm_70,sm_86")
		r.time("ccache", r.ccache(), saxpy+" --offload-arch=sm_70,sm_86")
	}
	r.report(median)
}

func BenchmarkLargeStore(b *testing.B) {
	r := newRace(b, nil)
	dirs := map[int]string{100: b.TempDir(), 100_000: b.TempDir()}
	for count, dir := range dirs {
		s := store.New(dir, 5e9)
		for n := range count {
			shelf := s.Shelf([]string{"cc1", "cc1", "ptxas", "fatbinary"}[n%4])
			digest, err := shelf.PutBlob(fmt.Append(nil, n))
			r.Must(err)
			r.Must(shelf.PutRecord(sha256.Sum256(digest[:]), digest[:]))
		}
		r.Must(s.Report(nil))
		r.time("first", r.gdriver(), saxpy, "GDRIVER_CACHE="+dir)
	}
	r.Run("sync")
	clear(r.wall)
	for b.Loop() {
		for count, dir := range dirs {
			r.time(fmt.Sprint(count), r.gdriver(), saxpy, "GDRIVER_CACHE="+dir)
		}
	}
	r.report(median)
}

// BenchmarkServers builds the project on an engine, then on a second machine from the shared
// cache, and on a third from the engine's own. Last, one source is edited.
func BenchmarkServers(b *testing.B) {
	sources, commands := rig.Kernels()
	r := newRace(b, sources)
	for b.Loop() {
		proxy := servers.NewProxy(b, servers.Engine(b), servers.Fault{})
		engine, shared := "GDRIVER_REMOTE=grpc://"+proxy.Address, "GDRIVER_SHARED_CACHE=http://"+servers.Nginx(b, "", "").Address
		second, third := []string{shared, "GDRIVER_CACHE=1", "XDG_CACHE_HOME=" + b.TempDir()}, []string{engine, "GDRIVER_CACHE=1", "XDG_CACHE_HOME=" + b.TempDir()}
		r.empty()
		for _, command := range commands {
			r.time("clang", "", command)
			r.time("local", r.gdriver(), command, "GDRIVER_CACHE=0")
			r.time("client", r.gdriver(), command, engine, shared)
			r.time("second-machine", r.gdriver(), command, second...)
			r.time("engine-hit", r.gdriver(), command, third...)
		}
		if counts := r.Counts(); counts["remote runs"]+counts["remote hits"] != 5*len(commands) {
			b.Fatalf("not all compiles were remote: %v", counts)
		}
		b.ReportMetric(float64(proxy.Uploaded.Swap(0))/1e6, "first-upload-MB")
		r.Run("echo '__device__ int added = 1;' >> src/0.cu")
		for _, command := range commands {
			r.Run("CC='gdriver " + r.Clang + "++'; " + engine + " " + command)
		}
		b.ReportMetric(float64(proxy.Uploaded.Load())/1e6, "rebuild-upload-MB")
	}
	r.report(mean)
}
