package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

// output checks the path of -o against the files that the subcommand's own flags name.
func (c *commandFlags) output(path string, kind spare.Kind) (*spare.Output, error) {
	var used []string
	if c.from != "" {
		used = append(used, c.from, filepath.Join(c.from, "compile_commands.json"))
	}
	if name := c.snapshot(); name != "" && name != "sample" {
		used = append(used, name)
	}
	c.spared = spare.NewOutput(path, kind)
	return c.spared, flagged(c.spared.Check(used...))
}

// spareFilesOf checks an output against all that a compilation in a folder reads and writes.
func spareFilesOf(c *driver.Compilation, dir string, out *spare.Output) error {
	if !out.IsFile() {
		return nil
	}
	var used []string
	for _, probe := range c.Probes {
		if probe.Found && (probe.Op == machine.OpReadFile || probe.Op == machine.OpOpen) {
			used = append(used, probe.Subject)
		}
	}
	if c.Args != nil {
		used = append(used, c.Args.Values(opt.INPUT)...)
	}
	if c.Database != nil {
		used = append(used, c.Database.Path)
	}
	for i := range c.Plan.Jobs {
		job := &c.Plan.Jobs[i]
		for _, file := range slices.Concat(job.Inputs, job.Outputs, job.SideOutputs) {
			if !file.IsTemp() {
				used = append(used, file.Name)
			}
		}
		for _, in := range job.SideInputs {
			used = append(used, in.Name)
		}
	}
	for i, path := range used {
		used[i] = workdir.Of(dir).Path(path)
	}
	return flagged(out.Check(used...))
}

func flagged(err error) error {
	if err != nil {
		return fmt.Errorf("-o %w", err)
	}
	return nil
}

// spareOptionsFiles checks the output against the files that a translation has read.
func (c *commandFlags) spareOptionsFiles(e compdb.Entry) error {
	if c.spared == nil || e.Translation == nil {
		return nil
	}
	var used []string
	for _, path := range e.Translation.Files {
		used = append(used, workdir.Of(e.Dir).Path(path))
	}
	return flagged(c.spared.Check(used...))
}
