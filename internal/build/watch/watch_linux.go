//go:build amd64 || arm64 || ppc64le

package watch

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Run calls start, which must start programs in dir from its own goroutine and wait for
// them. Each of their calls waits until see has returned, so see finds the file as the
// program will. Calls of see never overlap. With an error, start was not called.
//
// It works by a seccomp filter that notifies. The filter is put on a thread of its own,
// whose children inherit it, and which ends with its goroutine.
func Run(dir string, see func(Use), start func()) error {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	l, installed, done := &listener{dir: dir, see: see}, make(chan error), make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		err := l.install()
		if installed <- err; err == nil {
			start()
			l.hasEnded.Store(true)
			_ = unix.Access("", 0) // which wakes the listener
		}
	}()
	if err := <-installed; err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	l.serve()
	_ = unix.Close(l.fd)
	<-done
	return nil
}

// listener answers the notifications of one filter.
type listener struct {
	fd     int
	caller int // the thread that has the filter
	dir    string
	see    func(Use)
	page   [pageSize]byte

	hasEnded atomic.Bool
}

// notification and response are the kernel's seccomp_notif and seccomp_notif_resp.
type notification struct {
	id        uint64
	thread, _ uint32
	number    int32
	arch      uint32
	_         uint64
	args      [6]uint64
}

type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

func (l *listener) install() error {
	// Earlier kernels can stop a call, but not let it go on.
	if !hasKernel(5, 5) {
		return errors.New("Linux 5.5 is needed") //nolint:staticcheck // a name
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	code := filter()
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	// Without SPEC_ALLOW, some kernels slow a filtered program down to guard it against speculation.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	l.fd, l.caller = int(fd), unix.Gettid()
	// Since Linux 6.6, the two sides can take turns on one processor, which is much faster.
	_ = unix.IoctlSetInt(l.fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return nil
}

func hasKernel(major, minor int) bool {
	var name unix.Utsname
	var has [2]int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &has[0], &has[1])
	return has[0] > major || has[0] == major && has[1] >= minor
}

func (l *listener) serve() {
	for !l.hasEnded.Load() {
		var n notification
		// This fails if a signal comes between, and the program then asks again.
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) != 0 {
			continue
		}
		l.report(&n)
		goOn := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
		for l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&goOn)) == unix.EINTR {
		}
	}
}

func (l *listener) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), request, uintptr(argument))
	return errno
}
