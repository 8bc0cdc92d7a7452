package msvc

import (
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/cuda"
	"github.com/gdriver/gdriver/toolchain/hip"
)

// AddGPUIncludes implements toolchain.ToolChain.
func (tc *ToolChain) AddGPUIncludes(c *toolchain.Command) {
	if c.Offload == actions.OffloadCUDA {
		cuda.Find(tc.Context).AddIncludes(c)
	} else {
		hip.Find(tc.Context).AddIncludes(c)
	}
}

// AddCXXStdlibIncludes implements toolchain.ToolChain. Microsoft's library is among the system's headers.
func (*ToolChain) AddCXXStdlibIncludes(*toolchain.Command) {}

var ownHeaders = toolchain.Rule("clang's own headers, such as stddef.h, lie there")

// AddSystemIncludes implements toolchain.ToolChain.
func (tc *ToolChain) AddSystemIncludes(c *toolchain.Command) {
	add := func(reason jobs.Reason, dirs ...string) {
		for _, dir := range dirs {
			c.Because(reason, "-internal-isystem", dir)
		}
	}
	if c.Args.Has(opt.Nostdinc) {
		return
	}
	if !c.Args.Has(opt.Nobuiltininc) {
		add(ownHeaders, rawpath.Join(c.ResourceDir, "include"))
	}
	if dir, a := diaDir(c.Args); a != nil {
		add(c.ReasonFor(a), rawpath.Join(dir, "include"))
	}
	if c.Args.Has(opt.Nostdlibinc) {
		return
	}
	// A developer's command prompt has set these, but an option counts for more.
	before := len(c.Job.Args)
	if !c.Args.Has(opt.SLASHVctoolsdir, opt.SLASHVctoolsversion, opt.SLASHWinsysroot, opt.SLASHWinsdkdir, opt.SLASHWinsdkversion) {
		for _, name := range [...]string{"INCLUDE", "EXTERNAL_INCLUDE"} {
			add(toolchain.Variable(name), strings.FieldsFunc(c.Getenv(name), func(r rune) bool { return r == ';' })...)
		}
	}
	if len(c.Job.Args) > before || tc.visualC.dir == "" {
		return
	}
	add(tc.visualC.reason, tc.visualC.includes(""), tc.visualC.includes("atlmfc"))
	if tc.sdk == nil {
		return
	}
	if tc.usesUniversalCRT() {
		add(toolchain.Argument(tc.sdk.cause), tc.sdk.include("ucrt"))
	}
	add(toolchain.Argument(tc.sdk.cause), tc.sdk.includes()...)
}
