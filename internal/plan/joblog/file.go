package joblog

import (
	"fmt"
	"io"

	"github.com/gdriver/gdriver/machine"
)

// ReadFile returns the bytes of a log, or for "-" those of standard input.
func ReadFile(path string, stdin io.Reader) (data []byte, err error) {
	if path != "-" {
		data, err = machine.Live{}.ReadFile(path)
	} else if data, err = io.ReadAll(io.LimitReader(stdin, machine.MaxFileSize+1)); len(data) > machine.MaxFileSize {
		err = fmt.Errorf("it is larger than %d MiB", machine.MaxFileSize>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %s", path, machine.Describe(err))
	}
	return data, nil
}
