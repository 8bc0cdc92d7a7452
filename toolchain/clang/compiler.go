// Package clang owns the jobs of clang's own programs, which are the same for every
// toolchain: cc1, cc1as, the bundler, the packager and the linker wrapper. It reaches
// toolchains only through their interface.
package clang

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// Compiler is clang -cc1.
type Compiler struct{}

// Name implements toolchain.Tool.
func (Compiler) Name() string { return "clang" }

// cc1 is a compile command while it is built. The fields below the blank line are
// left by one step for a later one.
type cc1 struct {
	*toolchain.Command
	input toolchain.Input
	// embedded is what the other side made: device code for a host, the host's IR for a device.
	embedded []toolchain.Input
	lto      toolchain.LTO
	// kernel is -mkernel or -fapple-kext.
	kernel *options.Arg

	pic                                   codegen.Relocation
	sanitizers                            *instrument.Sanitizers
	freestanding, unifiedLTO              bool
	modernCXX, likeMSVC, isBefore2015     bool
	keepsFramePointer, needsCallFrameInfo bool
}

// ConstructJob mirrors Clang::ConstructJob.
func (Compiler) ConstructJob(command *toolchain.Command) {
	if command.Offload == actions.NoOffload {
		command.Expect(64)
	} else {
		command.Expect(112)
	}
	c := &cc1{Command: command, input: command.Inputs[0], lto: command.LTOMode(command.Args, command.Action.Device)}
	c.kernel = c.Args.Last(opt.Mkernel, opt.FappleKext)
	for _, in := range c.Inputs[1:] {
		if in.Type != actions.Nothing {
			c.embedded = append(c.embedded, in)
		}
	}
	c.run(cc1Steps[:])
	c.Finish(jobs.Compiler, "clang frontend", self(command), jobs.AtFile)
}

func self(c *toolchain.Command) jobs.Word {
	return jobs.Word{Text: c.Executable, Reason: toolchain.Setting("clang runs itself for this step")}
}

func (c *cc1) onDevice() bool { return c.Action.Device != actions.NoOffload }

// isCUDA, isHIP and isGPULanguage hold for the host's side too.
func (c *cc1) isCUDA() bool        { return c.Action.Model() == actions.OffloadCUDA }
func (c *cc1) isHIP() bool         { return c.Action.Model() == actions.OffloadHIP }
func (c *cc1) isGPULanguage() bool { return c.isCUDA() || c.isHIP() }

// isX86OrAArch64 holds for the processors that have most of the backend's features.
func (c *cc1) isX86OrAArch64() bool { return c.Triple.IsX86() || c.Triple.Arch == toolchain.AArch64 }

func (c *cc1) isArch(archs ...toolchain.Arch) bool { return slices.Contains(archs, c.Triple.Arch) }

// associated returns the job's toolchain, then those of the other side.
func associated(c *toolchain.Command) []toolchain.ToolChain {
	switch {
	case c.Action.Serves != actions.NoOffload:
		return append([]toolchain.ToolChain{c.ToolChain}, c.Devices...)
	case c.Action.Device != actions.NoOffload:
		return []toolchain.ToolChain{c.ToolChain, c.Host}
	}
	return []toolchain.ToolChain{c.ToolChain}
}
