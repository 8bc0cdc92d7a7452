//go:build amd64 || arm64 || ppc64le

package watch

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// call says where a system call has its path. Arguments count from 1, and 0 is none.
type call struct {
	number              int32
	op                  Op
	folder, path, flags int
}

// calls has a row for each path of a call. A path that is opened has the op Read, until
// the flags say more.
//
// execve and chdir are left out, because Go makes them while its runtime cannot answer.
// A new program is known instead by a call that its start-up code makes, in C or in Go.
var calls = sync.OnceValue(func() []call {
	return append([]call{
		{unix.SYS_OPENAT, Read, 1, 2, 3},
		{unix.SYS_NEWFSTATAT, Look, 1, 2, 4},
		{unix.SYS_STATX, Look, 1, 2, 3},
		{unix.SYS_FACCESSAT, Look, 1, 2, 0},
		{unix.SYS_FACCESSAT2, Look, 1, 2, 0},
		{unix.SYS_READLINKAT, ReadLink, 1, 2, 0},
		{unix.SYS_MKDIRAT, Write, 1, 2, 0},
		{unix.SYS_UNLINKAT, Write, 1, 2, 0},
		{unix.SYS_TRUNCATE, Write, 0, 1, 0},
		{unix.SYS_SYMLINKAT, Write, 2, 3, 0},
		{unix.SYS_LINKAT, Read, 1, 2, 0},
		{unix.SYS_LINKAT, Write, 3, 4, 0},
		{unix.SYS_RENAMEAT, Write, 1, 2, 0},
		{unix.SYS_RENAMEAT, Write, 3, 4, 0},
		{unix.SYS_RENAMEAT2, Write, 1, 2, 0},
		{unix.SYS_RENAMEAT2, Write, 3, 4, 0},
		{unix.SYS_OPENAT2, Unknown, 0, 0, 0},
		{unix.SYS_IO_URING_SETUP, Unknown, 0, 0, 0},
		{unix.SYS_SET_TID_ADDRESS, Execute, 0, 0, 0},
		{unix.SYS_SCHED_GETAFFINITY, Execute, 0, 0, 0},
	}, oldCalls()...)
})

func nativeArch() uint32 {
	return map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "ppc64le": unix.AUDIT_ARCH_PPC64LE}[runtime.GOARCH]
}

// filter returns the BPF program that picks the calls, and all of a program for another
// architecture, whose numbers are not known.
func filter() []unix.SockFilter {
	const numberAt, archAt, argsAt = 0, 4, 16 // in seccomp_data
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	skip := func(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
	}
	notify := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	code := []unix.SockFilter{load(archAt), skip(unix.BPF_JEQ, nativeArch(), 1, 0), notify, load(numberAt)}
	for _, c := range calls() {
		then := []unix.SockFilter{notify}
		if c.op == Look && c.flags != 0 {
			// This is how glibc asks about a file that is open already.
			then = []unix.SockFilter{load(argsAt + 8*(c.flags-1)), skip(unix.BPF_JSET, unix.AT_EMPTY_PATH, 1, 0), notify, allow}
		}
		code = slices.Concat(code, []unix.SockFilter{skip(unix.BPF_JEQ, uint32(c.number), 0, uint8(len(then)))}, then)
	}
	return append(code, allow)
}

// refined returns the op of a call with these flags.
func (c call) refined(flags uint64) Op {
	switch {
	case c.flags == 0:
		return c.op
	case c.op == Look && flags&unix.AT_SYMLINK_NOFOLLOW != 0:
		return ReadLink
	case c.op == Look, flags&unix.O_PATH != 0:
		return Look
	case flags&unix.O_APPEND != 0:
		return Append
	case flags&(unix.O_ACCMODE|unix.O_CREAT) != 0:
		return Write
	case flags&unix.O_DIRECTORY != 0:
		return List
	}
	return Read
}
