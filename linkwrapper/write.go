package linkwrapper

import (
	"context"
	"fmt"
	"io"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/linkwrapper/internal/register"
)

// do does a job that is the wrapper's own work: each writes files.
func (w *wrapper) do(ctx context.Context, step linkplan.Step, c jobs.Command) error {
	return w.step(observed(step, c), func() error {
		if step.Stage == linkplan.Extract {
			return w.extract(ctx, step.Images)
		}
		output := w.path(c.Job.Outputs[0].Name)
		if step.Stage == linkplan.Pack {
			m, err := w.load(step.Module, false)
			if err != nil {
				return err
			}
			return writeFatbin(m, output, c.Stdout)
		}
		switch content, err := w.registration(step.Module); {
		case err != nil:
			return err
		case w.RegistrationOnly:
			return atomicfile.Write(output, content, 0o666)
		default:
			return span.Create(output, content)
		}
	})
}

// registration returns the object of a Register step.
func (w *wrapper) registration(planned *linkplan.Module) (span.Content, error) {
	host, _ := elf.MachineOf(w.HostTriple())
	if planned == nil && w.RegistrationOnly {
		return (&elf.Object{Machine: host, Sections: []elf.ObjectSection{{Name: ".note.GNU-stack", Type: elf.ProgBits}}}).Content()
	} else if planned == nil {
		return register.Anchor(host, linkplan.Anchor, w.Unanchored())
	}
	m, err := w.load(planned, w.PrintModule)
	if err != nil {
		return nil, err
	}
	return m.Object(host)
}

func (w *wrapper) extract(ctx context.Context, images []*linkplan.Image) error {
	w.alone.Lock()
	defer w.alone.Unlock()
	for _, i := range images {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := span.Create(w.path(i.Path), i.Data)
		if i.Data.Release(); err != nil {
			return fmt.Errorf("%s: %w", i.Source(), err)
		}
	}
	return nil
}

// open returns a file that a tool wrote, which in a dry run is empty.
func (w *wrapper) open(path string) (span.Span, error) {
	if w.DryRun || path == "" {
		return span.Span{}, nil
	}
	file, err := span.Open(w.path(path))
	if err != nil {
		return span.Span{}, err
	}
	return file.Span(), nil
}

// load opens a module's files, and perhaps prints its registration code.
func (w *wrapper) load(planned *linkplan.Module, printed bool) (m *register.Module, err error) {
	m = &register.Module{Kind: planned.Kind, Table: w.Table(planned.Kind), Relocatable: w.Link.Relocatable, Expected: w.Expected(planned.Kind)}
	if m.Fatbin, err = w.open(planned.Fatbin); err != nil {
		return nil, err
	}
	for _, g := range planned.Groups {
		pairs := []offloadbin.Pair{{Key: "triple", Value: g.Triple}, {Key: "arch", Value: g.LinkedArch()}}
		b := offloadbin.Binary{Kind: offloadbin.OpenMP, ImageKind: offloadbin.Object, Pairs: pairs}
		if b.Image, err = w.open(g.Output); err != nil {
			return nil, err
		}
		if object.Identify(b.Image) == object.Bitcode || w.DryRun && w.EmbedBitcode {
			b.ImageKind = offloadbin.Bitcode
		}
		b.Image.Release()
		m.Binaries = append(m.Binaries, b)
	}
	if printed {
		err = m.Print(w.Stderr, w.HostTriple())
	}
	return m, err
}

func writeFatbin(m *register.Module, path string, stdout io.Writer) error {
	var content span.List
	content.Add(m.Fatbin)
	for _, b := range m.Binaries {
		encoded, _ := b.Encode()
		content.Add(encoded)
	}
	if path == "-" {
		_, err := content.WriteTo(stdout)
		return err
	}
	return atomicfile.Write(path, &content, 0o666)
}
