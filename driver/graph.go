package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// buildGraph mirrors Driver::BuildActions.
func (p *planner) buildGraph(sources []actions.Source) {
	if len(sources) == 0 && p.DriverArgs.Peek(opt.LowerV, opt.HASHHASHHASH) == nil {
		p.Report(msg.NoInputFiles)
		return
	}
	final := p.finalPhase()
	if final == actions.PhaseLink {
		p.prepareLink(sources)
	}
	if p.DriverArgs.Has(opt.IncludePch) && p.DriverArgs.Has(opt.IgnorePch) {
		p.dropArgs(opt.IncludePch)
	}
	for _, source := range sources {
		if source.Type.FirstPhase() > final {
			p.reportUnusedInput(source, final)
		}
	}
	if !p.Has(release.TargetsForAll) && !p.prepareOldDriver() {
		return
	}
	request := actions.Request{
		Log: p.Log, Release: p.Release, Args: p.DriverArgs, Sources: sources, Final: final,
		Model: p.Offload, Host: p.Host.Common().Target, CUID: p.cuid,
		Archs:    func(target *actions.Target) []string { return p.archs(p.toolChainOf(target)) },
		HostOnly: p.hostOnly, DeviceOnly: p.DeviceOnly,
		UsesLTO: p.usesLTO,
	}
	for _, device := range p.Devices {
		request.Devices = append(request.Devices, device.Common().Target)
	}
	p.Graph = actions.Build(request)
}

// prepareOldDriver reads what the old driver once read for itself, and reports whether it is valid.
func (p *planner) prepareOldDriver() (valid bool) {
	if p.Offload == actions.NoOffload || p.Offload == actions.OffloadOpenMP || p.UsesNewDriver(p.DriverArgs) {
		return true
	}
	if !p.Has(release.NewDriverCUID) {
		if p.cuid, valid = p.unitNamer(); !valid {
			p.unreadable = true
			return false
		}
		if p.hostOnly {
			p.cuid = nil
		}
	}
	return p.readOldDriverArchs()
}

func (p *planner) usesLTO(device *actions.Target) bool {
	if device == nil {
		return p.Host.Common().LTOMode(p.DriverArgs, actions.NoOffload) != toolchain.NoLTO
	}
	return p.toolChainOf(device).Common().LTOMode(p.DriverArgs, p.Offload) != toolchain.NoLTO
}

func (p *planner) dropArgs(ids ...opt.ID) { p.DriverArgs = p.DriverArgs.Without(ids...) }

func (p *planner) prepareLink(sources []actions.Source) {
	args := p.DriverArgs
	if a := args.Peek(opt.Hipstdpar); a != nil {
		args.Append(options.New(nil, opt.HipLink), options.Because(a, opt.FrtlibAddRpath))
	}
	if args.Has(opt.EmitLlvm) && !args.Has(opt.HipLink) {
		p.Report(msg.EmitLLVMLink)
	}
	if host, ok := p.Host.(interface{ CheckLink() }); ok {
		host.CheckLink()
	}
	// By-products of the compiles, such as .dwo files, are named after the program.
	if !args.Has(opt.Dumpdir) {
		output, prefix := args.Last(opt.LowerO), "a"
		if output != nil {
			prefix = output.Value()
		}
		args.Append(claimed(options.Because(output, opt.Dumpdir, prefix+"-")))
	}
	// Builds pass their compile flags to the link too.
	compiles := func(s actions.Source) bool { return s.Type.FirstPhase() != actions.PhaseLink }
	if len(sources) > 1 && !p.Has(release.LinkOnlyByAllInputs) {
		sources = sources[len(sources)-1:]
	}
	if len(sources) > 0 && !slices.ContainsFunc(sources, compiles) {
		args.Claim(opt.CompileOnlyGroup)
	}
}

func (p *planner) reportUnusedInput(source actions.Source, final actions.Phase) {
	a, first := source.Arg, source.Type.FirstPhase()
	if a.Claimed() {
		return
	}
	a.Claim()
	switch {
	case p.DriverArgs.Has(opt.QunusedArguments):
	case p.Mode == toolchain.ModeCPP:
		p.Report(msg.UnusedInput, a.String(), first.String(), " in cpp mode")
	case first == actions.PhaseCompile && final == actions.PhasePreprocess:
		p.Report(msg.UnusedPreprocessed, a.String(), "")
	default:
		p.Report(msg.UnusedInput, a.String(), first.String(), "")
	}
}
