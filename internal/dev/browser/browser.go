// Package browser drives a headless Chromium, for the tests of the pages.
package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/gdriver/gdriver/internal/dev/reftools"
)

// Browser talks to Chromium through its debugging protocol, over a pair of pipes.
type Browser struct {
	t       testing.TB
	in      *os.File
	out     *bufio.Reader
	session string
	calls   int
	// What the page has done since it was opened.
	isLoaded           bool
	requests, problems []string
}

type fields map[string]any

// Start starts one, which ends with the test.
func Start(t testing.TB) *Browser {
	t.Helper()
	program := reftools.Program(t, "chromium")
	theirs, in, err := os.Pipe()
	out, answers, otherErr := os.Pipe()
	profile, dirErr := os.MkdirTemp("", "gdriver-chromium-") //nolint:usetesting // its children may write there after it has ended
	if err := cmp.Or(err, otherErr, dirErr); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	cmd := exec.CommandContext(ctx, program, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--remote-debugging-pipe",
		"--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+profile)
	cmd.ExtraFiles = []*os.File{theirs, answers}
	if err := cmp.Or(cmd.Start(), theirs.Close(), answers.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_, _ = in.WriteString(`{"id": 0, "method": "Browser.close"}` + "\x00")
		_, _, _, _ = cmd.Wait(), in.Close(), out.Close(), os.RemoveAll(profile)
		cancel()
	})
	b := &Browser{t: t, in: in, out: bufio.NewReader(out)}
	b.call("Browser.grantPermissions", fields{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})
	target := b.call("Target.createTarget", fields{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", fields{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Network", "Log"} {
		b.call(domain+".enable", fields{})
	}
	b.call("Emulation.setFocusEmulationEnabled", fields{"enabled": true})
	return b
}

type reply struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	ExceptionDetails    json.RawMessage
}

type message struct {
	ID     int
	Method string
	Params struct{ Request struct{ URL string } }
	Result reply
	Error  json.RawMessage
}

func (b *Browser) read() (m message) {
	b.t.Helper()
	text, err := b.out.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil || m.Error != nil || m.Result.ExceptionDetails != nil {
		b.t.Fatalf("%v: %.1000s", err, text)
	}
	switch m.Method {
	case "Page.loadEventFired":
		b.isLoaded = true
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, m.Params.Request.URL)
	case "Runtime.exceptionThrown", "Log.entryAdded", "Runtime.consoleAPICalled":
		b.problems = append(b.problems, string(text))
	}
	return m
}

func (b *Browser) call(method string, params fields) reply {
	b.t.Helper()
	b.calls++
	request := fields{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, _ := json.Marshal(request)
	if _, err := b.in.Write(append(text, 0)); err != nil {
		b.t.Fatal(err)
	}
	for {
		if m := b.read(); m.ID == b.calls {
			return m.Result
		}
	}
}
