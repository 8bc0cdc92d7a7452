package export_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/plan/document"
)

func TestJobsFormAGraph(t *testing.T) {
	d := sampleProject(t).document("--build-dir", "b", "--", "clang++", "--offload-arch=sm_80,sm_90", "p/a.cu", "q/a.cu")
	writer := map[string]int{}
	for i, job := range d.Jobs {
		var want []int
		for _, path := range job.Inputs {
			if earlier, ok := writer[path]; ok {
				want = append(want, earlier)
			} else if !strings.HasSuffix(path, "/a.cu") {
				t.Errorf("nothing writes %s", path)
			}
		}
		if slices.Sort(want); job.ID != i || !slices.Equal(job.DependsOn, want) {
			t.Errorf("job %d has the id %d and depends on %v, want %v", i, job.ID, job.DependsOn, want)
		}
		for _, path := range job.Outputs {
			if _, clashes := writer[path]; clashes || path != "a.out" && !strings.HasPrefix(path, "b/") {
				t.Errorf("%s is written twice, or outside the build folder", path)
			}
			writer[path] = i
		}
	}
	first := d.Jobs[0]
	if got := fmt.Sprint(len(d.Jobs), " ", first.Tool, " ", first.Side, " ", first.Triple, " ", first.Architecture); got != "13 cc1 device nvptx64-nvidia-cuda sm_80" {
		t.Errorf("got %s", got)
	}
}

func TestNamesOutliveChanges(t *testing.T) {
	p := sampleProject(t)
	names := func(args ...string) (list []string) {
		for _, job := range p.document(append([]string{"--", "clang++", "--offload-arch=sm_80", "-o", "app"}, args...)...).Jobs {
			list = append(list, job.Outputs...)
		}
		return list
	}
	after := names("-O2", "q/a.cu", "p/a.cu", "--offload-arch=sm_70")
	for _, name := range names("p/a.cu") {
		if !slices.Contains(after, name) {
			t.Errorf("%s was renamed by another flag, source and architecture", name)
		}
	}
}

func TestSameInputSameBytes(t *testing.T) {
	p := sampleProject(t)
	p.writeDatabase("db.json", generatedEntries(p.dir, 600)...)
	for _, format := range []string{"text", "json", "sh", "ninja", "compdb"} {
		first := p.plan("--format", format, "--from", "db.json")
		if p.plan("--format", format, "--from", "db.json", "-o", "second"); p.read("second") != first || !strings.Contains(first, "f599.") {
			t.Errorf("%s: two runs differ, or lack the last entry", format)
		}
	}
}

func TestEntriesWithErrors(t *testing.T) {
	p := sampleProject(t)
	p.write("db.json", `[
{"directory": ".", "file": "a.c", "command": "clang -c a.c"},
{"directory": ".", "file": "b.c", "command": "clang -fnonsense -c b.c"},
{"directory": ".", "file": "c.c", "command": "gcc -c c.c"}]`)
	p.write("out", "old")
	p.refuses("db.json:3 (b.c): error: unknown argument: '-fnonsense'", "--format", "json", "--from", "db.json", "-o", "out")
	p.refuses("would overwrite db.json", "--format", "compdb", "--from", "db.json", "-o", "./db.json")
	if left, _ := os.ReadDir(p.dir); p.read("out") != "old" || len(left) != 2 {
		t.Error("a failed export left its mark")
	}
	stdout, stderr, err := p.try(p.gdriver, "plan", "--format", "json", "--from", "db.json", "--keep-going")
	d, readErr := document.Read("plan", []byte(stdout))
	if err == nil || readErr != nil || len(d.Jobs) != 1 || !strings.Contains(stderr, "skipped 1 entry for another compiler: gcc (1)") {
		t.Errorf("--keep-going: %v, %v\n%s", err, readErr, stderr)
	}
}

func TestOptionsGiveSideInputs(t *testing.T) {
	p := sampleProject(t)
	want := []string{"seed", "mappings", "sections", "lib/libk.a", "lib/link.ld"}
	for _, name := range append(want, "lib/libk.so") {
		p.write(name, "")
	}
	var got []string
	for _, job := range p.document("--", "clang", "a.c", "-frandomize-layout-seed-file=seed", "--warning-suppression-mappings=mappings",
		"-fbasic-block-sections=list=sections", "-Llib", "-Wl,--push-state,-Bstatic", "-lk", "-Wl,--pop-state,-T,link.ld").Jobs {
		got = append(got, job.SideInputs...)
	}
	for _, name := range want {
		if !slices.Contains(got, name) {
			t.Errorf("%s is not among %v", name, got)
		}
	}
}
