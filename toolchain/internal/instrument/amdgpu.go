package instrument

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// refusal is a warning, or an error if the user meant the option for the device alone.
type refusal struct{ warning, failure diag.Message }

var (
	refuseOption = refusal{
		diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "ignoring '%0' option as it is not currently supported for target '%1'"},
		diag.Message{Severity: diag.Error, Format: "'%0' option is not currently supported for target '%1'"},
	}
	refuseValue = refusal{
		diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "ignoring '%2' in '%0' option as it is not currently supported for target '%1'"},
		diag.Message{Severity: diag.Error, Format: "'%2' in '%0' option is not currently supported for target '%1'"},
	}
	refuseArch = refusal{
		diag.Message{Severity: diag.Warning, Groups: "option-ignored", Format: "ignoring '%0' option for offload arch '%1' as it is not currently supported there. Use it with an offload arch containing 'xnack+' instead"},
		diag.Message{Severity: diag.Error, Format: "'%0' option for offload arch '%1' is not currently supported there. Use it with an offload arch containing 'xnack+' instead"},
	}
)

func (r *refusal) report(b *toolchain.Base, a *options.Arg, details ...string) {
	m := r.warning
	if a.Root().Is(opt.XarchDevice) {
		m = r.failure
	}
	b.Report(m, append([]string{a.String()}, details...)...)
}

// FilterAMDGPU returns the arguments for an AMD GPU, which has only AddressSanitizer,
// and that only with xnack. It mirrors ROCMToolChain::handleSanitizeOption.
func FilterAMDGPU(b *toolchain.Base, args *options.Args, arch string) *options.Args {
	if !b.Has(release.GPUSanitizersByValue) {
		return filterByFirstValue(b, args, arch)
	}
	if b.Has(release.GPUUndefinedChecks) {
		for a := range args.Each(opt.FsanCovGroup) {
			refuseOption.report(b, a, b.Triple.String())
		}
		return args // dropForAMDGPU does the rest
	}
	out := &options.Args{}
	// Clang 22 takes -fno-gpu-sanitize to drop every argument, not only the sanitizers.
	if arch != "" && !args.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true) {
		return out
	}
	for _, a := range args.All() {
		switch {
		case arch == "":
		case a.Is(opt.FsanCovGroup):
			refuseOption.report(b, a, b.Triple.String()) // yet it stays
		case a.Is(opt.FsanitizeEQ):
			if a = keepAddress(b, a, arch); a == nil {
				continue
			}
		}
		out.Append(a)
	}
	return out
}

// dropForAMDGPU returns what an AMD device keeps of the sanitizers that an argument adds.
func (s *Sanitizers) dropForAMDGPU(a *options.Arg, add set) set {
	c := s.c
	isAMD := !c.Target.SPIRV || c.Target.AMDSPIRV
	if !c.Args.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true) && isAMD {
		s.dropUnsupported(a, add) // for its warnings
		return set{}
	}
	if add.has(address) && isAMD && !hasXNACK(c.Base, c.Arch) {
		if !slices.Contains(c.WithoutASan, c.Arch) {
			c.WithoutASan = append(c.WithoutASan, c.Arch)
			refuseArch.report(c.Base, a, c.Arch)
		}
		add.kinds &^= address
	}
	return s.dropUnsupported(a, add)
}

// dropUnsupported only warns of what the host asked for and a GPU cannot do.
func (s *Sanitizers) dropUnsupported(a *options.Arg, add set) set {
	c := s.c
	unsupported := onlyOf(^supportedKinds(c))
	if fresh := add.and(unsupported).without(s.diagnosed); !fresh.empty() && !s.quiet {
		refuseValue.report(c.Base, a, c.Triple.String(), strings.TrimPrefix(s.describe(a, fresh), "-fsanitize="))
		s.diagnosed = s.diagnosed.or(fresh)
	}
	return add.without(unsupported)
}

// keepAddress returns what is left of a -fsanitize=, or nil.
func keepAddress(b *toolchain.Base, a *options.Arg, arch string) *options.Arg {
	var kept, others []string
	for _, value := range a.Values {
		if value == "address" {
			kept = append(kept, value)
		} else {
			others = append(others, value)
		}
	}
	if kept == nil {
		refuseOption.report(b, a, b.Triple.String())
		return nil
	}
	for _, value := range others {
		refuseValue.report(b, a, b.Triple.String(), value)
	}
	if !hasXNACK(b, arch) {
		refuseArch.report(b, a, arch)
		return nil
	}
	return options.New(a, opt.FsanitizeEQ, strings.Join(kept, ","))
}

func hasXNACK(b *toolchain.Base, arch string) bool {
	id, ok := gpu.Of(b.Release).ParseTargetID(arch)
	return ok && (id.Processor.XNACKAlways || id.XNACK == gpu.On)
}

// CheckAMDGPU warns of other sanitizers, in the releases that do so once for a toolchain.
func CheckAMDGPU(b *toolchain.Base) {
	if b.Has(release.GPUSanitizersByValue) || !b.InputArgs.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true) {
		return
	}
	for a := range b.InputArgs.Each(opt.FsanitizeEQ) {
		if a.Value() != "address" {
			b.Report(refuseOption.warning, a.String(), b.Triple.String())
		}
	}
}

// filterByFirstValue keeps or drops each -fsanitize= as a whole.
func filterByFirstValue(b *toolchain.Base, args *options.Args, arch string) *options.Args {
	out := args.Like()
	for _, a := range args.All() {
		switch {
		case arch == "" || !a.Is(opt.FsanitizeEQ):
		case !args.Enabled(opt.FgpuSanitize, opt.FnoGpuSanitize, true) || a.Value() != "address":
			continue
		case !hasXNACK(b, arch):
			b.Report(refuseArch.warning, a.String(), arch)
			continue
		}
		out.Append(a)
	}
	return out
}
