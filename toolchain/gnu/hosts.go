package gnu

import "github.com/gdriver/gdriver/toolchain"

// host is what differs between the Linux hosts.
type host struct {
	multiarch string // Debian's name for its folders
	emulation string // the linker's -m
	loader    string
	bits      string
	// gccTriples are the names that distributions give GCC's folder.
	gccTriples string
	// twin is the processor whose GCC may have a multilib for this one.
	twin toolchain.Arch
}

// x32Triples are those of a GCC for x86-64 with 32-bit addresses, which may have multilibs too.
const x32Triples = "x86_64-linux-gnux32 x86_64-pc-linux-gnux32"

var hosts = [...]host{
	toolchain.X8664: {
		"x86_64-linux-gnu", "elf_x86_64", "/lib64/ld-linux-x86-64.so.2", "64",
		"x86_64-linux-gnu x86_64-unknown-linux-gnu x86_64-pc-linux-gnu x86_64-redhat-linux6E x86_64-redhat-linux " +
			"x86_64-suse-linux x86_64-manbo-linux-gnu x86_64-slackware-linux x86_64-unknown-linux x86_64-amazon-linux", toolchain.X86,
	},
	toolchain.X86: {
		"i386-linux-gnu", "elf_i386", "/lib/ld-linux.so.2", "32",
		"i586-linux-gnu i686-linux-gnu i686-pc-linux-gnu i386-redhat-linux6E i686-redhat-linux i386-redhat-linux i586-suse-linux i686-montavista-linux", toolchain.X8664,
	},
	toolchain.AArch64: {
		"aarch64-linux-gnu", "aarch64linux", "/lib/ld-linux-aarch64.so.1", "64",
		"aarch64-none-linux-gnu aarch64-redhat-linux aarch64-suse-linux", 0,
	},
	toolchain.PPC64LE: {
		"powerpc64le-linux-gnu", "elf64lppc", "/lib64/ld64.so.2", "64",
		"powerpc64le-unknown-linux-gnu powerpc64le-none-linux-gnu powerpc64le-suse-linux ppc64le-redhat-linux", 0,
	},
}

// lib is the name of the folders for libraries of the host's width.
func (h host) lib() string { return "/lib" + h.bits }
