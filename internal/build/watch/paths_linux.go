//go:build amd64 || arm64 || ppc64le

package watch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// pageSize divides the size of every page, so a read that stays within it cannot fail half way.
const pageSize = 4096

// report tells of the paths of one call.
func (l *listener) report(n *notification) {
	thread := int(n.thread)
	tell := func(op Op, path string, err error) {
		if err != nil {
			op = Unknown
		}
		if path != "" || op == Unknown {
			l.see(Use{op, path, thread == l.caller})
		}
	}
	if n.arch != nativeArch() {
		tell(Unknown, "", nil)
		return
	}
	args := append([]uint64{0}, n.args[:]...)
	for _, c := range calls() {
		switch {
		case c.number != n.number:
		case c.op == Execute:
			// The name that was asked for may be a link or a script.
			path, err := l.askedFor(thread)
			tell(Execute, path, err)
			path, err = os.Readlink(proc(thread, "exe"))
			tell(Execute, path, err)
		case c.op == Unknown:
			tell(Unknown, "", nil)
		default:
			folder := unix.AT_FDCWD
			if c.folder != 0 {
				folder = int(int32(args[c.folder]))
			}
			path, err := l.path(thread, folder, args[c.path])
			tell(c.refined(args[c.flags]), path, err)
		}
	}
}

func proc(thread int, name string) string { return "/proc/" + strconv.Itoa(thread) + "/" + name }

// askedFor returns the path that started the thread's program.
func (l *listener) askedFor(thread int) (string, error) {
	const execFn, entrySize = 31, 16
	vector, err := os.ReadFile(proc(thread, "auxv"))
	for ; len(vector) >= entrySize; vector = vector[entrySize:] {
		if binary.NativeEndian.Uint64(vector) == execFn {
			return l.path(thread, unix.AT_FDCWD, binary.NativeEndian.Uint64(vector[8:]))
		}
	}
	return "", errors.Join(err, unix.ENOENT)
}

// path reads a path from a thread's memory, and puts in front the folder at which it starts.
func (l *listener) path(thread, folder int, address uint64) (string, error) {
	path, err := l.text(thread, uintptr(address))
	if err != nil || path == "" || strings.HasPrefix(path, "/") {
		return path, err
	}
	link := "cwd"
	if folder != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(folder)
	}
	start, err := os.Readlink(proc(thread, link))
	if start == l.dir {
		return path, nil
	}
	return start + "/" + path, err
}

func (l *listener) text(thread int, address uintptr) (string, error) {
	var text []byte
	for len(text) <= unix.PathMax {
		part := l.page[address%pageSize:]
		local := []unix.Iovec{{Base: &part[0], Len: uint64(len(part))}}
		if _, err := unix.ProcessVMReadv(thread, local, []unix.RemoteIovec{{Base: address, Len: len(part)}}, 0); err != nil {
			return "", err
		}
		if end := bytes.IndexByte(part, 0); end >= 0 {
			return string(append(text, part[:end]...)), nil
		}
		text, address = append(text, part...), address+uintptr(len(part))
	}
	return "", unix.ENAMETOOLONG
}
