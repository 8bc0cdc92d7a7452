package store

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gdriver/gdriver/internal/base/wire"
)

const ledgerName = "ledger"

// Counter names a number that all users of a store add to.
type Counter struct{ Shelf, Name string }

// Counts are the values of counters.
type Counts map[Counter]int64

// ledger is a file that is changed in place, under a lock. It spares each build a look at all
// the files. If it is lost, the counts start anew and the size is measured.
type ledger struct {
	counts Counts
	// size is unknown if negative.
	size int64
}

func (l ledger) encode() []byte {
	var body, w wire.Writer
	body.Number(l.size)
	wire.WriteList(&body, slices.Collect(maps.Keys(l.counts)), func(w *wire.Writer, c Counter) {
		w.String(c.Shelf)
		w.String(c.Name)
		w.Number(l.counts[c])
	})
	w.Number(int64(crc32.ChecksumIEEE(body)))
	w.String(string(body))
	return w
}

func decodeLedger(data []byte) ledger {
	outer := wire.NewReader(data)
	sum, body := outer.Number(), []byte(outer.String())
	r := wire.NewReader(body)
	l := ledger{Counts{}, r.Number()}
	wire.ReadList(r, func(r *wire.Reader) struct{} {
		counter := Counter{r.String(), r.String()}
		l.counts[counter] = r.Number()
		return struct{}{}
	})
	if r.End() != nil || sum != int64(crc32.ChecksumIEEE(body)) {
		return ledger{Counts{}, -1}
	}
	return l
}

// Counts returns the sums of what Report was given since the store was cleaned.
func (s *Store) Counts() Counts {
	data, _ := read(filepath.Join(s.root, ledgerName))
	return decodeLedger(data).counts
}

// Report adds to the counts, and trims the store if it has outgrown its limit.
func (s *Store) Report(counts Counts) error {
	grown, mustMeasure := s.grown.Swap(0), false
	err := s.changeLedger(func(l *ledger) {
		for counter, n := range counts {
			l.counts[counter] += n
		}
		// While this process looks at the files, the others count from nothing, and so do not join in.
		if mustMeasure = l.size < 0 || l.size+grown > s.limit; mustMeasure {
			l.size = 0
		} else {
			l.size = max(l.size+grown, 0)
		}
	})
	if !mustMeasure && (err == nil || grown <= 0) {
		return err
	}
	size := s.trim()
	return s.changeLedger(func(l *ledger) { l.size = max(l.size, 0) + size })
}

// lockWait bounds the wait for a process that was stopped while it held the ledger.
const lockWait = time.Second

func (s *Store) changeLedger(change func(*ledger)) error {
	path := filepath.Join(s.root, ledgerName)
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		_ = s.makeFolder(s.root)
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > MaxSize) {
		_ = os.Remove(path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it only unlocks
	for deadline := time.Now().Add(lockWait); !tryLock(file); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			return os.ErrDeadlineExceeded
		}
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return err
	}
	l := decodeLedger(data)
	change(&l)
	_, err = file.WriteAt(l.encode(), 0)
	return err
}
