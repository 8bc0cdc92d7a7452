// Package hip owns AMD's side: finding ROCm, the device libraries, the toolchains for
// HIP, OpenMP and AMDGPU alone, and their links. It knows the host's toolchain only
// through the interface.
package hip

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// Installation is the HIP runtime of a ROCm installation, or the lack of one.
type Installation struct {
	*toolchain.Context
	Path    string // if not Valid, the last candidate that exists
	Valid   bool
	Version string

	major, minor int
	roots        []candidate
}

// candidate is a place for ROCm. One that the user named need not prove itself.
type candidate struct {
	path  string
	named bool
}

// Find returns the plan's installation, and looks for it on first use.
func Find(c *toolchain.Context) *Installation {
	if c.ROCm == nil {
		c.ROCm = detect(c)
	}
	return c.ROCm.(*Installation)
}

// detect mirrors RocmInstallationDetector.
func detect(c *toolchain.Context) *Installation {
	in := &Installation{Context: c, major: 3, minor: 5, Version: "3.5.0"}
	c.InputArgs.Claim(opt.RocmPathEQ, opt.PrintRocmSearchDirs, opt.RocmDeviceLibPathEQ, opt.HipstdparPathEQ, opt.HipstdparThrustPathEQ, opt.HipstdparPrimPathEQ)
	given := c.InputArgs.Last(opt.HipVersionEQ)
	if given != nil {
		in.takeVersion(given)
	}
	candidates := []candidate{{cmp.Or(c.InputArgs.Value(opt.HipPathEQ), c.Getenv("HIP_PATH")), true}}
	if candidates[0].path == "" {
		candidates = in.rootCandidates()
	}
	for _, root := range candidates {
		if !c.Exists(root.path) {
			c.Tried(toolchain.SearchHIPRuntime, root.path, ".")
			continue
		}
		in.Path = root.path
		if in.Valid = in.readVersion(given.Value() != "") || root.named; in.Valid {
			c.Tried(toolchain.SearchHIPRuntime, root.path, "")
			break
		}
		c.Tried(toolchain.SearchHIPRuntime, root.path, "share/hip/version")
	}
	return in
}

func (in *Installation) takeVersion(a *options.Arg) {
	parts := append(strings.Split(a.Value(), "."), "0", "0")
	major, ok := codegen.Unsigned(parts[0])
	if !ok {
		in.Report(msg.InvalidValue, a.String(), a.Value())
		in.major, in.minor, in.Version = math.MaxInt, 0, "4294967295.4294967295.0"
		return
	}
	in.major = major
	in.minor, _ = codegen.Unsigned(parts[1])
	in.Version = fmt.Sprintf("%d.%d.%s", in.major, in.minor, cmp.Or(parts[2], "0"))
}

// readVersion reports whether the installation has a version file that can be used.
func (in *Installation) readVersion(overridden bool) bool {
	files := []string{rawpath.Join(in.Path, "share/hip/version"), rawpath.Join(rawpath.Dir(in.Path), "share/hip/version"), rawpath.Join(in.Path, "bin/.hipVersion")}
	if in.Path == in.SysRoot+"/usr/local" {
		files = slices.Delete(files, 1, 2) // that one belongs to /usr
	}
	for _, file := range files {
		if data, err := in.Machine.ReadFile(file); err == nil && (overridden || in.parseVersion(string(data))) {
			return true
		}
	}
	return false
}

func (in *Installation) parseVersion(text string) bool {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimRight(line, " \t\r\n"), "=")
		fields[key] = value
	}
	major, majorOK := codegen.Unsigned(fields["HIP_VERSION_MAJOR"])
	minor, minorOK := codegen.Unsigned(fields["HIP_VERSION_MINOR"])
	if majorOK && minorOK {
		in.major, in.minor, in.Version = major, minor, fmt.Sprintf("%d.%d.%s", major, minor, fields["HIP_VERSION_PATCH"])
	}
	return majorOK && minorOK
}

func (in *Installation) rootCandidates() []candidate {
	if in.roots != nil {
		return in.roots
	}
	if named := cmp.Or(in.InputArgs.Value(opt.RocmPathEQ), in.Getenv("ROCM_PATH")); named != "" {
		in.roots = []candidate{{named, true}}
	} else {
		for _, path := range in.usualRoots() {
			in.roots = append(in.roots, candidate{path: path})
		}
	}
	if in.InputArgs.Has(opt.PrintRocmSearchDirs) {
		for _, root := range in.roots {
			in.Say("ROCm installation search path: " + root.path + "\n")
		}
	}
	return in.roots
}

func (in *Installation) usualRoots() []string {
	real, _ := in.Machine.RealPath(in.Executable)
	bins := slices.Compact([]string{in.Dir, rawpath.Dir(real)})
	var around, above []string
	for _, bin := range bins {
		around, above = append(around, rootAround(bin)), append(above, rawpath.Dir(bin))
	}
	roots := slices.Concat(around, slices.Compact(above), []string{in.ResourceDir, in.SysRoot + "/opt/rocm"})
	if newest := in.newestInOpt(); newest != "" {
		roots = append(roots, in.SysRoot+"/opt/"+newest)
	}
	return append(roots, in.SysRoot+"/usr/local", in.SysRoot+"/usr")
}

// rootAround undoes the layouts in which AMD ships clang: ROOT/bin, ROOT/llvm/bin,
// ROOT/lib/llvm/bin and ROOT/aomp/bin, each perhaps with a folder below bin.
func rootAround(bin string) string {
	root := rawpath.Dir(bin)
	if rawpath.Base(root) == "bin" {
		root = rawpath.Dir(root)
	}
	if name := rawpath.Base(root); name == "llvm" || strings.HasPrefix(name, "aomp") {
		if root = rawpath.Dir(root); rawpath.Base(root) == "lib" {
			root = rawpath.Dir(root)
		}
	}
	return root
}

// newestInOpt chooses among folders such as rocm-6.4.3 and rocm-6.4.3-128.
func (in *Installation) newestInOpt() (newest string) {
	var highest []int
	names, _ := in.Machine.ReadDir(in.SysRoot + "/opt")
	for _, name := range names {
		text, ok := strings.CutPrefix(name, "rocm-")
		if !ok {
			continue
		}
		var version []int
		for part := range strings.SplitSeq(strings.ReplaceAll(text, "-", "."), ".") {
			n, _ := codegen.Unsigned(part)
			version = append(version, n)
		}
		if newest == "" || slices.Compare(highest, version) < 0 {
			newest, highest = name, version
		}
	}
	return newest
}

// Describe returns the line that -v prints, from which CMake takes ROCm's root.
func (in *Installation) Describe() string {
	if !in.Valid {
		return ""
	}
	return "Found HIP installation: " + in.Path + ", version " + in.Version + "\n"
}

// AddRuntime links the HIP runtime into a host program.
func (in *Installation) AddRuntime(c *toolchain.Command) {
	dir, reason := in.RuntimeDir()
	if c.Has(release.HIPRuntimeByPath) {
		addRunPath(c, dir)
		c.Because(reason, rawpath.Join(dir, "libamdhip64.so"), "-L"+dir)
		return
	}
	c.Because(reason, "-L"+dir)
	addRunPath(c, dir)
	c.Because(toolchain.Rule("HIP programs need the runtime to launch kernels"), "-lamdhip64")
}

func addRunPath(c *toolchain.Command, dir string) {
	if a := c.Args.Winner(opt.FrtlibAddRpath, opt.FnoRtlibAddRpath); a != nil {
		if clean := path.Clean(dir); dir != "" && clean != dir && c.Has(release.CleanHIPRunPath) {
			dir = clean
		}
		c.For(a, "-rpath", dir)
	}
}

func (in *Installation) subdir(name string) string {
	if in.Path == "" {
		return ""
	}
	return rawpath.Join(in.Path, name)
}

// RuntimeDir returns the folder of the HIP runtime's library, and why it is that.
func (in *Installation) RuntimeDir() (string, jobs.Reason) {
	if !in.Valid {
		return in.subdir("lib"), toolchain.Probed("no HIP runtime was found, and this was the last place tried")
	}
	return in.subdir("lib"), toolchain.Probed("the HIP runtime was found there")
}
