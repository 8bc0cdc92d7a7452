package stub

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// folder makes files that stay inside it, whatever links lie on their paths.
type folder struct{ *os.Root }

// inFolder runs work on dir.
func inFolder(dir string, work func(folder) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	return errors.Join(work(folder{root}), root.Close())
}

// write replaces what has the name. To write into it could change a file elsewhere, through a hard link.
func (f folder) write(name string, content io.Reader, perm fs.FileMode) error {
	if err := f.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// No other script may start a program meanwhile: the child would inherit the open
	// file for a moment, and the system refuses to run a file that is being written.
	if perm&0o111 != 0 {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	file, err := f.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func (f folder) writeProgram(name, commands string) error {
	return f.write(name, strings.NewReader("#!/bin/sh\n"+commands), 0o777)
}

func (f folder) copyProgram(from, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close() //nolint:errcheck // only read
	return f.write(name, source, 0o777)
}

// withoutLinks resolves as much of an absolute path as exists, because a folder follows
// no absolute link, not even one that leads back into it.
func withoutLinks(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	} else if filepath.Dir(path) == path {
		return path
	}
	return filepath.Join(withoutLinks(filepath.Dir(path)), filepath.Base(path))
}
