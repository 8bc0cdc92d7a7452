package toolchain

import (
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// FilePath finds a start file or library. If it is nowhere, the bare name is returned.
func (b *Base) FilePath(name string) string {
	if b.ownDirs == nil {
		b.ownDirs = []string{b.ResourceDir, b.CompilerRTDir(), b.Dir + "/.."}
		if b.Has(release.FilesAboveResources) {
			b.ownDirs = append(b.ownDirs, b.ResourceDir+"/../..")
		}
	}
	for _, dirs := range [...][]string{b.PrefixDirs, b.ownDirs[:3], b.RuntimePaths, b.FilePaths, b.ownDirs[3:]} {
		for _, dir := range dirs {
			if rest, ok := strings.CutPrefix(dir, "="); ok {
				dir = b.SysRoot + rest
			}
			if dir == "" {
				continue
			}
			if path, _, err := machine.StatIn(b.Machine, dir, name); err == nil {
				return path
			}
		}
	}
	return name
}

// ProgramPath finds a tool. A name with the target in front wins, even if it is only
// on PATH. If the tool is nowhere, the bare name is returned.
func (b *Base) ProgramPath(name string) string {
	for _, known := range b.programs {
		if known.name == name {
			return known.path
		}
	}
	path := b.searchProgram(name)
	b.programs = append(b.programs, foundProgram{name, path})
	return path
}

type foundProgram struct{ name, path string }

func (b *Base) searchProgram(name string) string {
	for _, prefix := range b.PrefixDirs {
		path := prefix + name
		if machine.IsDir(b.Machine, prefix) {
			path = rawpath.Join(prefix, name)
		}
		if machine.CanExecute(b.Machine, path) {
			return path
		}
	}
	for _, candidate := range [...]string{b.TargetTriple + "-" + name, name} {
		for _, dir := range b.ProgramPaths {
			if path, info, err := machine.StatIn(b.Machine, dir, candidate); err == nil && info.IsRegular && info.IsExecutable {
				return path
			}
		}
		if path, ok := machine.FindProgram(b.Machine, candidate); ok {
			return path
		}
	}
	return name
}

// Program is ProgramPath as the first word of a job.
func (b *Base) Program(name string) jobs.Word {
	path := b.ProgramPath(name)
	if path == name {
		return jobs.Word{Text: path, Reason: Probed("the program was not found, so its bare name stands")}
	}
	return jobs.Word{Text: path, Reason: Probed("it is the first such program in -B, the toolchain's folders and PATH")}
}

// LinkerProgram applies --ld-path= and -fuse-ld=.
func (b *Base) LinkerProgram(standard string) jobs.Word {
	use := b.InputArgs.Last(opt.FuseLdEQ)
	flavor, reason := b.Clang.Linker, Setting("clang was built with this default linker")
	if use != nil {
		flavor, reason = use.Value(), Argument(use)
	}
	path := flavor
	switch explicit := b.InputArgs.Last(opt.LdPathEQ); {
	case explicit != nil:
		if use, reason, path = explicit, Argument(explicit), explicit.Value(); path != "" && rawpath.Dir(path) == "" {
			path = b.ProgramPath(path)
		}
	case flavor == "" || flavor == "ld":
		return b.Program(standard)
	default:
		if strings.Contains(flavor, "/") {
			b.Report(msg.FuseLdPath)
		}
		if !rawpath.IsAbs(flavor) {
			path = b.ProgramPath("ld." + flavor)
		}
	}
	if machine.CanExecute(b.Machine, path) {
		return jobs.Word{Text: path, Reason: reason}
	}
	if use != nil {
		b.Report(msg.InvalidLinker, use.String())
	}
	return b.Program(standard)
}

// CompilerRTDir returns the folder that holds compiler-rt for all processors of a system.
func (b *Base) CompilerRTDir() string { return rawpath.Join(b.ResourceDir, "lib", b.Triple.OS) }

// CompilerRT returns the path of a part of compiler-rt; ext is ".a", ".so" or ".o".
// Installations have either a folder for each triple or the processor in the name.
func (b *Base) CompilerRT(component, ext string) string {
	stem := "clang_rt." + component
	if b.Triple.IsMSVC() {
		ext = ".lib"
	} else if ext != ".o" {
		stem = "lib" + stem
	}
	perTriple := rawpath.Join(b.RuntimePaths[0], stem+ext)
	if !b.Exists(perTriple) {
		if shared := rawpath.Join(b.CompilerRTDir(), stem+"-"+b.Triple.Arch.String()+ext); b.Exists(shared) || !b.Has(release.RuntimeDirPerTriple) {
			return shared
		}
	}
	return perTriple
}

// AddRuntimeRPaths lets the program find clang's shared runtimes, if the user asked.
func (c *Command) AddRuntimeRPaths() {
	wanted := c.Args.Winner(opt.FrtlibAddRpath, opt.FnoRtlibAddRpath)
	if wanted == nil {
		return
	}
	stdlib, _ := c.TargetDir("lib")
	for _, dir := range append(c.archLibraryDirs(), stdlib) {
		if c.Exists(dir) {
			c.For(wanted, "-rpath", dir)
		}
	}
}
