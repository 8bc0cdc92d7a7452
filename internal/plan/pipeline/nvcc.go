package pipeline

import (
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

// nvccSteps are those of nvcc's own, each with the test for the steps that do its work.
var nvccSteps = [...]struct {
	name, work string
	isDoneBy   func(*Step) bool
}{
	{"cicc", "compiles the device's part to PTX", func(s *Step) bool { return s.Is(jobs.Compiler) && s.OnDevice() }},
	{"ptxas", "assembles PTX into machine code", func(s *Step) bool { return s.Is(jobs.Ptxas) }},
	{"nvlink", "links relocatable device code", func(s *Step) bool { return s.Wrapper != nil && s.Stage == linkplan.DeviceLink }},
	{"fatbinary", "packs the images", func(s *Step) bool { return s.Is(jobs.FatBinary) }},
	{"gcc -c", "compiles the host's part", func(s *Step) bool { return s.Is(jobs.Compiler) && !s.OnDevice() }},
	{"g++", "links", func(s *Step) bool { return s.Is(jobs.Linker) }},
}

// BesideNVCC has a name and a sentence for each step that nvcc would take.
func (p *Pipeline) BesideNVCC() (rows [][2]string) {
	if p.Translation == nil || p.Translation.Compiler != progname.NVCC {
		return nil
	}
	if slices.ContainsFunc(p.Steps, nvccSteps[0].isDoneBy) {
		rows = [][2]string{{"cudafe++", "writes the host's part as C++, after gcc -E. Clang has no such step: each cc1 parses the whole source, and compiles its own side."}}
	}
	for _, row := range nvccSteps {
		if steps := slices.DeleteFunc(slices.Clone(p.Steps), func(s *Step) bool { return !row.isDoneBy(s) }); len(steps) > 0 {
			rows = append(rows, [2]string{row.name, row.work + ". Here: " + ListSteps(steps) + "."})
		}
	}
	return rows
}
