// Package footprint records what a program found at each path that it used, and tells later
// whether all is still so. It knows nothing of jobs or of the store.
package footprint

import (
	"crypto/sha256"
	"slices"

	"github.com/gdriver/gdriver/internal/base/wire"
)

// Digest is a SHA-256.
type Digest = [sha256.Size]byte

// Question is what a program asked of a path.
type Question uint8

// The questions.
const (
	Content  Question = iota // what is there, behind any links
	Target                   // whether it is a link, and to what
	Names                    // what a folder lists
	Variable                 // the path is the name of a variable, which a script mentions
	// Libraries is asked of the dynamic loader's index: where the footprint's libraries are.
	Libraries
)

// Kind is what there was.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	File
	Program // a file that can be executed
	Folder
	Link
	Special // a pipe, a device or a socket
	Unreadable
)

// Answer is all that is always compared.
type Answer struct {
	Kind Kind
	// Digest is of what the question asks for. Of what is absent, it tells the errors apart.
	Digest Digest
}

// IsFile holds for a program too.
func (a Answer) IsFile() bool { return a.Kind == File || a.Kind == Program }

// Fact is a question with its answer.
type Fact struct {
	Question Question
	Path     string
	Answer
	// Twin counts from 1 to the first fact of the same file or folder, if that is an earlier one.
	// It decides whether #pragma once holds, and whether a folder is searched twice.
	Twin int
	// Stamp spares reading a file that has not been touched, if IsSettled.
	Stamp     Stamp
	IsSettled bool
	// WasRead is unset for a file whose status alone was asked for. IsCode holds for programs
	// that ran and for shared libraries.
	WasRead, IsCode bool
	// NeedsTime and NeedsInode say that these parts of the stamp reach the result.
	NeedsTime, NeedsInode bool
}

// IsLibrary goes by the name.
func (f *Fact) IsLibrary() bool { return isLibrary(f.Path) }

// Footprint lists facts in the order in which they were asked for.
type Footprint []Fact

// Portable returns the footprint for other machines, on which its stamps prove nothing.
func (f Footprint) Portable() Footprint {
	portable := slices.Clone(f)
	for i, fact := range f {
		portable[i].Stamp, portable[i].IsSettled = Stamp{}, false
		if fact.NeedsTime {
			portable[i].Stamp.Modified = fact.Stamp.Modified
		}
		if fact.NeedsInode {
			portable[i].Stamp.Device, portable[i].Stamp.Inode = fact.Stamp.Device, fact.Stamp.Inode
		}
	}
	return portable
}

// Encode returns the stored form.
func (f Footprint) Encode() []byte {
	w := make(wire.Writer, 0, 160*len(f))
	wire.WriteList(&w, f, func(w *wire.Writer, fact Fact) {
		w.Number(int64(fact.Question))
		w.String(fact.Path)
		w.Number(int64(fact.Kind))
		w.Digest(fact.Digest)
		w.Number(int64(fact.Twin))
		for _, n := range fact.Stamp.fields() {
			w.Number(*n)
		}
		for _, flag := range fact.flags() {
			w.Bool(*flag)
		}
	})
	return w
}

// Decode reads the stored form.
func Decode(data []byte) (Footprint, error) {
	r := wire.NewReader(data)
	f := wire.ReadList(r, func(r *wire.Reader) Fact {
		fact := Fact{Question: Question(r.Number()), Path: r.String(), Answer: Answer{Kind(r.Number()), r.Digest()}, Twin: int(r.Number())}
		for _, n := range fact.Stamp.fields() {
			*n = r.Number()
		}
		for _, flag := range fact.flags() {
			*flag = r.Bool()
		}
		return fact
	})
	return f, r.End()
}

func (f *Fact) flags() [5]*bool {
	return [...]*bool{&f.IsSettled, &f.WasRead, &f.IsCode, &f.NeedsTime, &f.NeedsInode}
}
