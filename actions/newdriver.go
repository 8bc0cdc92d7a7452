package actions

import (
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// newDriver embeds device code in each host object, for the linker wrapper to link.
type newDriver struct {
	*Request
	// assembly is the current source's device assembly, if that is bundled with the host's.
	assembly []*Action
}

func (*newDriver) start(input *Action) *Action                  { return input }
func (*newDriver) beforePhase(host *Action, _, _ Phase) *Action { return host }

func (d *newDriver) finish(host *Action) []*Action {
	if host == nil {
		return nil
	}
	if d.assembly != nil {
		host, d.assembly = bundle(append(d.assembly, host)), nil
	}
	host.markHost(d.Model, Arch{})
	return []*Action{host}
}

func (d *newDriver) link(inputs []*Action) []*Action {
	if len(inputs) == 0 {
		return nil
	}
	return []*Action{d.hostLink(inputs, !d.relinksObjects())}
}

func (d *newDriver) wholeHIP() bool { return d.Model == OffloadHIP && !d.relocatable() }

// relinksObjects reports whether the wrapper links the device code of each host object into it.
func (d *newDriver) relinksObjects() bool {
	return !d.has(release.WrapperFatbin) && d.wholeHIP() && d.has(release.WrapperLinksHIP)
}

// afterPhase attaches all device work to the host's compile action, or to its
// preprocessing if that is all there is.
func (d *newDriver) afterPhase(host *Action) *Action {
	source := host.Source()
	if d.HostOnly || !source.Type.IsSource() {
		return host
	}
	objectsOnly := d.Model == OffloadHIP && d.has(release.RelocatableHIP) && d.emitsRelocatableHIP()
	if (host.Kind == Assemble || host.Kind == Backend && host.Type == LTOBC) && !d.DeviceOnly && d.relinksObjects() {
		relink := newAction(LinkerWrapper, Object, host)
		relink.markHost(d.Model, Arch{})
		return relink
	}
	if host.Kind != Compile && d.Final != PhasePreprocess {
		return host
	}
	var devices []Dependence
	if d.offloads(source.Type) {
		if devices = d.deviceActions(source, host); devices == nil {
			return host
		}
	}
	for i, device := range devices {
		output := device.Action.Type
		if d.driverLinksHIP() && !objectsOnly && (output == Object || output == LTOBC || output == LLVMBC && device.Target.AMDSPIRV && !d.skipsTranslator()) {
			devices[i].Action = newAction(Link, Image, device.Action)
		}
	}
	parts := d.parts(devices)
	switch bundles := d.bundles(parts); {
	case d.DeviceOnly && !bundles:
		return forDevices(d.Model, Nothing, devices...)
	case len(parts) == 0:
		return host
	case d.bundlesAssembly():
		d.assembly = append(d.assembly, parts...)
		return host
	}
	container := d.container(parts)
	if d.DeviceOnly {
		return forDevices(d.Model, Nothing, container)
	}
	// Where there is nothing to embed, the devices' jobs must still run.
	if host.Kind == Compile && !slices.ContainsFunc(parts, func(a *Action) bool { return a.Type == Nothing }) {
		devices = []Dependence{container}
	}
	return joined(d.Model, Dependence{Action: host, Target: d.Host}, devices...)
}

// driverLinksHIP reports whether the code objects are linked by the driver's jobs, not the wrapper's.
func (d *newDriver) driverLinksHIP() bool {
	return d.wholeHIP() && (d.DeviceOnly || !d.has(release.WrapperLinksHIP))
}

// bundles reports whether device-only outputs go into one file.
func (d *newDriver) bundles(parts []*Action) bool {
	linked := d.driverLinksHIP() && !slices.ContainsFunc(parts, func(a *Action) bool { return a.Type != Image })
	if d.has(release.BundleOnRequest) {
		a := d.Args.Last(opt.GpuBundleOutput, opt.NoGpuBundleOutput)
		return a.Is(opt.GpuBundleOutput) || linked && (a == nil || !d.has(release.BundleOptOut))
	}
	asks := d.Model == OffloadHIP && (!d.has(release.WrapperLinksHIP) || d.driverLinksHIP())
	return asks && d.has(release.BundledDeviceOnly) && d.Args.Enabled(opt.GpuBundleOutput, opt.NoGpuBundleOutput, true) && linked
}

func (d *newDriver) bundlesAssembly() bool {
	return d.wholeHIP() && !d.DeviceOnly && d.has(release.BundledAssembly) && d.Args.Has(opt.S) && !d.Args.Has(opt.EmitLlvm) &&
		!slices.ContainsFunc(d.Devices, func(t *Target) bool { return t.SPIRV })
}

// emitsRelocatableHIP reads -fhip-emit-relocatable and reports what it does not go with.
func (r *Request) emitsRelocatableHIP() bool {
	if !r.Args.Enabled(opt.FhipEmitRelocatable, opt.FnoHipEmitRelocatable, false) {
		return false
	}
	if r.relocatable() {
		r.Log.Report(msg.NotValidWith, "-fhip-emit-relocatable", "-fgpu-rdc")
	}
	if !r.DeviceOnly && r.has(release.RelocatableHIP) {
		r.Log.Report(msg.NotValidWithout, "-fhip-emit-relocatable", "--offload-device-only")
	} else if !r.DeviceOnly {
		r.Log.Report(msg.NotValidWithout, "-fhip-emit-relocatable", "--cuda-device-only")
	}
	return true
}

// offloads reports whether sources of a type have device code.
func (d *newDriver) offloads(t Type) bool {
	return d.Model == OffloadOpenMP || d.Model == OffloadCUDA && t.IsCUDA() || d.Model == OffloadHIP && t.IsHIP()
}

// deviceActions takes the source through its phases for each device and architecture.
func (d *newDriver) deviceActions(source, host *Action) []Dependence {
	var devices []Dependence
	if !d.has(release.ToolChainLTO) {
		d.Args.Claim(opt.UseSpirvBackend, opt.NoUseSpirvBackend)
	}
	for _, target := range d.Devices {
		for _, name := range d.Archs(target) {
			device := Dependence{Target: target, Arch: Arch{name, name != ""}}
			device.Action = &Action{Kind: Input, Type: source.Type, Arg: source.Arg, CUID: source.CUID}
			for _, phase := range source.Type.phases(min(d.Final, PhaseAssemble)) {
				if device.Action.Type != Nothing {
					device.Action = d.deviceStep(phase, device, host)
				}
			}
			devices = append(devices, device)
		}
	}
	return devices
}

func (d *newDriver) deviceStep(phase Phase, device Dependence, host *Action) *Action {
	device.Action.markDevice(d.Model, device.Target, device.Arch)
	device.Action = d.step(phase, device.Action, device.Target)
	if d.Model != OffloadOpenMP || device.Action.Kind != Compile || host.Kind != Compile || host.Type == Nothing {
		return device.Action
	}
	// An OpenMP device reads the host's IR to learn which declarations to emit.
	host.Shared = true
	return joined(d.Model, Dependence{host, d.Host, device.Arch}, device)
}

// parts returns what goes into the container: for whole-program CUDA the PTX too.
func (d *newDriver) parts(devices []Dependence) []*Action {
	parts := make([]*Action, len(devices))
	for i, device := range devices {
		members := append(make([]Dependence, 0, 2), device)
		if d.Model == OffloadCUDA && device.Action.Type == Object && !d.relocatable() && d.has(release.NewDriverPTX) {
			members = append(members, Dependence{device.Action.Inputs[0], device.Target, device.Arch})
		}
		parts[i] = forDevices(d.Model, device.Action.Type, members...)
	}
	return parts
}

func (d *newDriver) pack(parts []*Action) *Action {
	a := newAction(Package, Image, parts...)
	if !d.has(release.PackagerRenamed) {
		a.name = "clang-offload-packager"
	}
	return a
}

func (d *newDriver) container(parts []*Action) Dependence {
	switch {
	case d.Model == OffloadCUDA && !d.relocatable():
		return Dependence{Action: newAction(Link, CUDAFatbin, parts...), Target: d.Devices[0]}
	case d.driverLinksHIP():
		return Dependence{Action: newAction(Link, HIPFatbin, parts...), Target: d.Devices[0]}
	case d.wholeHIP() && d.has(release.WrapperFatbin):
		return Dependence{Action: newAction(LinkerWrapper, HIPFatbin, d.pack(parts)), Target: d.Devices[0]}
	default:
		return Dependence{Action: d.pack(parts), Target: d.Host}
	}
}
