package doctor

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/format/ldargs"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

func (e *exam) checkLinks() {
	for _, s := range e.Steps {
		if s.Is(jobs.Linker, jobs.NVLink) && e.listsFiles {
			e.checkStartFiles(s)
			e.checkLibraries(s)
		}
	}
}

// checkStartFiles looks for the objects and archives that the driver adds to a link.
func (e *exam) checkStartFiles(s *pipeline.Step) {
	for _, file := range s.SideInputs(jobs.RuntimeFile, jobs.LinkerInput) {
		name := path.Base(file)
		owner, debian := "GCC", "libgcc-VERSION-dev"
		switch {
		case !strings.Contains(name, "crt") && !strings.Contains(name, "clang_rt."):
			continue
		case slices.ContainsFunc(slices.Concat(s.Inputs, s.Outputs), func(f pipeline.File) bool { return path.Base(f.Name) == name }):
			continue
		case strings.Contains(name, "clang_rt."):
			owner, debian = "compiler-rt", e.llvmPackage("libclang-rt-%-dev")
		case path.Ext(name) != ".o":
			continue
		case !strings.HasPrefix(name, "crtbegin") && !strings.HasPrefix(name, "crtend"):
			owner, debian = "the C library", "libc6-dev"
		}
		if owner != "compiler-rt" && triple.Parse(s.Triple).Is32Bit() {
			debian = "g++-multilib"
		}
		if e.isMissing(file) {
			tried := e.probedFor(name)
			if name != file {
				tried = addPlace(tried, file, notThere)
			}
			e.report(Finding{
				Check: MissingFile, Severity: Error, subject: owner, Summary: name + ", a part of " + owner + " for " + s.Triple + ", was not found",
				Details: []string{"It is needed for " + s.Title() + "."}, Tried: tried,
				advice: []string{"install " + owner + " for that target (on Debian, " + debian + ")"},
			})
		}
	}
}

// libraryDirs adds to a link's -L folders those that the linker searches unasked.
func (e *exam) libraryDirs(s *pipeline.Step) []string {
	if triple.Parse(s.Triple).IsMSVC() {
		listed := strings.FieldsFunc(machine.Getenv(e.m, "LIB"), func(r rune) bool { return r == ';' })
		return slices.Concat([]string{"."}, s.Job.LibraryDirs, listed)
	} else if s.Tool != "ld" {
		return s.Job.LibraryDirs
	}
	return slices.Concat(s.Job.LibraryDirs, ldargs.DefaultDirs(valueOf(s, "--sysroot="), triple.Parse(s.Triple).ArchName, true))
}

func (e *exam) checkLibraries(s *pipeline.Step) {
	dirs := e.libraryDirs(s)
	for _, in := range s.Job.SideInputs {
		if in.Kind != jobs.Library {
			continue
		}
		library, names := in.Name, ldargs.FileNames(in.Name, in.Static || s.OnGPU())
		switch tried, missing := e.lacks(dirs, names...); {
		case !missing:
		case library == "ompdevice":
			e.reportOpenMPLibrary(s, tried)
		case !e.isCovered(library):
			e.reportLibrary(s, library, names, tried)
		}
	}
	e.checkCUDARuntime(s)
}

// isCovered holds for a library whose absence follows from an earlier finding.
func (e *exam) isCovered(library string) bool {
	startFiles := func(owner string) bool {
		return slices.ContainsFunc(e.findings, Finding{Check: MissingFile, subject: owner}.isSame)
	}
	switch library {
	case "stdc++", "c++":
		return e.has(CXXHeaders) || startFiles("GCC")
	case "gcc", "gcc_s", "gcc_eh":
		return startFiles("GCC")
	case "c", "m", "pthread", "dl", "rt":
		return startFiles("the C library")
	case "amdhip64":
		return e.has(HIPRuntime)
	}
	return strings.HasPrefix(library, "cudart") && e.lacksToolkit()
}

func (e *exam) reportLibrary(s *pipeline.Step, library string, names []string, tried []Place) {
	advice := "install the library's development package, or name its folder with -L"
	name, isFile := strings.CutPrefix(library, ":")
	if !isFile {
		name = "-l" + name
	}
	switch library {
	case "omp", "omptarget":
		advice = "install LLVM's OpenMP and offload runtimes (on Debian, " + e.llvmPackage("libomp-%-dev") + " and " + e.llvmPackage("liboffload-%-dev") + ")"
	case "amdhip64":
		advice = "install the HIP runtime (AMD's package hip-runtime-amd, Debian's libamdhip64-dev)"
	}
	e.report(Finding{
		Check: Library, Severity: Error, subject: library, Summary: "the library " + name + " was not found",
		Details: []string{"It is needed for " + s.Title() + "."}, Tried: tried, advice: []string{advice},
		changes: func() (list []change) {
			for _, dir := range e.sdkDirsWith(names...) {
				list = append(list, change{add: []string{"-L" + dir}})
			}
			return list
		},
	})
}

// sdkRoots lists the toolkit and the ROCm that the command uses or names.
func (e *exam) sdkRoots() []string {
	used := []string{e.accepted(toolchain.SearchCUDA), e.argument(opt.CudaPathEQ).Value(), e.accepted(toolchain.SearchHIPRuntime), e.argument(opt.RocmPathEQ).Value()}
	if used[0] == "" && used[1] == "" {
		used = append(used, e.cudaRoots()...)
	}
	return used
}

// sdkDirsWith returns the library folders of the toolkit and of ROCm that have a file.
func (e *exam) sdkDirsWith(names ...string) (dirs []string) {
	for _, root := range e.distinct(append(e.sdkRoots(), e.variables("CUDA_PATH", "CUDA_HOME", "ROCM_PATH")...)) {
		for _, dir := range e.below(root, "lib64", "lib", "lib/x64", "targets/*/lib", "lib*/stubs", "targets/*/lib/stubs") {
			if found, _ := e.findIn([]string{dir}, names...); found != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	return e.distinct(dirs)
}

// checkCUDARuntime stands in for checkSymbols where the sources cannot be read.
func (e *exam) checkCUDARuntime(s *pipeline.Step) {
	isCUDA := e.step(func(s *pipeline.Step) bool { return valueOf(s, "-x") == "cuda" }) != nil
	named := slices.ContainsFunc(s.Job.SideInputs, func(in jobs.SideInput) bool { return strings.Contains(in.Name, "cudart") }) ||
		slices.ContainsFunc(s.Inputs, func(f pipeline.File) bool { return strings.Contains(f.Name, "cudart") })
	if !isCUDA || named || len(e.units) > 0 || e.command.isRow || s.OnDevice() || s.Job.OutputType != jobs.TypeProgram || e.lacksToolkit() || s.Links("omptarget") {
		return
	}
	e.report(Finding{
		Check: Library, Severity: Warning, subject: "cudart", Summary: "the link has no CUDA runtime, which a program with a kernel needs",
		Details: []string{"Unlike nvcc, clang does not add it. The symptom is \"undefined reference to cudaLaunchKernel\"."},
		changes: func() (list []change) {
			file := "libcudart.so"
			if triple.Parse(s.Triple).IsMSVC() {
				file = "cudart.lib"
			}
			for _, dir := range e.sdkDirsWith(file) {
				list = append(list, change{add: []string{"-L" + dir, "-lcudart"}})
			}
			return append(list, change{add: []string{"-lcudart"}})
		},
	})
}
