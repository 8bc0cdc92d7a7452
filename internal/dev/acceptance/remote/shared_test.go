package remote

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func withShared(t testing.TB, address string, sources files) *rig.Rig {
	r := rig.New(t, sources)
	r.Set("GDRIVER_SHARED_CACHE=http://"+address+"/team", patient)
	return r
}

func TestASecondMachineHits(t *testing.T) {
	server := servers.Nginx(t, "", "")
	first, second := withShared(t, server.Address, nil), withShared(t, server.Address, nil)
	first.Want(kernel+"-MD", rig.Tally{"misses": 6})
	first.Run("cd " + server.Dir + "/files/team; test $(ls ac | wc -l) = 6; cd cas; for f in *; do echo $f ' '$f; done | sha256sum -c")
	writes := server.Requests("PUT")
	second.Expect(second.Run("gdriver cache why clang++ "+strings.TrimPrefix(kernel, "$CC")+"-MD"), "the shared cache has it", "6 of 6")
	second.Want(kernel+"-MD", rig.Tally{"hits": 6, "shared hits": 6})
	reads := server.Requests("GET")
	if second.Want(kernel+"-MD", rig.Tally{"hits": 6, "shared hits": 0}); server.Requests("GET") != reads || server.Requests("PUT") != writes {
		t.Error("a local hit asked the server, or a shared one wrote to it")
	}
	second.Move()
	second.Set("GDRIVER_CACHE=", "XDG_CACHE_HOME="+second.Cache)
	for range 2 {
		second.Want(kernel+"-MD", rig.Tally{"shared hits": 6})
	}
}

func TestTwoStatesOfAHeaderAndTwoFoldersAreShared(t *testing.T) {
	server, sources := servers.Nginx(t, "", ""), files{"a.cc": "#include \"v.h\"", "v.h": "int a;"}
	const absolute = "$CC -c $PWD/a.cc -o out/a.o"
	r := withShared(t, server.Address, sources)
	r.Want(absolute, rig.Tally{"misses": 1})
	r.Write("v.h", "int b;")
	r.Want(absolute, rig.Tally{"misses": 1})
	withShared(t, server.Address, sources).Want(absolute, rig.Tally{"shared hits": 1})
}

func TestAReaderWritesNothing(t *testing.T) {
	server := servers.Nginx(t, "", "")
	withShared(t, server.Address, nil).Want(kernel, nil)
	writes, r := server.Requests("PUT"), withShared(t, server.Address, fresh())
	r.Set("GDRIVER_SHARED_CACHE_READ_ONLY=1")
	if r.Want(kernel+"; "+plain, rig.Tally{"shared hits": 6, "misses": 1}); server.Requests("PUT") != writes {
		t.Error("it wrote")
	}
}

func TestAServerThatTakesNothingIsStillRead(t *testing.T) {
	server := servers.Nginx(t, "", "if (-e $document_root/full) { set $full $request_method; } if ($full = PUT) { return 507; }")
	r := withShared(t, server.Address, fresh())
	r.Want(kernel, nil)
	r.Move()
	r.Run("touch " + server.Dir + "/files/full")
	r.Want(plain+"; "+plain+"-O1; "+kernel, rig.Tally{"misses": 2, "shared hits": 6, "warnings": 1})
	r.Expect(strings.Join(r.Warnings, ""), "PUT is answered with 507", "it is not written to")
}

func TestDamageOnTheServerIsNoticedAndMended(t *testing.T) {
	for _, damage := range []string{
		"for f in cas/*; do printf X | dd of=$f bs=1 seek=40 conv=notrunc 2>&1; done", "truncate -s 10 ac/*",
		"set -- ac/*; cp $1 ../one; for f; do cp ../one $f; done; truncate -s 0 $1",
	} {
		server := servers.Nginx(t, "", "")
		r := withShared(t, server.Address, nil)
		r.Want(kernel, nil)
		r.Run("cd " + server.Dir + "/files/team; " + damage)
		r.Move()
		r.Want(kernel, rig.Tally{"misses": 6, "warnings": 1})
		r.Expect(strings.Join(r.Warnings, ""), "it sent damaged data")
		r.Move()
		r.Want(kernel, rig.Tally{"shared hits": 6})
	}
}

func TestAnEvictedBlobIsAPlainMiss(t *testing.T) {
	server := servers.Nginx(t, "", "")
	r := withShared(t, server.Address, fresh())
	r.Want(plain, nil)
	for _, folder := range []string{"cas/$(sha256sum < out/a.o | cut -c-64)", "cas"} {
		r.Run("rm -r " + server.Dir + "/files/team/" + folder)
		r.Move()
		r.Want(plain, rig.Tally{"misses": 1})
	}
}

func TestASharedCacheThatIsGoneOrStalledCostsOneWarning(t *testing.T) {
	for signal, cause := range map[os.Signal]string{syscall.SIGKILL: "connection re", syscall.SIGSTOP: "no answer within 1s"} {
		server := servers.Nginx(t, "", "")
		r := withShared(t, server.Address, nil)
		r.Set("GDRIVER_REMOTE_TIMEOUT=1s")
		server.Signal(signal)
		r.Want(kernel, rig.Tally{"misses": 6, "warnings": 1})
		r.Expect(strings.Join(r.Warnings, ""), cause)
		r.Want(kernel+"-O2", rig.Tally{"misses": 6})
		r.Want(kernel, rig.Tally{"hits": 6})
	}
}

func TestAWrongServerCostsOneWarning(t *testing.T) {
	reftools.GdriverRemote(t)
	for cause, answer := range map[string]http.HandlerFunc{
		"it sent damaged data":     func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Please log in")) },
		"GET is answered with 302": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"GET is answered with 503": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"no answer within 1s": func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil { // a trickle
				_, _ = w.Write([]byte{0})
				w.(http.Flusher).Flush()
				time.Sleep(10 * time.Millisecond)
			}
		},
	} {
		server := httptest.NewServer(answer)
		r := withShared(t, server.Listener.Addr().String(), nil)
		r.Set("GDRIVER_REMOTE_TIMEOUT=1s")
		r.Want(kernel+"; "+kernel+"-O2", rig.Tally{"misses": 12, "warnings": 1})
		r.Expect(strings.Join(r.Warnings, ""), cause)
		server.Close()
	}
}
