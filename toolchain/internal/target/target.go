// Package target owns what a job says about the processor: its name, its features,
// and the options that only one architecture has. It must not import the toolchains.
package target

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// CPU returns the processor to compile for, with empty Text if there is none. It
// mirrors getCPUName. The triple and arguments may be the host's in a device job.
func CPU(c *toolchain.Command, t toolchain.Triple, args *options.Args) jobs.Word {
	switch t.Arch {
	case toolchain.X8664, toolchain.X86:
		return x86CPU(c, t, args)
	case toolchain.AArch64:
		return aarch64CPUName(c, args)
	case toolchain.PPC64LE:
		return ppcCPU(c, args.Last(opt.McpuEQ))
	}
	reason := toolchain.Pipeline("the job is for this GPU architecture")
	if a := args.Peek(opt.MarchEQ, opt.McpuEQ); a.FromUser() {
		reason = toolchain.Argument(a)
	}
	return jobs.Word{Text: gpuCPU(c, t, args), Reason: reason}
}

// Features returns words such as "+avx" and "-sse4a", the last for each feature. It
// mirrors getTargetFeatures.
func Features(c *toolchain.Command, t toolchain.Triple, args *options.Args, forAssembler bool) []jobs.Word {
	f := features{c: c, triple: t, args: args}
	switch t.Arch {
	case toolchain.X8664, toolchain.X86:
		f.x86()
	case toolchain.AArch64:
		f.aarch64(forAssembler)
	case toolchain.PPC64LE:
		f.ppc()
	default:
		f.words = gpuFeatures(c, t, args)
	}
	return lastOfEach(f.words)
}

func lastOfEach(words []jobs.Word) []jobs.Word {
	kept := len(words)
	for _, word := range slices.Backward(words) {
		if !slices.ContainsFunc(words[kept:], func(later jobs.Word) bool { return later.Text[1:] == word.Text[1:] }) {
			kept--
			words[kept] = word
		}
	}
	return words[kept:]
}

// features collects the features of one target.
type features struct {
	c      *toolchain.Command
	triple toolchain.Triple
	args   *options.Args
	words  []jobs.Word
}

// add adds features because of an argument, unless it is nil.
func (f *features) add(a *options.Arg, names ...string) {
	if a != nil {
		f.words = append(f.words, jobs.Words(f.c.ReasonFor(a), names...)...)
	}
}

// reject takes nil too.
func (f *features) reject(a *options.Arg) {
	if a == nil {
		return
	}
	triple := f.triple.Normalize().String()
	if f.triple.IsMSVC() && f.triple == f.c.Triple {
		triple = f.c.EffectiveTriple()
	}
	f.c.Report(msg.UnsupportedForTarget, a.Spelling, triple)
}

// reserve keeps the compiler from using the register of an -ffixed- option, which may be nil.
func (f *features) reserve(a *options.Arg) {
	if a != nil {
		f.add(a, "+reserve-"+strings.TrimPrefix(a.Name(), "ffixed-"))
	}
}

// groupFeatures turns each -mNAME and -mno-NAME of a group into a feature.
func groupFeatures(c *toolchain.Command, args *options.Args, group opt.ID) []jobs.Word {
	var words []jobs.Word
	for _, a := range args.Take(group) {
		words = append(words, jobs.Word{Text: featureOf(a), Reason: c.ReasonFor(a)})
	}
	return words
}

func featureOf(a *options.Arg) string {
	if name, off := strings.CutPrefix(a.Name(), "mno-"); off {
		return "-" + name
	}
	return "+" + a.Name()[1:]
}

// alias is a second name of a processor.
type alias struct{ name, meaning string }

func resolve(aliases []alias, name string) string {
	for _, a := range aliases {
		if a.name == name {
			return a.meaning
		}
	}
	return name
}

// AddCompilerOptions adds the features and the architecture's own options to a cc1
// command. It mirrors Clang::RenderTargetOptions.
func AddCompilerOptions(c *toolchain.Command) {
	for _, feature := range Features(c, c.Triple, c.Args, false) {
		c.Because(feature.Reason, "-target-feature", feature.Text)
	}
	switch c.Triple.Arch {
	case toolchain.X8664, toolchain.X86:
		addX86Options(c)
	case toolchain.AArch64:
		addAArch64Options(c)
	case toolchain.PPC64LE:
		addPPCOptions(c)
	}
}

// disableRedZone leaves -mkernel unclaimed after -mno-red-zone, as clang does.
func disableRedZone(c *toolchain.Command) {
	if !c.If(opt.MnoRedZone, opt.MredZone, false, "-disable-red-zone") && !c.When(opt.Mkernel, "-disable-red-zone") {
		c.When(opt.FappleKext, "-disable-red-zone")
	}
}

// AddAssemblerOptions adds the architecture's own options to a cc1as command.
func AddAssemblerOptions(c *toolchain.Command) {
	switch c.Triple.Arch {
	case toolchain.X8664, toolchain.X86:
		AddBranchAlignment(c, "")
		addAssemblySyntax(c)
	case toolchain.AArch64:
		c.When(opt.MmarkBtiProperty, "-mllvm", "-aarch64-mark-bti-property")
	}
}

// AddGNUAssemblerOptions tells the GNU assembler which processor to assemble for.
func AddGNUAssemblerOptions(c *toolchain.Command) {
	switch c.Triple.Arch {
	case toolchain.X8664:
		c.Because(toolchain.Rule("the target is x86-64"), "--64")
	case toolchain.X86:
		c.Because(toolchain.Rule("the target is 32-bit x86"), "--32")
	case toolchain.AArch64:
		c.Because(toolchain.Rule("the target is little-endian"), "-EL")
		c.Last(opt.MarchEQ)
		// The assembler does not know Qualcomm's processors, so clang names their kin.
		switch a := c.Args.Last(opt.McpuEQ); strings.ToLower(a.Value()) {
		case "krait":
			c.For(a, "-mcpu=cortex-a15")
		case "kryo":
			c.For(a, "-mcpu=cortex-a57")
		default:
			c.Render(a)
		}
	case toolchain.PPC64LE:
		c.Because(toolchain.Rule("the target is 64-bit little-endian PowerPC"), "-a64", "-mppc64", "-mlittle-endian")
		cpu := CPU(c, c.Triple, c.Args)
		c.Because(cpu.Reason, ppcAssemblerMode(cpu.Text))
	}
}
