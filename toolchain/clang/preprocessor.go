package clang

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file mirrors Clang::AddPreprocessingOptions.

var (
	mgNeedsM       = diag.Message{Severity: diag.Error, Format: "option '-MG' requires '-M' or '-MM'"}
	noIDash        = diag.Message{Severity: diag.Error, Format: "'%0' not supported, please use -iquote instead"}
	wrongInputType = diag.Message{Severity: diag.Error, Format: "'%0' invalid for input of type %1"}
)

func standardIncludes(c *cc1) {
	if !c.When(opt.Nostdinc, "-nostdsysteminc", "-nobuiltininc") {
		c.When(opt.Nostdlibinc, "-nostdsysteminc")
		c.Last(opt.Nostdincxx)
		c.Last(opt.Nobuiltininc)
	}
}

func preprocessing(c *cc1) {
	if !c.input.Type.IsSource() {
		return
	}
	c.Job.ReadsHeaders = true
	a := c.Args.Last(opt.C, opt.CC, opt.FminimizeWhitespace, opt.FnoMinimizeWhitespace, opt.FkeepSystemIncludes, opt.FnoKeepSystemIncludes)
	if a != nil && !c.Args.Has(opt.E) && c.Mode != toolchain.ModeCPP {
		c.Report(msg.OnlyAllowedWith, a.Root().String(), "-E")
	}
	c.Last(opt.C)
	c.Last(opt.CC)
	dependencies(c)
	// The offloading headers must come before anything that the user includes.
	if c.isGPULanguage() {
		c.ToolChain.AddGPUIncludes(c.Command)
	}
	if !c.Has(release.LateLibcWrappers) {
		libcWrappers(c)
	}
	offloadWrappers(c)
	userIncludes(c)
	cudaArchList(c)
	c.All(opt.D, opt.U, opt.IGroup, opt.F, opt.IndexHeaderMap, opt.EmbedDirEQ)
	codegen.Forward(c.Command, declare.Frontend, opt.WpCOMMA, opt.Xpreprocessor)
	if a := c.Args.Last(opt.IDash); a != nil {
		c.Report(noIDash, a.String())
	}
	systemIncludes(c)
	addPrefixMaps(c.Command, opt.FmacroPrefixMapEQ)
	addPrefixMaps(c.Command, opt.FcoveragePrefixMapEQ)
	c.Last(opt.FfileReproducible, opt.FnoFileReproducible)
	if epoch, ok := c.Machine.LookupEnv("SOURCE_DATE_EPOCH"); ok {
		c.Because(toolchain.Variable("SOURCE_DATE_EPOCH"), "-source-date-epoch", epoch)
	}
	c.OptIn(opt.FdefineTargetOsMacros, opt.FnoDefineTargetOsMacros)
}

func dependencies(c *cc1) {
	// The longer option wins wherever it stands, and leaves the other unclaimed.
	either := func(first, second opt.ID) *options.Arg {
		if a := c.Args.Last(first); a != nil {
			return a
		}
		return c.Args.Last(second)
	}
	instead, beside := either(opt.MM, opt.M), either(opt.MMD, opt.MD)
	if instead != nil {
		c.For(instead, "-w")
	}
	if a := cmp.Or(instead, beside); a != nil {
		if c.Action.Device != actions.OffloadHIP || !c.Has(release.HIPHostListsHeaders) {
			dependencyFile(c, a, beside != nil)
		}
		if c.isHIP() && c.Has(release.HeaderListsReadCompress) {
			c.Args.Claim(opt.OffloadCompress, opt.NoOffloadCompress, opt.OffloadJobsEQ)
		}
		dependencyTargets(c, a)
		if a.Is(opt.M, opt.MD) {
			c.For(a, "-sys-header-deps")
		}
		moduleDependencies(c, a)
	}
	if c.When(opt.MG, "-MG") && instead == nil {
		c.Report(mgNeedsM)
	}
	c.Last(opt.MP)
	c.Last(opt.MV)
}

func moduleDependencies(c *cc1, cause *options.Arg) {
	precompiles := c.Action.Kind == actions.Precompile
	if !c.Has(release.ModuleFileDepsMode) {
		if precompiles && !c.Args.Has(opt.FnoModuleFileDeps) || c.Args.Has(opt.FmoduleFileDeps) {
			c.For(cause, "-module-file-deps")
		}
		return
	}
	if a := c.Args.Last(opt.FmoduleFileDepsEQ, opt.FmoduleFileDeps, opt.FnoModuleFileDeps); a.Is(opt.FmoduleFileDeps) || a == nil && precompiles {
		c.For(cmp.Or(a, cause), "-module-file-deps=all")
	} else if mode := a.Value(); mode != "" && mode != "none" {
		c.For(a, "-module-file-deps="+mode)
	}
}

func dependencyFile(c *cc1, cause *options.Arg, besideOutput bool) {
	c.For(cause, "-dependency-file")
	switch named := c.Args.Last(opt.MF); {
	case named != nil:
		c.Job.DepFile = jobs.File{Name: named.Value()}
		c.WriteAside(named, "", c.Job.DepFile)
	case c.Output.Type == actions.Dependencies:
		c.Job.DepFile = *c.Output.File
		c.Write("", c.Job.DepFile)
	case !besideOutput:
		c.Job.DepFile = jobs.File{Name: "-"}
		c.For(cause, "-")
	default:
		name := rawpath.Base(c.input.Source)
		if output := c.Args.Last(opt.LowerO); output != nil {
			name = output.Value()
		}
		c.Job.DepFile = jobs.File{Name: rawpath.WithExt(name, ".d")}
		c.WriteAside(cause, "", c.Job.DepFile)
	}
}

func dependencyTargets(c *cc1, cause *options.Arg) {
	targets := c.Args.Take(opt.MT, opt.MQ)
	for _, a := range targets {
		if a.Is(opt.MT) {
			c.Render(a)
		} else {
			c.For(a, "-MT", quoteForMake(a.Value()))
		}
	}
	if len(targets) > 0 {
		return
	}
	name := rawpath.Base(rawpath.WithExt(c.input.Source, ".o"))
	if output := c.Args.Last(opt.LowerO); output != nil && c.Output.Type != actions.Dependencies {
		name = output.Value()
	}
	c.For(cause, "-MT", quoteForMake(name))
}

func quoteForMake(target string) string {
	var quoted []byte
	for i, c := range []byte(target) {
		switch c {
		case ' ', '\t':
			backslashes := i - len(strings.TrimRight(target[:i], `\`))
			quoted = append(quoted, strings.Repeat(`\`, backslashes+1)...)
		case '$':
			quoted = append(quoted, '$')
		case '#':
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, c)
	}
	return string(quoted)
}

func (c *cc1) wantsOffloadHeaders() bool {
	return !c.Args.Has(opt.Nostdinc) && c.Args.Enabled(opt.OffloadInc, opt.NoOffloadInc, true)
}

func (c *cc1) addOwnIncludes(reason jobs.Reason, folder string) {
	c.Because(reason, "-internal-isystem", rawpath.Join(c.ResourceDir, "include", folder))
}

func offloadWrappers(c *cc1) {
	openMPDevice := c.Action.Device == actions.OffloadOpenMP
	if openMPDevice && c.wantsOffloadHeaders() && (c.Triple.IsGPU() || c.Target.SPIRV) {
		reason := toolchain.Rule("an OpenMP GPU gets its own versions of the standard headers")
		if !c.Args.Has(opt.Nobuiltininc) {
			c.addOwnIncludes(reason, "openmp_wrappers")
		}
		c.Pass(reason, opt.Include, "__clang_openmp_device_functions.h")
	}
	if a := c.Args.Last(opt.FoffloadViaLlvm); a != nil {
		c.addOwnIncludes(c.ReasonFor(a), "llvm_offload_wrappers")
		if openMPDevice {
			c.Pass(c.ReasonFor(a), opt.Include, "__llvm_offload_device.h")
		} else {
			c.Pass(c.ReasonFor(a), opt.Include, "__llvm_offload_host.h")
		}
	}
}

func libcWrappers(c *cc1) {
	if !c.wantsOffloadHeaders() || c.Args.Has(opt.Nobuiltininc) {
		return
	}
	own, reason := rawpath.Join(rawpath.Dir(c.Dir), "include"), toolchain.Rule("LLVM's C library for GPUs would have its headers there")
	switch {
	case c.Offload == actions.OffloadOpenMP:
		c.addOwnIncludes(toolchain.Rule("these headers declare the C library for OpenMP devices"), "llvm_libc_wrappers")
	case c.Offload != actions.NoOffload || !c.Triple.IsGPU() || c.Has(release.GPULibcIfInstalled):
	case c.Has(release.GPULibcPerTriple):
		c.Because(reason, "-internal-isystem", rawpath.Join(own, c.Triple.String()))
	default:
		c.Because(reason, "-c-isystem", rawpath.Join(own, "gpu-none-llvm"))
	}
}

func systemIncludes(c *cc1) {
	if c.SysRoot != "" && !c.Args.Has(opt.Isysroot) {
		c.For(c.InputArgs.Peek(opt.SysrootEQ), "-isysroot", c.SysRoot)
	}
	c.AddPathList("-I", "CPATH")
	c.AddPathList("-c-isystem", "C_INCLUDE_PATH")
	c.AddPathList("-cxx-isystem", "CPLUS_INCLUDE_PATH")
	c.AddPathList("-objc-isystem", "OBJC_INCLUDE_PATH")
	c.AddPathList("-objcxx-isystem", "OBJCPLUS_INCLUDE_PATH")
	toolChains := associated(c.Command)
	if c.input.Type.IsCXX() {
		for _, tc := range toolChains {
			cxxIncludes(c, tc)
		}
	}
	if c.Has(release.LateLibcWrappers) {
		libcWrappers(c)
	}
	for _, tc := range toolChains {
		tc.AddSystemIncludes(c.Command)
	}
}

func cxxIncludes(c *cc1, tc toolchain.ToolChain) {
	chosen := c.Args.Take(opt.StdlibxxIsystem)
	if len(chosen) == 0 {
		tc.AddCXXStdlibIncludes(c.Command)
	} else if !c.Args.Has(opt.Nostdincxx) {
		for _, a := range chosen {
			c.For(a, "-internal-isystem", a.Value())
		}
	}
}

func preprocessedOutput(c *cc1) {
	for _, pair := range [...]wins{{opt.FminimizeWhitespace, opt.FnoMinimizeWhitespace}, {opt.FkeepSystemIncludes, opt.FnoKeepSystemIncludes}} {
		a := c.Args.Winner(pair[0], pair[1])
		if a != nil && !c.input.Type.IsCFamily() {
			c.Report(wrongInputType, a.Spelling, c.input.Type.String())
		}
		c.Render(a)
	}
}

func traditional(c *cc1) {
	if a := c.Args.Last(opt.Traditional, opt.TraditionalCpp); a != nil && c.Action.Kind == actions.Preprocess {
		c.For(a, "-traditional-cpp")
	} else if a != nil {
		c.Report(msg.ClangUnsupported, a.String())
	}
}
