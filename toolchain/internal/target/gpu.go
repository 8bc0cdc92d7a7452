package target

import (
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

func gpuCPU(c *toolchain.Command, t toolchain.Triple, args *options.Args) string { return c.Arch }

func gpuFeatures(c *toolchain.Command, t toolchain.Triple, args *options.Args) []jobs.Word {
	return nil
}
