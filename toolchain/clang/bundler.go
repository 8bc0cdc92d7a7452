package clang

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/target"
)

// Bundler is clang-offload-bundler, with which the old driver keeps host and device
// code in one file.
type Bundler struct{}

// Name implements toolchain.Tool.
func (Bundler) Name() string { return "offload bundler" }

// ConstructJob bundles, or unbundles if the command has Parts.
func (Bundler) ConstructJob(c *toolchain.Command) {
	if len(c.Parts) > 0 {
		unbundle(c)
	} else {
		bundle(c)
	}
	c.Finish(jobs.Bundler, "clang-offload-bundler", c.Program("clang-offload-bundler"), jobs.NoResponseFile)
}

func bundleID(c *toolchain.Command, kind actions.OffloadKind, tc toolchain.ToolChain, arch string) string {
	// The old driver may have filed AMD's SPIR-V under the first device.
	if tc.Common().Target.AMDSPIRV && !c.Has(release.DeviceOfEachArch) {
		tc = c.Devices[0]
	}
	triple := tc.Common().BundledTriple()
	if host, ok := tc.(toolchain.Microsoft); ok && c.Has(release.EffectiveTriples) {
		triple = host.VersionedTriple(c.Args)
	}
	id := kind.String() + "-" + triple
	if kind != actions.NoOffload && arch != "" {
		id += "-" + arch
	}
	return id
}

func bundle(c *toolchain.Command) {
	c.Rule("the bundler is told the kind of file and the target of each part")
	ids := make([]string, len(c.Inputs))
	for i, in := range c.Inputs {
		part := c.Action.Inputs[i]
		ids[i] = bundleID(c, part.Device, in.ToolChain, part.Arch.Name)
	}
	c.Add("-type="+c.Output.Type.Suffix(), "-targets="+strings.Join(ids, ","))
	c.Write("-output=", *c.Output.File)
	for _, in := range c.Inputs {
		c.Read("-input=", in.ToolChain.InputFile(in), "")
	}
	codegen.AddBundleCompression(c)
}

func unbundle(c *toolchain.Command) {
	c.Rule("the input may hold a part for the host and for each architecture")
	ids := []string{bundleID(c, actions.NoOffload, c.Host, "")}
	for i, part := range c.Action.Parts[1:] {
		ids = append(ids, bundleID(c, c.Offload, c.Parts[i+1].ToolChain, part.Arch.Name))
	}
	c.Add("-type="+c.Inputs[0].Type.Suffix(), "-targets="+strings.Join(ids, ","))
	c.Read("-input=", *c.Inputs[0].File, "")
	for _, part := range c.Parts {
		c.Write("-output=", *part.File)
	}
	c.Add("-unbundle", "-allow-missing-bundles")
	c.When(opt.LowerV, "-verbose")
}

// Packager is llvm-offload-binary, with which the new driver labels device images
// before the host's compile embeds them.
type Packager struct{}

// Name implements toolchain.Tool.
func (Packager) Name() string { return "Offload::Packager" }

// ConstructJob implements toolchain.Tool.
func (Packager) ConstructJob(c *toolchain.Command) {
	c.WriteOutput("-o")
	for _, in := range c.Inputs {
		triple, arch := in.ToolChain.Common().Triple, in.Action.Arch.Name
		args := c.ArgsFor(in.ToolChain, arch, in.Action.Device)
		if !in.Action.Arch.Bound {
			arch = args.Value(opt.MarchEQ)
		}
		if c.Has(release.GenericArch) {
			arch = cmp.Or(arch, "generic")
		}
		// Only bitcode still needs its features; reading them reports mistakes either way.
		device := c.Fork()
		device.Base, device.ToolChain, device.Args = in.ToolChain.Common(), in.ToolChain, args
		features := ""
		for _, feature := range target.Features(device, triple, args, false) {
			features += ",feature=" + feature.Text
		}
		if triple.Arch == toolchain.AMDGCN && !c.Has(release.FeaturesOnlyForLTO) {
			id, _ := gpu.Of(c.Release).ParseTargetID(arch)
			for _, feature := range id.Features() {
				features += ",feature=" + feature
			}
		} else if device.LTOMode(args, in.Action.Device) == toolchain.NoLTO {
			features = ""
		}
		labels := ",triple=" + triple.String() + ",arch=" + arch + ",kind=" + in.Action.Device.String() + features
		c.Read("--image=file=", in.ToolChain.InputFile(in), labels)
	}
	name := "llvm-offload-binary"
	if !c.Has(release.PackagerRenamed) {
		name = "clang-offload-packager"
	}
	c.Finish(jobs.Packager, name, c.Program(name), jobs.NoResponseFile)
}
