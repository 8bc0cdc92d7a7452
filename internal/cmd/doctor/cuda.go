package doctor

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

const installCUDA = "install the CUDA toolkit; clang finds it in /usr/local/cuda, by a ptxas on PATH, or with --cuda-path"

// toolkit returns the candidate that came nearest to being accepted.
func (e *exam) toolkit() (best toolchain.Candidate) {
	for _, c := range e.candidates(toolchain.SearchCUDA) {
		if c.Lacks == "" || best.Path == "" || best.Lacks == "." && c.Lacks != "." {
			if best = c; c.Lacks == "" {
				break
			}
		}
	}
	return best
}

// reportToolkit tells apart the faults for which clang has one text.
func (e *exam) reportToolkit(d diag.Diagnostic) {
	c := e.toolkit()
	f := Finding{Severity: Error, Tried: e.rejected(toolchain.SearchCUDA), changes: e.otherToolkits}
	has := func(part string) bool { return machine.Exists(e.m, c.Path+"/"+part) }
	switch {
	case c.Lacks == "":
		f.Check, f.Summary, f.advice = CUDALibDevice, strings.SplitN(d.Text, ";", 2)[0]+" in "+c.Path, []string{"install a newer CUDA toolkit"}
	case c.Lacks == "." && e.argument(opt.CudaPathEQ) != nil:
		f.Check, f.Summary, f.advice = CUDAFolder, "--cuda-path names "+c.Path+", which does not exist", []string{"give --cuda-path the folder that holds bin, include and nvvm"}
	case c.Lacks == ".":
		f.Check, f.Summary, f.advice = CUDAFolder, "there is no CUDA toolkit in any place that clang tries", []string{installCUDA}
	case !has("bin") && !has("include") && !has("nvvm"):
		f.Check, f.Summary = CUDAEmpty, c.Path+" is no CUDA toolkit: it has none of bin, include and nvvm"
		f.advice = []string{"give --cuda-path the folder that holds those three"}
	case c.Lacks == "include":
		f.Check, f.Summary = CUDAInclude, "the CUDA toolkit in "+c.Path+" has no include folder"
		f.advice = []string{"install the toolkit's headers there (NVIDIA's package cuda-cudart-dev)"}
	case c.Lacks == "bin":
		f.Check, f.Summary = CUDABin, "the CUDA toolkit in "+c.Path+" has no bin folder, for ptxas and fatbinary"
		f.advice = []string{"install the toolkit's programs there (NVIDIA's package cuda-nvcc)"}
	default:
		f.Check, f.Summary = CUDALibDevice, "the CUDA toolkit in "+c.Path+" has no "+c.Lacks+", the GPU's maths library"
		f.advice = []string{"install it there (NVIDIA's package cuda-nvvm)"}
	}
	if c.Lacks != "" || !e.has(CUDALibDevice) {
		f.Details = e.layoutNotes(c.Path)
		e.report(f)
	}
}

// lacksToolkit holds once a finding covers everything that the toolkit should have.
func (e *exam) lacksToolkit() bool {
	return e.has(CUDAFolder) || e.has(CUDAEmpty) || e.has(CUDAInclude) || e.has(CUDABin) || e.has(CUDALibDevice)
}

func (e *exam) layoutNotes(root string) (notes []string) {
	switch {
	case len(e.below(root, "targets/*/include/cuda.h")) > 0 && len(e.below(root, "conda-meta")) > 0:
		notes = append(notes, root+" is a conda prefix, which keeps CUDA's headers and libraries below targets/.")
	case len(e.components(root)) > 1:
		notes = append(notes, "The toolkit is split into a folder for each component, as by Bazel or pip, and clang needs one.")
	case root == "/usr" || root == "/usr/lib/nvidia-cuda-toolkit":
		notes = append(notes, "Debian and Ubuntu spread the toolkit over /usr, and keep a folder for clang in /usr/lib/cuda.")
	}
	for _, name := range [...]string{"CUDA_PATH", "CUDA_HOME"} {
		if value := machine.Getenv(e.m, name); value != "" && clean(value) != clean(root) {
			notes = append(notes, name+" is "+value+", but clang ignores that variable.")
		}
	}
	return notes
}

// components returns the parts of a split toolkit, given one of them or the folder above.
func (e *exam) components(root string) []string {
	in := func(dir string) []string {
		return slices.DeleteFunc(e.distinct(e.below(dir, "*cuda_*", "*curand*", "*libnvvm*")), func(part string) bool {
			return len(e.below(part, "bin", "include", "nvvm", "lib")) == 0
		})
	}
	if parts := in(root); len(parts) > 1 {
		return parts
	}
	if strings.Contains(path.Base(root), "cuda_") {
		return in(path.Dir(clean(root)))
	}
	return nil
}

// cudaRoots lists the places where people have a toolkit, nearest to what they said first.
func (e *exam) cudaRoots() []string {
	var roots []string
	for _, c := range e.candidates(toolchain.SearchCUDA) {
		roots = append(roots, c.Path)
		if e.argument(opt.CudaPathEQ) != nil {
			above := path.Dir(clean(c.Path))
			roots = slices.Concat(roots, []string{above, path.Dir(above)}, e.below(c.Path, "*", "targets/*"))
		}
	}
	roots = append(roots, e.variables("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT", "CONDA_PREFIX")...)
	for _, name := range [...]string{"nvcc", "ptxas"} {
		if program, ok := machine.FindProgram(e.m, name); ok {
			real, _ := e.m.RealPath(program)
			roots = append(roots, path.Dir(path.Dir(real)))
		}
	}
	versioned := e.glob("/usr/local/cuda-*")
	slices.Reverse(versioned)
	return e.distinct(slices.Concat(roots, e.glob("/usr/local/cuda"), versioned, e.glob("/opt/cuda*", "/usr/lib/cuda", "/opt/nvidia/hpc_sdk/*/*/cuda")))
}

// otherToolkits lists the ways to a whole toolkit. The one that the user named comes first, even in pieces.
func (e *exam) otherToolkits() (list []change) {
	roots, named := e.cudaRoots(), e.argument(opt.CudaPathEQ).Value()
	if named != "" {
		list = e.assembled(named)
	}
	for _, root := range roots {
		if machine.Exists(e.m, root+"/nvvm/libdevice") {
			list = append(list, e.setting(opt.CudaPathEQ, root))
		}
	}
	for _, root := range roots {
		list = append(list, e.assembled(root)...)
	}
	return list
}

// assembled lists the ways to make a toolkit of one that is scattered.
func (e *exam) assembled(root string) (list []change) {
	if parts := e.components(root); len(parts) > 1 {
		list = append(list, e.gathered(parts))
	}
	for _, target := range e.below(root, "targets/*") {
		headers := e.setting(opt.CudaPathEQ, root)
		headers.add, headers.aside = append(headers.add, "-isystem", target+"/include"), "clang then takes the toolkit for the newest that it knows"
		list = append(list, e.gathered([]string{target, root}), headers)
	}
	return list
}

// gathered links the folders of several parts into a new toolkit in the working folder.
func (e *exam) gathered(parts []string) change {
	root := path.Join(e.m.WorkDir(), "cuda-root")
	for n := 2; machine.Exists(e.m, root); n++ {
		root = path.Join(e.m.WorkDir(), "cuda-root-"+strconv.Itoa(n))
	}
	c := e.setting(opt.CudaPathEQ, root)
	c.links, c.shell = map[string][]string{}, "mkdir "+prose.Quote(root)
	for _, folder := range [...][2]string{{"bin", "bin"}, {"include", "include"}, {"nvvm", "nvvm"}, {"lib", "lib64"}} {
		var sources []string
		for _, part := range parts {
			if real, err := e.m.RealPath(part + "/" + folder[0]); err == nil {
				sources = append(sources, real)
			}
		}
		// A conda prefix holds much else, and its target's folders are complete.
		if len(sources) > 1 && folder[0] != "bin" && strings.Contains(parts[0], "/targets/") {
			sources = sources[:1]
		}
		link := root + "/" + folder[1]
		switch c.links[link] = sources; len(sources) {
		case 0:
		case 1:
			c.shell += " && " + prose.CommandLine([]string{"ln", "-s", sources[0], link})
		default:
			for _, source := range sources {
				c.shell += " && " + prose.CommandLine([]string{"cp", "-rsf", source + "/.", link})
			}
		}
	}
	return c
}

func (e *exam) checkCUDA() {
	if e.step((*pipeline.Step).OnNVIDIA) == nil || e.lacksToolkit() {
		return
	}
	e.checkCUDAHeaders()
	e.checkVersions()
	for _, s := range e.Steps {
		if s.Is(jobs.NVLink) {
			e.checkNVLink(s)
		}
	}
}

// checkCUDAHeaders stands in for checkHeaders where those cannot be read.
func (e *exam) checkCUDAHeaders() {
	s := e.step(func(s *pipeline.Step) bool {
		return slices.Contains(s.SideInputs(jobs.ForcedHeader), "__clang_cuda_runtime_wrapper.h")
	})
	if s == nil || !e.listsFiles || len(e.units) > 0 || s.Has("-remap-file") {
		return
	}
	root := e.toolkit().Path
	for _, header := range [...][2]string{{"cuda.h", "cuda-cudart-dev"}, {"cuda_runtime.h", "cuda-cudart-dev"}, {"curand_mtgp32_kernel.h", "libcurand-dev"}} {
		if tried, missing := e.lacks(includeDirs(s), header[0]); missing {
			e.report(Finding{
				Check: CUDAHeader, Severity: Error, Summary: "clang accepts " + root + " as a CUDA toolkit, but it has no include/" + header[0],
				Details: append([]string{"Every CUDA compile includes that header."}, e.layoutNotes(root)...),
				Tried:   tried, changes: e.otherToolkits, advice: []string{"install the header (NVIDIA's package " + header[1] + ")"},
			})
			return
		}
	}
}

// checkNVLink looks for the programs that clang-nvlink-wrapper starts.
func (e *exam) checkNVLink(s *pipeline.Step) {
	root, dirs := valueOf(s, "--cuda-path="), e.pathDirs()
	if root != "" {
		dirs = append([]string{root + "/bin"}, dirs...)
	}
	names := []string{"nvlink"}
	if len(valuesOf(s, "-plugin-opt=")) > 0 {
		names = append(names, "ptxas")
	}
	for _, name := range names {
		if tried, missing := e.lacks(dirs, name); missing {
			e.reportCUDATool(name, s, tried)
			return
		}
	}
	if s.Wrapper != nil {
		e.checkLostPath(s, root)
	}
}

func (e *exam) reportCUDATool(name string, s *pipeline.Step, tried []Place) {
	if e.accepted(toolchain.SearchCUDA) == "" {
		e.reportToolkit(diag.Diagnostic{})
		return
	}
	e.report(Finding{
		Check: CUDABin, Severity: Error, Summary: "the CUDA toolkit in " + e.toolkit().Path + " has no bin/" + name,
		Details: []string{"It is needed for " + s.Title() + "."}, Tried: tried, changes: e.otherToolkits,
		advice: []string{"install the toolkit's programs there (NVIDIA's package cuda-nvcc)"},
	})
}

// checkLostPath covers a link for which only gdriver's wrapper passes --cuda-path on.
func (e *exam) checkLostPath(s *pipeline.Step, root string) {
	forwarded := "--device-compiler=" + s.Triple + "=--cuda-path="
	if valueOf(s.Wrapper, "--cuda-path=") == "" || valueOf(s.Wrapper, forwarded) != "" {
		return
	}
	if found, _ := e.findIn(append(e.pathDirs(), "/usr/local/cuda/bin"), "nvlink"); found != "" {
		return
	}
	tried := []Place{{"/usr/local/cuda/bin", "no nvlink"}, {"PATH", "no nvlink"}}
	e.report(Finding{
		Check: LostPath, Severity: Warning, Summary: "gdriver can run this link, but clang would not find nvlink", Tried: tried,
		Details: []string{"With only objects on the line, clang's wrapper does not pass --cuda-path on to its device link. gdriver's does."},
		changes: adding("-Xlinker", forwarded+root),
		advice:  []string{"put " + root + "/bin on PATH"},
	})
}
