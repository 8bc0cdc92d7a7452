package clang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// This file holds what CUDA, HIP and OpenMP add to a cc1 job, on either side.

// SDK is a device toolchain whose version the host's compile must know.
type SDK interface {
	AddHostOptions(c *toolchain.Command)
}

// hostOrDevice returns the other side's toolchain: the host of a GPU, or the first device of a host.
func hostOrDevice(c *cc1) toolchain.ToolChain {
	if c.onDevice() {
		return c.Aux
	}
	if c.Action.Serves != actions.NoOffload || c.isGPULanguage() {
		return c.Devices[0]
	}
	return nil
}

func auxTriple(c *cc1) {
	other := hostOrDevice(c)
	early := other != nil && c.Has(release.AuxTripleEverywhere)
	if early {
		c.Add("-aux-triple", other.Common().Triple.String())
	}
	if sdk, ok := other.(SDK); ok && c.isGPULanguage() {
		sdk.AddHostOptions(c.Command)
	}
	if c.isGPULanguage() && !early {
		c.Add("-aux-triple", other.Common().Target.Triple)
	}
	if a := c.Args.Last(opt.MprintfKindEQ); a != nil && c.isArch(toolchain.AMDGCN) && (c.isHIP() || c.Has(release.PrintfKindEverywhere)) {
		c.For(a, "-mprintf-kind="+a.Value(), "-Werror=format-invalid-specifier")
	}
}

func spirvWarnings(c *cc1) {
	if c.isArch(toolchain.SPIRV64) {
		c.Add("-Wspir-compat")
	}
}

func openMPAuxTriple(c *cc1) {
	if c.Action.Device == actions.OffloadOpenMP {
		c.Add("-aux-triple", c.Host.Common().Target.Triple)
	}
}

func auxTarget(c *cc1) {
	everywhere := c.Has(release.AuxTripleEverywhere)
	if everywhere && c.Aux == nil || c.Args.Has(opt.GpuUseAuxTripleOnly) || c.Aux == nil || !c.isGPULanguage() && !everywhere {
		return
	}
	host, args := c.Host.Common().Triple, c.ArgsFor(c.Host, "", actions.NoOffload)
	if cpu := target.CPU(c.Command, host, args); cpu.Text != "" {
		c.Because(cpu.Reason, "-aux-target-cpu", cpu.Text)
	}
	for _, feature := range target.Features(c.Command, host, args, false) {
		c.Because(feature.Reason, "-aux-target-feature", feature.Text)
	}
}

var (
	openMPSteps = [...]step{
		wins{opt.FnoopenmpUseTls, opt.FopenmpUseTls},
		last{opt.FopenmpSimd, opt.FnoOpenmpSimd},
		all{opt.FopenmpEnableIrbuilder},
		all{opt.FopenmpVersionEQ},
		wins{opt.FnoOpenmpExtensions, opt.FopenmpExtensions},
		all{opt.FopenmpCudaNumberOfSmEQ},
		all{opt.FopenmpCudaBlocksPerSmEQ},
		unless{release.NoReductionRecords, all{opt.FopenmpCudaTeamsReductionRecsNumEQ}},
		when{release.NoReductionRecords, family{ignoreReductionRecords, asked}},
		last{opt.FopenmpOptimisticCollapse},
		wins{opt.FopenmpCudaMode, opt.FnoOpenmpCudaMode},
		all{opt.FopenmpTargetDebugEQ},
		wins{opt.FopenmpTargetDebug, opt.FnoOpenmpTargetDebug},
		wins{opt.FopenmpAssumeTeamsOversubscription, opt.FnoOpenmpAssumeTeamsOversubscription},
		wins{opt.FopenmpAssumeThreadsOversubscription, opt.FnoOpenmpAssumeThreadsOversubscription},
		family{openMPAssumptions, asked},
		last{opt.FopenmpOffloadMandatory},
		last{opt.FopenmpForceUsm},
	}
	simdOnlySteps = [...]step{
		last{opt.FopenmpSimd, opt.FnoOpenmpSimd},
		all{opt.FopenmpVersionEQ},
		wins{opt.FnoOpenmpExtensions, opt.FopenmpExtensions},
	}
)

func openMPAssumptions(c *cc1) {
	var fast *options.Arg
	if c.Has(release.OpenMPTargetFast) {
		fast = cmp.Or(c.Args.Last(opt.FopenmpTargetFast, opt.FnoOpenmpTargetFast), c.Args.Last(opt.OGroup))
	}
	assume := func(on, off opt.ID, flag string) {
		if a := cmp.Or(c.Args.Last(on, off), fast); a.Is(on, opt.FopenmpTargetFast, opt.Ofast) {
			c.For(a, flag)
		}
	}
	assume(opt.FopenmpAssumeNoThreadState, opt.FnoOpenmpAssumeNoThreadState, "-fopenmp-assume-no-thread-state")
	assume(opt.FopenmpAssumeNoNestedParallelism, opt.FnoOpenmpAssumeNoNestedParallelism, "-fopenmp-assume-no-nested-parallelism")
}

func ignoreReductionRecords(c *cc1) {
	if a := c.Args.Last(opt.FopenmpCudaTeamsReductionRecsNumEQ); a != nil {
		c.Report(reductionRecordsIgnored, a.String())
	}
}

var reductionRecordsIgnored = diag.Message{Severity: diag.Warning, Groups: "deprecated", Format: "argument '%0' is deprecated, the value is ignored; the teams reduction buffer is sized automatically at kernel launch"}

func openMP(c *cc1) {
	a := toolchain.OpenMP(c.Args)
	if a == nil || c.Args.Enabled(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm, false) || c.onDevice() && c.isGPULanguage() {
		c.run(simdOnlySteps[:])
		return
	}
	// Clang generates code for LLVM's runtime only.
	if runtime := c.OpenMPRuntime(c.Args); runtime == toolchain.Libomp || runtime == toolchain.Libiomp5 {
		c.For(a, "-fopenmp")
		c.run(openMPSteps[:])
	}
}

func offloadDriver(c *cc1) {
	if !c.If(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm, false, "--offload-new-driver", "-foffload-via-llvm") {
		c.If(opt.OffloadNewDriver, opt.NoOffloadNewDriver, actions.NewDriverIsDefault(c.Release, c.Offload), "--offload-new-driver")
	}
}

func gpuLanguage(c *cc1) {
	if c.isHIP() {
		c.If(opt.FhipNewLaunchApi, opt.FnoHipNewLaunchApi, true, "-fhip-new-launch-api")
		c.OptIn(opt.FgpuAllowDeviceInit, opt.FnoGpuAllowDeviceInit)
		c.Last(opt.Hipstdpar)
		c.Last(opt.HipstdparInterposeAlloc)
		c.OptIn(opt.FhipKernelArgName, opt.FnoHipKernelArgName)
	}
	if rdc := c.Args.Winner(opt.FgpuRdc, opt.FnoGpuRdc); c.isGPULanguage() {
		c.Render(rdc)
		c.OptIn(opt.FgpuDeferDiag, opt.FnoGpuDeferDiag)
		c.If(opt.FgpuExcludeWrongSideOverloads, opt.FnoGpuExcludeWrongSideOverloads, false, "-fgpu-exclude-wrong-side-overloads", "-fgpu-defer-diag")
	}
}

func (c *cc1) relocatable() bool { return c.Args.Enabled(opt.FgpuRdc, opt.FnoGpuRdc, false) }

// relinked holds where the linker wrapper will link the device code into the host's object.
func (c *cc1) relinked() bool {
	return c.isHIP() && c.Has(release.WrapperLinksHIP) && !c.Has(release.WrapperFatbin)
}

func embedDeviceCode(c *cc1) {
	switch {
	case len(c.embedded) == 0:
	case c.Action.Serves == actions.NoOffload:
		// Under --emit-static-lib the host reads no device's output, yet fails with it.
		c.Job.StopsOnFailure = !c.onDevice()
	case c.isGPULanguage() && (!c.UsesNewDriver(c.Args) || !c.relocatable() && !c.relinked()):
		c.Add("-fcuda-include-gpubinary")
		c.Read("", *c.embedded[0].File, "")
	default:
		for _, in := range c.embedded {
			c.Read("-fembed-offload-object=", c.ToolChain.InputFile(in), "")
		}
	}
}

func compilationUnit(c *cc1) {
	if !c.isGPULanguage() {
		c.Args.Claim(opt.FgpuApproxTranscendentals, opt.FnoGpuApproxTranscendentals)
		return
	}
	if c.isCUDA() {
		c.OptIn(opt.FcudaShortPtr, opt.FnoCudaShortPtr)
	}
	if id := c.Action.Source().CUID; id != "" {
		c.For(c.DriverArgs.Peek(opt.CuidEQ, opt.FuseCuidEQ), "-cuid="+id)
	}
	fastMath := c.Args.Winner(opt.FfastMath, opt.FnoFastMath)
	c.Why = c.ReasonFor(fastMath)
	c.If(opt.FgpuApproxTranscendentals, opt.FnoGpuApproxTranscendentals, fastMath != nil, "-fgpu-approx-transcendentals")
	if c.isHIP() {
		c.Because(toolchain.Rule("HIP's headers declare variadic functions"), "-fcuda-allow-variadic-functions")
		c.Last(opt.FgpuDefaultStreamEQ)
	}
}

func deviceCode(c *cc1) {
	switch c.Action.Device {
	case actions.OffloadCUDA, actions.OffloadHIP:
		if a := c.Args.Last(opt.FgpuInlineThresholdEQ); a.Value() != "" {
			c.For(a, "-mllvm", "-inline-threshold="+a.Value())
		}
		if c.isHIP() {
			c.OptIn(opt.FnoHipFp32CorrectlyRoundedDivideSqrt, opt.FhipFp32CorrectlyRoundedDivideSqrt)
		}
	case actions.OffloadOpenMP:
		c.Add("-fopenmp-is-target-device")
		c.When(opt.FoffloadViaLlvm, "-fcuda-is-device")
		if len(c.embedded) > 0 {
			c.Add("-fopenmp-host-ir-file-path")
			c.Read("", *c.embedded[0].File, "")
		}
	}
	if c.isArch(toolchain.AMDGCN) || c.Target.AMDSPIRV && c.Has(release.SPIRVAsAMDGPU) {
		insertCodeObjectVersion(c.Command, true)
		c.run([]step{unless{release.AtomicOptions, wins{opt.FatomicIgnoreDenormalMode, opt.FnoAtomicIgnoreDenormalMode}}})
		c.OptIn(opt.MnoAmdgpuIeee, opt.MamdgpuIeee)
	}
}

// insertCodeObjectVersion puts its words right after -cc1 or -cc1as.
func insertCodeObjectVersion(c *toolchain.Command, forFrontend bool) {
	a := c.Args.Last(opt.McodeObjectVersionEQ)
	if a == nil {
		return
	}
	number, _ := gpu.CodeObjectVersion(c.Release, a.Value())
	version := strconv.Itoa(number)
	words := jobs.Words(c.ReasonFor(a), "-mcode-object-version="+version, "-mllvm", "--amdhsa-code-object-version="+version)
	if !forFrontend {
		words = words[1:]
	}
	c.Job.Args = slices.Insert(c.Job.Args, 1, words...)
}

func openMPTargets(c *cc1) {
	if c.Action.Serves != actions.OffloadOpenMP {
		return
	}
	triples := make([]string, len(c.Devices))
	for i, device := range c.Devices {
		triples[i] = device.Common().Triple.String()
	}
	flag := "--offload-targets="
	if !c.Has(release.OffloadTargetsFlag) {
		flag = "-fopenmp-targets="
	}
	c.For(c.InputArgs.Peek(opt.OffloadTargetsEQ, opt.OffloadArchEQ), flag+strings.Join(triples, ","))
}

// cudaArchList defines the macro with which nvcc lists every architecture of a compile.
func cudaArchList(c *cc1) {
	if c.Offload != actions.OffloadCUDA || !c.Has(release.CUDAArchList) {
		return
	}
	numbers := make([]int, 0, 16)
	for _, device := range c.Devices {
		for _, arch := range c.Archs(device) {
			if p := gpu.Of(c.Release).Find(arch); p != nil && p.Vendor == gpu.NVIDIA {
				numbers = append(numbers, p.Capability()*10)
			}
		}
	}
	slices.Sort(numbers)
	macro := append(make([]byte, 0, 128), "-D__CUDA_ARCH_LIST__="...)
	for _, number := range slices.Compact(numbers) {
		macro = append(strconv.AppendInt(macro, int64(number), 10), ',')
	}
	if len(numbers) > 0 {
		c.Because(toolchain.Rule("CUDA's headers expect the list of all architectures"), string(macro[:len(macro)-1]))
	}
}
