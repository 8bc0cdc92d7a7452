package gnu

import (
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

// folderSearch finds the folders that a GCC and the system add to a Linux toolchain.
type folderSearch struct {
	gcc     *gccInstallation // may be nil
	arch    toolchain.Arch
	sysRoot string
	usrLib  string // as the release spells it
}

type folders struct {
	root                string // of the system's headers and libraries
	programs, libraries []string
}

// Find implements machine.Search.
func (s folderSearch) Find(m machine.Machine) folders {
	f, gcc, lib := folders{root: s.sysRoot}, s.gcc, hosts[s.arch].lib()
	addLibraries := func(dirs ...string) {
		for _, dir := range dirs {
			if machine.Exists(m, dir) {
				f.libraries = append(f.libraries, dir)
			}
		}
	}
	if gcc != nil {
		if own := gcc.targetDir() + "/sysroot"; m.Clang().UsesGCCSysRoot && s.sysRoot == "" && machine.Exists(m, own) {
			f.root = own
		}
		f.programs = []string{gcc.targetDir() + "/bin"}
		if strings.Contains(gcc.libDir, "opt/rh/") {
			f.programs = append(f.programs, gcc.libDir+"/../bin")
		}
		addLibraries(gcc.dir+gcc.multilib, gcc.dir+"/.."+lib, gcc.targetDir()+"/lib/.."+lib)
		// A cross GCC outside the sysroot lies among the build machine's libraries.
		if strings.HasPrefix(gcc.libDir, f.root) {
			addLibraries(gcc.libDir + "/.." + lib)
		}
	}
	multiarch := hosts[s.arch].multiarch
	addLibraries(f.inRoot("/lib/"+multiarch), f.inRoot("/lib/.."+lib), f.inRoot("/usr/lib/"+multiarch), f.inRoot(s.usrLib))
	if gcc != nil {
		addLibraries(gcc.targetDir() + "/lib")
	}
	addLibraries(f.inRoot("/lib"), f.inRoot("/usr/lib"))
	return f
}

func (f *folders) inRoot(path string) string { return rawpath.Join(f.root, path) }

// targetDir is where a cross GCC keeps the target's programs, headers and libraries.
func (g *gccInstallation) targetDir() string { return g.libDir + "/../" + g.triple }
