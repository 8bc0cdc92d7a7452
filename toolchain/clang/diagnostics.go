package clang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds how the frontend reports, and the static analyzer.

var unstableSARIF = diag.Message{Severity: diag.Warning, Groups: "sarif-format-unstable", Format: "diagnostic formatting in SARIF mode is currently unstable"}

var (
	stepsBeforeColors = [...]step{
		wins{opt.FnoCaretDiagnostics, opt.FcaretDiagnostics},
		wins{opt.FnoDiagnosticsFixitInfo, opt.FdiagnosticsFixitInfo},
		wins{opt.FnoDiagnosticsShowOption, opt.FdiagnosticsShowOption},
		valued{opt.FdiagnosticsShowCategoryEQ, "-fdiagnostics-show-category"},
		wins{opt.FdiagnosticsShowHotness, opt.FnoDiagnosticsShowHotness},
		last{opt.FdiagnosticsHotnessThresholdEQ},
		last{opt.FdiagnosticsMisexpectToleranceEQ},
		last{opt.FdiagnosticsShowInliningChain, opt.FnoDiagnosticsShowInliningChain},
		valued{opt.FdiagnosticsFormatEQ, "-fdiagnostics-format"},
		last{opt.FdiagnosticsShowNoteIncludeStack, opt.FnoDiagnosticsShowNoteIncludeStack},
	}
	stepsAfterColors = [...]step{
		last{opt.FansiEscapeCodes},
		wins{opt.FnoShowSourceLocation, opt.FshowSourceLocation},
		wins{opt.FnoDiagnosticsShowLineNumbers, opt.FdiagnosticsShowLineNumbers},
		last{opt.FdiagnosticsAbsolutePaths},
		wins{opt.FnoShowColumn, opt.FshowColumn},
		wins{opt.FnoSpellChecking, opt.FspellChecking},
		last{opt.WarningSuppressionMappingsEQ},
	}
)

func diagnostics(c *cc1) {
	c.run(stepsBeforeColors[:])
	if format := c.Args.Value(opt.FdiagnosticsFormatEQ); format == "sarif" || format == "SARIF" {
		c.Report(unstableSARIF)
	}
	if a := c.Args.Last(opt.FdiagnosticsColorEQ); a != nil && !slices.Contains([]string{"always", "never", "auto"}, a.Value()) {
		c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
	}
	if a := c.Args.Last(opt.FcolorDiagnostics, opt.FnoColorDiagnostics, opt.FdiagnosticsColorEQ); c.Colors {
		c.For(a, "-fcolor-diagnostics")
	} else if c.Has(release.ColorsOffToCC1) && (a.Is(opt.FnoColorDiagnostics) || a.Value() == "never" || a == nil && c.Getenv("NO_COLOR") != "") {
		c.For(a, "-fno-color-diagnostics")
	}
	c.run(stepsAfterColors[:])
}

func errorLimit(c *cc1) {
	if a := c.Args.Last(opt.FerrorLimitEQ); a != nil {
		c.For(a, "-ferror-limit", a.Value())
	} else {
		c.Add("-ferror-limit", "19")
	}
}

func messageLength(c *cc1) {
	columns := uint64(c.Machine.Terminal().Columns)
	a := c.Args.Last(opt.FmessageLengthEQ)
	if a != nil {
		var err error
		if columns, err = strconv.ParseUint(a.Value(), 0, 32); err != nil {
			c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
			return
		}
	}
	if columns != 0 {
		c.For(a, "-fmessage-length="+strconv.FormatUint(columns, 10))
	}
}

func largeCopies(c *cc1) {
	if a := c.Args.Last(opt.WlargeByValueCopyEQ, opt.WlargeByValueCopyDef); a.Is(opt.WlargeByValueCopyDef) {
		c.For(a, "-Wlarge-by-value-copy=64")
	} else {
		c.Render(a)
	}
}

func analyzer(c *cc1) {
	analyzes := c.Action.Kind == actions.Analyze
	if analyzes {
		if !c.Args.Has(opt.AnalyzerNoDefaultChecks) {
			defaultCheckers(c)
		}
		output := c.Args.Last(opt.LongAnalyzerOutput)
		c.For(output, "-analyzer-output", cmp.Or(output.Value(), "plist"))
		c.Add("-w")
		codegen.Forward(c.Command, declare.Frontend, opt.Xanalyzer)
	}
	if analyzes || c.Action.Kind == actions.Preprocess && c.Args.Has(opt.LongAnalyze) {
		c.Add("-setup-static-analyzer")
	}
	for a := range c.Args.Each(opt.Xclang, opt.Xanalyzer) {
		if a.Value() == "-analyzer-config" {
			c.For(a, "-analyzer-config-compatibility-mode=true")
			break
		}
	}
}

func defaultCheckers(c *cc1) {
	enable := func(prefix, names string) {
		for name := range strings.FieldsSeq(names) {
			c.Add("-analyzer-checker=" + prefix + name)
		}
	}
	if enable("", "core apiModeling"); c.Triple.IsMSVC() {
		enable("unix.", "API Malloc MallocSizeof MismatchedDeallocator cstring.BadSizeArg cstring.NullArg")
	} else {
		enable("", "unix")
	}
	enable("", "deadcode")
	if c.input.Type.IsCXX() {
		enable("", "cplusplus")
	}
	enable("security.insecureAPI.", "UncheckedReturn getpw gets mktemp mkstemp vfork")
	enable("nullability.", "NullPassedToNonnull NullReturnedFromNonnull")
}
