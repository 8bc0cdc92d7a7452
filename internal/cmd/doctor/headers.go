package doctor

import (
	"bytes"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

// vendorHeader is a family of headers that come with a toolkit.
type vendorHeader struct {
	// start is that of their names.
	start string
	// source says where to get them.
	source string
	isCUDA bool
}

const cccl = "NVIDIA's package cuda-cccl"

// The first row that fits counts.
var vendorHeaders = [...]vendorHeader{
	{"crt/", "NVIDIA's package cuda-crt", true},
	{"nv/", cccl, true},
	{"cuda/", cccl, true},
	{"thrust/", cccl + ", or AMD's rocthrust", true},
	{"cub/", cccl, true},
	{"curand", "NVIDIA's package libcurand-dev", true},
	{"cublas", "NVIDIA's package libcublas-dev", true},
	{"cufft", "NVIDIA's package libcufft-dev", true},
	{"cusparse", "NVIDIA's package libcusparse-dev", true},
	{"nvrtc", "NVIDIA's package cuda-nvrtc-dev", true},
	{"cuda.h", "NVIDIA's package cuda-cudart-dev", true},
	{"cuda_", "NVIDIA's package cuda-cudart-dev", true},
	{"cooperative_groups", "NVIDIA's package cuda-cudart-dev", true},
	{"hip/", "AMD's package hip-dev, Debian's libamdhip64-dev", false},
	{"hsa/", "AMD's package hsa-rocr-dev", false},
}

func vendorHeaderOf(name string) *vendorHeader {
	for i := range vendorHeaders {
		if strings.HasPrefix(name, vendorHeaders[i].start) {
			return &vendorHeaders[i]
		}
	}
	return nil
}

const (
	wavefrontSize = gpu.WavefrontMacro
	hipPlatform   = "-D__HIP_PLATFORM_AMD__"
)

// checkHeaders foresees what the preprocessor will refuse.
func (e *exam) checkHeaders() {
	for _, u := range e.units {
		// A macro of the standard libraries may guard a line of the user's, but hardly one for a toolkit's header.
		strict := sync.OnceValue(func() *unit { return e.follow(u.step, func(string) bool { return true }) })
		isVendors := func(in inclusion) bool { return e.isInSDK(in.by) }
		// The compiler stops at the first. With the right language the toolkit's headers are found.
		if len(u.missing) > 0 && !u.hasStrayKernels() {
			if at := slices.IndexFunc(u.missing, func(in inclusion) bool {
				return isVendors(in) || vendorHeaderOf(in.text) != nil || slices.Contains(strict().missing, in)
			}); at >= 0 {
				e.reportHeader(u.step, u.missing[at])
			}
		}
		for _, in := range u.refusals {
			if len(u.missing) == 0 && isVendors(in) {
				e.foresee(in.by + ": error: " + in.text)
			}
		}
		if u.included["hip/hip_runtime.h"] && languageOf(u.step) == "hip" && u.walk.IsUndefined(wavefrontSize) && e.usesWavefrontSize(u.step) {
			e.foresee("use of undeclared identifier '" + wavefrontSize + "'")
		}
	}
}

// isInSDK holds for the headers of clang, CUDA and ROCm.
func (e *exam) isInSDK(file string) bool {
	parts := strings.Split(file, "/include/")
	toolkit := e.accepted(toolchain.SearchCUDA)
	name := strings.TrimPrefix(parts[len(parts)-1], "cccl/")
	return len(parts) > 1 && (vendorHeaderOf(name) != nil || strings.HasPrefix(name, "__clang_")) ||
		toolkit != "" && toolkit != "/usr" && strings.HasPrefix(clean(file), clean(toolkit)+"/include/")
}

// usesWavefrontSize holds for the releases of HIP in which a constant is made of that macro.
func (e *exam) usesWavefrontSize(s *pipeline.Step) bool {
	for _, name := range [...]string{"amd_warp_functions.h", "amd_device_functions.h", "amd_hip_runtime.h"} {
		file, _ := e.findIn(headerDirs(s), "hip/amd_detail/"+name)
		if text, _ := e.m.ReadFile(file); bytes.Contains(text, []byte("warpSize = "+wavefrontSize+";")) {
			return true
		}
	}
	return false
}

func (e *exam) heardHeader(groups []string) {
	if s := e.step(func(s *pipeline.Step) bool { return s.Is(jobs.Compiler) && s.Job.ReadsHeaders }); s != nil && !e.has(Language) && !strings.HasPrefix(groups[2], "__clang_") {
		e.reportHeader(s, inclusion{groups[2], groups[1]})
	}
}

func (e *exam) reportHeader(s *pipeline.Step, in inclusion) {
	name, vendor := in.text, vendorHeaderOf(in.text)
	tried, missing := e.lacks(headerDirs(s), name)
	if !missing || e.has(CXXHeaders, ResourceDir, HIPRuntime) || e.lacksToolkit() {
		return
	}
	f := Finding{
		Check: Header, Severity: Error, subject: name, Summary: "the header " + name + " was not found", Tried: tried,
		Details: []string{"It is included by " + clean(in.by) + "."}, advice: []string{"name its folder with -I"},
	}
	dirs := e.sdkHeaderDirs(name)
	f.changes = func() (list []change) {
		for _, dir := range dirs {
			c := change{add: []string{"-isystem", dir}}
			if strings.HasPrefix(name, "hip/") && languageOf(s) != "hip" && !slices.Contains(e.Argv, hipPlatform) {
				c.add = append(c.add, hipPlatform)
			}
			list = append(list, c)
		}
		return list
	}
	root := e.accepted(toolchain.SearchCUDA)
	isOfToolkit := root != "" && isGPULanguage(s) && (vendor != nil && vendor.isCUDA || vendor == nil && e.isInSDK(in.by) && languageOf(s) == "cuda")
	switch {
	case len(dirs) > 0 && path.Base(dirs[0]) == "cccl":
		f.subject, f.Summary, f.advice = "cccl", "CUDA 13 keeps "+name+" in include/cccl, where this clang does not look", nil
	case len(dirs) > 0 && path.Base(dirs[0]) == "nvtx3":
		f.Summary, f.advice = "this CUDA has "+name+" only in include/nvtx3", []string{"include <nvtx3/" + name + ">, which needs no library"}
	case isOfToolkit && name == "texture_fetch_functions.h" && !e.release().Has(release.FatbinaryImage3):
		e.reportToolkitTooNew()
		return
	case isOfToolkit && languageOf(s) == "cuda":
		f.Check, f.subject, f.Summary = CUDAHeader, "", "clang accepts "+root+" as a CUDA toolkit, but it has no include/"+name
		f.Details, f.advice = append(f.Details, e.layoutNotes(root)...), []string{"install the toolkit's headers again"}
		nearby := f.changes
		f.changes = func() []change { return append(e.otherToolkits(), nearby()...) }
	case name == "omp.h":
		f.advice = []string{"install OpenMP's headers (on Debian, " + e.llvmPackage("libomp-%-dev") + ")"}
	case len(dirs) > 0:
		f.Summary, f.advice = name+" is in "+dirs[0]+", where clang looks only for sources in CUDA or HIP", nil
	case vendor == nil && e.isHeard:
		return // there is nothing to add to clang's message
	case vendor == nil:
		defer func(was bool) { e.isShown = was }(e.isShown)
		e.isShown = false
	}
	if vendor != nil && f.advice != nil {
		f.advice = []string{"install the header (" + vendor.source + ")"}
	}
	e.report(f)
}

// sdkHeaderDirs returns the folders of the toolkit and of ROCm that have a header.
func (e *exam) sdkHeaderDirs(name string) (dirs []string) {
	roots := e.sdkRoots()
	if vendor := vendorHeaderOf(name); vendor != nil && vendor.isCUDA && e.accepted(toolchain.SearchCUDA) == "" {
		roots = append(roots, e.cudaRoots()...)
	} else if vendor != nil && !vendor.isCUDA {
		roots = append(roots, e.rocmRoots()...)
	}
	for _, root := range e.distinct(roots) {
		for _, dir := range e.below(root, "include", "include/cccl", "include/nvtx3", "targets/*/include", "targets/*/include/cccl") {
			if machine.Exists(e.m, dir+"/"+name) {
				dirs = append(dirs, dir)
			}
		}
	}
	return e.distinct(dirs)
}

// reportToolkitTooNew covers CUDA 13, which dropped a header and an option that older releases of clang use.
func (e *exam) reportToolkitTooNew() {
	e.report(Finding{
		Check: CUDAHeader, Severity: Error, Summary: "clang " + strconv.Itoa(e.m.Clang().Major()) + " cannot use CUDA " + e.headerVersion(),
		Details: []string{"It includes texture_fetch_functions.h and gives fatbinary --image, and CUDA 13 has neither."},
		changes: e.otherToolkits, advice: []string{"use clang 22 or later, or CUDA 12"},
	})
}
