// Package doctor says why a command line cannot be built, or was not, and how to mend it. It
// reads the plan, the files that it names and what a failed build printed, and plans again
// to verify each fix. It changes nothing: a trial build writes only to a folder of its own.
package doctor

import (
	"errors"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/machine"
)

// Command is a command line to examine.
type Command struct {
	Machine machine.Machine `json:"-"`
	// Name is a row of the table or an entry of a database, and otherwise "".
	Name string   `json:"name,omitempty"`
	Argv []string `json:"argv"`
	// Launcher is the program in front of the compiler, such as ccache.
	Launcher string `json:"launcher,omitempty"`
	// LauncherSettings and Env are what the command sets for a cache and for the compiler.
	LauncherSettings, Env []string `json:"-"`
	// Translation is where Argv comes from, if it was another compiler's, and Refusal why it could not be made.
	Translation *equivalent.Command `json:"-"`
	Refusal     error               `json:"-"`
	// Trials, if set, builds a small program with the command's flags.
	Trials *Trials `json:"-"`

	isRow bool
	// isRecorded says that a snapshot is being taken, which has no room for headers and objects.
	isRecorded bool
	// output is what a failed build of the command printed.
	output string
	parsed parsedFiles
	// captured is the snapshot behind Machine, if that was taken from a real machine.
	captured *machine.Snapshot
}

// Severity says whether a finding makes a toolchain unhealthy.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one fault. The JSON names are part of the command's contract.
type Finding struct {
	Check    Check    `json:"check"`
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Details  []string `json:"details"`
	Tried    []Place  `json:"tried"`
	Fixes    []Fix    `json:"fixes"`

	// subject tells findings of one check apart.
	subject string
	// changes lists what might help. It is called only for a finding that is shown.
	changes func() []change
	advice  []string
	// isShown says that a failed build printed its symptom, and isHeard that nothing else gave it away.
	isShown, isHeard bool
}

// Place is where something was looked for.
type Place struct {
	Path    string `json:"path"`
	Outcome string `json:"outcome"`
}

// Fact is something that was found.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Verdict is the outcome for one command.
type Verdict struct {
	Command
	Healthy bool `json:"healthy"`
	// Modelled is false if gdriver has no plan for the command, and checked only its toolchain.
	Modelled bool `json:"modelled"`
	// Built says how far a trial build came.
	Built Progress `json:"built,omitempty"`
	// Checked counts the programs and files that were looked for.
	Checked int `json:"checked"`
	// Findings are indexes into the report's.
	Findings []int `json:"findings"`
}

// Report is all that the doctor has to say.
type Report struct {
	Version  int       `json:"version"`
	Healthy  bool      `json:"healthy"`
	Commands []Verdict `json:"commands"`
	Facts    []Fact    `json:"facts"`
	Findings []Finding `json:"findings"`

	parsed parsedFiles
}

// jsonVersion changes only if a field changes its meaning or goes away.
const jsonVersion = 1

// NewReport returns a report on no command.
func NewReport() *Report {
	return &Report{Version: jsonVersion, Healthy: true, Commands: []Verdict{}, Facts: []Fact{}, Findings: []Finding{}, parsed: parsedFiles{}}
}

// Examine adds a command to the report. A fault that an earlier one has too stands once.
func (r *Report) Examine(command Command) {
	if command.Refusal != nil {
		r.addRefused(command)
		return
	} else if t := command.Translation; t != nil && command.Name == "" {
		r.Facts = append(r.Facts, Fact{t.Compiler, "examined as clang's equivalent, to which the fixes apply: " + prose.CommandLine(command.Argv)})
	}
	gaps := command.onSnapshot()
	command.parsed = r.parsed
	e, built := examine(command).withTrial()
	if len(gaps) > 0 && !command.isRow {
		e.facts = append(e.facts, gapFact(gaps))
	}
	verdict := Verdict{Command: command, Healthy: true, Modelled: !e.has(NotModelled), Built: built, Checked: len(e.checked), Findings: []int{}}
	for _, f := range e.findings {
		at := slices.IndexFunc(r.Findings, func(known Finding) bool {
			return known.Check == f.Check && known.Summary == f.Summary && known.Severity == f.Severity
		})
		if at < 0 {
			f.Details, f.Tried, f.Fixes = append([]string{}, f.Details...), append([]Place{}, f.Tried...), e.fixes(f)
			at, r.Findings = len(r.Findings), append(r.Findings, f)
		}
		verdict.Findings, verdict.Healthy = append(verdict.Findings, at), verdict.Healthy && f.Severity != Error
	}
	for _, fact := range e.facts {
		if !slices.Contains(r.Facts, fact) {
			r.Facts = append(r.Facts, fact)
		}
	}
	r.Commands, r.Healthy = append(r.Commands, verdict), r.Healthy && verdict.Healthy
}

// addRefused has a finding for each flag that stands in the way of a translation.
func (r *Report) addRefused(command Command) {
	verdict := Verdict{Command: command, Findings: []int{}}
	for summary := range strings.SplitSeq(command.Refusal.Error(), "\n") {
		at := slices.IndexFunc(r.Findings, func(known Finding) bool { return known.Summary == summary })
		if at < 0 {
			f := Finding{Check: Translation, Severity: Error, Summary: summary, Details: []string{}, Tried: []Place{}, Fixes: []Fix{}}
			at, r.Findings = len(r.Findings), append(r.Findings, f)
		}
		verdict.Findings = append(verdict.Findings, at)
	}
	r.Commands, r.Healthy = append(r.Commands, verdict), false
}

// Survey examines a typical command for each language and target, in place of the command's own.
func Survey(command Command) *Report {
	r, host := NewReport(), command.Machine.Clang().Triple
	for _, row := range [...]struct {
		name string
		argv []string
	}{
		{"C++", []string{"clang++", "a.cpp"}},
		{"CUDA", []string{"clang++", "--offload-arch=sm_80", "-c", "a.cu"}},
		{"CUDA, separate compilation", []string{"clang++", "--offload-arch=sm_80", "-fgpu-rdc", "a.cu"}},
		{"HIP", []string{"clang++", "--offload-arch=gfx90a", "a.hip"}},
		{"OpenMP on the CPU", []string{"clang", "-fopenmp", "-fopenmp-targets=" + host, "a.c"}},
		{"OpenMP on NVIDIA", []string{"clang", "-fopenmp", "--offload-arch=sm_80", "a.c"}},
		{"OpenMP on AMD", []string{"clang", "-fopenmp", "--offload-arch=gfx90a", "a.c"}},
		{"LTO, default linker", []string{"clang", "-flto", "a.c"}},
		{"LTO, lld", []string{"clang", "-flto", "-fuse-ld=lld", "a.c"}},
	} {
		command.Name, command.Argv, command.isRow = row.name, row.argv, true
		r.Examine(command)
	}
	return r
}

// WithoutClang is the report on a machine whose clang was not found or does not run.
func WithoutClang(cause error, searchPath string) *Report {
	f := Finding{
		Check: NoClang, Severity: Error, Summary: cause.Error(), Details: []string{}, Tried: []Place{},
		Fixes: []Fix{{Text: "install one of clang 18 to 23, or set GDRIVER_CLANG to its path; --machine sample shows a healthy report"}},
	}
	for dir := range strings.SplitSeq(searchPath, ":") {
		if errors.Is(cause, machine.ErrNoClang) {
			f.Tried = addPlace(f.Tried, dir, "no clang or clang-N")
		}
	}
	r := NewReport()
	r.Healthy, r.Findings = false, []Finding{f}
	return r
}
