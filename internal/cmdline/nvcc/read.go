package nvcc

import (
	"fmt"

	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// The limits of options files, far above real use.
const (
	deepestFile = 64
	mostFiles   = 4096
	mostText    = 256 << 20
)

// reader gathers the uses of a command line, with those of its variables and options files.
type reader struct {
	machine machine.Machine
	uses    []*use
	files   []string
	bytes   int
}

func readAll(m machine.Machine, args []string) (*reader, error) {
	r := &reader{machine: m}
	if err := r.readVariable("NVCC_PREPEND_FLAGS"); err != nil {
		return nil, err
	} else if err := r.read(args, "", 0); err != nil {
		return nil, err
	}
	return r, r.readVariable("NVCC_APPEND_FLAGS")
}

func (r *reader) readVariable(name string) error {
	words, err := split(machine.Getenv(r.machine, name), blanks, true)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return r.read(words, name, 0)
}

func (r *reader) read(words []string, origin string, depth int) error {
	for len(words) > 0 {
		u, err := readUse(words)
		if err != nil && origin != "" {
			return fmt.Errorf("%s: %w", origin, err)
		} else if err != nil {
			return err
		}
		u.Origin, words, r.uses = origin, words[len(u.Words):], append(r.uses, u)
		for i, row := range u.rows {
			if row.sets != optionsFile {
				break
			} else if err := r.readFile(u.items[i], depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) readFile(path string, depth int) error {
	data, err := r.machine.ReadFile(path)
	r.files, r.bytes = append(r.files, path), r.bytes+len(data)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read the options file %s: %s", path, machine.Describe(err))
	case depth > deepestFile:
		return fmt.Errorf("%s: options files are nested more than %d deep; does one name itself?", path, deepestFile)
	case len(r.files) > mostFiles || r.bytes > mostText:
		return fmt.Errorf("%s: there are more than %d options files, or more than %d MiB of them", path, mostFiles, mostText>>20)
	}
	var words []string
	if data, err = options.Decode(data); err == nil {
		words, err = fileWords(string(data))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return r.read(words, path, depth)
}
