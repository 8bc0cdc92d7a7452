// Package bundler is clang-offload-bundler in process.
package bundler

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/bundle"
	"github.com/gdriver/gdriver/internal/format/coff"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/jobs"
)

// ErrNeedsLLVM means that nothing was written, and that LLVM's tool should be run instead.
var ErrNeedsLLVM = errors.New("only clang-offload-bundler itself handles")

// Run does what "clang-offload-bundler ARGS" does, and writes the same bytes. It
// leaves compressing to LLVM, whose zstd encoder makes other choices than ours.
func Run(ctx context.Context, c jobs.Command) error {
	return run(ctx, c, false)
}

// RunWithoutLLVM is Run for a machine that lacks LLVM's tool: it compresses too.
func RunWithoutLLVM(ctx context.Context, c jobs.Command) error {
	return run(ctx, c, true)
}

func run(ctx context.Context, c jobs.Command, mayCompress bool) error {
	o, err := parseOptions(c.Job, c.Argv[1:])
	if err != nil {
		return err
	}
	inputs := make([]span.Span, len(o.inputs))
	for i, path := range o.inputs {
		if inputs[i], err = open(path); err != nil {
			return err
		}
		defer inputs[i].Release()
		if err := checkFormat(inputs[i]); err != nil {
			return err
		}
	}
	var results []span.Content
	switch {
	case o.list:
		o.outputs = []string{"-"}
		results, err = o.listIDs(inputs[0])
	case o.unbundle && o.fileType == "a":
		results, err = o.unbundleArchive(inputs[0])
	case o.unbundle:
		results, err = o.unbundleFile(inputs[0])
	default:
		results = make([]span.Content, 1)
		results[0], err = o.bundle(inputs, mayCompress)
	}
	switch {
	case err == nil:
		return write(ctx, o.outputs, results, c.Stdout)
	case errors.Is(err, elf.ErrCannotEdit):
		return fmt.Errorf("%w this object", ErrNeedsLLVM)
	case o.list || o.unbundle:
		return fmt.Errorf("%s: %w", o.inputs[0], err)
	}
	return err
}

func checkFormat(data span.Span) error {
	if coff.Is(data) {
		return fmt.Errorf("%w COFF objects", ErrNeedsLLVM)
	}
	return nil
}

func open(path string) (span.Span, error) {
	if path == os.DevNull {
		return span.Span{}, nil
	}
	file, err := span.Open(path)
	if path == "-" || errors.Is(err, span.ErrNotRegular) {
		return span.Span{}, fmt.Errorf("%w the input %s", ErrNeedsLLVM, path)
	} else if err != nil {
		return span.Span{}, err
	}
	return file.Span(), nil
}

func write(ctx context.Context, paths []string, results []span.Content, stdout io.Writer) (err error) {
	for i, path := range paths {
		if err = ctx.Err(); err == nil && path == "-" {
			_, err = results[i].WriteTo(stdout)
		} else if err == nil {
			err = atomicfile.Write(path, results[i], 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *options) hostIndex() int {
	return slices.IndexFunc(o.targets, func(id string) bool { return bundle.ParseID(id).IsHost() })
}

func (o *options) bundle(inputs []span.Span, mayCompress bool) (span.Content, error) {
	entries := make([]bundle.Entry, len(inputs))
	for i := range inputs {
		entries[i] = bundle.Entry{ID: o.targets[i], Data: inputs[i]}
	}
	host := o.hostIndex()
	if o.fileType == "o" && object.Identify(inputs[max(host, 0)]) == object.ELF {
		if host < 0 {
			return nil, fmt.Errorf("%w objects without a host", ErrNeedsLLVM)
		}
		content, err := bundleELF(entries, host)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.inputs[host], err)
		}
		return content, nil
	}
	content := bundle.Encode(entries, o.align)
	if comment := o.comment(); comment != "" {
		content = bundle.EncodeText(entries, comment)
	}
	switch {
	case !o.compress:
		return content, nil
	case !mayCompress:
		return nil, fmt.Errorf("%w -compress byte for byte", ErrNeedsLLVM)
	case o.getenv("COMPRESSED_BUNDLE_FORMAT_VERSION") == "2":
		return bundle.Compress(content, 2, o.level)
	}
	return bundle.Compress(content, 3, o.level)
}

func bundleELF(entries []bundle.Entry, host int) (span.Content, error) {
	f, err := elf.Parse(entries[host].Data)
	if err != nil {
		return nil, err
	}
	sections := make([]elf.ObjectSection, len(entries))
	for i, e := range entries {
		sections[i] = elf.ObjectSection{Name: bundle.Magic + e.ID, Type: elf.ProgBits, Flags: elf.Exclude, Align: 1, Data: e.Data}
	}
	sections[host].Data = span.Zeros(1)
	return elf.Edit(entries[host].Data, len(f.Sections), sections)
}
