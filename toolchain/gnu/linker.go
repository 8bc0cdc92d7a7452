package gnu

import (
	"cmp"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
	"github.com/gdriver/gdriver/toolchain/internal/lto"
)

// Linker is the host's linker: bfd, gold or lld.
type Linker struct{ linux *Linux }

// Name implements toolchain.Tool.
func (Linker) Name() string { return "GNU::Linker" }

// link is a link command while it is built. Each option is nil unless it is in force.
type link struct {
	*toolchain.Command
	linux                     *Linux
	shared, static, staticPIE *options.Arg
	pie                       bool
	// flagsTogether puts -s, -t and -u in one place.
	flagsTogether bool
}

// ConstructJob mirrors gnutools::Linker.
func (t Linker) ConstructJob(c *toolchain.Command) {
	l := &link{Command: c, linux: t.linux, shared: c.Args.Last(opt.Shared), static: c.Args.Last(opt.Static), staticPIE: c.Args.Last(opt.StaticPie)}
	l.flagsTogether = c.Args.Peek(opt.LowerS, opt.LowerT, opt.LowerU) != nil && c.Has(release.EarlyLinkerFlags)
	c.Expect(42)
	if l.staticPIE != nil {
		if l.static = nil; c.Args.Has(opt.NoPie) {
			c.Report(msg.CannotMix, "static-pie", "nopie")
		}
	}
	c.Args.Claim(opt.GGroup, opt.EmitLlvm, opt.W, opt.StdlibEQ)
	l.platform()
	l.outputKind()
	c.WriteOutput("-o")
	if l.flagsTogether {
		c.All(opt.LowerS, opt.LowerT, opt.LowerU)
		l.startFiles()
		c.All(opt.L)
	} else {
		l.startFiles()
		c.All(opt.L, opt.LowerU)
	}
	c.AddFilePathFlags()
	if mode := c.LTOMode(c.Args, actions.NoOffload); mode != toolchain.NoLTO {
		c.Rule("code is generated during the link")
		lto.AddOptions(c, c.LinkerProgram("ld"), mode)
	}
	c.When(opt.ZXlinkerNoDemangle, "--no-demangle")
	needs := instrument.AddRuntimes(c)
	codegen.AddDebugCompression(c)
	codegen.AddLinkerInputs(c)
	l.hipRuntime()
	instrument.AddProfileRuntime(c)
	l.cxxLibraries()
	if !c.Args.Has(opt.Nostdlib, opt.R) {
		if !c.Args.Has(opt.Nodefaultlibs) {
			l.systemLibraries(needs)
		}
		if !c.Args.Has(opt.Nostartfiles) {
			l.endFiles()
		}
	}
	if c.Args.Peek(opt.LowerT) != nil && !l.flagsTogether && c.Has(release.LinkerTrace) {
		c.All(opt.T, opt.LowerT)
	} else {
		c.All(opt.T)
	}
	c.Finish(jobs.Linker, "linker", c.LinkerProgram("ld"), jobs.AtFile)
}

func (l *link) platform() {
	if l.SysRoot != "" {
		l.Why = toolchain.Setting("clang was built with a default sysroot")
		l.For(l.InputArgs.Peek(opt.SysrootEQ), "--sysroot="+l.SysRoot)
	}
	if !l.flagsTogether {
		l.Last(opt.LowerS)
	}
	l.Rule("the linker is told the target")
	if l.Triple.Arch == toolchain.AArch64 {
		l.Add("-EL")
	}
	switch distro := l.Distro(); distro.Family {
	case toolchain.Alpine:
		l.Because(toolchain.Probed(distro.Reason), "-z", "now", "-z", "relro")
	case toolchain.OpenSUSE, toolchain.Ubuntu:
		l.Because(toolchain.Probed(distro.Reason), "-z", "relro")
	}
	l.Because(toolchain.Rule("Linux's loader finds symbols faster with GNU's hash table"), "--hash-style=gnu")
	if l.Clang.BuildID {
		l.Because(toolchain.Setting("this clang was built to give every program a build ID"), "--build-id")
	}
	l.Because(toolchain.Rule("the unwinder needs an index of the call frames"), "--eh-frame-hdr")
	l.Add("-m", hosts[l.Triple.Arch].emulation)
}

func (l *link) outputKind() {
	l.Render(l.shared)
	switch {
	case l.staticPIE != nil:
		l.For(l.staticPIE, "-static", "-pie", "--no-dynamic-linker", "-z", "text")
	case l.static != nil:
		l.Render(l.static)
	case !l.Args.Has(opt.R):
		l.When(opt.Rdynamic, "-export-dynamic")
		if l.shared == nil {
			l.Why = toolchain.Setting("this clang was built to make position-independent programs")
			l.pie = l.If(opt.Pie, opt.NoPie, l.PIE, "-pie")
			l.Because(toolchain.Rule("it is the target's program loader"), "-dynamic-linker", l.DyldPrefix+l.loader())
		}
	}
}

func (l *link) loader() string {
	path := hosts[l.Triple.Arch].loader
	switch {
	case l.Triple.IsMusl():
		return "/lib/ld-musl-" + cmp.Or(map[toolchain.Arch]string{toolchain.X86: "i386"}[l.Triple.Arch], l.Triple.ArchName) + ".so.1"
	case l.Triple.Arch == toolchain.PPC64LE && l.Args.Value(opt.MabiEQ) == "elfv1":
		path = "/lib64/ld64.so.1"
	}
	if l.Distro().Family == toolchain.Exherbo && (l.Triple.KnownVendor() == "" || l.Triple.Vendor == "pc") {
		return "/usr/" + l.Triple.String() + "/lib/" + rawpath.Base(path)
	}
	return path
}

func (l *link) addStartFile(name, purpose string) {
	l.Because(toolchain.Probed(purpose), l.FilePath(name))
}

// addCompilerFile adds crtbegin or crtend: compiler-rt's if it has one, or else GCC's variant.
func (l *link) addCompilerFile(stem, variant string) {
	const purpose = "the compiler's runtime runs constructors and destructors through it"
	if l.RuntimeLib(l.Args).Library == toolchain.CompilerRT {
		if path := l.CompilerRT(stem, ".o"); l.Exists(path) {
			l.Because(toolchain.Probed(purpose), path)
			return
		}
	}
	if l.shared != nil || l.pie || l.staticPIE != nil {
		variant = "S"
	}
	l.addStartFile(stem+variant+".o", purpose)
}

func (l *link) startFiles() {
	if l.Args.Has(opt.Nostdlib, opt.Nostartfiles, opt.R) {
		return
	}
	const entry = "the C library starts this kind of program there"
	switch {
	case l.shared != nil:
	case l.Args.Has(opt.Pg):
		l.addStartFile("gcrt1.o", entry)
	case l.pie:
		l.addStartFile("Scrt1.o", entry)
	case l.staticPIE != nil:
		l.addStartFile("rcrt1.o", entry)
	default:
		l.addStartFile("crt1.o", entry)
	}
	l.addStartFile("crti.o", "the C library opens the .init and .fini sections with it")
	if l.static != nil {
		l.addCompilerFile("crtbegin", "T")
	} else {
		l.addCompilerFile("crtbegin", "")
	}
	if a := l.flushesDenormals(); a != nil {
		if path := l.FilePath("crtfastmath.o"); path != "crtfastmath.o" {
			l.For(a, path)
		}
	}
}

// flushesDenormals returns the option for which the program changes the processor's
// mode at start. A shared library would change it for others, so only -mdaz-ftz does that.
func (l *link) flushesDenormals() *options.Arg {
	deciding := []opt.ID{opt.FfastMath, opt.FnoFastMath, opt.FunsafeMathOptimizations, opt.FnoUnsafeMathOptimizations}
	onlyPrograms := l.Has(release.FastMathOnlyPrograms)
	if onlyPrograms {
		deciding = append(deciding, opt.FfpModelEQ)
	}
	var cause *options.Arg
	if l.shared == nil || !onlyPrograms {
		if cause = l.Args.Last(opt.OGroup); !cause.Is(opt.Ofast) {
			cause = l.Args.Last(deciding...)
		}
	}
	cause = cmp.Or(l.Args.Last(opt.MdazFtz, opt.MnoDazFtz), cause)
	if cause.Is(opt.MdazFtz, opt.Ofast, opt.FfastMath, opt.FunsafeMathOptimizations) || cause.Value() == "fast" ||
		cause.Value() == "aggressive" && l.Has(release.AggressiveModel) {
		return cause
	}
	return nil
}

func (l *link) endFiles() {
	l.addCompilerFile("crtend", "")
	l.addStartFile("crtn.o", "the C library closes the .init and .fini sections with it")
}
