package jobs

// SideInput is something that a job reads and no job of the plan writes. The planner
// does not look for it: it need not exist, and a search is left to whoever needs the file.
type SideInput struct {
	Kind InputKind
	// Name is a path, or for a kind that is searched for, what the job is told.
	Name string
	// Static says that only an archive will do for a Library, as after -Bstatic.
	Static bool
}

// InputKind says how a job comes from a side input's name to files.
type InputKind uint8

// The kinds.
const (
	// DataFile is read as it is: a device library, a profile, an ignore list.
	DataFile InputKind = iota
	// IndexFile may name further files: an overlay, a module map, a precompiled header, a response file.
	IndexFile
	// ForcedHeader is looked for as #include "Name" would be.
	ForcedHeader
	// Folder holds files of which the job may read any.
	Folder
	// Code is a plugin that the job loads or a program that it runs. It may read anything.
	Code
	// RuntimeFile is a start file or a runtime library that the driver adds to a link.
	RuntimeFile
	// LinkerInput is an object, a library or a script that the user hands straight to the linker.
	LinkerInput
	// LinkerScript is looked for in the job's folder, then in its LibraryDirs.
	LinkerScript
	// Library is what follows -l, "m" or ":libm.a". It is looked for in the job's LibraryDirs.
	Library
)

// OutputType says what a job's Outputs hold.
type OutputType uint8

// The types.
const (
	TypeNone OutputType = iota // as for -fsyntax-only
	TypePreprocessed
	TypeDependencies
	TypeCompilerData // a precompiled header, a module, an AST, the analyzer's report
	TypeIR           // as text
	TypeBitcode
	TypeAssembly
	TypePTX
	TypeObject
	TypeCubin
	TypeCodeObject // AMDGPU's linked code
	TypeFatBinary
	TypeOffloadBinary
	TypeBundle
	TypeStaticLibrary
	TypeSharedLibrary
	TypeProgram
	TypeSPIRV
)

func (t OutputType) String() string {
	return [...]string{
		"nothing", "preprocessed source", "dependencies", "compiler data", "LLVM IR", "bitcode", "assembly", "PTX", "object",
		"cubin", "code object", "fat binary", "offload binary", "bundle", "static library", "shared library", "program", "SPIR-V",
	}[t]
}
