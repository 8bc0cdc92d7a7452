package gnu

import "github.com/gdriver/gdriver/toolchain"

// host is what differs between the Linux hosts.
type host struct {
	multiarch string // Debian's name for its folders
	emulation string // the linker's -m
	loader    string
	// gccTriples are the names that distributions give GCC's folder, and gcc32Triples
	// those of a 32-bit GCC that may have a 64-bit multilib.
	gccTriples, gcc32Triples string
}

var hosts = [...]host{
	toolchain.X8664: {
		"x86_64-linux-gnu", "elf_x86_64", "/lib64/ld-linux-x86-64.so.2",
		"x86_64-linux-gnu x86_64-unknown-linux-gnu x86_64-pc-linux-gnu x86_64-redhat-linux6E x86_64-redhat-linux " +
			"x86_64-suse-linux x86_64-manbo-linux-gnu x86_64-slackware-linux x86_64-unknown-linux x86_64-amazon-linux",
		"x86_64-linux-gnux32 x86_64-pc-linux-gnux32 i586-linux-gnu i686-linux-gnu i686-pc-linux-gnu i386-redhat-linux6E " +
			"i686-redhat-linux i386-redhat-linux i586-suse-linux i686-montavista-linux",
	},
	toolchain.AArch64: {
		"aarch64-linux-gnu", "aarch64linux", "/lib/ld-linux-aarch64.so.1",
		"aarch64-none-linux-gnu aarch64-redhat-linux aarch64-suse-linux", "",
	},
	toolchain.PPC64LE: {
		"powerpc64le-linux-gnu", "elf64lppc", "/lib64/ld64.so.2",
		"powerpc64le-unknown-linux-gnu powerpc64le-none-linux-gnu powerpc64le-suse-linux ppc64le-redhat-linux", "",
	},
}
