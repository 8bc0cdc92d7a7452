package msvc

import (
	"cmp"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/gnu"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// cross is what clang makes of an MSVC target with -fuse-ld=bfd: Microsoft's ABI, with the
// folders and the linker of a Unix system. It knows nothing of Visual C++, CUDA or ROCm.
type cross struct{ gnu.ELF }

func newCross(c *toolchain.Context, triple toolchain.Triple) *cross {
	tc, onX86 := &cross{*gnu.NewELF(c, triple)}, triple.Arch == toolchain.X8664
	tc.ForcesPIC, tc.PIE, tc.UnwindTables, tc.LinksAsGNU, tc.ProgramName = onX86, onX86, onX86, true, "a.exe"
	return tc
}

func (*cross) Assembler() toolchain.Tool           { return nil }
func (*cross) Linker() toolchain.Tool              { return crossLinker{} }
func (*cross) AddTargetOptions(*toolchain.Command) {}
func (tc *cross) CheckLink()                       { checkLink(&tc.Base) }
func (tc *cross) Describe()                        { describe(tc.Context) }

func (*cross) AddSystemIncludes(c *toolchain.Command) {
	system, isWanted := toolchain.Rule("a Unix system keeps headers there"), !c.Args.Has(opt.Nostdinc)
	if isWanted {
		c.Because(system, "-internal-isystem", c.SysRoot+"/usr/local/include")
		if !c.Args.Has(opt.Nobuiltininc) {
			c.Because(ownHeaders, "-internal-isystem", rawpath.Join(c.ResourceDir, "include"))
		}
	}
	for _, a := range c.Args.Take(opt.IsystemAfter) {
		c.For(a, "-internal-isystem", a.Value())
	}
	if isWanted {
		c.Because(system, "-internal-externc-isystem", c.SysRoot+"/usr/include")
	}
}

func (tc *cross) AddCXXStdlibIncludes(c *toolchain.Command) {
	if c.Args.Has(opt.Nostdinc) || c.Args.Has(opt.Nostdincxx) {
		return
	}
	if library := tc.CXXStdlib(c.Args); library.Library == toolchain.Libcxx {
		c.Because(library.Reason, "-internal-isystem", c.SysRoot+"/usr/include/c++/v1")
	}
}

type crossLinker struct{}

func (crossLinker) Name() string { return "CrossWindows::Linker" }

// ConstructJob mirrors CrossWindows::Linker.
func (crossLinker) ConstructJob(c *toolchain.Command) {
	c.Args.Claim(opt.GGroup, opt.EmitLlvm, opt.W)
	c.Rule("GNU's linker needs it to make a program for Windows")
	if c.SysRoot != "" {
		c.For(c.InputArgs.Peek(opt.SysrootEQ), "--sysroot="+c.SysRoot)
	}
	c.Last(opt.Pie)
	c.When(opt.Rdynamic, "-export-dynamic")
	c.When(opt.LowerS, "--strip-all")
	c.Add("-m", map[toolchain.Arch]string{toolchain.X8664: "i386pep", toolchain.AArch64: "arm64pe"}[c.Triple.Arch])
	shared := c.Args.Last(opt.Shared)
	if c.Render(shared); !c.When(opt.Static, "-Bstatic") {
		c.Add("-Bdynamic")
	}
	if shared != nil {
		c.For(shared, "--enable-auto-image-base", "--entry", "_DllMainCRTStartup")
	} else if !c.Args.Has(opt.Nostdlib, opt.Nostartfiles) {
		c.Add("--entry", "mainCRTStartup")
	}
	c.Add("--allow-multiple-definition")
	c.WriteOutput("-o")
	if a := cmp.Or(shared, c.Args.Last(opt.Rdynamic)); a != nil {
		c.For(a, "--out-implib")
		c.WriteAside(a, "", c.Output.File.WithExt(".lib"))
	}
	c.All(opt.L)
	c.AddFilePathFlags()
	codegen.AddLinkerInputs(c)
	addCrossLibraries(c)
	c.Finish(jobs.Linker, "linker", c.LinkerProgram("ld"), jobs.AtFile)
}

func addCrossLibraries(c *toolchain.Command) {
	if c.Mode == toolchain.ModeGXX && !c.Args.Has(opt.Nostdlib, opt.Nodefaultlibs, opt.Nostdlibxx) {
		if c.Args.Has(opt.StaticLibstdcxx) || c.CXXStdlib(c.Args).Library == toolchain.Libcxx {
			c.NotModelled("a C++ library for Windows with GNU's linker")
		}
	}
	if !c.Args.Has(opt.Nostdlib) && !c.Args.Has(opt.Nodefaultlibs) {
		c.Because(toolchain.Rule("every program gets the C library"), "-lmsvcrt")
		link{Command: c}.compilerRuntime()
	}
	if instrument.NeedsAddressRuntime(c) {
		c.NotModelled("AddressSanitizer for Windows with GNU's linker")
	}
}
