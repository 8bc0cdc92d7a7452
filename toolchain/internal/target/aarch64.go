package target

import (
	"cmp"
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
	neonModifier     = diag.Message{Severity: diag.Error, Format: "[no]neon is not accepted as modifier, please use [no]simd instead"}
	badThreadPointer = diag.Message{Severity: diag.Error, Format: "invalid thread pointer reading mode '%0'"}
)

func aarch64CPUName(c *toolchain.Command, args *options.Args) jobs.Word {
	a := args.Last(opt.McpuEQ)
	if name, _, _ := strings.Cut(strings.ToLower(a.Value()), "+"); name != "" {
		if cpu := findAArch64CPU(c.Release.Number(), name); cpu != nil {
			name = cpu.canonical
		}
		return jobs.Word{Text: orNative(c, name), Reason: c.ReasonFor(a)}
	}
	if a := args.Peek(opt.MarchEQ); a.Value() == "native" && c.Has(release.ErrorNamesModifier) {
		return jobs.Word{Text: orNative(c, a.Value()), Reason: c.ReasonFor(a)}
	}
	return jobs.Word{Text: "generic", Reason: toolchain.Rule("no processor is named with -mcpu=")}
}

func (f *features) aarch64(forAssembler bool) {
	extensions := f.aarch64Extensions(forAssembler)
	f.words = append(f.words, extensions.features()...)
	f.threadPointer()
	f.aarch64HardenSLS()
	if a := f.args.Last(opt.MstrictAlign, opt.MnoStrictAlign, opt.MnoUnalignedAccess, opt.MunalignedAccess); a.Is(opt.MstrictAlign, opt.MnoUnalignedAccess) {
		f.add(a, "+strict-align")
	}
	if !forAssembler {
		f.add(f.args.Winner(opt.MexecuteOnly, opt.MnoExecuteOnly), "+execute-only")
	}
	for _, id := range [...]opt.ID{
		opt.FfixedX1, opt.FfixedX2, opt.FfixedX3, opt.FfixedX4, opt.FfixedX5, opt.FfixedX6, opt.FfixedX7,
		opt.FfixedX9, opt.FfixedX10, opt.FfixedX11, opt.FfixedX12, opt.FfixedX13, opt.FfixedX14, opt.FfixedX15,
		opt.FfixedX18, opt.FfixedX20, opt.FfixedX21, opt.FfixedX22, opt.FfixedX23, opt.FfixedX24, opt.FfixedX25,
		opt.FfixedX26, opt.FfixedX27, opt.FfixedX28,
	} {
		f.reserve(f.args.Last(id))
	}
	f.add(f.args.Last(opt.MlrForCallsOnly), "+reserve-lr-for-ra")
	for _, id := range [...]opt.ID{
		opt.FcallSavedX8, opt.FcallSavedX9, opt.FcallSavedX10, opt.FcallSavedX11, opt.FcallSavedX12,
		opt.FcallSavedX13, opt.FcallSavedX14, opt.FcallSavedX15, opt.FcallSavedX18,
	} {
		if a := f.args.Last(id); a != nil {
			f.add(a, featureOf(a))
		}
	}
	f.add(f.args.Last(opt.MnoNegImmediates), "+no-neg-immediates")
	if a := f.args.Last(opt.MfixCortexA53835769, opt.MnoFixCortexA53835769); a != nil {
		f.add(a, featureOf(a))
	}
	f.add(f.args.Last(opt.MnoBtiAtReturnTwice), "+no-bti-at-return-twice")
}

// aarch64Extensions takes the extensions from -march=, or else from -mcpu=. Only the
// first mistake is reported, and what was understood before it counts.
func (f *features) aarch64Extensions(forAssembler bool) *extensionSet {
	var handed *options.Arg
	if forAssembler {
		handed = f.assemblerArch()
	}
	if f.c.Has(release.MarchReadWithAssembler) {
		f.args.Claim(opt.MarchEQ)
	}
	a := handed
	if a == nil {
		a = f.args.Last(opt.MarchEQ)
	}
	if a == nil {
		a = f.args.Last(opt.McpuEQ)
	}
	set := newExtensionSet(f.c.Release)
	mistake, valid := "", true
	if a == nil {
		base := findArchitecture(set.release.Number(), "v8a")
		set.start(base.feature, base.defaults, toolchain.Rule("without -march= or -mcpu=, the architecture is Armv8-A"))
	} else {
		mistake, valid = f.decode(set, a)
	}
	if valid {
		if a = f.args.Last(opt.MtuneEQ); a == nil {
			a = f.args.Last(opt.McpuEQ)
		}
		if a != nil {
			mistake, valid = f.decode(newExtensionSet(f.c.Release), a)
		}
		name := strings.ToLower(a.Value())
		if valid && (strings.HasPrefix(name, "apple") || strings.HasPrefix(name, "cyclone")) && !f.c.Has(release.NoZeroCycleFeatures) {
			f.add(a, "+zcm", "+zcz")
		}
	}
	if !valid && f.c.Has(release.ErrorNamesModifier) {
		f.c.Report(msg.UnsupportedValue, cmp.Or(handed, a).Spelling, mistake)
	} else if !valid {
		f.c.RejectValue(cmp.Or(handed, a)) // even if the mistake is in -mtune=
	}
	if a := f.args.Last(opt.MgeneralRegsOnly); a != nil {
		set.modify("nofp", f.c.ReasonFor(a))
	}
	if a := f.args.Last(opt.Mcrc, opt.Mnocrc); a != nil {
		set.modify(a.Name()[1:], f.c.ReasonFor(a))
	}
	return set
}

// assemblerArch returns the last -march= that is handed to the assembler, or nil.
func (f *features) assemblerArch() *options.Arg {
	var last *options.Arg
	for a := range f.args.Each(opt.WaCOMMA, opt.Xassembler) {
		for _, value := range a.Values {
			if name, ok := strings.CutPrefix(value, "-march="); ok {
				last = options.New(a, opt.MarchEQ, name)
			}
		}
	}
	if last.Value() == "" {
		return nil
	}
	return last
}

// decode reads NAME+MODIFIER+..., and returns the first part that is not known.
func (f *features) decode(set *extensionSet, a *options.Arg) (mistake string, ok bool) {
	name, modifiers, _ := strings.Cut(strings.ToLower(a.Value()), "+")
	why := f.c.ReasonFor(a)
	if a.Is(opt.MarchEQ) && name != "native" {
		base := findArchitecture(set.release.Number(), name)
		if base == nil {
			return name, false
		}
		set.start(base.feature, base.defaults, why)
	} else if cpu := findAArch64CPU(set.release.Number(), orNative(f.c, name)); cpu == nil {
		if f.c.Has(release.ErrorNamesModifier) {
			name = orNative(f.c, name)
		}
		return name, false
	} else if a.Is(opt.MarchEQ) {
		base := findArchitecture(set.release.Number(), cpu.architecture)
		if base == nil {
			return name, false
		}
		set.start(cpu.architecture, base.defaults, why)
	} else {
		set.start(cpu.architecture, cpu.defaults, why)
	}
	for modifier := range strings.SplitSeq(modifiers, "+") {
		if modifier == "neon" || modifier == "noneon" {
			f.c.Report(neonModifier)
		} else if modifier != "" && !set.modify(modifier, why) {
			return "+" + modifier, false
		}
	}
	return "", true
}

func (f *features) threadPointer() {
	a := f.args.Last(opt.MtpModeEQ)
	switch register := strings.TrimPrefix(a.Value(), "tpidr_"); {
	case a == nil || register == "el0":
	case register == "el1" || register == "el2" || register == "el3":
		f.add(a, "+tpidr-"+register)
	case a.Value() == "tpidrro_el0":
		f.add(a, "+tpidrro-el0")
	default:
		f.c.Report(badThreadPointer, a.String())
	}
}

func (f *features) aarch64HardenSLS() {
	a := f.args.Last(opt.MhardenSlsEQ)
	if a == nil || a.Value() == "none" {
		return
	}
	var returns, calls, noComdat *options.Arg
scopes:
	for scope := range strings.SplitSeq(a.Value(), ",") {
		switch strings.TrimSpace(scope) {
		case "all":
			returns, calls = a, a
		case "retbr":
			returns = a
		case "blr":
			calls = a
		case "comdat":
			noComdat = nil
		case "nocomdat":
			noComdat = a
		default:
			f.c.RejectValue(a)
			break scopes
		}
	}
	f.add(returns, "+harden-sls-retbr")
	f.add(calls, "+harden-sls-blr")
	f.add(noComdat, "+harden-sls-nocomdat")
}
