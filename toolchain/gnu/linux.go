// Package gnu owns the Linux toolchain: finding GCC, the system's headers and
// libraries, as, and the host's link line. It must not import the driver.
package gnu

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// ELF is the toolchain of a processor whose triple names no system that clang knows,
// such as -fopenmp-targets=x86_64. It has no folders of its own.
type ELF struct{ toolchain.Base }

// NewELF returns the toolchain for an OpenMP device.
func NewELF(c *toolchain.Context, triple toolchain.Triple) *ELF { return new(makeELF(c, triple)) }

func makeELF(c *toolchain.Context, triple toolchain.Triple) ELF {
	cross := triple.Arch != toolchain.ParseTriple(c.Clang.Triple).Arch
	traits := toolchain.Traits{MathErrno: !triple.IsMusl(), Profiling: true, IntegratedAssembler: true, UnwindTables: true, CrossCompiling: cross}
	tc := ELF{toolchain.NewBase(c, triple, traits)}
	tc.ProgramPaths = []string{c.Dir}
	return tc
}

// Assembler implements toolchain.ToolChain.
func (*ELF) Assembler() toolchain.Tool { return Assembler{} }

// Linker implements toolchain.ToolChain. A device of this kind is linked by the wrapper.
func (*ELF) Linker() toolchain.Tool { return nil }

// AddTargetOptions implements toolchain.ToolChain.
func (*ELF) AddTargetOptions(c *toolchain.Command) { c.OptIn(opt.FnoUseInitArray, opt.FuseInitArray) }

// TranslateArgs makes an OpenMP device's code fit for the shared library that the
// runtime loads, whatever the host is built as.
func (tc *ELF) TranslateArgs(args *options.Args, arch string, device actions.OffloadKind) *options.Args {
	if device != actions.OffloadOpenMP {
		return args
	}
	out, forLibrary := toolchain.ForSharedLibrary(args)
	if !tc.Has(release.EarlyOpenMPArch) {
		first := args.Like()
		first.Append(append(forLibrary, out.Without(opt.FPIC, opt.FnoPIC, opt.Fpic, opt.FnoPic).All()...)...)
		return first
	}
	out.Append(forLibrary...)
	if tc.Triple.IsX86() {
		return tc.WithArch(out, opt.MarchEQ, arch)
	}
	return tc.WithArch(out, opt.McpuEQ, arch)
}

// Linux is the toolchain of a Linux host.
type Linux struct {
	ELF
	gcc     gccDetection
	folders folders
	// These are found once: every compile of the plan needs them.
	ownIncludes    string
	libstdcxx      []string
	systemIncludes []jobs.Word
}

// NewLinux finds GCC and the library folders.
func NewLinux(c *toolchain.Context, triple toolchain.Triple) *Linux {
	tc := &Linux{ELF: makeELF(c, triple), ownIncludes: rawpath.Join(c.ResourceDir, "include")}
	tc.PIE, tc.LinksBitcode = c.Clang.PIE, true
	tc.gcc = detectGCC(&tc.Base)
	gcc := tc.gcc.selected
	target.CheckABI(&tc.Base, gcc == nil || gcc.version.olderThan(gccVersion{major: 12, minor: 1}))
	usrLib := "/usr" + hosts[triple.Arch].lib()
	if triple.Vendor != "oe" && !c.Has(release.PlainUsrLib64) {
		usrLib = "/usr/lib/.." + hosts[triple.Arch].lib()
	}
	tc.folders = machine.Recall(c.Machine, folderSearch{gcc, triple.Arch, c.SysRoot, usrLib})
	tc.ProgramPaths = append(tc.ProgramPaths, tc.folders.programs...)
	tc.FilePaths = append(tc.FilePaths, tc.folders.libraries...)
	return tc
}

// Linker implements toolchain.ToolChain.
func (tc *Linux) Linker() toolchain.Tool { return Linker{tc} }

// Archiver returns the tool of --emit-static-lib.
func (*Linux) Archiver() toolchain.Tool { return Archiver{} }

// CUDA is cuda.Find.
func (tc *Linux) CUDA() *cuda.Installation { return cuda.Find(tc.Context) }

// Describe implements toolchain.ToolChain.
func (tc *Linux) Describe() {
	tc.checkMultilibs()
	tc.Say(tc.gcc.describe())
	tc.Say(tc.CUDA().Describe())
	tc.Say(hip.Find(tc.Context).Describe())
}

// Multilibs returns the lines of -print-multi-lib.
func (tc *Linux) Multilibs() []string {
	if tc.gcc.selected == nil {
		return nil
	}
	tc.checkMultilibs()
	return tc.gcc.selected.multilibs
}

// MultilibDir returns the folder of the target's variant within GCC's.
func (tc *Linux) MultilibDir() string {
	if gcc := tc.gcc.selected; gcc != nil && gcc.multilib != "" {
		return gcc.multilib[1:]
	}
	return "."
}

// checkMultilibs refuses to list them where clang looks into every GCC, and then shows those
// of the last in the file system's own order.
func (tc *Linux) checkMultilibs() {
	if tc.gcc.multilibsVary && tc.Has(release.GCCHeadersWarning) {
		tc.NotModelled("the list of multilibs, where several GCCs have different ones")
	}
}

// HasOutlineAtomics reports whether the runtime library has AArch64's atomic helpers.
func (tc *Linux) HasOutlineAtomics(args *options.Args) bool {
	if tc.RuntimeLib(args).Library == toolchain.CompilerRT {
		return true
	}
	return tc.gcc.selected != nil && !tc.gcc.selected.version.olderThan(gccVersion{major: 9, minor: 3, patch: 1})
}
