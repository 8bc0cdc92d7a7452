package jobs

import (
	"context"
	"errors"
	"os"
)

// spawnWithResponseFile moves the command's arguments into a file while it runs.
func spawnWithResponseFile(ctx context.Context, c Command) error {
	// clang picks its mode from the first argument before it reads response files.
	keep := 1
	if c.Job.Tool.IsFrontend() {
		keep = 2
	}
	var text []byte
	for _, arg := range c.Argv[keep:] {
		text = append(appendQuoted(text, arg, `"\`), ' ')
	}
	file, err := os.CreateTemp(c.TempDir, "response-*.txt")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // nothing could be done
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	argv := c.Argv[:keep:keep]
	if c.Job.Response == OptionsFile {
		return spawn(ctx, c, append(argv, "--options-file", file.Name()))
	}
	return spawn(ctx, c, append(argv, "@"+file.Name()))
}
