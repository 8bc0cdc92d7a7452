// Package toolchain owns the ToolChain and Tool interfaces, triples, and the state
// that they share while one command line is planned. The packages below it hold the
// toolchains themselves. It must not import the driver.
package toolchain

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// Tool turns an action into jobs.
type Tool interface {
	// Name is what -ccc-print-bindings shows.
	Name() string
	ConstructJob(c *Command)
}

// ToolChain is what differs between targets. Embed Base for the defaults.
type ToolChain interface {
	Common() *Base

	Assembler() Tool
	Linker() Tool

	// TranslateArgs returns the arguments for jobs bound to an architecture.
	TranslateArgs(args *options.Args, arch string, device actions.OffloadKind) *options.Args
	// InputFile returns the name under which the toolchain's tools want a file.
	InputFile(in Input) jobs.File
	// SystemGPUs asks the machine for its GPUs.
	SystemGPUs(args *options.Args) ([]string, error)
	// Describe says what -v prints about the installations found.
	Describe()

	// These add to a cc1 command.
	AddWarningOptions(c *Command)
	AddTargetOptions(c *Command)
	AddGPUIncludes(c *Command)
	AddCXXStdlibIncludes(c *Command)
	AddSystemIncludes(c *Command)

	SupportsDebugOption(a *options.Arg) bool
	AdjustDebugInfo(kind DebugInfo, args *options.Args) DebugInfo
	// FlushesDenormals reports whether single-precision denormals become zero by default.
	FlushesDenormals(c *Command) bool
}

// Traits are a toolchain's fixed answers.
type Traits struct {
	ForcesPIC           bool
	PIE                 bool // by default
	MathErrno           bool
	Profiling           bool
	IntegratedAssembler bool // by default
	LinksBitcode        bool
	UnwindTables        bool
	CrossCompiling      bool
	MaxDWARF            int
	// DefaultDWARF is 5 if it is 0. CodeView is the debug format unless DWARF is asked for.
	DefaultDWARF int
	CodeView     bool
	// LinksAsGNU is for a Windows host that has GNU's linker in place of Microsoft's.
	LinksAsGNU bool
	// ProgramName is what a link without -o makes, if not a.out.
	ProgramName string
}

// DebugInfo is how much debug information is wanted.
type DebugInfo uint8

// The amounts, least first.
const (
	NoDebugInfo DebugInfo = iota
	DebugDirectives
	DebugLineTables
	DebugConstructor
	DebugStandalone
	DebugUnusedTypes
)

// String returns the value of cc1's -debug-info-kind.
func (d DebugInfo) String() string {
	return [...]string{"", "line-directives-only", "line-tables-only", "constructor", "standalone", "unused-types"}[d]
}

// Input is what an action hands to the next: a file, an option for the linker such
// as -lm, or nothing.
type Input struct {
	Type   actions.Type
	File   *jobs.File
	Arg    *options.Arg // the user's argument, if the input is one
	Source string       // the user's file that it goes back to
	Action *actions.Action
	// ToolChain made the input, or is the one for which the user's file is read.
	ToolChain ToolChain
}

// Path returns the path of an input that is not temporary, or "".
func (in Input) Path() string {
	if in.File == nil || in.File.IsTemp() {
		return ""
	}
	return in.File.Name
}
