package browser

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this folder")

// Screen is a window's size and the system's theme.
type Screen struct {
	Width, Height int
	Theme         string
}

// The screens that the pages are tried on.
var (
	Laptop = Screen{1366, 900, "light"}
	Dark   = Screen{1366, 900, "dark"}
	Phone  = Screen{390, 760, "light"}
)

// Open loads an address afresh.
func (b *Browser) Open(address string, s Screen) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", fields{"width": s.Width, "height": s.Height, "deviceScaleFactor": 1, "mobile": false})
	b.call("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": "prefers-color-scheme", "value": s.Theme}}})
	// An address that differs only after its "#" would not be loaded.
	for _, next := range []string{"about:blank", address} {
		b.isLoaded, b.requests, b.problems = false, nil, nil
		for b.call("Page.navigate", fields{"url": next}); !b.isLoaded; {
			b.read()
		}
	}
}

// OpenFile shows a page as one that was saved.
func (b *Browser) OpenFile(page []byte, s Screen) {
	b.t.Helper()
	name := filepath.Join(b.t.TempDir(), "page.html")
	if err := os.WriteFile(name, page, 0o666); err != nil {
		b.t.Fatal(err)
	}
	b.Open("file://"+name, s)
}

// prelude has the names that expressions may use.
const prelude = `const all = selector => [...document.querySelectorAll(selector)], one = selector => document.querySelector(selector),
	text = e => e.innerText.replace(/\s+/g, " ").trim(), texts = selector => all(selector).map(text).join("|"), focused = () => text(document.activeElement);`

// Text returns the value of an expression, which may await.
func (b *Browser) Text(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", fields{"expression": "(async () => {" + prelude + "return String(" + expression + ")})()", "awaitPromise": true}).Result.Value
}

// Expect compares the value of an expression.
func (b *Browser) Expect(expression, want string) {
	b.t.Helper()
	if got := b.Text(expression); got != want {
		b.t.Errorf("%.300s\n got %q\nwant %q", expression, got, want)
	}
}

// ExpectPart looks for a text in the value of an expression.
func (b *Browser) ExpectPart(expression, want string) {
	b.t.Helper()
	if got := b.Text(expression); !strings.Contains(got, want) {
		b.t.Errorf("%.300s\n got %.1000q\nwant %q within", expression, got, want)
	}
}

// Await waits until an expression holds. The browser's own time limit ends a wait in vain.
func (b *Browser) Await(expression string) {
	b.t.Helper()
	b.Text(`await new Promise(done => { const look = () => (` + expression + `) ? done() : setTimeout(look, 10); look() })`)
}

// Press sends keys: a character each, or a name such as "Enter".
func (b *Browser) Press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		event := fields{"type": "keyDown", "key": key, "windowsVirtualKeyCode": map[string]int{"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35}[key]}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event)
		b.call("Input.dispatchKeyEvent", fields{"type": "keyUp", "key": key})
	}
}

// Type presses the key of each character.
func (b *Browser) Type(text string) {
	b.t.Helper()
	b.Press(strings.Split(text, "")...)
}

// Drop lets go of a file at a point of the page.
func (b *Browser) Drop(path string, x, y int) {
	b.t.Helper()
	for _, kind := range []string{"dragEnter", "dragOver", "drop"} {
		b.call("Input.dispatchDragEvent", fields{"type": kind, "x": x, "y": y, "data": fields{"items": []fields{}, "files": []string{path}, "dragOperationsMask": 1}})
	}
}

// Screenshot writes a picture of the window.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	if err := os.WriteFile(name, b.call("Page.captureScreenshot", fields{}).Data, 0o666); err != nil {
		b.t.Fatal(err)
	}
}
