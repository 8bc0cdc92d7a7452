package driver

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
)

// deviceArchs is an answer of archs.
type deviceArchs struct {
	device toolchain.ToolChain
	archs  []string
}

// archs lists a device's architectures, sorted. Every compile asks, so the answer is kept,
// unless it came with mistakes: clang reports those each time.
func (p *planner) archs(device toolchain.ToolChain) []string {
	for _, known := range p.knownArchs {
		if known.device == device {
			return known.archs
		}
	}
	before := len(p.List)
	archs := p.readArchs(device)
	if len(p.List) == before {
		p.knownArchs = append(p.knownArchs, deviceArchs{device, archs})
	}
	return archs
}

// fixArchs settles a device's architectures, so that their mistakes are not reported again.
func (p *planner) fixArchs(device toolchain.ToolChain, archs []string) {
	p.knownArchs = slices.Insert(p.knownArchs, 0, deviceArchs{device, archs})
}

// readArchs mirrors Driver::getOffloadArchs.
func (p *planner) readArchs(device toolchain.ToolChain) []string {
	if !p.Has(release.XarchForAll) {
		return p.readHashedArchs(device)
	}
	p.checkOffloadWithArch()
	archs, valid := p.namedArchs(device, false)
	if !valid {
		return nil
	}
	if len(archs) == 0 {
		archs = slices.Compact(slices.Sorted(slices.Values(p.defaultArchs(device))))
	}
	p.DriverArgs.Claim(opt.OffloadArchEQ, opt.NoOffloadArchEQ)
	return archs
}

// namedArchs returns, sorted, what the options name for a device. A trial passes over
// the other vendor's names.
func (p *planner) namedArchs(device toolchain.ToolChain, trial bool) (archs []string, valid bool) {
	triple := device.Common().Triple
	canonical := func(name string) string {
		if trial && p.vendorTriple(name) != triple.String() {
			return ""
		}
		return p.canonicalArch(triple, name)
	}
	for a := range p.ArgsFor(device, "", p.Offload).Each(opt.OffloadArchEQ, opt.NoOffloadArchEQ) {
		for _, value := range archValues(a) {
			names := []string{value}
			switch adds := a.Is(opt.OffloadArchEQ); {
			case !adds && value == "all":
				archs = nil
				continue
			case !adds:
				value = canonical(value)
				archs = slices.DeleteFunc(archs, func(arch string) bool { return arch == value })
				continue
			case value == "native":
				names = p.detect(device, trial)
			}
			for _, name := range names {
				if name = canonical(name); name == "" && !trial {
					return nil, false
				} else if i, found := slices.BinarySearch(archs, name); !found && name != "" {
					archs = slices.Insert(archs, i, name)
				}
			}
		}
	}
	p.checkConflicts(triple, archs)
	return archs, true
}

// checkConflicts reports target IDs that cannot stand together, and whether there are none.
func (p *planner) checkConflicts(triple toolchain.Triple, sorted []string) bool {
	first, second, found := gpu.Conflict(sorted)
	if !found || triple.Arch != toolchain.AMDGCN {
		return true
	}
	p.Report(msg.BadArchCombination, first, second)
	return false
}

func (p *planner) reportBadTargetID(name string) {
	p.Report(msg.BadTargetID, name)
	p.unreadable = p.unreadable || !p.Has(release.TargetsForAll)
}

// detect asks the machine for a device's GPUs. It reports a failure, but not of a trial.
func (p *planner) detect(device toolchain.ToolChain, trial bool) []string {
	archs, err := device.SystemGPUs(p.DriverArgs)
	if err == nil {
		return archs
	}
	if !trial {
		p.Report(msg.UndeterminedGPU, device.Common().Triple.Arch.String(), err.Error(), "--offload-arch")
	}
	return nil
}

func (p *planner) defaultArchs(device toolchain.ToolChain) []string {
	switch {
	case p.Offload == actions.OffloadCUDA:
		return []string{gpu.DefaultCUDA(p.Release, p.UsesNewDriver(p.DriverArgs))}
	case p.Offload == actions.OffloadHIP && device.Common().Triple.IsAMDSPIRV():
		p.NotModelled("AMD's SPIR-V without --offload-arch=amdgcnspirv")
		return []string{gpu.AMDSPIRV}
	case p.Offload == actions.OffloadHIP && device.Common().Target.SPIRV:
		return []string{gpu.Generic}
	case p.Offload == actions.OffloadHIP:
		return []string{gpu.DefaultHIP(p.Release, p.UsesNewDriver(p.DriverArgs))}
	case !p.Has(release.EarlyOpenMPArch):
		return []string{""}
	}
	if a := p.ArgsFor(device, "", p.Offload).Last(opt.MarchEQ); a != nil {
		return []string{a.Value()}
	}
	if !device.Common().Triple.IsGPU() {
		return []string{""}
	}
	return p.detect(device, false)
}

// canonicalArch returns "" after reporting a name that the triple does not have.
func (p *planner) canonicalArch(triple toolchain.Triple, name string) string {
	if name == gpu.AMDSPIRV && triple.IsAMDSPIRV() {
		return name
	} else if isUnmodelledArch(name) || triple.Arch == toolchain.SPIRV64 {
		p.NotModelled("--offload-arch=" + name)
		return ""
	}
	switch triple.Arch {
	case toolchain.NVPTX64, toolchain.NVPTX:
		plain, _, _ := strings.Cut(name, ":")
		if processor := gpu.Of(p.Release).Find(plain); processor != nil && processor.Vendor == gpu.NVIDIA {
			return plain
		}
		p.Report(msg.BadGPUArch, "CUDA", name)
	case toolchain.AMDGCN:
		if id, ok := gpu.Of(p.Release).ParseTargetID(name); ok {
			return id.String()
		} else if gpu.Of(p.Release).FindAMD(name) != nil {
			p.reportBadTargetID(name)
		} else {
			p.Report(msg.BadGPUArch, "HIP", name)
		}
	default:
		if strings.Contains(name, ":") {
			p.NotModelled("the target ID " + name + " for " + triple.String())
		}
		return name
	}
	return ""
}
