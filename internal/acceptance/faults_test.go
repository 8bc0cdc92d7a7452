package acceptance

import (
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const program = "int main(void) { return 0; }\n"

// linkerThat writes the start of its output before it does something else.
func linkerThat(ends string) string {
	return "#!/bin/sh\nwhile [ $1 != -o ]; do shift; done\necho partial > $2\n" + ends + "\n"
}

func TestFailuresEndAsInClang(t *testing.T) {
	files := map[string]string{
		"a.c": program, "bad.c": "int x = ;\n", "fails": linkerThat("exit 5"), "crashes": linkerThat("kill -SEGV $$"), "killed": linkerThat("kill -KILL $$"),
	}
	for _, command := range []string{
		"clang bad.c a.c", "clang a.c --ld-path=./fails", "clang a.c --ld-path=./killed", "clang a.c --ld-path=./crashes",
		"clang a.c -c -o /dev/full", "clang a.c -c -o absent/a.o", "clang absent.c",
		"TMPDIR=/absent clang a.c", "TMPDIR=/absent clang a.c -fsyntax-only",
		bareCUDA + "-x cuda -c a.c --ptxas-path=./absent",
	} {
		theirs, ours := newProject(t, files).withGPUs(), newProject(t, files).withGPUs()
		const settings = "ulimit -c 0; "
		wantStatus, want := theirs.try(settings + "PATH=$LLVM/bin:$PATH; " + command + " -fno-integrated-cc1 -fno-crash-diagnostics")
		status, got := ours.try(settings + command)
		if status != wantStatus || got != want || ours.has("a.out") {
			t.Errorf("%s: status %d, a.out left: %t\n%s\nclang: status %d\n%s", command, status, ours.has("a.out"), got, wantStatus, want)
		}
		ours.expectNoTemporaries()
	}
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": "char big[1 << 20] = {1};\n" + program})
	p.run("clang --version")
	status, out := p.try("ulimit -c 0; ulimit -f 64; clang " + cpuOffload + " a.c")
	if status == 0 || p.has("a.out") {
		t.Errorf("status %d, a.out left: %t", status, p.has("a.out"))
	}
	p.expect(out, "File size limit exceeded")
	p.expectNoTemporaries()
}

func TestSignalsStopTheChildrenAndCleanUp(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := newProject(t, map[string]string{"a.c": program, "hangs": linkerThat("echo $$ > pid.new; mv pid.new pid; exec sleep 600")})
		cmd := p.command("exec clang " + cpuOffload + " a.c --ld-path=./hangs")
		p.must(cmd.Start())
		for deadline := time.Now().Add(time.Minute); !p.has("pid") && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		p.must(cmd.Process.Signal(signal))
		_ = cmd.Wait()
		if got := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != signal {
			t.Errorf("ended with %v, want %v", cmd.ProcessState, signal)
		}
		child, err := strconv.Atoi(strings.TrimSpace(p.read("pid")))
		p.must(err)
		if syscall.Kill(child, 0) == nil || p.has("a.out") {
			t.Errorf("after %v the linker runs on, or a.out is left", signal)
		}
		p.expectNoTemporaries()
	}
}

func TestAClosedPipeEndsQuietly(t *testing.T) {
	p := newProject(t, map[string]string{"a.cu": strings.Repeat("extern int x;\n", 100_000)}).withGPUs()
	for _, lines := range []string{"1", "150000"} { // within the first job's output, and a later one's
		out := p.run("(GDRIVER_JOBS=4 " + bareCUDA + "-E a.cu || echo $? > status) | head -n " + lines + " > /dev/null; cat status")
		if out != "74\n" {
			t.Errorf("after %s lines: %q", lines, out)
		}
		p.expectNoTemporaries()
	}
}

func TestTheSettingsCacheChangesNoResult(t *testing.T) {
	p := newProject(t, map[string]string{"a.c": program, "file": ""})
	const plan = "clang -### -c a.c 2>&1"
	want := p.run(plan)
	for name, script := range map[string]string{
		"unwritable": "XDG_CACHE_HOME=$PWD/file " + plan,
		"damaged":    "export XDG_CACHE_HOME=$PWD/one; clang --version >/dev/null; sed -i s/pie.=.true/pie=false/ one/gdriver/*; " + plan,
		"cut short":  "export XDG_CACHE_HOME=$PWD/two; clang --version >/dev/null; truncate -s 90 two/gdriver/*; " + plan,
		"50 at once": "export XDG_CACHE_HOME=$PWD/many; for i in $(seq 50); do (" + plan + ") > $i.out & done; wait; for i in $(seq 50); do cmp 1.out $i.out; done; cat 1.out",
	} {
		if got := p.run(script); got != want {
			t.Errorf("%s:\n%s\nwant\n%s", name, got, want)
		}
	}
}
