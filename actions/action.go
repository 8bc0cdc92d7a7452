// Package actions owns file types, phases and the action graph: what has to happen
// to each input, before any tool is chosen. It must not import toolchains or jobs.
package actions

import (
	"slices"

	"github.com/gdriver/gdriver/options"
)

// Kind is what an action does.
type Kind uint8

// The kinds. Input and Offload only shape the graph; the others become jobs.
const (
	Input Kind = iota
	Offload
	Preprocess
	Precompile
	Analyze
	Compile
	Backend
	Assemble
	Link
	VerifyPCH
	Bundle
	Unbundle
	Package
	LinkerWrapper
	StaticLib
)

func (k Kind) String() string {
	return [...]string{
		"input", "offload", "preprocessor", "precompiler", "analyzer", "compiler", "backend", "assembler", "linker",
		"verify-pch", "clang-offload-bundler", "clang-offload-unbundler", "llvm-offload-binary", "clang-linker-wrapper",
		"static-lib-linker",
	}[k]
}

// OffloadKind is a programming model. A compilation has at most one.
type OffloadKind uint8

// The programming models.
const (
	NoOffload OffloadKind = iota
	OffloadCUDA
	OffloadHIP
	OffloadOpenMP
)

// String returns the name used in file names and bundles.
func (k OffloadKind) String() string { return [...]string{"host", "cuda", "hip", "openmp"}[k] }

// Target stands for a toolchain. Targets are compared by address.
type Target struct {
	Triple string // normalised
	AMDGPU bool
	// SPIRV holds for any vendor's, and AMDSPIRV for AMD's.
	SPIRV, AMDSPIRV bool
}

// Arch is a GPU architecture. Clang tells none from one with an empty name, and
// -ccc-print-phases shows the difference.
type Arch struct {
	Name  string
	Bound bool
}

// Dependence is an action together with the device that it is for.
type Dependence struct {
	Action *Action
	Target *Target
	Arch   Arch
}

// Action is a node of the graph. An Offload action ties actions to targets: its
// inputs are the host's action, if Host is set, and then the devices'.
type Action struct {
	Kind   Kind
	Type   Type // of the output
	Inputs []*Action

	// Device is the programming model of a device action, Serves that of a host
	// action that takes part in offloading.
	Device, Serves OffloadKind
	Target         *Target // of a device action
	Arch           Arch

	Arg  *options.Arg // of an Input
	CUID string       // of an Input

	Host    *Target   // of an Offload action with a host input
	Devices []*Target // of an Offload action, one for each device input
	// Parts are what an Unbundle action extracts, the host's first. Their Action is nil.
	Parts []Dependence

	// Shared keeps the action in a job of its own, because devices read its output.
	Shared bool

	// name is what the release calls the kind, if not what clang 22 does.
	name string
}

// Model returns the programming model that the action takes part in, on either side.
func (a *Action) Model() OffloadKind { return max(a.Device, a.Serves) }

// Source returns the input that the action goes back to.
func (a *Action) Source() *Action {
	for a.Kind != Input {
		a = a.Inputs[0]
	}
	return a
}

// HostDependence returns the host input of an Offload action that has one.
func (a *Action) HostDependence() Dependence {
	return Dependence{a.Inputs[0], a.Host, a.Inputs[0].Arch}
}

// DeviceDependences returns the device inputs of an Offload action.
func (a *Action) DeviceDependences() []Dependence {
	inputs := a.Inputs[len(a.Inputs)-len(a.Devices):]
	list := make([]Dependence, len(inputs))
	for i, input := range inputs {
		list[i] = Dependence{input, a.Devices[i], input.Arch}
	}
	return list
}

func newAction(kind Kind, output Type, inputs ...*Action) *Action {
	// Most actions have one input, which then shares their allocation.
	node := &struct {
		Action
		room [1]*Action
	}{Action: Action{Kind: kind, Type: output}}
	node.Inputs = append(node.room[:0], inputs...)
	return &node.Action
}

// forDevices makes an Offload action that has no host input.
func forDevices(model OffloadKind, output Type, devices ...Dependence) *Action {
	a := newAction(Offload, output)
	a.Device = model
	if len(devices) == 1 {
		a.Arch = devices[0].Arch
	}
	a.addDevices(model, devices)
	return a
}

// forOneDevice keeps an action's architecture from being overwritten by the action
// that consumes it.
func forOneDevice(model OffloadKind, device Dependence) *Action {
	return forDevices(model, device.Action.Type, device)
}

// joined makes an Offload action in which one side needs the other's output.
func joined(model OffloadKind, host Dependence, devices ...Dependence) *Action {
	a := &Action{Kind: Offload, Type: host.Action.Type, Inputs: []*Action{host.Action}, Host: host.Target, Serves: model, Arch: host.Arch}
	host.Action.markHost(model, host.Arch)
	a.addDevices(model, devices)
	if len(devices) == 1 {
		a.Target = devices[0].Target
	}
	return a
}

func (a *Action) addDevices(model OffloadKind, devices []Dependence) {
	a.Inputs, a.Devices = slices.Grow(a.Inputs, len(devices)), slices.Grow(a.Devices, len(devices))
	for _, device := range devices {
		a.Inputs, a.Devices = append(a.Inputs, device.Action), append(a.Devices, device.Target)
		device.Action.markDevice(model, device.Target, device.Arch)
	}
}

// markDevice gives an action and what it needs to a device. An unbundling is shared
// by all sides, so it stays the host's.
func (a *Action) markDevice(model OffloadKind, target *Target, arch Arch) {
	if a.Kind == Offload || a.Kind == Unbundle {
		return
	}
	a.Device, a.Target, a.Arch = model, target, arch
	for _, input := range a.Inputs {
		input.markDevice(model, target, arch)
	}
}

func (a *Action) markHost(model OffloadKind, arch Arch) {
	if a.Kind == Offload {
		return
	}
	a.Serves, a.Arch = max(a.Serves, model), arch
	for _, input := range a.Inputs {
		input.markHost(a.Serves, arch)
	}
}
