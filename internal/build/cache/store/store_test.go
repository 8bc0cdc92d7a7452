package store

import (
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestNoCountIsLost(t *testing.T) {
	dir, counter := t.TempDir(), Counter{"cc1", "hits"}
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 25 {
				if err := New(dir, 1e6).Report(Counts{counter: 1}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if got := New(dir, 1e6).Counts()[counter]; got != 200 {
		t.Errorf("got %d", got)
	}
}

func TestALowerLimitAndALostLedgerStillTrim(t *testing.T) {
	dir := t.TempDir()
	s := New(dir, 1e6)
	for n := range byte(20) {
		if _, err := s.Shelf("cc1").PutBlob([]byte{n}); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ limit, left int64 }{{1e6, 20}, {10 * 4096, 9}, {5 * 4096, 4}} {
		if c.left == 4 {
			_ = os.Remove(filepath.Join(s.root, ledgerName))
		}
		err := New(dir, c.limit).Report(nil)
		if sizes, _ := s.Sizes(); err != nil || sizes["cc1"] != c.left*4096 {
			t.Errorf("within %d: %v, %v", c.limit, sizes, err)
		}
	}
}

func FuzzLedger(f *testing.F) {
	f.Add(ledger{Counts{{"cc1", "hits"}: 3}, 4096}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		l := decodeLedger(data)
		// The file is not cut when the ledger shrinks.
		if again := decodeLedger(append(l.encode(), data...)); again.size != l.size || !maps.Equal(again.counts, l.counts) {
			t.Errorf("%v comes back as %v", l, again)
		}
	})
}
