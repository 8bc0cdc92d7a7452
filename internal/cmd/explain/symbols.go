package explain

import (
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/elf"
)

// eachSymbol visits none in a file that is no ELF file.
func eachSymbol(path string, visit func(*elf.File, elf.Symbol)) {
	file, err := span.Open(path)
	if err != nil {
		return
	}
	defer file.Release()
	f, err := elf.Parse(file.Span())
	if err != nil {
		return
	}
	symbols, _ := f.Symbols(elf.SymTab)
	for _, symbol := range symbols {
		visit(f, symbol)
	}
}

func symbolsOf(path string, isWanted func(elf.Symbol) bool) (names []string) {
	eachSymbol(path, func(_ *elf.File, symbol elf.Symbol) {
		if isWanted(symbol) {
			names = append(names, symbol.Name)
		}
	})
	return names
}

// codeOf returns the bytes of a function, or nil.
func codeOf(path, name string) (code []byte) {
	eachSymbol(path, func(f *elf.File, symbol elf.Symbol) {
		if symbol.Name != name || symbol.Section == elf.Undefined || int(symbol.Section) >= len(f.Sections) {
			return
		}
		section := &f.Sections[symbol.Section]
		code, _ = f.Data(section).Read(symbol.Value-section.Addr, symbol.Size)
	})
	return code
}
