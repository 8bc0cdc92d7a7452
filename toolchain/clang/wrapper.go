package clang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// LinkerWrapper is clang-linker-wrapper: the toolchain's link, with options for the
// device links in front.
type LinkerWrapper struct{}

// Name implements toolchain.Tool.
func (LinkerWrapper) Name() string { return "Offload::Linker" }

// deviceCompilerOptions reach the driver that the wrapper runs for each device link.
var deviceCompilerOptions = []opt.ID{
	opt.LowerV, opt.OGroup, opt.GGroup, opt.GFlagsGroup, opt.RValueGroup, opt.RGroup,
	opt.XcudaPtxas, opt.FtimeReport, opt.FtimeTrace, opt.FtimeTraceEQ, opt.FtimeTraceGranularityEQ, opt.FtimeTraceVerbose,
	opt.FsaveOptimizationRecord, opt.FsaveOptimizationRecordEQ, opt.FnoSaveOptimizationRecord,
	opt.FoptimizationRecordFileEQ, opt.FoptimizationRecordPassesEQ, opt.SaveTempsEQ, opt.McodeObjectVersionEQ,
	opt.FnoLto, opt.FltoPartitionsEQ, opt.FltoEQ, opt.UseSpirvBackend,
}

// reachesDeviceCompiler holds back the options that need a runtime which the device lacks.
func reachesDeviceCompiler(device *toolchain.Base, a *options.Arg) bool {
	needs := func(runtime string) bool {
		return device.Has(release.MoreDeviceOptions) && device.Exists(device.CompilerRT(runtime, ".a"))
	}
	switch a.ID {
	case opt.CudaPathEQ, opt.RocmPathEQ:
		return !device.Has(release.ToolkitsForAllLinks)
	case opt.HipPathEQ, opt.NoCanonicalPrefixes, opt.HipspvPassPluginEQ, opt.NoUseSpirvBackend, opt.FmultilibFlag,
		opt.FsanitizeTrapEQ, opt.FnoSanitizeTrapEQ, opt.Hipstdpar, opt.FslpVectorize, opt.FnoSlpVectorize:
		return device.Has(release.MoreDeviceOptions)
	case opt.FprofileGenerate, opt.FprofileGenerateEQ, opt.FprofileInstrGenerate, opt.FprofileInstrGenerateEQ, opt.FcoverageMapping,
		opt.FnoCoverageMapping, opt.FcoverageCompilationDirEQ, opt.FfileCompilationDirEQ, opt.FcoveragePrefixMapEQ:
		return needs("profile")
	case opt.FsanitizeEQ, opt.FnoSanitizeEQ, opt.FsanitizeMinimalRuntime, opt.FnoSanitizeMinimalRuntime:
		return needs("ubsan_minimal")
	default:
		return a.IsDirectly(deviceCompilerOptions...)
	}
}

// ConstructJob mirrors LinkerWrapper::ConstructJob.
func (LinkerWrapper) ConstructJob(c *toolchain.Command) {
	c.Expect(8)
	perDevice := c.Has(release.DeviceCompilerOptions)
	if perDevice {
		eachDevicesOptions(c)
	} else {
		sharedDeviceOptions(c)
	}
	c.ToolChain.Linker().ConstructJob(c.Fork())
	link := c.Plan.Jobs[len(c.Plan.Jobs)-1]
	c.Plan.Jobs = c.Plan.Jobs[:len(c.Plan.Jobs)-1]

	forDevices := offloadLinkerOptions(c)
	c.If(opt.FopenmpTargetJit, opt.FnoOpenmpTargetJit, false, "--embed-bitcode")
	if perDevice {
		c.When(opt.SaveTempsEQ, "--save-temps")
		deviceLibraries(c)
	} else {
		sharedLinkerOptions(c)
	}
	c.Because(link.Program.Reason, "--linker-path="+link.Program.Text)
	wrapLink(c, link)
	declare.DeviceLink(&c.Job, forDevices)
	if c.SaveTemps {
		c.Job.OutputPrefixes = append(c.Job.OutputPrefixes, "./")
	}
	if c.Has(release.WrapperCompresses) {
		codegen.AddBundleCompression(c)
	}
	wrapperJobs(c)
	if c.Has(release.MoreDeviceOptions) {
		c.When(opt.NoCanonicalPrefixes, "--no-canonical-prefixes")
	}
	c.Finish(jobs.LinkerWrapper, link.Name, c.Program("clang-linker-wrapper"), link.Response)
}

// wrapLink adds the arguments of the link, or, for the device code of one source, only the files.
func wrapLink(c *toolchain.Command, link jobs.Job) {
	addFiles := func() {
		c.WriteOutput("-o")
		for _, in := range c.Inputs {
			c.ReadInput(in)
		}
	}
	switch c.Action.Type {
	case actions.HIPFatbin:
		c.Because(toolchain.Pipeline("the host's compile embeds the fatbin itself"), "--emit-fatbin-only")
		addFiles()
		return
	case actions.Object:
		addFiles()
		c.Because(toolchain.Pipeline("the linked device code goes back into the source's object"), "-r")
	default:
		if !c.Has(release.WrapperTakesLinkerArgs) {
			c.Because(toolchain.Rule("the wrapper's own options end here"), "--")
		}
		link.Args, link.Env = slices.Insert(link.Args, 0, c.Job.Args...), nil
		c.Job = link
	}
	declare.Input(&c.Job, jobs.Code, link.Program.Text)
}

func hostTriple(c *toolchain.Command) {
	triple := c.Triple
	if c.Aux != nil && c.Has(release.FatbinHostTriple) {
		triple = c.Aux.Common().Triple
	}
	c.Rule("the wrapper makes its registration code for this target")
	c.Add("--host-triple=" + triple.String())
}

func eachDevicesOptions(c *toolchain.Command) {
	// A HIP fatbin's link stays quiet, or CMake would take its lld for the host's linker.
	quiet := c.Action.Type == actions.HIPFatbin
	for _, device := range c.Devices {
		deviceOptions(c, device, quiet)
	}
	hostTriple(c)
	if verbose := c.Args.Last(opt.LowerV); verbose != nil && !quiet {
		c.For(verbose, "--wrapper-verbose")
	}
	c.Last(opt.CudaPathEQ)
	for _, id := range [...]opt.ID{opt.CudaPathEQ, opt.RocmPathEQ} {
		if a := c.Args.Peek(id); a != nil && c.Has(release.ToolkitsForAllLinks) {
			a.Claim()
			c.For(a, "--device-compiler="+a.String())
		}
	}
}

func deviceOptions(c *toolchain.Command, device toolchain.ToolChain, quiet bool) {
	base := device.Common()
	compiler, linker := "--device-compiler="+base.Triple.String()+"=", "--device-linker="+base.Triple.String()+"="
	args := c.ArgsFor(device, "", c.Offload)
	forward := func(prefix string, a *options.Arg, words []string) {
		for _, word := range words {
			c.For(a, prefix+word)
		}
	}
	c.Rule("the device's toolchain has this default")
	for _, a := range args.Take(opt.OffloadArchEQ) {
		forward("--should-extract=", a, a.Values)
	}
	for _, a := range args.Options() {
		if reachesDeviceCompiler(base, a) && (!quiet || !a.Is(opt.LowerV)) {
			if c.Has(release.MoreDeviceOptions) {
				a.Claim()
			}
			forward(compiler, a, a.Render(nil))
		}
	}
	for a := range args.Each(opt.ZlinkerInput, opt.Mllvm) {
		if a.Is(opt.ZlinkerInput) {
			forward(linker, a, a.Values)
		} else if base.LinksBitcode || !c.Has(release.LLVMOptionsForBitcode) {
			forward(linker, a, a.Render(nil))
		}
	}
	if c.Offload == actions.OffloadOpenMP && !c.Args.Has(opt.NoOffloadlib) && base.Triple.IsGPU() {
		c.Because(toolchain.Rule("OpenMP code on a GPU needs the device runtime"), linker+"-lompdevice")
	}
	mode := base.LTOMode(args, c.Offload)
	if mode == toolchain.NoLTO {
		if base.Target.SPIRV && !base.Target.AMDSPIRV && c.Has(release.SPIRVLibraries) {
			c.Because(toolchain.Rule("the device's runtime resolves what the SPIR-V leaves undefined"), linker+"--allow-partial-linkage", linker+"--create-library")
		}
		return
	}
	lto := c.InputArgs.Peek(opt.FoffloadLtoEQ, opt.FopenmpTargetJit)
	c.For(lto, compiler+"-flto="+mode.String())
	if mode == toolchain.ThinLTO && base.Triple.Arch == toolchain.AMDGCN {
		// AMDGPU cannot call across objects, so each module imports all that it uses.
		forward(linker+"-plugin-opt=", lto, []string{"-force-import-all", "-avail-extern-to-local", "-avail-extern-gv-in-addrspace-to-local=3"})
		if c.Offload == actions.OffloadOpenMP {
			c.For(lto, linker+"-plugin-opt=-amdgpu-internalize-symbols")
		}
	}
}

// offloadLinkerOptions returns the words as the device links will get them.
func offloadLinkerOptions(c *toolchain.Command) (words []jobs.Word) {
	for _, a := range c.Args.Take(opt.XoffloadLinker, opt.XoffloadCompiler) {
		triple := ""
		if a.Value() != "" {
			triple = toolchain.OpenMPTriple(a.Value()[1:]).String() + "="
		}
		if a.Is(opt.XoffloadCompiler) {
			c.For(a, "--device-compiler="+triple+a.Values[1])
			continue
		}
		c.For(a, "--device-linker="+triple+a.Values[1])
		words = append(words, jobs.Word{Text: a.Values[1], Reason: c.ReasonFor(a)})
	}
	return words
}

// deviceLibraries links LLVM's C library for GPUs into OpenMP code, where it is installed.
func deviceLibraries(c *toolchain.Command) {
	if !c.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) ||
		c.Args.Has(opt.Nostdlib, opt.R, opt.Nodefaultlibs, opt.Nolibc, opt.Nogpulibc) || c.Action.Serves != actions.OffloadOpenMP {
		return
	}
	for _, tc := range associated(c) {
		device := tc.Common()
		if !device.Triple.IsGPU() {
			continue
		}
		linker := "--device-linker=" + device.Triple.String() + "="
		if _, ok := device.TargetDir("include"); ok {
			c.Because(toolchain.Probed("clang's installation has a C library for this GPU"), linker+"-lc", linker+"-lm")
		}
		if c.Exists(device.CompilerRT("builtins", ".a")) {
			c.Because(toolchain.Probed("clang's installation has compiler-rt for this GPU"), linker+"-lclang_rt.builtins")
		}
	}
}

func wrapperJobs(c *toolchain.Command) {
	a := c.Args.Last(opt.OffloadJobsEQ)
	switch n, ok := codegen.Signed(a.Value()); {
	case a == nil:
	case strings.EqualFold(a.Value(), "jobserver") && c.Has(release.JobserverForWrapper):
		c.For(a, "--wrapper-jobs=jobserver")
	case ok && n > 0:
		c.For(a, "--wrapper-jobs="+strconv.Itoa(n))
	default:
		mistake := msg.InvalidInteger.With(a.String(), a.Value())
		if !c.Has(release.OffloadJobsReadOnce) || !slices.Contains(c.List, mistake) {
			c.Log.Add(mistake)
		}
	}
}
