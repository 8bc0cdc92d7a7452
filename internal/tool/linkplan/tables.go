package linkplan

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
)

// This file holds what a link has to know of the releases that made its objects.

// ErrNeedsLLVM means that nothing was written, and that the release's own wrapper should run instead.
var ErrNeedsLLVM = errors.New("only this release's clang-linker-wrapper links")

func (s *Settings) release() *release.Release {
	if s.Release == nil {
		return nil
	}
	return s.Release()
}

// Table returns the form in which the link's objects list a language's kernels.
func (in *Inputs) Table(kind offloadbin.Kind) object.Table {
	return cmp.Or(in.tables[kind], object.TableOf(in.release()))
}

// chooseTables gives each language the one form of table that its objects have. The vendors'
// runtimes never see a table, so only OpenMP's must be that of the release that links.
func (w *scanner) chooseTables(sources []*source) error {
	first := map[offloadbin.Kind]*source{}
	w.tables = map[offloadbin.Kind]object.Table{}
	for _, s := range sources {
		if !s.Used || s.Table == object.NoTable {
			continue
		}
		for _, b := range s.Binaries {
			switch other := first[b.Kind]; {
			case b.Kind == offloadbin.OpenMP && s.Table != object.TableOf(w.release()):
				return fmt.Errorf("%s was compiled by %s, whose kernels the OpenMP runtime of clang %s cannot register; recompile it with clang %[3]s",
					s.Name, s.compiler(), w.release().Number())
			case other == nil:
				first[b.Kind], w.tables[b.Kind] = s, s.Table
			case other.Table != s.Table:
				return fmt.Errorf("%s was compiled by %s and %s by %s, which list their kernels in different forms; recompile one with the other's release",
					other.Name, other.compiler(), s.Name, s.compiler())
			}
		}
	}
	return nil
}

// compiler goes by the form of the table if the object does not name its release.
func (s *source) compiler() string {
	if major := object.Producer(s.Data); major != 0 {
		return "clang " + strconv.Itoa(major)
	}
	var like release.Range
	for n := range (release.Range{}).All() {
		if object.TableOf(release.Of(n)) == s.Table {
			like = release.Range{First: cmp.Or(like.First, n), Last: n}
		}
	}
	return "a clang that lists kernels as " + like.String()
}

// checkLinkable refuses what the release's driver cannot link, as its wrapper did that by itself,
// and what only that wrapper can pack or register.
func (w *scanner) checkLinkable(g *Group) error {
	if g.parsed().Arch == triple.SPIRV64 {
		return fmt.Errorf("%w SPIR-V", ErrNeedsLLVM)
	} else if triple.Parse(w.hostTriple).Is32Bit() {
		return fmt.Errorf("%w device code for a 32-bit host", ErrNeedsLLVM)
	}
	if g.isNVPTX() && g.hasBitcode() && !w.release().Has(release.LinkersDoLTO) {
		return fmt.Errorf("%w bitcode for %s", ErrNeedsLLVM, g.Target)
	}
	return nil
}
