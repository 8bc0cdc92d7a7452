package coff

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestMain(m *testing.M) { os.Exit(reftools.Main(m)) }

// assemble has clang write an object with two symbols, a section with a long name, and more sections.
func assemble(t *testing.T, arch string, more int) []byte {
	t.Helper()
	dir := t.TempDir()
	var source strings.Builder
	source.WriteString(".section a_section_with_a_long_name,\"dr\"\n.globl a_symbol_with_a_long_name\na_symbol_with_a_long_name: .ascii \"data\"\n.data\nlocal: .long wanted\n")
	for i := range more {
		fmt.Fprintf(&source, ".section s%d,\"dr\"\n", i)
	}
	if err := os.WriteFile(filepath.Join(dir, "a.s"), []byte(source.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	reftools.Run(t, dir, reftools.LLVM(t, "clang"), "--target="+arch+"-pc-windows-msvc", "-c", "a.s")
	data, err := os.ReadFile(filepath.Join(dir, "a.o"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReadsWhatClangWrites(t *testing.T) {
	const needsBigHeader = 66000
	for arch, more := range map[string]int{"x86_64": needsBigHeader, "aarch64": 0, "i386": 1} {
		f, err := Parse(span.Bytes(assemble(t, arch, more)))
		if err != nil {
			t.Fatal(err)
		}
		at := slices.IndexFunc(f.Sections, func(s Section) bool { return s.Name == "a_section_with_a_long_name" })
		if at < 0 || string(f.Sections[at].Data.Head(8)) != "data" || len(f.Sections) < more {
			t.Errorf("%s: the section is number %d of %d, or has other bytes", arch, at, len(f.Sections))
		}
		symbols, err := f.Symbols()
		if diff := cmp.Diff([]Symbol{{Name: "a_symbol_with_a_long_name"}, {Name: "wanted", Undefined: true}}, symbols); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got)\n%s", arch, err, diff)
		}
	}
}

func TestACutObjectIsAnError(t *testing.T) {
	data := assemble(t, "x86_64", 0)
	for size := range data {
		if _, err := Parse(span.Bytes(data[:size])); err == nil {
			t.Errorf("%d of %d bytes were accepted", size, len(data))
		}
	}
}

func FuzzParse(f *testing.F) {
	section := "/4\x00\x00\x00\x00\x00\x00" + strings.Repeat("\x00", sectionSize-8)
	f.Add([]byte("\x64\x86\x01\x00\x00\x00\x00\x00\x3c\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" + section + "\x09\x00\x00\x00name\x00"))
	f.Add([]byte("MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00\x64\xaa" + strings.Repeat("\x00", 18)))
	f.Add([]byte("\x00\x00\xff\xff" + strings.Repeat("\x00", 8) + bigMagic + strings.Repeat("\x00", 28)))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(span.Bytes(data))
		if err != nil {
			return
		}
		_, _ = file.Symbols()
		for _, s := range file.Sections {
			if _, err := s.Data.ReadAll(); err != nil {
				t.Errorf("the section %q was accepted, and lies outside the file: %v", s.Name, err)
			}
		}
	})
}
