package target

import (
	"cmp"
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// PTXLevel is a toolchain that knows the PTX version of its CUDA installation.
type PTXLevel interface {
	PTXFeature() jobs.Word
}

// amdTargetID returns the option that names an AMD processor: OpenMP uses -march=.
func amdTargetID(args *options.Args) *options.Arg {
	return cmp.Or(args.Last(opt.McpuEQ), args.Last(opt.MarchEQ))
}

func gpuCPU(c *toolchain.Command, t toolchain.Triple, args *options.Args) string {
	if t.IsNVPTX() {
		return args.Value(opt.MarchEQ)
	} else if t.Arch == toolchain.SPIRV64 {
		return ""
	}
	if p := gpu.Of(c.Release).FindAMD(amdTargetID(args).Value()); p != nil {
		return p.Name
	}
	return ""
}

func gpuFeatures(c *toolchain.Command, t toolchain.Triple, args *options.Args) []jobs.Word {
	switch t.Arch {
	case toolchain.AMDGCN:
		return amdFeatures(c, args)
	case toolchain.SPIRV64:
		return nil
	default:
	}
	if a := args.Last(opt.CudaFeatureEQ); a != nil {
		return jobs.Words(c.ReasonFor(a), a.Value())
	}
	if level, ok := c.ToolChain.(PTXLevel); ok && level.PTXFeature().Text != "" {
		return []jobs.Word{level.PTXFeature()}
	}
	return nil
}

func amdFeatures(c *toolchain.Command, args *options.Args) []jobs.Word {
	var words []jobs.Word
	add := func(a *options.Arg, features ...string) {
		if a != nil {
			words = append(words, jobs.Words(c.ReasonFor(a), features...)...)
		}
	}
	named := amdTargetID(args)
	id, valid := gpu.Of(c.Release).ParseTargetID(named.Value())
	var switches []string
	if valid && (named.Is(opt.McpuEQ) || c.Has(release.AMDGPUMarchFeatures)) {
		switches = id.Features()
	}
	late := len(switches) > 0 && c.Has(release.TargetIDAsOptions)
	if !late {
		add(named, switches...)
	}
	add(args.Winner(opt.Mwavefrontsize64, opt.MnoWavefrontsize64), "+wavefrontsize64")
	add(args.Winner(opt.MamdgpuPreciseMemoryOp, opt.MnoAmdgpuPreciseMemoryOp), "+precise-memory")
	warned := false
	for _, a := range args.Take(opt.MAmdgpuFeaturesGroup) {
		if !a.Is(opt.MnoCumode) || id.Processor != nil && id.Processor.WGP {
			add(a, featureOf(a))
		} else if !warned {
			c.Report(msg.IgnoredForCPU, a.String(), gpuCPU(c, c.Triple, args))
			warned = true
		}
	}
	if late {
		slices.Reverse(switches)
		add(named, switches...)
	}
	return words
}
