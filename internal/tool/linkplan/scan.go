package linkplan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/ldargs"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkinput"
	"github.com/gdriver/gdriver/machine"
)

// Inputs is a link's settings and what a scan found in its files.
type Inputs struct {
	*Settings
	Groups []*Group
	Link   *linkinput.Link

	// expected are the symbols that objects from nvcc and the old driver expect the link to define.
	expected []string
	tables   map[offloadbin.Kind]object.Table
	// hasEntries says that the output has a table of kernels which the linker would discard.
	hasEntries    bool
	outputIsInput bool
	// localInputs are the inputs in the working folder, which --save-temps must spare.
	localInputs []string
}

// Foreseen describes an image in an object that is not compiled yet.
type Foreseen struct {
	Kind         offloadbin.Kind
	Triple, Arch string
	Bitcode      bool
}

type scanner struct {
	*Inputs
	foreseen map[string][]Foreseen
	messages io.Writer
}

// Scan reads a link's inputs and decides on its device links. A path in foreseen is not
// read, but taken to be an object with those images. Warnings go to messages.
func Scan(s *Settings, foreseen map[string][]Foreseen, messages io.Writer) (in *Inputs, err error) {
	w := &scanner{Inputs: &Inputs{Settings: s}, foreseen: foreseen, messages: messages}
	if triple.Parse(s.hostTriple).Normalize().IsMSVC() {
		return nil, fmt.Errorf("%w for Windows", ErrNeedsLLVM)
	}
	args := slices.Clone(s.hostArgs)
	for i, arg := range args {
		if _, ok := foreseen[arg]; ok && (i == 0 || !ldargs.TakesValue(args[i-1])) {
			args[i] = "" // no file
		}
	}
	if w.Link, err = linkinput.Read(s.Dir, s.linkerPath, args); err != nil {
		return nil, err
	}
	return w.Inputs, w.decide()
}

// decide settles all that follows from the objects that the link uses.
func (w *scanner) decide() (err error) {
	if w.Groups, err = w.chooseGroups(); err != nil {
		return err
	}
	for _, g := range w.Groups {
		if err := w.checkLinkable(g); err != nil {
			return err
		}
		if g.isNVPTX() && len(g.images) > 0 && len(w.ptxasArgs) > 0 && !w.runsPtxas(g) {
			warnf(w.messages, "--ptxas-arg has no effect on %s: ptxas runs only on linked bitcode (-foffload-lto)", g.Target)
		}
	}
	w.hasEntries = w.Link.DropsStartStop && (slices.ContainsFunc(w.Groups, (*Group).isRegistered) ||
		slices.ContainsFunc(w.Link.Objects, func(o *linkinput.Object) bool { return object.HasEntries(o.Data) }))
	if w.outputIsInput = w.Link.Reads(w.Link.Output); w.SaveTemps && len(w.Groups) > 0 {
		names, _ := machine.Live{Dir: string(w.Dir)}.ReadDir(".")
		w.localInputs = slices.DeleteFunc(names, func(name string) bool { return !w.Link.Reads(name) })
	}
	return nil
}

// Expected lists the symbols that a language's registration object has to define.
func (in *Inputs) Expected(kind offloadbin.Kind) []string {
	return slices.DeleteFunc(slices.Clone(in.expected), func(symbol string) bool { return object.ExpectedBy(symbol) != kind })
}

func warnf(messages io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(messages, Program+": warning: "+format+"\n", args...)
}

// source is an input that has device code.
type source struct {
	*linkinput.Object
	images []*Image
	// wanted says that the program needs the source's kernels, and why says on what grounds.
	wanted bool
	why    string
	linked []Target
	// unfit is a target for which a fat binary has no cubin.
	unfit Target
}

func (s *source) add(kind offloadbin.Kind, triple, arch string, data span.Span) error {
	t, err := newTarget(triple, arch)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	s.images = append(s.images, &Image{Target: t, from: s, kind: kind, Data: data})
	return nil
}

// sources lists the inputs that have device code, in command-line order.
func (w *scanner) sources() ([]*source, error) {
	expecting, symbols, err := w.Link.Expecting()
	if err != nil {
		return nil, err
	}
	w.expected = symbols
	var all []*source
	for _, o := range w.Link.Objects {
		if !o.HasDeviceCode() {
			continue
		}
		// A bundle that expects no fat binary from us is linked already, or has only functions.
		s := &source{Object: o, why: o.Why, wanted: o.Used && (len(o.Binaries) > 0 || expecting[o])}
		if w.FatbinOnly && !o.Used && len(o.Fatbin) == 0 {
			s.wanted, s.why = true, "there is no host link to choose members"
		}
		if err := s.addImages(); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	if all, err = w.withForeseen(all); err != nil {
		return nil, err
	}
	for _, option := range w.bitcodeLibraries {
		s, err := w.bitcodeLibrary(option)
		if err != nil {
			return nil, fmt.Errorf("--bitcode-library=%s: %w", option, err)
		}
		all = append(all, s)
	}
	return all, nil
}

// withForeseen puts each foreseen object after the sources that are named before it.
func (w *scanner) withForeseen(all []*source) ([]*source, error) {
	if len(w.foreseen) == 0 {
		return all, nil
	}
	next := 0
	for _, arg := range w.hostArgs {
		if at := slices.IndexFunc(all, func(s *source) bool { return s.Name == arg }); at >= 0 {
			next = max(next, at+1)
		} else if images := w.foreseen[arg]; len(images) > 0 {
			s := namedSource(arg)
			for n, image := range images {
				// Like PTX, the one byte has no symbols that could be read.
				if err := s.add(image.Kind, image.Triple, image.Arch, span.String("\n")); err != nil {
					return nil, err
				}
				s.images[n].bitcode = image.Bitcode
			}
			all, next = slices.Insert(all, next, s), next+1
		}
	}
	return all, nil
}

// namedSource returns a source that the linker's inputs do not hold, without images yet.
func namedSource(path string) *source {
	return &source{Object: &linkinput.Object{Name: path, Path: path, Stem: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}, wanted: true}
}

func (s *source) addImages() (err error) {
	if s.Used && s.Format == object.Bundle {
		return fmt.Errorf("%s: the host linker cannot read an offload bundle; link with --hip-link -fgpu-rdc, or recompile it with --offload-new-driver", s.Name)
	}
	for _, b := range s.Binaries {
		if s.Used && b.Kind&offloadbin.SYCL != 0 {
			return fmt.Errorf("%s: %s", s.Name, diag.NotModelled("SYCL device code").Text)
		}
		if err := s.add(b.Kind, b.Get("triple"), b.Get("arch"), b.Image); err != nil {
			return err
		}
	}
	for _, entry := range s.Bundled {
		id := bundle.ParseID(entry.ID)
		if s.Used && id.Language() != "hip" {
			return fmt.Errorf("%s: cannot link the bundled code for %q; recompile it with --offload-new-driver", s.Name, entry.ID)
		}
		if err := s.add(offloadbin.HIP, id.Triple, id.Arch, entry.Data); err != nil {
			return err
		}
	}
	return nil
}

// bitcodeLibrary reads KIND-TRIPLE-ARCH=PATH.
func (w *scanner) bitcodeLibrary(option string) (*source, error) {
	id, path, _ := strings.Cut(option, "=")
	parsed := bundle.ParseID(id)
	kind := offloadbin.KindNamed(parsed.Kind)
	if last := strings.LastIndex(parsed.Triple, "-"); parsed.Arch == "" && last > 0 && !strings.HasSuffix(id, "-") {
		parsed.Triple, parsed.Arch = parsed.Triple[:last], parsed.Triple[last+1:]
	}
	if kind == 0 || path == "" {
		return nil, errors.New("expected KIND-TRIPLE-ARCH=PATH, where KIND is openmp, cuda or hip")
	}
	file, err := span.Open(w.Dir.Path(path))
	if err != nil {
		return nil, err
	}
	s := namedSource(path)
	if parsed.Arch == "" {
		parsed.Arch = generic
	}
	return s, s.add(kind, parsed.Triple, parsed.Arch, file.Span())
}

// overridden reads KIND=PATH, and returns a group whose link is done.
func (w *scanner) overridden(option string) (*Group, error) {
	name, path, _ := strings.Cut(option, "=")
	g := &Group{kinds: offloadbin.KindNamed(name), Output: path}
	if g.kinds == 0 || g.kinds == offloadbin.SYCL || path == "" {
		return nil, errors.New("expected KIND=FILE, where KIND is openmp, cuda or hip")
	}
	file, err := span.Open(w.Dir.Path(path))
	if err != nil {
		return nil, err
	}
	defer file.Release()
	f, err := elf.Parse(file.Span())
	if err != nil {
		return nil, err
	}
	triple, arch := object.GPUTarget(f)
	g.Target, err = newTarget(cmp.Or(triple, linuxTriple(f.Machine)), arch)
	return g, err
}

func linuxTriple(m elf.Machine) string {
	switch m {
	case elf.X8664:
		return "x86_64-unknown-linux-gnu"
	case elf.AArch64:
		return "aarch64-unknown-linux-gnu"
	case elf.PPC64:
		return "powerpc64le-unknown-linux-gnu"
	default:
		return ""
	}
}
