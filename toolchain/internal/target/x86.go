package target

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

var (
	removedFeature  = diag.Message{Severity: diag.Warning, Format: "the clang compiler does not support '%0'"}
	widthDeprecated = diag.Message{Severity: diag.Warning, Groups: "deprecated", Format: "argument '%0' is deprecated, no alternative argument provided because AVX10/256 is not supported and will be removed"}
	badBranchKind   = diag.Message{Severity: diag.Error, Format: "invalid argument '%0' to -malign-branch=; each element must be one of: %1"}
)

func x86CPU(c *toolchain.Command, t toolchain.Triple, args *options.Args) jobs.Word {
	if a := args.Last(opt.MarchEQ); a != nil {
		if name := orNative(c, a.Value()); a.Value() != "native" || name != "generic" {
			return jobs.Word{Text: name, Reason: c.ReasonFor(a)}
		}
	}
	if t.Is32Bit() {
		if c.Clang.I386CPU == "" {
			c.NotModelled("i386 without -march=, on a snapshot that has not recorded clang's default")
		}
		return jobs.Word{Text: c.Clang.I386CPU, Reason: toolchain.Setting("this clang takes that processor for 32-bit x86, and -march= names no other")}
	}
	return jobs.Word{Text: "x86-64", Reason: toolchain.Rule("every x86-64 processor runs this baseline, and -march= names no other")}
}

func (f *features) x86() {
	abi := "sysv"
	if f.triple.IsMSVC() {
		abi = "ms"
	}
	if a := f.args.Last(opt.MabiEQ); a != nil && a.Value() != abi {
		f.reject(a)
	}
	if a := f.args.Last(opt.MarchEQ); a.Value() == "native" {
		f.add(a, nativeHost(f.c).features(f.c.Release.Number())...)
	}
	f.x86Mitigations()
	for _, a := range f.args.Take(opt.MX86AVX10FeaturesGroup) {
		f.avx10WithWidth(a)
	}
	for _, a := range f.args.Take(opt.MX86FeaturesGroup, opt.MgeneralRegsOnly) {
		f.x86Option(a)
	}
	switch a := f.args.Last(opt.MhardenSlsEQ); {
	case a == nil || a.Value() == "none":
	case a.Value() == "all":
		f.add(a, "+harden-sls-ijmp", "+harden-sls-ret")
	case a.Value() == "return":
		f.add(a, "+harden-sls-ret")
	case a.Value() == "indirect-jmp":
		f.add(a, "+harden-sls-ijmp")
	default:
		f.c.RejectValue(a)
	}
	f.add(f.args.Last(opt.MnoGather), "+prefer-no-gather")
	f.add(f.args.Last(opt.MnoScatter), "+prefer-no-scatter")
	f.add(f.args.Last(opt.MapxInlineAsmUseGpr32), "+inline-asm-use-gpr32")
	for _, a := range [...]*options.Arg{f.args.Last(opt.M3dnowa, opt.Mno3dnowa, opt.Mno3dnow), f.args.Last(opt.M3dnow, opt.Mno3dnow)} {
		if a.Is(opt.M3dnowa, opt.M3dnow) && f.c.Has(release.No3DNow) {
			f.c.Report(removedFeature, a.String())
		}
	}
	if f.c.Has(release.X86FixedRegisters) {
		f.x86FixedRegisters()
	}
}

// avx10WithWidth reads an option of the releases in which AVX10 has two vector widths.
func (f *features) avx10WithWidth(a *options.Arg) {
	feature := featureOf(a)
	version, width, _ := strings.Cut(feature[1:], "-")
	switch {
	case width == "" && feature[0] == '+':
		feature += "-512"
	case width == "":
		feature += "-256"
	case !f.c.Has(release.AVX10WidthsWarn):
	case width == "256":
		f.c.Report(widthDeprecated, feature[1:])
	default:
		f.c.Report(msg.Deprecated, feature[1:], version)
	}
	f.add(a, feature)
}

// x86FixedRegisters reserves registers. Those from r16 on need APX, and a processor that
// has it is not enough.
func (f *features) x86FixedRegisters() {
	reject, narrow := f.reject, f.reject
	if f.triple.Is32Bit() {
		narrow = f.reserve
	}
	narrow(f.args.Last(opt.FfixedEdi))
	for _, id := range [...]opt.ID{opt.FfixedR8, opt.FfixedR9, opt.FfixedR10, opt.FfixedR11, opt.FfixedR12, opt.FfixedR13, opt.FfixedR14, opt.FfixedR15} {
		f.reserve(f.args.Last(id))
	}
	extended := reject
	for a := range f.args.Each(opt.MapxFeaturesEQ, opt.MnoApxFeaturesEQ) {
		if !slices.Contains(a.Values, "egpr") {
			continue
		}
		if extended = reject; a.Is(opt.MapxFeaturesEQ) {
			extended = f.reserve
		}
	}
	for _, id := range [...]opt.ID{
		opt.FfixedR16, opt.FfixedR17, opt.FfixedR18, opt.FfixedR19, opt.FfixedR20, opt.FfixedR21, opt.FfixedR22, opt.FfixedR23,
		opt.FfixedR24, opt.FfixedR25, opt.FfixedR26, opt.FfixedR27, opt.FfixedR28, opt.FfixedR29, opt.FfixedR30, opt.FfixedR31,
	} {
		extended(f.args.Last(id))
	}
}

// apxFeatures are the values of -mapx-features=.
var apxFeatures = map[string]release.Range{
	"egpr": {}, "push2pop2": {}, "ppx": {}, "ndd": {}, "ccmp": {}, "cf": {},
	"nf": {First: 19}, "zu": {First: 19}, "jmpabs": {First: 23},
}

func (f *features) x86Option(a *options.Arg) {
	feature := featureOf(a)
	if f.triple.Is32Bit() && a.Is(opt.Mapxf, opt.MapxFeaturesEQ, opt.Muintr) {
		f.reject(a)
	}
	switch sign := feature[:1]; a.ID {
	case opt.MgeneralRegsOnly:
		f.add(a, "-x87", "-mmx", "-sse")
	case opt.Mevex512, opt.MnoEvex512:
		if f.c.Has(release.AVX10WidthsWarn) {
			f.c.Report(widthDeprecated, a.Name()[1:])
		}
		f.add(a, feature)
	case opt.Mapxf, opt.MnoApxf: // in most releases, these are aliases of the next two
		for _, part := range [...]string{"egpr", "ndd", "ccmp", "nf", "zu", "push2pop2", "ppx"} {
			// Windows cannot unwind through the last two.
			if !f.triple.IsMSVC() || part != "push2pop2" && part != "ppx" {
				f.add(a, sign+part)
			}
		}
	case opt.MapxFeaturesEQ, opt.MnoApxFeaturesEQ:
		for _, part := range a.Values {
			if releases, known := apxFeatures[part]; !known || !releases.Has(f.c.Release.Number()) {
				if f.c.Report(msg.UnsupportedValue, a.Spelling, part); !f.c.Has(release.UnknownAPXPassed) {
					continue
				}
			}
			f.add(a, sign+part)
		}
	default:
		f.add(a, feature)
	}
}

// x86Mitigations covers Spectre and load value injection, which exclude each other.
func (f *features) x86Mitigations() {
	spectre := f.retpoline()
	var lvi string
	if a := f.args.Winner(opt.MlviHardening, opt.MnoLviHardening); a != nil {
		lvi = a.Name()
		f.add(a, "+lvi-load-hardening", "+lvi-cfi")
	} else if a := f.args.Winner(opt.MlviCfi, opt.MnoLviCfi); a != nil {
		lvi = a.Name()
		f.add(a, "+lvi-cfi")
	}
	if a := f.args.Winner(opt.MSeses, opt.MnoSeses); a != nil {
		if lvi == "mlvi-hardening" {
			f.c.Report(msg.NotAllowedWith, lvi, a.Name())
		}
		if spectre != nil {
			f.c.Report(msg.NotAllowedWith, spectre.Name(), a.Name())
		}
		f.add(a, "+seses")
		if !f.args.Has(opt.MnoLviCfi) {
			lvi = "mlvi-cfi"
			f.add(a, "+lvi-cfi")
		}
	}
	if spectre != nil && lvi != "" {
		f.c.Report(msg.NotAllowedWith, spectre.Name(), lvi)
	}
}

// retpoline returns the option that asks for retpolines, or nil.
func (f *features) retpoline() *options.Arg {
	a := f.args.Winner(opt.Mretpoline, opt.MnoRetpoline)
	if f.args.Peek(opt.Mretpoline, opt.MnoRetpoline, opt.MspeculativeLoadHardening, opt.MnoSpeculativeLoadHardening) == nil {
		a = f.args.Winner(opt.MretpolineExternalThunk, opt.MnoRetpolineExternalThunk)
	} else if a == nil {
		a = f.args.Winner(opt.MspeculativeLoadHardening, opt.MnoSpeculativeLoadHardening)
	}
	f.add(a, "+retpoline-indirect-calls")
	if !a.Is(opt.MspeculativeLoadHardening) {
		f.add(a, "+retpoline-indirect-branches")
	}
	return a
}

// addX86Options mirrors Clang::AddX86TargetArgs.
func addX86Options(c *toolchain.Command) {
	AddBranchAlignment(c, "")
	disableRedZone(c)
	c.OptIn(opt.MnoTlsDirectSegRefs, opt.MtlsDirectSegRefs)
	kernel := c.Args.Last(opt.Mkernel, opt.FappleKext)
	float := cmp.Or(c.Args.Last(opt.MsoftFloat, opt.MnoSoftFloat, opt.MimplicitFloat, opt.MnoImplicitFloat), kernel)
	if float != nil && !float.Is(opt.MnoSoftFloat, opt.MimplicitFloat) {
		c.For(float, "-no-implicit-float")
	}
	if a := addAssemblySyntax(c); a != nil {
		c.For(a, "-inline-asm="+a.Value())
	}
	c.OptIn(opt.MskipRaxSetup, opt.MnoSkipRaxSetup)
	c.If(opt.Miamcu, opt.MnoIamcu, false, "-mfloat-abi", "soft", "-mstack-alignment=4")
	if a := c.Args.Last(opt.MtuneEQ); a.Value() != "" {
		c.For(a, "-tune-cpu", orNative(c, a.Value()))
	} else if a == nil && !c.Args.Has(opt.MarchEQ) {
		c.Because(toolchain.Rule("without -march= or -mtune=, code is tuned for common processors"), "-tune-cpu", "generic")
	}
}

// addAssemblySyntax returns -masm=, if it is given and valid.
func addAssemblySyntax(c *toolchain.Command) *options.Arg {
	a := c.Args.Last(opt.MasmEQ)
	if a.Value() == "intel" || a.Value() == "att" {
		c.For(a, "-mllvm", "-x86-asm-syntax="+a.Value())
		return a
	}
	if a != nil {
		c.RejectValue(a)
	}
	return nil
}

// AddBranchAlignment passes the options that align x86 branches to the backend: behind
// ltoPrefix, or behind -mllvm if that is "". It mirrors addX86AlignBranchArgs.
func AddBranchAlignment(c *toolchain.Command, ltoPrefix string) {
	add := func(a *options.Arg, word string) {
		if ltoPrefix == "" {
			c.For(a, "-mllvm")
		}
		c.For(a, ltoPrefix+word)
	}
	addNumber := func(id opt.ID, prefix string, valid func(uint64) bool) {
		a := c.Args.Last(id)
		if a == nil {
			return
		}
		if n, err := strconv.ParseUint(a.Value(), 10, 32); err == nil && valid(n) {
			add(a, prefix+strconv.FormatUint(n, 10))
		} else {
			c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
		}
	}
	if a := c.Args.Last(opt.MbranchesWithin32BBoundaries); a != nil {
		add(a, "-x86-branches-within-32B-boundaries")
	}
	addNumber(opt.MalignBranchBoundaryEQ, "-x86-align-branch-boundary=", func(n uint64) bool { return n >= 16 && bits.OnesCount64(n) == 1 })
	if a := c.Args.Last(opt.MalignBranchEQ); a != nil {
		kinds := []string{"fused", "jcc", "jmp", "call", "ret", "indirect"}
		for _, kind := range a.Values {
			if !slices.Contains(kinds, kind) {
				c.Report(badBranchKind, kind, strings.Join(kinds, ", "))
			}
		}
		add(a, "-x86-align-branch="+strings.Join(a.Values, "+"))
	}
	addNumber(opt.MpadMaxPrefixSizeEQ, "-x86-pad-max-prefix-size=", func(uint64) bool { return true })
}
