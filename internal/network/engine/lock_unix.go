//go:build unix

package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// longestLock bounds the wait for a process that was stopped, or that locks the file for another reason.
const longestLock = 30 * time.Second

// lockFile goes on without the lock if it cannot be had.
func lockFile(ctx context.Context, path string) (unlock func(), hasWaited bool) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}, false
	}
	for start := time.Now(); errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK); hasWaited = true {
		if time.Sleep(20 * time.Millisecond); ctx.Err() != nil || time.Since(start) > longestLock {
			break
		}
	}
	return func() { _ = file.Close() }, hasWaited
}
