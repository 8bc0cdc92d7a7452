package driver

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/clang"
)

// side keeps the host's and the devices' files apart when they have lasting names. It is
// zero for a file that needs no such mark.
type side struct {
	device actions.OffloadKind
	target *actions.Target
}

func sideOf(a *actions.Action, at site) side {
	if a.Device != actions.NoOffload || a.Kind == actions.Package || a.Serves != actions.NoOffload && !at.isResult {
		return side{a.Device, at.toolChain.Common().Target}
	}
	return side{}
}

func (p *planner) prefixOf(s side) string {
	if s.target == nil {
		return ""
	}
	triple := s.target.Triple
	if tc, ok := p.toolChainOf(s.target).(toolchain.Microsoft); ok {
		triple = tc.VersionedTriple(p.DriverArgs)
	}
	return "-" + s.device.String() + "-" + triple
}

// nameOutput mirrors Driver::GetNamedOutputPath.
func (p *planner) nameOutput(a *actions.Action, source string, at site, of side) *jobs.File {
	args := p.DriverArgs
	if at.isResult && args.Has(opt.LowerO) {
		return &jobs.File{Name: args.Value(opt.LowerO)}
	}
	if at.isResult && isPreprocessed(a) || a.Type == actions.ModuleFile && args.Has(opt.ModuleFileInfo) {
		return &jobs.File{Name: "-"}
	}
	if args.Has(opt.FmoduleOutput) || args.Has(opt.FmoduleOutputEQ) {
		if at.arch.Bound {
			p.Report(msg.ModuleOutputMany)
		}
		if !at.isResult && a.Kind == actions.Precompile && a.Type == actions.ModuleFile {
			return &jobs.File{Name: clang.ModuleOutput(p.Context, args, source)}
		}
	}
	arch := ""
	if at.arch.Bound && at.arch.Name != "" {
		arch = "-" + at.arch.Name
	}
	if !at.isResult && !p.SaveTemps {
		args.Claim(opt.FcrashDiagnosticsDir)
		return p.tempFor(source, arch, a.Type)
	}
	base := rawpath.Base(source)
	name := p.lastingName(a, base, p.prefixOf(of)+arch, at.isResult)
	switch {
	case a.Type == actions.PCH:
		name = rawpath.Join(rawpath.Dir(source), name)
	case at.isResult:
	case p.tempsByOutput && args.Has(opt.LowerO):
		name = rawpath.Join(rawpath.Dir(args.Value(opt.LowerO)), name)
	}
	if !at.isResult && name == base && p.isSameFile(source, base) {
		return p.tempFor(source, "", a.Type)
	}
	return &jobs.File{Name: name}
}

func isPreprocessed(a *actions.Action) bool {
	switch a.Kind {
	case actions.Offload:
		return a.Inputs[0].Kind == actions.Preprocess
	case actions.Bundle:
		return isPreprocessed(a.Inputs[0])
	default:
		return a.Kind == actions.Preprocess
	}
}

func (p *planner) tempFor(source, arch string, t actions.Type) *jobs.File {
	stem, _, _ := strings.Cut(rawpath.Base(source), ".")
	file := p.Temp(stem+arch, "."+t.Suffix())
	return &file
}

func (p *planner) isSameFile(a, b string) bool {
	realA, errA := p.Machine.RealPath(a)
	realB, errB := p.Machine.RealPath(b)
	if errA != nil || errB != nil {
		return a == b
	}
	return realA == realB
}

// lastingName derives a name from the source's. mark names the target and architecture.
func (p *planner) lastingName(a *actions.Action, base, mark string, isResult bool) string {
	args := p.DriverArgs
	relocatable := func() bool { return args.Enabled(opt.FgpuRdc, opt.FnoGpuRdc, false) }
	stem := base
	if dot := strings.LastIndexByte(base, '.'); dot >= 0 {
		stem = base[:dot]
	}
	switch a.Type {
	case actions.Image:
		if a.Device == actions.OffloadHIP && !relocatable() || a.Kind == actions.Package {
			return stem + mark + ".out"
		}
		return cmp.Or(p.Host.Common().ProgramName, "a.out") + mark
	case actions.PCH, actions.CUDAFatbin, actions.HIPFatbin:
		stem = base
	case actions.LLVMBC:
		// The bitcode before optimisation must not take the name of the result.
		linkedLater := func() bool { return relocatable() || p.Has(release.ToolChainLTO) && p.UsesNewDriver(args) }
		staysBitcode := args.Has(opt.EmitLlvm) || a.Kind == actions.Compile &&
			(a.Device == actions.OffloadHIP && linkedLater() || a.Device == actions.OffloadOpenMP && a.Target.AMDGPU)
		if staysBitcode && !isResult {
			mark += ".tmp"
		}
	default:
	}
	return stem + mark + "." + a.Type.Suffix()
}
