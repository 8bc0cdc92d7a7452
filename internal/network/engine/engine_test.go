package engine

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
	"github.com/gdriver/gdriver/internal/network/dial"
)

func connect(t *testing.T, s *strict) *Client {
	t.Helper()
	server := &dial.Server{URL: &url.URL{Scheme: "grpc", Host: s.listen(t), Path: "/" + s.instance}, Timeout: time.Minute}
	c, err := New(server, variable.Platform("pool=gpu,OSFamily=linux").List())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// joining returns an action whose inputs have these sizes, and what the strict server makes of it.
func joining(t *testing.T, sizes ...int) (action protocol.Action, joined string) {
	t.Helper()
	action = protocol.Action{Dir: "in/here", Argv: []string{"join"}, Env: []string{"B=1", "A=2", "B=3"}, Outputs: []string{"z", "a"}}
	for i, size := range sizes {
		data := bytes.Repeat([]byte{byte(i)}, size)
		in := protocol.Input{Name: fmt.Sprintf("%d/%d", i%3, len(sizes)-i), Digest: sha256.Sum256(data), Size: int64(size), Path: filepath.Join(t.TempDir(), "file")}
		if err := os.WriteFile(in.Path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		action.Inputs, action.Argv, joined = append(action.Inputs, in), append(action.Argv, "in/here/"+in.Name), joined+string(data)
	}
	return action, joined
}

func mustExecute(t *testing.T, c *Client, action protocol.Action, want string) protocol.Result {
	t.Helper()
	result, err := c.Execute(t.Context(), action)
	if err != nil || result.Outputs[0].Data != "z"+want || result.Outputs[1].Data != "a"+want || result.Stderr != "joined" {
		t.Fatalf("got %.80v, %v", result, err)
	}
	return result
}

func TestAServerThatHoldsToTheSpecification(t *testing.T) {
	for _, instance := range []string{"", "main", "team/linux/x86"} {
		s := &strict{instance: instance, batchLimit: 2000}
		action, want := joining(t, 0, 1, 700, 700, 700, 1871, 1872, 1873, 2000, 2001, 600_000)
		if mustExecute(t, connect(t, s), action, want).WasCached {
			t.Error("the first run was a hit")
		}
		uploads := s.uploads
		if !mustExecute(t, connect(t, s), action, want).WasCached || s.uploads != uploads {
			t.Error("the second run was no hit, or uploaded")
		}
	}
}

func TestWhatAServerLosesIsSentAgain(t *testing.T) {
	s := &strict{}
	action, want := joining(t, 10, 20)
	c := connect(t, s)
	mustExecute(t, c, action, want)
	clear(s.blobs) // the stored result now names outputs that are gone
	if mustExecute(t, c, action, want).WasCached {
		t.Error("a hit without outputs")
	}
}

func TestABrokenStreamIsWaitedFor(t *testing.T) {
	for _, losesOperation := range []bool{false, true} {
		s := &strict{breaks: 2, losesOperation: losesOperation}
		action, want := joining(t, 10)
		mustExecute(t, connect(t, s), action, want)
		if wanted := map[bool]int{false: 1, true: 2}[losesOperation]; s.executions != wanted {
			t.Errorf("%d executions, want %d", s.executions, wanted)
		}
	}
}

func TestAnOperationThatFailsInsideTheServerIsStartedAgain(t *testing.T) {
	action, want := joining(t, 10)
	mustExecute(t, connect(t, &strict{faults: 2}), action, want)
}

func TestAFileThatHasChangedIsNotSent(t *testing.T) {
	for _, size := range []int{10, 5000} {
		s := &strict{batchLimit: 2000}
		action, _ := joining(t, size)
		if err := os.WriteFile(action.Inputs[0].Path, bytes.Repeat([]byte("x"), size), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := connect(t, s).Execute(t.Context(), action); !errors.Is(err, ErrChanged) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCapabilitiesThatWillNotDo(t *testing.T) {
	for cause, change := range map[string]func(*repb.ServerCapabilities){
		"only a cache": func(c *repb.ServerCapabilities) { c.ExecutionCapabilities = nil },
		"SHA-256":      func(c *repb.ServerCapabilities) { c.ExecutionCapabilities.DigestFunction = repb.DigestFunction_BLAKE3 },
		"version 2":    func(c *repb.ServerCapabilities) { c.LowApiVersion.Major = 3 },
	} {
		action, _ := joining(t)
		if _, err := connect(t, &strict{change: change}).Execute(t.Context(), action); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %v", cause, err)
		}
	}
}
