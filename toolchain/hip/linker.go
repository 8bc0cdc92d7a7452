package hip

import (
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/lto"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// Linker is every "link" of HIP device code. What it runs depends on the output.
type Linker struct{}

// Name implements toolchain.Tool.
func (Linker) Name() string { return "AMDGCN::Linker" }

const linkerName = "amdgcn-link"

// ConstructJob mirrors AMDGCN::Linker.
func (Linker) ConstructJob(c *toolchain.Command) {
	if c.Has(release.HIPLinkTakesMcpu) {
		c.Args.Claim(opt.McpuEQ) // even the host's, in a job for no one architecture
	}
	switch c.Action.Type {
	case actions.Object:
		embedFatbin(c)
	case actions.HIPFatbin:
		bundleFatbin(c, *c.Output.File)
	case actions.LLVMBC:
		c.WriteOutput("-o")
		addInputsAndArchives(c)
		c.Finish(jobs.LLVMLink, linkerName, c.Program("llvm-link"), jobs.NoResponseFile)
	default:
		if c.Target.SPIRV {
			linkSPIRV(c)
		} else {
			linkCodeObject(c)
		}
	}
}

func addFeatures(c *toolchain.Command) {
	features := target.Features(c, c.Triple, c.Args, false)
	names := make([]string, len(features))
	for i, feature := range features {
		names[i] = feature.Text
	}
	if len(features) > 0 {
		c.Because(features[0].Reason, "-plugin-opt=-mattr="+strings.Join(names, ","))
	}
}

func linkCodeObject(c *toolchain.Command) {
	c.Rule("the runtime loads device code as a self-contained shared object")
	c.Add("-flavor", "gnu", "-m", "elf64_amdgpu", "--no-undefined", "-shared", "-plugin-opt=-amdgpu-internalize-symbols")
	c.When(opt.Hipstdpar, "-plugin-opt=-amdgpu-enable-hipstdpar")
	c.Rule("it is the default for AMDGPU's link-time code generation")
	mode := c.LTOMode(c.Args, actions.OffloadHIP)
	lto.AddOptions(c, c.LinkerProgram("ld.lld"), mode)
	addFeatures(c)
	if mode == toolchain.ThinLTO {
		c.Because(toolchain.Rule("AMDGPU cannot call across objects"), "-plugin-opt=-force-import-all")
		if c.Has(release.ThinLTOLocalCopies) {
			c.Because(toolchain.Rule("AMDGPU cannot call across objects"), "-plugin-opt=-avail-extern-to-local", "-plugin-opt=-avail-extern-gv-in-addrspace-to-local=3")
		}
	}
	for a := range c.Args.Each(opt.Mllvm) {
		if c.Has(release.HIPLinkLLVMOptions) {
			c.For(a, "-plugin-opt="+a.Value())
		}
	}
	if c.SaveTemps {
		c.For(c.InputArgs.Peek(opt.SaveTempsEQ), "-save-temps")
	}
	codegen.AddDebugCompression(c)
	c.Rule("only the host's link knows which kernels the program needs")
	c.Add("--whole-archive")
	for _, a := range c.Args.Take(opt.XoffloadLinker) {
		if _, forLLVM, _ := strings.Cut(a.Values[1], "-mllvm="); forLLVM != "" {
			c.For(a, "-plugin-opt="+forLLVM)
		} else {
			c.For(a, a.Values[1])
		}
	}
	c.WriteOutput("-o")
	addInputsAndArchives(c)
	c.Add("--no-whole-archive")
	c.Finish(jobs.Linker, linkerName, c.Program("lld"), jobs.NoResponseFile)
}

// bundleFatbin packs each architecture's code object, after an empty part for the host.
func bundleFatbin(c *toolchain.Command, output jobs.File) {
	c.Rule("the HIP runtime expects a bundle with page-aligned parts")
	kind := "hipv4"
	if c.Target.SPIRV {
		kind = "hip"
	} else if a := c.Args.Last(opt.McodeObjectVersionEQ); a != nil {
		if version, _ := gpu.CodeObjectVersion(c.Release, a.Value()); version < 4 {
			kind = "hip"
		}
	}
	targets := "-targets=host-x86_64-unknown-linux"
	if c.Has(release.FatbinHostPart) {
		targets += "-gnu"
	}
	for _, in := range c.Inputs {
		t := in.ToolChain.Common().Triple
		targets += "," + strings.Join([]string{kind, t.ArchName, t.Vendor, t.OS, t.Env, in.Action.Arch.Name}, "-")
	}
	c.Add("-type=o", "-bundle-align=4096", targets, "-input=/dev/null")
	for _, in := range c.Inputs {
		c.Read("-input=", *in.File, "")
	}
	c.Write("-output=", output)
	codegen.AddBundleCompression(c)
	c.Finish(jobs.Bundler, linkerName, c.Program("clang-offload-bundler"), jobs.NoResponseFile)
}

// SharedLinker is ld.lld when AMDGPU is the only target.
type SharedLinker struct{}

// Name implements toolchain.Tool.
func (SharedLinker) Name() string { return "amdgpu::Linker" }

// ConstructJob mirrors amdgpu::Linker.
func (SharedLinker) ConstructJob(c *toolchain.Command) {
	linker := c.LinkerProgram("ld.lld")
	c.Rule("the runtime loads device code as a self-contained shared object")
	if !c.Args.Has(opt.R) {
		c.Add("--no-undefined", "-shared")
	}
	if c.Has(release.AMDGPULinkOptionsLead) {
		addCodeGeneration(c)
		codegen.AddDebugCompression(c)
		c.AddFilePathFlags()
		c.All(opt.L)
		codegen.AddLinkerInputs(c)
	} else {
		codegen.AddDebugCompression(c)
		c.All(opt.L)
		c.AddFilePathFlags()
		codegen.AddLinkerInputs(c)
		addCodeGeneration(c)
	}
	if c.Has(release.AMDGPULinkFeatures) {
		addFeatures(c)
	}
	c.AddGPULibC()
	c.WriteOutput("-o")
	c.Finish(jobs.Linker, "ld.lld", linker, jobs.AtFile)
}

// addCodeGeneration is for the inputs that are bitcode.
func addCodeGeneration(c *toolchain.Command) {
	if c.LTO != toolchain.NoLTO {
		lto.AddOptions(c, c.LinkerProgram("ld.lld"), c.LTO)
		return
	}
	switch a := c.Args.Last(opt.McpuEQ); {
	case a == nil:
	case c.Has(release.AMDGPULinkFeatures):
		c.For(a, "-plugin-opt=mcpu="+target.CPU(c, c.Triple, c.Args).Text)
	default:
		c.For(a, "-plugin-opt=mcpu="+a.Value())
	}
}
