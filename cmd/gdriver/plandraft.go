package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gdriver/gdriver/machine"
)

// draft holds output back until it is whole. A project's can run to gigabytes, so
// all but a small one waits in a file.
type draft struct {
	path       string // "" or "-" for standard output
	executable bool

	head bytes.Buffer
	file *os.File
	// beside is the file's name, if it can be renamed to path.
	beside string
}

const draftInMemory = 4 << 20

func (d *draft) isStdout() bool { return d.path == "" || d.path == "-" }

// replaces is false for a link, a pipe or a device, which must be written through.
func (d *draft) replaces() bool {
	info, err := os.Lstat(d.path)
	return !d.isStdout() && (err != nil || info.Mode().IsRegular())
}

func (d *draft) Write(text []byte) (int, error) {
	if d.file == nil && d.head.Len()+len(text) <= draftInMemory {
		return d.head.Write(text)
	}
	if err := d.spill(); err != nil {
		return 0, d.describe(err)
	}
	n, err := d.file.Write(text)
	return n, d.describe(err)
}

func (d *draft) spill() (err error) {
	switch {
	case d.file != nil:
		return nil
	case d.replaces():
		name := fmt.Sprintf("%s.%d.tmp", d.path, os.Getpid())
		if d.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, d.mode()); err == nil {
			d.beside = name
		}
	default:
		if d.file, err = os.CreateTemp("", "gdriver-plan-"); err == nil {
			err = os.Remove(d.file.Name())
		}
	}
	if err == nil {
		_, err = d.head.WriteTo(d.file)
	}
	return err
}

func (d *draft) mode() os.FileMode {
	if d.executable {
		return 0o777
	}
	return 0o666
}

func (d *draft) publish(stdout io.Writer) error {
	switch {
	case d.isStdout():
		return d.describe(d.copyTo(stdout))
	case d.beside == "" && (d.file != nil || !d.replaces()):
		file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, d.mode())
		if err == nil {
			err = errors.Join(d.copyTo(file), file.Close())
		}
		return d.describe(err)
	}
	err := d.spill()
	if err == nil {
		err = d.file.Close()
	}
	if err == nil {
		err = os.Rename(d.beside, d.path)
	}
	return d.describe(err)
}

func (d *draft) copyTo(w io.Writer) error {
	if d.file == nil {
		_, err := d.head.WriteTo(w)
		return err
	}
	_, err := d.file.Seek(0, io.SeekStart)
	if err == nil {
		_, err = io.Copy(w, d.file)
	}
	return err
}

// discard removes what publish has not taken.
func (d *draft) discard() {
	if d.file != nil {
		_ = d.file.Close()
	}
	if d.beside != "" {
		_ = os.Remove(d.beside)
	}
}

func (d *draft) describe(err error) error {
	switch {
	case err == nil:
		return nil
	case d.isStdout():
		return fmt.Errorf("cannot write the plan: %s", machine.Describe(err))
	}
	return fmt.Errorf("cannot write %s: %s", d.path, machine.Describe(err))
}
