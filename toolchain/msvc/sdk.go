package msvc

import (
	"cmp"
	"strconv"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// sdk is a Windows SDK. Its version is "" and its major 0 if neither an option nor a folder gives them.
type sdk struct {
	dir, version string
	major        int
	cause        *options.Arg
}

func findSDK(c *toolchain.Context) *sdk {
	args := c.InputArgs
	root, dir := args.Last(opt.SLASHWinsysroot), args.Last(opt.SLASHWinsdkdir)
	asked, _ := codegen.Version(args.Value(opt.SLASHWinsdkversion))
	if root == nil && dir == nil {
		return nil
	}
	s := &sdk{dir: dir.Value(), version: codegen.FormatVersion(asked), cause: cmp.Or(root, dir)}
	if s.version != "" {
		s.major = asked[0]
	}
	if kits := rawpath.Join(root.Value(), "Windows Kits"); root != nil && s.version != "" {
		s.dir = rawpath.Join(kits, strconv.Itoa(s.major))
	} else if root != nil {
		s.dir = rawpath.Join(kits, newestIn(c.Machine, kits))
	}
	if s.version == "" {
		if s.version = newestIn(c.Machine, rawpath.Join(s.dir, "Include")); s.version != "" {
			s.major = 10
		}
	}
	return s
}

// includes returns the folders of Windows's own headers. Version 8 divided them.
func (s *sdk) includes() (dirs []string) {
	const firstWithCppWinRT = 17134
	if s.major < 8 {
		return []string{rawpath.Join(s.dir, "Include")}
	}
	parts := []string{"shared", "um", "winrt"}
	if version, _ := codegen.Version(s.version); s.major >= 10 && len(version) > 2 && version[2] >= firstWithCppWinRT {
		parts = append(parts, "cppwinrt")
	}
	for _, part := range parts {
		dirs = append(dirs, s.include(part))
	}
	return dirs
}

func (s *sdk) include(part string) string { return rawpath.Join(s.dir, "Include", s.version, part) }

func (s *sdk) library(part string, arch toolchain.Arch) string {
	return rawpath.Join(s.dir, "Lib", s.version, part, archFolder(since2017, arch))
}

// libraries returns the folder of Windows's own, or "" if the SDK is too old for the processor.
func (s *sdk) libraries(arch toolchain.Arch) string {
	switch {
	case s.major >= 8:
		return s.library("um", arch)
	case arch == toolchain.X8664:
		return rawpath.Join(s.dir, "Lib", "x64")
	}
	return ""
}

// diaDir returns the folder of the SDK for reading debug information, and the option that names it, or nil.
func diaDir(args *options.Args) (string, *options.Arg) {
	root := args.Last(opt.SLASHWinsysroot)
	return rawpath.Join(root.Value(), "DIA SDK"), root
}
