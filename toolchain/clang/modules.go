package clang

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

// This file mirrors RenderModulesOptions: C++20 modules and clang's own.

var (
	needsSessionTime = diag.Message{Severity: diag.Error, Format: "option '-fmodules-validate-once-per-build-session' requires '-fbuild-session-timestamp=<seconds since Epoch>' or '-fbuild-session-file=<file>'"}
	interfaceClash   = diag.Message{Severity: diag.Warning, Groups: "reduced-bmi-output-overrided", Format: "the implicit output of reduced BMI may be overrided by the output file specified by '--precompile'. please consider use '-fmodule-output=' to specify the output file for reduced BMI explicitly"} // clang's spelling
)

func modules(c *cc1) {
	isCXX := c.input.Type.IsCXX()
	own := c.Args.Winner(opt.Fmodules, opt.FnoModules)
	if own != nil && c.Args.Enabled(opt.FnoCxxModules, opt.FcxxModules, false) && isCXX {
		own = nil
	}
	c.Render(own)
	anyKind := own != nil || isCXX && c.modernCXX
	if c.Has(release.NoCXXModulesFlag) {
		if forbidden := c.Args.Winner(opt.FnoCxxModules, opt.FcxxModules); anyKind {
			c.Render(forbidden)
		}
	}
	c.If(opt.FimplicitModuleMaps, opt.FnoImplicitModuleMaps, own != nil, "-fimplicit-module-maps")
	c.OptIn(opt.FmodulesDecluse, opt.FnoModulesDecluse)
	c.OptIn(opt.FmodulesStrictDecluse, opt.FnoModulesStrictDecluse)
	c.OptIn(opt.FnoModulemapAllowSubdirectorySearch, opt.FmodulemapAllowSubdirectorySearch)
	implicit := c.Args.Enabled(opt.FimplicitModules, opt.FnoImplicitModules, own != nil)
	if anyKind {
		moduleBuilds(c, implicit)
	}
	moduleFiles(c, anyKind)
	if own != nil {
		c.Last(opt.FmodulesUserBuildPath)
	}
	c.All(opt.FmodulesIgnoreMacro)
	c.Last(opt.FmodulesPruneInterval)
	c.Last(opt.FmodulesPruneAfter)
	if own != nil {
		moduleValidation(c, implicit)
	}
	c.Args.Claim(opt.FbuildSessionTimestamp, opt.FbuildSessionFile, opt.FmodulesValidateOncePerBuildSession,
		opt.FmodulesValidateSystemHeaders, opt.FnoModulesValidateSystemHeaders, opt.FmodulesDisableDiagnosticValidation)
	c.Add("-fskip-odr-check-in-gmf")
	moduleInterface(c)
	c.Last(opt.FmodulesEmbedAllFiles)
}

func moduleBuilds(c *cc1, implicit bool) {
	if !implicit {
		c.For(c.Args.Peek(opt.FnoImplicitModules), "-fno-implicit-modules")
	} else if a := c.Args.Last(opt.FmodulesCachePath); a.Value() != "" {
		c.Render(a)
	} else {
		defaultModuleCache(c)
	}
	if implicit {
		c.Last(opt.FimplicitModulesLockTimeoutEQ)
	}
	c.OptIn(opt.FprebuiltImplicitModules, opt.FnoPrebuiltImplicitModules)
	c.If(opt.FmodulesValidateInputFilesContent, opt.FnoModulesValidateInputFilesContent, false, "-fvalidate-ast-input-files-content")
}

func defaultModuleCache(c *cc1) {
	for _, place := range [...]struct{ variable, below string }{
		{"CLANG_MODULE_CACHE_PATH", ""}, {"XDG_CACHE_HOME", "clang/ModuleCache"}, {"HOME", ".cache/clang/ModuleCache"},
	} {
		if dir, ok := c.Machine.LookupEnv(place.variable); ok {
			if path := rawpath.Join(dir, place.below); path != "" {
				c.Pass(toolchain.Variable(place.variable), opt.FmodulesCachePath, path)
			}
			return
		}
	}
	c.NotModelled("the module cache when HOME is not set")
}

func moduleFiles(c *cc1, enabled bool) {
	c.Last(opt.FmoduleNameEQ)
	c.All(opt.FmoduleMapFile)
	if a := c.Args.Last(opt.FbuiltinModuleMap); a != nil {
		if path := rawpath.Join(c.ResourceDir, "include/module.modulemap"); c.Exists(path) {
			c.Pass(c.ReasonFor(a), opt.FmoduleMapFile, path)
		}
	}
	if enabled || c.input.Type == actions.ModuleFile {
		c.All(opt.FmoduleFile)
		c.All(opt.FprebuiltModulePath)
	}
	c.Args.Claim(opt.FmoduleFile)
}

func moduleValidation(c *cc1, implicit bool) {
	c.Last(opt.FbuildSessionTimestamp)
	if a := c.Args.Last(opt.FbuildSessionFile); a != nil {
		if c.Args.Has(opt.FbuildSessionTimestamp) {
			c.Report(msg.NotAllowedWith, a.String(), "-fbuild-session-timestamp")
		}
		info, err := c.Machine.Stat(a.Value())
		if err != nil {
			c.Report(msg.NoSuchFile, a.Value())
		}
		c.For(a, "-fbuild-session-timestamp="+strconv.FormatInt(info.ModTime, 10))
	}
	once := c.Args.Last(opt.FmodulesValidateOncePerBuildSession)
	if once != nil && !c.Args.Has(opt.FbuildSessionTimestamp, opt.FbuildSessionFile) {
		c.Report(needsSessionTime)
	}
	c.Render(once)
	c.If(opt.FmodulesValidateSystemHeaders, opt.FnoModulesValidateSystemHeaders, implicit, "-fmodules-validate-system-headers")
	c.Last(opt.FmodulesDisableDiagnosticValidation)
}

func moduleInterface(c *cc1) {
	isUnit := c.input.Type == actions.CXXModule || c.input.Type == actions.PPCXXModule
	if c.Has(release.ReducedModuleInterface) {
		reducedInterface(c, isUnit)
	} else if a := c.Args.Last(opt.FmodulesReducedBmi); a != nil && isUnit {
		c.Render(a)
		if !c.Args.Has(opt.FmoduleOutputEQ) {
			warnOfInterfaceClash(c)
		}
		writeInterface(c, cmp.Or(c.Args.Last(opt.FmoduleOutputEQ), a))
	}
	if isUnit || c.input.Type == actions.ModuleFile {
		c.Args.Claim(opt.FmoduleOutput, opt.FmoduleOutputEQ)
	}
}

func reducedInterface(c *cc1, isUnit bool) {
	if !c.Args.Has(opt.FnoModulesReducedBmi) && isUnit {
		c.Add("-fmodules-reduced-bmi")
	}
	if isUnit {
		if a := c.Args.Last(opt.FmoduleOutputEQ, opt.FmoduleOutput); a != nil || !c.Args.Has(opt.Precompile, opt.PrecompileReducedBmi) {
			writeInterface(c, a)
		}
	}
	if c.Args.Has(opt.FmodulesReducedBmi) {
		warnOfInterfaceClash(c)
	}
}

func writeInterface(c *cc1, cause *options.Arg) {
	c.WriteAside(cause, "-fmodule-output=", jobs.File{Name: ModuleOutput(c.Context, c.Args, c.input.Source)})
}

func warnOfInterfaceClash(c *cc1) {
	if !c.Args.Has(opt.Precompile) || !c.Has(release.InterfaceClashWarning) {
		return
	}
	if output := c.Args.Last(opt.LowerO); output == nil || output.Value() == ModuleOutput(c.Context, c.Args, c.input.Source) {
		c.Report(interfaceClash)
	}
}

// ModuleOutput returns where the interface of a C++20 module unit is written.
func ModuleOutput(c *toolchain.Context, args *options.Args, source string) string {
	if a := args.Last(opt.FmoduleOutputEQ); a != nil {
		return a.Value()
	}
	if output := args.Last(opt.LowerO); output != nil && args.Has(opt.LowerC) {
		return rawpath.WithExt(output.Value(), ".pcm")
	}
	if !c.Has(release.InterfaceInWorkDir) {
		return rawpath.WithExt(source, ".pcm")
	}
	return rawpath.WithExt(rawpath.Join(c.Machine.WorkDir(), rawpath.Base(source)), ".pcm")
}
