// Package clang owns the jobs of clang's own programs, which are the same for every
// toolchain: cc1, cc1as, the bundler, the packager and the linker wrapper. It reaches
// toolchains only through their interface.
package clang

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/opt"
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
	freestanding, unifiedLTO, modernCXX   bool
	keepsFramePointer, needsCallFrameInfo bool
}

// ConstructJob mirrors Clang::ConstructJob.
func (Compiler) ConstructJob(command *toolchain.Command) {
	if command.Offload == actions.NoOffload {
		command.Expect(64)
	} else {
		command.Expect(112)
	}
	c := &cc1{Command: command, input: command.Inputs[0], lto: command.LTO}
	c.kernel = c.Args.Last(opt.Mkernel, opt.FappleKext)
	if c.onDevice() {
		c.lto = c.OffloadLTO
	}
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

// step adds some words to a cc1 command. Most are rows that only forward an option.
type step interface{ apply(c *cc1) }

type (
	// family is a function, and the reason for what it adds unasked.
	family struct {
		add func(*cc1)
		why string
	}
	// last forwards the last use of any of the options.
	last []opt.ID
	// all forwards every use of the options.
	all []opt.ID
	// wins forwards the first option if it comes after the second.
	wins [2]opt.ID
	// becomes adds words, split at spaces, if on is used and off does not follow it.
	becomes struct {
		on, off opt.ID
		words   string
	}
	// valued forwards the last use's value after a word of its own.
	valued struct {
		id   opt.ID
		flag string
	}
	// ignored claims the options.
	ignored []opt.ID
	// foreign rejects the last use of options that only other targets have.
	foreign []opt.ID
)

// run passes over the commonest rows without a call: nearly all of them find nothing to forward.
func (c *cc1) run(steps []step) {
	args := c.Args
	for _, s := range steps {
		switch s := s.(type) {
		case last:
			if args.Mentions(s...) {
				s.apply(c)
			}
		case wins:
			if args.Mentions(s[0], s[1]) {
				s.apply(c)
			}
		case family:
			s.apply(c)
		default:
			s.apply(c)
		}
	}
}

func (f family) apply(c *cc1) {
	c.Rule(f.why)
	f.add(c)
}

func (l last) apply(c *cc1)    { c.Last(l...) }
func (a all) apply(c *cc1)     { c.All(a...) }
func (w wins) apply(c *cc1)    { c.OptIn(w[0], w[1]) }
func (i ignored) apply(c *cc1) { c.Args.Claim(i...) }

func (b becomes) apply(c *cc1) {
	if a := c.Args.Winner(b.on, b.off); a != nil {
		c.For(a, strings.Fields(b.words)...)
	}
}

func (v valued) apply(c *cc1) {
	if a := c.Args.Last(v.id); a != nil {
		c.For(a, v.flag, a.Value())
	}
}

func (f foreign) apply(c *cc1) {
	if a := c.Args.Last(f...); a != nil {
		c.Reject(a.Spelling)
	}
}
