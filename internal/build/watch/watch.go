// Package watch tells which paths a program uses, as it uses them. A dependency file would
// not do: it leaves out the places where a header was sought in vain, the files of .incbin,
// and the tool's own libraries. The package knows nothing of jobs.
package watch

import "errors"

// Op is what a program is about to do with a path.
type Op uint8

// The operations.
const (
	Look     Op = iota // ask for its status
	ReadLink           // ask whether it is a link, and to what
	Read
	List
	Execute
	Write // create, change, rename or remove it
	Append
	// Unknown is a use whose path cannot be told.
	Unknown
)

// Use is one system call on one path.
type Use struct {
	Op Op
	// Path is as the program gave it, or absolute if that is relative to another folder
	// than the one in which the program was started.
	Path string
	// ByCaller says that the function which starts the programs made the call itself.
	ByCaller bool
}

// ErrUnavailable means that this system does not let one process watch another.
var ErrUnavailable = errors.New("programs cannot be watched on this system")
