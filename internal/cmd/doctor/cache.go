package doctor

import (
	"cmp"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// cache returns the compiler cache that the command goes through, and how that is known.
func (e *exam) cache() (program string, place Place, isUsed bool) {
	if launcher := e.command.Launcher; launcher != "" {
		return path.Base(launcher), Place{launcher, "it starts the command"}, true
	}
	if compiler, ok := machine.FindProgram(e.m, e.Argv[0]); ok {
		if real, _ := e.m.RealPath(compiler); path.Base(real) == "ccache" {
			return "ccache", Place{compiler, "it is a link to " + real}, true
		}
	}
	if found, ok := machine.FindProgram(e.m, "ccache"); ok && e.command.isRow {
		return "ccache", Place{found, "it is installed"}, false
	}
	return "", Place{}, false
}

// ccacheSettings has those that decide what ccache notices, by their names in ccache.conf.
type ccacheSettings struct {
	values map[string]string
	// isFixed holds for those that the environment sets, which a change to the file does not override.
	isFixed map[string]bool
}

// askCcache gives its defaults if it cannot be asked, as on a snapshot.
func (e *exam) askCcache(program string) ccacheSettings {
	s := ccacheSettings{map[string]string{"direct_mode": "true", "compiler_check": "mtime"}, map[string]bool{}}
	argv, given := []string{"env"}, map[string]string{}
	for _, setting := range e.command.LauncherSettings {
		if key, value, _ := strings.Cut(setting, "="); strings.HasPrefix(key, "CCACHE_") {
			argv = append(argv, setting)
		} else {
			given[key] = value
		}
	}
	if !e.m.AssumesInputs() && !e.command.isRecorded {
		argv[0], _ = machine.FindProgram(e.m, "env")
		out, _ := e.m.Run(append(argv, program, "--show-config"))
		for line := range strings.Lines(string(out)) {
			origin, setting, _ := strings.Cut(line, ") ")
			key, value, _ := strings.Cut(setting, " =")
			s.values[key], s.isFixed[key] = strings.TrimSpace(value), origin == "(environment"
		}
	}
	maps.Copy(s.values, given)
	return s
}

// configuring returns the change that makes some settings, given as key=value, and adds flags.
func (s ccacheSettings) configuring(program string, settings []string, flags ...string) (list []change) {
	c := change{add: flags}
	var commands []string
	for _, setting := range settings {
		if key, value, _ := strings.Cut(setting, "="); s.values[key] != value && s.isFixed[key] {
			return nil
		} else if s.values[key] != value {
			c.settings, commands = append(c.settings, setting), append(commands, prose.CommandLine([]string{program, "--set-config", setting}))
		}
	}
	c.shell = strings.Join(commands, " && ")
	return []change{c}
}

// isGdriver reports whether the compiler that a cache starts is gdriver.
func (e *exam) isGdriver() bool {
	candidates := []string{e.Argv[0]}
	for _, dir := range e.pathDirs() {
		if !strings.Contains(e.Argv[0], "/") || e.command.Launcher == "" {
			candidates = append(candidates, dir+"/"+path.Base(e.Argv[0]))
		}
	}
	for _, name := range candidates {
		if real, _ := e.m.RealPath(name); strings.Contains(name, "/") && machine.CanExecute(e.m, name) && path.Base(real) != "ccache" {
			self, _ := os.Executable()
			return real == self || path.Base(real) == "gdriver"
		}
	}
	return path.Base(e.Argv[0]) == "gdriver"
}

func (e *exam) checkCache() {
	program, place, isUsed := e.cache()
	if program != "ccache" && program != "sccache" || e.step(compiles) == nil || machine.Getenv(e.m, "CCACHE_DISABLE") != "" {
		return
	}
	var settings ccacheSettings
	if program == "ccache" {
		settings = e.askCcache(cmp.Or(e.command.Launcher, program))
	}
	if settings.values["disable"] == "true" {
		return
	}
	e.checkStaleKernels(program, place, isUsed, settings)
	if check := settings.values["compiler_check"]; isUsed && e.isGdriver() && slices.Contains([]string{"mtime", "content", "none"}, check) {
		e.report(Finding{
			Check: Cache, Severity: Warning, subject: "compiler", Summary: "ccache cannot tell which clang gdriver uses, as its compiler_check is " + check,
			Details: []string{"It knows the compiler by gdriver's file. After " + variable.Clang.Name() + " changes, or clang is upgraded, the old clang's objects come back."},
			Tried:   []Place{place}, advice: []string{"set CCACHE_COMPILERCHECK='%compiler% -v'"},
			changes: func() []change { return settings.configuring(program, []string{"compiler_check=%compiler% -v"}) },
		})
	}
}

// checkStaleKernels follows the two ways in which a cache learns what a source includes:
// from the text of -E, or in ccache's depend mode from the dependency file.
func (e *exam) checkStaleKernels(program string, place Place, isUsed bool, settings ccacheSettings) {
	compile := e.step(func(s *pipeline.Step) bool { return s.OnDevice() && isGPULanguage(s) })
	if compile == nil {
		return
	}
	hasDepFile := e.argument(opt.MD, opt.MMD) != nil
	cause := hiddenPasses(driver.Plan(pipeline.AssumingInputs(e.m), append(slices.Clone(e.Argv), "-E", "-o", "-")).Plan)
	switch isDependMode := hasDepFile && settings.values["depend_mode"] == "true" && settings.values["direct_mode"] == "true"; {
	case isDependMode && (e.isGdriver() || !isUsed), !isDependMode && cause == "":
		return
	case isDependMode:
		cause = "In depend mode ccache knows a source by its dependency file, in which clang lists only the host's headers"
	default:
		cause = "A cache knows a source by the text of -E, and " + cause
	}
	f := Finding{
		Check: Cache, Severity: Warning, Summary: program + " can return stale GPU code", Tried: []Place{place},
		Details: []string{cause + ". After an edit to a header that only device code includes, the old object comes back."},
		advice: []string{
			"put gdriver in the place of " + program + ", with GDRIVER_CACHE=1: its cache knows each pass",
			"compile through gdriver with -MD and ccache's depend_mode: its dependency file has every pass's headers",
			"do not compile these files through " + program + "; with CMake, unset CMAKE_CUDA_COMPILER_LAUNCHER or CMAKE_HIP_COMPILER_LAUNCHER",
		},
		changes: func() (list []change) {
			if safe := []string{"depend_mode=true", "direct_mode=true"}; program == "ccache" && isUsed && hasDepFile {
				list = settings.configuring(program, safe)
			} else if program == "ccache" && isUsed {
				list = settings.configuring(program, safe, "-MD")
			}
			// The old driver cannot link CUDA's device code.
			if !compile.OnNVIDIA() || !compile.Has("-fgpu-rdc") {
				list = append(list, change{remove: e.argument(opt.OffloadNewDriver), add: []string{"--no-offload-new-driver"}, aside: "its -E prints every pass"})
			}
			if a := e.argument(opt.OffloadCompress); a != nil {
				list = append(list, change{remove: a, loses: "the device code is not compressed"})
			}
			return list
		},
	}
	if isUsed && program == "ccache" {
		f.Severity = Error
	}
	if program != "ccache" {
		f.advice = slices.Delete(f.advice, 1, 2)
	}
	e.report(f)
}

// hiddenPasses says why the output of a plan for -E lacks the devices' text, or is "".
func hiddenPasses(plan *jobs.Plan) string {
	for i, needs := range plan.Dependencies() {
		job := &plan.Jobs[i]
		switch {
		case job.Tool == jobs.Bundler && slices.ContainsFunc(job.Args, func(w jobs.Word) bool { return w.Text == "-compress" }):
			return "here that text is compressed"
		case job.Tool == jobs.Compiler && slices.ContainsFunc(needs, func(n int) bool {
			return plan.Jobs[n].Side == jobs.Device && len(plan.Jobs[n].Outputs) > 0 && plan.Jobs[n].Outputs[0].IsTemp()
		}):
			return "clang prints only the host's pass"
		}
	}
	return ""
}
