package msvc

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// layout is how a generation of Visual C++ arranges its folders.
type layout uint8

const (
	before2017 layout = iota
	since2017
	internalBuild // Microsoft's own
)

// visualC is the folder with the compiler's headers, libraries and linker. dir is "" if none was found.
type visualC struct {
	dir    string
	layout layout
	reason jobs.Reason
}

// findVisualC trusts an option or a variable without looking whether the folder is there.
func findVisualC(c *toolchain.Context) visualC {
	args := c.InputArgs
	dir, version := args.Last(opt.SLASHVctoolsdir), args.Last(opt.SLASHVctoolsversion)
	if root := args.Last(opt.SLASHWinsysroot); root != nil {
		all := rawpath.Join(root.Value(), "VC", "Tools", "MSVC")
		if version != nil {
			return visualC{rawpath.Join(all, version.Value()), since2017, toolchain.Argument(root)}
		}
		return visualC{rawpath.Join(all, newestIn(c.Machine, all)), since2017, toolchain.Argument(root)}
	} else if dir != nil {
		return visualC{dir.Value(), since2017, toolchain.Argument(dir)}
	}
	for i, name := range [...]string{"VCToolsInstallDir", "VCINSTALLDIR"} {
		if value, ok := c.Machine.LookupEnv(name); ok {
			return visualC{value, [...]layout{since2017, before2017}[i], toolchain.Variable(name)}
		}
	}
	for entry := range strings.SplitSeq(c.Getenv("PATH"), ":") {
		if entry != "" && c.Exists(rawpath.Join(entry, "cl.exe")) && c.Exists(rawpath.Join(entry, "link.exe")) {
			if found := around(entry); found.dir != "" {
				found.reason = toolchain.Probed("Visual C++'s programs are on PATH, in " + entry)
				return found
			}
		}
	}
	return visualC{reason: toolchain.Probed("no Visual C++ was found, so its folders are named without a start")}
}

// around recognises an installation by the folder of its programs.
func around(programs string) visualC {
	for _, bin := range [...]string{programs, rawpath.Dir(programs)} {
		if !strings.EqualFold(rawpath.Base(bin), "bin") {
			continue
		}
		switch dir := rawpath.Dir(bin); strings.ToLower(rawpath.Base(dir)) {
		case "vc":
			return visualC{dir: dir}
		case "x86ret", "x86chk", "amd64ret", "amd64chk":
			return visualC{dir: dir, layout: internalBuild}
		}
		return visualC{}
	}
	dir := programs
	for _, start := range [...]string{"", "host", "bin", "", "msvc", "tools", "vc"} {
		if dir == "" || !strings.HasPrefix(strings.ToLower(rawpath.Base(dir)), start) {
			return visualC{}
		}
		dir = rawpath.Dir(dir)
	}
	return visualC{dir: rawpath.Dir(rawpath.Dir(rawpath.Dir(programs))), layout: since2017}
}

// newestIn returns the name of the folder with the highest version, or "".
func newestIn(m machine.Machine, parent string) (newest string) {
	var highest [4]int
	names, _ := m.ReadDir(parent)
	for _, name := range names {
		var version [4]int
		parts, _ := codegen.Version(name)
		if copy(version[:], parts); slices.Compare(version[:], highest[:]) > 0 && machine.IsDir(m, rawpath.Join(parent, name)) {
			newest, highest = name, version
		}
	}
	return newest
}

// archFolder names a processor as a layout does. The SDK does as since2017, and DIA as before.
func archFolder(l layout, arch toolchain.Arch) string {
	switch {
	case arch == toolchain.AArch64:
		return "arm64"
	case l == since2017:
		return "x64"
	}
	return "amd64"
}

// includes and libraries take "" for the compiler's own, and "atlmfc" for those of its class libraries.
func (v visualC) includes(part string) string {
	if v.layout == internalBuild {
		return rawpath.Join(v.dir, part, "inc")
	}
	return rawpath.Join(v.dir, part, "include")
}

func (v visualC) libraries(part string, arch toolchain.Arch) string {
	return rawpath.Join(v.dir, part, "lib", archFolder(v.layout, arch))
}

// linker is the link.exe for the processor that clang itself runs on.
func (tc *ToolChain) linker() string {
	v, host := tc.visualC, ""
	if v.layout == since2017 {
		if host = "Hostx86"; toolchain.ParseTriple(tc.Clang.Triple).Arch == toolchain.X8664 {
			host = "Hostx64"
		}
	}
	return rawpath.Join(v.dir, "bin", host, archFolder(v.layout, tc.Triple.Arch), "link.exe")
}

// usesUniversalCRT holds since 2015, when the C library moved from Visual C++ to the SDK.
func (tc *ToolChain) usesUniversalCRT() bool {
	return !tc.Exists(rawpath.Join(tc.visualC.includes(""), "stdlib.h"))
}
