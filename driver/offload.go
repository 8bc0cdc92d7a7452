package driver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

const (
	nvidiaTriple = "nvptx64-nvidia-cuda"
	amdTriple    = "amdgcn-amd-amdhsa"
)

// selectDevices mirrors Driver::CreateOffloadingDeviceToolChains.
func (p *planner) selectDevices(sources []actions.Source) {
	if !p.Has(release.TargetsForAll) {
		p.selectDevicesByLanguage(sources)
		return
	}
	models := p.programmingModels(sources)
	if len(models) > 1 {
		p.Report(msg.MixedOffload, strings.ToUpper(models[0].String()), strings.ToUpper(models[1].String()))
		if p.Host.Common().Triple.IsMSVC() {
			p.NotModelled("several offloading models for Windows")
		}
		return
	}
	if len(models) == 1 {
		p.Offload = models[0]
	}
	if p.Offload == actions.OffloadCUDA || p.Offload == actions.OffloadHIP {
		p.cuid, _ = p.unitNamer()
	}
	var targets []string
	if a := p.InputArgs.Last(opt.OffloadTargetsEQ); a != nil {
		if targets = p.InputArgs.Values(opt.OffloadTargetsEQ); len(targets) == 0 {
			p.Report(msg.EmptyJoined, a.String())
		}
	} else if p.Offload != actions.NoOffload {
		targets = p.inferTargets()
	}
	p.sortTargets(targets)
	if p.Offload != actions.NoOffload {
		p.addDevices(targets)
	}
	if len(p.Devices) == 0 {
		p.Offload = actions.NoOffload
	}
}

func (p *planner) sortTargets(targets []string) {
	if !p.Has(release.NormalTargets) {
		slices.Sort(targets)
		return
	}
	for i, target := range targets {
		targets[i] = toolchain.OpenMPTriple(target).String()
	}
	families := []toolchain.Arch{
		toolchain.UnknownArch, toolchain.AArch64, toolchain.PPC64LE, toolchain.AMDGCN, toolchain.X86, toolchain.X8664, toolchain.NVPTX, toolchain.NVPTX64, toolchain.SPIRV64,
	}
	rank := func(target string) int { return slices.Index(families, toolchain.ParseTriple(target).Arch) }
	vendorRank := func(name string) int {
		return slices.Index([]string{"", "apple", "pc", "scei", "fsl", "ibm"}, toolchain.ParseTriple(name).Normalize().KnownVendor())
	}
	slices.SortFunc(targets, func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), vendorRank(a)-vendorRank(b), strings.Compare(a, b))
	})
}

func (p *planner) gpuLanguages(sources []actions.Source) []actions.OffloadKind {
	args := p.InputArgs
	var models []actions.OffloadKind
	if slices.ContainsFunc(sources, func(s actions.Source) bool { return s.Type.IsCUDA() }) {
		models = append(models, actions.OffloadCUDA)
	}
	if slices.ContainsFunc(sources, func(s actions.Source) bool { return s.Type.IsHIP() }) || args.Has(opt.HipLink) || args.Has(opt.Hipstdpar) {
		models = append(models, actions.OffloadHIP)
	}
	return models
}

func (p *planner) programmingModels(sources []actions.Source) []actions.OffloadKind {
	args, models := p.InputArgs, p.gpuLanguages(sources)
	args.Claim(opt.FnoSycl)
	// Clang asks only whether either option is there, so the negative one turns it on too.
	if args.Has(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm) {
		return []actions.OffloadKind{actions.OffloadOpenMP}
	}
	if toolchain.OpenMP(args) != nil && (args.Has(opt.OffloadTargetsEQ) || args.Has(opt.OffloadArchEQ) && models == nil) {
		models = append(models, actions.OffloadOpenMP)
	}
	return models
}

func (p *planner) addDevices(targets []string) {
	spelledFirst := map[string]string{}
	for _, target := range targets {
		triple := toolchain.ParseTriple(target)
		if p.Offload == actions.OffloadOpenMP {
			if !p.checkOpenMPRuntime() {
				return
			}
			triple = toolchain.OpenMPTriple(target)
		}
		normal := triple.Normalize().String()
		switch first, seen := spelledFirst[normal]; {
		case seen:
			p.Report(msg.DuplicateTarget, target, first)
		case triple.Arch != toolchain.UnknownArch:
			spelledFirst[normal] = target
			p.addDevice(triple)
		case p.Has(release.TargetsForAll):
			p.Report(msg.BadOffloadTarget, triple.String())
		default:
			spelledFirst[normal] = target
			p.Report(msg.BadOpenMPTarget, target)
		}
	}
}

func (p *planner) addDevice(triple toolchain.Triple) {
	device := p.deviceToolChain(triple)
	if device == nil {
		return
	}
	for a := range p.InputArgs.Each(unmodelledForSPIRV...) {
		if device.Common().Target.SPIRV {
			p.NotModelled(a.String() + " with a SPIR-V device")
		}
	}
	if len(p.Devices) > 0 && p.Offload == actions.OffloadHIP && device.Common().Target.SPIRV && !device.Common().Target.AMDSPIRV {
		p.NotModelled("offloading HIP to " + triple.String() + " beside other targets")
	}
	p.Devices = append(p.Devices, device)
	if p.Has(release.XarchForAll) && !p.Has(release.TargetsForAll) {
		p.fixArchs(device, p.readArchs(device))
	}
}

// checkOpenMPRuntime reports whether the runtime can offload, and says so if not.
func (p *planner) checkOpenMPRuntime() bool {
	runtime := p.OpenMPRuntime(p.InputArgs)
	if runtime != toolchain.Libomp && runtime != toolchain.Libiomp5 {
		p.Report(msg.TargetsNeedOpenMP)
		return false
	}
	return true
}

// inferTargets finds the triples of the architectures, and hands each architecture to
// its own toolchain through -Xarch_.
func (p *planner) inferTargets() []string {
	archs := p.requestedArchs()
	var targets []string
	for _, arch := range slices.Sorted(maps.Keys(archs)) {
		target := p.targetOf(arch)
		if target == "" {
			return nil
		}
		family, _, _ := strings.Cut(target, "-")
		p.DriverArgs.Append(claimed(options.Because(archs[arch], opt.Xarch, family, "--offload-arch="+arch)))
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	p.dropArgs(opt.OffloadArchEQ, opt.NoOffloadArchEQ)
	switch {
	case len(archs) == 0 && p.Offload == actions.OffloadCUDA:
		return []string{p.nvidiaTarget()}
	case len(archs) == 0 && p.Offload == actions.OffloadHIP:
		return []string{amdTriple}
	}
	return targets
}

// requestedArchs maps each architecture, as it was spelled, to the option that names it.
func (p *planner) requestedArchs() map[string]*options.Arg {
	archs := map[string]*options.Arg{}
	for a := range p.InputArgs.Each(opt.OffloadArchEQ, opt.NoOffloadArchEQ) {
		for _, arch := range a.Values {
			switch adds := a.Is(opt.OffloadArchEQ); {
			case adds && arch == "native":
				for _, found := range p.installedGPUs() {
					archs[found] = a
				}
			case adds:
				archs[arch] = a
			case arch == "all":
				clear(archs)
			default:
				delete(archs, arch)
			}
		}
	}
	return archs
}

func (p *planner) installedGPUs() []string {
	name := "offload-arch"
	if a := p.DriverArgs.Last(opt.OffloadArchToolEQ); a != nil {
		name = a.Value()
	}
	program, found := machine.FindProgram(p.Machine, name, p.Dir)
	if !found {
		p.Report(msg.CannotExecute, "offload-arch")
		return nil
	}
	argv := []string{program}
	switch p.Offload {
	case actions.OffloadHIP:
		argv = append(argv, "--only=amdgpu")
	case actions.OffloadCUDA:
		argv = append(argv, "--only=nvptx")
	default:
	}
	out, err := p.Machine.Run(argv)
	if err != nil {
		p.Report(msg.UndeterminedGPU, p.Offload.String(), err.Error(), "--offload-arch")
	} else if len(out) == 0 {
		p.Report(msg.UndeterminedGPU, p.Offload.String(), "No GPU detected in the system", "--offload-arch")
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// nvidiaTarget has addresses as wide as the host's, as both sides share their pointers.
func (p *planner) nvidiaTarget() string {
	if p.Host.Common().Triple.Is32Bit() {
		return "nvptx-nvidia-cuda"
	}
	return nvidiaTriple
}

// targetOf returns the triple of an architecture, or "" after reporting that it has none.
func (p *planner) targetOf(arch string) string {
	processor := gpu.Of(p.Release).Find(arch)
	if processor == nil {
		processor = gpu.Of(p.Release).FindAMD(arch)
	}
	switch {
	case arch == gpu.AMDSPIRV && p.Offload == actions.OffloadHIP:
		return "spirv64-amd-amdhsa"
	case isUnmodelledArch(arch):
		p.NotModelled("--offload-arch=" + arch)
	case processor != nil && processor.Vendor == gpu.NVIDIA && p.Offload != actions.OffloadHIP:
		return p.nvidiaTarget()
	case processor != nil && processor.Vendor == gpu.AMD && p.Offload != actions.OffloadCUDA:
		return amdTriple
	case p.Offload == actions.OffloadOpenMP:
		p.Report(msg.CannotDeduceTriple, arch)
	default:
		p.Report(msg.BadGPUArch, strings.ToUpper(p.Offload.String()), arch)
	}
	return ""
}

// isUnmodelledArch holds for the names of SPIR-V and Intel devices. Only HIP's use of the first is modelled.
func isUnmodelledArch(arch string) bool {
	return arch == gpu.AMDSPIRV || arch == gpu.Generic || arch == "graniterapids" || arch == "bmg_g21"
}
