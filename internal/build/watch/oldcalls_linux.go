//go:build amd64 || ppc64le

package watch

import "golang.org/x/sys/unix"

// oldCalls take no folder. AArch64 came too late to have them.
func oldCalls() []call {
	return []call{
		{unix.SYS_OPEN, Read, 0, 1, 2},
		{unix.SYS_STAT, Look, 0, 1, 0},
		{unix.SYS_ACCESS, Look, 0, 1, 0},
		{unix.SYS_LSTAT, ReadLink, 0, 1, 0},
		{unix.SYS_READLINK, ReadLink, 0, 1, 0},
		{unix.SYS_CREAT, Write, 0, 1, 0},
		{unix.SYS_MKDIR, Write, 0, 1, 0},
		{unix.SYS_UNLINK, Write, 0, 1, 0},
		{unix.SYS_SYMLINK, Write, 0, 2, 0},
		{unix.SYS_LINK, Read, 0, 1, 0},
		{unix.SYS_LINK, Write, 0, 2, 0},
		{unix.SYS_RENAME, Write, 0, 1, 0},
		{unix.SYS_RENAME, Write, 0, 2, 0},
	}
}
