package msvc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

var notFound = diag.Message{Severity: diag.Warning, Groups: "msvc-not-found", Format: "unable to find a Visual Studio installation; try running Clang from a developer command prompt"}

// Linker is link.exe, or lld-link, which takes the same options.
type Linker struct{ toolChain *ToolChain }

// Name implements toolchain.Tool.
func (Linker) Name() string { return "visualstudio::Linker" }

// link is a link command while it is built.
type link struct {
	*toolchain.Command
	tc *ToolChain
}

// ConstructJob mirrors visualstudio::Linker.
func (t Linker) ConstructJob(c *toolchain.Command) {
	l := link{c, t.toolChain}
	c.Write("-out:", *c.Output.File)
	if a := c.Args.Last(opt.Marm64x); a != nil {
		c.NotModelled(a.String())
	}
	if a := c.Args.Last(opt.Fveclib); a.Value() == "ArmPL" {
		c.For(a, "--dependent-lib=amath")
	}
	if !c.Args.Has(opt.Nostdlib, opt.Nostartfiles) {
		c.Because(toolchain.Rule("a program gets the static C library, unless its objects name another"), "-defaultlib:libcmt", "-defaultlib:oldnames")
	}
	l.libraryPaths()
	l.outputKind()
	asan := instrument.AddWindowsRuntimes(c)
	usesLTO := c.LTOMode(c.Args, actions.NoOffload) != toolchain.NoLTO
	if usesLTO {
		if a := instrument.SampleProfile(c.Args); a != nil {
			c.For(a, "-lto-sample-profile:"+a.Value())
		}
	}
	l.openMPRuntime()
	l.compilerRuntime()
	name, reason := l.chosen()
	if name == "lld-link" {
		l.lldOptions(usesLTO)
	}
	l.inputs()
	l.hipRuntime()
	instrument.AddWindowsProfileRuntime(c)
	program := jobs.Word{Reason: reason}
	if !strings.EqualFold(name, "link") {
		program.Text = c.ProgramPath(name)
	} else if program.Text = l.microsofts(); asan != nil {
		c.For(asan, "/INFERASANLIBS:NO")
	}
	c.Finish(jobs.Linker, "linker", program, jobs.AtFile)
}

func (l link) addPaths(reason jobs.Reason, dirs ...string) {
	for _, dir := range dirs {
		if dir != "" {
			l.Because(reason, "-libpath:"+dir)
			l.Job.LibraryDirs = append(l.Job.LibraryDirs, dir)
		}
	}
}

// libraryPaths leaves to LIB, which the linker reads itself, what no option names.
func (l link) libraryPaths() {
	arch, visualC, sdk := l.Triple.Arch, l.tc.visualC, l.tc.sdk
	if dir, a := diaDir(l.Args); a != nil {
		l.addPaths(l.ReasonFor(a), rawpath.Join(dir, "lib", archFolder(before2017, arch)))
	}
	_, hasVariable := l.Machine.LookupEnv("LIB")
	if !hasVariable || l.Args.Has(opt.SLASHVctoolsdir, opt.SLASHVctoolsversion, opt.SLASHWinsysroot) {
		l.addPaths(visualC.reason, visualC.libraries("", arch), visualC.libraries("atlmfc", arch))
	}
	if sdk != nil {
		if l.tc.usesUniversalCRT() {
			l.addPaths(toolchain.Argument(sdk.cause), sdk.library("ucrt", arch))
		}
		l.addPaths(toolchain.Argument(sdk.cause), sdk.libraries(arch))
	}
	for _, a := range l.Args.Take(opt.L) {
		l.addPaths(l.ReasonFor(a), a.Value())
	}
	own := toolchain.Probed("clang's installation has libraries for this target there")
	l.addPaths(own, slices.DeleteFunc(slices.Clone(l.RuntimePaths), func(dir string) bool { return !l.Exists(dir) })...)
	if l.addPaths(own, l.FilePaths...); l.Exists(l.CompilerRTDir()) {
		l.addPaths(own, l.CompilerRTDir())
	}
}

func (l link) outputKind() {
	l.Because(toolchain.Rule("the linker would print its name on every run"), "-nologo")
	l.When(opt.GGroup, "-debug")
	l.When(opt.FmsHotpatch, "-functionpadmin")
	l.If(opt.MnoIncrementalLinkerCompatible, opt.MincrementalLinkerCompatible, false, "-Brepro")
	if a := l.Args.Last(opt.Shared); a != nil {
		l.For(a, "-dll")
		l.WriteAside(a, "-implib:", l.Output.File.WithExt(".lib"))
		l.Job.OutputType = jobs.TypeSharedLibrary
	}
}

func (l link) openMPRuntime() {
	a := toolchain.OpenMP(l.Args)
	if a == nil {
		return
	}
	l.For(a, "-nodefaultlib:vcomp.lib", "-nodefaultlib:vcompd.lib")
	l.addPaths(l.ReasonFor(a), l.Dir+"/../lib")
	if name := map[toolchain.Library]string{toolchain.Libomp: "libomp", toolchain.Libiomp5: "libiomp5md"}[l.OpenMPRuntime(l.Args)]; name != "" {
		l.For(a, "-defaultlib:"+name+".lib")
	}
}

var noLibgcc = diag.Message{Severity: diag.Error, Format: "unsupported runtime library '%0' for platform 'MSVC'"}

func (l link) compilerRuntime() {
	if l.Args.Has(opt.Nostdlib) {
		return
	}
	if runtime := l.RuntimeLib(l.Args); runtime.Library == toolchain.CompilerRT {
		l.Because(runtime.Reason, l.CompilerRT("builtins", ".a"))
		l.UnwindLib(l.Args)
	} else if a := l.Args.Last(opt.RtlibEQ); a != nil && a.Value() != "platform" {
		l.Report(noLibgcc, a.Value())
	}
}

// chosen returns the linker's name.
func (l link) chosen() (string, jobs.Reason) {
	name, reason := l.Clang.WindowsLinker, toolchain.Setting("clang was built with this default linker")
	isFixed := name != "link"
	if a := l.Args.Last(opt.FuseLdEQ); a != nil {
		name, reason, isFixed = cmp.Or(a.Value(), "link"), l.ReasonFor(a), a.Value() != ""
	} else if name == "" {
		l.NotModelled("a link for Windows without -fuse-ld=, on a snapshot that has not recorded clang's default")
	}
	if a := codegen.DWARFOption(l.Args); a != nil && !isFixed {
		// link.exe would cut the names of DWARF's sections short.
		return "lld-link", l.ReasonFor(a)
	} else if strings.EqualFold(name, "lld") {
		return "lld-link", reason
	}
	return name, reason
}

func (l link) lldOptions(usesLTO bool) {
	for _, a := range l.Args.Take(opt.Vfsoverlay) {
		l.For(a, "/vfsoverlay:"+a.Value())
	}
	if usesLTO {
		l.If(opt.GsplitDwarf, opt.GnoSplitDwarf, false, "/dwodir:"+l.Output.File.Name+"_dwo")
	}
}

func (l link) inputs() {
	for _, in := range l.Inputs {
		if in.File == nil && in.Arg.Is(opt.LowerL) {
			l.addLibrary(l.ReasonFor(in.Arg), strings.TrimSuffix(in.Arg.Value(), ".lib")+".lib")
		} else {
			l.ReadInput(in)
		}
	}
}

func (l link) addLibrary(reason jobs.Reason, file string) {
	l.Because(reason, file)
	declare.Input(&l.Job, jobs.Library, ":"+file)
}

func (l link) hipRuntime() {
	if l.Has(release.HIPRuntimeIsGPULib) && !l.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) {
		return
	}
	if l.Args.Has(opt.NoHipRt) || l.Args.Has(opt.R) || l.Offload != actions.OffloadHIP {
		return
	}
	dir, reason := hip.Find(l.Context).RuntimeDir()
	l.addPaths(reason, dir)
	l.addLibrary(toolchain.Rule("HIP programs need the runtime to launch kernels"), "amdhip64.lib")
}

// microsofts finds link.exe. PATH is not searched for it, as Unix has a program of that name.
func (l link) microsofts() string {
	if path := l.tc.linker(); machine.CanExecute(l.Machine, path) {
		return path
	}
	path := "link.exe"
	if l.tc.visualC.dir != "" || machine.CanExecute(l.Machine, path) {
		return path
	}
	if compiler := l.ProgramPath("cl.exe"); machine.CanExecute(l.Machine, compiler) {
		if path = rawpath.Join(rawpath.Dir(compiler), path); machine.CanExecute(l.Machine, path) {
			return path
		}
	}
	l.Report(notFound)
	return path
}
