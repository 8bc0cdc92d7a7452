package linkplan

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkinput"
	"github.com/gdriver/gdriver/jobs"
)

// Module is the linked images of one language.
type Module struct {
	Kind offloadbin.Kind
	// Fatbin is the file that holds them, for CUDA and HIP.
	Fatbin string
	// Groups stand in for it with OpenMP, in the order in which the runtime tries them.
	Groups []*Group
}

var languages = [...]offloadbin.Kind{offloadbin.CUDA, offloadbin.HIP, offloadbin.OpenMP}

// pack gathers the linked images of each language in the container that its runtime reads.
func (p *planner) pack() (modules []*Module, err error) {
	// A runtime takes the first image that suits the device, so narrower targets go first.
	groups := slices.Clone(p.Groups)
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Triple, b.Triple), cmp.Compare(b.LinkedArch(), a.LinkedArch()))
	})
	for _, kind := range languages {
		own := ofKind(groups, kind)
		if len(own) == 0 {
			continue
		}
		m := &Module{Kind: kind}
		switch modules = append(modules, m); kind {
		case offloadbin.CUDA:
			if m.Fatbin, err = p.packCUDA(own); err != nil {
				return nil, err
			}
		case offloadbin.HIP:
			m.Fatbin = p.packHIP(own)
		default:
			m.Groups = own
		}
	}
	return modules, nil
}

func ofKind(groups []*Group, kind offloadbin.Kind) []*Group {
	return slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return g.kinds&kind == 0 })
}

func (p *planner) packCUDA(groups []*Group) (string, error) {
	fatbinary, err := p.cudaTool("fatbinary")
	if err != nil {
		return "", err
	}
	output := p.name(p.outputName(), ".fatbin")
	argv := []string{fatbinary, "-64", "--create", output}
	for _, g := range groups {
		argv = append(argv, "--image3=kind=elf,sm="+strings.TrimPrefix(g.Arch, "sm_")+",file="+g.Output)
	}
	p.add(Step{Stage: Pack}, newJob(jobs.FatBinary, jobs.TypeFatBinary, argv, outputsOf(groups), output))
	return output, nil
}

func (p *planner) packHIP(groups []*Group) string {
	// The runner may do the bundler's work in process, so the program need not exist.
	bundler, _ := p.llvmTool("clang-offload-bundler")
	argv := []string{bundler, "-type=o", "-bundle-align=4096"}
	if p.compress {
		argv = append(argv, "-compress")
	}
	if p.compressionLevel != "" {
		argv = append(argv, "-compression-level="+p.compressionLevel)
	}
	targets, inputs := "-targets=host-x86_64-unknown-linux-gnu", []string{"-input=/dev/null"}
	for _, g := range groups {
		targets += ",hip-" + g.Triple + strings.Repeat("-", max(4-strings.Count(g.Triple, "-"), 1)) + g.LinkedArch()
		inputs = append(inputs, "-input="+g.Output)
	}
	output := p.name(p.outputName(), ".hipfb")
	argv = append(append(append(argv, targets), inputs...), "-output="+output)
	p.add(Step{Stage: Pack}, newJob(jobs.Bundler, jobs.TypeBundle, argv, outputsOf(groups), output))
	return output
}

func outputsOf(groups []*Group) []string {
	paths := make([]string, len(groups))
	for i, g := range groups {
		paths[i] = g.Output
	}
	return paths
}

// filesOf lists the files that a module is made of, in the order of the jobs that write them.
func (p *planner) filesOf(m *Module) []string {
	if m.Fatbin != "" {
		return []string{m.Fatbin}
	}
	return outputsOf(ofKind(p.Groups, m.Kind))
}

func (p *planner) emitFatbin(modules []*Module) error {
	if len(modules) != 1 {
		return fmt.Errorf("--emit-fatbin-only needs device code of one offloading kind, and the inputs have %d", len(modules))
	}
	if p.outputIsInput {
		return errors.New(p.Link.Output + ": the output is also an input")
	}
	p.add(Step{Stage: Pack, Module: modules[0]}, ownJob(jobs.TypeFatBinary, p.filesOf(modules[0]), p.Link.Output))
	return nil
}

// emitRegistration is for objects that refer to their device link. The others would be linked a second time.
func (p *planner) emitRegistration(modules []*Module) error {
	switch at := slices.IndexFunc(p.Link.Objects, func(o *linkinput.Object) bool { return o.Used && len(o.Binaries) > 0 }); {
	case at >= 0:
		return errors.New(p.Link.Objects[at].Name + " is from clang's new driver, whose device code is linked with the program: leave out this step")
	case len(modules) > 1:
		return errors.New("--emit-registration-only takes device code of one offloading kind")
	case p.outputIsInput:
		return errors.New(p.Link.Output + ": the output is also an input")
	case len(modules) == 0:
		p.add(Step{Stage: Register}, ownJob(jobs.TypeObject, nil, p.Link.Output))
	default:
		p.add(Step{Stage: Register, Module: modules[0]}, ownJob(jobs.TypeObject, p.filesOf(modules[0]), p.Link.Output))
	}
	return nil
}

func (p *planner) checkHost(modules []*Module) error {
	host := triple.Parse(p.HostTriple()).Normalize()
	if _, known := elf.MachineOf(p.HostTriple()); len(modules) > 0 && (!known || strings.HasPrefix(host.OS, "windows") || host.Vendor == "apple") {
		return errors.New(diag.NotModelled("registering device code on the host " + p.HostTriple()).Text)
	}
	return nil
}

// HostTriple is the triple that the registration code is for.
func (in *Inputs) HostTriple() string {
	return cmp.Or(in.hostTriple, linuxTriple(in.Link.Machine), runtime.GOARCH+"-unknown-linux-gnu")
}

// register plans an object for each module and returns their paths.
func (p *planner) register(modules []*Module) (paths []string) {
	for _, m := range modules {
		path := p.name(p.outputName()+"."+m.Kind.String()+".image.wrapper", ".o")
		p.add(Step{Stage: Register, Module: m}, ownJob(jobs.TypeObject, p.filesOf(m), path))
		paths = append(paths, path)
	}
	return paths
}
