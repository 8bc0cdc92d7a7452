//go:build unix

package store

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// tryLock is false only if another process has the lock. Some file systems have none.
func tryLock(file *os.File) bool {
	return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// touch names no time, which only a file's owner may do, so that users can share a store.
func touch(path string) { _ = unix.Utimes(path, nil) }

const noWait = syscall.O_NONBLOCK
