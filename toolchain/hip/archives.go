package hip

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// This file finds device code in the static libraries of an old-driver link.

// hostOnlyLibraries are never searched for device code.
const hostOnlyLibraries = " omp cudart m gcc gcc_s pthread hip_hcc "

func addInputsAndArchives(c *toolchain.Command) {
	for _, in := range c.Inputs {
		c.ReadInput(in)
	}
	dirs := slices.Concat(c.LibraryPath(), c.Args.Values(opt.L), []string{c.OwnLibDir()})
	id := c.Args.Value(opt.McpuEQ)
	if family(c) != "amdgcn" {
		id = gpu.Generic
	}
	for _, lib := range librariesOf(c) {
		if path := findBitcodeLibrary(c, dirs, lib.name, id); path != "" {
			c.For(lib.arg, path)
		} else if path := findArchive(c, dirs, lib.name); path != "" {
			unbundleArchive(c, lib, path, id)
		}
	}
}

// staticLibrary is "-lNAME", or an input that may be an archive.
type staticLibrary struct {
	name string
	arg  *options.Arg
}

// librariesOf goes over the inputs once for each architecture, not once for each source's link.
func librariesOf(c *toolchain.Command) []staticLibrary {
	tc, isHIP := c.ToolChain.(*ToolChain)
	if !isHIP {
		return staticLibraries(c.Args)
	}
	list, known := tc.staticLibraries[c.Args]
	if !known {
		list = staticLibraries(c.Args)
		tc.staticLibraries[c.Args] = list
	}
	return list
}

func staticLibraries(args *options.Args) []staticLibrary {
	var list []staticLibrary
	seen := map[string]bool{}
	add := func(name string, a *options.Arg) {
		if !seen[name] {
			list, seen[name] = append(list, staticLibrary{name, a}), true
		}
	}
	for _, a := range args.Take(opt.LowerL) {
		if !strings.Contains(hostOnlyLibraries, " "+a.Value()+" ") {
			add("-l"+a.Value(), a)
		}
	}
	for _, a := range args.All() {
		if a.ID != opt.INPUT {
			continue
		}
		a.Claim()
		if ext := strings.TrimPrefix(rawpath.Ext(a.Value()), "."); ext == "lib" || actions.TypeForExtension(ext) == actions.Invalid {
			add(a.Value(), a)
		}
	}
	// Clang's set keeps the order of insertion only while it is small.
	const smallSet = 16
	if len(list) > smallSet {
		slices.SortFunc(list, func(a, b staticLibrary) int { return strings.Compare(a.name, b.name) })
	}
	return list
}

func firstExisting(c *toolchain.Command, dirs []string, names ...string) string {
	for _, dir := range dirs {
		for _, name := range names {
			for _, path := range [...]string{dir + "/libdevice/" + name, dir + "/" + name} {
				if c.Exists(path) {
					return path
				}
			}
		}
	}
	return ""
}

// findBitcodeLibrary looks for a library made for the device alone. Clang leaves the
// "-l" in the name that it looks for.
func findBitcodeLibrary(c *toolchain.Command, dirs []string, name, id string) string {
	var names []string
	for _, form := range [...][2]string{{"libbc-", ".a"}, {"lib", ".bc"}} {
		for _, suffix := range [...]string{"-" + family(c) + "-" + id, "-" + family(c), ""} {
			names = append(names, form[0]+name+suffix+form[1])
		}
	}
	return firstExisting(c, dirs, names...)
}

func findArchive(c *toolchain.Command, dirs []string, path string) string {
	if name, ok := strings.CutPrefix(path, "-l:"); ok {
		path = firstExisting(c, dirs, name)
	} else if name, ok := strings.CutPrefix(path, "-l"); ok && c.Host.Common().Triple.IsMSVC() {
		path = firstExisting(c, dirs, name+".lib")
	} else if ok {
		path = firstExisting(c, dirs, "lib"+name+".a")
	}
	if path == "" {
		return ""
	}
	if magic := machine.Head(c.Machine, path, 8); magic == "!<arch>\n" || magic == "!<thin>\n" {
		return path
	}
	if c.Machine.AssumesInputs() && !c.Exists(path) && slices.Contains([]string{".a", ".lib"}, rawpath.Ext(path)) {
		return path
	}
	return ""
}

func unbundleArchive(c *toolchain.Command, lib staticLibrary, path, id string) {
	stem := "libbc-" + rawpath.Base(strings.TrimPrefix(lib.name, "-l")) + "-" + family(c) + "-" + id
	extracted := c.Temp(stem, ".a")
	job := c.Fork()
	job.Rule("the archive's members may be bundles with code for this architecture")
	job.Add("-unbundle", "-type=a")
	job.Read("-input=", jobs.File{Name: path}, "")
	job.Job.Args[len(job.Job.Args)-1].Reason = c.ReasonFor(lib.arg)
	triple := c.BundledTriple()
	if c.FiledTriple() != c.Triple {
		triple = c.FiledTriple().FourParts()
	}
	job.Add("-targets=hip-" + triple + "-" + id)
	job.Write("-output=", extracted)
	job.Add("-allow-missing-bundles", "-hip-openmp-compatible")
	job.Job.OutputType = jobs.TypeStaticLibrary
	job.Finish(jobs.Bundler, linkerName, c.Program("clang-offload-bundler"), jobs.AtFile)
	c.Read("", extracted, "")
}

// family is the processor in the names of device libraries. AMD's SPIR-V counts as AMDGCN.
func family(c *toolchain.Command) string {
	if c.Target.SPIRV && !c.Target.AMDSPIRV {
		return c.Triple.ArchName
	}
	return "amdgcn"
}
