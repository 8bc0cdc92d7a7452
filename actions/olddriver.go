package actions

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// oldDriver moves the devices through the phases in step with the host, and has the
// driver itself link device code. Without CUDA or HIP it adds nothing.
type oldDriver struct {
	*Request
	archs []string
	// targets has the device of each architecture, where they differ.
	targets map[string]*Target

	rdc, objectsOnly, textual bool
	bundleChoice              *options.Arg // --[no-]gpu-bundle-output

	source Type
	// active outlives a source: an object file that follows a HIP source counts as HIP's.
	active bool
	// used says whether the current source involves the devices, anyUsed whether any did.
	used, anyUsed bool
	devices       []*Action // the current source's newest action for each architecture
	container     *Action   // their bundle, when it is a result
	linkInputs    [][]*Action
}

func newOldDriver(r *Request) *oldDriver {
	d := &oldDriver{Request: r, rdc: r.relocatable(), objectsOnly: r.emitsRelocatableHIP(), targets: map[string]*Target{}}
	d.bundleChoice = r.Args.Last(opt.GpuBundleOutput, opt.NoGpuBundleOutput)
	for _, target := range r.Devices {
		for _, arch := range r.Archs(target) {
			d.archs, d.targets[arch] = append(d.archs, arch), target
		}
	}
	if slices.Sort(d.archs); len(d.archs) > 1 && r.has(release.ArchsByGeneration) {
		slices.SortStableFunc(d.archs, gpu.CompareAge)
	}
	if d.archs = slices.Compact(d.archs); r.has(release.DeviceOfEachArch) {
		slices.SortStableFunc(d.archs, func(a, b string) int {
			return slices.Index(r.Devices, d.targets[a]) - slices.Index(r.Devices, d.targets[b])
		})
	}
	if len(r.Devices) > 0 {
		d.textual = r.Args.Has(opt.EmitLlvm, opt.S)
	}
	return d
}

func (d *oldDriver) on(i int, a *Action) Dependence {
	return Dependence{a, d.device(i), Arch{d.archs[i], true}}
}

// device is the first for every architecture, until clang keeps track of whose each is.
func (d *oldDriver) device(i int) *Target {
	if d.has(release.DeviceOfEachArch) {
		return d.targets[d.archs[i]]
	}
	return d.Devices[0]
}

// pinned wraps each architecture's action so that it keeps its architecture.
func (d *oldDriver) pinned(list []*Action) []*Action {
	wrapped := make([]*Action, len(list))
	for i, a := range list {
		wrapped[i] = forOneDevice(d.Model, d.on(i, a))
	}
	return wrapped
}

func (d *oldDriver) start(input *Action) *Action {
	d.source, d.used = input.Type, false
	if len(d.Devices) == 0 {
		return input
	}
	if d.Model == OffloadHIP && input.Arg.ID == opt.INPUT && !input.Type.IsSource() {
		return d.unbundle(input)
	}
	d.active = input.Type == CUDA || input.Type == HIP
	d.used = d.active
	if d.active && !d.HostOnly {
		deviceType := CUDADevice
		if input.Type == HIP {
			deviceType = HIPDevice
		}
		for range d.archs {
			d.devices = append(d.devices, &Action{Kind: Input, Type: deviceType, Arg: input.Arg, CUID: input.CUID})
		}
	}
	return input
}

// unbundle splits a file that may be a bundle. Archives are dealt with by the linker
// tool, and shared libraries hold no relocatable device code.
func (d *oldDriver) unbundle(input *Action) *Action {
	ext := strings.TrimPrefix(rawpath.Ext(input.Arg.Value()), ".")
	if input.Type == Object && (!d.rdc || TypeForExtension(ext) != Object || ext == "lib") {
		return input
	}
	split := newAction(Unbundle, input.Type, input)
	split.Parts = []Dependence{{Target: d.Host}}
	d.devices, d.active, d.used = nil, true, true
	for i := range d.archs {
		split.Parts, d.devices = append(split.Parts, d.on(i, nil)), append(d.devices, split)
	}
	return split
}

func (d *oldDriver) afterPhase(host *Action) *Action { return host }

func (d *oldDriver) beforePhase(host *Action, phase, last Phase) *Action {
	d.used = d.used || d.active
	var embedded *Action
	dropHost := false
	switch {
	case !d.active || len(d.devices) == 0:
	case d.Model == OffloadCUDA:
		embedded, dropHost = d.advanceCUDA(phase, last)
	default:
		embedded, dropHost = d.advanceHIP(phase, last)
	}
	switch {
	case dropHost:
		return nil
	case embedded != nil:
		return joined(d.Model, Dependence{Action: host, Target: d.Host}, Dependence{Action: embedded, Target: d.Devices[0]})
	case phase == PhaseLink && d.used:
		host.markHost(d.Model, Arch{})
	}
	return host
}

func (d *oldDriver) stepDevices(phase Phase) {
	for i, a := range d.devices {
		// To ask about LTO claims its option, which is unused in a mere preprocessing of CUDA.
		asksLTO := phase != PhasePreprocess || d.Model != OffloadCUDA
		d.devices[i] = d.stepWithLTO(phase, a, d.device(i), asksLTO && d.usesLTO(d.device(i)))
	}
}

// advanceCUDA makes the fatbin when the host reaches its backend, which embeds it.
func (d *oldDriver) advanceCUDA(phase, last Phase) (embedded *Action, dropHost bool) {
	if !d.DeviceOnly && phase != PhaseBackend {
		if phase < PhaseBackend {
			d.stepDevices(phase)
		}
		return nil, false
	}
	for _, later := range d.source.phases(min(last, PhaseAssemble)) {
		if later >= phase {
			d.stepDevices(later)
		}
	}
	if d.DeviceOnly || d.devices[0].Kind != Assemble {
		return nil, d.DeviceOnly
	}
	var parts []*Action
	for i, cubin := range d.devices {
		parts = append(parts, forOneDevice(d.Model, d.on(i, cubin)), forOneDevice(d.Model, d.on(i, cubin.Inputs[0])))
	}
	d.devices = nil
	return newAction(Link, CUDAFatbin, parts...), false
}

func (d *oldDriver) advanceHIP(phase, last Phase) (embedded *Action, dropHost bool) {
	switch {
	case phase == PhaseBackend && !d.rdc && !d.textual && !d.objectsOnly:
		return d.linkWholeHIP(), d.DeviceOnly
	case phase == PhaseLink && d.objectsOnly:
		return nil, false
	case phase == PhaseLink:
		if d.linkInputs == nil {
			d.linkInputs = make([][]*Action, len(d.devices))
		}
		for i, a := range d.devices {
			d.linkInputs[i] = append(d.linkInputs[i], a)
		}
		d.devices = nil
		return nil, d.DeviceOnly
	}
	d.stepDevices(phase)
	if d.DeviceOnly && phase == last && d.bundleChoice.Is(opt.GpuBundleOutput) && !d.objectsOnly {
		d.container, d.devices = bundle(d.pinned(d.devices)), nil
	}
	return nil, d.DeviceOnly && (phase == last || d.objectsOnly && phase == PhaseAssemble)
}

func bundle(parts []*Action) *Action { return newAction(Bundle, parts[len(parts)-1].Type, parts...) }

// keepsImagesApart reports whether device-only code objects stay files of their own.
func (d *oldDriver) keepsImagesApart() bool {
	return d.DeviceOnly && d.bundleChoice.Is(opt.NoGpuBundleOutput)
}

// linkWholeHIP makes a code object for each architecture, and returns the fatbin to embed.
func (d *oldDriver) linkWholeHIP() *Action {
	for i, a := range d.devices {
		// Only LTO that the user asked for counts, not the toolchain's default.
		switch device := d.device(i); {
		case d.usesLTO(device) && (!d.has(release.ToolChainLTO) || d.Args.Has(opt.FoffloadLtoEQ)):
		case d.targets[d.archs[i]].SPIRV:
			a = newAction(Backend, LLVMBC, a) // the link makes the SPIR-V
		default:
			a = d.stepWithLTO(PhaseAssemble, d.stepWithLTO(PhaseBackend, a, device, false), device, false)
		}
		d.devices[i] = newAction(Link, Image, a)
	}
	if d.devices = d.pinned(d.devices); d.keepsImagesApart() {
		return nil
	}
	fatbin := newAction(Link, HIPFatbin, d.devices...)
	if d.devices = nil; d.DeviceOnly {
		d.container = fatbin
		return nil
	}
	return fatbin
}

func (d *oldDriver) finish(host *Action) []*Action {
	results := d.pinned(d.devices)
	if d.container != nil {
		results = []*Action{forOneDevice(d.Model, Dependence{d.container, d.Devices[0], Arch{Bound: !d.has(release.UnboundContainer)}})}
	}
	d.devices, d.container, d.anyUsed = nil, nil, d.anyUsed || d.used
	if host == nil {
		return results
	}
	apart := d.bundleChoice.Is(opt.NoGpuBundleOutput) && d.has(release.UnbundledHost)
	if d.Model == OffloadHIP && len(results) > 0 && host.Type != Nothing && !apart {
		host, results = bundle(append(results, host)), nil
	}
	if d.used {
		host.markHost(d.Model, Arch{})
	}
	return append([]*Action{host}, results...)
}

func (d *oldDriver) link(inputs []*Action) []*Action {
	linked := d.linkRelocatableHIP()
	if len(inputs) == 0 {
		return linked
	}
	if len(linked) > 0 {
		inputs = append(inputs, linked[len(linked)-1])
	}
	link := d.hostLink(inputs, false)
	if link.Serves = NoOffload; d.anyUsed {
		link.Serves = d.Model
	}
	return []*Action{link}
}

// linkRelocatableHIP links each architecture across all sources, and packs the
// results into a host object.
func (d *oldDriver) linkRelocatableHIP() []*Action {
	if len(d.linkInputs) == 0 {
		return nil
	}
	output, packed := Image, Object
	if d.Args.Has(opt.EmitLlvm) {
		output = LLVMBC
	}
	if d.DeviceOnly {
		packed = HIPFatbin
	}
	images := make([]*Action, len(d.linkInputs))
	for i, inputs := range d.linkInputs {
		images[i] = newAction(Link, output, inputs...)
	}
	if images = d.pinned(images); output == LLVMBC || d.keepsImagesApart() {
		return images
	}
	return []*Action{forOneDevice(d.Model, Dependence{Action: newAction(Link, packed, images...), Target: d.Devices[0]})}
}
