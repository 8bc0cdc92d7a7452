package gnu

import (
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// AddGPUIncludes implements toolchain.ToolChain.
func (tc *Linux) AddGPUIncludes(c *toolchain.Command) {
	if c.Offload == actions.OffloadCUDA {
		tc.CUDA().AddIncludes(c)
	} else {
		hip.Find(tc.Context).AddIncludes(c)
	}
}

func addIncludes(c *toolchain.Command, reason jobs.Reason, dirs ...string) {
	for _, dir := range dirs {
		c.Because(reason, "-internal-isystem", dir)
	}
}

// AddSystemIncludes implements toolchain.ToolChain.
func (tc *Linux) AddSystemIncludes(c *toolchain.Command) {
	if c.Args.Has(opt.Nostdinc) {
		return
	}
	// musl has its own versions of clang's headers, and wants them found first.
	own, onlyOwn := tc.ownIncludes, c.Args.Has(opt.Nostdlibinc)
	ownReason := toolchain.Rule("clang's own headers, such as stddef.h, lie there")
	if !c.Args.Has(opt.Nobuiltininc) {
		if tc.Triple.Arch == toolchain.PPC64LE {
			addIncludes(c, toolchain.Rule("clang imitates x86's intrinsics on PowerPC"), rawpath.Join(own, "ppc_wrappers"))
		}
		switch {
		case tc.Triple.IsMusl() && !onlyOwn:
			defer addIncludes(c, ownReason, own)
		case tc.Clang.FallbackInclude != "" && !tc.Exists(own):
			addIncludes(c, toolchain.Setting("this clang looks there when its resource folder has no headers"), tc.Clang.FallbackInclude)
		default:
			addIncludes(c, ownReason, own)
		}
	}
	if !onlyOwn {
		c.Reuse(&tc.systemIncludes, tc.addRootIncludes)
	}
}

func (tc *Linux) addRootIncludes(c *toolchain.Command) {
	if dir, ok := tc.TargetDir("include"); ok && tc.Has(release.TargetHeaders) {
		addIncludes(c, toolchain.Probed("clang's installation has headers for this target"), dir)
	}
	system := toolchain.Rule("Linux keeps headers there")
	addIncludes(c, system, tc.folders.inRoot("/usr/local/include"))
	if gcc := tc.gcc.selected; gcc != nil {
		addIncludes(c, toolchain.Probed("the GCC that was found keeps the target's headers there"), gcc.targetDir()+"/include")
	}
	if dir := tc.folders.inRoot("/usr/include/" + hosts[tc.Triple.Arch].multiarch); tc.Exists(dir) {
		c.Because(toolchain.Probed("the system has a folder of headers for this processor"), "-internal-externc-isystem", dir)
	}
	c.Because(system, "-internal-externc-isystem", tc.folders.inRoot("/include"), "-internal-externc-isystem", tc.folders.inRoot("/usr/include"))
}

func wantsCXXHeaders(c *toolchain.Command) bool {
	return !c.Args.Has(opt.Nostdinc, opt.Nostdincxx, opt.Nostdlibinc)
}

// AddCXXStdlibIncludes implements toolchain.ToolChain.
func (tc *ELF) AddCXXStdlibIncludes(c *toolchain.Command) {
	if wantsCXXHeaders(c) && tc.CXXStdlib(c.Args).Library == toolchain.Libcxx {
		addIncludes(c, toolchain.Probed("the headers of libc++ were found there"), tc.libcxxDirs()...)
	}
}

// AddCXXStdlibIncludes implements toolchain.ToolChain.
func (tc *Linux) AddCXXStdlibIncludes(c *toolchain.Command) {
	tc.ELF.AddCXXStdlibIncludes(c)
	if !wantsCXXHeaders(c) || tc.CXXStdlib(c.Args).Library != toolchain.Libstdcxx || tc.gcc.selected == nil {
		return
	}
	if tc.libstdcxx == nil {
		tc.libstdcxx = machine.Recall(tc.Machine, libstdcxxSearch{tc.gcc.selected})
	}
	if tc.libstdcxx == nil {
		c.Tried(toolchain.SearchCXXHeaders, tc.gcc.selected.dir, "include/c++")
	} else {
		c.Tried(toolchain.SearchCXXHeaders, tc.gcc.selected.dir, "")
	}
	addIncludes(c, toolchain.Probed("the GCC that was found has its C++ headers there"), tc.libstdcxx...)
}

func (tc *ELF) libcxxDirs() []string {
	for _, include := range [...]string{
		rawpath.Join(tc.Dir, "../include"), rawpath.Join(tc.SysRoot, "/usr/local/include"), rawpath.Join(tc.SysRoot, "/usr/include"),
	} {
		names, _ := tc.Machine.ReadDir(include + "/c++")
		newest := -1
		for _, name := range names {
			if n, ok := codegen.Unsigned(name[1:]); ok && name[0] == 'v' {
				newest = max(newest, n)
			}
		}
		if newest < 0 {
			continue
		}
		version := "/c++/v" + strconv.Itoa(newest)
		if forTarget := include + "/" + tc.Triple.String() + version; tc.Exists(forTarget) {
			return []string{forTarget, include + version}
		}
		return []string{include + version}
	}
	tc.Tried(toolchain.SearchCXXHeaders, "", "include/c++")
	return nil
}

// hasOwnLibstdcxx does not count the SDKs' folders, which name no version.
func (g *gccInstallation) hasOwnLibstdcxx(m machine.Machine) bool {
	dirs := libstdcxxSearch{g}.Find(m)
	return dirs != nil && !strings.HasSuffix(dirs[0], "++")
}

// libstdcxxSearch tries the layouts of cross compilers, Debian, plain GCC, Gentoo and
// some SDKs. It finds the headers, their part for the target, and the deprecated ones.
type libstdcxxSearch struct{ gcc *gccInstallation }

// Find implements machine.Search.
func (s libstdcxxSearch) Find(m machine.Machine) []string {
	g := s.gcc
	version, plain := g.version.text, g.libDir+"/../include/c++/"+g.version.text
	major := strconv.Itoa(g.version.major)
	for _, dir := range [...]string{
		g.targetDir() + "/include/c++/" + version,
		g.libDir + "/gcc/" + g.triple + "/" + version + "/include/c++/",
		plain,
		g.dir + "/include/g++-v" + version,
		g.dir + "/include/g++-v" + major + "." + strconv.Itoa(g.version.minor),
		g.dir + "/include/g++-v" + major,
		g.libDir + "/../include/c++",
		g.libDir + "/../include/g++",
	} {
		if !machine.Exists(m, dir) {
			continue
		}
		forTarget, multiarch := dir+"/"+g.triple+g.multilib, g.triple
		if toolchain.ParseTriple(g.triple).Arch == toolchain.X86 {
			multiarch = hosts[toolchain.X86].multiarch
		}
		if debian := g.libDir + "/../include/" + multiarch + "/c++/" + version + g.multilib; dir == plain && machine.Exists(m, debian) {
			forTarget = debian
		}
		return []string{dir, forTarget, dir + "/backward"}
	}
	return nil
}
