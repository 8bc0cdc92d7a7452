package driver

import (
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// unmodelledOptions are those that clang reads on a modelled target and gdriver does
// not. Left alone they would be called unused, and the plan would be wrong.
var unmodelledOptions = []opt.ID{
	// Other languages and their tools.
	opt.ObjC, opt.ObjCXX, opt.FnextRuntime, opt.FobjcRuntimeEQ, opt.FobjcAbiVersionEQ, opt.FobjcNonfragileAbi,
	opt.FnoObjcNonfragileAbi, opt.FobjcNonfragileAbiVersionEQ, opt.RewriteObjc, opt.RewriteLegacyObjc, opt.FcfRuntimeAbiEQ,
	opt.ExtractApi, opt.EmitCir, opt.EmitInterfaceStubs, opt.Fsycl, opt.SyclLink,
	// Clang's migration of Objective-C.
	opt.LongMigrate, opt.CccArcmtCheck, opt.CccArcmtMigrate, opt.CccArcmtModify, opt.CccObjcmtMigrate, opt.ObjcmtAllowlistDirPath,
	opt.ObjcmtAtomicProperty, opt.ObjcmtMigrateAll, opt.ObjcmtMigrateAnnotation, opt.ObjcmtMigrateDesignatedInit,
	opt.ObjcmtMigrateInstancetype, opt.ObjcmtMigrateLiterals, opt.ObjcmtMigrateNsmacros, opt.ObjcmtMigrateProperty,
	opt.ObjcmtMigratePropertyDotSyntax, opt.ObjcmtMigrateProtocolConformance, opt.ObjcmtMigrateReadonlyProperty,
	opt.ObjcmtMigrateReadwriteProperty, opt.ObjcmtMigrateSubscripting, opt.ObjcmtNsNonatomicIosonly, opt.ObjcmtReturnsInnerpointerProperty,
	// Other targets' code models.
	opt.Miamcu, opt.Fropi, opt.Frwpi, opt.MdynamicNoPic, opt.MpicDataIsTextRelative, opt.MnoPicDataIsTextRelative,
	opt.FnoIntegratedObjemitter,
	// The driver's own files and processes.
	opt.WorkingDirectory, opt.GenCdbFragmentPath, opt.FprocStatReport, opt.FprocStatReportEQ,
	opt.FmodulesDriver, opt.SsafListExtractors, opt.SsafListFormats, opt.FhipDumpOffloadLinkerScript, opt.PrintMultiFlags,
}

// doubt is options whose effect is not modelled in some releases.
type doubt struct {
	release.Range
	options []opt.ID
}

// unmodelledAtTimes are as unmodelledOptions, in their releases.
var unmodelledAtTimes = [...]doubt{
	{release.Range{Last: 19}, []opt.ID{opt.Gpulibc}},
	{release.Range{Last: 20}, []opt.ID{opt.NoIntegratedCpp, opt.TraditionalCpp}},
	{release.Range{First: 23}, []opt.ID{opt.MultiLibConfig, opt.FsanitizeIgnoreForUbsanFeatureEQ}},
}

// laterTargets is the releases in which Windows, the 32-bit targets and SPIR-V are modelled.
var laterTargets = release.Range{First: 22}

// unmodelledForSPIRV are options whose effect on such a device is not modelled.
var unmodelledForSPIRV = []opt.ID{opt.FnoIntegratedAs, opt.McpuEQ, opt.FsanitizeCoverage, opt.FsanitizeIgnorelistEQ}

// renderScript is the releases that know this language, which is not modelled.
var renderScript = release.Range{Last: 19}

// openCLEnvironment is the releases in which a triple can end in "opencl".
var openCLEnvironment = release.Range{Last: 22}

// unmodelledWhenWrapped are not modelled within -Xarch_ and -Xopenmp-target. Clang reads
// them from the whole command line, or there at some places and from a toolchain's at others.
var unmodelledWhenWrapped = [...]doubt{
	{release.Range{}, []opt.ID{opt.DriverMode, opt.NoCanonicalPrefixes, opt.CudaPathEQ}},
	{release.Range{Last: 18}, []opt.ID{opt.OffloadNewDriver}},
	{release.Range{Last: 19}, []opt.ID{opt.McpuEQ, opt.FnoSycl}},
	{release.Range{Last: 20}, []opt.ID{
		opt.VerifyPch, opt.FexperimentalSanitizeMetadataEQ, opt.R, opt.FuseLdEQ, opt.FxrayInstrument, opt.FnoXrayInstrument,
	}},
	{release.Range{First: 23}, []opt.ID{opt.FnoColorDiagnostics, opt.FdiagnosticsColorEQ, opt.OffloadJobsEQ, opt.FnoModulesDriver}},
}

func (p *planner) doubts(table []doubt) (ids []opt.ID) {
	for _, row := range table {
		if row.Has(p.Release.Number()) {
			ids = append(ids, row.options...)
		}
	}
	return ids
}

// unmodelledVariables change what clang's driver does or prints.
var unmodelledVariables = [...]string{
	"CCC_OVERRIDE_OPTIONS", "CC_PRINT_OPTIONS", "CC_PRINT_HEADERS", "CC_PRINT_HEADERS_FORMAT", "CC_PRINT_PROC_STAT",
	"CC_PRINT_INTERNAL_STAT", "CC_LOG_DIAGNOSTICS", "CLANG_CRASH_DIAGNOSTICS_DIR", "FORCE_CLANG_DIAGNOSTICS_CRASH",
}

func (p *planner) refuseUnmodelled() {
	args := p.InputArgs
	atTimes := p.doubts(unmodelledAtTimes[:])
	for a := range args.Each(unmodelledOptions...) {
		p.NotModelled(a.String())
	}
	for a := range args.Each(atTimes...) {
		p.NotModelled(a.String())
	}
	for a := range args.Each(opt.Xarch, opt.XarchDevice, opt.XarchHost, opt.XopenmpTarget, opt.XopenmpTargetEQ) {
		inner := a.Table().ParseWord(a.Values[len(a.Values)-1])
		if inner.Is(unmodelledOptions...) || inner.Is(atTimes...) || inner.Is(p.doubts(unmodelledWhenWrapped[:])...) {
			p.NotModelled(a.String())
		}
	}
	args.Claim(opt.RspQuoting)
	if a := args.Peek(opt.GenReproducerEq); a != nil && a.Value() != "off" && a.Value() != "crash" {
		p.NotModelled(a.String())
	}
	for _, name := range unmodelledVariables {
		if _, set := p.Machine.LookupEnv(name); set {
			p.NotModelled("the variable " + name)
		}
	}
}
