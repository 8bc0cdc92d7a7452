// Package cuda owns NVIDIA's side: finding the toolkit, the ToolChain, and its tools
// Assembler (ptxas), FatBinary and Linker (nvlink). It knows the host's toolchain only
// through the interface.
package cuda

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

// Installation is a CUDA toolkit, or the lack of one.
type Installation struct {
	Path    string
	Version Version // 0 if no candidate got as far as having one
	Valid   bool

	// libDevices are the names of the files in nvvm/libdevice.
	libDevices []string
	// versionReason is for words that depend on the version.
	versionReason jobs.Reason
	support       support
}

// Find returns the plan's installation, and looks for it on first use.
func Find(c *toolchain.Context) *Installation {
	if c.CUDA == nil {
		c.CUDA = detect(c)
	}
	return c.CUDA.(*Installation)
}

// detect mirrors CudaInstallationDetector. Clang ignores CUDA_PATH and CUDA_HOME.
func detect(c *toolchain.Context) *Installation {
	in := &Installation{versionReason: toolchain.Probed("no CUDA installation was found"), support: supportOf(c.Release)}
	needsLibDevice := c.InputArgs.Enabled(opt.Offloadlib, opt.NoOffloadlib, true)
	if a := c.InputArgs.Last(opt.CudaPathEQ); a != nil {
		in.try(c, a.Value(), needsLibDevice, needsLibDevice)
		return in
	}
	// Debian's /usr/bin/ptxas must not make /usr an installation, so this one is checked strictly.
	if root := rootOfPtxas(c); root != "" && in.try(c, root, true, needsLibDevice) {
		return in
	}
	candidates := []string{"/usr/local/cuda", "/usr/local/cuda-8.0", "/usr/local/cuda-7.5", "/usr/local/cuda-7.0"}
	if isForWindows(c) {
		const onWindows = "/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v"
		candidates = []string{onWindows + "8.0", onWindows + "7.5", onWindows + "7.0"}
	} else if family := c.Distro().Family; family == toolchain.Debian || family == toolchain.Ubuntu {
		candidates = append(candidates, "/usr/lib/cuda")
	}
	for _, path := range candidates {
		if in.try(c, c.SysRoot+path, needsLibDevice, needsLibDevice) {
			break
		}
	}
	return in
}

func isForWindows(c *toolchain.Context) bool {
	return toolchain.ParseTriple(c.TargetTriple).Normalize().IsMSVC()
}

func rootOfPtxas(c *toolchain.Context) string {
	if isForWindows(c) || c.InputArgs.Has(opt.CudaPathIgnoreEnv) {
		return ""
	}
	ptxas, ok := machine.FindProgram(c.Machine, "ptxas")
	if !ok {
		return ""
	}
	real, _ := c.Machine.RealPath(ptxas)
	if bin := rawpath.Dir(real); rawpath.Base(bin) == "bin" {
		return rawpath.Dir(bin)
	}
	return ""
}

func (in *Installation) try(c *toolchain.Context, path string, needsFolder, needsFile bool) bool {
	found := machine.Recall(c.Machine, toolkitSearch{path, needsFolder, in.support})
	if found.lacks != "" {
		in.Path = path // the version of an earlier candidate stays, as in clang
		return c.Tried(toolchain.SearchCUDA, path, found.lacks)
	}
	*in = found.Installation
	if in.Valid = in.Valid || !needsFile; !in.Valid {
		return c.Tried(toolchain.SearchCUDA, path, "nvvm/libdevice/"+modernLibDevice)
	}
	return c.Tried(toolchain.SearchCUDA, path, "")
}

// toolkitSearch looks at one place.
type toolkitSearch struct {
	path        string
	needsFolder bool // nvvm/libdevice
	support     support
}

// toolkit is an installation, valid if it has a libdevice, or else the part that the place lacks.
type toolkit struct {
	Installation
	lacks string
}

// Find implements machine.Search.
func (s toolkitSearch) Find(m machine.Machine) toolkit {
	in := Installation{Path: s.path, support: s.support}
	switch {
	case !machine.Exists(m, s.path):
		return toolkit{lacks: "."}
	case !machine.Exists(m, s.path+"/include"):
		return toolkit{lacks: "include"}
	case !machine.Exists(m, in.binDir()):
		return toolkit{lacks: "bin"}
	case s.needsFolder && !machine.Exists(m, in.libDeviceDir()):
		return toolkit{lacks: "nvvm/libdevice"}
	}
	in.libDevices, _ = m.ReadDir(in.libDeviceDir())
	header := s.path + "/include/cuda.h"
	switch in.Version = readVersion(m, header); {
	case in.Version > s.support.partial:
		in.Version, in.versionReason = tooNew, toolchain.Probed(header+" names a CUDA newer than clang knows")
	case in.Version != 0:
		in.versionReason = toolchain.Probed(header + " says CUDA " + in.Version.String())
	case slices.Contains(in.libDevices, modernLibDevice):
		in.Version, in.versionReason = tooNew, toolchain.Probed(header+" gives no version, so the newest is assumed")
	default:
		in.Version, in.versionReason = releases[0].version, toolchain.Probed(header+" gives no version, so the oldest is assumed")
	}
	in.Valid = slices.ContainsFunc(in.libDevices, func(name string) bool { return in.isLibDevice(name, "") })
	return toolkit{Installation: in}
}

// readVersion tries the start of the header first: the whole is a megabyte.
func readVersion(m machine.Machine, header string) Version {
	const start = 16 << 10
	if head := machine.Head(m, header, start); head != "" {
		if version := parseHeader(head[:strings.LastIndexByte(head, '\n')+1]); version != 0 {
			return version
		}
	}
	data, _ := m.ReadFile(header)
	return parseHeader(string(data))
}

// nearestKnown is the version that clang takes the toolkit for.
func (in *Installation) nearestKnown() Version { return min(in.Version, in.support.partial) }

func (in *Installation) binDir() string       { return in.Path + "/bin" }
func (in *Installation) libDeviceDir() string { return in.Path + libDeviceFolder }

const (
	libDeviceFolder = "/nvvm/libdevice"
	modernLibDevice = "libdevice.10.bc"
)

// isLibDevice reports whether a file serves a virtual architecture, or any if that is
// empty. Before CUDA 9 there was one file for each.
func (in *Installation) isLibDevice(name, virtual string) bool {
	if in.Version >= 90 {
		return name == modernLibDevice
	}
	return strings.HasPrefix(name, "libdevice."+virtual) && strings.HasSuffix(name, ".bc")
}

// libDevice returns the maths library for an architecture, or "".
func (in *Installation) libDevice(known gpu.Table, arch string) string {
	virtual := ""
	switch arch {
	case "sm_20", "sm_21", "sm_32":
		virtual = "compute_20."
	case "sm_30", "sm_60", "sm_61", "sm_62":
		virtual = "compute_30."
	case "sm_35", "sm_37":
		virtual = "compute_35."
	case "sm_50", "sm_52", "sm_53":
		if virtual = "compute_50."; in.Version < 80 {
			virtual = "compute_30."
		}
	}
	p := known.Find(arch)
	if p == nil || p.Vendor != gpu.NVIDIA || in.Version < 90 && virtual == "" || in.Version >= 90 && p.Capability() < 30 {
		return ""
	}
	for _, name := range in.libDevices {
		if in.isLibDevice(name, virtual) {
			return in.Path + libDeviceFolder + "/" + name
		}
	}
	return ""
}

// Describe returns the line that -v prints.
func (in *Installation) Describe() string {
	if !in.Valid {
		return ""
	}
	return "Found CUDA installation: " + in.Path + ", version " + in.Version.String() + "\n"
}

// WarnIfUnsupported reports a toolkit that is newer than clang.
func (in *Installation) WarnIfUnsupported(log *diag.Log) {
	switch {
	case !in.Valid:
	case in.Version > in.support.partial:
		log.Report(msg.NewCUDA, "", in.support.partial.String())
	case in.Version > in.support.full:
		log.Report(msg.PartialCUDA, in.Version.String())
	}
}

// AddIncludes gives a compile clang's wrappers around the toolkit's headers.
func (in *Installation) AddIncludes(c *toolchain.Command) {
	reason := toolchain.Rule("clang wraps the toolkit's headers, which are written for nvcc")
	if !c.Args.Has(opt.Nobuiltininc) {
		c.Because(reason, "-internal-isystem", rawpath.Join(c.ResourceDir, "include/cuda_wrappers"))
	}
	switch {
	case !c.Args.Enabled(opt.OffloadInc, opt.NoOffloadInc, true):
	case !in.Valid:
		c.Report(msg.NoCUDA)
	default:
		c.Pass(reason, opt.Include, "__clang_cuda_runtime_wrapper.h")
	}
}
