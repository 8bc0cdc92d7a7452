package harness

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// withoutForks writes a program while no other script starts one: a child would inherit
// the open file for a moment, and the system refuses to run a file that is being written.
func withoutForks(write func() error) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return write()
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	return withoutForks(func() error {
		target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
		if err != nil {
			return err
		}
		_, err = io.Copy(target, source)
		return errors.Join(err, target.Close())
	})
}

func writeProgram(path, commands string) error {
	return withoutForks(func() error { return os.WriteFile(path, []byte("#!/bin/sh\n"+commands), 0o777) })
}
