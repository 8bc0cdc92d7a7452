package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/gnu"
	"github.com/gdriver/gdriver/toolchain/hip"
)

func isNVIDIA(t toolchain.Triple) bool { return t.Arch == toolchain.NVPTX64 && t.OS == "cuda" }
func isAMD(t toolchain.Triple) bool    { return t.Arch == toolchain.AMDGCN && t.OS == "amdhsa" }

// knowsGPUEnvironment reports whether the last part of a GPU's triple is modelled. Clang
// takes a name that it does not know for a bad version.
func (p *planner) knowsGPUEnvironment(env string) bool {
	return env == "" || env == "unknown" || env == "llvm" || env == "opencl" && openCLEnvironment.Has(p.Release.Number())
}

// hostToolChain returns the toolchain of --target, or nil if that is not modelled.
func (p *planner) hostToolChain() toolchain.ToolChain {
	triple := toolchain.ParseTriple(p.TargetTriple).Normalize()
	p.refuseOtherVariants(triple)
	switch {
	case triple.IsLinuxHost():
		return gnu.NewLinux(p.Context, triple)
	case !p.knowsGPUEnvironment(triple.Env):
	case isNVIDIA(triple):
		return cuda.NewToolChain(p.Context, triple, nil, cuda.Find(p.Context))
	case isAMD(triple):
		return hip.NewStandalone(p.Context, triple, slices.ContainsFunc(p.InputArgs.All(), needsROCmLibraries))
	}
	p.NotModelled("the target " + p.TargetTriple)
	return nil
}

// refuseOtherVariants covers the options that change the triple's processor.
func (p *planner) refuseOtherVariants(triple toolchain.Triple) {
	args := p.InputArgs
	switch a := args.Peek(opt.MlittleEndian, opt.MbigEndian); {
	case a.Is(opt.MlittleEndian):
		args.Claim(opt.MlittleEndian, opt.MbigEndian)
	case a != nil && (triple.Arch == toolchain.AArch64 || triple.Arch == toolchain.PPC64LE):
		p.NotModelled(a.String())
	}
	if a := args.Last(opt.M64, opt.Mx32, opt.M32, opt.M16, opt.Maix32, opt.Maix64); a != nil && !a.Is(opt.M64) {
		p.NotModelled(a.String())
	}
}

// needsROCmLibraries holds for an argument that makes an input OpenCL or IR.
func needsROCmLibraries(a *options.Arg) bool {
	var t actions.Type
	if a.Is(opt.X) {
		t = actions.TypeForName(a.Value())
	} else if ext := rawpath.Ext(a.Value()); a.Is(opt.INPUT) && ext != "" {
		t = actions.TypeForExtension(ext[1:])
	}
	return t.IsOpenCL() || t.IsIR()
}

// deviceToolChain returns the toolchain of an offload target, or nil if that is not modelled.
func (p *planner) deviceToolChain(triple toolchain.Triple) toolchain.ToolChain {
	host := p.Host
	forOpenMP := p.Offload == actions.OffloadOpenMP
	isCPU := triple.Arch >= toolchain.X8664 && triple.Arch <= toolchain.PPC64LE
	switch {
	case host.Common().Triple.IsGPU():
	case isNVIDIA(triple) && p.Offload != actions.OffloadHIP:
		if p.Offload == actions.OffloadCUDA {
			cuda.Find(p.Context).WarnIfUnsupported(p.Log)
		}
		return cuda.NewToolChain(p.Context, triple, host, cuda.Find(p.Context))
	case isAMD(triple) && p.Offload == actions.OffloadHIP:
		return hip.NewToolChain(p.Context, triple, host)
	case isAMD(triple) && forOpenMP:
		return hip.NewOpenMP(p.Context, triple, host)
	case !forOpenMP:
	case triple.String() == host.Common().Triple.String():
		return host
	case triple.IsLinuxHost():
		return gnu.NewLinux(p.Context, triple)
	case isCPU && (triple.OS == "" || triple.OS == "gnu" || triple.OS == "unknown"):
		// The triple is read by position, so aarch64-linux-gnu has no system.
		return gnu.NewELF(p.Context, triple)
	}
	p.NotModelled("offloading " + p.Offload.String() + " from " + p.TargetTriple + " to " + triple.String())
	return nil
}

// toolChainOf returns the toolchain that the graph knows as target.
func (p *planner) toolChainOf(target *actions.Target) toolchain.ToolChain {
	for _, device := range p.Devices {
		if device.Common().Target == target {
			return device
		}
	}
	return p.Host
}
