package clang

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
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
)

// This file mirrors renderDebugOptions.

var (
	debugOptionUnsupported = diag.Message{Severity: diag.Warning, Groups: "unsupported-target-opt", Format: "debug information option '%0' is not supported for target '%1'"}
	dwarfTooOld            = diag.Message{Severity: diag.Warning, Groups: "unsupported-target-opt", Format: "debug information option '%0' is not supported; requires DWARF-5 but target '%1' only provides DWARF-%2"}
	jmcNeedsELF            = diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "-fjmc works only for ELF; option ignored"}
	jmcNeedsDebugInfo      = diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "-fjmc requires debug info. Use -g or debug options that enable debugger's stepping function; option ignored"}
)

// supported warns of a debug option that the toolchain ignores. It is false for nil.
func supported(c *toolchain.Command, a *options.Arg) bool {
	if a != nil && !c.ToolChain.SupportsDebugOption(a) {
		c.Report(debugOptionUnsupported, a.String(), c.Triple.String())
		return false
	}
	return a != nil
}

type debugState struct {
	*cc1
	kind  toolchain.DebugInfo
	level *options.Arg // what set kind
	// split is the -gsplit-dwarf in force.
	split         *options.Arg
	splitInlining *options.Arg
	tuning        setting
	hasCodeView   bool
	codeView      *options.Arg // nil if that is the default
	// The DWARF version asked for, and what the toolchain makes of it; 0 without DWARF.
	asked, version int
	versionBy      *options.Arg
}

func (d *debugState) supports(a *options.Arg) bool { return supported(d.Command, a) }

// addIfSupported adds words if on wins and the toolchain supports it.
func (d *debugState) addIfSupported(on, off opt.ID, words ...string) bool {
	a := d.Args.Winner(on, off)
	if !d.supports(a) {
		return false
	}
	d.For(a, words...)
	return true
}

func debugInfo(c *cc1) {
	d := &debugState{cc1: c}
	if !c.CodeView {
		d.tuning.value = "gdb"
	}
	d.addIfSupported(opt.FdebugInfoForProfiling, opt.FnoDebugInfoForProfiling, "-fdebug-info-for-profiling")
	d.OptIn(opt.FnoDebugRecordSysroot, opt.FdebugRecordSysroot)
	d.readLevel()
	d.readFormat()
	d.columnsAndModules()
	d.completeness()
	d.embedSource()
	d.lineTables()
	d.renderLevel()
	d.indexes()
	d.templates()
	d.sections()
	d.paths()
	c.needsCallFrameInfo = c.needsCallFrameInfo || d.kind != toolchain.NoDebugInfo
}

// splitDWARF returns the option that asks for it, or nil.
func splitDWARF(c *toolchain.Command) *options.Arg {
	a := c.Args.Last(opt.GsplitDwarf, opt.GsplitDwarfEQ, opt.GnoSplitDwarf)
	if a.Is(opt.GsplitDwarf) || a.Value() == "split" || a.Value() == "single" {
		return a
	}
	if a.Is(opt.GsplitDwarfEQ) {
		c.RejectValue(a)
	}
	return nil
}

func (d *debugState) readLevel() {
	d.splitInlining = d.Args.Winner(opt.FsplitDwarfInlining, opt.FnoSplitDwarfInlining)
	if d.level = d.Args.Last(opt.GGroup); d.level != nil || d.input.Type.IsIR() {
		if d.split = splitDWARF(d.Command); d.split != nil && !d.supports(d.split) {
			d.split, d.splitInlining = nil, nil
		}
	}
	if d.level != nil {
		d.kind = toolchain.DebugConstructor
	}
	if d.supports(d.level) {
		d.kind = codegen.DebugLevel(d.level)
		if d.kind < toolchain.DebugLineTables || d.kind == toolchain.DebugLineTables && d.splitInlining != nil {
			d.split = nil
		}
	}
	if a := d.Args.Last(opt.GTuneGroup, opt.GgdbNGroup); d.supports(a) {
		d.tuning = setting{codegen.DebuggerTuning(a), a}
	}
}

func (d *debugState) readFormat() {
	dwarf := d.supports(codegen.DWARFOption(d.Args))
	if a := d.Args.Last(opt.Gcodeview); d.supports(a) {
		d.codeView = a
	}
	d.hasCodeView = d.codeView != nil || d.CodeView && !dwarf && d.kind != toolchain.NoDebugInfo
	if dwarf || !d.hasCodeView && d.kind != toolchain.NoDebugInfo {
		d.asked, d.versionBy = codegen.DWARFVersion(d.Command)
		d.version = min(d.asked, cmp.Or(d.MaxDWARF, d.asked))
	} else if d.Args.Claim(opt.FdebugDefaultVersion); d.kind == toolchain.DebugDirectives {
		d.kind = toolchain.NoDebugInfo
	}
}

func (d *debugState) tunedFor(debuggers ...string) bool {
	return slices.Contains(debuggers, d.tuning.value)
}

func (d *debugState) columnsAndModules() {
	d.supports(d.Args.Last(opt.GstrictDwarf))
	d.If(opt.GstrictDwarf, opt.GnoStrictDwarf, d.tunedFor("dbx"), "-gstrict-dwarf")
	d.Args.Claim(opt.GFlagsGroup)
	d.supports(d.Args.Last(opt.GcolumnInfo))
	noColumns := d.hasCodeView && (!d.Has(release.CodeViewColumns) || instrument.SampleProfile(d.Args) == nil) || d.tunedFor("sce", "dbx")
	d.If(opt.GnoColumnInfo, opt.GcolumnInfo, noColumns, "-gno-column-info")
	d.OptIn(opt.GnoCallSiteInfo, opt.GcallSiteInfo)
	linesOnly := d.kind == toolchain.DebugLineTables || d.kind == toolchain.DebugDirectives
	if a := d.Args.Winner(opt.Gmodules, opt.GnoModules); d.supports(a) && !linesOnly {
		d.kind = toolchain.DebugConstructor
		d.For(a, "-dwarf-ext-refs", "-fmodule-format=obj")
	}
	if d.FiledTriple().IsELF() {
		d.Render(d.splitInlining)
	}
}

func (d *debugState) completeness() {
	standalone := d.Args.Enabled(opt.FstandaloneDebug, opt.FnoStandaloneDebug, d.tunedFor("lldb"))
	d.supports(d.Args.Last(opt.FstandaloneDebug))
	switch {
	case d.kind != toolchain.DebugConstructor:
	case d.Args.Enabled(opt.FnoEliminateUnusedDebugTypes, opt.FeliminateUnusedDebugTypes, false):
		d.kind = toolchain.DebugUnusedTypes
	case standalone:
		d.kind = toolchain.DebugStandalone
	}
}

func (d *debugState) embedSource() {
	switch a := d.Args.Winner(opt.GembedSource, opt.GnoEmbedSource); {
	case a == nil:
	case d.asked < 5:
		d.Report(msg.OnlyAllowedWith, a.String(), "-gdwarf-5")
	case d.version < 5:
		d.Report(dwarfTooOld, a.String(), d.Triple.String(), strconv.Itoa(d.version))
	case d.supports(a):
		d.Render(a)
	}
}

func (d *debugState) lineTables() {
	language := d.input.Type
	plain := language.IsCFamily() && !language.IsCUDA() && !language.IsHIP() && !language.IsOpenCL()
	byDefault := d.asked != 0 && plain && codegen.Optimizes(d.Args) && d.Has(release.KeyInstructions)
	d.If(opt.GkeyInstructions, opt.GnoKeyInstructions, byDefault, "-gkey-instructions")
	d.OptIn(opt.GnoStructorDeclLinkageNames, opt.GstructorDeclLinkageNames)
	if d.hasCodeView {
		d.For(d.codeView, "-gcodeview")
		d.OptIn(opt.GcodeviewGhash, opt.GnoCodeviewGhash)
		d.OptIn(opt.GnoCodeviewCommandLine, opt.GcodeviewCommandLine)
	}
	d.OptIn(opt.GnoInlineLineTables, opt.GinlineLineTables)
}

func (d *debugState) renderLevel() {
	if a := codegen.Remarks(d.Args); a != nil && d.kind < toolchain.DebugLineTables {
		d.kind, d.level = toolchain.DebugLineTables, a
	}
	if d.kind = d.ToolChain.AdjustDebugInfo(d.kind, d.Args); d.kind != toolchain.NoDebugInfo {
		d.For(d.level, "-debug-info-kind="+d.kind.String())
	}
	if d.version < d.asked {
		d.Because(toolchain.Rule("the target's tools read no later DWARF"), "-dwarf-version="+strconv.Itoa(d.version))
	} else if d.version > 0 {
		d.For(d.versionBy, "-dwarf-version="+strconv.Itoa(d.version))
	}
	if d.tuning.value != "" {
		d.For(d.tuning.by, "-debugger-tuning="+d.tuning.value)
	}
}

func (d *debugState) indexes() {
	d.addIfSupported(opt.FdebugMacro, opt.FnoDebugMacro, "-debug-info-macro")
	a := d.Args.Last(opt.GgnuPubnames, opt.GnoGnuPubnames, opt.Gpubnames, opt.GnoPubnames)
	switch {
	case d.split == nil && !d.supports(a):
	case a.Is(opt.Gpubnames, opt.GgnuPubnames):
		d.Render(a)
	case a == nil && !d.tunedFor("lldb"):
		d.For(d.split, "-ggnu-pubnames")
	}
}

func (d *debugState) simpleTemplateNames() bool {
	a := d.Args.Last(opt.GsimpleTemplateNames, opt.GnoSimpleTemplateNames)
	return a.Is(opt.GsimpleTemplateNames) && d.ToolChain.SupportsDebugOption(a)
}

func (d *debugState) templates() {
	names := d.Args.Last(opt.GsimpleTemplateNames, opt.GnoSimpleTemplateNames)
	if names.Is(opt.GnoSimpleTemplateNames) && d.Has(release.FullNamesAnywhere) {
		names = nil
	}
	if d.supports(names) && d.simpleTemplateNames() {
		d.For(names, "-gsimple-template-names=simple")
	}
	aliases, cause := d.tunedFor("sce") && d.asked >= 4 && d.Has(release.TemplateAliases), d.tuning.by
	if a := d.Args.Last(opt.GtemplateAlias, opt.GnoTemplateAlias); d.supports(a) {
		aliases, cause = a.Is(opt.GtemplateAlias), a
	}
	if aliases {
		d.For(cause, "-gtemplate-alias")
	}
}

func (d *debugState) sections() {
	d.Last(opt.GsrcHashEQ)
	d.OptIn(opt.FdebugRangesBaseAddress, opt.FnoDebugRangesBaseAddress)
	aranges := []string{"-mllvm", "-generate-arange-section"}
	if !d.addIfSupported(opt.GdwarfAranges, 0, aranges...) && d.tunedFor("sce") && !d.Has(release.SCEOmitsAranges) {
		d.For(d.tuning.by, aranges...)
	}
	d.OptIn(opt.FforceDwarfFrame, opt.FnoForceDwarfFrame)
	typeUnits := false
	if a := d.Args.Winner(opt.FdebugTypesSection, opt.FnoDebugTypesSection); a != nil && !d.FiledTriple().IsELF() {
		d.Report(msg.UnsupportedForTarget, a.String(), d.Triple.String())
	} else {
		typeUnits = d.addIfSupported(opt.FdebugTypesSection, opt.FnoDebugTypesSection, "-mllvm", "-generate-type-units")
	}
	omit := d.Args.Last(opt.GomitUnreferencedMethods, opt.GnoOmitUnreferencedMethods)
	if d.supports(omit); omit.Is(opt.GomitUnreferencedMethods) && d.kind == toolchain.DebugConstructor && !typeUnits {
		d.Render(omit)
	}
	// GNU as accepts a folder in .file only from DWARF 5.
	d.If(opt.FnoDwarfDirectoryAsm, opt.FdwarfDirectoryAsm, !d.UsesIntegratedAssembler() && d.version < 5, "-fno-dwarf-directory-asm")
	if d.tunedFor("sce") || d.simpleTemplateNames() {
		d.For(cmp.Or(d.Args.Peek(opt.GsimpleTemplateNames), d.tuning.by), "-debug-forward-template-params")
	}
	if d.tunedFor("sce") {
		d.For(d.tuning.by, "-dwarf-explicit-import")
	}
	addDWARFEncoding(d.Command, d.version)
	if a := d.Args.Winner(opt.Fjmc, opt.FnoJmc); a != nil && !d.FiledTriple().IsELF() && !d.Triple.IsMSVC() {
		d.Report(jmcNeedsELF)
	} else if d.kind >= toolchain.DebugConstructor {
		d.Render(a)
	} else if a != nil {
		d.Report(jmcNeedsDebugInfo)
	}
}

func addDWARFEncoding(c *toolchain.Command, version int) {
	a := c.Args.Last(opt.Gdwarf64, opt.Gdwarf32)
	switch {
	case !a.Is(opt.Gdwarf64):
	case version < 3:
		c.Report(msg.OnlyAllowedWith, a.String(), "DWARFv3 or greater")
	case c.Triple.Is32Bit():
		c.Report(msg.OnlyAllowedWith, a.String(), "64 bit architecture")
	case !c.FiledTriple().IsELF():
		c.Report(msg.OnlyAllowedWith, a.String(), "ELF platforms")
	}
	c.Render(a)
	if supported(c, c.Args.Last(opt.GzEQ)) {
		codegen.AddDebugCompression(c)
	}
}

func (d *debugState) paths() {
	dir := addCompilationDir(d.Command)
	addPrefixMaps(d.Command, opt.FdebugPrefixMapEQ)
	if d.hasCodeView && d.Output.File != nil {
		addObjectName(d.Command, d.codeView, dir)
	}
	if kind := d.Action.Kind; d.split == nil || d.FiledTriple().Arch == toolchain.SPIRV64 || kind != actions.Compile && kind != actions.Backend && kind != actions.Assemble {
		return
	}
	file := codegen.SplitDWARFFile(d.Command, d.input)
	d.For(d.split, "-split-dwarf-file")
	d.Job.Args = append(d.Job.Args, jobs.Word{Path: &jobs.Path{File: file}, Reason: d.ReasonFor(d.split)})
	if d.split.Value() != "single" {
		d.For(d.split, "-split-dwarf-output")
		d.WriteAside(d.split, "", file)
	}
}

func addCompilationDir(c *toolchain.Command) string {
	a := c.Args.Last(opt.FfileCompilationDirEQ, opt.FdebugCompilationDirEQ)
	if a.Value() != "" || a != nil && !c.Has(release.EmptyDirMeansWork) {
		c.For(a, "-fdebug-compilation-dir="+a.Value())
		return a.Value()
	}
	dir := c.Machine.WorkDir()
	c.Because(toolchain.Probed("it is the working folder, to which debug information is relative"), "-fdebug-compilation-dir="+dir)
	return dir
}

// addPrefixMaps forwards one kind of prefix map; -ffile-prefix-map= stands for all kinds.
func addPrefixMaps(c *toolchain.Command, kind opt.ID) {
	for _, a := range c.Args.Take(opt.FfilePrefixMapEQ, kind) {
		if strings.Contains(a.Value(), "=") {
			c.For(a, options.Spelling(kind)+a.Value())
		} else {
			c.Report(msg.InvalidArgumentTo, a.Value(), a.Name())
		}
	}
}

func addObjectName(c *toolchain.Command, cause *options.Arg, compilationDir string) {
	for a := range c.Args.Each(opt.Xclang) {
		if strings.HasPrefix(a.Value(), "-object-file-name") {
			return
		}
	}
	if !c.Args.Has(opt.ObjectFileNameEQ) {
		path, source := objectName(c, compilationDir), c.Action.Source()
		c.Job.Args = append(c.Job.Args, jobs.Word{Text: "-object-file-name=", Path: path, Reason: c.ReasonFor(cause)})
		if c.ObjectNames == nil {
			c.ObjectNames = map[*actions.Action][]*jobs.Path{}
		}
		c.ObjectNames[source] = append(c.ObjectNames[source], path)
	}
}

// renameObject gives an assembler's output to the earlier jobs of its source, as it was not known then.
func renameObject(c *toolchain.Command, compilationDir string) {
	for _, path := range c.ObjectNames[c.Action.Source()] {
		*path = *objectName(c, compilationDir)
	}
}

func objectName(c *toolchain.Command, compilationDir string) *jobs.Path {
	file := *c.Output.File
	switch {
	case file.IsTemp() || file.Name == "-":
	case rawpath.IsAbs(file.Name) || rawpath.IsAbs(compilationDir):
		file.Name = path.Clean(rawpath.Abs(c.Machine.WorkDir(), file.Name))
	default:
		// Only CodeView reads the name, so clang writes a relative one for Windows.
		file.Name = strings.ReplaceAll(path.Clean(file.Name), "/", `\`)
	}
	return &jobs.Path{File: file}
}
