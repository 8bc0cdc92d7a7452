package bundler

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/archive"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
)

func (o *options) entries(data span.Span) (entries []bundle.Entry, err error) {
	if o.comment() == "" {
		return object.BundleEntries(data)
	}
	if data.HasPrefix(bundle.CompressedMagic) {
		if data, _, err = bundle.Decompress(data); err != nil {
			return nil, err
		}
	}
	return bundle.ParseText(data, o.comment())
}

func (o *options) listIDs(data span.Span) ([]span.Content, error) {
	entries, err := o.entries(data)
	var list span.List
	for _, entry := range entries {
		list.Add(span.String(entry.ID + "\n"))
	}
	return []span.Content{&list}, err
}

// serves reports whether the entry with this ID is what target asks for.
func (o *options) serves(id, target string) bool {
	have, want := bundle.ParseID(id), bundle.ParseID(target)
	return (have.Language() == want.Language() || o.hipIsOpenMP && !have.IsHost() && !want.IsHost()) &&
		have.Triple == want.Triple && gpu.RunsOn(have.Arch, want.Arch)
}

func (o *options) unbundleFile(data span.Span) ([]span.Content, error) {
	entries, err := o.entries(data)
	if err != nil {
		return nil, err
	}
	results := make([]span.Content, len(o.targets))
	var missing []string
	for i, target := range o.targets {
		at := slices.IndexFunc(entries, func(e bundle.Entry) bool { return o.serves(e.ID, target) })
		switch {
		case at < 0:
			results[i], missing = span.Span{}, append(missing, target)
		case i == o.hostIndex() && object.Identify(data) == object.ELF:
			if results[i], err = withoutBundles(data, len(entries)); err != nil {
				return nil, err
			}
		default:
			results[i] = entries[at].Data
		}
	}
	if len(missing) > 0 && !o.allowMissing {
		return nil, fmt.Errorf("can't find bundles for %s", strings.Join(missing, ", "))
	}
	// A file that is no bundle is all host code.
	if host := o.hostIndex(); host >= 0 && len(missing) == len(o.targets) {
		results[host] = data
	}
	return results, nil
}

// withoutBundles drops the count bundle sections, which the bundler put last.
func withoutBundles(data span.Span, count int) (span.Content, error) {
	f, err := elf.Parse(data)
	if err != nil {
		return nil, err
	}
	keep := len(f.Sections) - count
	for i := keep; i < len(f.Sections); i++ {
		if name, _ := f.Name(&f.Sections[i]); !strings.HasPrefix(name, bundle.Magic) {
			return nil, elf.ErrCannotEdit
		}
	}
	return elf.Edit(data, keep, nil)
}

// unbundleArchive makes an archive of device code for each target.
func (o *options) unbundleArchive(data span.Span) ([]span.Content, error) {
	if o.hostIndex() >= 0 {
		return nil, fmt.Errorf("%w the host part of an archive", ErrNeedsLLVM)
	}
	a, err := archive.Parse(o.inputs[0], data)
	if err == nil {
		err = a.Each(func(_ archive.Member, member span.Span) error { return checkFormat(member) })
	}
	if err != nil {
		return nil, err
	}
	members := make([][]archive.NewMember, len(o.targets))
	err = a.Each(func(m archive.Member, data span.Span) error {
		if err := o.distribute(m.Name, data, members); err != nil {
			return fmt.Errorf("member %s: %w", m.Name, err)
		}
		return nil
	})
	results := make([]span.Content, len(o.targets))
	for i := 0; i < len(results) && err == nil; i++ {
		if len(members[i]) == 0 && !o.allowMissing {
			return nil, fmt.Errorf("no compatible code object found for the target '%s'", o.targets[i])
		}
		if results[i], err = archive.Encode(members[i]); errors.Is(err, archive.ErrTooLarge) {
			err = fmt.Errorf("%w an archive of over 4 GiB", ErrNeedsLLVM)
		}
	}
	return results, err
}

// distribute adds the entries of one member to the archives of the targets they serve.
func (o *options) distribute(name string, data span.Span, members [][]archive.NewMember) error {
	entries, err := object.BundleEntries(data)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		for i, target := range o.targets {
			if !o.serves(entry.ID, target) {
				continue
			}
			symbols, err := object.Symbols(entry.Data)
			if err != nil && !errors.Is(err, object.ErrNoSymbols) {
				return err
			}
			member := archive.NewMember{Name: memberName(name, entry.ID), Data: entry.Data, IsObject: err == nil}
			for _, symbol := range symbols {
				if !symbol.Undefined {
					member.Symbols = append(member.Symbols, symbol.Name)
				}
			}
			members[i] = append(members[i], member)
			entry.Data.Release()
		}
	}
	return nil
}

// memberName repeats the stem, as LLVM does.
func memberName(path, id string) string {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(filepath.Base(path), extension)
	if arch := bundle.ParseID(id).Arch; strings.Contains(arch, "gfx") {
		extension = ".bc"
	} else if strings.Contains(arch, "sm_") {
		extension = ".cubin"
	}
	return strings.ReplaceAll(stem+"-"+id+stem+extension, ":", "_")
}
