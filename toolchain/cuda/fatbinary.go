package cuda

import (
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// FatBinary packs the cubins of real architectures, and the PTX of virtual ones, into
// the container that the CUDA runtime chooses from.
type FatBinary struct{ toolChain *ToolChain }

// Name implements toolchain.Tool.
func (FatBinary) Name() string { return "NVPTX::Linker" }

// ConstructJob mirrors NVPTX::FatBinary.
func (t FatBinary) ConstructJob(c *toolchain.Command) {
	c.Expect(8)
	if in := t.toolChain.Installation; in.Version <= 100 {
		c.Because(in.versionReason, "--cuda")
	}
	c.Because(toolchain.Rule("the device code has "+width(c)+"-bit addresses, as the host has"), "-"+width(c))
	c.WriteOutput("--create")
	if c.Output.File.IsTemp() {
		c.Explain(2, toolchain.Pipeline("the host's compile embeds this file"))
	}
	if a := fullDebug(c.Args); a != nil {
		c.For(a, "-g")
	}
	for _, in := range c.Inputs {
		arch, kind := in.Action.Arch.Name, "elf"
		reason := toolchain.Pipeline("each architecture that is compiled for gets its machine code embedded")
		if in.Type == actions.PPAsm {
			included, cause := includesPTX(c, arch)
			if !included {
				continue
			}
			c.Rule("with this release and offload driver, each architecture's PTX is embedded by default")
			kind, reason = "ptx", c.ReasonFor(cause)
		}
		c.Read(imageFlag(c, kind, strings.TrimPrefix(arch, "sm_"))+",file=", *in.File, "")
		c.Explain(1, reason)
	}
	codegen.Forward(c, declare.NVIDIA, opt.XcudaFatbinary)
	c.Finish(jobs.FatBinary, "fatbinary", c.Program("fatbinary"), jobs.OptionsFile)
}

// imageFlag describes an image for an architecture such as "90a".
func imageFlag(c *toolchain.Command, kind, number string) string {
	switch {
	case c.Has(release.FatbinaryImage3):
		return "--image3=kind=" + kind + ",sm=" + number
	case kind == "elf":
		return "--image=profile=sm_" + number
	case number == "21":
		return "--image=profile=compute_20" // it has no virtual architecture of its own
	}
	return "--image=profile=compute_" + number
}

// includesPTX reports whether later GPUs can compile the architecture's code when it
// is loaded. Only the old driver allows for that by default.
func includesPTX(c *toolchain.Command, arch string) (included bool, cause *options.Arg) {
	included = !c.UsesNewDriver(c.Args) || !c.Has(release.NewDriverPTX)
	for _, a := range c.Args.Take(opt.CudaIncludePtxEQ, opt.NoCudaIncludePtxEQ) {
		if a.Value() == "all" || a.Value() == arch {
			included, cause = a.Is(opt.CudaIncludePtxEQ), a
		}
	}
	return included, cause
}
