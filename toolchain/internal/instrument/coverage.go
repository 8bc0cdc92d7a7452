package instrument

import (
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// The values of -fsanitize-coverage=, in the order of their cc1 words. The first three
// say where to instrument.
const (
	atFunctions = iota
	atBlocks
	atEdges
	indirectCalls
	traceBlocks
	traceCmp
	traceDiv
	traceGEP
	counters
	tracePC
	traceEntryExit
	tracePCGuard
	inlineCounters
	inlineFlag
	pcTable
	noPrune
	stackDepth
	traceLoads
	traceStores
	controlFlow
)

var coverageNames = [...]string{
	"func", "bb", "edge", "indirect-calls", "trace-bb", "trace-cmp", "trace-div", "trace-gep", "8bit-counters",
	"trace-pc", "trace-pc-entry-exit", "trace-pc-guard", "inline-8bit-counters", "inline-bool-flag", "pc-table", "no-prune", "stack-depth",
	"trace-loads", "trace-stores", "control-flow",
}

// coverage holds, for each kind of sanitizer coverage, the argument that turned it on.
type coverage [len(coverageNames)]*options.Arg

// cause returns the argument behind the first of the given kinds that is on, or nil.
// With no kinds given, all count.
func (c *coverage) cause(wanted ...int) *options.Arg {
	for i, a := range c {
		if a != nil && (wanted == nil || slices.Contains(wanted, i)) {
			return a
		}
	}
	return nil
}

func (s *Sanitizers) parseCoverage() {
	if s.enabled.has(fuzzerNoLink) {
		for _, i := range [...]int{inlineCounters, indirectCalls, traceCmp, pcTable} {
			s.coverage[i] = s.because(fuzzer | fuzzerNoLink)
		}
		if s.c.Triple.IsCPU() && !s.c.Triple.IsMSVC() {
			s.coverage[stackDepth] = s.coverage[pcTable]
		}
	}
	for a := range s.c.Args.Each(opt.FsanitizeCoverage, opt.FnoSanitizeCoverage) {
		s.applyCoverage(a)
	}
	if s.coverage.cause() == nil {
		return
	}
	s.checkCoverage()
	if s.coverage.cause(atFunctions, atBlocks, atEdges) == nil {
		s.coverage[atEdges] = s.coverage.cause(tracePC, traceEntryExit, tracePCGuard, inlineCounters, inlineFlag, controlFlow)
		s.coverage[atFunctions] = s.coverage[stackDepth]
	}
	for i, a := range s.coverage {
		if a != nil && i <= atEdges {
			s.coverageWords = append(s.coverageWords, s.word(a, "-fsanitize-coverage-type="+string(rune('1'+i))))
		} else if a != nil {
			s.coverageWords = append(s.coverageWords, s.word(a, "-fsanitize-coverage-"+coverageNames[i]))
		}
	}
	s.coverageLists = slices.Concat(
		s.userLists(opt.FsanitizeCoverageAllowlist, "coverage allowlist"),
		s.userLists(opt.FsanitizeCoverageIgnorelist, "coverage ignorelist"))
}

func (s *Sanitizers) applyCoverage(a *options.Arg) {
	setting := a
	if a.Is(opt.FnoSanitizeCoverage) {
		setting = nil
	} else if level, isLevel := parseInt(a.Value()); isLevel && len(a.Values) == 1 {
		a.Claim()
		if s.coverage = (coverage{}); level != 0 {
			s.report(msg.Deprecated, a.String(), "-fsanitize-coverage=trace-pc-guard")
		}
		return
	}
	for _, value := range a.Values {
		if i := slices.Index(coverageNames[:], value); i >= 0 && (i != traceEntryExit || s.c.Has(release.EntryExitCoverage)) {
			s.coverage[i] = setting
		} else {
			s.report(msg.UnsupportedValue, a.Spelling, value)
		}
	}
	// Next to one of these, coverage is dropped and its option counts as unused.
	const withoutCoverage = pointerCompare | pointerSubtract | realtime | cfiCastStrict | scudo
	if setting != nil && s.named.without(s.removed).has(withoutCoverage) {
		s.coverage = coverage{}
	} else {
		a.Claim()
	}
}

func (s *Sanitizers) checkCoverage() {
	const flag = "-fsanitize-coverage="
	for _, pair := range [...][2]int{{atFunctions, atBlocks}, {atFunctions, atEdges}, {atBlocks, atEdges}} {
		if s.coverage[pair[0]] != nil && s.coverage[pair[1]] != nil {
			s.report(msg.NotAllowedWith, flag+coverageNames[pair[0]], flag+coverageNames[pair[1]])
		}
	}
	for _, old := range [...]int{traceBlocks, counters} {
		if s.coverage[old] != nil {
			s.report(msg.Deprecated, flag+coverageNames[old], flag+"trace-pc-guard")
		}
	}
	where := s.coverage.cause(atFunctions, atBlocks, atEdges)
	if where != nil && s.coverage.cause(tracePC, traceEntryExit, tracePCGuard, inlineCounters, traceLoads, traceStores, inlineFlag, controlFlow) == nil {
		s.report(msg.Deprecated, flag+"[func|bb|edge]", flag+"[func|bb|edge],[trace-pc-guard|trace-pc],[control-flow]")
	}
}

// parseMetadata reads -f[no-]experimental-sanitize-metadata=.
func (s *Sanitizers) parseMetadata() {
	names := [...]string{"covered", "atomics", "uar", "all"}
	var causes [len(names)]*options.Arg
	for _, a := range s.c.Args.Take(opt.FexperimentalSanitizeMetadataEQ, opt.FnoExperimentalSanitizeMetadataEQ) {
		setting := a
		if a.Is(opt.FnoExperimentalSanitizeMetadataEQ) {
			setting = nil
		}
		for _, value := range a.Values {
			if !slices.Contains(names[:], value) {
				s.report(msg.UnsupportedValue, a.Spelling, value)
			}
			for i, name := range names {
				if value == name || value == "all" {
					causes[i] = setting
				}
			}
		}
	}
	for i, a := range causes[:len(names)-1] {
		if a != nil {
			s.metadataWords = append(s.metadataWords, s.word(a, "-fexperimental-sanitize-metadata="+names[i]))
		}
	}
	if causes != [len(names)]*options.Arg{} {
		s.metadataLists = s.userLists(opt.FexperimentalSanitizeMetadataIgnorelistEQ, "metadata ignorelist")
	}
}
