package instrument

import (
	"cmp"
	"slices"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// This file holds the runtimes on Windows, where an object can name the libraries that it needs.

// addDependentLibrary makes an object ask for a part of compiler-rt.
func addDependentLibrary(c *toolchain.Command, cause *options.Arg, component string) {
	if cause != nil && c.Triple.IsMSVC() && c.Args.Enabled(opt.FrtlibDefaultlib, opt.FnoRtlibDefaultlib, true) {
		c.For(cause, "--dependent-lib="+rawpath.Base(c.CompilerRT(component, ".a")))
	}
}

func (s *Sanitizers) addDependentLibraries(c *toolchain.Command) {
	ubsan := s.ubsan().cause
	if addDependentLibrary(c, ubsan, "ubsan_standalone"); c.Inputs[0].Type.IsCXX() {
		addDependentLibrary(c, ubsan, "ubsan_standalone_cxx")
	}
	if s.stats != nil && c.Args.Enabled(opt.FrtlibDefaultlib, opt.FnoRtlibDefaultlib, true) {
		addDependentLibrary(c, s.stats, "stats_client")
		addDependentLibrary(c, s.stats, "stats")
		c.For(s.stats, "--linker-option=/include:__sanitizer_stats_register")
	}
}

// AddWindowsRuntimes links the runtimes that no object names. It returns the option that asks for
// AddressSanitizer's, or nil.
func AddWindowsRuntimes(c *toolchain.Command) *options.Arg {
	s := ParseSanitizers(c)
	if a := s.wants(fuzzer); a != nil {
		if !c.Args.Has(opt.Shared) {
			c.For(a, "-wholearchive:"+c.CompilerRT("fuzzer", ".a"))
		}
		c.For(a, "-debug", "-incremental:no")
	}
	a := s.wants(address)
	if a == nil {
		return nil
	}
	c.For(a, "-debug", "-incremental:no", c.CompilerRT("asan_dynamic", ".a"))
	if slices.Contains(c.Args.Values(opt.D), "_DLL") {
		c.For(a, "-include:__asan_seh_interceptor", "-wholearchive:"+c.CompilerRT("asan_dynamic_runtime_thunk", ".a"))
	} else {
		c.For(a, "-wholearchive:"+c.CompilerRT("asan_static_runtime_thunk", ".a"))
	}
	return a
}

// AddWindowsProfileRuntime links the runtime that writes profiles and coverage data.
func AddWindowsProfileRuntime(c *toolchain.Command) {
	if a := cmp.Or(profileRuntime(c.Args), gcovCounters(c.Args)); a != nil {
		c.For(a, c.CompilerRT("profile", ".a"))
	}
}

// NeedsAddressRuntime reports whether a link is of code that AddressSanitizer checks.
func NeedsAddressRuntime(c *toolchain.Command) bool { return ParseSanitizers(c).wants(address) != nil }
