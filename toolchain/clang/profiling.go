package clang

import (
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// This file holds the profiling options that the instrument package leaves to cc1.

var patchOffsetTooLarge = diag.Message{Severity: diag.Error, Format: "the second argument of '-fpatchable-function-entry' must be smaller than the first argument"}

func memoryProfile(c *cc1) {
	generate := c.Args.Last(opt.FmemoryProfile, opt.FmemoryProfileEQ, opt.FnoMemoryProfile)
	if !generate.Is(opt.FnoMemoryProfile) {
		c.Render(generate)
	}
	use := c.Args.Last(opt.FmemoryProfileUseEQ)
	if use == nil {
		return
	}
	for _, other := range [...]*options.Arg{generate, c.Args.Last(opt.FprofileGenerate, opt.FprofileGenerateEQ)} {
		if other != nil {
			c.Report(msg.NotAllowedWith, use.String(), other.String())
		}
	}
	c.Render(use)
}

func profileAndCoverage(c *cc1) {
	if !c.Triple.IsGPU() || c.isArch(toolchain.AMDGCN) && c.Has(release.AMDGPUProfiles) {
		instrument.AddProfileOptions(c.Command)
		if !c.Has(release.UnusedCompileOnly) {
			c.Args.Claim(opt.LowerC)
		}
	}
}

func sampleInference(c *cc1) {
	if a := instrument.SampleProfile(c.Args); a != nil && c.Args.Enabled(opt.FsampleProfileUseProfi, opt.FnoSampleProfileUseProfi, c.Has(release.ProfileInference)) {
		c.For(a, "-mllvm", "-sample-profile-use-profi")
	}
}

// sampleProfile leaves out GPU code: the samples are the host's.
func sampleProfile(c *cc1) {
	if c.onDevice() && c.isGPULanguage() {
		return
	}
	if a := instrument.SampleProfile(c.Args); a != nil {
		if c.Args.Has(opt.FprofileGenerate, opt.FprofileGenerateEQ, opt.FcsProfileGenerate, opt.FcsProfileGenerateEQ, opt.FprofileUseEQ) {
			c.NotModelled("a sample profile together with instrumented profiling")
		}
		if c.Exists(a.Value()) {
			c.Render(a)
		} else {
			c.Report(msg.NoSuchFile, a.Value())
		}
	}
	c.Last(opt.FprofileRemappingFileEQ)
	if a := c.Args.Winner(opt.FpseudoProbeForProfiling, opt.FnoPseudoProbeForProfiling); a != nil {
		c.Render(a)
		c.Why = c.ReasonFor(a)
		c.If(opt.FuniqueInternalLinkageNames, opt.FnoUniqueInternalLinkageNames, true, "-funique-internal-linkage-names")
	}
}

func profileLists(c *cc1) {
	for _, a := range c.Args.Take(opt.FprofileListEQ) {
		if c.Exists(a.Value()) {
			c.Render(a)
		} else {
			c.Report(msg.NoSuchFile, a.Value())
		}
	}
}

// patchableEntry reads SIZE[,OFFSET[,SECTION]].
func patchableEntry(c *cc1) {
	a := c.Args.Last(opt.FpatchableFunctionEntryEQ)
	if a == nil {
		return
	}
	fields := append(strings.SplitN(a.Value(), ",", 3), "0")
	size, sizeOK := codegen.Unsigned(fields[0])
	offset, offsetOK := codegen.Unsigned(fields[1])
	hasSection := len(fields) == 4
	switch {
	case !c.Triple.IsCPU(), c.isArch(toolchain.PPC64LE) && !c.Has(release.PatchablePPC):
		c.Reject(a.String())
	case !sizeOK || !offsetOK || hasSection && (fields[2] == "" || !c.Has(release.PatchableSection)):
		c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
	case size < offset:
		c.Report(patchOffsetTooLarge)
	default:
		c.For(a, a.Spelling+strconv.Itoa(size), "-fpatchable-function-entry-offset="+strconv.Itoa(offset))
		if hasSection {
			c.For(a, "-fpatchable-function-entry-section="+fields[2])
		}
	}
}

func hotpatchList(c *cc1) {
	for _, a := range c.Args.Take(opt.FmsSecureHotpatchFunctionsList) {
		for _, name := range a.Values {
			c.For(a, a.Spelling+name)
		}
	}
}

func mcount(c *cc1) {
	if c.Profiling {
		c.Last(opt.Pg)
		for _, id := range [...]opt.ID{opt.Mfentry, opt.MnopMcount, opt.MrecordMcount} {
			if a := c.Args.Last(id); a.Is(opt.Mfentry) && c.Triple.IsX86() {
				c.Render(a)
			} else if a != nil {
				c.Reject(a.String())
			}
		}
	}
	if a := c.Args.Last(opt.LowerP); a != nil {
		c.Reject(a.String())
	}
	for a := range c.Args.Each(opt.LowerB, opt.K, opt.MxcoffBuildIdEQ) {
		c.Reject(a.Spelling)
	}
}

func profilingNeedsFramePointer(c *cc1) {
	if a := c.Args.Last(opt.Pg); a != nil && !c.keepsFramePointer && !c.Args.Has(opt.Mfentry) {
		c.Report(msg.NotAllowedWith, "-fomit-frame-pointer", a.String())
	}
}
