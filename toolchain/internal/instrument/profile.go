package instrument

import (
	"cmp"
	"strconv"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// lastOn returns the last of the options, unless that is the first one, which turns
// the others off.
func lastOn(args *options.Args, ids ...opt.ID) *options.Arg {
	if a := args.Last(ids...); !a.Is(ids[0]) {
		return a
	}
	return nil
}

func contextSensitive(args *options.Args) *options.Arg {
	return lastOn(args, opt.FnoProfileGenerate, opt.FcsProfileGenerate, opt.FcsProfileGenerateEQ)
}

func profileUse(args *options.Args) *options.Arg {
	return lastOn(args, opt.FnoProfileInstrUse, opt.FprofileInstrUse, opt.FprofileInstrUseEQ, opt.FprofileUse, opt.FprofileUseEQ)
}

// SampleProfile returns the -fprofile-sample-use= that is in force, or nil.
func SampleProfile(args *options.Args) *options.Arg {
	if lastOn(args, opt.FnoProfileSampleUse, opt.FprofileSampleUse, opt.FprofileSampleUseEQ) == nil {
		return nil
	}
	return args.Last(opt.FprofileSampleUseEQ)
}

// rawProfile is where a program writes its profile, given the option that names the folder.
func rawProfile(a *options.Arg) string { return rawpath.Join(a.Value(), "default_%m.profraw") }

// indexedProfile is the file that an option such as -fprofile-use= means.
func indexedProfile(c *toolchain.Command, a *options.Arg) string {
	if path := a.Value(); path != "" && !machine.IsDir(c.Machine, path) {
		return path
	}
	return rawpath.Join(a.Value(), "default.profdata")
}

// AddProfileOptions adds the options for profiles and coverage to a cc1 command. It
// mirrors addPGOAndCoverageFlags.
func AddProfileOptions(c *toolchain.Command) {
	ir := lastOn(c.Args, opt.FnoProfileGenerate, opt.FprofileGenerate, opt.FprofileGenerateEQ)
	sensitive := contextSensitive(c.Args)
	frontend := lastOn(c.Args, opt.FnoProfileInstrGenerate, opt.FprofileInstrGenerate, opt.FprofileInstrGenerateEQ)
	use := profileUse(c.Args)
	for _, pair := range [...][2]*options.Arg{{ir, frontend}, {use, ir}, {frontend, use}, {sensitive, ir}} {
		if pair[0] != nil && pair[1] != nil {
			c.Report(msg.NotAllowedWith, pair[0].Spelling, pair[1].Spelling)
		}
	}
	ir = cmp.Or(sensitive, ir)
	addInstrumentation(c, frontend, ir)
	if use != nil {
		addProfileUse(c, use)
	}
	addCoverageMapping(c, frontend != nil)
	addFileFilter(c, opt.FprofileExcludeFilesEQ)
	addFileFilter(c, opt.FprofileFilterFilesEQ)
	if a := c.Args.Last(opt.FprofileUpdateEQ); a.Value() == "atomic" || a.Value() == "prefer-atomic" {
		c.For(a, "-fprofile-update=atomic")
	} else if a != nil && a.Value() != "single" {
		c.RejectValue(a)
	}
	addContinuous(c, frontend, ir)
	groups, selected := c.Args.Last(opt.FprofileFunctionGroups), c.Args.Last(opt.FprofileSelectedFunctionGroup)
	count := number(c.Report, msg.InvalidInteger, groups, 1, unbounded)
	if count != 1 {
		c.For(groups, groups.Spelling+strconv.Itoa(count))
	}
	if index := number(c.Report, msg.InvalidInteger, selected, 0, count-1); index != 0 {
		c.For(selected, selected.Spelling+strconv.Itoa(index))
	}
	addGCovFiles(c)
}

// addInstrumentation takes the options that ask for counters in the frontend and in the IR.
func addInstrumentation(c *toolchain.Command, frontend, ir *options.Arg) {
	if frontend.Is(opt.FprofileInstrGenerateEQ) {
		c.For(frontend, "-fprofile-instrument-path="+frontend.Value())
	}
	if frontend != nil {
		c.For(frontend, "-fprofile-instrument=clang")
		addDependentLibrary(c, frontend, "profile")
	}
	if a := c.Args.Last(opt.FprofileGenerateColdFunctionCoverage, opt.FprofileGenerateColdFunctionCoverageEQ); a != nil {
		c.For(a, "-mllvm", "--instrument-cold-function-only-path="+rawProfile(a), "-mllvm", "--pgo-instrument-cold-function-only",
			"-mllvm", "--pgo-function-entry-coverage")
		if c.Has(release.ColdCoverageKind) {
			c.For(a, "-fprofile-instrument=sample-coldcov")
		}
	}
	if c.When(opt.FtemporalProfile, "-mllvm", "--pgo-temporal-instrumentation") && ir == nil {
		c.Report(msg.OnlyAllowedWith, "-ftemporal-profile", "-fprofile-generate or -fcs-profile-generate")
	}
	if ir.Is(opt.FcsProfileGenerate, opt.FcsProfileGenerateEQ) {
		c.For(ir, "-fprofile-instrument=csllvm")
	} else if ir != nil {
		c.For(ir, "-fprofile-instrument=llvm")
	}
	addDependentLibrary(c, ir, "profile")
	if ir.Is(opt.FprofileGenerateEQ, opt.FcsProfileGenerateEQ) {
		c.For(ir, "-fprofile-instrument-path="+rawProfile(ir))
	}
}

func addCoverageMapping(c *toolchain.Command, instrumented bool) {
	mapping := c.If(opt.FcoverageMapping, opt.FnoCoverageMapping, false, "-fcoverage-mapping")
	if mapping && !instrumented {
		c.Report(msg.OnlyAllowedWith, "-fcoverage-mapping", "-fprofile-instr-generate")
	}
	if c.If(opt.FmcdcCoverage, opt.FnoMcdcCoverage, false, "-fcoverage-mcdc") && !mapping {
		c.Report(msg.OnlyAllowedWith, "-fcoverage-mcdc", "-fcoverage-mapping")
	}
	const flag = "-fcoverage-compilation-dir="
	if a := c.Args.Last(opt.FfileCompilationDirEQ, opt.FcoverageCompilationDirEQ); a.Value() != "" || a != nil && !c.Has(release.EmptyDirMeansWork) {
		c.For(a, flag+a.Value())
	} else {
		c.Because(toolchain.Rule("paths in coverage data are relative to the working folder"), flag+c.Machine.WorkDir())
	}
}

func addFileFilter(c *toolchain.Command, id opt.ID) {
	if a := c.Args.Last(id); a != nil {
		if !c.Args.Has(opt.Coverage) {
			c.Report(msg.OnlyAllowedWith, a.Spelling, "--coverage")
		}
		c.Render(a)
	}
}

func addContinuous(c *toolchain.Command, frontend, ir *options.Arg) {
	a := c.Args.Last(opt.FprofileContinuous)
	if a == nil {
		return
	}
	if frontend == nil && ir == nil {
		c.Report(msg.OnlyAllowedWith, a.Spelling, "-fprofile-generate, -fprofile-instr-generate, or -fcs-profile-generate")
		return
	}
	c.For(a, "-fprofile-continuous", "-mllvm", "-runtime-counter-relocation")
	if frontend != nil && frontend.Value() == "" {
		c.For(a, "-fprofile-instrument-path=default.profraw")
	}
}

// gcovCounters returns the option that asks for gcov's counters, or nil.
func gcovCounters(args *options.Args) *options.Arg {
	if a := args.Last(opt.Coverage); a != nil {
		return a
	}
	return args.Winner(opt.FprofileArcs, opt.FnoProfileArcs)
}

// addGCovFiles puts the .gcno and .gcda files next to the final output.
func addGCovFiles(c *toolchain.Command) {
	notes := cmp.Or(c.Args.Winner(opt.FtestCoverage, opt.FnoTestCoverage), c.Args.Last(opt.Coverage))
	data := gcovCounters(c.Args)
	var dir *options.Arg
	if c.Args.Has(opt.FprofileArcs) || c.Args.Has(opt.Coverage) {
		dir = c.Args.Last(opt.FprofileDir)
	}
	if notes == nil && data == nil {
		return
	}
	path := rawpath.Base(c.Output.Source)
	if prefix := c.Args.Peek(opt.Dumpdir); prefix != nil {
		path = prefix.Value() + path
	} else if output := c.DriverArgs.Last(opt.LowerO); output != nil {
		path = output.Value()
	}
	path = rawpath.WithExt(rawpath.Abs(c.Machine.WorkDir(), path), ".gcno")
	const notesFlag = "-coverage-notes-file="
	switch {
	case notes == nil:
	case c.Triple.IsGPU() || c.Action.Kind == actions.Preprocess: // which write none
		c.For(notes, notesFlag+path)
	default:
		c.WriteAside(notes, notesFlag, jobs.File{Name: path})
	}
	if data != nil {
		c.For(cmp.Or(dir, data), "-coverage-data-file="+rawpath.WithExt(rawpath.Join(dir.Value(), path), ".gcda"))
	}
}

// AddLTOProfileOptions hands profiles to the linker's LTO plugin.
func AddLTOProfileOptions(c *toolchain.Command) {
	if a := SampleProfile(c.Args); a != nil && exists(c, a.Value()) {
		c.For(a, "-plugin-opt=sample-profile="+a.Value())
	}
	if a := contextSensitive(c.Args); a != nil {
		c.For(a, "-plugin-opt=cs-profile-generate", "-plugin-opt=cs-profile-path="+rawProfile(a))
	} else if a := profileUse(c.Args); a != nil {
		c.For(a, "-plugin-opt=cs-profile-path="+indexedProfile(c, a))
	}
}

// profileRuntime returns the option that needs the runtime, or nil. An option that
// turns profiling off again does not count.
func profileRuntime(args *options.Args) *options.Arg {
	if args.Has(opt.Noprofilelib) {
		return nil
	}
	for _, id := range [...]opt.ID{
		opt.FprofileGenerate, opt.FprofileGenerateEQ, opt.FcsProfileGenerate, opt.FcsProfileGenerateEQ,
		opt.FprofileInstrGenerate, opt.FprofileInstrGenerateEQ, opt.FcreateProfile, opt.ForderFileInstrumentation,
		opt.FprofileGenerateColdFunctionCoverage, opt.FprofileGenerateColdFunctionCoverageEQ,
	} {
		if a := args.Last(id); a != nil {
			return a
		}
	}
	return nil
}

// AddProfileRuntime adds to a link line. It mirrors Linux::addProfileRTLibs.
func AddProfileRuntime(c *toolchain.Command) {
	if a := profileRuntime(c.Args); a != nil {
		c.For(a, "-u__llvm_profile_runtime", c.CompilerRT("profile", ".a"))
	} else if a := gcovCounters(c.Args); a != nil {
		c.For(a, c.CompilerRT("profile", ".a"))
	}
}

// AddHIPProfileRuntime adds the part of the profile runtime that fetches a GPU's counters.
func AddHIPProfileRuntime(c *toolchain.Command) {
	if a := profileRuntime(c.Args); a != nil && c.Has(release.HIPProfileRuntime) && c.Exists(c.CompilerRT("profile_rocm", ".a")) {
		c.For(a, c.CompilerRT("profile_rocm", ".a"), "-u", "__llvm_profile_offload_register_dynamic_module")
	}
}
