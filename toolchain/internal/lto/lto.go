// Package lto passes code-generation options to a link that optimises: to lld, or to
// LLVMgold.so for bfd and gold. It mirrors addLTOOptions, and must not import a toolchain.
package lto

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

const prefix = "-plugin-opt="

// link is a link command that is given its LTO options.
type link struct {
	*toolchain.Command
	thin bool
}

func (l link) pass(a *options.Arg, option string) {
	if a != nil {
		l.For(a, prefix+option)
	}
}

// AddOptions adds the plugin, if linker needs it, and the options for the backend.
func AddOptions(c *toolchain.Command, linker jobs.Word, mode toolchain.LTO) {
	l := link{c, mode == toolchain.ThinLTO}
	c.Args.Claim(opt.FoffloadLtoEQ)
	fat := c.Args.Winner(opt.FfatLtoObjects, opt.FnoFatLtoObjects)
	l.plugin(linker.Text, fat)
	l.target()
	l.scheduling(fat != nil)
	l.sections()
	instrument.AddLTOProfileOptions(c)
	l.features()
	l.reports()
	codegen.AddOutlining(c, prefix)
	l.assembler()
	if c.Args.Peek(opt.FtimeReport) != nil && c.Has(release.LTOTimeReport) {
		l.pass(c.Args.Last(opt.FtimeReport), "-time-passes")
	}
	l.distribution()
}

func (l link) plugin(linker string, fat *options.Arg) {
	flavor := l.Args.Value(opt.FuseLdEQ)
	chosen := (flavor == "lld" || flavor == "lld-link") && l.Has(release.NoPluginForLLD)
	if !chosen && rawpath.Base(linker) != "ld.lld" && rawpath.Stem(linker) != "ld.lld" {
		// Clang names the file without looking whether it is there.
		l.Because(toolchain.Rule("only lld reads bitcode itself; others load the plugin from beside clang"), "-plugin", l.Dir+"/../lib/LLVMgold.so")
		return
	}
	if fat != nil {
		l.For(fat, "--fat-lto-objects")
	}
	if a := l.Args.Last(opt.FltoPartitionsEQ); a != nil {
		if n, ok := codegen.Signed(a.Value()); !ok || n < 1 {
			l.Report(msg.InvalidInteger, a.String(), a.Value())
		}
		l.For(a, "--lto-partitions="+a.Value())
	}
}

func (l link) target() {
	l.pass(l.Args.Last(opt.GdwarfAranges), "-generate-arange-section")
	if a := l.Args.Last(opt.Fveclib); a != nil {
		if name := l.vectorLibrary(a.Value()); name != "" {
			l.pass(a, "-vector-library="+name)
		}
	}
	if cpu := target.CPU(l.Command, l.Triple, l.Args); cpu.Text != "" {
		l.Because(cpu.Reason, prefix+"mcpu="+cpu.Text)
	}
	if a := l.Args.Last(opt.OGroup); a != nil && (!a.Is(opt.O) || a.Value() != "" || l.Has(release.LTOLevelChecked)) {
		level := l.level(a)
		l.pass(a, "O"+level)
		if l.Triple.Arch == toolchain.AMDGCN {
			l.For(a, "--lto-CGO"+level)
		}
	}
}

// vectorLibrary returns the backend's name for a library, or nothing.
func (l link) vectorLibrary(name string) string {
	switch name {
	case "SLEEF":
		return "sleefgnuabi"
	case "Accelerate", "MASSV", "SVML", "Darwin_libsystem_m", "ArmPL", "none":
		return name
	case "libmvec", "AMDLIBM":
		if l.Has(release.LTOLibmvec) {
			return strings.ToUpper(name)
		}
	case "LIBMVEC":
		if !l.Has(release.LTOLibmvec) {
			return "LIBMVEC-X86"
		}
	}
	return ""
}

var levelTooHigh = diag.Message{Severity: diag.Warning, Groups: "invalid-command-line-argument", Format: "optimization level '%0' is not supported; using '-O3' instead"}

func (l link) level(a *options.Arg) string {
	switch value := a.Value(); {
	case a.Is(opt.O0):
		return "0"
	case a.Is(opt.Ofast), a.Is(opt.O4) && !l.Has(release.LTOLevelChecked):
		return "3"
	case a.Is(opt.O4):
		// Clang takes -O4 for no level here, and goes back to the one before.
		if a = l.Args.Last(opt.O); a == nil {
			return "0"
		}
	case value == "s" || value == "z":
		return "2"
	case value == "g":
		return "1"
	}
	n, ok := codegen.Signed(a.Value())
	if (!ok || n > 3 || n < 0) && !l.Has(release.LTOLevelChecked) {
		return a.Value()
	}
	if !ok {
		l.Report(msg.InvalidInteger, a.String(), a.Value())
		return "0"
	}
	if n > 3 || n < 0 {
		l.Report(levelTooHigh, a.String())
		n = 3
	}
	return strconv.Itoa(n)
}

// addBesideOutput adds a word that names a file after -dumpdir, or else after the output.
func (l link) addBesideOutput(a *options.Arg, option, separator, suffix string) {
	if dir := l.Args.Last(opt.Dumpdir); dir != nil && l.Has(release.LTOUsesDumpDir) {
		l.pass(a, option+dir.Value()+suffix)
	} else {
		path := &jobs.Path{File: *l.Output.File, Suffix: separator + suffix}
		l.Job.Args = append(l.Job.Args, jobs.Word{Text: prefix + option, Path: path, Reason: l.ReasonFor(a)})
	}
}

func (l link) scheduling(fat bool) {
	if a := l.Args.Last(opt.GsplitDwarf); a != nil {
		l.addBesideOutput(a, "dwo_dir=", "_", "dwo")
	}
	if l.thin {
		l.For(l.InputArgs.Peek(opt.FltoEQ, opt.FoffloadLtoEQ), prefix+"thinlto")
	}
	if unified := l.Args.Has(opt.FunifiedLto); l.thin || fat || unified {
		l.pass(l.Args.Last(opt.FenableMatrix), "-enable-matrix")
	}
	if a := l.Args.Last(opt.FltoJobsEQ); a.Value() != "" {
		if _, ok := codegen.Unsigned(a.Value()); !ok && a.Value() != "all" {
			l.Report(msg.InvalidInteger, a.String(), a.Value())
		}
		l.pass(a, "jobs="+a.Value())
	}
	if l.Args.Peek(opt.FslpVectorize, opt.FnoSlpVectorize) != nil && l.Has(release.LTOVectorizer) {
		l.choice(opt.FslpVectorize, opt.FnoSlpVectorize, "-vectorize-slp")
	}
}

// choice passes an option that is set to 1 or 0.
func (l link) choice(on, off opt.ID, option string) {
	if a := l.Args.Last(on, off); a.Is(on) {
		l.pass(a, option+"=1")
	} else {
		l.pass(a, option+"=0")
	}
}

func (l link) sections() {
	l.choice(opt.FglobalIsel, opt.FnoGlobalIsel, "-global-isel")
	if a := l.Args.Last(opt.GTuneGroup, opt.GgdbNGroup); a != nil {
		l.pass(a, "-debugger-tune="+codegen.DebuggerTuning(a))
	}
	l.choice(opt.FfunctionSections, opt.FnoFunctionSections, "-function-sections")
	l.choice(opt.FdataSections, opt.FnoDataSections, "-data-sections")
	if a := l.Args.Last(opt.MxcoffRoptr, opt.MnoXcoffRoptr); a != nil {
		l.NotModelled(a.Spelling + " with LTO")
	}
	l.pass(l.Args.Winner(opt.FsplitMachineFunctions, opt.FnoSplitMachineFunctions), "-split-machine-functions")
	l.pass(l.Args.Winner(opt.FpartitionStaticDataSections, opt.FnoPartitionStaticDataSections), "-partition-static-data-sections")
}

func (l link) features() {
	l.pass(l.Args.Winner(opt.Fjmc, opt.FnoJmc), "-enable-jmc-instrument")
	l.pass(l.Args.Winner(opt.FemulatedTls, opt.FnoEmulatedTls), "-emulated-tls")
	codegen.AddTLSDescriptors(l.Command, prefix+"-enable-tlsdesc")
	l.pass(l.Args.Winner(opt.FstackSizeSection, opt.FnoStackSizeSection), "-stack-size-section")
	l.pass(l.Args.Winner(opt.FexperimentalCallGraphSection, opt.FnoExperimentalCallGraphSection), "-call-graph-section")
	firstFile := max(0, slices.IndexFunc(l.Inputs, func(in toolchain.Input) bool { return in.File != nil }))
	codegen.AddStatsFile(l.Command, prefix+"stats-file=", l.Inputs[firstFile])
	l.passValue(opt.FcrashDiagnosticsDir, "-crash-diagnostics-dir=")
	target.AddBranchAlignment(l.Command, prefix)
}

func (l link) passValue(id opt.ID, option string) {
	a := l.Args.Last(id)
	l.pass(a, option+a.Value())
}

func (l link) reports() {
	l.passValue(opt.RpassEQ, "-pass-remarks=")
	l.passValue(opt.RpassMissedEQ, "-pass-remarks-missed=")
	l.passValue(opt.RpassAnalysisEQ, "-pass-remarks-analysis=")
	if a := codegen.Remarks(l.Args); a != nil {
		format := codegen.RemarksFormat(l.Args)
		if file := l.Args.Last(opt.FoptimizationRecordFileEQ); file != nil {
			l.pass(file, "opt-remarks-filename="+file.Value()+".opt.ld."+format)
		} else {
			l.addBesideOutput(a, "opt-remarks-filename=", ".", "opt.ld."+format)
		}
		l.passValue(opt.FoptimizationRecordPassesEQ, "opt-remarks-passes=")
		l.pass(a, "opt-remarks-format="+format)
	}
	l.pass(l.Args.Winner(opt.FdiagnosticsShowHotness, opt.FnoDiagnosticsShowHotness), "opt-remarks-with-hotness")
	l.passValue(opt.FdiagnosticsHotnessThresholdEQ, "opt-remarks-hotness-threshold=")
}

// assembler picks the -Wa, values that matter when the link makes the objects.
func (l link) assembler() {
	var crel, implicit *options.Arg
	for a := range l.Args.Each(opt.WaCOMMA) {
		for _, value := range a.Values {
			switch name, setting, _ := strings.Cut(value, "="); {
			case value == "--crel" && l.Has(release.CompactRelocations):
				crel = a
			case value == "--no-crel" && l.Has(release.CompactRelocations):
				crel = nil
			case name != "-mmapsyms" || !l.Has(release.MappingSymbols):
				continue
			default:
				if implicit = nil; setting == "implicit" {
					implicit = a
				}
				if l.Triple.Arch != toolchain.AArch64 {
					l.Reject("-Wa,-mmapsyms=")
				} else if setting != "implicit" && setting != "default" {
					l.Report(msg.UnsupportedValue, "-Wa,-mmapsyms=", setting)
				}
			}
			a.Claim()
		}
	}
	l.pass(crel, "-crel")
	l.pass(implicit, "-implicit-mapsyms")
}

func (l link) distribution() {
	a := l.Args.Last(opt.FthinltoDistributorEQ)
	if a == nil {
		return
	}
	l.For(a, "--thinlto-distributor="+a.Value(), "--thinlto-remote-compiler="+l.Executable)
	for _, extra := range l.Args.Take(opt.XthinltoDistributorEQ) {
		for _, value := range extra.Values {
			l.For(extra, "--thinlto-distributor-arg="+value)
		}
	}
}
