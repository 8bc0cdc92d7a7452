// Package inspect finds the device code in any file of a build, lists it and extracts it.
package inspect

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/archive"
	"github.com/gdriver/gdriver/internal/format/bitcode"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/coff"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/fatbin"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
)

// Container is the format that holds an image.
type Container string

// The containers.
const (
	OffloadBinary Container = "offload-binary"
	Bundle        Container = "bundle"
	Fatbin        Container = "fatbin"
	// Bare is a file that is itself GPU code.
	Bare Container = "none"
)

// Format is what an image is, going by its bytes.
type Format string

// The formats.
const (
	ELF          Format = "elf"
	Cubin        Format = "cubin"
	Bitcode      Format = "bitcode"
	PTX          Format = "ptx"
	SPIRV        Format = "spirv"
	NestedFatbin Format = "fatbin"
	NVIDIALTO    Format = "nvidia-lto"
	Text         Format = "text"
	Unknown      Format = "unknown"
)

// Image is the device code for one target. The JSON names are part of the command's contract.
type Image struct {
	File       string    `json:"file"`
	Member     string    `json:"member,omitempty"`
	Section    string    `json:"section,omitempty"`
	Container  Container `json:"container"`
	Compressed bool      `json:"compressed"`
	Kind       string    `json:"kind"`
	Triple     string    `json:"triple"`
	Arch       string    `json:"arch"`
	Format     Format    `json:"format"`
	Size       int64     `json:"size"`
	Extracted  string    `json:"extracted,omitempty"`
	// Program is nil unless the image is an OpenCL program.
	*Program

	data span.Span
}

// Read lists the images in the file at path.
func Read(path string) ([]Image, error) {
	file, err := span.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Release()
	return Of(path, file.Span())
}

// Of is Read for a file that is open, or for a member of an archive.
func Of(path string, data span.Span) ([]Image, error) {
	var found finder
	var err error
	switch format := object.Identify(data); {
	case format == object.Archive:
		err = found.archive(path, data)
	case format == object.Other && !coff.Is(data) && !data.HasPrefix(spirvMagic) && bundle.TextComment(data) == "":
		err = errors.New("not an object, archive, library, executable or container of device code")
	default:
		err = found.file(Image{File: path}, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

// finder collects images. Its methods take an Image whose place is filled in so far.
type finder []Image

func (f *finder) archive(path string, data span.Span) error {
	a, err := archive.Parse(path, data)
	if err != nil {
		return err
	}
	return a.Each(func(m archive.Member, data span.Span) error {
		if err := f.file(Image{File: path, Member: m.Name}, data); err != nil {
			return fmt.Errorf("member %s: %w", m.Name, err)
		}
		return nil
	})
}

const spirvMagic = "\x03\x02\x23\x07"

func (f *finder) file(at Image, data span.Span) error {
	if coff.Is(data) {
		return f.coff(at, data)
	} else if data.HasPrefix(spirvMagic) {
		at.Container, at.Kind, at.Triple = Bare, offloadbin.Kind(0).String(), "spirv64"
		f.add(at, data)
		return nil
	}
	switch object.Identify(data) {
	case object.ELF:
		return f.elf(at, data)
	case object.Bitcode:
		file, err := bitcode.Parse(data, holdsContainers)
		for i := 0; err == nil && i < len(file.Arrays); i++ {
			err = f.section(at, file.Arrays[i].Section, file.Arrays[i].Data)
		}
		return err
	case object.Other, object.Archive:
		return f.textBundle(at, data)
	default:
		return f.containers(at, data)
	}
}

var containerSections = []string{offloadbin.Section, offloadbin.RelocatableSection, ".nv_fatbin", "__nv_relfatbin", ".hip_fatbin"}

func holdsContainers(section string) bool { return slices.Contains(containerSections, section) }

func (f *finder) coff(at Image, data span.Span) error {
	file, err := coff.Parse(data)
	if err != nil {
		return err
	}
	for _, s := range file.Sections {
		isCut := func(name string) bool { return name[:min(len(name), coff.NameInImage)] == s.Name }
		if id, ok := strings.CutPrefix(s.Name, bundle.Magic); ok {
			at.Section = s.Name
			f.addBundled(at, bundle.Entry{ID: id, Data: s.Data})
		} else if holdsContainers(s.Name) || file.IsImage && slices.ContainsFunc(containerSections, isCut) && object.Identify(s.Data) != object.Other {
			if err := f.section(at, s.Name, s.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *finder) elf(at Image, data span.Span) error {
	file, err := elf.Parse(data)
	if err != nil {
		return err
	}
	if at.Triple, at.Arch = object.GPUTarget(file); at.Triple != "" {
		at.Container, at.Kind = Bare, offloadbin.Kind(0).String()
		f.add(at, data)
		return nil
	}
	for i := range file.Sections {
		s := &file.Sections[i]
		name, err := file.Name(s)
		if err == nil && (s.Type == elf.LLVMOffloading || holdsContainers(name)) {
			err = f.section(at, name, file.Data(s))
		}
		if err != nil {
			return err
		}
	}
	if err := f.programs(at, file); err != nil {
		return err
	}
	entries, err := bundle.Sections(file)
	for _, entry := range entries {
		at.Section = bundle.Magic + entry.ID
		f.addBundled(at, entry)
	}
	return err
}

func (f *finder) section(at Image, name string, data span.Span) error {
	at.Section = name
	if err := f.containers(at, data); err != nil {
		return fmt.Errorf("section %s: %w", name, err)
	}
	return nil
}

// containers reads one container after another, as a linker has joined them.
func (f *finder) containers(at Image, data span.Span) (err error) {
	for {
		if data, err = data.SkipZeros(); err != nil || data.Size() == 0 {
			return err
		}
		size := data.Len()
		switch object.Identify(data) {
		case object.OffloadBinary:
			err = f.offloadBinaries(at, data)
		case object.Bundle:
			size, err = f.bundle(at, data)
		case object.Fatbin:
			size, err = f.fatbin(at, data)
		default:
			err = fmt.Errorf("%w: %d bytes of no known container", span.ErrTruncated, size)
		}
		if data = data.From(size); err != nil {
			return err
		}
	}
}

func (f *finder) offloadBinaries(at Image, data span.Span) error {
	binaries, err := offloadbin.Parse(data)
	for _, b := range binaries {
		at.Container, at.Kind, at.Triple, at.Arch = OffloadBinary, b.Kind.String(), b.Get("triple"), b.Get("arch")
		f.add(at, b.Image)
	}
	return err
}

func (f *finder) bundle(at Image, data span.Span) (uint64, error) {
	at.Compressed = data.HasPrefix(bundle.CompressedMagic)
	entries, size, err := bundle.Parse(data)
	for _, entry := range entries {
		f.addBundled(at, entry)
	}
	if len(entries) > 0 {
		entries[0].Data.Release()
	}
	return size, err
}

func (f *finder) textBundle(at Image, data span.Span) error {
	comment := bundle.TextComment(data)
	if comment == "" {
		return nil
	}
	entries, err := bundle.ParseText(data, comment)
	for _, entry := range entries {
		f.addBundled(at, entry)
	}
	return err
}

func (f *finder) addBundled(at Image, entry bundle.Entry) {
	if id := bundle.ParseID(entry.ID); !id.IsHost() {
		at.Container, at.Kind, at.Triple, at.Arch = Bundle, id.Language(), id.Triple, id.Arch
		f.add(at, entry.Data)
	}
}

func (f *finder) fatbin(at Image, data span.Span) (uint64, error) {
	entries, size, err := fatbin.Parse(data)
	for _, entry := range entries {
		// Reading the end shows that a compressed entry is whole. PTX is padded with NULs.
		tail, err := entry.Data.From(entry.Data.Len() - min(entry.Data.Len(), 16)).ReadAll()
		if err == nil && entry.Kind == fatbin.PTX {
			entry.Data, err = entry.Data.Slice(0, entry.Data.Len()-uint64(len(tail)-len(bytes.TrimRight(tail, "\x00"))))
		}
		if err != nil {
			return 0, fmt.Errorf("NVIDIA fatbin: %s: %w", entry.Arch, err)
		}
		at.Container, at.Kind, at.Triple, at.Arch, at.Compressed = Fatbin, offloadbin.CUDA.String(), object.NVPTXTriple, entry.Arch, entry.Compressed
		if f.add(at, entry.Data); entry.Compressed {
			entry.Data.Release()
		}
		if entry.Kind == fatbin.LTO {
			(*f)[len(*f)-1].Format = NVIDIALTO
		}
	}
	return size, err
}

func (f *finder) add(image Image, data span.Span) {
	image.data, image.Size, image.Format = data, data.Size(), formatOf(data.Head(1024))
	*f = append(*f, image)
}

func formatOf(head []byte) Format {
	switch object.Identify(span.Bytes(head)) {
	case object.ELF:
		if len(head) > 18 && elf.Machine(head[18]) == elf.CUDA {
			return Cubin
		}
		return ELF
	case object.Bitcode:
		return Bitcode
	case object.Fatbin:
		return NestedFatbin
	default:
	}
	switch {
	case bytes.HasPrefix(head, []byte(spirvMagic)):
		return SPIRV
	case len(head) == 0 || bytes.IndexByte(head, 0) >= 0:
		return Unknown
	case bytes.Contains(head, []byte(".version ")) && bytes.Contains(head, []byte(".target ")):
		return PTX
	}
	return Text
}
