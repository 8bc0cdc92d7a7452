// Package atomicfile writes files that appear whole or not at all. It imports nothing
// from this module.
package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Write puts a new file at path, with perm less the umask. content may read the old file.
// A device such as /dev/null, a pipe or a symbolic link is written through.
func Write(path string, content io.WriterTo, perm fs.FileMode) error {
	fill := func(file *os.File) error {
		_, err := content.WriteTo(file)
		return errors.Join(err, file.Close())
	}
	if Replaces(path) {
		return replace(path, perm, fill)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	return fill(file)
}

// Replaces is false for a path that Write would write through.
func Replaces(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Mode().IsRegular()
}

// Edit changes a file that cannot be made again, such as a user's script. The file keeps
// its permissions and the symbolic links to it, and is whole even after a power cut.
func Edit(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return replace(path, 0o600, func(file *os.File) error {
		_, err := file.Write(data)
		return errors.Join(err, file.Chmod(info.Mode().Perm()), file.Sync(), file.Close())
	})
}

const draftPrefix = ".gdriver-"

// IsDraft knows the name of a file that is being written, or was when its writer was killed.
func IsDraft(name string) bool { return strings.HasPrefix(name, draftPrefix) }

// replace renames a draft into place, once fill has written and closed it.
func replace(path string, perm fs.FileMode, fill func(*os.File) error) error {
	dir, _ := filepath.Split(path)
	draft := dir + draftPrefix + strconv.FormatUint(rand.Uint64(), 36)
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err == nil {
		if err = fill(file); err == nil {
			err = os.Rename(draft, path)
		}
		if err != nil {
			_ = os.Remove(draft)
		}
	}
	// The draft's name means nothing to the user.
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) && failed.Path == draft {
		failed.Path = path
	}
	return err
}
