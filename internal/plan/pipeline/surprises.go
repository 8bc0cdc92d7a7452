package pipeline

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// Surprises point out the defaults that newcomers do not expect, where they apply.
func (p *Pipeline) Surprises() (list []string) {
	for _, find := range [...]func() string{p.defaultArchitecture, p.unoptimisedPtxas, p.noPTX, p.unnamedRuntime} {
		if text := find(); text != "" {
			list = append(list, text)
		}
	}
	return list
}

func (p *Pipeline) first(test func(*Step) bool) *Step {
	if at := slices.IndexFunc(p.Steps, test); at >= 0 {
		return p.Steps[at]
	}
	return nil
}

// mentions reports whether the user has given one of the options. A log does not tell.
func (p *Pipeline) mentions(ids ...opt.ID) bool {
	return slices.ContainsFunc(p.Arguments(), func(a *options.Arg) bool { return unwrapped(a).Is(ids...) })
}

func (s *Step) compilesKernels() bool { return s.Has("-fcuda-is-device") && s.Arch != "" }

func (p *Pipeline) defaultArchitecture() string {
	s := p.first((*Step).compilesKernels)
	if s == nil || p.log != nil || p.mentions(opt.OffloadArchEQ) {
		return ""
	}
	return "You named no GPU, so clang compiles for its default, " + s.Arch + ", whatever this machine has. --offload-arch=NAME names one, and --offload-arch=native looks."
}

func (p *Pipeline) unoptimisedPtxas() string {
	if p.first(func(s *Step) bool { return s.Is(jobs.Ptxas) && s.Has("-O0") }) == nil || p.mentions(opt.OGroup, opt.XcudaPtxas) {
		return ""
	}
	return "ptxas runs at -O0. Unlike nvcc, clang optimises GPU code only when given -O2 or the like, and kernels are much slower without."
}

func (p *Pipeline) noPTX() string {
	s := p.first(func(s *Step) bool { return s.Is(jobs.FatBinary) })
	if s == nil || s.hasPrefix("--image3=kind=ptx") || s.hasPrefix("--image=profile=compute_") || p.mentions(opt.NoCudaIncludePtxEQ) {
		return ""
	}
	remedy := "--cuda-include-ptx=all adds it."
	if s.Wrapper != nil {
		remedy = "The linker wrapper cannot add it, so name every GPU that the program must run on."
	}
	return "No PTX is embedded, so a GPU of a later generation finds no code that it can run. " + remedy
}

func (p *Pipeline) unnamedRuntime() string {
	link := p.first(func(s *Step) bool {
		return s.Is(jobs.Linker, jobs.LinkerWrapper) && s.Job.OutputType == jobs.TypeProgram && !s.OnDevice()
	})
	compile := p.first((*Step).compilesKernels)
	if link == nil || compile == nil {
		return ""
	}
	name, library, flags := "HIP", "amdhip64", "-lamdhip64"
	if compile.OnNVIDIA() {
		name, library, flags = "CUDA", "cudart", "-lcudart or -lcudart_static, and -L with the toolkit's library folder"
	}
	if slices.ContainsFunc(link.Words, func(w Word) bool { return strings.Contains(w.Text, library) }) {
		return ""
	}
	return "The link does not name the " + name + " runtime, and clang does not add it, so calls to it will be undefined. Add " + flags + "."
}
