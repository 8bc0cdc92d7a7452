package clang

import (
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// This file holds how a compile imitates Visual C++.

const imitates = "the host is Windows, where clang behaves as Visual C++ does"

var asMSVC = toolchain.Rule(imitates)

// forMSVC also holds for a device that must read the host's headers as the host does.
func (c *cc1) forMSVC() bool {
	return c.Triple.IsMSVC() || c.Aux != nil && c.Aux.Common().Triple.IsMSVC() && (c.isGPULanguage() || c.Has(release.AuxTripleEverywhere))
}

func msVolatile(c *cc1) {
	c.If(opt.FmsVolatile, opt.FnoMsVolatile, c.forMSVC() && c.Triple.IsX86(), "-fms-volatile")
}

func msExtensions(c *cc1) {
	c.If(opt.FmsExtensions, opt.FnoMsExtensions, c.forMSVC(), "-fms-extensions")
}

func msCompatibility(c *cc1) {
	byDefault := c.forMSVC() && c.Args.Enabled(opt.FmsExtensions, opt.FnoMsExtensions, true)
	c.likeMSVC = c.If(opt.FmsCompatibility, opt.FnoMsCompatibility, byDefault, "-fms-compatibility")
	if c.likeMSVC && !c.input.Type.IsCXX() {
		c.Last(opt.FmsDefineStdc)
	}
}

// msRuntimes are the values of -fms-runtime-lib=. Any other means the first.
var msRuntimes = [...]struct{ name, words, library string }{
	{"static", "-D_MT -flto-visibility-public-std", "libcmt"},
	{"static_dbg", "-D_DEBUG -D_MT -flto-visibility-public-std", "libcmtd"},
	{"dll", "-D_MT -D_DLL", "msvcrt"},
	{"dll_dbg", "-D_DEBUG -D_MT -D_DLL", "msvcrtd"},
}

func msRuntime(c *cc1) {
	if !c.Triple.IsMSVC() || !c.Args.Has(opt.FmsRuntimeLibEQ) {
		return
	}
	a, runtime := c.Args.Last(opt.FmsRuntimeLibEQ), msRuntimes[0]
	for _, row := range msRuntimes {
		if row.name == a.Value() {
			runtime = row
		}
	}
	if c.For(a, strings.Fields(runtime.words)...); !c.When(opt.FmsOmitDefaultLib, "-D_VC_NODEFAULTLIB") {
		c.For(a, "--dependent-lib="+runtime.library, "--dependent-lib=oldnames")
	}
}

func msvcVersion(c *cc1) {
	version, cause, mistake := codegen.MSVCVersion(c.Args)
	if mistake != nil {
		c.Log.Add(*mistake)
	}
	host := c.ToolChain
	if c.Aux != nil {
		host = c.Aux
	}
	if tc, ok := host.(toolchain.Microsoft); ok && version == "" {
		version, cause = tc.MSVCVersion(c.Args), nil
	}
	if version != "" {
		c.For(cause, "-fms-compatibility-version="+version)
	}
	parts, _ := codegen.Version(version)
	c.isBefore2015 = len(parts) == 0 || parts[0] < 19
	switch {
	case !c.forMSVC() || !c.input.Type.IsCXX() || c.Args.Has(opt.StdEQ, opt.Ansi):
	case c.isBefore2015:
		c.Add("-std=c++11")
	default:
		c.Add("-std=c++14")
	}
}
