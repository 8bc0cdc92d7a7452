package caching

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/project"
)

func TestADamagedStoreChangesNothing(t *testing.T) {
	r := rig.New(t, nil)
	r.Want(kernel, rig.Tally{"hits": 0})
	for _, damage := range []string{
		`: > $f`, `truncate -s -1 $f`, `printf X | dd of=$f bs=1 seek=40 conv=notrunc`, `rm $f; mkfifo $f`, `rm $f; mkdir $f`,
		`rm -r $f; ln -s $PWD/k.cu $f`, `cp $(ls $(dirname $f)/*.${f##*.} | head -1) swap; mv swap $f`,
	} {
		for _, kind := range []string{"*/*.blob", "*/*.record"} {
			r.Run("rm -r $GDRIVER_CACHE/*; clang++ " + strings.TrimPrefix(kernel, "$CC"))
			r.Run("for f in $GDRIVER_CACHE/*/" + kind + "; do " + damage + "; done")
			if got := r.Build(kernel); got["misses"] == 0 || got["not cached"] > 0 {
				t.Errorf("%s: got %v", damage, got)
			}
			r.Want(kernel, rig.Tally{"hits": 6})
		}
	}
	r.Run("echo rubbish > $GDRIVER_CACHE/jobs-v1/ledger")
	r.Want(kernel, rig.Tally{"hits": 6})
}

func TestAStoreThatCannotBeWrittenChangesNothing(t *testing.T) {
	r := rig.New(t, files{"a.cc": "int a;", "within": `#!/bin/sh -e
eval "$1"; shift; exec "$@"`})
	if status, out := r.Try("unshare -rm true"); status != 0 {
		t.Skip("cannot mount:", out)
	}
	r.Want(kernel, rig.Tally{"hits": 0})
	const readOnly = "unshare -rm ./within 'mount -o bind,ro $GDRIVER_CACHE $GDRIVER_CACHE' "
	r.Want(readOnly+kernel+"; "+readOnly+plain, rig.Tally{"hits": 0, "misses": 0})
	r.Expect(r.Run(readOnly+"gdriver cache why clang++ "+strings.TrimPrefix(kernel, "$CC")), "6 of 6 jobs")
	for _, kilobytes := range []string{"4", "8", "16", "40"} {
		r.Want("unshare -rm ./within 'mount -t tmpfs -o size="+kilobytes+"k none $GDRIVER_CACHE' sh -ec '"+kernel+"; "+kernel+"'", nil)
	}
	r.Want("GDRIVER_CACHE=a.cc "+plain, nil)
}

func TestBuildsShareAStoreAndMayBeKilled(t *testing.T) {
	r := rig.New(t, nil)
	r.Run(`for wait in 0.02 0.05 0.08 0.11 0.14 0.2; do
		TMPDIR=$PWD setsid clang++ ` + rig.CUDA + `-c k.cu -o killed.o & sleep $wait; kill -KILL -$! || true; wait; done`)
	const many = "for n in 1 2 3 4 5 6 7 8; do $CC " + rig.CUDA + "-c k.cu -o out/$n.o & done; wait"
	if got := r.Build(many); got["hits"]+got["misses"] != 48 {
		t.Errorf("48 jobs are counted as %v", got)
	}
	r.Want(many, rig.Tally{"hits": 48})
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	r := rig.New(t, nil)
	r.Env = append(r.Env, "GDRIVER_CACHE_SIZE=150K")
	compile := func(n int) string { return fmt.Sprintf("$CC -c %d.cc -o out/a.o", n) }
	for n := range 20 {
		r.Write(strconv.Itoa(n)+".cc", fmt.Sprint("int a = ", n, ";"))
		r.Do("clang++", compile(n)+"; "+compile(0))
		if size, _ := strconv.Atoi(strings.TrimSpace(r.Run("find $GDRIVER_CACHE/*/*/ -type f -printf '%k\\n' | awk '{n += $1} END {print n}'"))); size*1024 > 150000 || size == 0 {
			t.Fatalf("the store has %d KiB", size)
		}
	}
	r.Want(compile(0)+"; "+compile(19), rig.Tally{"hits": 2})
	r.Want(compile(1), rig.Tally{"misses": 1})
	r.Want("GDRIVER_CACHE_SIZE=100 "+compile(2), rig.Tally{"it is too large for the cache": 1})
}

func TestCleanRemovesOnlyItsOwn(t *testing.T) {
	r := rig.New(t, nil)
	r.Env = append(r.Env, "GDRIVER_CACHE="+r.Dir)
	r.Want(kernel, rig.Tally{"misses": 6})
	name := strings.Repeat("a", 64) + ".blob"
	own := []string{"k.cu", "jobs-v1/notes", "jobs-v1/cc1/a.blob", "jobs-v2/cc1/" + name, "elsewhere/" + name}
	for _, path := range own[1:] {
		r.Write(path, "")
	}
	r.Expect(r.Run("ln -s ../elsewhere jobs-v1/link; gdriver cache clean; gdriver cache"), "Removed", "0 bytes of at most", "No job")
	for _, path := range own {
		if !r.Has(path) {
			t.Errorf("%s is gone", path)
		}
	}
	r.Want(kernel, rig.Tally{"misses": 6})
}

func TestOneIsTheUsersOwnFolder(t *testing.T) {
	p := project.New(t, files{"a.c": "int a;"})
	p.Env = append(p.Env, "XDG_CACHE_HOME="+p.Dir+"/home")
	p.Expect(p.Run("GDRIVER_CACHE=0 clang -c a.c; clang -c a.c; gdriver cache"), "The cache is off", "No job")
	p.Expect(p.Run("export GDRIVER_CACHE=1; clang -c a.c; clang -c a.c; gdriver cache"), p.Dir+"/home/gdriver:", "total  1     1 ")
	if status, out := p.Try("GDRIVER_CACHE_SIZE=lots clang -c a.c"); status != 2 || !strings.Contains(out, "GDRIVER_CACHE_SIZE must be a size") {
		t.Errorf("status %d: %s", status, out)
	}
}
