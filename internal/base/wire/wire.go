// Package wire writes records as numbers and strings of any bytes, and reads them back in
// the same order. Unlike JSON it keeps paths that are not UTF-8, and it reads a few
// thousand fields in the time that a cache hit has. It imports nothing from this module.
package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
)

// Writer is the record so far.
type Writer []byte

// Number appends a zigzag varint.
func (w *Writer) Number(n int64) { *w = binary.AppendVarint(*w, n) }

// Bool appends the number 0 or 1.
func (w *Writer) Bool(b bool) {
	if b {
		w.Number(1)
	} else {
		w.Number(0)
	}
}

// String appends the length, then the bytes.
func (w *Writer) String(s string) {
	w.Number(int64(len(s)))
	*w = append(*w, s...)
}

// Digest appends a SHA-256, as a string.
func (w *Writer) Digest(d [sha256.Size]byte) { w.String(string(d[:])) }

// WriteList appends the count, then each item.
func WriteList[T any](w *Writer, items []T, write func(*Writer, T)) {
	w.Number(int64(len(items)))
	for _, item := range items {
		write(w, item)
	}
}

// Reader gives zeros once it has met a fault, which End then reports.
type Reader struct {
	data []byte
	// text is data again, so that strings need no copy each.
	text   string
	at     int
	failed bool
}

// NewReader reads a whole record.
func NewReader(data []byte) *Reader { return &Reader{data: data, text: string(data)} }

func (r *Reader) fail() { r.at, r.failed = len(r.data), true }

// Number reads what Writer.Number wrote.
func (r *Reader) Number() int64 {
	n, size := binary.Varint(r.data[r.at:])
	if size <= 0 {
		r.fail()
		return 0
	}
	r.at += size
	return n
}

// Bool reads what Writer.Bool wrote.
func (r *Reader) Bool() bool { return r.Number() != 0 }

// count reads a number of things, each of which takes a byte or more.
func (r *Reader) count() int {
	n := r.Number()
	if n < 0 || n > int64(len(r.data)-r.at) {
		r.fail()
		return 0
	}
	return int(n)
}

// String reads what Writer.String wrote.
func (r *Reader) String() string {
	size := r.count()
	r.at += size
	return r.text[r.at-size : r.at]
}

// Digest reads what Writer.Digest wrote.
func (r *Reader) Digest() (d [sha256.Size]byte) {
	copy(d[:], r.String())
	return d
}

// ReadList reads what WriteList wrote.
func ReadList[T any](r *Reader, read func(*Reader) T) []T {
	const mostAhead = 4096 // so that a wrong count allocates little
	count := r.count()
	items := make([]T, 0, min(count, mostAhead))
	for len(items) < count && !r.failed {
		items = append(items, read(r))
	}
	return items
}

// End fails unless the record was whole, and has been read to its last byte.
func (r *Reader) End() error {
	if r.failed || r.at != len(r.data) {
		return errors.New("malformed record")
	}
	return nil
}
