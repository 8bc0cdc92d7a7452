package remote

import (
	"bytes"
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/gdriver/gdriver/internal/dev/acceptance/caching/rig"
	"github.com/gdriver/gdriver/internal/dev/acceptance/servers"
)

// warmEngine has the compiler already, so that a short timeout is met only where a test means it.
func warmEngine(t *testing.T) *servers.Server {
	engine := servers.Engine(t)
	withEngine(t, engine.Address, fresh()).Run("clang++ -c a.cc")
	return engine
}

func refusing(method string, code codes.Code) servers.Fault {
	return servers.Fault{Before: func(_ context.Context, called string) error {
		if called == method {
			return status.Error(code, "so it is")
		}
		return nil
	}}
}

func stalling(method string) servers.Fault {
	return servers.Fault{Before: func(ctx context.Context, called string) error {
		if called == method {
			<-ctx.Done()
		}
		return ctx.Err()
	}}
}

// lying changes the results of executions.
func lying(change func(*repb.ActionResult)) servers.Fault {
	return servers.Fault{Reply: func(method string, message []byte) ([]byte, error) {
		var operation longrunningpb.Operation
		var response repb.ExecuteResponse
		if method != "Execute" || proto.Unmarshal(message, &operation) != nil || operation.GetResponse().UnmarshalTo(&response) != nil {
			return message, nil
		}
		change(response.GetResult())
		_ = operation.GetResponse().MarshalFrom(&response)
		return proto.Marshal(&operation)
	}}
}

func TestAFaultyEngineCostsOneWarning(t *testing.T) {
	engine := warmEngine(t)
	for name, c := range map[string]struct {
		fault          servers.Fault
		timeout, cause string
	}{
		"silent":             {stalling("GetCapabilities"), "1s", "no answer within 1s"},
		"silent in uploads":  {stalling("BatchUpdateBlobs"), "1s", "no answer within 1s"},
		"with no worker":     {stalling("Execute"), "1s", "a job that was started here 6s later ended first"},
		"full":               {refusing("BatchUpdateBlobs", codes.ResourceExhausted), "2m", "ResourceExhausted: so it is"},
		"locked":             {refusing("GetCapabilities", codes.Unauthenticated), "2m", "Unauthenticated"},
		"always restarting":  {refusing("Execute", codes.Unavailable), "2m", "Unavailable"},
		"forgetful":          {refusing("Execute", codes.FailedPrecondition), "2m", "FailedPrecondition"},
		"without its output": {refusing("BatchReadBlobs", codes.NotFound), "2m", "NotFound"},
		"corrupt": {servers.Fault{Reply: func(_ string, message []byte) ([]byte, error) {
			return bytes.Replace(message, []byte("\x7fELF"), []byte("\x7fELK"), 1), nil
		}}, "2m", "it sent damaged data"},
		"of another processor": {lying(func(r *repb.ActionResult) { r.ExitCode = 126 }), "2m", "ended there with status 126"},
		"naming other outputs": {lying(func(r *repb.ActionResult) { r.OutputFiles[0].Path = "../out/other" }), "2m", "it returned no gdriver-output-"},
		"with a huge output":   {lying(func(r *repb.ActionResult) { r.OutputFiles[0].Digest.SizeBytes = 1 << 50 }), "2m", "too large"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := servers.NewProxy(t, engine, c.fault)
			r := withEngine(t, proxy.Address, fresh())
			r.Set("GDRIVER_REMOTE_TIMEOUT=" + c.timeout)
			r.Want(plain, rig.Tally{"fallbacks": 1, "remote runs": 0, "warnings": 1})
			r.Expect(strings.Join(r.Warnings, ""), c.cause, "for the next two minutes, jobs run here")
			calls := proxy.Calls("")
			if r.Want(kernel, rig.Tally{"fallbacks": 5}); proxy.Calls("") != calls {
				t.Error("the next command asked again")
			}
		})
	}
}

func TestOnlyDeclaredOutputsAreWritten(t *testing.T) {
	r := rig.New(t, fresh())
	proxy := servers.NewProxy(t, servers.Engine(t), lying(func(result *repb.ActionResult) {
		for _, path := range []string{"out/other", "../out/other", r.Dir + "/out/other"} {
			result.OutputFiles = append(result.OutputFiles, &repb.OutputFile{Path: path, Digest: result.GetOutputFiles()[0].GetDigest()})
		}
	}))
	r.Set("GDRIVER_REMOTE=grpc://"+proxy.Address, patient)
	r.Want(plain, rig.Tally{"remote runs": 1})
}

func TestAnEngineThatIsKilledOrStoppedInAJob(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		engine := warmEngine(t)
		proxy := servers.NewProxy(t, engine, servers.Fault{Before: func(_ context.Context, method string) error {
			if method == "Execute" {
				engine.Signal(signal)
			}
			return nil
		}})
		r := withEngine(t, proxy.Address, nil)
		r.Set("GDRIVER_REMOTE_TIMEOUT=1s")
		r.Want(kernel, rig.Tally{"fallbacks": 5, "warnings": 1})
		// Another address is tried at once.
		r.Set("GDRIVER_REMOTE=grpc://" + engine.Address)
		r.Want(kernel+"-O2", rig.Tally{"fallbacks": 5, "warnings": 1})
	}
}

func TestABrokenStreamIsTakenUpAgain(t *testing.T) {
	var replies atomic.Int32
	proxy := servers.NewProxy(t, servers.Engine(t), servers.Fault{Reply: func(method string, message []byte) ([]byte, error) {
		if method == "Execute" && replies.Add(1) == 2 {
			return nil, status.Error(codes.Unavailable, "cut")
		}
		return message, nil
	}})
	withEngine(t, proxy.Address, fresh()).Want(plain, rig.Tally{"fallbacks": 0})
	if proxy.Calls("Execute") != 1 || proxy.Calls("WaitExecution") == 0 {
		t.Errorf("%d executions, %d waits", proxy.Calls("Execute"), proxy.Calls("WaitExecution"))
	}
}

func TestAnInterruptCancelsRemoteWork(t *testing.T) {
	started, cancelled := make(chan struct{}), make(chan struct{})
	start, cancel := sync.OnceFunc(func() { close(started) }), sync.OnceFunc(func() { close(cancelled) })
	var replies atomic.Int32
	proxy := servers.NewProxy(t, servers.Engine(t), servers.Fault{
		Reply: func(method string, message []byte) ([]byte, error) {
			if method == "Execute" && replies.Add(1) == 2 {
				return nil, status.Error(codes.Unavailable, "cut")
			}
			return message, nil
		},
		Before: func(ctx context.Context, method string) error {
			if method == "WaitExecution" {
				start()
				<-ctx.Done()
				cancel()
			}
			return ctx.Err()
		},
	})
	r := withEngine(t, proxy.Address, fresh())
	var out bytes.Buffer
	cmd := r.Command("exec clang++ -c a.cc")
	cmd.Stderr, cmd.SysProcAttr = &out, &syscall.SysProcAttr{Setpgid: true}
	r.Must(cmd.Start())
	<-started
	r.Must(syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
	if err := cmd.Wait(); err == nil || out.Len() > 0 || r.Has("a.o") || syscall.Kill(-cmd.Process.Pid, 0) == nil {
		t.Errorf("it ended with %v and %q, or left an object or a process", err, &out)
	}
	<-cancelled
	if r.ExpectNoTemporaries(); proxy.Calls("CancelOperation") != 1 {
		t.Error("the operation was not cancelled")
	}
}
