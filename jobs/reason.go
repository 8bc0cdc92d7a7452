package jobs

import "github.com/gdriver/gdriver/options"

// Cause is the kind of thing that put a word on a command line.
type Cause uint8

// The causes.
const (
	Default  Cause = iota // a rule of the toolchain
	Argument              // an argument of the user's
	Probed                // a file that was found or read
	Variable              // an environment variable
	Setting               // how clang was configured when it was built
	Pipeline              // the job's place in the action graph
)

// Reason says why a word is on a command line.
type Reason struct {
	Cause Cause
	// Arg is the user's argument, for Argument. It knows the file that held it.
	Arg *options.Arg
	// Detail is a phrase that follows "because", or for Variable the variable's name.
	// With Argument it may be empty.
	Detail string
}

func (r Reason) String() string {
	switch r.Cause {
	case Argument:
		text := "you passed " + r.Arg.Root().String()
		if file := r.Arg.Root().Origin; file != "" {
			text += " in " + file
		}
		return text
	case Variable:
		return r.Detail + " is set in the environment"
	default:
		return r.Detail
	}
}
