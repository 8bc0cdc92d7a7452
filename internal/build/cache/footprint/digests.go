package footprint

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/base/learned"
	"github.com/gdriver/gdriver/internal/base/scratch"
)

// Digests reads each settled file once, however many jobs ask. The zero one is ready.
type Digests struct {
	mutex   sync.Mutex
	byStamp map[Stamp]func() (Digest, error)
}

// worthLearning is the size from which a file's digest is kept for later processes. Clang's
// libraries would otherwise cost each miss a fifth of a second.
const worthLearning = 256 << 10

// of returns the digest of a file whose stamp was just taken.
func (d *Digests) of(path string, stamp Stamp, isSettled bool) (Digest, error) {
	if !isSettled {
		return hashFile(path, stamp)
	}
	d.mutex.Lock()
	digest := d.byStamp[stamp]
	if digest == nil {
		digest = sync.OnceValues(func() (Digest, error) {
			if stamp.Size < worthLearning || scratch.In(path) {
				return hashFile(path, stamp)
			}
			return learn(path, stamp)
		})
		if d.byStamp == nil {
			d.byStamp = map[Stamp]func() (Digest, error){}
		}
		d.byStamp[stamp] = digest
	}
	d.mutex.Unlock()
	return digest()
}

func learn(path string, stamp Stamp) (Digest, error) {
	name := path
	if !filepath.IsAbs(path) {
		name, _ = filepath.Abs(path)
	}
	entry, _ := learned.About(name, "digest", 1)
	head := fmt.Sprintln(stamp)
	text, known := entry.Load()
	if digest, ok := strings.CutPrefix(text, head); known && ok && len(digest) == sha256.Size {
		return Digest([]byte(digest)), nil
	}
	digest, err := hashFile(path, stamp)
	if err == nil {
		entry.Store(head + string(digest[:]))
	}
	return digest, err
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// hashFile fails unless the file still has the stamp afterwards.
func hashFile(path string, stamp Stamp) (Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	hash, buffer := sha256.New(), buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, stamp.Size), buffer[:]); err != nil {
		return Digest{}, err
	}
	if statusOf(path).stamp != stamp {
		return Digest{}, ErrChanged
	}
	return Digest(hash.Sum(nil)), nil
}
