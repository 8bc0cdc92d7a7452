package elf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/strtab"
)

// ErrCannotEdit means that an edit would need sections or symbols renumbered, or
// that the object is not of the kind this package writes.
var ErrCannotEdit = errors.New("this object needs llvm-objcopy")

const (
	// firstReserved is where section indexes stop fitting in their usual fields.
	firstReserved = 0xff00
	// maxAlign keeps a damaged header from padding the output without end.
	maxAlign = 1 << 24
)

// Edit returns the object with only its first keep sections, followed by added,
// which have no relocations. The bytes are those that llvm-objcopy gives.
func Edit(data span.Span, keep int, added []ObjectSection) (span.Content, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	symbols, err := f.Symbols(SymTab)
	if err != nil {
		return nil, err
	}
	if !editable(f, symbols, keep, len(added)) {
		return nil, ErrCannotEdit
	}
	sections := make([]placed, keep, keep+len(added))
	for i := 1; i < keep; i++ {
		s := &f.Sections[i]
		sections[i] = placed{Section: *s, data: f.Data(s)}
		if s.Type == NoBits {
			sections[i].data = nil
		}
		if s.Type == Group && int(s.Info) < len(symbols) && symbols[s.Info].Binding == Local {
			if sections[i].data, err = withoutComdat(f.Data(s)); err != nil {
				return nil, err
			}
		}
		if sections[i].name, err = f.Name(s); err != nil {
			return nil, err
		}
	}
	for _, s := range added {
		header := Section{Type: s.Type, Flags: s.Flags, Align: s.Align, Offset: math.MaxUint64}
		sections = append(sections, placed{header, s.Name, s.Data})
	}
	rebuildStrings(sections, f.NamesIndex, symbols)
	order := make([]int, len(sections)-1)
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sections[a].Offset, sections[b].Offset) })
	header, err := data.Read(0, headerSize)
	if err != nil {
		return nil, err
	}
	return layOut(header, sections, order), nil
}

func editable(f *File, symbols []Symbol, keep, added int) bool {
	if !f.Is64 || f.Order != binary.LittleEndian || f.Type != Relocatable || f.Machine == CUDA ||
		keep < 1 || keep > len(f.Sections) || len(f.Sections)+added >= firstReserved || f.NamesIndex == 0 || int(f.NamesIndex) >= keep {
		return false
	}
	return !slices.ContainsFunc(f.Sections[:keep], func(s Section) bool { return int(s.Link) >= keep || s.Align > maxAlign }) &&
		!slices.ContainsFunc(symbols, func(s Symbol) bool { return int(s.Section) >= keep && s.Section < firstReserved })
}

// withoutComdat clears the flag that lets a linker merge a group with others of its name.
// llvm-objcopy does so wherever that name is a local symbol's.
func withoutComdat(group span.Span) (span.Content, error) {
	const comdat = 1
	data, err := group.ReadAll()
	if err != nil || len(data) == 0 {
		return group, err
	}
	return span.Bytes(append([]byte{data[0] &^ comdat}, data[1:]...)), nil
}

// rebuildStrings makes the tables of section and symbol names afresh. They may be one table.
func rebuildStrings(sections []placed, namesIndex uint32, symbols []Symbol) {
	texts := map[uint32][]string{}
	for _, s := range sections {
		texts[namesIndex] = append(texts[namesIndex], s.name)
	}
	symtab := slices.IndexFunc(sections, func(s placed) bool { return s.Type == SymTab })
	if symtab >= 0 {
		link := sections[symtab].Link
		for _, s := range symbols {
			texts[link] = append(texts[link], s.Name)
		}
	}
	tables := map[uint32]*strtab.Table{}
	for index, list := range texts {
		tables[index] = strtab.New(list)
		sections[index].data = span.Bytes(tables[index].Data)
	}
	for i := range sections {
		sections[i].NameOffset = tables[namesIndex].Offset(sections[i].name)
	}
	if symtab >= 0 {
		var data []byte
		for _, s := range symbols {
			data = appendSymbol(data, tables[sections[symtab].Link].Offset(s.Name), s)
		}
		sections[symtab].data = span.Bytes(data)
	}
}
