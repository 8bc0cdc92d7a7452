// Package spirv owns the toolchains of SPIR-V devices other than AMD's: HIP through chipStar, and
// OpenMP on Intel's GPUs. It knows the host's toolchain only through the interface.
package spirv

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// device is what the toolchains share.
type device struct{ toolchain.Base }

// newDevice takes nil for a host that the device's compile is not told of.
func newDevice(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain) device {
	tc := device{toolchain.NewBase(c, triple, toolchain.Traits{IntegratedAssembler: true, CrossCompiling: true})}
	tc.Aux, tc.ProgramPaths = host, []string{c.Dir}
	if c.Has(release.SPIRVLibraries) {
		tc.LinksBitcode = host == nil
		refuseOddities(c, host != nil)
	}
	return tc
}

// refuseOddities covers the options that clang reads more or less often for these devices than
// for others, which shows in how often it repeats an error, or in where it passes them on.
func refuseOddities(c *toolchain.Context, isHIP bool) {
	for _, a := range c.InputArgs.Options() {
		var isOdd bool
		switch {
		case a.Is(opt.FoffloadLtoEQ):
			isOdd = a.Value() != "full" && a.Value() != "thin" || isHIP && c.InputArgs.Peek(opt.OffloadHostOnly, opt.NoOffloadNewDriver) != nil
		case a.Is(opt.FnoOffloadLto):
			isOdd = isHIP && c.InputArgs.Peek(opt.NoOffloadNewDriver) != nil
		case a.Is(opt.OffloadJobsEQ):
			jobs, _ := codegen.Signed(a.Value())
			isOdd = jobs <= 0 && a.Value() != "jobserver"
		case a.Is(opt.StdlibEQ):
			isOdd = isHIP
		}
		if isOdd {
			c.NotModelled(a.String() + " with a SPIR-V device")
		}
	}
}

// HIP is the toolchain of --offload=spirv64.
type HIP struct{ device }

// NewHIP makes the toolchain.
func NewHIP(c *toolchain.Context, triple toolchain.Triple, host toolchain.ToolChain) *HIP {
	return &HIP{newDevice(c, triple, host)}
}

// Assembler implements toolchain.ToolChain.
func (*HIP) Assembler() toolchain.Tool { return nil }

// Linker implements toolchain.ToolChain.
func (*HIP) Linker() toolchain.Tool { return hipLinker{} }

// AdjustDebugInfo implements toolchain.ToolChain. The translator cannot take clang's debug information.
func (*HIP) AdjustDebugInfo(toolchain.DebugInfo, *options.Args) toolchain.DebugInfo {
	return toolchain.NoDebugInfo
}

var (
	noLibrary = diag.Message{Severity: diag.Error, Format: "cannot find HIP device library for '%0' target; provide its path via '--hip-path' or '--hip-device-lib-path', or pass '-nogpulib' to build without HIP device library"}
	noHIPPath = diag.Message{Severity: diag.Error, Format: "'--hip-path' must be specified when offloading to SPIR-V unless '-nogpuinc' is given"}
)

// AddTargetOptions implements toolchain.ToolChain.
func (tc *HIP) AddTargetOptions(c *toolchain.Command) {
	tc.Aux.AddTargetOptions(c)
	c.Because(toolchain.Pipeline("this is the GPU's pass over the source"), "-fcuda-is-device")
	if !c.Has(release.AlwaysVariadics) {
		c.Because(toolchain.Rule("HIP's headers declare variadic functions"), "-fcuda-allow-variadic-functions")
	}
	c.Because(toolchain.Rule("SPIR-V has few widths of vector"), "-mllvm", "-vectorize-loops=false", "-mllvm", "-vectorize-slp=false")
	if codegen.HideSymbols(c); c.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) {
		addLibraries(c)
	}
}

func addLibraries(c *toolchain.Command) {
	var own []string
	if root := c.Args.Value(opt.HipPathEQ); root != "" {
		own = []string{rawpath.Join(root, "lib", "hip-device-lib")}
	}
	named := c.Args.Take(opt.HipDeviceLibEQ)
	for _, a := range named {
		if path := codegen.FindHIPLibrary(c, a.Value(), own...); path != "" {
			c.Pass(c.ReasonFor(a), opt.MlinkBuiltinBitcode, path)
		} else {
			c.Report(msg.NoSuchFile, a.Value())
		}
	}
	if len(named) > 0 {
		return
	}
	if path := codegen.FindHIPLibrary(c, "hipspv-"+c.Target.Triple+".bc", own...); path != "" {
		c.Pass(toolchain.Probed("HIP's device library for SPIR-V was found there"), opt.MlinkBuiltinBitcode, path)
	} else {
		c.Report(noLibrary, c.Target.Triple)
	}
}

// AddGPUIncludes implements toolchain.ToolChain.
func (*HIP) AddGPUIncludes(c *toolchain.Command) {
	if !c.Args.Enabled(opt.OffloadInc, opt.NoOffloadInc, true) {
		return
	}
	if a := c.Args.Last(opt.HipPathEQ); a.Value() != "" {
		c.For(a, "-isystem", rawpath.Join(a.Value(), "include"))
	} else {
		c.Report(noHIPPath)
	}
}

// hipLinker makes the SPIR-V. It is packed and embedded as any HIP code is.
type hipLinker struct{}

func (hipLinker) Name() string { return "HIPSPV::Linker" }

func (hipLinker) ConstructJob(c *toolchain.Command) {
	const name = "hipspv-link"
	if c.Action.Type == actions.Object || c.Action.Type == actions.HIPFatbin {
		hip.Linker{}.ConstructJob(c)
		return
	}
	module := hip.MergeBitcode(c, "-link", name)
	if plugin, cause := passPlugin(c); plugin != "" {
		lower := c.Fork()
		lower.Read("", module, "")
		lower.For(cause, "-load-pass-plugin", plugin, "-passes=hip-post-link-passes", "-o")
		declare.Input(&lower.Job, jobs.Code, plugin)
		module = codegen.Beside(c, "-lower", ".bc")
		lower.Write("", module)
		lower.Job.OutputType = jobs.TypeBitcode
		lower.Finish(jobs.Optimizer, name, c.Program("opt"), jobs.NoResponseFile)
	}
	c.Because(toolchain.Rule("the runtimes that load this SPIR-V read no later version"), "--spirv-max-version=1.1", "--spirv-ext=+all")
	codegen.Translate(c, module, name)
}

// passPlugin finds the passes that lower what SPIR-V cannot express, or returns "".
func passPlugin(c *toolchain.Command) (string, *options.Arg) {
	if a := c.Args.Last(opt.HipspvPassPluginEQ); a.Value() != "" {
		if c.Exists(a.Value()) {
			return a.Value(), a
		}
		c.Report(msg.NoSuchFile, a.Value())
	}
	root := c.Args.Last(opt.HipPathEQ)
	for _, dir := range [...]string{"lib", "lib/llvm"} {
		if path := rawpath.Join(root.Value(), dir, "libLLVMHipSpvPasses.so"); root.Value() != "" && c.Exists(path) {
			return path, root
		}
	}
	return "", nil
}
