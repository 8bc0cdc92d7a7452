package instrument

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

var objectSizeAtO0 = diag.Message{Severity: diag.Warning, NoWerror: true, Groups: "invalid-command-line-argument", Format: "the object size sanitizer has no effect at -O0, but is explicitly enabled: %0"}

const (
	// checks report through UBSan's runtime, and can trap instead.
	checks     = undefined | integer | implicitConversion | nullability | floatDivideByZero | objcCast
	trappable  = checks | localBounds | cfi
	recovering = checks | vptr
	// shadowed are the sanitizers that each want the address space to themselves.
	shadowed = address | hwaddress | leak | thread | memory | kernelAddress
)

// conflicts lists sanitizers and those that they exclude, in the order of clang's errors.
var conflicts = [...]struct{ one, others kinds }{
	{address, thread | memory},
	{typeAliasing, address | kernelAddress | memory | leak | thread},
	{thread, memory},
	{leak, thread | memory},
	{kernelAddress, address | leak | thread | memory},
	{hwaddress, address | thread | memory | kernelAddress},
	{scudo, shadowed},
	{safeStack, shadowed},
	{kernelHwaddress, shadowed | safeStack},
	{kernelMemory, shadowed | scudo | safeStack},
	{memtag, address | kernelAddress | hwaddress | kernelHwaddress},
	{kcfi, function},
	{realtime, address | thread | undefined | memory},
	{allocToken, address | hwaddress | kernelAddress | kernelHwaddress | memory},
}

// ROCm is an AMD toolchain without a host. With ROCm's device libraries it has
// AddressSanitizer and no other.
type ROCm interface{ UsesROCmLibraries() bool }

func supportedKinds(c *toolchain.Command) kinds {
	const anywhere = trappable&^(cfiIcall|objcCast) | cfiCastStrict | kcfi | allocToken
	if (c.Triple.Arch == toolchain.AMDGCN || c.Target.AMDSPIRV) && c.Has(release.GPUUndefinedChecks) {
		return anywhere | address
	}
	if tc, ok := c.ToolChain.(ROCm); ok && tc.UsesROCmLibraries() && c.Has(release.OpenCLSanitizer) {
		return address
	}
	const linux = anywhere | address | pointerCompare | pointerSubtract | kernelAddress | memory | thread | leak |
		realtime | fuzzer | fuzzerNoLink | vptr | safeStack | scudo
	const x86AndArm = linux | cfiIcall | shadowCallStack | hwaddress | kernelHwaddress | dataflow | typeAliasing
	host := c.Triple
	if c.Aux != nil {
		host = c.Aux.Common().Triple
	}
	if host.IsMSVC() {
		kinds := anywhere&^cfiMfcall | cfiIcall | address | pointerCompare | pointerSubtract | fuzzer | fuzzerNoLink | shadowCallStack
		if host.Arch == toolchain.AArch64 {
			kinds |= memtag
		}
		if c.Host.Common().LinksAsGNU {
			kinds = kinds&^(fuzzer|fuzzerNoLink) | cfiMfcall
		}
		return kinds
	}
	switch host.Arch {
	case toolchain.X86:
		return linux&^thread | cfiIcall
	case toolchain.X8664:
		return x86AndArm | kernelMemory | numerical
	case toolchain.AArch64:
		return x86AndArm | memtag
	case toolchain.PPC64LE:
		if c.Has(release.PPCKernelMemory) {
			return linux | kernelMemory
		}
		return linux
	}
	return anywhere
}

// Sanitizers is what the sanitizer options of one job come to.
type Sanitizers struct {
	c *toolchain.Command
	// quiet is set for all but a toolchain's first job, so that a mistake is reported once.
	quiet bool

	enabled, recover, trap, merge, annotate set
	// named holds what any -fsanitize= names, removed what any -fno-sanitize= does.
	// Options for a sanitizer count even if it is taken back later.
	named, removed set
	diagnosed      set
	// trapsVptr says that a group made vptr trap, which it cannot.
	trapsVptr bool

	// These are nil unless the option is in force.
	minimal, crossDSO, stats, trapLoop, pageAliases, shared, memoryProfile *options.Arg
	link, linkCXX                                                          bool
	memtagMode                                                             string

	coverage coverage
	// Words for cc1: those that need no sanitizer, and those that follow -fsanitize=.
	coverageLists, metadataLists, lists  []listFile
	coverageWords, metadataWords, tuning []jobs.Word
	cutoffs                              jobs.Word
}

// ParseSanitizers reads the command's arguments. It mirrors ToolChain::getSanitizerArgs,
// and keeps the order of its diagnostics.
func ParseSanitizers(c *toolchain.Command) *Sanitizers {
	s := &Sanitizers{c: c}
	s.parse()
	return s
}

// parse stands apart so that ParseSanitizers is inlined, and a link's result stays on the stack.
func (s *Sanitizers) parse() {
	c := s.c
	s.quiet, c.SanitizersChecked = c.SanitizersChecked, true
	s.crossDSO = c.Args.Winner(opt.FsanitizeCfiCrossDso, opt.FnoSanitizeCfiCrossDso)
	s.minimal = c.Args.Winner(opt.FsanitizeMinimalRuntime, opt.FnoSanitizeMinimalRuntime)
	s.stats = c.Args.Winner(opt.FsanitizeStats, opt.FnoSanitizeStats)
	s.trapLoop = c.Args.Winner(opt.FsanitizeTrapLoop, opt.FnoSanitizeTrapLoop)
	if (c.Aux != nil || c.Triple.Arch == toolchain.SPIRV64) && c.Has(release.GPUUndefinedChecks) {
		c.Args.Claim(opt.FgpuSanitize, opt.FnoGpuSanitize)
	}
	s.parseTraps()
	s.choose()
	s.checkCombination()

	const alwaysRecovering = kernelAddress | kernelHwaddress | kcfi
	const neverRecovering = unreachable | missingReturn | allocToken
	s.recover = s.selection(opt.FsanitizeRecoverEQ, opt.FnoSanitizeRecoverEQ, recovering|alwaysRecovering, alwaysRecovering, neverRecovering)
	if s.enabled.has(alwaysRecovering) && c.Has(release.FixedRecovery) {
		s.recover.kinds |= alwaysRecovering
	}
	s.recover = s.recover.without(onlyOf(neverRecovering)).and(s.enabled).without(s.trap)
	s.trap = s.trap.and(s.enabled)
	if s.enabled.has(undefined|vptr) && c.Has(release.MergedHandlers) {
		s.merge.kinds = undefined | vptr
	}
	s.merge = s.selection(opt.FsanitizeMergeHandlersEQ, opt.FnoSanitizeMergeHandlersEQ, s.merge.kinds, 0, 0).and(s.enabled)
	s.parseCutoffs()
	s.annotate = s.selection(opt.FsanitizeAnnotateDebugInfoEQ, opt.FnoSanitizeAnnotateDebugInfoEQ, 0, 0, 0).and(s.enabled)
	s.parseIgnoreLists()
	s.parseTuning()

	s.shared = c.Args.Winner(opt.SharedLibsan, opt.StaticLibsan)
	s.link = c.Args.Enabled(opt.FsanitizeLinkRuntime, opt.FnoSanitizeLinkRuntime, !c.Args.Has(opt.R) || !c.Has(release.PartialLinkLacksRuntimes))
	s.linkCXX = c.Args.Enabled(opt.FsanitizeLinkCxxRuntime, opt.FnoSanitizeLinkCxxRuntime, c.Mode == toolchain.ModeGXX)
	if a := c.Args.Last(opt.FmemoryProfile, opt.FmemoryProfileEQ, opt.FnoMemoryProfile); !a.Is(opt.FnoMemoryProfile) {
		s.memoryProfile = a
	}
}

func (s *Sanitizers) parseTraps() {
	s.trap = s.selection(opt.FsanitizeTrapEQ, opt.FnoSanitizeTrapEQ, cfi|s.boundsWithHandlers(), 0, ^trappable)
	s.trapsVptr = s.trap.has(vptr) && !s.c.Has(release.UndefinedLacksVptr)
	if !s.trap.without(set{kinds: trappable}).empty() && s.c.Has(release.TrapAllSpares) {
		s.trap = s.trap.without(onlyOf(^trappable))
	}
}

// boundsWithHandlers is local-bounds where it can report, and so has to be told to trap.
func (s *Sanitizers) boundsWithHandlers() kinds {
	if s.c.Args.Peek(opt.FsanitizeEQ) != nil && s.c.Has(release.BoundsHandlers) {
		return localBounds
	}
	return 0
}

// NeedsUnwindTables reports whether a sanitizer's runtime walks the stack.
func (s *Sanitizers) NeedsUnwindTables() bool {
	return s.enabled.has(address | hwaddress | typeAliasing | thread | memory | dataflow | numerical)
}

// NeedsLTO reports whether a sanitizer has to see the whole program.
func (s *Sanitizers) NeedsLTO() bool { return s.enabled.has(cfi) }

// NeedsASan reports whether AddressSanitizer's runtime is needed.
func (s *Sanitizers) NeedsASan() bool { return s.enabled.has(address) }

func (s *Sanitizers) report(m diag.Message, args ...string) {
	if !s.quiet {
		s.c.Report(m, args...)
	}
}

// values returns what an argument names, with groups unexpanded.
func (s *Sanitizers) values(a *options.Arg) set {
	var all set
	for _, value := range a.Values {
		if one := s.lookUp(value); one.empty() || value == "all" && a.Is(opt.FsanitizeEQ) {
			s.report(msg.UnsupportedValue, a.Spelling, value)
		} else {
			all = all.or(one)
		}
	}
	return all
}

// selection applies a pair of options such as -f[no-]sanitize-trap=, left to right.
// To ask for one of never, or against one of always, is a mistake.
func (s *Sanitizers) selection(on, off opt.ID, initial, always, never kinds) set {
	chosen := set{kinds: initial}
	var reported set
	for _, a := range s.c.Args.Take(on, off) {
		values := s.values(a)
		mistakes := values.and(onlyOf(never))
		if a.Is(on) {
			chosen = chosen.or(s.expand(values))
		} else {
			chosen, mistakes = chosen.without(s.expand(values)), values.and(set{kinds: always})
		}
		if mistakes = mistakes.without(reported); !mistakes.empty() {
			s.report(msg.UnsupportedValue, a.Spelling, mistakes.String())
			reported = reported.or(mistakes)
		}
	}
	return chosen
}

// choose goes from right to left, so that nothing is reported that is taken back later.
func (s *Sanitizers) choose() {
	level := s.c.Args.Last(opt.OGroup)
	for _, a := range slices.Backward(s.c.Args.Take(opt.FsanitizeEQ, opt.FnoSanitizeEQ)) {
		values := s.values(a)
		if a.Is(opt.FnoSanitizeEQ) {
			s.removed = s.removed.or(s.expand(values))
			continue
		}
		if level == nil || level.Is(opt.O0) {
			if s.removed.kinds |= objectSize; values.has(objectSize) {
				s.report(objectSizeAtO0, a.String())
			}
		}
		s.named = s.named.or(s.expand(values))
		s.enable(a, values.without(s.removed))
	}
	if s.withoutRTTI() {
		s.enabled.kinds &^= vptr
	}
}

func (s *Sanitizers) withoutRTTI() bool { return s.c.RTTI != nil && !s.c.RTTI.Is(opt.Frtti) }

// enable refuses what cannot work if it is asked for by name, and drops it silently if
// it only comes with a group.
func (s *Sanitizers) enable(a *options.Arg, add set) {
	c := s.c
	var impossible set
	refuse := func(bad set, m diag.Message, other string) {
		if fresh := add.and(bad).without(s.diagnosed); !fresh.empty() {
			s.report(m, s.describe(a, fresh), other)
			s.diagnosed = s.diagnosed.or(fresh)
		}
		add, impossible = add.without(bad), impossible.or(bad)
	}
	refuseOne := func(k kinds, m diag.Message, other string) {
		if add.without(s.diagnosed).has(k) {
			s.report(m, "-fsanitize="+k.String(), other)
			add.kinds &^= k
			s.diagnosed.kinds |= k
		}
	}
	if (c.Triple.Arch == toolchain.AMDGCN || c.Target.SPIRV) && c.Has(release.GPUUndefinedChecks) {
		if tc, ok := c.ToolChain.(ROCm); !ok {
			add = s.dropForAMDGPU(a, add)
		} else if tc.UsesROCmLibraries() && add.has(address) && !hasXNACK(c.Base, c.Args.Value(opt.McpuEQ)) {
			c.NotModelled(a.String() + " for OpenCL on a GPU without xnack+")
		}
	}
	if c.Triple.IsNVPTX() && c.Aux != nil && c.Has(release.GPUUndefinedChecks) {
		add = s.dropUnsupported(a, add)
	}
	if s.trapsVptr {
		refuse(set{kinds: vptr}, msg.NotAllowedWith, "-fsanitize-trap=undefined")
	}
	if s.minimal != nil {
		refuse(set{kinds: vptr}, msg.NotAllowedWith, "-fsanitize-minimal-runtime")
	}
	if model := c.Args.Last(opt.McmodelEQ); model != nil && model.Value() != "small" {
		refuseOne(function, msg.OnlyAllowedWith, "-mcmodel=small")
	}
	// These two read a hash that stands before a function's code.
	if only := c.Args.Peek(opt.MexecuteOnly, opt.MnoExecuteOnly); only.Is(opt.MexecuteOnly) {
		refuse(set{kinds: function | kcfi}, msg.NotAllowedWith, only.String())
	}
	if s.crossDSO != nil {
		refuseOne(cfiMfcall, msg.NotAllowedWith, "-fsanitize-cfi-cross-dso")
		impossible.kinds |= cfiMfcall
	}
	refuse(onlyOf(^supportedKinds(c)), msg.UnsupportedForTarget, c.Triple.String())
	if add.has(vptr) && s.withoutRTTI() {
		s.report(msg.NotAllowedWith, "-fsanitize=vptr", c.RTTI.String())
		s.removed.kinds |= vptr
	}
	if add = s.expand(add).without(s.removed).without(impossible); add.groups&undefinedGroup != 0 {
		add.kinds &^= definedOverflows(c)
	}
	if add.has(fuzzer) {
		add.kinds |= fuzzerNoLink
	}
	s.enabled = s.enabled.or(add)
}

// definedOverflows returns the checks for what -fwrapv and its relatives make legal.
func definedOverflows(c *toolchain.Command) kinds {
	args := c.Args
	wraps := func(on, off opt.ID) bool {
		if a := args.Peek(on, off); a != nil {
			return a.Is(on)
		}
		return args.Peek(opt.FnoStrictOverflow, opt.FstrictOverflow).Is(opt.FnoStrictOverflow)
	}
	var k kinds
	if wraps(opt.Fwrapv, opt.FnoWrapv) && c.Has(release.WrappingIsUnchecked) {
		k |= signedIntegerOverflow
	}
	if wraps(opt.FwrapvPointer, opt.FnoWrapvPointer) && c.Has(release.PointerOverflow) {
		k |= pointerOverflow
	}
	return k
}

func (s *Sanitizers) checkCombination() {
	if s.enabled.empty() {
		return
	}
	c := s.c
	linksWithLTO := c.Triple.Arch == toolchain.AMDGCN || c.Target.SPIRV && c.Aux != nil
	if s.NeedsLTO() && c.LTO == toolchain.NoLTO && (!linksWithLTO || !c.Has(release.ToolChainLTO)) {
		s.report(msg.OnlyAllowedWith, s.blame(s.enabled.kinds&cfi), "-flto")
	}
	if s.enabled.has(shadowCallStack) && c.Triple.Arch == toolchain.AArch64 && !c.Args.Has(opt.FfixedX18) {
		s.report(msg.OnlyAllowedWith, s.blame(shadowCallStack), "-ffixed-x18")
	}
	// A target without vptr has no runtime that could describe a failed CFI check, unless it is Windows.
	if reporting := s.enabled.without(s.trap).kinds & cfi; reporting != 0 && supportedKinds(c)&vptr == 0 && !c.Triple.IsMSVC() {
		s.report(msg.UnsupportedForTarget, "-fno-sanitize-trap="+reporting.String(), c.Triple.String())
		s.enabled.kinds &^= reporting
	}
	for _, conflict := range conflicts {
		if !s.enabled.has(conflict.one) {
			continue
		}
		if conflict.others&undefined == undefined {
			conflict.others |= s.expand(set{groups: undefinedGroup}).kinds
		}
		if others := s.enabled.kinds & conflict.others; others != 0 {
			s.report(msg.NotAllowedWith, s.blame(conflict.one), s.blame(others))
			s.enabled.kinds &^= others
		}
	}
}

// cause returns the last -fsanitize= that turns any of k on for good, and which of k
// are still wanted there. It returns nil if there is none.
func (s *Sanitizers) cause(k kinds) (*options.Arg, kinds) {
	for _, a := range slices.Backward(s.c.Args.Take(opt.FsanitizeEQ, opt.FnoSanitizeEQ)) {
		var values set
		for _, value := range a.Values {
			if value != "all" || a.Is(opt.FnoSanitizeEQ) {
				values = values.or(s.lookUp(value))
			}
		}
		if values = s.expand(values); a.Is(opt.FnoSanitizeEQ) {
			k &^= values.kinds
		} else if values.has(k) {
			return a, k
		}
	}
	return nil, 0
}

// because returns the argument to give as the reason for a word that follows from k.
func (s *Sanitizers) because(k kinds) *options.Arg {
	if a, _ := s.cause(k); a != nil {
		return a
	}
	return s.c.Args.Peek(opt.FsanitizeEQ)
}

// blame quotes the part of the command line that turns any of k on.
func (s *Sanitizers) blame(k kinds) string {
	a, k := s.cause(k)
	if a == nil {
		s.c.NotModelled("a combination of sanitizers on which clang's behaviour is undefined")
		return ""
	}
	return s.describe(a, set{kinds: k})
}

// describe returns the argument with only those values that stand for any of wanted.
func (s *Sanitizers) describe(a *options.Arg, wanted set) string {
	values := slices.DeleteFunc(slices.Clone(a.Values), func(value string) bool { return s.expand(s.lookUp(value)).and(wanted).empty() })
	return "-fsanitize=" + strings.Join(values, ",")
}
