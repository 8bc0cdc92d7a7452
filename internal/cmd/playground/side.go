package playground

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// plan returns a nil pipeline if what is shown has errors.
func (s *Session) plan(side Side, f *file) (*pipeline.Pipeline, Shown) {
	if f.err != nil {
		return nil, failed("", f.err)
	} else if f.log != nil {
		return read(f.name, f.log)
	}
	// A command of the driver's may be quoted as a log's jobs are.
	if p, shown := read("the pasted log", []byte(side.Command)); p != nil && (len(p.Steps) > 1 || !p.Steps[0].Is(jobs.Driver)) {
		return p, shown
	}
	if _, isModelled := release.Modelled(side.Release); !isModelled && side.Release != 0 {
		return nil, failed("", fmt.Errorf("clang %d is not modelled", side.Release))
	}
	var gaps []string
	m, name := s.sample(side.Release), "the sample machine"
	if f.snapshot != nil {
		m, name = machine.AsRelease(f.snapshot.WithWarnings(func(subject string) { gaps = append(gaps, subject) }), side.Release), f.name
	}
	place := fmt.Sprintf("Clang %d on %s", m.Clang().Major(), name)
	p, err := planCommand(m, side.Command)
	if err != nil {
		return nil, failed(place, err)
	}
	if f.snapshot == nil && slices.ContainsFunc(p.Diagnostics(), func(line string) bool { return strings.HasPrefix(line, "error: cannot find") }) {
		p.Notes = append(p.Notes, "The sample machine has CUDA in /usr/local/cuda and ROCm in /opt/rocm. For another machine, open its snapshot.")
	} else if len(gaps) > 0 {
		p.Notes = append(p.Notes, "These are taken not to exist, as "+name+" has no record of them: "+strings.Join(gaps[:min(len(gaps), 3)], ", ")+".")
	}
	if p.Compilation.Failed() {
		return nil, Shown{Place: place, Errors: append(slices.Compact(p.Diagnostics()), p.Notes...)}
	} else if len(p.Steps) == 0 {
		return nil, failed(place, errors.New("this command line has no steps to explain"))
	}
	return p, Shown{Place: place}
}

func (s *Session) sample(release int) machine.Machine {
	if s.samples == nil {
		s.samples = map[int]machine.Machine{}
	}
	if s.samples[release] == nil {
		s.samples[release] = machine.Remember(machine.AsRelease(machine.Sample(), release))
	}
	return s.samples[release]
}

func failed(place string, err error) Shown {
	return Shown{Place: place, Errors: strings.Split("error: "+err.Error(), "\n")}
}

func read(name string, log []byte) (*pipeline.Pipeline, Shown) {
	place := "Read from " + name + ", which gives no reasons"
	p, err := pipeline.FromLog(name, log)
	shown := Shown{Place: place}
	if err != nil {
		shown = failed(place, err)
	}
	shown.IsLog = true
	return p, shown
}

func planCommand(m machine.Machine, command string) (*pipeline.Pipeline, error) {
	// Manuals put a prompt before a command.
	line, err := compdb.SplitCommand(strings.TrimPrefix(strings.TrimSpace(command), "$ "))
	if len(line.Argv) == 0 || !isCompiler(line.Argv[0]) {
		return nil, cmp.Or(err, errors.New("a command starts with clang, clang++, nvcc or hipcc"))
	}
	m = line.On(m)
	if line = line.AsClang(m); line.Refusal != nil {
		return nil, line.Refusal
	}
	p := pipeline.Of(m, line.Argv, line.Translation)
	if line.Translation != nil {
		p.Notes = append(p.Notes, "For clang this is: "+prose.CommandLine(p.Argv))
		for _, f := range line.Translation.Inexact() {
			p.Notes = append(p.Notes, f.Remark())
		}
	}
	return p, nil
}

func isCompiler(program string) bool {
	return progname.Translated(program) != "" || driver.IsCompilerName(program) && compdb.CheckCompiler("", program) == nil
}
