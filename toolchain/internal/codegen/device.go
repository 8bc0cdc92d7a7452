package codegen

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

// This file holds what the GPUs' toolchains add to a compile in the same way.

// HideSymbols makes that the default, unless the user has chosen another.
func HideSymbols(c *toolchain.Command) {
	if !c.Args.Has(opt.FvisibilityEQ, opt.FvisibilityMsCompat) {
		c.Because(toolchain.Rule("a GPU's code objects are not linked with each other"), "-fvisibility=hidden", "-fapply-global-visibility-to-externs")
	}
}

// FindHIPLibrary looks for a device library in the folders that an option names, in own, and
// in those of a variable. It returns "" if there is none.
func FindHIPLibrary(c *toolchain.Command, name string, own ...string) string {
	dirs := append(c.InputArgs.Values(opt.RocmDeviceLibPathEQ), own...)
	if list := c.Getenv("HIP_DEVICE_LIB_PATH"); list != "" {
		for dir := range strings.SplitSeq(list, ":") {
			dirs = append(dirs, cmp.Or(dir, "."))
		}
	}
	for _, dir := range dirs {
		if path := rawpath.Join(dir, name); c.Exists(path) {
			return path
		}
	}
	return ""
}

// AddOpenMPRuntime links the device runtime into the compile. option may name the file or its
// folder, and family is how clang's message calls the GPU.
func AddOpenMPRuntime(c *toolchain.Command, name string, option opt.ID, family string) {
	if a := c.Args.Last(option); a != nil {
		path := a.Value()
		if machine.IsDir(c.Machine, path) {
			path = rawpath.Join(path, name)
		}
		if c.Exists(path) {
			c.Pass(c.ReasonFor(a), opt.MlinkBuiltinBitcode, path)
		} else {
			c.Report(msg.BitcodeMissing, path)
		}
		return
	}
	for _, dir := range openMPRuntimeDirs(c) {
		if path := rawpath.Join(dir, name); c.Exists(path) {
			c.Pass(toolchain.Probed("OpenMP's device runtime was found there"), opt.MlinkBuiltinBitcode, path)
			return
		}
	}
	c.Report(msg.NoOpenMPBitcode, name, family)
}

func openMPRuntimeDirs(c *toolchain.Command) []string {
	if !c.Has(release.OpenMPRuntimeInLib) {
		return append([]string{c.OwnLibDir()}, c.LibraryPath()...)
	}
	dirs := append(c.LibraryPath(), c.Host.Common().FilePaths...)
	if c.Has(release.OpenMPRuntimeDir) {
		own, _ := c.TargetDir("lib")
		dirs = append(dirs, own)
	}
	return dirs
}
