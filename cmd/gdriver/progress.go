package main

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressLine returns a function that shows a text on a terminal, in the place of the last.
// "" clears the line. Any goroutine may call it.
func (p *process) progressLine() func(text string) {
	file, ok := p.Stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return func(string) {}
	}
	const pause = 50 * time.Millisecond
	var mutex sync.Mutex
	var last time.Time
	return func(text string) {
		mutex.Lock()
		defer mutex.Unlock()
		if text == "" || time.Since(last) > pause {
			_, _ = io.WriteString(file, "\r\x1b[K"+text)
			last = time.Now()
		}
	}
}
