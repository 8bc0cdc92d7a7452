package doctor

import (
	"errors"
	"path"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/machine"
)

// This file holds the checks of Windows hosts and SPIR-V devices.

// checkWindowsLinker covers a clang whose default linker, even for Windows, is GNU's.
func (e *exam) checkWindowsLinker() {
	s := e.step(func(s *pipeline.Step) bool { return linksHost(s) && triple.Parse(s.Triple).IsMSVC() })
	if s == nil || e.argument(opt.FuseLdEQ) != nil || e.m.Clang().WindowsLinker != "ld" {
		return
	}
	e.report(Finding{
		Check: DoomedJob, Severity: Error, subject: "windows-linker", Summary: "this clang gives the options of link.exe to GNU's ld, its default linker",
		changes: adding("-fuse-ld=lld"),
	})
}

// checkForeignWrapper covers a link whose inner steps are those of LLVM's wrapper, and so are not planned.
func (e *exam) checkForeignWrapper() {
	wrapper := e.step(func(s *pipeline.Step) bool { return errors.Is(s.Err, linkplan.ErrNeedsLLVM) })
	if wrapper == nil {
		return
	}
	e.report(Finding{
		Check: NotModelled, Severity: Warning, subject: "wrapper", Summary: "the steps within the linker wrapper could not be checked: " + wrapper.Err.Error(),
		advice: []string{`try it with "gdriver doctor --build"`},
	})
	dirs := append([]string{path.Dir(e.m.Clang().Path)}, strings.Split(machine.Getenv(e.m, "PATH"), ":")...)
	for _, s := range e.Steps {
		if names := e.spirvTool(triple.Parse(s.Triple)); names != nil {
			if tried, missing := e.lacks(dirs, names...); missing {
				e.reportProgram(wrapper, names[0], tried)
			}
		}
	}
}

// spirvTool returns the names of the program that a device link for a triple starts, or nil if LLVM brings all.
func (e *exam) spirvTool(t triple.Triple) []string {
	usesBackend := e.Compilation.Args.Enabled(opt.UseSpirvBackend, opt.NoUseSpirvBackend, release.OrDefault(e.m.Clang().Major()).Has(release.SPIRVBackend))
	switch {
	case t.IsAMDSPIRV() && !usesBackend:
		return []string{"llvm-spirv", e.llvmPackage("llvm-spirv-%")}
	case t.Arch == triple.SPIRV64 && !t.IsAMDSPIRV():
		return []string{"spirv-link"}
	}
	return nil
}

// withoutTranslator has LLVM's own back end write the SPIR-V, where it can.
func (e *exam) withoutTranslator() []change {
	if e.step(func(s *pipeline.Step) bool { return triple.Parse(s.Triple).IsAMDSPIRV() }) == nil {
		return nil
	}
	return []change{{remove: e.argument(opt.NoUseSpirvBackend), add: []string{"-use-spirv-backend"}}}
}
