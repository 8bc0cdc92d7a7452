package cache

import "errors"

// Why a job is run and not kept. The texts are counted in the store, and shown to the user.
var (
	// ErrNotModelled is for a command that clang's own driver is handed.
	ErrNotModelled = errors.New("gdriver does not model the command")

	errHostLink     = errors.New("it links for the host")
	errTool         = errors.New("it edits a file in place")
	errStream       = errors.New("it reads standard input or writes its result to standard output")
	errOwnFiles     = errors.New("it writes files that it names itself, such as a module cache")
	errOddOutput    = errors.New("its output is a link, a device or a protected file")
	errNoInput      = errors.New("an input is no file that can be read")
	errTimed        = errors.New("it measures its own run")
	errClock        = errors.New("it uses __DATE__, __TIME__ or __TIMESTAMP__")
	errOtherTemp    = errors.New("it uses a temporary file that it does not declare")
	errNamesTemp    = errors.New("its output names a temporary file")
	errOtherOutput  = errors.New("it writes a file that it does not declare")
	errReadsOutput  = errors.New("it reads its own output, or adds to it")
	errElsewhere    = errors.New("its work is done where it cannot be watched")
	errFailed       = errors.New("it failed")
	errCannotWrite  = errors.New("the cache could not be written")
	errOutputUnread = errors.New("its output could not be read")
)
