package clang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// This file mirrors RenderFloatingPointOptions. Umbrella options such as -ffast-math
// set many properties at once, so the options are replayed in order.

var errnoAfterVeclib = diag.Message{Severity: diag.Warning, Groups: "math-errno-enabled-with-veclib", Format: "math errno enabled by '%0' after it was implicitly disabled by '%1', this may limit the utilization of the vector library"}

// liberty is something that the optimiser may do, or with the last three must not.
type liberty uint8

const (
	noInfinities liberty = iota
	noNaNs
	approximates
	reassociates
	reciprocals
	noSignedZeros
	setsErrno
	traps
	rounds
	libertyCount
)

var (
	finiteMath = []liberty{noInfinities, noNaNs}
	unsafeMath = []liberty{approximates, reassociates, reciprocals, noSignedZeros}
)

// switches are the options that turn one liberty on and off.
var switches = [...][2]opt.ID{
	noInfinities:  {opt.FnoHonorInfinities, opt.FhonorInfinities},
	noNaNs:        {opt.FnoHonorNans, opt.FhonorNans},
	approximates:  {opt.FapproxFunc, opt.FnoApproxFunc},
	reassociates:  {opt.FassociativeMath, opt.FnoAssociativeMath},
	reciprocals:   {opt.FreciprocalMath, opt.FnoReciprocalMath},
	noSignedZeros: {opt.FnoSignedZeros, opt.FsignedZeros},
	setsErrno:     {opt.FmathErrno, opt.FnoMathErrno},
	rounds:        {opt.FroundingMath, opt.FnoRoundingMath},
}

// fpOptions are all that fpState.read may act on: the -f group, and those that clang left out of it.
var fpOptions = []opt.ID{
	opt.FGroup, opt.Ofast, opt.FfiniteMathOnly, opt.FnoFiniteMathOnly,
	opt.FcxLimitedRange, opt.FnoCxLimitedRange, opt.FcxFortranRules, opt.FnoCxFortranRules,
}

// setting is a value and the option that last set it.
type setting struct {
	value string
	by    *options.Arg
}

type fpState struct {
	*cc1
	current *options.Arg

	on [libertyCount]bool
	by [libertyCount]*options.Arg

	contract, exceptions, evalMethod, excess, denormals, denormals32 setting
	defaultDenormals                                                 setting
	// askedContract is the last -ffp-contract=, impliedBy the umbrella that overrode it.
	askedContract, impliedBy string
	model                    string
	strict, sawUmbrella      bool
	trapsExplicit            bool
	veclib, errnoAgain       *options.Arg
	complex                  complexRange
}

const (
	ieee    = "ieee,ieee"
	flushed = "preserve-sign,preserve-sign"
)

func floatingPoint(c *cc1) {
	s := &fpState{cc1: c, defaultDenormals: defaultDenormals(c)}
	s.denormals, s.denormals32 = s.defaultDenormals, s.defaultDenormals
	s.on[setsErrno] = c.MathErrno
	if c.ToolChain.FlushesDenormals(c.Command) {
		s.denormals32 = setting{flushed, c.Args.Peek(opt.FgpuFlushDenormalsToZero, opt.ClDenormsAreZero)}
	}
	if !s.contractsInFrontend() {
		s.contract.value = "on"
	}
	valued{opt.FlimitedPrecisionEQ, "-mlimit-float-precision"}.apply(c)
	for s.current = range c.Args.Each(fpOptions...) {
		hadErrno := s.on[setsErrno]
		if s.read() {
			s.current.Claim()
			s.checkStrict()
		}
		if s.veclib != nil && !hadErrno && s.on[setsErrno] {
			s.errnoAgain = s.current
		}
	}
	s.renderLiberties()
	s.renderSettings()
	s.renderSummary()
}

// defaultDenormals is IEEE's mode, unless clang counts on the program's being linked with
// crtfastmath.o, which changes it.
func defaultDenormals(c *cc1) setting {
	if !c.Triple.IsX86() || c.Has(release.DenormalsStandAlone) || c.Args.Has(opt.Nostdlib, opt.Nostartfiles) {
		return setting{value: ieee}
	}
	a := c.Args.Last(opt.FfastMath, opt.FnoFastMath, opt.FunsafeMathOptimizations, opt.FnoUnsafeMathOptimizations)
	if c.ofast() {
		a = c.Args.Last(opt.Ofast)
	}
	if a.Is(opt.Ofast, opt.FfastMath, opt.FunsafeMathOptimizations) && c.FilePath("crtfastmath.o") != "crtfastmath.o" {
		return setting{flushed, a}
	}
	return setting{value: ieee}
}

// resetDenormals is what the options that undo fast math once did too.
func (s *fpState) resetDenormals(to setting) {
	if !s.Has(release.DenormalsStandAlone) {
		s.denormals, s.denormals32 = to, setting{ieee, s.current}
	}
}

// contractsInFrontend holds where the language has a default of its own.
func (s *fpState) contractsInFrontend() bool {
	return s.Action.Device == actions.OffloadCUDA || s.isHIP()
}

func (s *fpState) turn(on bool, which ...liberty) {
	for _, l := range which {
		s.on[l], s.by[l] = on, s.current
	}
}

func (s *fpState) all(which ...liberty) bool {
	return !slices.ContainsFunc(which, func(l liberty) bool { return !s.on[l] })
}

func (s *fpState) none(which ...liberty) bool {
	return !slices.ContainsFunc(which, func(l liberty) bool { return s.on[l] })
}

func (s *fpState) set(what *setting, value string) { *what = setting{value, s.current} }

// read applies the current option and reports whether it is one of floating point.
func (s *fpState) read() bool {
	a := s.current
	for l, pair := range switches {
		if a.ID == pair[0] || a.ID == pair[1] {
			s.turn(a.ID == pair[0], liberty(l))
			return true
		}
	}
	switch a.ID {
	case opt.FfiniteMathOnly, opt.FnoFiniteMathOnly:
		s.turn(a.Is(opt.FfiniteMathOnly), finiteMath...)
	case opt.FunsafeMathOptimizations:
		s.allowUnsafeMath(a.Spelling)
	case opt.FnoUnsafeMathOptimizations:
		s.turn(false, unsafeMath...)
		s.restoreContraction()
		s.resetDenormals(setting{ieee, a})
		if !s.Has(release.SafeMathDoesNotTrap) {
			s.turn(true, traps)
			s.set(&s.exceptions, "strict")
		}
	case opt.Ofast, opt.FfastMath:
		if a.Is(opt.Ofast) && !s.ofast() {
			return false
		}
		s.fastMath(true, a.Spelling)
	case opt.FnoFastMath:
		s.safeMath()
		s.restoreContraction()
		s.resetDenormals(s.defaultDenormals)
		if s.Has(release.SafeMathResetsRange) {
			s.complex.reset(s.cc1, a)
		}
	case opt.FfpModelEQ:
		s.readModel(a.Value())
	case opt.Fveclib:
		if !s.Has(release.VeclibDropsErrno) {
			return false
		}
		if s.veclib = nil; a.Value() == "ArmPL" || a.Value() == "SLEEF" {
			s.veclib = a
			s.turn(false, setsErrno)
		}
	default:
		return s.readSetting(a) || s.complex.read(s.cc1, a)
	}
	return true
}

func (s *fpState) readSetting(a *options.Arg) bool {
	value := a.Value()
	switch a.ID {
	case opt.FtrappingMath:
		s.setExceptions("strict", a.Spelling, true)
	case opt.FnoTrappingMath:
		s.setExceptions("ignore", a.Spelling, true)
	case opt.FfpExceptionBehaviorEQ:
		s.setExceptions(value, a.Spelling+value, value == "strict")
	case opt.FfpContract:
		if s.accepts(a, "fast", "on", "off", "fast-honor-pragmas") {
			if value != s.contract.value && s.impliedBy != "" && s.Has(release.ContractOverrides) {
				s.Report(msg.Overriding, s.impliedBy, a.Spelling+value)
			}
			s.set(&s.contract, value)
			s.askedContract, s.impliedBy = value, ""
		}
	case opt.FfpEvalMethodEQ:
		if s.accepts(a, "double", "extended", "source") {
			s.set(&s.evalMethod, value)
		}
	case opt.FexcessPrecisionEQ:
		if onX86 := s.Triple.IsX86(); onX86 && value == "16" {
			s.set(&s.excess, "none")
		} else if s.accepts(a, "standard", "fast") && onX86 {
			s.set(&s.excess, value)
		}
	case opt.FdenormalFpMathEQ:
		s.set(&s.denormals, s.denormalMode(a))
		s.denormals32 = s.denormals
	default:
		return false
	}
	return true
}

func (s *fpState) accepts(a *options.Arg, values ...string) bool {
	if !slices.Contains(values, a.Value()) {
		s.RejectValue(a)
		return false
	}
	return true
}

// denormalMode returns "OUTPUT,INPUT"; a part that is not valid comes back empty.
func (s *fpState) denormalMode(a *options.Arg) string {
	output, input, _ := strings.Cut(a.Value(), ",")
	output = cmp.Or(output, "ieee")
	parts := []string{output, cmp.Or(input, output)}
	for i, part := range parts {
		if !slices.Contains([]string{"ieee", "preserve-sign", "positive-zero", "dynamic"}, part) {
			parts[i] = ""
		}
	}
	if slices.Contains(parts, "") {
		s.Report(msg.InvalidValue, a.String(), a.Value())
	}
	return strings.Join(parts, ",")
}

func (s *fpState) setExceptions(behavior, option string, explicit bool) {
	if old := s.exceptions.value; !s.trapsExplicit && old != "" && old != behavior {
		s.Report(msg.Overriding, "-ffp-exception-behavior="+old, option)
	}
	s.trapsExplicit = explicit
	s.turn(behavior == "strict", traps)
	if behavior == "strict" || behavior == "ignore" || s.accepts(s.current, "maytrap") {
		s.set(&s.exceptions, behavior)
	}
}

func (s *fpState) allowUnsafeMath(option string) {
	s.turn(true, unsafeMath...)
	s.turn(false, traps)
	s.set(&s.exceptions, "")
	s.set(&s.contract, "fast")
	s.impliedBy, s.sawUmbrella = option, true
}

func (s *fpState) fastMath(finite bool, option string) {
	s.turn(finite, finiteMath...)
	s.turn(false, setsErrno, rounds)
	s.allowUnsafeMath(option)
	if finite {
		s.complex.set(s.cc1, s.current, "basic")
	} else {
		s.complex.set(s.cc1, s.current, "promoted")
	}
}

func (s *fpState) safeMath() {
	s.turn(false, finiteMath...)
	s.turn(false, unsafeMath...)
	s.turn(s.MathErrno, setsErrno)
}

func (s *fpState) restoreContraction() {
	if !s.contractsInFrontend() && (s.askedContract != "" || s.sawUmbrella) {
		s.set(&s.contract, cmp.Or(s.askedContract, "on"))
	}
	s.impliedBy = ""
}

func (s *fpState) readModel(model string) {
	option := "-ffp-model=" + model
	s.safeMath()
	s.resetDenormals(setting{ieee, s.current})
	if !s.Has(release.ModelKeepsContract) {
		s.set(&s.contract, "on")
	}
	fastest := "fast"
	if s.Has(release.AggressiveModel) {
		fastest = "aggressive"
	}
	if s.ofast() && model != fastest {
		s.Report(msg.Overriding, option, "-Ofast")
		return
	}
	if s.model != "" && s.model != model {
		s.Report(msg.Overriding, "-ffp-model="+s.model, option)
	}
	s.strict = model == "strict"
	switch model {
	case "fast", fastest:
		s.fastMath(model == fastest, option)
	case "precise":
		s.set(&s.contract, "on")
	case "strict":
		s.set(&s.contract, "off")
		s.set(&s.exceptions, "strict")
		s.turn(true, traps, rounds)
	default:
		s.RejectValue(s.current)
		return
	}
	if (model == "precise" || s.strict) && s.Has(release.ModelSetsComplex) {
		s.complex.set(s.cc1, s.current, "full")
	}
	s.model, s.impliedBy = model, option
}

// checkStrict warns of the first option that undoes part of -ffp-model=strict.
func (s *fpState) checkStrict() {
	if !s.strict {
		return
	}
	denormalsFit := s.denormals.value == ieee && s.denormals32.value == ieee || s.Has(release.DenormalsStandAlone)
	if s.none(finiteMath...) && s.none(unsafeMath...) && s.all(traps, rounds) && s.contract.value == "off" && denormalsFit {
		return
	}
	warned := s.current.Is(opt.FfpContract) && s.Has(release.ContractOverrides)
	s.strict, s.model = false, ""
	if option := s.current.Spelling + s.current.Value(); !warned && option != "-ffp-model=strict" {
		s.Report(msg.Overriding, "-ffp-model=strict", option)
	}
}

func (s *fpState) addIf(on bool, cause liberty, word string) {
	if on {
		s.For(s.by[cause], word)
	}
}

func (s *fpState) renderLiberties() {
	s.addIf(s.on[noInfinities], noInfinities, "-menable-no-infs")
	s.addIf(s.on[noNaNs], noNaNs, "-menable-no-nans")
	s.addIf(s.on[approximates], approximates, "-fapprox-func")
	s.addIf(s.on[setsErrno], setsErrno, "-fmath-errno")
	if s.on[setsErrno] && s.veclib != nil {
		s.Report(errnoAfterVeclib, s.errnoAgain.String(), s.veclib.String())
	}
	s.addIf(s.all(unsafeMath...) && !s.on[traps], reassociates, "-funsafe-math-optimizations")
	s.addIf(s.on[noSignedZeros], noSignedZeros, "-fno-signed-zeros")
	s.addIf(s.all(reassociates, noSignedZeros) && !s.on[traps], reassociates, "-mreassociate")
	s.addIf(s.on[reciprocals], reciprocals, "-freciprocal-math")
}

func (s *fpState) renderSettings() {
	add := func(flag string, what setting, unless string) {
		if what.value != unless {
			s.For(what.by, flag+what.value)
		}
	}
	add("-fdenormal-fp-math=", s.denormals, ieee)
	add("-fdenormal-fp-math-f32=", s.denormals32, s.denormals.value)
	add("-ffp-contract=", s.contract, "")
	s.addIf(s.on[rounds], rounds, "-frounding-math")
	s.addIf(!s.on[rounds], rounds, "-fno-rounding-math")
	add("-ffp-exception-behavior=", s.exceptions, "")
	add("-ffp-eval-method=", s.evalMethod, "")
	add("-ffloat16-excess-precision=", s.excess, "")
	add("-fbfloat16-excess-precision=", s.excess, "")
	reciprocalEstimates(s.cc1)
}

// renderSummary adds the words that define __FAST_MATH__ and __FINITE_MATH_ONLY__.
func (s *fpState) renderSummary() {
	fast := s.all(finiteMath...) && s.all(unsafeMath...) && s.none(setsErrno, traps, rounds)
	s.addIf(fast, reassociates, "-ffast-math")
	if fast && s.model == "fast" && s.contract.value != "fast" && !s.Has(release.ContractOverrides) {
		s.Report(msg.Overriding, "-ffp-model=fast", "-ffp-contract="+s.contract.value)
	}
	throughXclang := s.frontendOption("-menable-no-nans") != nil && s.frontendOption("-menable-no-infs") != nil && s.Has(release.FiniteMathByXclang)
	s.addIf(s.all(finiteMath...) || throughXclang, noNaNs, "-ffinite-math-only")
	valued{opt.MfpmathEQ, "-mfpmath"}.apply(s.cc1)
	s.OptIn(opt.FnoStrictFloatCastOverflow, opt.FstrictFloatCastOverflow)
	s.complex.render(s.cc1)
}

// reciprocalEstimates checks the list of -mrecip=, whose items are [!]OPERATION[:STEPS].
func reciprocalEstimates(c *cc1) {
	a := c.Args.Last(opt.Mrecip, opt.MrecipEQ)
	if a == nil {
		return
	}
	var seen []string
	for _, item := range a.Values {
		name, steps, hasSteps := strings.Cut(strings.TrimPrefix(item, "!"), ":")
		if hasSteps && (len(steps) != 1 || steps[0] < '0' || steps[0] > '9') {
			c.Report(msg.InvalidValue, a.Name(), steps)
			return
		}
		if len(a.Values) == 1 && item[0] != '!' && (name == "all" || name == "none" || name == "default") {
			break
		}
		names := reciprocalOperations(name)
		if len(names) == 0 {
			c.Report(msg.UnknownArgument, strings.TrimPrefix(item, "!"))
			return
		}
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(seen, name) }) {
			c.Report(msg.InvalidValue, a.Name(), strings.TrimPrefix(item, "!"))
			return
		}
		seen = append(seen, names...)
	}
	c.For(a, "-mrecip="+cmp.Or(strings.Join(a.Values, ","), "all"))
}

// reciprocalOperations returns the operations that a name stands for, one for each precision.
func reciprocalOperations(name string) []string {
	switch strings.TrimPrefix(name, "vec-") {
	case "div", "sqrt":
		return []string{name + "f", name + "d", name + "h"}
	case "divf", "divd", "divh", "sqrtf", "sqrtd", "sqrth":
		return []string{name}
	}
	return nil
}
