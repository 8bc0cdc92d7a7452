package doctor

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
)

func (e *exam) checkPrograms() {
	for _, s := range e.Steps {
		if s.Job == nil {
			continue
		}
		program := s.Words[0].Text
		e.checked[program] = true
		if found, _ := machine.FindProgram(e.m, program); machine.CanExecute(e.m, found) || e.isUnknown(program) {
			continue
		}
		name := path.Base(program)
		tried := e.probedFor(name)
		if machine.Exists(e.m, program) {
			tried = []Place{{program, "not executable"}}
		} else if len(tried) == 0 {
			tried = []Place{{program, notThere}}
		}
		if !s.Is(jobs.Ptxas, jobs.FatBinary) || s.Is(jobs.Ptxas) && e.argument(opt.PtxasPathEQ) != nil {
			e.reportProgram(s, name, tried)
		} else if !e.lacksToolkit() {
			e.reportCUDATool(name, s, tried)
		}
	}
}

func (e *exam) reportProgram(s *pipeline.Step, name string, tried []Place) {
	debian := "binutils"
	switch {
	case name == "llvm-spirv":
		debian = e.llvmPackage("llvm-spirv-%")
	case name == "spirv-link":
		debian = "spirv-tools"
	case s.Tool == "lld" || name == "lld-link":
		debian = e.llvmPackage("lld-%")
	case strings.HasPrefix(name, "clang"):
		debian = e.llvmPackage("clang-tools-%")
	case strings.HasPrefix(name, "llvm"):
		debian = e.llvmPackage("llvm-%")
	}
	f := Finding{
		Check: Program, Severity: Error, subject: name, Summary: "the program " + name + " was not found", Tried: tried,
		Details: []string{"It is needed for " + s.Title() + "."}, advice: []string{"install it (on Debian, " + debian + ")"},
	}
	switch {
	case s.Is(jobs.Ptxas):
		f.advice, f.changes = nil, func() []change {
			return []change{{remove: e.argument(opt.PtxasPathEQ), loses: "the toolkit's own ptxas is used"}}
		}
	case name == "llvm-spirv":
		f.Summary, f.changes = "llvm-spirv, the translator from bitcode to SPIR-V, was not found", e.withoutTranslator
	case name == "link.exe":
		f.advice, f.changes = nil, adding("-fuse-ld=lld")
	case s.Is(jobs.LinkerWrapper, jobs.Packager, jobs.Bundler) && name != "spirv-link":
		f.Check, f.Severity, f.Summary = BuiltIn, Warning, "gdriver has "+name+" built in, but clang would not find it"
	case s.Tool == "ld":
		f.changes = adding("-fuse-ld=lld")
	}
	e.report(f)
}

// checkCXXHeaders covers a GCC that is installed for C or Fortran only, which clang picks if it is the newest.
func (e *exam) checkCXXHeaders() {
	s := e.step(func(s *pipeline.Step) bool {
		language := valueOf(s, "-x")
		return s.Is(jobs.Compiler) && slices.Contains([]string{"c++", "c++-header", "c++-module", "cuda", "hip"}, language)
	})
	list := e.candidates(toolchain.SearchCXXHeaders)
	if s == nil || len(list) == 0 {
		return
	}
	// If an older GCC has headers, clang settles for the folder above them, include/c++.
	_, missing := e.lacks(includeDirs(s), "cstddef")
	if found, _ := e.findIn(includeDirs(s), "cstddef"); found != "" || list[0].Lacks == "" && (!missing || !e.listsFiles) {
		return
	}
	gcc, version := clean(list[0].Path), path.Base(list[0].Path)
	f := Finding{
		Check: CXXHeaders, Severity: Error, Summary: "clang uses GCC " + version + " in " + gcc + ", which has no C++ headers",
		Details: []string{"Clang takes the newest GCC folder, even if only an older one has libstdc++. The symptom is \"'cmath' file not found\"."},
		Tried: e.probed(func(name string) bool {
			return strings.HasPrefix(name, list[0].Path+"/") && strings.Contains(name, "++")
		}),
		advice:  []string{"install its C++ headers (on Debian, libstdc++-" + version + "-dev)"},
		changes: e.otherGCCs,
	}
	for _, dir := range includeDirs(s) {
		if strings.Contains(dir, "++") && machine.Exists(e.m, dir) {
			f.Tried = addPlace(f.Tried, dir, "no cstddef")
		}
	}
	if e.argument(opt.GccInstallDirEQ) != nil {
		f.Details = nil
	}
	if len(e.units) > 0 && !slices.ContainsFunc(e.units, func(u *unit) bool { return len(u.included) > 0 || u.hasGaps }) {
		f.Severity = Warning
	}
	if gcc == "" {
		f.Summary, f.Details, f.advice = "the headers of libc++ were not found", nil, []string{"install them (on Debian, " + e.llvmPackage("libc++-%-dev") + ")"}
		f.Tried = nil
		for _, probe := range e.Compilation.Probes {
			if probe.Op == machine.OpReadDir && path.Base(probe.Subject) == "c++" {
				f.Tried = addPlace(f.Tried, probe.Subject, "no v1")
			}
		}
		other := e.setting(opt.StdlibEQ, "libstdc++")
		other.loses = "the objects no longer link with those that use libc++"
		f.changes = func() []change { return []change{other} }
	}
	e.report(f)
}

// checkResourceDir covers a clang that was copied without its own headers.
func (e *exam) checkResourceDir() {
	for _, s := range e.Steps {
		dir := valueOf(s, "-resource-dir")
		if !e.listsFiles || !s.Is(jobs.Compiler) || !slices.Contains(includeDirs(s), dir+"/include") {
			continue
		}
		// A source may do without clang's headers, but not without those that the driver includes.
		header, severity := "stddef.h", Warning
		for _, name := range s.SideInputs(jobs.ForcedHeader) {
			if strings.HasPrefix(name, "__clang_") && strings.HasSuffix(name, "_runtime_wrapper.h") {
				header, severity = name, Error
			}
		}
		if !e.isMissing(dir + "/include/" + header) {
			continue
		}
		e.report(Finding{
			Check: ResourceDir, Severity: severity, Summary: "clang's own headers, such as " + header + ", are not in " + dir,
			Details: []string{"Clang derives that folder from the place of its binary, " + e.m.Clang().Path + "."},
			Tried:   []Place{{dir + "/include/" + header, notThere}},
			advice:  []string{"install them (on Debian, " + e.llvmPackage("libclang-common-%-dev") + ")"},
			changes: func() (list []change) {
				for _, other := range e.nearClang(e.llvmPackage("clang/%"), e.llvmPackage("llvm*/lib/clang/%")) {
					list = append(list, change{remove: e.argument(opt.ResourceDir), add: []string{"-resource-dir=" + other}})
				}
				return list
			},
		})
	}
}

// checkBitcode looks for the libraries that compiles link in. The planner only lists their folders.
func (e *exam) checkBitcode() {
	for _, s := range e.Steps {
		for _, file := range s.SideInputs(jobs.DataFile) {
			if path.Base(file) == "ocml.bc" && e.readsFiles() {
				e.checkROCmRelease(file)
			}
			if s.Is(jobs.Compiler) && path.Ext(file) == ".bc" && e.isMissing(file) {
				e.report(Finding{
					Check: MissingFile, Severity: Error, subject: file, Summary: "the bitcode library " + prose.Quote(file) + " cannot be read",
					Details: []string{"It is needed for " + s.Title() + "."}, Tried: []Place{{file, "not there, or a broken link"}},
					advice: []string{"install the package that holds it again"},
				})
			}
		}
	}
}

func (e *exam) reportLinker(diag.Diagnostic) {
	a := e.argument(opt.LdPathEQ)
	if a == nil {
		a = e.argument(opt.FuseLdEQ)
	}
	f := Finding{Check: Linker, Severity: Error, Summary: "the linker that the command names was not found", advice: []string{"install that linker"}}
	if a != nil {
		f.Summary = "the linker of " + a.String() + " was not found"
		f.Tried = e.probed(func(name string) bool { return name == a.Value() || strings.HasSuffix(name, "/ld."+a.Value()) })
		f.changes = func() []change { return []change{{remove: a, loses: "the default linker is used"}} }
	}
	if a.Value() == "lld" {
		f.advice = []string{"install lld (on Debian, " + e.llvmPackage("lld-%") + ")"}
	}
	e.report(f)
}
