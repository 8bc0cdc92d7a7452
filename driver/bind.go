package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/clang"
)

// binder walks the graph and turns its actions into jobs.
type binder struct {
	*planner
	built        bindings
	onlyBindings bool
	// command serves every job in turn: no tool keeps it.
	command toolchain.Command
}

// site is where in the walk an action is reached.
type site struct {
	toolChain toolchain.ToolChain
	arch      actions.Arch
	device    actions.OffloadKind
	isResult  bool
}

// bind mirrors Driver::BuildJobs.
func (p *planner) bind() {
	if p.DriverArgs.Has(opt.LowerO) && p.countOutputs() > 1 {
		p.Report(msg.OutputWithMany)
	}
	const typicalActions = 14
	b := &binder{planner: p, built: make(bindings, typicalActions), onlyBindings: p.InputArgs.Has(opt.CccPrintBindings)}
	for _, a := range p.Graph {
		b.build(a, site{toolChain: p.Host, isResult: true})
	}
}

func (p *planner) countOutputs() int {
	count := 0
	for _, a := range p.Graph {
		if a.Type != actions.Nothing {
			count++
		} else if a.Kind == actions.Offload && !p.DriverArgs.Has(opt.FsyntaxOnly) {
			count += len(a.Inputs)
		}
	}
	return count
}

// build returns what an action hands to the next.
func (b *binder) build(a *actions.Action, at site) []toolchain.Input {
	if a.Kind == actions.Input {
		return []toolchain.Input{userInput(a, at)}
	}
	outputs, known := b.built.get(a, at)
	if known {
		return outputs
	}
	if a.Kind == actions.Offload {
		outputs = b.buildOffload(a, at)
	} else {
		outputs = b.buildJob(a, at, nil)
	}
	b.built.set(a, at, outputs)
	return outputs
}

func userInput(a *actions.Action, at site) toolchain.Input {
	a.Arg.Claim()
	in := toolchain.Input{Type: a.Type, Arg: a.Arg, Action: a, ToolChain: at.toolChain}
	if a.Arg.ID == opt.INPUT {
		in.File, in.Source = &jobs.File{Name: a.Arg.Value()}, a.Arg.Value()
	}
	return in
}

func (b *binder) buildOffload(a *actions.Action, at site) []toolchain.Input {
	// Clang translates these for the sake of another platform; mistakes in them show.
	b.ArgsFor(at.toolChain, at.arch.Name, actions.NoOffload)
	if a.Host == nil {
		return b.buildEach(a.DeviceDependences(), at.isResult)
	}
	other := b.buildOtherSide(a, at)
	if done, known := b.built.get(a.Inputs[0], at); known {
		return slices.Concat(done, other)
	}
	own := a.Inputs[0]
	if at.device != actions.NoOffload {
		own = a.Inputs[len(a.Inputs)-1]
	}
	switch own.Kind {
	case actions.Input:
		return []toolchain.Input{userInput(own, at)}
	case actions.Offload:
		b.NotModelled("this nesting of offloading actions")
		return []toolchain.Input{{Type: actions.Nothing, Action: own, ToolChain: at.toolChain}}
	default:
		return b.buildJob(own, at, other)
	}
}

// buildOtherSide builds the host's part of an Offload action for a device, and the
// devices' parts for the host.
func (b *binder) buildOtherSide(a *actions.Action, at site) []toolchain.Input {
	if at.device == actions.NoOffload {
		return b.buildEach(a.DeviceDependences(), false)
	}
	if a.Host == nil {
		return nil
	}
	return b.buildEach([]actions.Dependence{a.HostDependence()}, false)
}

func (b *binder) buildEach(dependences []actions.Dependence, areResults bool) []toolchain.Input {
	outputs := make([]toolchain.Input, 0, len(dependences))
	for _, d := range dependences {
		outputs = append(outputs, b.build(d.Action, site{b.toolChainFor(d), d.Arch, d.Action.Device, areResults})...)
	}
	return outputs
}

// buildJob adds the job of an action. other is what the other side has made for it.
func (b *binder) buildJob(a *actions.Action, at site, other []toolchain.Input) []toolchain.Input {
	s := b.selectTool(a, at.toolChain)
	for _, crossed := range s.crossed {
		other = slices.Concat(other, b.buildOtherSide(crossed, at))
	}
	inputs := make([]toolchain.Input, 0, len(s.inputs)+len(other))
	for _, input := range s.inputs {
		inputs = append(inputs, b.build(input, site{at.toolChain, at.arch, a.Device, false})...)
	}
	c := &b.command
	*c = toolchain.Command{Base: at.toolChain.Common(), ToolChain: at.toolChain, Action: a, Arch: at.arch.Name, IsResult: at.isResult}
	c.Inputs, c.Output = inputs, toolchain.Input{Type: a.Type, Source: firstSource(inputs), Action: a, ToolChain: at.toolChain}
	c.Inputs = append(c.Inputs, other...)
	filed := at.toolChain
	if c.FiledTriple() != c.Triple {
		filed = b.toolChainOf(a.Target)
	}
	c.Args = b.ArgsFor(filed, at.arch.Name, a.Device)

	if a.Kind == actions.Unbundle {
		b.nameParts(c, at)
	} else if a.Type != actions.Nothing {
		c.Output.File = b.nameOutput(a, c.Output.Source, at, sideOf(a, at))
	}
	switch {
	case s.tool == nil || len(c.Inputs) == 0:
		b.NotModelled("the " + a.Kind.String() + " of " + c.Triple.String())
	case b.onlyBindings:
		if s.tool == (clang.Compiler{}) && c.Output.File != nil && (sideOf(a, at) == (side{}) || b.Has(release.DeviceTimeTraces)) {
			c.Args.Claim(opt.FtimeTrace, opt.FtimeTraceEQ) // clang names the trace along with the output
		}
		b.printBinding(s.tool, c)
	case !b.Refused():
		s.tool.ConstructJob(c)
	}
	return []toolchain.Input{c.Output}
}

func firstSource(inputs []toolchain.Input) string {
	for _, in := range inputs {
		if in.File != nil {
			return in.Source
		}
	}
	if len(inputs) == 0 {
		return ""
	}
	return inputs[0].Source
}

// nameParts names the outputs of an unbundling. The host's visit files them all under
// its own architecture, so the first device that asks unbundles again, as in clang.
func (b *binder) nameParts(c *toolchain.Command, at site) {
	for i, d := range c.Action.Parts {
		part := site{toolChain: b.toolChainFor(d), arch: actions.Arch{Name: d.Arch.Name, Bound: at.arch.Bound}}
		if i > 0 {
			part.device = b.Offload
			part.arch.Bound = true
		}
		out := c.Output
		out.ToolChain = part.toolChain
		out.File = b.nameOutput(c.Action, out.Source, part, side{part.device, b.toolChainOf(d.Target).Common().Target})
		c.Parts = append(c.Parts, out)
		if at.device != actions.OffloadHIP {
			part.arch = at.arch
		}
		b.built.set(c.Action, part, []toolchain.Input{out})
	}
	if own, _ := b.built.get(c.Action, at); own != nil {
		c.Output = own[0]
	} else {
		b.NotModelled("unbundling for " + c.Triple.String())
	}
}

func (b *binder) printBinding(tool toolchain.Tool, c *toolchain.Command) {
	triple := c.EffectiveTriple() // which claims the options that it depends on
	if !b.Has(release.EffectiveTriples) {
		triple = c.FiledTriple().String()
	}
	if len(c.Parts) > 0 && c.Target.AMDSPIRV && !b.Has(release.DeviceOfEachArch) {
		triple = c.Devices[0].Common().Triple.String() // an unbundling has no device of its own
	}
	words := []jobs.Word{{Text: `# "` + triple + `" - "` + tool.Name() + `", inputs: [`}}
	list := func(inputs ...toolchain.Input) {
		for i, in := range inputs {
			if i > 0 {
				words = append(words, jobs.Word{Text: ", "})
			}
			switch {
			case in.File != nil:
				words = append(words, jobs.Word{Text: `"`, Path: &jobs.Path{File: *in.File, Suffix: `"`}})
			case in.Arg != nil:
				words = append(words, jobs.Word{Text: "(input arg)"})
			default:
				words = append(words, jobs.Word{Text: "(nothing)"})
			}
		}
	}
	list(c.Inputs...)
	if len(c.Parts) > 0 {
		words = append(words, jobs.Word{Text: "], outputs: ["})
		list(c.Parts...)
		words = append(words, jobs.Word{Text: "] "})
	} else {
		words = append(words, jobs.Word{Text: "], output: "})
		list(c.Output)
	}
	b.sayWords(standardError, append(words, jobs.Word{Text: "\n"}))
}
