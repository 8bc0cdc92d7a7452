package cache

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/jobs"
)

// traits are the ways in which a result depends on more than the contents of files.
type traits uint8

const (
	// measures: it reports times or counts of its own run.
	measures traits = 1 << iota
	// debugs: the result describes its sources, by their paths.
	debugs
	// hides: the result may hold a path, an inode or the unit's ID in a form that no search
	// finds: as a hash, cut short or compressed.
	hides
	// checksTimes: it writes or reads a precompiled header or module, which has the times of its sources.
	checksTimes
	// fixedClock: the time macros do not ask the clock.
	fixedClock
	// openMP names each target region after its file's inode; offloads: for a device too.
	openMP
	offloads
)

func (t traits) has(some traits) bool { return t&some != 0 }

// The starts of cc1's words that bear on reuse.
const (
	unitID       = "-cuid="
	archList     = "-D__CUDA_ARCH_LIST__="
	macroMap     = "-fmacro-prefix-map="
	debugMap     = "-fdebug-prefix-map="
	coverageMap  = "-fcoverage-prefix-map="
	debugFolder  = "-fdebug-compilation-dir="
	coverageDir  = "-fcoverage-compilation-dir="
	separateUnit = "-fgpu-rdc"
)

// traitsOfWords gives the traits of any word that starts with one of the texts.
var traitsOfWords = [...]struct {
	traits traits
	starts []string
}{
	{measures, []string{"-ftime-trace", "-ftime-report", "-print-stats", "-stats-file", "-time-passes", "--time-passes", "--time-trace", "-plugin-opt=-time-passes"}},
	{debugs, []string{"-debug-info-kind="}},
	{hides, []string{
		"--compress-debug-sections", "-coverage-", "-debug-info-macro", "-fcoverage-mapping", "-fembed-bitcode",
		"-fexperimental-sanitize", "-ffat-lto-objects", "-flto", "-fmemory-profile", "-fmodule", "-fms-compatibility",
		"-foffload-via-llvm", "-fpass-plugin", "-fprofile", "-fpseudo-probe", "-fsanitize", "-fsycl",
		"-funique-internal-linkage-names", "-fxray", "-gcodeview", "-load", "-split-dwarf", separateUnit,
	}},
	{checksTimes, []string{"-fmodules", "-fmodule-output"}},
	{fixedClock, []string{"-source-date-epoch"}},
	{openMP, []string{"-fopenmp"}},
	{offloads, []string{"-fopenmp-targets=", "--offload-targets=", "-fopenmp-is-"}},
}

func traitsOf(c jobs.Command) (t traits) {
	for _, word := range c.Argv {
		for i := range traitsOfWords {
			if row := &traitsOfWords[i]; startsWithOne(word, row.starts...) {
				t |= row.traits
			}
		}
	}
	// A response file may have any word. Like a precompiled header, it is an index.
	readsIndex := slices.ContainsFunc(c.Job.SideInputs, func(in jobs.SideInput) bool { return in.Kind == jobs.IndexFile || in.Kind == jobs.Folder })
	language := languageOf(c.Argv)
	if c.Job.Tool == jobs.Compiler && (readsIndex || c.Job.OutputType == jobs.TypeCompilerData || language == "pcm" || language == "ast") {
		t |= checksTimes | hides
	}
	return t
}

func startsWithOne(word string, starts ...string) bool {
	for _, start := range starts {
		if strings.HasPrefix(word, start) {
			return true
		}
	}
	return false
}

// languageOf returns what a frontend's last words say of its source: -x LANGUAGE FILE.
func languageOf(argv []string) string {
	if n := len(argv); n > 3 && argv[n-3] == "-x" {
		return argv[n-2]
	}
	return ""
}

// makesCode holds for a compile whose result is machine code or assembly, and shows what it has.
func (q *request) makesCode() bool {
	makes := q.Job.OutputType
	return q.Job.Tool == jobs.Compiler && !q.traits.has(hides) && (makes == jobs.TypeObject || makes == jobs.TypeAssembly || makes == jobs.TypePTX)
}

// ignoresUnitID holds where -cuid=, a hash of the path and all options, reaches no symbol. HIP
// always has one of that name, and CUDA those that separate units share.
func (q *request) ignoresUnitID() bool { return q.makesCode() && languageOf(q.Argv) == "cuda" }

// The variables that tools read of themselves, beside those that a job declares.
var (
	loaderVariables = []string{"LD_LIBRARY_PATH", "LD_PRELOAD", "LD_AUDIT", "LD_DEBUG", "GLIBC_TUNABLES"}
	nvidiaVariables = []string{"CAN_FINALIZE_DEBUG", "DUMP_KNOBS_TO_FILE"}
	localeVariables = []string{"LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LC_CTYPE"}
	linkerVariables = []string{"COLLECT_NO_DEMANGLE", "FORCE_LLD_DIAGNOSTICS_CRASH", "LLD_IN_TEST", "LLVM_OVERRIDE_PRODUCER"}
	searchVariables = []string{"PATH", "LIBRARY_PATH"}
)

func variablesOf(c jobs.Command) []string {
	var names []string
	switch c.Job.Tool {
	case jobs.Ptxas, jobs.FatBinary:
		names = nvidiaVariables
	case jobs.Assembler:
		names = localeVariables
	case jobs.Linker:
		if names = linkerVariables; c.Job.OutputType != jobs.TypeCodeObject {
			names = slices.Concat(names, localeVariables)
		}
	case jobs.NVLink, jobs.LinkerWrapper: // which start other tools
		names = slices.Concat(nvidiaVariables, linkerVariables, searchVariables)
	default:
	}
	if !strings.Contains(c.Argv[0], "/") {
		names = slices.Concat(names, searchVariables)
	}
	return slices.Concat(loaderVariables, names)
}
