package toolchain

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// Mode is the personality that the program's name or --driver-mode= gives the driver.
type Mode uint8

// The modes.
const (
	ModeGCC Mode = iota
	ModeGXX
	ModeCPP
)

// LTO is a kind of link-time optimisation.
type LTO uint8

// The kinds.
const (
	NoLTO LTO = iota
	FullLTO
	ThinLTO
)

// String returns the value of -flto=.
func (l LTO) String() string { return [...]string{"none", "full", "thin"}[l] }

// Context is what the driver has settled before any job is built, and the plan so far.
type Context struct {
	*diag.Log
	Machine machine.Machine
	Clang   *machine.Clang
	Release *release.Release

	// InputArgs are the arguments as given, DriverArgs after the driver's rewriting.
	InputArgs, DriverArgs *options.Args

	Mode Mode
	// Executable is clang, Dir its folder or that of -ccc-install-dir.
	Executable, Dir, ResourceDir string
	SysRoot, DyldPrefix          string
	// TargetTriple is spelled as the user did: prefixed tools are named after it.
	TargetTriple string
	PrefixDirs   []string // -B and COMPILER_PATH

	SaveTemps       bool
	LTO, OffloadLTO LTO
	DeviceOnly      bool
	Colors          bool

	Host    ToolChain
	Devices []ToolChain
	Offload actions.OffloadKind
	// Archs lists a device's architectures. It reports mistakes on every call, as clang does.
	Archs func(ToolChain) []string
	// Graph holds the actions whose outputs the user asked for.
	Graph []*actions.Action
	// Say adds text to what the driver prints on standard error.
	Say func(text string)

	Plan jobs.Plan
	// Database is what -MJ writes.
	Database []jobs.Word
	// ObjectNames are the paths by which the debug information of each source's jobs names its object.
	ObjectNames map[*actions.Action][]*jobs.Path
	// Candidates are the places tried for installations, in order.
	Candidates []Candidate

	// CUDA and ROCm are looked for when they are first needed.
	CUDA, ROCm Installation

	temps        int
	distro       *Distro
	translated   []translation
	lastXarch    *options.Args
	innerOptions map[*options.Arg]*options.Arg
}

// Installation is a GPU vendor's toolkit, which every toolchain of the plan shares.
type Installation interface {
	// Describe returns what -v says of it.
	Describe() string
	AddIncludes(c *Command)
}

// Has reports whether the release that is modelled has the change.
func (c *Context) Has(change *release.Change) bool { return c.Release.Has(change) }

// UsesNewDriver reports whether the arguments choose the new offload driver, or else the
// release does for the plan's programming model.
func (c *Context) UsesNewDriver(args *options.Args) bool {
	return args.Enabled(opt.OffloadNewDriver, opt.NoOffloadNewDriver, actions.NewDriverIsDefault(c.Release, c.Offload))
}

// Exists reports whether the machine has a file or folder.
func (c *Context) Exists(path string) bool { return machine.Exists(c.Machine, path) }

// Getenv returns a variable's value, or "".
func (c *Context) Getenv(name string) string { return machine.Getenv(c.Machine, name) }

// RejectValue reports that the option does not take its value.
func (c *Context) RejectValue(a *options.Arg) { c.Report(msg.UnsupportedValue, a.Spelling, a.Value()) }

// Temp returns a new temporary file; ext includes the dot.
func (c *Context) Temp(stem, ext string) jobs.File {
	c.temps++
	return jobs.File{Name: stem, Ext: ext, Temp: c.temps}
}

// Argument is the reason for a word that a user's argument caused.
func Argument(a *options.Arg) jobs.Reason { return jobs.Reason{Cause: jobs.Argument, Arg: a} }

// Rule is the reason for a default. Like the details below, it follows "because".
func Rule(detail string) jobs.Reason { return jobs.Reason{Cause: jobs.Default, Detail: detail} }

// Probed is the reason for a word that depends on the machine's files.
func Probed(detail string) jobs.Reason { return jobs.Reason{Cause: jobs.Probed, Detail: detail} }

// Setting is the reason for a word that depends on how clang was built.
func Setting(detail string) jobs.Reason { return jobs.Reason{Cause: jobs.Setting, Detail: detail} }

// Variable is the reason for a word that comes from the environment.
func Variable(name string) jobs.Reason { return jobs.Reason{Cause: jobs.Variable, Detail: name} }

// Pipeline is the reason for a word that follows from the action graph.
func Pipeline(detail string) jobs.Reason { return jobs.Reason{Cause: jobs.Pipeline, Detail: detail} }

// TempDir returns the folder in which clang would make temporary files.
func (c *Context) TempDir() string {
	for _, name := range [...]string{"TMPDIR", "TMP", "TEMP", "TEMPDIR"} {
		if dir, ok := c.Machine.LookupEnv(name); ok {
			return dir
		}
	}
	return "/tmp"
}
