// Package servers starts, on loopback and for one test, the servers that gdriver is a client of.
package servers

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/dev/reftools"
)

// Server is a process that listens.
type Server struct {
	// Address is HOST:PORT.
	Address string
	// Dir has its files.
	Dir     string
	process *os.Process
}

// Signal stalls, resumes or kills it.
func (s *Server) Signal(signal os.Signal) { _ = s.process.Signal(signal) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Listen takes a free port for as long as the test lasts.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func (s *Server) start(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	reftools.GdriverRemote(t)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	s.process = cmd.Process
}

// Nginx serves Dir/files with WebDAV, and logs each request to Dir/log. more are further
// directives for the server, and listen further words for its port.
func Nginx(t testing.TB, listen, more string) *Server {
	t.Helper()
	reftools.GdriverRemote(t) // before the port is chosen
	listener := Listen(t)
	s := &Server{Address: listener.Addr().String(), Dir: t.TempDir()}
	config := fmt.Sprintf(`daemon off; master_process off; pid pid; error_log errors; events {}
http {
  log_format short '$request_method $status $uri'; access_log log short;
  client_body_temp_path body; proxy_temp_path body; fastcgi_temp_path body; uwsgi_temp_path body; scgi_temp_path body;
  server {
    listen %s %s; root files;
    dav_methods PUT; create_full_put_path on; client_max_body_size 1g;
    %s
  }
}`, s.Address, listen, more)
	must(t, os.WriteFile(filepath.Join(s.Dir, "config"), []byte(config), 0o666))
	cmd := exec.CommandContext(t.Context(), reftools.Nginx(t), "-p", s.Dir, "-c", "config")
	_ = listener.Close()
	s.start(t, cmd)
	for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(s.Dir, "pid")); err == nil {
			return s
		} else if time.Since(start) > time.Minute {
			text, _ := os.ReadFile(filepath.Join(s.Dir, "errors"))
			t.Fatalf("nginx does not start: %s", text)
		}
	}
}

// Requests counts those of nginx's log that start with a text, such as "PUT" or "GET 404".
func (s *Server) Requests(start string) int {
	log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
	return strings.Count("\n"+string(log), "\n"+start)
}

// Engine starts justbuild, whose jobs see this machine's files.
func Engine(t testing.TB) *Server {
	t.Helper()
	dir := t.TempDir()
	return startEngine(t, engineWords(reftools.Justbuild(t), dir))
}

// BlindEngine is Engine in a mount namespace that has neither /usr, nor the tools, nor any project.
func BlindEngine(t testing.TB) *Server {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "unshare", "-rm", "true").CombinedOutput(); err != nil {
		t.Skipf("cannot mount: %s", out)
	}
	const script = `mount --bind "$1" /mnt; for dir in "$2" "$3" "$4" /tmp /usr; do test ! -e "$dir" || mount -t tmpfs none "$dir"; done; shift 4; exec "$@"`
	argv := []string{"unshare", "-rm", "sh", "-ec", script, "sh", reftools.Justbuild(t), reftools.ToolsDir(), reftools.Root(t), os.TempDir()}
	return startEngine(t, append(argv, engineWords("/mnt", "/tmp/engine")...))
}

func engineWords(root, dir string) []string {
	libraries := root + "/usr/lib/x86_64-linux-gnu"
	return []string{
		libraries + "/ld-linux-x86-64.so.2", "--library-path", libraries, root + "/usr/bin/justbuild",
		"execute", "--compatible", "--interface", "127.0.0.1", "--local-launcher", "[]", "--local-build-root", dir,
	}
}

func startEngine(t testing.TB, argv []string) *Server {
	t.Helper()
	s, cmd := &Server{}, exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Dir = "/"
	log, err := cmd.StderrPipe()
	must(t, err)
	s.start(t, cmd)
	lines, said := bufio.NewScanner(log), ""
	for s.Address == "" && lines.Scan() {
		said += lines.Text() + "\n"
		if port := regexp.MustCompile(`"port":(\d+)`).FindStringSubmatch(lines.Text()); port != nil {
			s.Address = "127.0.0.1:" + port[1]
		}
	}
	if s.Address == "" {
		t.Fatalf("justbuild does not start: %s", said)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // until it ends
	return s
}
