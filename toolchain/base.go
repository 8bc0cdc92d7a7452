package toolchain

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// Base is the part that all toolchains share, with the default behaviour.
type Base struct {
	*Context
	Traits
	Triple Triple
	Target *actions.Target
	// Aux is the host of a CUDA, HIP or OpenMP GPU toolchain.
	Aux ToolChain

	// Where programs, start files and libraries, and compiler-rt are looked for.
	ProgramPaths, FilePaths, RuntimePaths []string

	// RTTI is the last option that decides about run-time type information.
	RTTI *options.Arg
	// SanitizersChecked and XRayChecked are set once those mistakes have been reported for this toolchain.
	SanitizersChecked, XRayChecked bool
	// WithoutASan lists the architectures that were reported to lack AddressSanitizer.
	WithoutASan []string

	libraries libraryChoices
	programs  []foundProgram
	// ownDirs are the folders of clang's installation in which FilePath looks.
	ownDirs []string
}

// NewBase finds the folders that clang's own installation has for a triple.
func NewBase(c *Context, triple Triple, traits Traits) Base {
	b := Base{Context: c, Traits: traits, Triple: triple}
	b.Target = &actions.Target{Triple: triple.Normalize().String(), AMDGPU: triple.Arch == AMDGCN, SPIRV: triple.Arch == SPIRV64, AMDSPIRV: triple.IsAMDSPIRV()}
	b.RTTI = c.InputArgs.Last(opt.Mkernel, opt.FappleKext, opt.FnoRtti, opt.Frtti)
	if c.Has(release.ExceptionsAlwaysRead) {
		c.InputArgs.Claim(opt.Fexceptions, opt.FnoExceptions)
	}
	b.RuntimePaths = []string{rawpath.Join(c.ResourceDir, "lib", triple.String())}
	if dir, ok := b.TargetDir("lib"); ok {
		b.FilePaths = append(b.FilePaths, dir)
	}
	b.AddFilePaths(b.archLibraryDirs()...)
	return b
}

// Common returns the toolchain's shared part.
func (b *Base) Common() *Base { return b }

// AddFilePaths appends those of the folders that exist.
func (b *Base) AddFilePaths(dirs ...string) {
	for _, dir := range dirs {
		if b.Exists(dir) {
			b.FilePaths = append(b.FilePaths, dir)
		}
	}
}

// TargetDir returns the triple's folder under "lib" or "include" of clang's installation.
func (b *Base) TargetDir(under string) (string, bool) {
	dir := rawpath.Join(b.Dir, "..", under, b.Triple.String())
	return dir, b.Exists(dir)
}

func (b *Base) archLibraryDirs() []string {
	return []string{b.RuntimePaths[0], rawpath.Join(b.CompilerRTDir(), b.Triple.Arch.String())}
}

// BundledTriple returns the triple as an offload bundle names it.
func (b *Base) BundledTriple() string {
	if b.Has(release.FourPartBundleID) {
		return b.Triple.FourParts()
	}
	return b.Target.Triple
}

// UsesIntegratedAssembler reports whether clang itself assembles. It cannot for NVPTX.
func (b *Base) UsesIntegratedAssembler() bool {
	return !b.Triple.IsNVPTX() && b.InputArgs.Enabled(opt.FintegratedAs, opt.FnoIntegratedAs, b.IntegratedAssembler)
}

// TranslateArgs changes nothing.
func (*Base) TranslateArgs(args *options.Args, _ string, _ actions.OffloadKind) *options.Args {
	return args
}

// InputFile returns the input's own file.
func (*Base) InputFile(in Input) jobs.File { return *in.File }

// SystemGPUs finds none.
func (*Base) SystemGPUs(*options.Args) ([]string, error) { return nil, nil }

// Describe has nothing to say.
func (*Base) Describe() {}

// AddWarningOptions takes the host's, if there is one.
func (b *Base) AddWarningOptions(c *Command) {
	if b.Aux != nil {
		b.Aux.AddWarningOptions(c)
	}
}

// AddGPUIncludes takes the host's, which knows the CUDA and ROCm installations.
func (b *Base) AddGPUIncludes(c *Command) {
	if b.Aux != nil {
		b.Aux.AddGPUIncludes(c)
	}
}

// AddCXXStdlibIncludes takes the host's: both sides must see the same declarations.
func (b *Base) AddCXXStdlibIncludes(c *Command) {
	if b.Aux != nil {
		b.Aux.AddCXXStdlibIncludes(c)
		return
	}
	c.Args.Claim(opt.StdlibEQ)
}

// AddSystemIncludes takes the host's, if there is one.
func (b *Base) AddSystemIncludes(c *Command) {
	if b.Aux != nil {
		b.Aux.AddSystemIncludes(c)
	}
}

// SupportsDebugOption accepts all.
func (*Base) SupportsDebugOption(*options.Arg) bool { return true }

// AdjustDebugInfo changes nothing.
func (*Base) AdjustDebugInfo(kind DebugInfo, _ *options.Args) DebugInfo { return kind }

// FlushesDenormals keeps IEEE behaviour.
func (*Base) FlushesDenormals(*Command) bool { return false }
