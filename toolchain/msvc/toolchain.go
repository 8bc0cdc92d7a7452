// Package msvc owns the toolchain of a Windows host with Microsoft's ABI: finding Visual C++ and
// the Windows SDK, their headers, and the link. It is that of a clang that runs on another system,
// which has no registry and no installer to ask. It must not import the driver.
package msvc

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// ToolChain is the toolchain of x86_64-pc-windows-msvc and its AArch64 twin.
type ToolChain struct {
	toolchain.Base
	visualC visualC
	// sdk is nil unless an option names it.
	sdk *sdk
}

// NewToolChain finds Visual C++ and the SDK, unless GNU's linker is asked for.
func NewToolChain(c *toolchain.Context, triple toolchain.Triple) toolchain.ToolChain {
	if toolchain.ParseTriple(c.Clang.Triple).Normalize().IsMSVC() {
		c.NotModelled("a clang that runs on Windows")
	}
	if c.InputArgs.Peek(opt.StaticLibsan) != nil {
		c.NotModelled("-static-libsan for Windows")
	}
	if strings.HasPrefix(strings.ToLower(c.InputArgs.Value(opt.FuseLdEQ)), "bfd") {
		return newCross(c, triple)
	}
	traits := toolchain.Traits{
		ForcesPIC: true, MathErrno: true, Profiling: true, IntegratedAssembler: true, UnwindTables: true,
		CrossCompiling: triple.Arch != toolchain.ParseTriple(c.Clang.Triple).Arch, DefaultDWARF: 4, CodeView: true, ProgramName: "a.exe",
	}
	tc := &ToolChain{Base: toolchain.NewBase(c, triple, traits), visualC: findVisualC(c), sdk: findSDK(c)}
	tc.ProgramPaths = []string{c.Dir}
	return tc
}

// Assembler implements toolchain.ToolChain. Only clang's own assembler writes COFF.
func (*ToolChain) Assembler() toolchain.Tool { return nil }

// Linker implements toolchain.ToolChain.
func (tc *ToolChain) Linker() toolchain.Tool { return Linker{tc} }

// TranslateArgs reads -DNAME#VALUE as cl.exe does. HIP's device gets only the macros, to which it adds all arguments.
func (*ToolChain) TranslateArgs(args *options.Args, _ string, device actions.OffloadKind) *options.Args {
	out := args.Like()
	for _, a := range args.All() {
		if name, value, ok := strings.Cut(a.Value(), "#"); a.Is(opt.D) && ok && !strings.Contains(name, "=") {
			a = options.New(a, opt.D, name+"="+value)
		}
		if a.Is(opt.D) || device != actions.OffloadHIP {
			out.Append(a)
		}
	}
	return out
}

// AddTargetOptions implements toolchain.ToolChain. Microsoft's library needs run-time type
// information even in a program that has none of its own.
func (*ToolChain) AddTargetOptions(c *toolchain.Command) {
	c.If(opt.FnoRtti, opt.Frtti, false, "-D_HAS_STATIC_RTTI=0")
	if a := c.Args.Peek(opt.Marm64x); a != nil {
		c.NotModelled(a.String())
	}
}

var ltoNeedsLLD = diag.Message{Severity: diag.Error, Format: "LTO requires -fuse-ld=lld"}

// CheckLink reports what stands in the way of a link, before any job is made.
func (tc *ToolChain) CheckLink() { checkLink(&tc.Base) }

func checkLink(tc *toolchain.Base) {
	linker := tc.Clang.WindowsLinker
	if a := tc.InputArgs.Last(opt.FuseLdEQ); a != nil {
		linker = a.Value()
	}
	if tc.LTO != toolchain.NoLTO && !strings.HasPrefix(strings.ToLower(linker), "lld") {
		tc.Report(ltoNeedsLLD)
	}
}

// Describe implements toolchain.ToolChain.
func (tc *ToolChain) Describe() { describe(tc.Context) }

func describe(c *toolchain.Context) {
	c.Say(cuda.Find(c).Describe())
	c.Say(hip.Find(c).Describe())
}

// defaultVersion is that of Visual Studio 2022. On Windows, clang would read it from cl.exe.
const defaultVersion = "19.33"

// MSVCVersion implements toolchain.Microsoft.
func (tc *ToolChain) MSVCVersion(args *options.Args) string {
	inTriple, _ := codegen.Version(strings.TrimPrefix(tc.Triple.Env, "msvc"))
	if version := codegen.FormatVersion(inTriple); version != "" || !args.Enabled(opt.FmsExtensions, opt.FnoMsExtensions, true) {
		return version
	}
	return defaultVersion
}

// VersionedTriple implements toolchain.Microsoft.
func (tc *ToolChain) VersionedTriple(args *options.Args) string {
	version, _, _ := codegen.MSVCVersion(args)
	if version == "" {
		version = cmp.Or(tc.MSVCVersion(args), "0")
	}
	parts := append(strings.Split(version, "."), "0", "0")
	return strings.TrimSuffix(tc.Triple.String(), tc.Triple.Env) + "msvc" + strings.Join(parts[:3], ".")
}
