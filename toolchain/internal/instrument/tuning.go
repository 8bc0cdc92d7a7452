package instrument

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// parseTuning reads the options that adjust a sanitizer. Those for one that nobody
// named stay unclaimed. The words are made here because a job claims the options even
// if it drops them, as a CUDA device's does.
func (s *Sanitizers) parseTuning() {
	callbackMin := s.c.Args.Last(opt.FsanitizeCoverageStackDepthCallbackMinEQ)
	depth := number(s.report, msg.InvalidValue, callbackMin, 0, unbounded)
	origins := s.option(memory, opt.FsanitizeMemoryTrackOriginsEQ, opt.FnoSanitizeMemoryTrackOrigins)
	if origins.Is(opt.FnoSanitizeMemoryTrackOrigins) {
		origins = nil
	}
	level := number(s.report, msg.InvalidValue, origins, 0, 2)
	s.parseMemtagMode()
	s.checkCFI()
	s.checkMinimalRuntime()
	s.parseOverflowPatterns()
	s.parseCoverage()
	if depth != 0 {
		s.coverageWords = append(s.coverageWords, s.word(callbackMin, callbackMin.Spelling+strconv.Itoa(depth)))
	}
	s.parseMetadata()

	preserve := s.c.Args.Winner(opt.FsanitizeHandlerPreserveAllRegs, opt.FnoSanitizeHandlerPreserveAllRegs)
	if s.named.empty() {
		return
	}
	if level != 0 {
		s.tune(origins, "-fsanitize-memory-track-origins="+strconv.Itoa(level))
	}
	s.tuneMemoryAndThreads()
	s.tuneCFI()
	s.tune(s.stats, "-fsanitize-stats")
	s.tune(s.minimal, "-fsanitize-minimal-runtime")
	s.tune(s.trapLoop, "-fsanitize-trap-loop")
	if arch := s.c.Triple.Arch; s.minimal != nil && (arch == toolchain.X8664 || arch == toolchain.AArch64) {
		s.tune(preserve, "-fsanitize-handler-preserve-all-regs")
	}
	s.tuneAddress()
	s.tuneHWAddress()
	if s.enabled.has(memory | address) {
		s.tune(s.because(memory|address), "-fno-assume-sane-operator-new")
	}
	s.tune(s.flag(allocToken, opt.FsanitizeAllocTokenFastAbi, opt.FnoSanitizeAllocTokenFastAbi), "-fsanitize-alloc-token-fast-abi")
	s.tune(s.flag(allocToken, opt.FsanitizeAllocTokenExtended, opt.FnoSanitizeAllocTokenExtended), "-fsanitize-alloc-token-extended")
	if s.enabled.has(fuzzerNoLink) {
		// libFuzzer intercepts these functions, so the calls have to stay calls.
		for name := range strings.FieldsSeq("bcmp memcmp strncmp strcmp strncasecmp strcasecmp strstr strcasestr memmem") {
			s.tune(s.because(fuzzer|fuzzerNoLink), "-fno-builtin-"+name)
		}
	}
}

func (s *Sanitizers) word(a *options.Arg, text string) jobs.Word {
	return jobs.Word{Text: text, Reason: s.c.ReasonFor(a)}
}

// tune adds words because of an argument, unless it is nil.
func (s *Sanitizers) tune(a *options.Arg, words ...string) {
	if a != nil {
		s.tuning = append(s.tuning, jobs.Words(s.c.ReasonFor(a), words...)...)
	}
}

// option returns the last of the options, if any of k was named.
func (s *Sanitizers) option(k kinds, ids ...opt.ID) *options.Arg {
	if !s.named.has(k) {
		return nil
	}
	return s.c.Args.Last(ids...)
}

// flag returns on if it comes after off, and any of k was named.
func (s *Sanitizers) flag(k kinds, on, off opt.ID) *options.Arg {
	if a := s.option(k, on, off); a.Is(on) {
		return a
	}
	return nil
}

// byDefault is flag for what is on without either option: -fsanitize= then stands in.
func (s *Sanitizers) byDefault(k kinds, on, off opt.ID) *options.Arg {
	if s.named.has(k) && s.option(k, on, off) == nil {
		return s.because(k)
	}
	return s.flag(k, on, off)
}

// turnedOff is for a cc1 default that only k needs: other sanitizers turn it off too.
func (s *Sanitizers) turnedOff(k kinds, on, off opt.ID) *options.Arg {
	if !s.named.has(k) {
		return s.because(allKinds)
	}
	return s.flag(k, off, on)
}

func (s *Sanitizers) parseMemtagMode() {
	s.memtagMode = "sync"
	if a := s.option(memtag, opt.FsanitizeMemtagModeEQ); a.Value() == "async" {
		s.memtagMode = "async"
	} else if a != nil && a.Value() != "sync" {
		s.c.Report(msg.InvalidValueExpected, a.Spelling, a.Value(), "{async, sync}")
	}
}

func (s *Sanitizers) checkMinimalRuntime() {
	if s.minimal == nil || s.quiet {
		return
	}
	others := s.enabled.kinds &^ (trappable | scudo | shadowCallStack | memtag | kcfi | allocToken)
	if others&safeStack != 0 && s.c.Has(release.MinimalSafeStack) {
		others &^= safeStack
	}
	if others != 0 {
		s.report(msg.NotAllowedWith, "-fsanitize-minimal-runtime", s.blame(others))
	}
	if s.reports(cfi) != nil && !s.c.Has(release.MinimalCFI) {
		s.report(msg.OnlyAllowedWith, "fsanitize-minimal-runtime", "fsanitize-trap=cfi")
	}
}

// widened returns k, and the sanitizer that its option also serves since a change.
func (s *Sanitizers) widened(k, also kinds, change *release.Change) kinds {
	if s.named.has(also) && s.c.Has(change) {
		return k | also
	}
	return k
}

func (s *Sanitizers) checkCFI() {
	if s.named.has(cfi) && s.crossDSO != nil {
		if s.c.Args.Has(opt.FsanitizeCfiIcallGeneralizePointers) {
			s.report(msg.NotAllowedWith, "-fsanitize-cfi-cross-dso", "-fsanitize-cfi-icall-generalize-pointers")
		}
		if !s.c.Clang.PIE {
			s.c.NotModelled("-fsanitize-cfi-cross-dso with a clang that does not default to PIE")
		}
	}
	if s.named.has(kcfi) && s.named.has(cfi) && !s.quiet {
		s.report(msg.NotAllowedWith, "-fsanitize=kcfi", s.blame(cfi))
	}
}

// parseOverflowPatterns reports a mistake for every job, as clang does.
func (s *Sanitizers) parseOverflowPatterns() {
	all := s.c.Args.Take(opt.FsanitizeUndefinedIgnoreOverflowPatternEQ)
	anyKnown := false
	for _, a := range all {
		for _, value := range a.Values {
			switch value {
			case "none", "all", "add-unsigned-overflow-test", "add-signed-overflow-test", "negated-unsigned-const", "unsigned-post-decr-while":
				anyKnown = true
			default:
				s.c.Report(msg.UnsupportedValue, a.Spelling, value)
			}
		}
	}
	if anyKnown {
		for _, a := range all {
			s.tune(a, a.Render(nil)...)
		}
	}
}

func (s *Sanitizers) tuneMemoryAndThreads() {
	s.tune(s.byDefault(memory, opt.FsanitizeMemoryUseAfterDtor, opt.FnoSanitizeMemoryUseAfterDtor), "-fsanitize-memory-use-after-dtor")
	s.tune(s.turnedOff(memory|kernelMemory, opt.FsanitizeMemoryParamRetval, opt.FnoSanitizeMemoryParamRetval), "-fno-sanitize-memory-param-retval")
	s.tune(s.flag(thread, opt.FnoSanitizeThreadMemoryAccess, opt.FsanitizeThreadMemoryAccess),
		"-mllvm", "-tsan-instrument-memory-accesses=0", "-mllvm", "-tsan-instrument-memintrinsics=0")
	s.tune(s.flag(thread, opt.FnoSanitizeThreadFuncEntryExit, opt.FsanitizeThreadFuncEntryExit), "-mllvm", "-tsan-instrument-func-entry-exit=0")
	s.tune(s.flag(thread, opt.FnoSanitizeThreadAtomics, opt.FsanitizeThreadAtomics), "-mllvm", "-tsan-instrument-atomics=0")
	if s.c.Triple.Arch == toolchain.X8664 {
		s.pageAliases = s.flag(hwaddress, opt.FsanitizeHwaddressExperimentalAliasing, opt.FnoSanitizeHwaddressExperimentalAliasing)
	}
	s.tune(s.pageAliases, "-mllvm", "-hwasan-experimental-use-page-aliases=1")
}

func (s *Sanitizers) tuneCFI() {
	s.tune(s.crossDSO, "-fsanitize-cfi-cross-dso")
	s.tune(s.option(s.widened(cfi, kcfi, release.KCFIGeneralizes), opt.FsanitizeCfiIcallGeneralizePointers), "-fsanitize-cfi-icall-generalize-pointers")
	s.tune(s.option(cfi|kcfi, opt.FsanitizeCfiIcallNormalizeIntegers), "-fsanitize-cfi-icall-experimental-normalize-integers")
	s.tune(s.option(kcfi, opt.FsanitizeKcfiArity), "-fsanitize-kcfi-arity")
	s.tune(s.byDefault(cfi, opt.FsanitizeCfiCanonicalJumpTables, opt.FnoSanitizeCfiCanonicalJumpTables), "-fsanitize-cfi-canonical-jump-tables")
}

func (s *Sanitizers) tuneAddress() {
	const outline = "-asan-instrumentation-with-call-threshold=0"
	padding := s.option(address, opt.FsanitizeAddressFieldPadding)
	if level := number(s.report, msg.InvalidValue, padding, 0, 2); level != 0 {
		s.tune(padding, padding.Spelling+strconv.Itoa(level))
	}
	s.tune(s.byDefault(s.widened(address, kernelAddress, release.KernelUseAfterScope), opt.FsanitizeAddressUseAfterScope, opt.FnoSanitizeAddressUseAfterScope), "-fsanitize-address-use-after-scope")
	s.tune(s.flag(address, opt.FsanitizeAddressPoisonCustomArrayCookie, opt.FnoSanitizeAddressPoisonCustomArrayCookie), "-fsanitize-address-poison-custom-array-cookie")
	s.tune(s.byDefault(address, opt.FsanitizeAddressGlobalsDeadStripping, opt.FnoSanitizeAddressGlobalsDeadStripping), "-fsanitize-address-globals-dead-stripping")
	noIndicator := s.turnedOff(address, opt.FsanitizeAddressUseOdrIndicator, opt.FnoSanitizeAddressUseOdrIndicator)
	// COFF lacks the weak definitions that the indicators need.
	if s.c.Triple.IsMSVC() && s.c.Args.Peek(opt.FsanitizeAddressUseOdrIndicator, opt.FnoSanitizeAddressUseOdrIndicator) == nil {
		noIndicator = s.because(allKinds)
	}
	s.tune(noIndicator, "-fno-sanitize-address-use-odr-indicator")
	if pairs := s.named.without(s.removed); s.named.has(address) {
		if pairs.has(pointerCompare) {
			s.tune(s.because(pointerCompare), "-mllvm", "-asan-detect-invalid-pointer-cmp")
		}
		if pairs.has(pointerSubtract) {
			s.tune(s.because(pointerSubtract), "-mllvm", "-asan-detect-invalid-pointer-sub")
		}
	} else if pairs.has(pointerCompare | pointerSubtract) {
		s.report(msg.OnlyAllowedWith, s.blame(pointerCompare|pointerSubtract), "-fsanitize=address")
	}
	s.tune(s.flag(address, opt.FsanitizeAddressOutlineInstrumentation, opt.FnoSanitizeAddressOutlineInstrumentation), "-mllvm", outline)
	s.tune(s.flag(typeAliasing, opt.FnoSanitizeTypeOutlineInstrumentation, opt.FsanitizeTypeOutlineInstrumentation), "-mllvm", "-tysan-outline-instrumentation=false")
	s.tune(s.flag(address, opt.FsanitizeStableAbi, opt.FnoSanitizeStableAbi),
		"-mllvm", outline, "-mllvm", "-asan-max-inline-poisoning-size=0", "-mllvm", "-asan-guard-against-version-mismatch=0")
	s.tuneOneOf(s.option(address, opt.SanitizeAddressDestructorEQ), "none", "global")
	s.tuneOneOf(s.option(address, opt.SanitizeAddressUseAfterReturnEQ), "never", "runtime", "always")
}

func (s *Sanitizers) tuneOneOf(a *options.Arg, values ...string) {
	if slices.Contains(values, a.Value()) {
		s.tune(a, a.Spelling+a.Value())
	} else if a != nil {
		s.report(msg.UnsupportedValue, a.Spelling, a.Value())
	}
}

func (s *Sanitizers) tuneHWAddress() {
	if !s.named.has(hwaddress) {
		return
	}
	a, abi := s.c.Args.Last(opt.FsanitizeHwaddressAbiEQ), "interceptor"
	if a != nil {
		abi = a.Value()
	}
	if abi != "interceptor" && abi != "platform" {
		s.report(msg.InvalidValue, a.String(), abi)
	}
	if abi != "" {
		s.tune(cmp.Or(a, s.because(hwaddress)), "-default-function-attr", "hwasan-abi="+abi)
	}
	if s.enabled.has(hwaddress) && s.pageAliases == nil {
		s.tune(s.because(hwaddress), "-target-feature", "+tagged-globals")
	}
}

// parseCutoffs reads -fsanitize-skip-hot-cutoff=NAME=SHARE,...
func (s *Sanitizers) parseCutoffs() {
	all := s.c.Args.Take(opt.FsanitizeSkipHotCutoffEQ)
	if all == nil {
		return
	}
	var shares [len(sanitizers)]float64
	for _, a := range all {
		for _, value := range a.Values {
			name, text, _ := strings.Cut(value, "=")
			share, err := strconv.ParseFloat(text, 64)
			if math.IsNaN(share) {
				s.c.NotModelled("a cutoff that is not a number")
			}
			chosen := s.expand(s.lookUp(name))
			if chosen.empty() || err != nil || share < 0 || share > 1 {
				s.report(msg.UnsupportedValue, a.Spelling, value)
				continue
			}
			for i, row := range sanitizers {
				if chosen.has(row.self().kinds) {
					shares[i] = share
				}
			}
		}
	}
	const negligible = 1e-9
	var parts []string
	for i, row := range sanitizers {
		if shares[i] >= negligible && s.enabled.has(row.members) {
			parts = append(parts, row.name+"="+strings.TrimRight(strconv.FormatFloat(shares[i], 'f', 8, 64), "0"))
		}
	}
	if last := all[len(all)-1]; parts != nil {
		s.cutoffs = s.word(last, last.Spelling+strings.Join(parts, ","))
	}
}
