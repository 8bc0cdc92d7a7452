//go:build unix

package cache

import (
	"errors"

	"golang.org/x/sys/unix"
)

// isPlainPlace holds if it makes no difference whether a tool replaces the file or writes into it.
func isPlainPlace(path string) bool {
	var s unix.Stat_t
	if err := unix.Lstat(path, &s); err != nil {
		return errors.Is(err, unix.ENOENT)
	}
	return s.Mode&unix.S_IFMT == unix.S_IFREG && s.Nlink == 1 && unix.Access(path, unix.W_OK) == nil
}
