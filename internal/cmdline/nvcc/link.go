package nvcc

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

const staticRuntime = "-lcudart_static -ldl -lrt -pthread"

// addLink adds the libraries that nvcc links unasked, and its way of searching them.
func (t *translation) addLink() {
	switch t.phase { //nolint:exhaustive // the others link nothing
	case library, fatbin:
		clear(t.words[userLinker : runtime+1])
		t.words[beforeInputs] = slices.DeleteFunc(t.words[beforeInputs], func(w equivalent.Word) bool { return t.phase == library || w.Text == "-shared" })
	case deviceLink:
		t.addDeviceLink()
	case program:
		t.addProgramLink()
	}
}

// addDeviceLink takes every member of the user's archives, as nvlink does.
func (t *translation) addDeviceLink() {
	t.words[userLinker] = nil
	t.words[libraries] = slices.DeleteFunc(t.words[libraries], func(w equivalent.Word) bool { return strings.HasPrefix(w.Text, "-lcuda") })
	t.add(beforeInputs, t.phaseFlag, "-Wl,--whole-archive")
	t.add(libraries, t.phaseFlag, "-Wl,--no-whole-archive")
	t.addDeviceRuntime()
}

func (t *translation) addProgramLink() {
	if t.linksDevice {
		t.add(general, t.NewDefault("device link"), "--offload-link")
	}
	if !t.is(runtimeLibrary, "none") {
		t.addDeviceRuntime()
	}
	if t.is(runtimeLibrary, "shared") {
		t.add(runtime, &t.last[runtimeLibrary].Flag, "-lcudart")
	} else if !t.is(runtimeLibrary, "none") {
		t.add(runtime, t.flagOr(runtimeLibrary, "static runtime"), strings.Fields(staticRuntime)...)
	}
	// nvcc puts the libraries after the objects, and lets all of them use each other.
	group := t.NewDefault("group of libraries")
	t.add(beforeInputs, group, "-Wl,--start-group")
	t.add(runtime, group, "-Wl,--end-group")
}

func (t *translation) addDeviceRuntime() {
	if !t.is(deviceRuntime, "none") {
		t.add(runtime, t.flagOr(deviceRuntime, "device runtime"), "-lcudadevrt")
	}
}

// needsDeviceLink holds if any input may have device code that is not linked yet.
func (t *translation) needsDeviceLink() bool {
	if t.phase != program {
		return t.phase == deviceLink || t.phase == fatbin
	}
	return t.leavesToWrapper || (t.hasObjects || t.words[libraries] != nil) && t.last[noDeviceLink] == nil
}
