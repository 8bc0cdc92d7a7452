// Package coff reads the sections and symbols of Windows's objects, programs and libraries.
package coff

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/span"
)

// File is an object, or an image: a program or a DLL.
type File struct {
	Sections []Section
	// IsImage says that the linker has cut each section's name to NameInImage bytes.
	IsImage bool

	symbols    span.Span
	symbolSize uint64
	strings    string
}

// NameInImage is how much of a section's name an image keeps.
const NameInImage = 8

// Section is one with its bytes.
type Section struct {
	Name string
	Data span.Span
}

// Symbol is an external one.
type Symbol struct {
	Name      string
	Undefined bool
}

const (
	headerSize, bigHeaderSize = 20, 56
	sectionSize               = 40
	// bigMagic marks the objects that may have more than 65,279 sections.
	bigMagic = "\xc7\xa1\xba\xd1\xee\xba\xa9\x4b\xaf\x20\xfa\xf6\x6a\xa4\xdc\xb8"
)

var order = binary.LittleEndian

// header is where the tables are.
type header struct {
	sectionsAt, sections, symbolsAt, symbols, symbolSize uint64
	isImage                                              bool
}

// Is reports whether data starts as such a file for x86 or AArch64 does. An object has no magic number but that of its processor.
func Is(data span.Span) bool {
	_, ok := readHeader(data)
	return ok
}

func readHeader(data span.Span) (h header, ok bool) {
	head := data.Head(64)
	u32 := func(at int) uint64 { return uint64(order.Uint32(head[at:])) }
	switch {
	case len(head) >= bigHeaderSize && string(head[:4]) == "\x00\x00\xff\xff" && string(head[12:28]) == bigMagic:
		return header{bigHeaderSize, u32(44), u32(48), u32(52), 20, false}, true
	case len(head) == 64 && string(head[:2]) == "MZ":
		h.sectionsAt, h.isImage = u32(60)+4, true
		if head = data.From(min(u32(60), data.Len())).Head(4 + headerSize); !bytes.HasPrefix(head, []byte("PE\x00\x00")) {
			return h, false
		}
		head = head[4:]
	}
	if len(head) < headerSize || !slices.Contains([]uint16{0x14c, 0x8664, 0xaa64}, order.Uint16(head)) {
		return h, false
	}
	optional := uint64(order.Uint16(head[16:]))
	return header{h.sectionsAt + headerSize + optional, uint64(order.Uint16(head[2:])), u32(8), u32(12), 18, h.isImage}, h.isImage || optional == 0
}

// Parse reads the tables.
func Parse(data span.Span) (*File, error) {
	h, ok := readHeader(data)
	if !ok {
		return nil, errors.New("not a COFF file")
	}
	f := &File{IsImage: h.isImage, symbolSize: h.symbolSize}
	table, err := data.Read(h.sectionsAt, h.sections*sectionSize)
	if err == nil && h.symbolsAt != 0 {
		err = f.readSymbolTable(data, h)
	}
	for ; err == nil && len(table) > 0; table = table[sectionSize:] {
		var s Section
		s, err = f.readSection(data, table[:sectionSize])
		f.Sections = append(f.Sections, s)
	}
	if err != nil {
		return nil, fmt.Errorf("COFF: %w", err)
	}
	return f, nil
}

// readSymbolTable also reads the table of long names, which follows it and starts with its own size.
func (f *File) readSymbolTable(data span.Span, h header) (err error) {
	if f.symbols, err = data.Slice(h.symbolsAt, h.symbols*h.symbolSize); err != nil {
		return err
	}
	at := h.symbolsAt + f.symbols.Len()
	size, err := data.Read(at, 4)
	if err != nil {
		return err
	}
	text, err := data.Read(at, uint64(order.Uint32(size)))
	f.strings = string(text)
	return err
}

func (f *File) readSection(data span.Span, entry []byte) (s Section, err error) {
	s.Name = strings.TrimRight(string(entry[:8]), "\x00")
	if offset, ok := longNameOffset(s.Name); ok {
		if s.Name, err = span.CString(f.strings, offset); err != nil {
			return s, err
		}
	}
	size, at := order.Uint32(entry[16:]), order.Uint32(entry[20:])
	if f.IsImage {
		size = min(size, order.Uint32(entry[8:])) // the rest is padding
	}
	if at != 0 {
		s.Data, err = data.Slice(uint64(at), uint64(size))
	}
	return s, err
}

// longNameOffset reads "/123", or where that would not fit "//" and digits of base 64.
func longNameOffset(name string) (offset uint64, ok bool) {
	if digits, isLarge := strings.CutPrefix(name, "//"); isLarge {
		raw, err := base64.StdEncoding.DecodeString(strings.Repeat("A", 8-len(digits)) + digits)
		return binary.BigEndian.Uint64(append(make([]byte, 8-len(raw), 8), raw...)), err == nil
	}
	offset, err := strconv.ParseUint(strings.TrimPrefix(name, "/"), 10, 32)
	return offset, err == nil && name[0] == '/'
}

// Symbols returns those that other objects can see.
func (f *File) Symbols() (list []Symbol, err error) {
	const external = 2
	table, err := f.symbols.ReadAll()
	for at, size := uint64(0), f.symbolSize; err == nil && at+size <= uint64(len(table)); {
		entry := table[at : at+size]
		at += size * (1 + uint64(entry[size-1])) // some entries have further ones
		if entry[size-2] != external {
			continue
		}
		s := Symbol{Name: strings.TrimRight(string(entry[:8]), "\x00"), Undefined: len(bytes.Trim(entry[8:size-4], "\x00")) == 0}
		if order.Uint32(entry) == 0 {
			s.Name, err = span.CString(f.strings, uint64(order.Uint32(entry[4:])))
		}
		list = append(list, s)
	}
	return list, err
}
