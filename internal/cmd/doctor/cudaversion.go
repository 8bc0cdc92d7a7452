package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
)

// headerVersion returns the release in cuda.h, or "". Clang has no name for one that is too new.
func (e *exam) headerVersion() string {
	text, _ := e.m.ReadFile(e.toolkit().Path + "/include/cuda.h")
	if version := gpu.ToolkitVersion(string(text)); version >= 0 {
		return gpu.ToolkitRelease(version)
	}
	return ""
}

func (e *exam) reportNewCUDA(d diag.Diagnostic) {
	f := Finding{
		Check: VersionSkew, Severity: Warning, subject: "clang", Details: []string{"clang says: " + d.Text},
		Summary: "CUDA " + e.headerVersion() + " is newer than clang fully supports, so every compile warns",
		changes: adding("-Wno-unknown-cuda-version"),
	}
	if e.headerVersion() == "" {
		f.Summary = e.toolkit().Path + "/include/cuda.h gives no version, so clang calls the toolkit too new"
	}
	if d.Severity >= diag.Error {
		f.Severity, f.Summary = Error, f.Summary+", and -Werror makes that an error"
	}
	e.report(f)
}

// ptxas is what the assembler says of itself. Parts are empty if it does not say.
type ptxas struct {
	path, release string
	archs         []string
}

func (e *exam) askPtxas(program string) ptxas {
	ask := func(flag string) string {
		out, _ := e.m.Run([]string{program, flag})
		return string(out)
	}
	p := ptxas{path: program}
	_, number, _ := strings.Cut(ask("--version"), "release ")
	p.release, _, _ = strings.Cut(number, ",")
	for word := range strings.SplitSeq(ask("--help"), "'") {
		if gpu.Of(release.OrDefault(e.m.Clang().Major())).Find(word) != nil && strings.HasPrefix(word, "sm_") && !slices.Contains(p.archs, word) {
			p.archs = append(p.archs, word)
		}
	}
	slices.SortStableFunc(p.archs, func(a, b string) int { return gpu.Find(a).Capability() - gpu.Find(b).Capability() })
	return p
}

func ptxName(level int) string { return fmt.Sprintf("%d.%d", level/10, level%10) }

// ptxLevel returns the level that the frontend is told to write, or 0.
func ptxLevel(steps []*pipeline.Step) (level int) {
	for _, s := range steps {
		for _, feature := range valuesOf(s, "-target-feature") {
			if text, ok := strings.CutPrefix(feature, "+ptx"); ok {
				level, _ = strconv.Atoi(text)
			}
		}
	}
	return level
}

// checkVersions compares the headers, ptxas, and what clang will ask of it.
func (e *exam) checkVersions() {
	header, level := e.headerVersion(), ptxLevel(e.Steps)
	if root := e.accepted(toolchain.SearchCUDA); root != "" {
		e.note("CUDA", root+", version "+cmp.Or(header, "unknown")+" by include/cuda.h")
	}
	if level != 0 {
		e.note("PTX", "clang writes level "+ptxName(level))
	}
	s := e.step(func(s *pipeline.Step) bool { return s.Is(jobs.Ptxas) })
	if s == nil {
		return
	}
	p := e.askPtxas(s.Words[0].Text)
	if p.release != "" {
		e.note("ptxas", p.path+", release "+p.release)
	}
	if len(p.archs) > 0 {
		e.note("GPUs", "clang and ptxas both accept "+strings.Join(p.archs, " "))
	}
	for _, s := range e.Steps {
		if arch := valueOf(s, "--gpu-name"); arch != "" && len(p.archs) > 0 && !slices.Contains(p.archs, arch) {
			e.reportArch("ptxas "+p.release+" does not accept "+arch, p.archs)
		}
	}
	e.checkPtxas(p, header, level)
	e.checkPTXLevel(p)
}

// checkPTXLevel covers an architecture that ptxas has, and that is newer than the PTX which clang writes for it.
func (e *exam) checkPTXLevel(p ptxas) {
	for _, s := range e.Steps {
		level, least := ptxLevel([]*pipeline.Step{s}), gpu.LeastPTX(s.Arch)
		if !compilesForGPU(s) || level == 0 || level >= least || e.has(CUDAArch) {
			continue
		}
		e.report(Finding{
			Check: CUDAPTX, Severity: Error, subject: s.Arch, Summary: s.Arch + " needs PTX " + ptxName(least) + ", but clang writes " + ptxName(level),
			Details: []string{"Clang takes the level from --cuda-feature, or else from the newest CUDA that it knows."},
			Tried:   []Place{{p.path, "release " + p.release}}, advice: []string{"use a newer clang"},
			changes: func() []change {
				return append([]change{e.setting(opt.CudaFeatureEQ, "+ptx"+strconv.Itoa(least))}, e.otherToolkits()...)
			},
		})
	}
}

// ptxOf asks the planner for the level that goes with a release of CUDA. It is 0 if unknown.
func (e *exam) ptxOf(release string) int {
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err != nil {
		return 0
	}
	root := e.toolkit().Path
	m := pipeline.WithFile(e.m, root+"/include/cuda.h", fmt.Appendf(nil, "#define CUDA_VERSION %d\n", major*1000+minor*10))
	argv := []string{"clang", "--no-default-config", "--cuda-path=" + root, "-nogpulib", "-c", "a.cu"}
	p := pipeline.New(pipeline.AssumingInputs(m), argv)
	if slices.ContainsFunc(p.Compilation.Diagnostics, func(d diag.Diagnostic) bool { return d.Message == msg.NewCUDA }) {
		return 0
	}
	return ptxLevel(p.Steps)
}

func (e *exam) checkPtxas(p ptxas, header string, level int) {
	if p.release == "" || p.release == header && e.argument(opt.CudaFeatureEQ) == nil {
		return
	}
	newest := e.ptxOf(p.release)
	advice := []string{"take the headers and the programs from one release of the toolkit"}
	switch {
	case newest != 0 && level > newest:
		e.report(Finding{
			Check: CUDAPTX, Severity: Error, Summary: "clang writes PTX " + ptxName(level) + ", but ptxas " + p.release + " reads only up to " + ptxName(newest),
			Details: []string{"Without --cuda-feature, clang chooses the level by cuda.h, whose version is " + cmp.Or(header, "unknown") + "."},
			Tried:   []Place{{p.path, "release " + p.release}}, advice: advice,
			changes: func() []change {
				return append(e.otherToolkits(), e.setting(opt.CudaFeatureEQ, "+ptx"+strconv.Itoa(newest)))
			},
		})
	case header != "" && header != p.release:
		e.report(Finding{
			Check: VersionSkew, Severity: Warning, subject: "ptxas", Summary: "cuda.h is of CUDA " + header + ", but ptxas of " + p.release,
			Tried: []Place{{p.path, "release " + p.release}}, changes: e.otherToolkits, advice: advice,
		})
	}
}

func (e *exam) reportLackingArch(d diag.Diagnostic) {
	summary := d.Text
	if d.Message == msg.CUDALacksArch {
		// Clang leaves the last version blank while no toolkit has dropped the architecture.
		last := "the newest"
		if d.Args[2] != "" {
			last = d.Args[2] + " (inclusive)"
		}
		summary = fmt.Sprintf("GPU arch %s is supported by CUDA versions between %s and %s, but installation at %s is %s",
			d.Args[0], d.Args[1], last, d.Args[3], d.Args[4])
	}
	e.reportArch(summary, nil)
}

// reportArch covers an architecture that the toolkit does not have.
func (e *exam) reportArch(summary string, accepted []string) {
	f := Finding{
		Check: CUDAArch, Severity: Error, Summary: summary, Tried: []Place{{e.toolkit().Path, "CUDA " + cmp.Or(e.headerVersion(), "of unknown version")}},
		changes: e.otherToolkits, advice: []string{"build for another architecture, or install a toolkit that has this one"},
	}
	if e.argument(opt.OffloadArchEQ) == nil && e.step((*pipeline.Step).OnDevice) != nil && len(accepted) > 0 {
		f.Details = []string{"That is clang's default, as the command names no architecture."}
		f.changes = func() []change {
			return []change{{add: []string{"--offload-arch=" + accepted[0]}, aside: "the oldest that it accepts"}}
		}
	}
	e.report(f)
}
