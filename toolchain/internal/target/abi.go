package target

import (
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/toolchain"
)

var libraryLacksABI = diag.Message{Severity: diag.Warning, Groups: "unsupported-abi", Format: "float ABI '%0' is not supported by current library"}

// CheckABI reads -mabi= when a Linux toolchain is made. oldGCC says that libstdc++ is
// older than 12.1, the first with IEEE long double on PowerPC.
func CheckABI(b *toolchain.Base, oldGCC bool) {
	if b.Triple.IsX86() {
		return
	}
	abi := b.InputArgs.Value(opt.MabiEQ)
	if b.Triple.Arch == toolchain.AArch64 {
		if abi == "pauthtest" {
			b.NotModelled("-mabi=pauthtest")
		}
		return
	}
	ieee := abi == "ieeelongdouble"
	if !ieee && abi != "ibmlongdouble" || b.InputArgs.Has(opt.Nostdlib, opt.Nostdlibxx) {
		return
	}
	// libc++ has only the format that it was built with.
	fits := !ieee || !oldGCC
	if b.CXXStdlib(b.InputArgs).Library == toolchain.Libcxx {
		fits = ieee == b.Clang.IEEELongDouble
	}
	if ieee {
		fits = (fits || b.Mode != toolchain.ModeGXX) && glibcHasFloat128(b)
	}
	if !fits {
		b.Report(libraryLacksABI, abi)
	}
}

// glibcHasFloat128 looks for glibc 2.32. Until 2.34, the loader was named after the version.
func glibcHasFloat128(b *toolchain.Base) bool {
	path, err := b.Machine.RealPath(b.DyldPrefix + "/lib64/ld64.so.2")
	name := rawpath.Base(path)
	return err == nil && !b.Triple.IsMusl() && (strings.HasPrefix(name, "ld64.so") || strings.HasPrefix(name, "ld-2.") && name >= "ld-2.32")
}
