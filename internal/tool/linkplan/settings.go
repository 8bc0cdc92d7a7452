package linkplan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/format/ldargs"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkinput"
)

// Settings is the wrapper's command line. The exported fields concern a run.
type Settings struct {
	// Dir is the folder to which the link's paths are relative.
	Dir workdir.Dir
	// Release, if set, returns the clang that links. It is not called for a link without device code.
	Release func() *release.Release
	// Reply is the text that --help or --version asks for instead of a link.
	Reply            string
	TracePath        string
	TraceGranularity time.Duration
	Jobs             int

	DryRun, Verbose, SaveTemps, PrintModule, FatbinOnly, RegistrationOnly, EmbedBitcode bool

	hostArgs                         []string
	linkerPath, hostTriple, cudaPath string
	optLevel, compressionLevel       string

	deviceLinker, deviceCompiler []string // each [TRIPLE=]VALUE
	offloadOpts, llvmOpts        []string
	ptxasArgs, shouldExtract     []string
	bitcodeLibraries, overrides  []string

	toolsVerbose, deviceDebug, compress bool
}

// Parse reads a command line and its response files.
func Parse(dir workdir.Dir, args []string) (*Settings, error) {
	args, err := linkinput.ExpandResponseFiles(dir, args)
	if err != nil {
		return nil, err
	}
	s := &Settings{Dir: dir, hostArgs: make([]string, 0, len(args)), TraceGranularity: 500 * time.Microsecond}
	if err := s.parse(args); err != nil {
		return nil, err
	}
	if s.linkerPath == "" && s.Reply == "" && !s.FatbinOnly && !s.RegistrationOnly {
		return nil, errors.New("no host linker: pass --linker-path=PATH (see --help)")
	}
	return s, nil
}

// parse gives the linker every argument that is not the wrapper's. The few names that
// both know are the linker's after "--". Without a "--", the driver may have put the
// user's -Wl,--version or -Wl,--verbose there, so the linker gets those as well.
func (s *Settings) parse(args []string) error {
	separator := slices.Index(args, "--")
	var questions []string
	for i := 0; i < len(args); i++ {
		arg, ours := args[i], separator < 0 || i < separator
		switch {
		case i == separator:
		case ours && arg == "-mllvm" && i+1 < len(args):
			i++
			s.addLLVMOption(args[i])
		case ldargs.TakesValue(arg):
			if i++; i == len(args) {
				return fmt.Errorf("%s needs a value", arg)
			}
			s.hostArgs = append(s.hostArgs, arg, args[i])
		case ours && (arg == "--help" || arg == "--version"):
			questions = append(questions, arg)
		case ours && arg == "--verbose":
			if s.Verbose, s.toolsVerbose = true, true; separator < 0 {
				s.hostArgs = append(s.hostArgs, arg)
			}
		case !ours && arg == "--save-temps" && linkinput.FlavorOf(s.Dir, s.linkerPath) == linkinput.LLD:
			s.hostArgs = append(s.hostArgs, arg)
		default:
			if err := s.set(arg); err != nil {
				return err
			}
		}
	}
	if separator < 0 && s.linkerPath != "" && len(s.hostArgs) > 0 {
		s.hostArgs = append(s.hostArgs, questions...)
	} else if len(questions) > 0 {
		s.Reply = answer(questions[0])
	}
	return nil
}

func (s *Settings) addLLVMOption(value string) {
	s.offloadOpts, s.llvmOpts = append(s.offloadOpts, value), append(s.llvmOpts, value)
}

func (s *Settings) set(arg string) error {
	name, value, joined := strings.Cut(arg, "=")
	if !strings.HasPrefix(arg, "--") {
		s.hostArgs = append(s.hostArgs, arg)
	} else if flag := s.flag(arg); flag != nil {
		*flag = true
	} else if arg == "--v" || arg == "--help-hidden" {
		s.Reply = answer(arg)
	} else if text := s.text(name); text != nil && joined {
		*text = value
	} else if list := s.list(name); list != nil && joined {
		*list = append(*list, value)
	} else {
		return s.setChecked(arg, name, value)
	}
	return nil
}

func (s *Settings) flag(name string) *bool {
	switch name {
	case "--dry-run":
		return &s.DryRun
	case "--wrapper-verbose":
		return &s.Verbose
	case "--save-temps":
		return &s.SaveTemps
	case "--print-wrapped-module":
		return &s.PrintModule
	case "--embed-bitcode":
		return &s.EmbedBitcode
	case "--device-debug":
		return &s.deviceDebug
	case "--compress":
		return &s.compress
	case "--emit-fatbin-only":
		return &s.FatbinOnly
	case "--emit-registration-only":
		return &s.RegistrationOnly
	case "--whole-program":
		return new(bool) // every device link sees the whole program
	}
	return nil
}

func (s *Settings) text(name string) *string {
	switch name {
	case "--linker-path":
		return &s.linkerPath
	case "--host-triple":
		return &s.hostTriple
	case "--cuda-path":
		return &s.cudaPath
	case "--wrapper-time-trace":
		return &s.TracePath
	case "--triple", "--arch":
		return new(string) // the images say what they are for
	}
	return nil
}

func (s *Settings) list(name string) *[]string {
	switch name {
	case "--device-linker", "--linker-arg":
		return &s.deviceLinker
	case "--device-compiler", "--compiler-arg":
		return &s.deviceCompiler
	case "--offload-opt":
		return &s.offloadOpts
	case "--ptxas-arg":
		return &s.ptxasArgs
	case "--should-extract":
		return &s.shouldExtract
	case "--bitcode-library":
		return &s.bitcodeLibraries
	case "--override-image":
		return &s.overrides
	}
	return nil
}

func (s *Settings) setChecked(arg, name, value string) error {
	number, err := strconv.Atoi(value)
	expected := ""
	switch name {
	case "--pass-remarks", "--pass-remarks-missed", "--pass-remarks-analysis":
		if s.offloadOpts = append(s.offloadOpts, arg[1:]); value == "" {
			expected = "a pattern of pass names"
		}
	case "--opt-level":
		if s.optLevel = "-" + value; !slices.Contains([]string{"O0", "O1", "O2", "O3"}, value) {
			expected = "O0, O1, O2 or O3"
		}
	case "--compression-level":
		if s.compressionLevel = value; err != nil {
			expected = "a number"
		}
	case "--wrapper-jobs":
		if s.Jobs = number; number < 1 && value != "jobserver" {
			expected = "a positive number or 'jobserver'"
		}
	case "--wrapper-time-trace-granularity":
		if s.TraceGranularity = time.Duration(number) * time.Microsecond; err != nil || number < 0 {
			expected = "a number of microseconds"
		}
	default:
		s.hostArgs = append(s.hostArgs, arg)
	}
	if expected != "" {
		return fmt.Errorf("%s: expected %s", arg, expected)
	}
	return nil
}

// valuesFor picks from [TRIPLE=]VALUE options those that apply to a target's triple.
func valuesFor(options []string, target string) []string {
	var values []string
	for _, option := range options {
		if prefix, value, found := strings.Cut(option, "="); found && prefix == target {
			option = value
		} else if found && triple.Parse(prefix).Arch != triple.UnknownArch {
			continue
		}
		if option != "" {
			values = append(values, option)
		}
	}
	return values
}
