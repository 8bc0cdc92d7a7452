package doctor

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/format/ldargs"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkinput"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// runtime is a library that nvcc, hipcc or the compile's own flags would have linked.
type runtime struct {
	title string
	// symbols matches those that it defines, as a linker prints them.
	symbols string
	// libraries are its names for -l, the usual one first, and flags link it without one.
	libraries, flags []string
	// calls are functions by which a source shows that it needs the symbol probe.
	calls []string
	probe string
}

// The first row that fits counts.
var runtimes = [...]runtime{
	{title: "CUDA's runtime", symbols: `(__)?cuda[A-Z]`, libraries: []string{"cudart", "cudart_static"},
		calls: []string{"cudaMalloc", "cudaFree", "cudaMemcpy", "cudaDeviceSynchronize", "cudaGetDeviceCount", "cudaSetDevice"}, probe: "cudaMalloc"},
	{title: "CUDA's driver library", symbols: `cu[A-Z]`, libraries: []string{"cuda"}, calls: []string{"cuInit"}, probe: "cuInit"},
	{title: "cuBLAS", symbols: `cublas[A-Z]`, libraries: []string{"cublas"}, calls: []string{"cublasCreate"}, probe: "cublasCreate_v2"},
	{title: "cuFFT", symbols: `cufft[A-Z]`, libraries: []string{"cufft"}, calls: []string{"cufftPlan1d"}, probe: "cufftPlan1d"},
	{title: "cuRAND", symbols: `curand[A-Z]`, libraries: []string{"curand"}, calls: []string{"curandCreateGenerator"}, probe: "curandCreateGenerator"},
	{title: "NVRTC", symbols: `nvrtc[A-Z]`, libraries: []string{"nvrtc"}, calls: []string{"nvrtcCreateProgram"}, probe: "nvrtcCreateProgram"},
	{title: "HIP's runtime", symbols: `(__)?hip[A-Z]`, libraries: []string{"amdhip64"}, flags: []string{"--hip-link"},
		calls: []string{"hipMalloc", "hipFree", "hipMemcpy", "hipDeviceSynchronize", "hipGetDeviceCount", "hipSetDevice"}, probe: "hipMalloc"},
	{title: "OpenMP's offload runtime", symbols: `__tgt_|omp_target_`, libraries: []string{"omptarget"}, calls: []string{"omp_target_alloc"}, probe: "omp_target_alloc"},
	{title: "OpenMP's runtime", symbols: `__kmpc_|omp_[gs]et_|omp_is_`, flags: []string{"-fopenmp"},
		calls: []string{"omp_get_thread_num", "omp_get_num_threads", "omp_get_max_threads", "omp_get_wtime", "omp_get_num_devices"}, probe: "omp_get_wtime"},
	{title: "GCC's OpenMP runtime", symbols: `GOMP_`, libraries: []string{"gomp"}},
	{title: "libc++", symbols: `std::__1::|_ZNK?St3__1`, libraries: []string{"c++"}},
	{title: "the C++ library", symbols: `std::|_ZN?K?S[tso]|operator (new|delete)|_Zn[wa]m|_Zd[la]Pv|__cxa_(throw|guard|begin)|__gxx_personality`, libraries: []string{"stdc++"}},
	{title: "the maths library", symbols: `(a?sin|a?cos|a?tan|atan2|sqrt|pow|exp2?|log|log2|log10|fmod)f?$`, libraries: []string{"m"}},
}

var runtimeSymbols = sync.OnceValue(func() (list []*regexp.Regexp) {
	for i := range runtimes {
		list = append(list, regexp.MustCompile("^("+runtimes[i].symbols+")"))
	}
	return list
})

func runtimeOf(symbol string) *runtime {
	if at := slices.IndexFunc(runtimeSymbols(), func(p *regexp.Regexp) bool { return p.MatchString(symbol) }); at >= 0 {
		return &runtimes[at]
	}
	return nil
}

// needs returns symbols that the unit's object will leave undefined.
func (u *unit) needs() (symbols []string) {
	if code := u.own.String(); isGPULanguage(u.step) && (len(u.kernels()) > 0 || launch().MatchString(code)) {
		symbols = append(symbols, languageOf(u.step)+"LaunchKernel")
	}
	names := countNames(map[string]int{}, u.own.String())
	isDeclared := func(name string) bool { return vendorHeaderOf(name) != nil || name == "omp.h" }
	if !isGPULanguage(u.step) && !slices.ContainsFunc(slices.Collect(maps.Keys(u.included)), isDeclared) {
		return symbols
	}
	for i := range runtimes {
		// Headers that port CUDA to HIP make macros of such names.
		r := &runtimes[i]
		if slices.ContainsFunc(r.calls, func(name string) bool { return names[name] > 0 && u.walk.IsUndefined(name) }) {
			symbols = append(symbols, r.probe)
		}
	}
	return symbols
}

// checkSymbols foresees those that the host's link will not find.
func (e *exam) checkSymbols() {
	s := e.step(linksHost)
	_, isImagined := e.m.(linked)
	isLenient := func(word string) bool {
		return strings.Contains(word, "unresolved") || word == "undefs" || strings.Contains(word, "defsym")
	}
	if len(e.inputs.Objects) == 0 || s.Job.OutputType != jobs.TypeProgram || isImagined || e.has(Library, MissingFile, Object, CommandLine) || slices.ContainsFunc(e.linkArgv, isLenient) {
		return
	}
	undefined := maps.Clone(e.undefined)
	for _, u := range e.units {
		if needs := u.needs(); !u.step.OnDevice() && len(needs) > 0 {
			maps.Copy(undefined, e.leftFor(needs))
		}
	}
	isWhole := e.step(compiles) == nil && !slices.ContainsFunc(e.inputs.Objects, func(o *linkinput.Object) bool { return o.Format == object.Bitcode })
	for _, name := range slices.Sorted(maps.Keys(undefined)) {
		isRegistration := strings.HasPrefix(name, "__cuda") || strings.HasPrefix(name, "__hip") || strings.HasSuffix(name, "LaunchKernel")
		switch {
		case object.ExpectedBy(name) != 0, e.inputs.Collects && !isRegistration: // the code that needs it may be discarded
		case runtimeOf(name) != nil && (isWhole || !strings.HasPrefix(name, "_Z") || !s.Links("stdc++") && !s.Links("c++")):
			e.reportRuntime(name)
		case isWhole && (name == "main" || strings.HasPrefix(name, "_Z")):
			e.reportUndefined(name, undefined[name])
		}
	}
}

// leftFor returns those of a source's symbols that the link does not supply.
func (e *exam) leftFor(needs []string) map[string]string {
	argv := slices.Clone(e.linkArgv)
	// GNU's linkers take nothing from an archive for an object that follows it.
	isOrdered := linkinput.FlavorOf(e.Folder(), argv[0]) < linkinput.LLD && !slices.Contains(argv, "--start-group") && !slices.Contains(argv, "--whole-archive")
	inputs := slices.DeleteFunc(slices.Clone(e.step(linksHost).Inputs), func(f pipeline.File) bool { return !f.IsTemp || strings.Contains(f.Name, "wrapper") })
	if len(inputs) > 0 && isOrdered {
		last := max(wordOf(argv, inputs[len(inputs)-1]), 0)
		argv = append(slices.DeleteFunc(slices.Clone(argv[:last]), func(word string) bool { return strings.Contains(path.Base(word), "cudart_static") }), argv[last:]...)
	}
	for _, name := range needs {
		argv = slices.Insert(argv, 1, "-u", name)
	}
	left := linkinput.ReadPlain(e.Folder(), argv).Undefined()
	maps.DeleteFunc(left, func(name, _ string) bool { return !slices.Contains(needs, name) })
	return left
}

func (e *exam) reportUndefined(name, user string) {
	f := Finding{
		Check: Library, Severity: Error, subject: "undefined", Summary: path.Base(user) + " needs " + name + ", which the link does not find",
		advice: []string{"add the object or library that defines it, after " + path.Base(user)},
	}
	f.changes = func() (list []change) {
		for _, a := range e.Arguments() {
			if a.Is(opt.LowerL) || a.Is(opt.INPUT) && path.Ext(a.Value()) == ".a" {
				list = append(list, movedToEnd(a))
			}
		}
		return list
	}
	defer func(was bool) { e.isShown = was }(e.isShown)
	e.isShown = false // the linker says as much
	e.report(f)
}

func movedToEnd(a *options.Arg) change {
	return change{remove: a, add: a.RenderAsInput(nil), atEnd: true}
}

func (e *exam) heardSymbol(groups []string) {
	if name := cmp.Or(groups[1:]...); runtimeOf(name) != nil && object.ExpectedBy(name) == 0 && e.step(linksHost) != nil {
		e.reportRuntime(name)
	}
}

func (e *exam) reportRuntime(symbol string) {
	r, s := runtimeOf(symbol), e.step(linksHost)
	if e.has(LostCode) && strings.HasPrefix(r.title, "OpenMP") {
		return // the same flags mend both
	}
	f := Finding{Check: Library, Severity: Error, subject: r.title, Summary: "the link lacks " + r.title + ", which defines " + symbol}
	at := slices.IndexFunc(e.Arguments(), func(a *options.Arg) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(a.Value()), "lib"), ".")
		return a.Is(opt.LowerL, opt.INPUT) && slices.Contains(r.libraries, name)
	})
	switch {
	case at >= 0:
		a := e.Arguments()[at]
		if e.isHeard && !slices.ContainsFunc(e.Arguments()[at+1:], func(a *options.Arg) bool { return a.Is(opt.INPUT, opt.LowerL) }) {
			return
		}
		f.Summary = pipeline.Typed(a) + " stands before the code that needs " + symbol + ", so the linker takes nothing from it"
		f.changes = func() []change { return []change{movedToEnd(a)} }
		f.advice = []string{"if it is of another release than the headers, link that release's"}
	case slices.ContainsFunc(r.libraries, s.Links), len(r.libraries) == 0 && s.Links("omp"):
		return // it is there, and of another release
	default:
		f.changes = sync.OnceValue(func() []change { return e.linking(r) })
		if len(r.libraries) > 0 && len(f.changes()) == 0 {
			f.advice = []string{"add -l" + r.libraries[0] + ", and with -L the folder that has it"}
		}
	}
	e.report(f)
}

// linking returns the ways to add a runtime to the link.
func (e *exam) linking(r *runtime) (list []change) {
	if r.flags != nil {
		list = append(list, change{add: r.flags})
	}
	var searched []string
	if s := e.step(linksHost); s != nil {
		searched = e.libraryDirs(s)
	}
	for _, library := range r.libraries {
		names := ldargs.FileNames(library, false)
		if found, _ := e.findIn(searched, names...); found != "" {
			list = append(list, change{add: []string{"-l" + library}})
			continue
		}
		for _, dir := range e.sdkDirsWith(names...) {
			list = append(list, change{add: []string{"-L" + dir, "-l" + library}})
		}
		// pip's packages have only the name that a program loads.
		for _, dir := range e.sdkDirsWith("") {
			if files := e.below(dir, "lib"+library+".so.*"); len(files) > 0 && !machine.Exists(e.m, dir+"/"+names[0]) {
				list = append(list, change{add: []string{"-L" + dir, "-l:" + path.Base(files[0])}})
			}
		}
	}
	return list
}
