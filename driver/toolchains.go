package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/gnu"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/msvc"
	"github.com/gdriver/gdriver/toolchain/spirv"
)

func isNVIDIA(t toolchain.Triple) bool { return t.IsNVPTX() && t.OS == "cuda" }
func isAMD(t toolchain.Triple) bool    { return t.Arch == toolchain.AMDGCN && t.OS == "amdhsa" }

// knowsGPUEnvironment reports whether the last part of a GPU's triple is modelled. Clang
// takes a name that it does not know for a bad version.
func (p *planner) knowsGPUEnvironment(env string) bool {
	return env == "" || env == "unknown" || env == "llvm" || env == "opencl" && openCLEnvironment.Has(p.Release.Number())
}

// hostToolChain returns the toolchain of --target, or nil if that is not modelled.
func (p *planner) hostToolChain() toolchain.ToolChain {
	triple := p.variantOf(toolchain.ParseTriple(p.TargetTriple).Normalize())
	switch {
	case !p.models(triple):
	case triple.IsMSVC() && (triple.Arch == toolchain.X8664 || triple.Arch == toolchain.AArch64):
		return msvc.NewToolChain(p.Context, triple)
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

// models is false for a target that is not modelled in this release.
func (p *planner) models(triple toolchain.Triple) bool {
	return laterTargets.Has(p.Release.Number()) || !triple.IsMSVC() && !triple.Is32Bit() && triple.Arch != toolchain.SPIRV64
}

// variantOf applies the options that change the triple's processor.
func (p *planner) variantOf(triple toolchain.Triple) toolchain.Triple {
	args := p.InputArgs
	switch a := args.Peek(opt.MlittleEndian, opt.MbigEndian); {
	case a.Is(opt.MlittleEndian):
		args.Claim(opt.MlittleEndian, opt.MbigEndian)
	case a != nil && (triple.Arch == toolchain.AArch64 || triple.Arch == toolchain.PPC64LE):
		p.NotModelled(a.String())
	}
	variant := withWidth(triple, args)
	if a := args.Last(widths...); a != nil && (!a.Is(opt.M32, opt.M64) || variant.Is32Bit() != a.Is(opt.M32) || !p.models(variant)) {
		p.NotModelled(a.String())
		return triple
	}
	return variant
}

var widths = []opt.ID{opt.M64, opt.Mx32, opt.M32, opt.M16, opt.Maix32, opt.Maix64}

// withWidth applies -m32 and -m64.
func withWidth(triple toolchain.Triple, args *options.Args) toolchain.Triple {
	if a := args.Peek(widths...); a.Is(opt.M32, opt.M64) && triple.Is32Bit() != a.Is(opt.M32) {
		return triple.Twin()
	}
	return triple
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
	switch {
	case host.Common().Triple.IsGPU(), !p.models(triple):
	case isNVIDIA(triple) && p.Offload != actions.OffloadHIP:
		if p.Offload == actions.OffloadCUDA {
			cuda.Find(p.Context).WarnIfUnsupported(p.Log)
		}
		return cuda.NewToolChain(p.Context, triple, host, cuda.Find(p.Context))
	case (isAMD(triple) || triple.IsAMDSPIRV() && triple.OS == "amdhsa") && p.Offload == actions.OffloadHIP:
		return hip.NewToolChain(p.Context, triple, host)
	case isAMD(triple) && forOpenMP:
		return hip.NewOpenMP(p.Context, triple, host)
	case triple.Arch == toolchain.SPIRV64 && triple.OS == "" && p.Offload == actions.OffloadHIP:
		return spirv.NewHIP(p.Context, triple, host)
	case !forOpenMP:
	case triple.Arch == toolchain.SPIRV64 && (triple.OS == "" || triple.OS == "unknown" && p.InputArgs.Peek(opt.XopenmpTargetEQ) == nil) && !triple.IsAMDSPIRV():
		return spirv.NewOpenMP(p.Context, triple)
	case triple.String() == host.Common().Triple.String():
		return host
	case triple.IsLinuxHost():
		return gnu.NewLinux(p.Context, triple)
	case triple.IsCPU() && (triple.OS == "" || triple.OS == "gnu" || triple.OS == "unknown"):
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

// toolChainFor is toolChainOf for one architecture. The old driver may file AMD's SPIR-V under
// AMDGCN, whose toolchain then makes the jobs that the other would.
func (p *planner) toolChainFor(d actions.Dependence) toolchain.ToolChain {
	for _, device := range p.Devices {
		if d.Arch.Name == gpu.AMDSPIRV && d.Target.AMDGPU && device.Common().Target.AMDSPIRV {
			return device
		}
	}
	return p.toolChainOf(d.Target)
}
