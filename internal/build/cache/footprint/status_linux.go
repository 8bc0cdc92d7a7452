package footprint

import "golang.org/x/sys/unix"

// statusOf follows links. A hit spends most of its time here, so it makes no os.FileInfo.
func statusOf(path string) status {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	for err == unix.EINTR {
		err = unix.Stat(path, &s)
	}
	if err != nil {
		return status{kind: Absent, err: err}
	}
	found := status{kind: Special, stamp: Stamp{int64(s.Dev), int64(s.Ino), s.Size, s.Mtim.Nano(), s.Ctim.Nano()}}
	switch format := s.Mode & unix.S_IFMT; {
	case format == unix.S_IFDIR:
		found.kind, found.stamp = Folder, Stamp{Device: found.stamp.Device, Inode: found.stamp.Inode}
	case format == unix.S_IFREG && s.Mode&0o111 != 0:
		found.kind = Program
	case format == unix.S_IFREG:
		found.kind = File
	}
	return found
}
