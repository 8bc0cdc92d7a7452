// Package store keeps the cache's files: blobs by their digest, and records by a key. Many
// processes use one store at once. Every file appears whole or not at all, and is checked
// when it is read, so whatever is wrong with it, it is merely absent. The package knows
// nothing of jobs.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
)

// Layout names the store's folder. Another version has another, and leaves this one alone.
const Layout = "jobs-v1"

// MaxSize bounds what one file holds, since it is held in memory.
const MaxSize = 1 << 30

// Digest is a SHA-256.
type Digest [sha256.Size]byte

func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Store is a folder of shelves, with a ledger.
type Store struct {
	root  string
	limit int64
	// grown is the size of what has been written since the ledger was told.
	grown atomic.Int64
}

// New touches no file. limit is in bytes.
func New(dir string, limit int64) *Store {
	return &Store{root: filepath.Join(dir, Layout), limit: limit}
}

// Shelf is a part of a store whose size is told apart. The zero one has nothing, and keeps nothing.
type Shelf struct {
	store *Store
	dir   string
}

// Shelf returns the shelf of a name, which must suit a folder.
func (s *Store) Shelf(name string) Shelf { return Shelf{s, filepath.Join(s.root, name)} }

// The endings of files' names.
const (
	blobEnding   = ".blob"
	recordEnding = ".record"
)

// ErrTooLarge means that the data would not stay in the store.
var ErrTooLarge = errors.New("it is too large for the cache")

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true), zstd.WithLowerEncoderMem(true))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxSize))
		return d
	})
)

// Blob returns the data that has a digest.
func (s Shelf) Blob(d Digest) ([]byte, bool) {
	packed, ok := s.read(d, blobEnding)
	if !ok {
		return nil, false
	}
	data, err := decoder().DecodeAll(packed, nil)
	return data, err == nil && sha256.Sum256(data) == d
}

// PutBlob also replaces a damaged copy.
func (s Shelf) PutBlob(data []byte) (Digest, error) {
	d := Digest(sha256.Sum256(data))
	if _, has := s.Blob(d); has || s.store == nil {
		s.Touch(nil, d)
		return d, nil
	}
	return d, s.write(s.path(d, blobEnding), encoder().EncodeAll(data, nil))
}

// seal ties a record to its key, and shows if it was damaged.
func seal(key Digest, data []byte) Digest { return sha256.Sum256(slices.Concat(key[:], data)) }

// Record returns what was last put under a key.
func (s Shelf) Record(key Digest) ([]byte, bool) {
	sealed, _ := s.read(key, recordEnding)
	if len(sealed) < sha256.Size {
		return nil, false
	}
	data := sealed[sha256.Size:]
	if Digest(sealed) != seal(key, data) {
		return nil, false
	}
	return data, true
}

// PutRecord replaces a record. Of two processes that do so at once, one wins.
func (s Shelf) PutRecord(key Digest, data []byte) error {
	if s.store == nil {
		return nil
	}
	sum := seal(key, data)
	return s.write(s.path(key, recordEnding), slices.Concat(sum[:], data))
}

// Touch notes that a record, if any, and some blobs were just used.
func (s Shelf) Touch(record *Digest, blobs ...Digest) {
	if s.store == nil {
		return
	}
	if record != nil {
		touch(s.path(*record, recordEnding))
	}
	for _, d := range blobs {
		touch(s.path(d, blobEnding))
	}
}

func (s Shelf) path(d Digest, ending string) string { return s.dir + "/" + d.String() + ending }

func (s Shelf) read(d Digest, ending string) ([]byte, bool) {
	if s.store == nil {
		return nil, false
	}
	return read(s.path(d, ending))
}

// read does not wait for a pipe that stands in a file's place.
func read(path string) ([]byte, bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|noWait, 0)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > 2*MaxSize {
		return nil, false
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err == nil
}

func (s Shelf) write(path string, data []byte) error {
	if int64(len(data)) > min(s.store.limit, MaxSize) {
		return ErrTooLarge
	}
	old, err := os.Lstat(path)
	if err == nil && !old.Mode().IsRegular() {
		// It would be written through.
		if err := os.Remove(path); err != nil {
			return err
		}
	} else if err == nil {
		s.store.grown.Add(-onDisk(old.Size()))
	}
	err = atomicfile.Write(path, bytes.NewReader(data), 0o666)
	if errors.Is(err, fs.ErrNotExist) && s.store.makeFolder(s.dir) == nil {
		err = atomicfile.Write(path, bytes.NewReader(data), 0o666)
	}
	if err == nil {
		s.store.grown.Add(onDisk(int64(len(data))))
	}
	return err
}

// makeFolder also marks the store as one that backups may leave out.
func (s *Store) makeFolder(dir string) error {
	const tag = "Signature: 8a477f597d28d172789f06886806bc55\n"
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(s.root, "CACHEDIR.TAG"), strings.NewReader(tag), 0o666)
}

// onDisk rounds up to the usual block.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }
