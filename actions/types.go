package actions

import "slices"

// Phase is a stage of compilation.
type Phase uint8

// The phases, in order.
const (
	PhasePreprocess Phase = iota
	PhasePrecompile
	PhaseCompile
	PhaseBackend
	PhaseAssemble
	PhaseLink
)

func (p Phase) String() string {
	return [...]string{"preprocessor", "precompiler", "compiler", "backend", "assembler", "linker"}[p]
}

// Type is the type of a file.
type Type uint8

// The types. PP stands for preprocessed.
const (
	Invalid Type = iota
	PPC
	C
	CL
	PPCL
	CLCXX
	PPCLCXX
	PPCUDA
	CUDA
	CUDADevice
	PPHIP
	HIP
	HIPDevice
	PPCXX
	CXX
	PPCHeader
	CHeader
	CLHeader
	PPCXXHeader
	CXXHeader
	PPHeaderUnit
	HeaderUnitHeader
	SystemHeader
	UserHeader
	CXXModule
	PPCXXModule
	PPAsm
	Asm
	LLVMIR
	LLVMBC
	LTOIR
	LTOBC
	AST
	ModuleFile
	HeaderUnit
	Plist
	PCH
	Object
	Image
	Dependencies
	CUDAFatbin
	HIPFatbin
	Nothing
	// Foreign stands for the languages that clang knows and gdriver does not model.
	Foreign
)

type traits uint8

const (
	isCXX traits = 1 << iota
	isCUDA
	isHIP
	isOpenCL
	isIR
	fromC    // a language of the C family
	internal // -x does not accept it
)

type typeInfo struct {
	name, suffix string
	preprocessed Type
	phases       []Phase
	traits       traits
}

var (
	modulePhases   = []Phase{PhasePreprocess, PhasePrecompile, PhaseCompile, PhaseBackend, PhaseAssemble, PhaseLink}
	ppModulePhases = []Phase{PhasePrecompile, PhaseCompile, PhaseBackend, PhaseAssemble, PhaseLink}
	sourcePhases   = []Phase{PhasePreprocess, PhaseCompile, PhaseBackend, PhaseAssemble, PhaseLink}
	compilePhases  = []Phase{PhaseCompile, PhaseBackend, PhaseAssemble, PhaseLink}
	headerPhases   = []Phase{PhasePreprocess, PhasePrecompile}
	ppHeaderPhases = []Phase{PhasePrecompile}
)

var types = [...]typeInfo{
	PPC:              {"cpp-output", "i", Invalid, compilePhases, fromC},
	C:                {"c", "c", PPC, sourcePhases, fromC},
	CL:               {"cl", "cl", PPCL, sourcePhases, fromC | isOpenCL},
	PPCL:             {"cl-cpp-output", "cli", Invalid, compilePhases, fromC | isOpenCL},
	CLCXX:            {"clcpp", "clcpp", PPCLCXX, sourcePhases, fromC | isOpenCL},
	PPCLCXX:          {"clcpp-cpp-output", "clii", Invalid, compilePhases, fromC | isOpenCL},
	PPCUDA:           {"cuda-cpp-output", "cui", Invalid, compilePhases, fromC | isCXX | isCUDA},
	CUDA:             {"cuda", "cu", PPCUDA, sourcePhases, fromC | isCXX | isCUDA},
	CUDADevice:       {"cuda", "cu", PPCUDA, sourcePhases, fromC | isCXX | isCUDA | internal},
	PPHIP:            {"hip-cpp-output", "hipi", Invalid, compilePhases, fromC | isCXX | isHIP},
	HIP:              {"hip", "hip", PPHIP, sourcePhases, fromC | isCXX | isHIP},
	HIPDevice:        {"hip", "hip", PPHIP, sourcePhases, fromC | isCXX | isHIP | internal},
	PPCXX:            {"c++-cpp-output", "ii", Invalid, compilePhases, fromC | isCXX},
	CXX:              {"c++", "cpp", PPCXX, sourcePhases, fromC | isCXX},
	PPCHeader:        {"c-header-cpp-output", "i", Invalid, ppHeaderPhases, fromC | internal},
	CHeader:          {"c-header", "h", PPCHeader, headerPhases, fromC},
	CLHeader:         {"cl-header", "h", PPCHeader, headerPhases, fromC},
	PPCXXHeader:      {"c++-header-cpp-output", "ii", Invalid, ppHeaderPhases, fromC | isCXX | internal},
	CXXHeader:        {"c++-header", "hh", PPCXXHeader, headerPhases, fromC | isCXX},
	PPHeaderUnit:     {"c++-header-unit-cpp-output", "iih", Invalid, ppHeaderPhases, isCXX},
	HeaderUnitHeader: {"c++-header-unit-header", "hh", PPHeaderUnit, headerPhases, isCXX},
	SystemHeader:     {"c++-system-header", "hh", PPHeaderUnit, headerPhases, isCXX},
	UserHeader:       {"c++-user-header", "hh", PPHeaderUnit, headerPhases, isCXX},
	CXXModule:        {"c++-module", "cppm", PPCXXModule, modulePhases, fromC | isCXX},
	PPCXXModule:      {"c++-module-cpp-output", "iim", Invalid, ppModulePhases, fromC | isCXX | internal},
	PPAsm:            {"assembler", "s", Invalid, []Phase{PhaseAssemble, PhaseLink}, 0},
	Asm:              {"assembler-with-cpp", "S", PPAsm, []Phase{PhasePreprocess, PhaseAssemble, PhaseLink}, 0},
	LLVMIR:           {"ir", "ll", Invalid, compilePhases, isIR},
	LLVMBC:           {"ir", "bc", Invalid, compilePhases, isIR},
	LTOIR:            {"lto-ir", "s", Invalid, compilePhases, isIR | internal},
	LTOBC:            {"lto-bc", "o", Invalid, compilePhases, isIR | internal},
	AST:              {"ast", "ast", Invalid, compilePhases, 0},
	ModuleFile:       {"pcm", "pcm", Invalid, compilePhases, isCXX},
	HeaderUnit:       {"header-unit", "pcm", Invalid, compilePhases, 0},
	Plist:            {"plist", "plist", Invalid, compilePhases, internal},
	PCH:              {"precompiled-header", "pch", Invalid, compilePhases, internal},
	Object:           {"object", "o", Invalid, []Phase{PhaseLink}, internal},
	Image:            {"image", "out", Invalid, compilePhases, internal},
	Dependencies:     {"dependencies", "d", Invalid, compilePhases, internal},
	CUDAFatbin:       {"cuda-fatbin", "fatbin", Invalid, compilePhases, internal},
	HIPFatbin:        {"hip-fatbin", "hipfb", Invalid, compilePhases, internal},
	Nothing:          {"none", "", Invalid, compilePhases, 0},
	Foreign:          {"foreign", "", Invalid, compilePhases, internal},
}

// String returns the name that -x and -ccc-print-phases use.
func (t Type) String() string { return types[t].name }

// Suffix returns the extension, without a dot, that files of the type get.
func (t Type) Suffix() string { return types[t].suffix }

// Preprocessed returns what preprocessing makes of the type, or Invalid.
func (t Type) Preprocessed() Type { return types[t].preprocessed }

// IsSource reports whether the type has yet to be preprocessed.
func (t Type) IsSource() bool { return t.Preprocessed() != Invalid }

// IsCXX reports whether the type is C++ or a dialect of it.
func (t Type) IsCXX() bool { return types[t].traits&isCXX != 0 }

// IsCUDA reports whether the type is CUDA, preprocessed or not.
func (t Type) IsCUDA() bool { return types[t].traits&isCUDA != 0 }

// IsHIP reports whether the type is HIP, preprocessed or not.
func (t Type) IsHIP() bool { return types[t].traits&isHIP != 0 }

// IsOpenCL reports whether the type is OpenCL C or C++ for OpenCL.
func (t Type) IsOpenCL() bool { return types[t].traits&isOpenCL != 0 }

// IsIR reports whether the type is LLVM IR, as text or bitcode.
func (t Type) IsIR() bool { return types[t].traits&isIR != 0 }

// IsCFamily reports whether the type is C or a language derived from it.
func (t Type) IsCFamily() bool { return types[t].traits&fromC != 0 }

// phases returns the type's phases up to and including last.
func (t Type) phases(last Phase) []Phase {
	all := types[t].phases
	end, _ := slices.BinarySearch(all, last+1)
	return all[:end]
}

func (t Type) precompiled() Type {
	switch t {
	case CXXModule, PPCXXModule:
		return ModuleFile
	case PPHeaderUnit, HeaderUnitHeader, SystemHeader, UserHeader:
		return HeaderUnit
	default:
		return PCH
	}
}

// AsCXX returns what clang++ takes a C file for.
func (t Type) AsCXX() Type {
	switch t {
	case C:
		return CXX
	case PPC:
		return PPCXX
	case CHeader:
		return CXXHeader
	case PPCHeader:
		return PPCXXHeader
	default:
		return t
	}
}

// TypeForName returns the type that -x names, or Invalid.
func TypeForName(name string) Type {
	for t := PPC; t < Foreign; t++ {
		if types[t].name == name && types[t].traits&internal == 0 {
			return t
		}
	}
	switch name {
	case "cu":
		return CUDA
	case "objective-c", "objective-c-cpp-output", "objc-cpp-output", "objective-c++", "objective-c++-cpp-output",
		"objc++-cpp-output", "objective-c-header", "objective-c++-header", "hlsl", "ada", "f95", "f95-cpp-input",
		"java", "cir", "ifs", "ifs-cpp", "treelang", "api-information", "dx-container":
		return Foreign
	}
	return Invalid
}

// TypeForExtension returns the type of files with an extension, given without its
// dot, or Invalid.
func TypeForExtension(ext string) Type {
	switch ext {
	case "C", "cc", "CC", "cp", "c++", "C++", "cpp", "CPP", "cxx", "CXX":
		return CXX
	case "H", "hh", "hpp", "hxx":
		return CXXHeader
	case "cppm", "ccm", "cxxm", "c++m":
		return CXXModule
	case "o", "obj", "lib":
		return Object
	case "asm":
		return PPAsm
	case "gch":
		return PCH
	case "m", "M", "mi", "mm", "mii", "f", "F", "f90", "f95", "F90", "F95", "for", "FOR", "fpp", "FPP",
		"adb", "ads", "hlsl", "ifs", "cir":
		return Foreign
	}
	for _, t := range [...]Type{
		C, PPC, CHeader, PPCXX, PPAsm, Asm, CL, PPCL, CLCXX, PPCLCXX, CUDA, PPCUDA, HIP, PPHIP,
		LLVMIR, LLVMBC, AST, PCH, ModuleFile, PPCXXModule, PPHeaderUnit,
	} {
		if types[t].suffix == ext {
			return t
		}
	}
	return Invalid
}
