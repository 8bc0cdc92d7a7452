package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
)

// file is one of the store's own, or a draft of one.
type file struct {
	shelf, name string
	size        int64
	used        time.Time
}

func isOwn(name string) bool {
	digits, ending := strings.TrimSuffix(name, filepath.Ext(name)), filepath.Ext(name)
	return atomicfile.IsDraft(name) ||
		(ending == blobEnding || ending == recordEnding) && len(digits) == 2*len(Digest{}) && strings.Trim(digits, "0123456789abcdef") == ""
}

// files follows no link, and passes over whatever else someone has put in the store.
func (s *Store) files() (files []file, err error) {
	shelves, err := os.ReadDir(s.root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, shelf := range shelves {
		if !shelf.IsDir() {
			continue
		}
		entries, listErr := os.ReadDir(filepath.Join(s.root, shelf.Name()))
		err = errors.Join(err, listErr)
		for _, entry := range entries {
			if !entry.Type().IsRegular() || !isOwn(entry.Name()) {
				continue
			}
			if info, err := entry.Info(); err == nil {
				files = append(files, file{shelf.Name(), entry.Name(), onDisk(info.Size()), info.ModTime()})
			}
		}
	}
	return files, err
}

func (s *Store) remove(f file) error {
	if err := os.Remove(filepath.Join(s.root, f.shelf, f.name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sizes returns the bytes on each shelf.
func (s *Store) Sizes() (map[string]int64, error) {
	files, err := s.files()
	sizes := map[string]int64{}
	for _, f := range files {
		sizes[f.shelf] += f.size
	}
	return sizes, err
}

// trim returns the size that is left. From a store that is too large it removes the least
// recently used files, and a tenth more, so that the next builds need not look again.
func (s *Store) trim() (size int64) {
	files, _ := s.files()
	for _, f := range files {
		size += f.size
	}
	if size <= s.limit {
		return size
	}
	slices.SortFunc(files, func(a, b file) int { return a.used.Compare(b.used) })
	for i := 0; i < len(files) && size > s.limit-s.limit/10; i++ {
		if s.remove(files[i]) == nil {
			size -= files[i].size
		}
	}
	return size
}

// Clean removes the store's own files, counts included, and returns their size.
func (s *Store) Clean() (size int64, err error) {
	files, err := s.files()
	for _, f := range append(files, file{name: ledgerName}) {
		if err := s.remove(f); err != nil {
			return size, err
		}
		size += f.size
	}
	return size, err
}
