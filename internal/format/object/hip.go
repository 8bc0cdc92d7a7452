package object

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/archive"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/coff"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
)

// A HIP object from the old offload driver finds its fat binary and its handle
// through symbols with these prefixes, which the link must define.
const (
	HIPFatbinPrefix = "__hip_fatbin"
	HIPHandlePrefix = "__hip_gpubin_handle"
)

// linkedRegisterPrefix starts the name of the function that an object of "nvcc -dc" expects of the link.
const linkedRegisterPrefix = "__cudaRegisterLinkedBinary"

// ExpectedBy returns the language of the objects that find their linked device code through a symbol, or 0.
func ExpectedBy(symbol string) offloadbin.Kind {
	switch {
	case IsHIPSymbol(symbol):
		return offloadbin.HIP
	case strings.HasPrefix(symbol, linkedRegisterPrefix):
		return offloadbin.CUDA
	}
	return 0
}

// IsHIPSymbol reports whether name has one of the two prefixes.
func IsHIPSymbol(name string) bool {
	return strings.HasPrefix(name, HIPFatbinPrefix) || strings.HasPrefix(name, HIPHandlePrefix)
}

// HIPInfo is what a HIP link needs to know of an input. The lists are in file
// order and may repeat a name.
type HIPInfo struct {
	Undefined, Defined []string // symbols for which IsHIPSymbol holds
	BundleIDs          []string
}

// ReadHIP reads an object, a bundle or an archive of them. Other files give
// nothing. The members of a thin archive are found relative to path.
func ReadHIP(path string, r io.ReaderAt, size int64) (HIPInfo, error) {
	var info HIPInfo
	data := span.New(r, size)
	if Identify(data) != Archive {
		err := info.add(data)
		return info, err
	}
	a, err := archive.Parse(path, data)
	if err != nil {
		return info, err
	}
	err = a.Each(func(m archive.Member, data span.Span) error {
		if err := info.add(data); err != nil {
			return fmt.Errorf("member %s: %w", m.Name, err)
		}
		return nil
	})
	return info, err
}

func (info *HIPInfo) add(data span.Span) error {
	if coff.Is(data) {
		return info.addCOFF(data)
	}
	entries, err := BundleEntries(data)
	if err != nil {
		return err
	}
	isELF := Identify(data) == ELF
	for _, entry := range entries {
		if info.BundleIDs = append(info.BundleIDs, entry.ID); !isELF && bundle.ParseID(entry.ID).IsHost() {
			data = entry.Data
		}
	}
	symbols, err := Symbols(data)
	if errors.Is(err, ErrNoSymbols) {
		return nil
	}
	for _, s := range symbols {
		info.addSymbol(s.Name, s.Undefined)
	}
	return err
}

func (info *HIPInfo) addCOFF(data span.Span) error {
	f, err := coff.Parse(data)
	if err != nil {
		return err
	}
	for _, s := range f.Sections {
		if id, ok := strings.CutPrefix(s.Name, bundle.Magic); ok {
			info.BundleIDs = append(info.BundleIDs, id)
		}
	}
	symbols, err := f.Symbols()
	for _, s := range symbols {
		info.addSymbol(s.Name, s.Undefined)
	}
	return err
}

func (info *HIPInfo) addSymbol(name string, isUndefined bool) {
	switch {
	case !IsHIPSymbol(name):
	case isUndefined:
		info.Undefined = append(info.Undefined, name)
	default:
		info.Defined = append(info.Defined, name)
	}
}

// BundleEntries returns the entries, the host's included, of a bundle in ELF,
// binary or compressed form. Other files have none.
func BundleEntries(data span.Span) ([]bundle.Entry, error) {
	switch Identify(data) {
	case ELF:
		f, err := elf.Parse(data)
		if err != nil {
			return nil, err
		}
		return bundle.Sections(f)
	case Bundle:
		entries, _, err := bundle.Parse(data)
		return entries, err
	default:
		return nil, nil
	}
}
