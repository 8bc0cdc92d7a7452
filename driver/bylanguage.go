package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/denseset"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
)

// This file chooses the devices as clang did before release.TargetsForAll: CUDA and HIP each
// had their one triple, and only OpenMP could name others.

func (p *planner) selectDevicesByLanguage(sources []actions.Source) {
	languages := p.gpuLanguages(sources)
	viaLLVM := p.InputArgs.Has(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm)
	if len(languages) > 1 {
		p.Report(msg.MixedLanguages)
		return
	}
	if len(languages) == 1 && !viaLLVM && !p.selectLanguageDevice(languages[0]) {
		return
	}
	if len(languages) == 1 && p.Has(release.NewDriverCUID) {
		p.cuid, _ = p.unitNamer()
	}
	p.InputArgs.Claim(opt.FnoSycl)
	p.selectOpenMPDevices(len(languages) == 1 && viaLLVM)
	if len(p.Devices) == 0 {
		p.Offload = actions.NoOffload
	}
	switch {
	case !p.Has(release.XarchForAll):
	case p.Offload == actions.OffloadCUDA, p.Offload == actions.OffloadHIP && p.UsesNewDriver(p.InputArgs):
		p.fixArchs(p.Devices[0], p.readArchs(p.Devices[0]))
	case p.Offload == actions.OffloadHIP:
		p.ArgsFor(p.Devices[0], "", p.Offload) // which claims the device's -Xarch_ options
	}
}

// selectLanguageDevice reports whether the options allow for a device.
func (p *planner) selectLanguageDevice(language actions.OffloadKind) bool {
	target := nvidiaTriple
	if language == actions.OffloadHIP {
		if a := p.InputArgs.Last(opt.OffloadTargetsEQ); a != nil {
			p.Report(msg.UnsupportedForMode, a.Spelling, "HIP")
			return false
		}
		if target = amdTriple; p.Has(release.HIPArchsAlwaysRead) {
			p.InputArgs.Claim(opt.OffloadArchEQ)
		}
	}
	if !p.offloadOptionAllows(target) {
		return false
	}
	p.Offload = language
	device := p.deviceToolChain(toolchain.ParseTriple(target))
	if device != nil {
		p.Devices = append(p.Devices, device)
	}
	return device != nil
}

// offloadOptionAllows checks --offload=, which was meant for SPIR-V and so cannot name NVPTX.
func (p *planner) offloadOptionAllows(target string) bool {
	if !p.InputArgs.Has(opt.OffloadEQ) {
		return true
	}
	named := p.InputArgs.Values(opt.OffloadEQ)
	switch {
	case len(named) > 1:
		p.Report(msg.OneOffloadTarget)
	case len(named) == 0:
		p.Report(msg.BadOffloadTarget, "")
	case named[0] == amdTriple && target == amdTriple:
		return true
	case toolchain.ParseTriple(named[0]).Arch == toolchain.OtherArch, !p.models(toolchain.ParseTriple(named[0])), isAMD(toolchain.ParseTriple(named[0])) && target == amdTriple:
		p.NotModelled("--offload=" + named[0])
	default:
		p.Report(msg.BadOffloadTarget, toolchain.ParseTriple(named[0]).String())
	}
	return false
}

func (p *planner) selectOpenMPDevices(viaLLVM bool) {
	args := p.InputArgs
	if !viaLLVM && (toolchain.OpenMP(args) == nil || !args.Has(opt.OffloadTargetsEQ) && !args.Has(opt.OffloadArchEQ)) {
		if args.Has(opt.OffloadTargetsEQ) {
			p.Report(msg.TargetsNeedOpenMP)
		}
		return
	}
	if !p.checkOpenMPRuntime() {
		return
	}
	switch a := args.Last(opt.OffloadTargetsEQ); {
	case a != nil && len(a.Values) == 0:
		p.Report(msg.EmptyJoined, a.String())
	case a != nil && p.Offload != actions.NoOffload:
		p.NotModelled("offloading with both " + p.Offload.String() + " and openmp")
	case a != nil:
		p.Offload = actions.OffloadOpenMP
		p.addDevices(slices.Sorted(slices.Values(a.Values)))
	case p.Offload == actions.NoOffload && args.Has(opt.OffloadArchEQ):
		p.Offload = actions.OffloadOpenMP
		if p.Has(release.XarchForAll) {
			p.tryEachVendor()
		} else {
			p.sortArchsByVendor()
		}
	}
}

// tryEachVendor keeps the GPU toolchains that have any of the architectures.
func (p *planner) tryEachVendor() {
	for _, arch := range p.InputArgs.Values(opt.OffloadArchEQ) {
		if arch != "native" && p.vendorTriple(arch) == "" {
			p.Report(msg.CannotDeduceTriple, arch)
			return
		}
	}
	for _, target := range [...]string{amdTriple, nvidiaTriple} {
		device := p.deviceToolChain(toolchain.ParseTriple(target))
		if device == nil {
			return
		}
		if archs, _ := p.namedArchs(device, true); len(archs) > 0 {
			p.Devices = append(p.Devices, device)
			p.fixArchs(device, archs)
		}
		p.DriverArgs.Claim(opt.OffloadArchEQ, opt.NoOffloadArchEQ)
	}
	if len(p.Devices) == 0 {
		p.Report(msg.CannotDeduceTriple, "native")
	}
}

// sortArchsByVendor gathers the architectures as both GPU toolchains read them, and hands
// each to its own.
func (p *planner) sortArchsByVendor() {
	if a := p.InputArgs.Peek(opt.OffloadEQ); a != nil {
		p.NotModelled(a.String() + " for OpenMP")
	}
	noTriple := msg.CannotDeduceTriple
	if !p.Has(release.NoTripleWithoutStop) {
		noTriple.Format += "."
	}
	var all denseset.Set
	for _, target := range [...]string{nvidiaTriple, amdTriple} {
		trial := p.deviceToolChain(toolchain.ParseTriple(target))
		if trial == nil {
			return
		}
		archs, _ := p.hashArchs(trial, true)
		for _, arch := range archs.All() {
			all.Add(arch)
		}
	}
	own := map[string]*denseset.Set{amdTriple: {}, nvidiaTriple: {}}
	for _, arch := range all.All() {
		target := p.vendorTriple(arch)
		if target == "" {
			p.Report(noTriple, arch)
			return
		}
		own[target].Add(arch)
	}
	for _, target := range [...]string{amdTriple, nvidiaTriple} {
		if archs := p.inCompileOrder(own[target]); len(archs) > 0 {
			device := p.deviceToolChain(toolchain.ParseTriple(target)) // anew, so mistakes are reported twice
			p.Devices = append(p.Devices, device)
			p.fixArchs(device, archs)
		}
	}
	if len(p.Devices) == 0 {
		p.Report(noTriple, "native")
	}
}

// vendorTriple returns the triple that has a processor, whatever features follow it, or "".
func (p *planner) vendorTriple(arch string) string {
	switch processor := gpu.Of(p.Release).Find(gpu.ProcessorName(arch)); {
	case isUnmodelledArch(arch):
		p.NotModelled("--offload-arch=" + arch)
	case processor != nil && processor.Vendor == gpu.NVIDIA:
		return nvidiaTriple
	case gpu.Of(p.Release).FindAMD(arch) != nil:
		return amdTriple
	}
	return ""
}
