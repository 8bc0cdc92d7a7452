package toolchain

import "github.com/gdriver/gdriver/internal/llvm/triple"

// Arch is the processor family of a triple.
type Arch = triple.Arch

// The families. OtherArch is one that LLVM knows and gdriver does not model.
const (
	UnknownArch = triple.UnknownArch
	OtherArch   = triple.OtherArch
	X8664       = triple.X8664
	AArch64     = triple.AArch64
	PPC64LE     = triple.PPC64LE
	NVPTX64     = triple.NVPTX64
	AMDGCN      = triple.AMDGCN
	X86         = triple.X86
	NVPTX       = triple.NVPTX
	SPIRV64     = triple.SPIRV64
)

// Triple is a target triple, read by position and kept as it was spelled.
type Triple = triple.Triple

// ParseTriple splits a triple without normalising it.
func ParseTriple(text string) Triple { return triple.Parse(text) }

// OpenMPTriple is ParseTriple, but fills in the usual vendor and system of a GPU.
func OpenMPTriple(text string) Triple { return triple.ForOpenMP(text) }
