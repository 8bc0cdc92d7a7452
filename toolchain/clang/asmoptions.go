package clang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file translates -Wa, and -Xassembler for the integrated assembler. It mirrors
// CollectArgsForIntegratedAssembler.

var (
	badDefsym      = diag.Message{Severity: diag.Error, Format: "defsym must be of the form: sym=value: %0"}
	badDefsymValue = diag.Message{Severity: diag.Error, Format: "value is not an integer: %0"}
	crelIsTrial    = diag.Message{Severity: diag.Error, Format: "-Wa,--allow-experimental-crel must be specified to use -Wa,--crel. CREL is experimental and uses a non-standard section type code"}
	sframeIsTrial  = diag.Message{Severity: diag.Error, Format: "-Wa,--allow-experimental-sframe must be specified to use -Wa,--gsframe. SFrames are experimental and may be removed at any time without warning"}
)

const sectionSymbolsFlag = "--reloc-section-sym="

// claimAssemblerOptions keeps -E and -S quiet about options that -c would use.
func claimAssemblerOptions(c *toolchain.Command) {
	if c.UsesIntegratedAssembler() {
		c.Args.Claim(opt.MrelaxAll, opt.MnoRelaxAll, opt.MincrementalLinkerCompatible, opt.MnoIncrementalLinkerCompatible)
	}
	c.Args.Claim(opt.WaCOMMA, opt.Xassembler, opt.FemitDwarfUnwindEQ)
}

// asmOptions holds what is added after all values are read. Each is the option that
// asked for it, or nil.
type asmOptions struct {
	*toolchain.Command
	// host decides which values are known, even for a device's job.
	host toolchain.Triple

	crel, sframe, implicitMapSymbols, noExecStack, relaxBy *options.Arg
	sectionSymbols                                         setting
	allowCrel, allowSframe, relax, takesNext               bool
}

func addAssemblerOptions(c *toolchain.Command) {
	addRelaxAll(c)
	if a := c.Args.Last(opt.MincrementalLinkerCompatible, opt.MnoIncrementalLinkerCompatible); a.Is(opt.MincrementalLinkerCompatible) || a != nil && c.Has(release.IncrementalLinkerOff) {
		c.Render(a)
	} else if a == nil && c.Host.Common().Triple.IsMSVC() && !c.Has(release.IncrementalLinkerOff) {
		c.Because(toolchain.Rule("Microsoft's linker needs a time stamp in each object, to link incrementally"), "-mincremental-linker-compatible")
	}
	c.Last(opt.FemitDwarfUnwindEQ)
	c.OptIn(opt.FemitCompactUnwindNonCanonical, opt.FnoEmitCompactUnwindNonCanonical)
	s := &asmOptions{Command: c, host: c.Host.Common().Triple, relax: c.Clang.RelaxRelocations}
	for _, a := range c.Args.Take(opt.WaCOMMA, opt.Xassembler, opt.MimplicitItEQ) {
		for _, value := range a.Values {
			if s.takesNext {
				c.For(a, value)
				s.takesNext = false
			} else if !s.readForHost(a, value) && !s.remember(a, value) && !s.translate(a, value) {
				break
			}
		}
	}
	s.finish()
}

func addRelaxAll(c *toolchain.Command) {
	if !c.Has(release.NoRelaxAll) && !codegen.Optimizes(c.Args) && compiles(c.Graph) && !c.Args.Has(opt.MrelaxAll, opt.MnoRelaxAll) {
		c.Because(toolchain.Rule("without optimisation, long forms of all jumps save the assembler time"), "-mrelax-all")
	}
	c.OptIn(opt.MrelaxAll, opt.MnoRelaxAll)
}

// compiles reports whether any of the actions, or of those before them, is a compile.
func compiles(graph []*actions.Action) bool {
	return slices.ContainsFunc(graph, func(a *actions.Action) bool {
		return a.Kind == actions.Compile || a.Kind == actions.Backend || compiles(a.Inputs)
	})
}

func (s *asmOptions) readForHost(a *options.Arg, value string) bool {
	name, setting, _ := strings.Cut(value, "=")
	allowed := []string{"yes", "no"}
	switch {
	case s.host.IsMSVC() && value == "-mbig-obj":
		return true // LLVM writes a large object when it must
	case s.host.IsMSVC() && (name == "-mrelax-relocations" || name == "--mrelax-relocations" || name == "--crel" || name == "--gsframe" || name == "-mmapsyms"):
		s.NotModelled("-Wa," + value + " for Windows")
		return true
	case s.host.IsX86() && value == "-msse2avx" && s.Has(release.SSE2AVX):
		s.For(a, value)
		return true
	case name == "-mrelax-relocations" || name == "--mrelax-relocations":
		if onlyX86 := s.Has(release.RelaxOnlyX86); onlyX86 && !s.host.IsX86() || !onlyX86 && !slices.Contains(allowed, setting) {
			return false
		}
		s.relax, s.relaxBy = setting == "yes", a
	case s.host.Arch == toolchain.AArch64 && name == "-mmapsyms" && s.Has(release.MappingSymbols):
		if allowed, s.implicitMapSymbols = []string{"default", "implicit"}, nil; setting == "implicit" {
			s.implicitMapSymbols = a
		}
	default:
		return false
	}
	if !slices.Contains(allowed, setting) {
		s.Report(msg.UnsupportedValue, "-Wa,"+name+"=", setting)
	}
	return true
}

func (s *asmOptions) remember(a *options.Arg, value string) bool {
	switch symbols, choosesSymbols := strings.CutPrefix(value, sectionSymbolsFlag); {
	case value == "--noexecstack":
		s.noExecStack = a
	case value == "--crel" && s.Has(release.CompactRelocations):
		s.crel = a
	case value == "--no-crel" && s.Has(release.CompactRelocations):
		s.crel = nil
	case value == "--allow-experimental-crel" && s.Has(release.CompactRelocations):
		s.allowCrel = true
	case value == "--gsframe" && s.Has(release.SFrames):
		s.sframe = a
	case value == "--allow-experimental-sframe" && s.Has(release.SFrames):
		s.allowSframe = true
	case choosesSymbols && s.Has(release.RelocationSymbols):
		s.sectionSymbols = setting{symbols, a}
	case value == "-force_cpusubtype_ALL":
	default:
		// The processor's options are read with its features.
		return hasPrefix(value, "-mcpu", "-mfpu", "-mhwdiv", "-march")
	}
	return true
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// translate reports whether the option's remaining values are still read.
func (s *asmOptions) translate(a *options.Arg, value string) bool {
	version, isDWARF := strings.CutPrefix(value, "-gdwarf-")
	switch dir, isDir := strings.CutPrefix(value, "-fdebug-compilation-dir="); {
	case value == "-L":
		s.For(a, "-msave-temp-labels")
	case value == "--fatal-warnings":
		s.For(a, "-massembler-fatal-warnings")
	case value == "--no-warn" || value == "-W":
		s.For(a, "-massembler-no-warn")
	case value == "-I" || value == "-fdebug-compilation-dir":
		s.For(a, value)
		s.takesNext = true
	case isDWARF && len(version) == 1 && codegen.IsDWARFVersion(s.Command, int(version[0]-'0')):
		s.For(a, "-debug-info-kind=constructor", "-dwarf-version="+version)
	case isDWARF, value == "-nocompress-debug-sections", value == "--nocompress-debug-sections",
		hasPrefix(value, "-I", "-compress-debug-sections", "--compress-debug-sections"):
		s.For(a, value)
	case isDir:
		s.For(a, "-fdebug-compilation-dir", dir)
	case value == "-defsym" || value == "--defsym" && s.Has(release.LongDefsym):
		return s.defineSymbol(a, value)
	case value == "--version":
		s.NotModelled("-Wa,--version")
	default:
		s.Report(msg.UnsupportedValue, a.Spelling, value)
	}
	return true
}

func (s *asmOptions) defineSymbol(a *options.Arg, flag string) bool {
	if len(a.Values) != 2 {
		s.Report(badDefsym, flag)
		return false
	}
	name, number, _ := strings.Cut(a.Values[1], "=")
	switch _, err := strconv.ParseInt(number, 0, 64); {
	case name == "" || number == "":
		s.Report(badDefsym, a.Values[1])
	case err != nil:
		s.Report(badDefsymValue, number)
	default:
		if s.Has(release.LongDefsym) {
			flag = "--defsym"
		}
		s.For(a, flag)
		s.takesNext = true
	}
	return s.takesNext
}

func (s *asmOptions) finish() {
	if s.crel != nil {
		if s.For(s.crel, "--crel"); !s.allowCrel {
			s.Report(crelIsTrial)
		}
	}
	switch symbols := s.sectionSymbols; symbols.value {
	case "":
	case "all", "internal", "none":
		s.For(symbols.by, sectionSymbolsFlag+symbols.value)
	default:
		s.Report(msg.InvalidValue, "-Wa,"+sectionSymbolsFlag+symbols.value, symbols.value)
	}
	switch {
	case s.sframe == nil:
	case !s.host.IsX86():
		s.Report(msg.UnsupportedForTarget, "-Wa,--gsframe", s.TargetTriple)
	case !s.allowSframe:
		s.Report(sframeIsTrial)
	default:
		s.For(s.sframe, "--gsframe")
	}
	if s.implicitMapSymbols != nil {
		s.For(s.implicitMapSymbols, "-mmapsyms=implicit")
	}
	if !s.relax {
		s.For(s.relaxBy, "-mrelax-relocations=no")
	}
	if s.noExecStack != nil {
		s.For(s.noExecStack, "-mnoexecstack")
	}
	if a := s.Args.Last(opt.FembedBitcodeEQ); a.Value() == "marker" {
		s.Render(a)
	}
	if file, ok := s.Machine.LookupEnv("AS_SECURE_LOG_FILE"); ok {
		s.Because(toolchain.Variable("AS_SECURE_LOG_FILE"), "-as-secure-log-file", file)
	}
}
