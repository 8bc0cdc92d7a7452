// Package triple reads target triples as LLVM does. It imports nothing from this module.
package triple

import (
	"slices"
	"strings"
)

// Arch is the processor family of a triple.
type Arch uint8

// The families. OtherArch is one that LLVM knows and gdriver does not model.
const (
	UnknownArch Arch = iota
	OtherArch
	X8664
	AArch64
	PPC64LE
	NVPTX64
	AMDGCN
	X86
	NVPTX
	SPIRV64
)

// String returns LLVM's canonical name.
func (a Arch) String() string {
	return [...]string{"unknown", "other", "x86_64", "aarch64", "powerpc64le", "nvptx64", "amdgcn", "i386", "nvptx", "spirv64"}[a]
}

// Triple is a target triple, read by position and kept as it was spelled.
type Triple struct {
	Arch                      Arch
	ArchName, Vendor, OS, Env string
	text                      string
}

// Parse splits a triple without normalising it.
func Parse(text string) Triple {
	t := Triple{text: text}
	t.ArchName, text, _ = strings.Cut(text, "-")
	t.Vendor, text, _ = strings.Cut(text, "-")
	t.OS, t.Env, _ = strings.Cut(text, "-")
	t.Arch = parseArch(t.ArchName)
	return t
}

// ForOpenMP is Parse, but fills in the usual vendor and system of a GPU.
func ForOpenMP(text string) Triple {
	t := Parse(text)
	switch {
	case t.KnownVendor() != "" && isOS(t.OS):
	case t.IsNVPTX():
		return Parse(t.Arch.String() + "-nvidia-cuda")
	case t.Arch == AMDGCN:
		return Parse("amdgcn-amd-amdhsa")
	}
	return t
}

func (t Triple) String() string { return t.text }

// IsGPU reports whether the triple is NVPTX or AMDGCN. Few of clang's rules for those hold for SPIR-V.
func (t Triple) IsGPU() bool { return t.IsNVPTX() || t.Arch == AMDGCN }

// IsCPU reports whether the triple has the processor of a modelled host.
func (t Triple) IsCPU() bool { return t.IsX86() || t.Arch == AArch64 || t.Arch == PPC64LE }

// IsNVPTX holds for both widths of address, as does IsX86.
func (t Triple) IsNVPTX() bool { return t.Arch == NVPTX64 || t.Arch == NVPTX }

// IsX86 holds for i386 and x86-64.
func (t Triple) IsX86() bool { return t.Arch == X8664 || t.Arch == X86 }

// IsAMDSPIRV holds for the SPIR-V that AMD's runtime compiles when it loads it.
func (t Triple) IsAMDSPIRV() bool { return t.Arch == SPIRV64 && t.Vendor == "amd" }

// Is32Bit reports whether addresses have 32 bits.
func (t Triple) Is32Bit() bool { return t.Arch == X86 || t.Arch == NVPTX }

// Twin returns the triple of the processor's variant with the other width of address, or the same
// if that is not modelled.
func (t Triple) Twin() Triple {
	if other, ok := map[Arch]Arch{X8664: X86, X86: X8664, NVPTX64: NVPTX, NVPTX: NVPTX64}[t.Arch]; ok {
		return Parse(other.String() + strings.TrimPrefix(t.text, t.ArchName))
	}
	return t
}

// IsMSVC reports whether the triple is Windows with Microsoft's ABI. A version may end it.
func (t Triple) IsMSVC() bool {
	version, isMSVC := strings.CutPrefix(t.Env, "msvc")
	return t.OS == "windows" && isMSVC && strings.Trim(version, ".0123456789") == ""
}

// IsELF reports whether objects have that format. LLVM takes NVPTX's for it too.
func (t Triple) IsELF() bool { return !t.IsMSVC() && t.Arch != SPIRV64 }

// OfAnyGPU is IsGPU, but also holds for the families that gdriver does not model.
func OfAnyGPU(t Triple) bool { return hasAnyPrefix(t.ArchName, "nvptx", "amdgcn", "spirv") }

// IsMusl reports whether the C library is musl.
func (t Triple) IsMusl() bool { return t.Env == "musl" }

// IsLinuxHost reports whether the triple is one of the hosts that gdriver models.
func (t Triple) IsLinuxHost() bool {
	return t.IsCPU() && t.OS == "linux" && (t.Env == "" || t.Env == "gnu" || t.IsMusl())
}

// Normalize moves the system and environment to their places, so that
// "x86_64-linux-gnu" becomes "x86_64-unknown-linux-gnu".
func (t Triple) Normalize() Triple {
	if t.isNormal() {
		return t
	}
	parts := slices.AppendSeq(make([]string, 0, 4), strings.SplitSeq(t.text, "-"))
	if len(parts) == 3 && isOS(parts[2]) && isEnv(parts[1]) {
		parts[1], parts[2] = parts[2], parts[1]
	}
	if len(parts) > 1 && len(parts) < 4 && isOS(parts[1]) && parts[1] != "none" {
		parts = slices.Insert(parts, 1, "")
	}
	if len(parts) == 3 && isEnv(parts[2]) {
		parts = slices.Insert(parts, 2, "")
	}
	for i, part := range parts {
		if part == "" {
			parts[i] = "unknown"
		}
	}
	if len(parts) > 2 && isWindows(parts[2]) {
		if parts[2] = "windows"; len(parts) == 3 || parts[3] == "unknown" {
			parts = append(parts[:3], "msvc")
		}
	}
	return Parse(strings.Join(parts, "-"))
}

// isNormal spares the usual spellings the work of Normalize.
func (t Triple) isNormal() bool {
	return t.Arch != UnknownArch && t.KnownVendor() != "" && isOS(t.OS) && !strings.HasSuffix(t.text, "-") && !strings.Contains(t.Env, "-") && !isWindows(t.OS)
}

func isWindows(name string) bool { return hasAnyPrefix(name, "windows", "win32") }

// FourParts returns the normal form with an environment, as bundle IDs have it.
func (t Triple) FourParts() string {
	text := t.Normalize().text
	return text + strings.Repeat("-unknown", max(0, 3-strings.Count(text, "-")))
}

// KnownVendor returns the vendor if LLVM knows it, or "".
func (t Triple) KnownVendor() string {
	switch t.Vendor {
	case "apple", "pc", "scei", "sie", "fsl", "ibm", "img", "mti", "nvidia", "csr", "amd", "mesa", "suse", "oe", "intel", "meta":
		return t.Vendor
	}
	return ""
}

func isOS(name string) bool {
	return hasAnyPrefix(name, "linux", "cuda", "amdhsa", "amdpal", "mesa3d", "nvcl", "windows", "win32",
		"darwin", "macos", "ios", "freebsd", "netbsd", "openbsd", "aix", "fuchsia", "wasi", "solaris")
}

func isEnv(name string) bool {
	return hasAnyPrefix(name, "gnu", "musl", "android", "eabi", "elf", "msvc", "ohos", "llvm")
}

func hasAnyPrefix(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func parseArch(name string) Arch {
	switch name {
	case "x86_64", "amd64":
		return X8664
	case "aarch64", "arm64":
		return AArch64
	case "powerpc64le", "ppc64le":
		return PPC64LE
	case "nvptx64":
		return NVPTX64
	case "amdgcn":
		return AMDGCN
	case "i386", "i486", "i586", "i686":
		return X86
	case "nvptx":
		return NVPTX
	case "spirv64":
		return SPIRV64
	case "x86_64h", "r600", "ve", "avr", "s390x", "systemz", "m68k", "csky", "xcore":
		return OtherArch
	}
	if hasAnyPrefix(name, "arm", "thumb", "aarch64_", "mips", "powerpc", "ppc", "riscv", "sparc", "spir",
		"wasm", "loongarch", "hexagon", "bpf", "msp430", "dxil", "xtensa", "lanai") {
		return OtherArch
	}
	return UnknownArch
}
