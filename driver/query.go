package driver

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/toolchain"
)

// query is an option that is answered in place of a build. A nil answer is clang's to give.
type query struct {
	id     opt.ID
	answer func(p *planner, value string) string
}

// The first row that is used wins. -v has its say between the two lists.
var (
	earlyQueries = [...]query{
		{opt.Dumpmachine, (*planner).hostTriple},
		{opt.Dumpversion, func(p *planner, _ string) string { return p.Clang.Version + "\n" }},
		{opt.PrintDiagnosticCategories, nil},
		{opt.Help, nil},
		{opt.HelpHidden, nil},
		{opt.LongVersion, func(p *planner, _ string) string { return p.banner() }},
	}
	lateQueries = [...]query{
		{opt.PrintResourceDir, func(p *planner, _ string) string { return p.ResourceDir + "\n" }},
		{opt.PrintSearchDirs, (*planner).searchDirs},
		{opt.PrintStdModuleManifestPath, (*planner).moduleManifest},
		{opt.PrintRuntimeDir, (*planner).runtimeDir},
		{opt.PrintDiagnosticOptions, nil},
		{opt.PrintFileNameEQ, func(p *planner, name string) string { return p.Host.Common().FilePath(name) + "\n" }},
		{opt.PrintProgNameEQ, (*planner).programPath},
		{opt.Autocomplete, nil},
		{opt.PrintLibgccFileName, (*planner).runtimeLibrary},
		{opt.PrintMultiLib, (*planner).multilibs},
		{opt.PrintMultiDirectory, (*planner).multilibDir},
		{opt.PrintTargetTriple, (*planner).hostTriple},
		{opt.PrintEffectiveTriple, (*planner).effectiveTriple},
		{opt.PrintTargets, nil},
		{opt.PrintSupportedCpus, nil},
		{opt.PrintSupportedExtensions, nil},
		{opt.PrintEnabledExtensions, nil},
	}
)

// answerQuery reports whether the command line was a query.
func (p *planner) answerQuery() bool {
	if p.answerFirst(earlyQueries[:]) {
		return true
	}
	verbose := p.DriverArgs.Has(opt.LowerV)
	if verbose || p.DriverArgs.Has(opt.HASHHASHHASH) {
		p.Say(p.banner())
	}
	if verbose {
		p.Say(labelled("System configuration file directory", p.config.systemDir))
		p.Say(labelled("User configuration file directory", p.config.userDir))
		p.Host.Describe()
	}
	return p.answerFirst(lateQueries[:])
}

func (p *planner) answerFirst(queries []query) bool {
	for _, q := range queries {
		a := p.DriverArgs.Last(q.id)
		switch {
		case a == nil:
			continue
		case q.answer != nil:
			p.say(standardOutput, q.answer(p, a.Value()))
		case a.Is(opt.PrintSupportedCpus, opt.PrintSupportedExtensions, opt.PrintEnabledExtensions) && p.DriverArgs.Has(opt.HASHHASHHASH):
			// These are jobs, and a plan never comes from clang.
			p.NotModelled(a.String() + " with -###")
		default:
			p.out.Intent = AskClang
		}
		return true
	}
	return false
}

func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + ": " + value + "\n"
}

func (p *planner) banner() string {
	text := p.Clang.Banner + "\nTarget: " + p.hostTriple("")
	if a := p.DriverArgs.Last(opt.MthreadModel); a == nil || a.Value() == "posix" {
		text += "Thread model: posix"
	}
	text += "\nInstalledDir: " + p.Dir + "\n"
	if p.Clang.BuildConfig != "" {
		text += p.Clang.BuildConfig + "\n"
	}
	for _, path := range p.config.files {
		text += labelled("Configuration file", path)
	}
	return text
}

func (p *planner) hostTriple(string) string { return p.Host.Common().Triple.String() + "\n" }

func (p *planner) effectiveTriple(string) string {
	if host, ok := p.Host.(toolchain.Microsoft); ok {
		return host.VersionedTriple(p.DriverArgs) + "\n"
	}
	return p.hostTriple("")
}

func (p *planner) searchDirs(string) string {
	host := p.Host.Common()
	return "programs: =" + strings.Join(slices.Concat(p.PrefixDirs, host.ProgramPaths), ":") +
		"\nlibraries: =" + strings.Join(append([]string{p.ResourceDir}, host.FilePaths...), ":") + "\n"
}

func (p *planner) moduleManifest(string) string {
	host := p.Host.Common()
	library := string(host.CXXStdlib(p.DriverArgs).Library)
	for _, ext := range [...]string{".so", ".a"} {
		manifest := rawpath.Join(rawpath.Dir(host.FilePath(library+ext)), library+".modules.json")
		if p.Exists(manifest) {
			return manifest + "\n"
		}
	}
	return "<NOT PRESENT>\n"
}

func (p *planner) runtimeDir(string) string {
	host := p.Host.Common()
	switch perTriple, shared := host.RuntimePaths[0], host.CompilerRTDir(); {
	case p.Exists(perTriple), !p.Has(release.RuntimeDirMustExist) && p.Has(release.RuntimeDirPerTriple):
		return perTriple + "\n"
	case p.Exists(shared), !p.Has(release.RuntimeDirMustExist):
		return shared + "\n"
	}
	return "(runtime dir is not present)\n"
}

func (p *planner) programPath(name string) string {
	if name == "" {
		return "\n"
	}
	return p.Host.Common().ProgramPath(name) + "\n"
}

func (p *planner) runtimeLibrary(string) string {
	host := p.Host.Common()
	if host.RuntimeLib(p.DriverArgs).Library == toolchain.CompilerRT {
		return host.CompilerRT("builtins", ".a") + "\n"
	}
	return host.FilePath("libgcc.a") + "\n"
}

// multilibHost is a host whose libraries may come in several variants.
type multilibHost interface {
	Multilibs() []string
	MultilibDir() string
}

func (p *planner) multilibs(string) string {
	if host, ok := p.Host.(multilibHost); ok && len(host.Multilibs()) > 0 {
		return strings.Join(host.Multilibs(), "\n") + "\n"
	}
	return ""
}

func (p *planner) multilibDir(string) string {
	if host, ok := p.Host.(multilibHost); ok {
		return host.MultilibDir() + "\n"
	}
	return ""
}
