// Package elf reads the section headers and symbols of ELF files, and writes 64-bit
// little-endian relocatable objects. Unlike debug/elf it loads nothing until asked and costs
// nothing at start-up. Written contents are streamed, and equal objects give equal bytes.
package elf

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gdriver/gdriver/internal/base/span"
)

// Magic starts every ELF file.
const Magic = "\x7fELF"

// Type is the kind of file.
type Type uint16

// The file types.
const (
	Relocatable Type = 1
	Executable  Type = 2
	Shared      Type = 3
)

// Machine is the processor that a file is for.
type Machine uint16

// The machines.
const (
	PPC64   Machine = 21
	X8664   Machine = 62
	AArch64 Machine = 183
	CUDA    Machine = 190
	AMDGPU  Machine = 224
)

// SectionType is a section's sh_type.
type SectionType uint32

// The section types.
const (
	ProgBits       SectionType = 1
	SymTab         SectionType = 2
	StrTab         SectionType = 3
	Relocations    SectionType = 4
	Note           SectionType = 7
	NoBits         SectionType = 8
	DynSym         SectionType = 11
	InitArray      SectionType = 14
	Group          SectionType = 17
	LLVMOffloading SectionType = 0x6fff4c0b
	Versions       SectionType = 0x6fffffff
)

// Flags is a section's sh_flags.
type Flags uint64

// The section flags.
const (
	Write    Flags = 0x1
	Alloc    Flags = 0x2
	Exec     Flags = 0x4
	InfoLink Flags = 0x40
	Retain   Flags = 0x200000
	Exclude  Flags = 0x80000000
)

// Section is a section header.
type Section struct {
	NameOffset         uint32
	Type               SectionType
	Flags              Flags
	Addr, Offset, Size uint64
	Link, Info         uint32
	Align, EntrySize   uint64
}

// File is a parsed ELF header with its section headers.
type File struct {
	Type       Type
	Machine    Machine
	Flags      uint32
	ABIVersion uint8
	Is64       bool
	Order      binary.ByteOrder
	Sections   []Section
	// NamesIndex is the section that holds the section names.
	NamesIndex uint32

	data  span.Span
	names string
}

// Parse reads the headers and checks that every section lies within the file.
func Parse(data span.Span) (*File, error) {
	h := data.Head(64)
	if len(h) < 52 || h[4] == 2 && len(h) < 64 {
		return nil, fmt.Errorf("ELF header: %w", span.ErrTruncated)
	}
	if string(h[:4]) != Magic || h[4]-1 > 1 || h[5]-1 > 1 {
		return nil, errors.New("ELF header: unknown class or byte order")
	}
	f := &File{Is64: h[4] == 2, Order: binary.LittleEndian, ABIVersion: h[8], data: data}
	if h[5] == 2 {
		f.Order = binary.BigEndian
	}
	f.Type, f.Machine = Type(f.Order.Uint16(h[16:])), Machine(f.Order.Uint16(h[18:]))
	table, tail := uint64(f.Order.Uint32(h[32:])), h[36:]
	if f.Is64 {
		table, tail = f.Order.Uint64(h[40:]), h[48:]
	}
	f.Flags, f.NamesIndex = f.Order.Uint32(tail), uint32(f.Order.Uint16(tail[14:]))
	if table == 0 {
		return f, nil
	}
	if err := f.readSections(table, uint64(f.Order.Uint16(tail[10:])), uint64(f.Order.Uint16(tail[12:]))); err != nil {
		return nil, fmt.Errorf("ELF section headers: %w", err)
	}
	return f, nil
}

func (f *File) readSections(table, size, count uint64) error {
	if f.Is64 && size != 64 || !f.Is64 && size != 40 {
		return fmt.Errorf("wrong entry size %d", size)
	}
	// Files with over 65,279 sections keep the count and the names' index in section 0.
	if count == 0 || f.NamesIndex == 0xffff {
		raw, err := f.data.Read(table, size)
		if err != nil {
			return err
		}
		first := f.section(raw)
		if count == 0 {
			count = min(first.Size, f.data.Len())
		}
		if f.NamesIndex == 0xffff {
			f.NamesIndex = first.Link
		}
	}
	raw, err := f.data.Read(table, count*size)
	if err != nil {
		return err
	}
	f.Sections = make([]Section, count)
	for i := range f.Sections {
		f.Sections[i] = f.section(raw[uint64(i)*size:])
		if _, err := f.slice(&f.Sections[i]); err != nil {
			return fmt.Errorf("section %d: %w", i, err)
		}
	}
	return nil
}

func (f *File) section(b []byte) Section {
	o := f.Order
	s := Section{NameOffset: o.Uint32(b), Type: SectionType(o.Uint32(b[4:]))}
	if f.Is64 {
		s.Flags, s.Addr, s.Offset, s.Size = Flags(o.Uint64(b[8:])), o.Uint64(b[16:]), o.Uint64(b[24:]), o.Uint64(b[32:])
		s.Link, s.Info, s.Align, s.EntrySize = o.Uint32(b[40:]), o.Uint32(b[44:]), o.Uint64(b[48:]), o.Uint64(b[56:])
		return s
	}
	word := func(at int) uint64 { return uint64(o.Uint32(b[at:])) }
	s.Flags, s.Addr, s.Offset, s.Size = Flags(word(8)), word(12), word(16), word(20)
	s.Link, s.Info, s.Align, s.EntrySize = o.Uint32(b[24:]), o.Uint32(b[28:]), word(32), word(36)
	return s
}

func (f *File) slice(s *Section) (span.Span, error) {
	// NVIDIA's own section types describe memory that the file does not hold.
	if s.Type == 0 || s.Type == NoBits || f.Machine == CUDA && s.Type >= 0x70000000 {
		return span.Span{}, nil
	}
	return f.data.Slice(s.Offset, s.Size)
}

// Data returns the bytes of one of the file's sections.
func (f *File) Data(s *Section) span.Span {
	data, _ := f.slice(s) // Parse checked the range
	return data
}

// Name returns the name of one of the file's sections.
func (f *File) Name(s *Section) (string, error) {
	if f.NamesIndex == 0 {
		return "", nil
	}
	if f.names == "" {
		var err error
		if f.names, err = f.stringTable(f.NamesIndex); err != nil {
			return "", err
		}
	}
	return span.CString(f.names, uint64(s.NameOffset))
}

func (f *File) stringTable(index uint32) (string, error) {
	if uint64(index) >= uint64(len(f.Sections)) {
		return "", fmt.Errorf("ELF string table %d: %w", index, span.ErrTruncated)
	}
	table, err := f.Data(&f.Sections[index]).ReadAll()
	return string(table), err
}
