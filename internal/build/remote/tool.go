package remote

import (
	"errors"
	"path"
	"slices"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/format/elf"
)

var errNotOneProgram = errors.New("its tool is a script, or starts other programs")

// LoaderOf returns the dynamic loader of a program, or "" if it needs none.
func LoaderOf(program string) (string, error) {
	file, err := span.Open(program)
	if err != nil {
		return "", errNotOneProgram
	}
	defer file.Span().Release()
	parsed, err := elf.Parse(file.Span())
	if err != nil {
		return "", errNotOneProgram
	}
	for i := range parsed.Sections {
		if name, _ := parsed.Name(&parsed.Sections[i]); name == ".interp" {
			data, err := parsed.Data(&parsed.Sections[i]).ReadAll()
			loader, _ := span.CString(string(data), 0)
			return loader, err
		}
	}
	return "", nil
}

// addTool sends the program with its libraries and their loader, which is told to use no others.
func (p *Packed) addTool(seen footprint.Footprint) error {
	loader, err := LoaderOf(p.dir.Path(p.Argv[0]))
	if err != nil {
		return err
	}
	// A tool may go by its name, as lld does.
	argv := []string{"tool/" + path.Base(p.Argv[0])}
	var program footprint.Digest
	added := map[string]bool{}
	for _, fact := range seen {
		name := "libraries/" + path.Base(fact.Path)
		switch {
		case !fact.IsCode || !fact.IsFile():
			continue
		case fact.Path == p.Argv[0]:
			name, program = argv[0], fact.Digest
		case fact.Path == loader:
			name = "loader/ld.so"
		case fact.Digest == program: // behind its links
			continue
		case !fact.IsLibrary():
			return errNotOneProgram
		}
		if !added[name] {
			added[name] = true
			p.addFile(name, fact, true)
		}
	}
	if !added[argv[0]] || loader != "" && !added["loader/ld.so"] {
		return errNotOneProgram
	}
	p.renamed = append(p.renamed, argv[0]+":", p.Argv[0]+":")
	if loader != "" {
		argv = append([]string{"loader/ld.so", "--inhibit-cache", "--inhibit-rpath", "", "--library-path", "libraries"}, argv...)
	}
	p.Argv = slices.Concat(argv, p.Argv[1:])
	return nil
}
