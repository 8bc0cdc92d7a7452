// Package codegen reads the code-generation options that both a compile and an LTO
// link act on. It must not import a toolchain.
package codegen

import (
	"cmp"
	"strconv"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

var noOutliner = diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "'%0' does not support '-moutline'; flag ignored"}

// Unsigned reads a decimal number as LLVM does: no sign, no spaces, 32 bits.
func Unsigned(text string) (int, bool) {
	if text == "" {
		return 0, false // an absent option, for which strconv would make an error
	}
	n, err := strconv.ParseUint(text, 10, 32)
	return int(n), err == nil
}

// Signed is Unsigned with an optional minus.
func Signed(text string) (int, bool) {
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseInt(text, 10, 32)
	return int(n), err == nil && text[0] != '+'
}

// Optimizes reports whether the last -O option is other than -O0.
func Optimizes(args *options.Args) bool {
	a := args.Last(opt.OGroup)
	return a != nil && !a.Is(opt.O0)
}

// Remarks returns an option that asks for optimisation records, or nil.
func Remarks(args *options.Args) *options.Arg {
	for _, id := range [...]opt.ID{opt.FsaveOptimizationRecord, opt.FsaveOptimizationRecordEQ, opt.FoptimizationRecordFileEQ, opt.FoptimizationRecordPassesEQ} {
		if a := args.Winner(id, opt.FnoSaveOptimizationRecord); a != nil {
			return a
		}
	}
	return nil
}

// RemarksFormat returns the format of optimisation records.
func RemarksFormat(args *options.Args) string {
	if a := args.Last(opt.FsaveOptimizationRecordEQ); a != nil {
		return a.Value()
	}
	return "yaml"
}

// DebuggerTuning returns the debugger that an option tunes for.
func DebuggerTuning(a *options.Arg) string {
	if a.Is(opt.Glldb, opt.Gsce, opt.Gdbx) {
		return a.Name()[1:]
	}
	return "gdb"
}

// AddTLSDescriptors adds word if thread-local storage uses descriptors.
func AddTLSDescriptors(c *toolchain.Command, word string) {
	switch a := c.Args.Last(opt.MtlsDialectEQ); {
	case a == nil && c.Triple.Arch == toolchain.AArch64 && c.Has(release.AArch64TLSDescriptors):
		c.Because(toolchain.Rule("AArch64 reaches thread-local storage through descriptors"), word)
	case a == nil:
	case c.Triple.IsX86() && !c.Triple.IsELF():
		c.NotModelled(a.String() + " for Windows")
	case !c.Triple.IsX86():
		c.Reject(a.Spelling)
	case a.Value() != "gnu" && (a.Value() != "gnu2" || !c.Has(release.X86TLSDescriptors)):
		c.Report(msg.UnsupportedValueOnTarget, a.Spelling, a.Value(), c.Triple.String())
	case a.Value() == "gnu2":
		c.For(a, word)
	}
}

// AddStatsFile handles -save-stats.
func AddStatsFile(c *toolchain.Command, prefix string, input toolchain.Input) {
	a := c.Args.Last(opt.SaveStatsEQ)
	if a == nil {
		return
	}
	dir := ""
	switch output := c.Output.File; {
	case a.Value() == "obj" && output != nil && output.IsTemp():
		dir = c.TempDir()
	case a.Value() == "obj" && output != nil:
		dir = rawpath.Dir(output.Name)
	case a.Value() != "cwd":
		c.Report(msg.InvalidValue, a.String(), a.Value())
		return
	}
	c.WriteAside(a, prefix, jobs.File{Name: rawpath.WithExt(rawpath.Join(dir, rawpath.Base(input.Source)), ".stats")})
}

// AddOutlining passes -moutline and the code-generation data options to the backend.
// An empty ltoPrefix means through -mllvm.
func AddOutlining(c *toolchain.Command, ltoPrefix string) {
	add := func(a *options.Arg, word string) {
		if ltoPrefix == "" {
			c.Pass(c.ReasonFor(a), opt.Mllvm, word)
		} else {
			c.For(a, ltoPrefix+word)
		}
	}
	switch a := c.Args.Last(opt.Moutline, opt.MnoOutline); {
	case a.Is(opt.MnoOutline):
		if ltoPrefix == "" && c.Has(release.NoOutlineToCC1) {
			c.Render(a)
		}
		add(a, "-enable-machine-outliner=never")
	case a != nil && (c.Triple.Arch == toolchain.AArch64 || c.Triple.IsX86() && c.Has(release.OutlinerOnX86)):
		add(a, "-enable-machine-outliner")
	case a != nil:
		c.Report(noOutliner, c.Triple.ArchName)
	}
	generate, use := c.Args.Last(opt.FcodegenDataGenerateEQ), c.Args.Last(opt.FcodegenDataUseEQ)
	if generate != nil && use != nil {
		c.Report(msg.NotAllowedWith, generate.String(), use.String())
	}
	if generate != nil {
		add(generate, "-codegen-data-generate")
	}
	if use != nil {
		add(use, "-codegen-data-use-path="+use.Value())
	}
}

// AddDebugCompression passes -gz to an assembler or linker.
func AddDebugCompression(c *toolchain.Command) {
	switch a := c.Args.Last(opt.GzEQ); {
	case a == nil:
	case a.Value() == "none" || a.Value() == "zlib" || a.Value() == "zstd":
		c.For(a, "--compress-debug-sections="+a.Value())
	default:
		c.RejectValue(a)
	}
}

// AddBundleCompression passes the options that the bundler and the wrapper share.
func AddBundleCompression(c *toolchain.Command) {
	dashes := "--"
	if !c.Has(release.BundlerLongOptions) {
		dashes = "-"
	}
	c.If(opt.OffloadCompress, opt.NoOffloadCompress, false, dashes+"compress")
	c.When(opt.LowerV, dashes+"verbose")
	if a := c.Args.Last(opt.OffloadCompressionLevelEQ); a != nil {
		c.For(a, dashes+"compression-level="+a.Value())
	}
}

// DWARFOption returns the last option that names DWARF, or nil.
func DWARFOption(args *options.Args) *options.Arg {
	return args.Last(opt.Gdwarf2, opt.Gdwarf3, opt.Gdwarf4, opt.Gdwarf5, opt.Gdwarf6, opt.Gdwarf)
}

// IsDWARFVersion reports whether clang can write that version.
func IsDWARFVersion(c *toolchain.Command, n int) bool {
	return 2 <= n && n <= 5 || n == 6 && c.Has(release.DWARF6)
}

// DWARFVersion returns the version asked for, and the option that asked, if any.
func DWARFVersion(c *toolchain.Command) (int, *options.Arg) {
	version, cause := cmp.Or(c.DefaultDWARF, 5), c.Args.Last(opt.FdebugDefaultVersion)
	if cause != nil {
		n, ok := Unsigned(cause.Value())
		if !ok || !IsDWARFVersion(c, n) {
			c.Report(msg.InvalidInteger, cause.String(), cause.Value())
		}
		if ok && n != 0 {
			version = n
		}
	}
	if a := DWARFOption(c.Args); a != nil && !a.Is(opt.Gdwarf) {
		return int(a.Spelling[len(a.Spelling)-1] - '0'), a
	}
	return version, cause
}

// DebugLevel returns what an option of the -g group asks for.
func DebugLevel(a *options.Arg) toolchain.DebugInfo {
	switch {
	case a == nil, a.Is(opt.G0, opt.Ggdb0):
		return toolchain.NoDebugInfo
	case a.Is(opt.GlineTablesOnly, opt.Ggdb1):
		return toolchain.DebugLineTables
	case a.Is(opt.GlineDirectivesOnly):
		return toolchain.DebugDirectives
	}
	return toolchain.DebugConstructor
}

// SplitDWARFFile returns where -gsplit-dwarf puts the debug information of an input.
func SplitDWARFFile(c *toolchain.Command, input toolchain.Input) jobs.File {
	if c.Args.Value(opt.GsplitDwarfEQ) == "single" && c.Output.File != nil {
		return *c.Output.File
	}
	stem := rawpath.Stem(input.Source)
	if dir := c.Args.Last(opt.Dumpdir); dir != nil {
		stem = dir.Value() + stem
	} else if output := c.Args.Last(opt.LowerO); output != nil && c.Args.Has(opt.LowerC) {
		stem = rawpath.WithExt(output.Value(), "")
	}
	if c.Action.Device == actions.OffloadHIP {
		stem += "_" + c.Action.Arch.Name
	}
	return jobs.File{Name: stem + ".dwo"}
}

// Forward hands the values of options such as -Xclang to the job's tool, and has read
// declare the files that they name.
func Forward(c *toolchain.Command, read func(*jobs.Job, []string), ids ...opt.ID) {
	var words []string
	for _, a := range c.Args.Take(ids...) {
		c.For(a, a.Values...)
		words = append(words, a.Values...)
	}
	read(&c.Job, words)
}

// AddLinkerInputs adds a link's files and the options that stand among them.
func AddLinkerInputs(c *toolchain.Command) {
	c.AllValues(opt.ZlinkerInput)
	if !c.CrossCompiling {
		c.AddPathList("-L", "LIBRARY_PATH")
	}
	for _, in := range c.Inputs {
		if c.Action.Serves == actions.OffloadOpenMP && in.Action.Device == actions.OffloadOpenMP {
			continue
		}
		if in.Type.IsIR() && !c.LinksBitcode {
			c.Report(msg.NoLinkerLLVMSupport, c.Triple.String())
		}
		switch {
		case in.Arg.Is(opt.ZReservedLibStdcxx):
			AddCXXStdlib(c, in.Arg)
		case in.Arg.Is(opt.ZReservedLibCckext):
			c.For(in.Arg, "-lcc_kext")
		default:
			c.ReadInput(in)
		}
	}
	if c.Args.Peek(opt.Fveclib) == nil || !c.Has(release.ArmPLLinked) {
		return
	}
	if a := c.Args.Last(opt.Fveclib); a.Value() == "ArmPL" && c.Triple.OS == "linux" {
		c.For(a, "--push-state", "--as-needed", "-lm", "-lamath", "-lm", "--pop-state")
		c.AddRuntimeRPaths()
	}
}

// AddCXXStdlib links the C++ library. cause is the user's -lstdc++, or nil.
func AddCXXStdlib(c *toolchain.Command, cause *options.Arg) {
	choice := c.CXXStdlib(c.Args)
	if cause != nil {
		choice.Reason = toolchain.Argument(cause)
	}
	if choice.Library == toolchain.Libstdcxx {
		c.Because(choice.Reason, "-lstdc++")
		return
	}
	c.Because(choice.Reason, "-lc++")
	c.When(opt.FexperimentalLibrary, "-lc++experimental")
}
