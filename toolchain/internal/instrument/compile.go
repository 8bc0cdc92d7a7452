package instrument

import (
	"cmp"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
)

var (
	arityUnsupported = diag.Message{Severity: diag.Error, Format: "target '%0' is unsupported by -fsanitize-kcfi-arity"}
	needsMemtag      = diag.Message{Severity: diag.Error, Format: "'-fsanitize=memtag-stack' requires hardware support (+memtag). For Armv8 or Armv9, try compiling with -march=armv8a+memtag or -march=armv9a+memtag"}
)

// AddCompilerOptions adds to a cc1 command. It mirrors SanitizerArgs::addArgs.
func (s *Sanitizers) AddCompilerOptions(c *toolchain.Command) {
	if c.Triple.IsNVPTX() || c.Triple.Arch == toolchain.AMDGCN && !c.Args.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true) {
		return
	}
	c.Job.Args = append(c.Job.Args, s.coverageWords...)
	addLists(c, s.coverageLists)
	if !c.Triple.IsGPU() && (!c.Target.AMDSPIRV || c.Has(release.SPIRVAsAMDGPU)) {
		c.Job.Args = append(c.Job.Args, s.metadataWords...)
		addLists(c, s.metadataLists)
	}
	if c.Triple.IsMSVC() {
		s.addDependentLibraries(c)
	}
	if s.enabled.empty() {
		return
	}
	addList := func(on, off opt.ID, prefix string, list set) {
		if !list.empty() {
			c.For(cmp.Or(c.Args.Peek(on, off), s.because(list.kinds)), prefix+list.kinds.String())
		}
	}
	c.For(s.because(s.enabled.kinds), "-fsanitize="+s.enabled.kinds.String())
	addList(opt.FsanitizeRecoverEQ, opt.FnoSanitizeRecoverEQ, "-fsanitize-recover=", s.recover)
	addList(opt.FsanitizeTrapEQ, opt.FnoSanitizeTrapEQ, "-fsanitize-trap=", s.trap)
	addList(opt.FsanitizeMergeHandlersEQ, opt.FnoSanitizeMergeHandlersEQ, "-fsanitize-merge=", s.merge)
	if s.cutoffs.Text != "" {
		c.Job.Args = append(c.Job.Args, s.cutoffs)
	}
	addList(opt.FsanitizeAnnotateDebugInfoEQ, opt.FnoSanitizeAnnotateDebugInfoEQ, "-fsanitize-annotate-debug-info=", s.annotate)
	c.Last(opt.FsanitizeDebugTrapReasonsEQ)
	addLists(c, s.lists)
	c.Job.Args = append(c.Job.Args, s.tuning...)

	if c.Triple.IsGPU() && s.option(kcfi, opt.FsanitizeKcfiArity) != nil {
		c.Report(arityUnsupported, c.Triple.String())
	}
	if classes := s.enabled.kinds & cfi &^ cfiIcall; classes != 0 && !c.Triple.IsMSVC() && !c.Args.Has(opt.FvisibilityEQ) {
		c.Report(msg.OnlyAllowedWith, s.blame(classes), "-fvisibility=")
	}
	if s.enabled.has(memtagStack) && !hasFeature(c.Job.Args, "+mte") {
		c.Report(needsMemtag)
	}
}

func hasFeature(words []jobs.Word, feature string) bool {
	for i := 1; i < len(words); i++ {
		if words[i-1].Text == "-target-feature" && words[i].Text == feature {
			return true
		}
	}
	return false
}
