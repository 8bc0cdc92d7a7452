package nvcc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// readRelocatable decides whether device code is linked, and by what.
func (t *translation) readRelocatable() {
	if u := t.last[linkTimeOpt]; u != nil {
		t.lto = &u.Flag
	}
	named, deviceC, deviceW := t.last[relocatable], t.last[deviceC], t.last[deviceW]
	switch {
	case deviceC != nil && (deviceW != nil || t.is(relocatable, "false")):
		deviceC.Mark(refused, "it contradicts -dw and -rdc=false")
	case deviceW != nil && t.is(relocatable, "true"):
		deviceW.Mark(refused, "it contradicts -rdc=true")
	case t.is(relocatable, "true"):
		t.rdc = &named.Flag
	case deviceC != nil:
		t.rdc = &deviceC.Flag
	default:
		t.rdc = t.lto
	}
	t.leavesToWrapper = t.hasCUDA && (t.phase == fatbin || t.rdc != nil && (t.phase == program || !t.hasOwnWrapper()))
}

// hasOwnWrapper holds for the releases that gdriver links for, and so takes objects in NVIDIA's format.
func (t *translation) hasOwnWrapper() bool { return release.BuiltInTools.Has(t.release.Number()) }

// addRelocatable makes objects in NVIDIA's format where it can. Like nvcc's, they hold PTX, and
// refer to their device link, which is therefore taken from an archive and cannot be forgotten.
func (t *translation) addRelocatable() {
	switch {
	case t.leavesToWrapper:
		t.add(device, cmp.Or(t.rdc, t.phaseFlag), "-fgpu-rdc", "--offload-new-driver")
	case t.rdc != nil:
		t.add(device, t.rdc, "-fgpu-rdc", "--no-offload-new-driver")
		if t.hasCUDA && t.phase <= object {
			t.rdc.Mark(approximate, "the object is in nvcc's format, which gdriver links, but clang alone only after nvcc -dlink; "+
				"for a build with nothing but clang, leave out --no-offload-new-driver")
		}
	case t.phase == library:
		t.add(device, t.phaseFlag, "--no-offload-new-driver") // which would leave the device code out
	}
	if t.rdc != nil {
		t.add(device, t.rdc, "-D__CUDACC_RDC__")
	}
	if t.lto != nil {
		t.lto.Mark(approximate, "the device code is compiled and linked as with -rdc=true, without optimising across sources")
	}
	if u := t.last[resourceUsage]; u != nil && t.rdc == nil {
		t.add(device, &u.Flag, "-Xcuda-ptxas", "-v")
	} else if u != nil {
		t.add(beforeInputs, &u.Flag, "-Xoffload-linker", "-v")
	}
}

// addOptimization gives the device its own level, since nvcc's -O and -g are for the host.
func (t *translation) addOptimization() {
	debug, lines := t.last[deviceDebug], t.last[lineInfo]
	if debug != nil && t.last[deviceOpt] == nil {
		t.add(device, &debug.Flag, "-Xarch_device", "-O0", "-Xarch_device", "-g", "--cuda-noopt-device-debug", "-D__CUDACC_DEBUG__")
		if lines != nil {
			t.add(device, &lines.Flag, "-Xcuda-ptxas", "--generate-line-info")
		}
	} else if t.hasCUDA {
		t.add(device, t.NewDefault("optimisation of device code"), "-Xarch_device", "-O3")
		if lines = cmp.Or(lines, debug); lines != nil {
			t.add(device, &lines.Flag, "-Xarch_device", "-gline-directives-only")
		}
	}
	isLevel := func(w equivalent.Word) bool {
		return strings.HasPrefix(w.Text, "-O") || strings.HasPrefix(w.Text, "--opt-level")
	}
	if at := slices.IndexFunc(t.words[userPtxas], isLevel); at >= 0 && t.hasCUDA {
		t.words[userPtxas][at].Flag.Mark(approximate, "clang passes a level too, and ptxas may warn that this one overrides it")
	}
}

const preciseRoots = "-nvvm-reflect-add=__CUDA_PREC_SQRT=1"

// takesPreciseRoots are the releases that have that option.
var takesPreciseRoots = release.Range{First: 21}

// addPrecision lets each switch override what -use_fast_math implies, whatever their order.
func (t *translation) addPrecision() {
	// asks returns the flag that gives a switch the value that fast maths has.
	asks := func(s setting, fast string) *equivalent.Flag {
		if u := cmp.Or(t.last[s], t.last[fastMath]); u != nil && (t.last[s] == nil || t.is(s, fast)) {
			return &u.Flag
		}
		return nil
	}
	if f := asks(flushToZero, "true"); f != nil {
		t.add(device, f, "-fgpu-flush-denormals-to-zero")
	}
	if f := asks(preciseDivision, "false"); f != nil && t.last[fastMath] != nil {
		t.add(device, f, "-mllvm", "-nvptx-prec-divf32=0")
	} else if f != nil {
		t.add(device, f, "-mllvm", "-nvptx-prec-divf32=1")
	}
	if asks(preciseRoot, "false") != nil || !t.hasCUDA {
		return
	}
	if f := t.flagOr(preciseRoot, "precise square root"); takesPreciseRoots.Has(t.release.Number()) {
		t.add(device, f, "-mllvm", preciseRoots)
	} else {
		f.Mark(approximate, "before clang 21, sqrtf is only approximated; __fsqrt_rn is precise")
	}
}
