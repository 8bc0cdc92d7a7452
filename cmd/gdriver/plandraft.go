package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gdriver/gdriver/machine"
)

// draft holds output back until it is whole. A project's can run to gigabytes, so
// all but a small one waits in a file, which has no name and so outlives no interrupt.
type draft struct {
	path       string // "" or "-" for standard output
	executable bool

	head bytes.Buffer
	file *os.File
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
	if d.file != nil {
		return nil
	}
	dir := ""
	if d.replaces() {
		dir = filepath.Dir(d.path)
	}
	if d.file, err = os.CreateTemp(dir, "gdriver-plan-"); err != nil {
		return err
	}
	_, err = d.head.WriteTo(d.file)
	return errors.Join(err, os.Remove(d.file.Name()))
}

func (d *draft) publish(stdout io.Writer) error {
	switch {
	case d.isStdout():
		return d.describe(d.copyTo(stdout))
	case !d.replaces():
		return d.describe(d.copyToFile(d.path))
	}
	beside := fmt.Sprintf("%s.%d.tmp", d.path, os.Getpid())
	err := d.copyToFile(beside)
	if err == nil {
		err = os.Rename(beside, d.path)
	}
	if err != nil {
		_ = os.Remove(beside)
	}
	return d.describe(err)
}

func (d *draft) copyToFile(path string) error {
	mode := os.FileMode(0o666)
	if d.executable {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(d.copyTo(file), file.Close())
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

func (d *draft) discard() {
	if d.file != nil {
		_ = d.file.Close()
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
