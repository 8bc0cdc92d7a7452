package jobs

import (
	"errors"
	"os"
)

// throughResponseFile moves the command's arguments into a file and returns the
// command that reads it.
func throughResponseFile(c Command) ([]string, error) {
	// clang picks its mode from the first argument before it reads response files.
	keep := 1
	if c.Job.Tool == Compiler || c.Job.Tool == IntegratedAssembler {
		keep = 2
	}
	var text []byte
	for _, arg := range c.Argv[keep:] {
		text = append(appendQuoted(text, arg, `"\`), ' ')
	}
	file, err := os.CreateTemp(c.TempDir, "response-*.txt")
	if err != nil {
		return nil, err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	argv := c.Argv[:keep:keep]
	if c.Job.Response == OptionsFile {
		return append(argv, "--options-file", file.Name()), nil
	}
	return append(argv, "@"+file.Name()), nil
}
