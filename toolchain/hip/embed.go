package hip

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/toolchain"
)

// This file makes the host object that carries relocatable device code. Each source's
// host code refers to a fatbin and a handle of its own; all those names are made to
// mean the one linked fatbin.

const (
	fatbinPrefix = "__hip_fatbin"
	handlePrefix = "__hip_gpubin_handle"
)

func embedFatbin(c *toolchain.Command) {
	object := *c.Output.File
	sibling := func(ext string) jobs.File {
		if !object.IsTemp() {
			return jobs.File{Name: rawpath.Stem(object.Name) + ext}
		}
		file := c.Temp(object.Name, ext)
		file.Parent = object.Temp
		return file
	}
	source, fatbin := sibling(".mcin"), sibling(".hipfb")
	bundleFatbin(c.Fork(), fatbin)

	c.Rule("a host object is assembled around the linked fatbin")
	triple := c.Host.Common().Target.Triple
	c.Job.Generated = []jobs.Generated{{File: source, Content: assembly(undefinedSymbols(c), fatbin, c.Host.Common().Triple.IsELF())}}
	if !c.Has(release.ClangAssemblesFatbin) {
		c.Add("-triple", triple)
		c.WriteOutput("-o")
		c.Read("", source, "")
		c.Add("--filetype=obj")
		c.Job.Inputs = append(c.Job.Inputs, fatbin)
		c.Finish(jobs.Assembler, linkerName, c.Program("llvm-mc"), jobs.NoResponseFile)
		return
	}
	c.Add("-target", triple)
	c.WriteOutput("-o")
	c.Add("-x", "assembler")
	c.Read("", source, "")
	c.Add("-c")
	c.Job.Inputs = append(c.Job.Inputs, fatbin)
	c.Finish(jobs.Driver, linkerName, jobs.Word{Text: c.Executable, Reason: toolchain.Setting("clang runs itself for this step")}, jobs.NoResponseFile)
}

func assembly(symbols []string, fatbin jobs.File, isELF bool) []jobs.Word {
	label, writable, readOnly, end := "\t.globl %[1]s\n%[1]s:\n", `"dw"`, `"dr"`, ""
	if isELF {
		label = "\t.globl %[1]s\n\t.protected %[1]s\n\t.type %[1]s,@object\n%[1]s:\n"
		writable, readOnly, end = `"aw"`, `"a",@progbits`, "\t.section .note.GNU-stack,\"\",@progbits\n"
	}
	// define starts a section with a label for each symbol that has the prefix.
	define := func(prefix, section string, alignment int) string {
		text := fmt.Appendf(nil, "\t.section %s\n\t.balign %d\n", section, alignment)
		for _, symbol := range symbols {
			if strings.HasPrefix(symbol, prefix) {
				text = fmt.Appendf(text, label, symbol)
			}
		}
		return string(text)
	}
	return []jobs.Word{
		{Text: define(handlePrefix, ".hip_gpubin_handle,"+writable, 8) + "\t.zero 8\n"},
		{Text: define(fatbinPrefix, ".hip_fatbin,"+readOnly, 4096)},
		{Text: "\t.incbin \"", Path: &jobs.Path{File: fatbin, Suffix: "\"\n"}},
		{Text: end},
	}
}

// symbolSearch gathers the names that the link's inputs need and do not define.
type symbolSearch struct {
	*toolchain.Command
	verbose         bool
	wanted, defined map[string]bool
	visited         map[*actions.Action]bool
}

func undefinedSymbols(c *toolchain.Command) []string {
	if !c.Has(release.FatbinPerUnit) {
		return []string{fatbinPrefix}
	}
	s := symbolSearch{c, c.Args.Has(opt.LowerV), map[string]bool{}, map[string]bool{}, map[*actions.Action]bool{}}
	for _, root := range c.Graph {
		s.visit(root)
	}
	if c.Has(release.FatbinSymbolsInLibs) {
		s.searchLibraries()
	}
	var symbols []string
	for _, symbol := range slices.Sorted(maps.Keys(s.wanted)) {
		if s.defined[symbol] {
			continue
		}
		symbols = append(symbols, symbol)
		if strings.HasPrefix(symbol, fatbinPrefix) {
			s.tell("Found undefined HIP fatbin symbol: " + symbol)
		} else {
			s.tell("Found undefined HIP gpubin handle symbol: " + symbol)
		}
	}
	return symbols
}

func (s symbolSearch) tell(line string) {
	if s.verbose {
		s.Say(line + "\n")
	}
}

func (s symbolSearch) visit(a *actions.Action) {
	if s.visited[a] {
		return
	}
	s.visited[a] = true
	switch {
	case a.Kind != actions.Input:
		for _, input := range a.Inputs {
			s.visit(input)
		}
	case a.CUID != "":
		// The source is not compiled yet, but its names follow from its ID.
		suffix := "_" + toolchain.Hash([]byte(a.CUID))
		s.wanted[fatbinPrefix+suffix], s.wanted[handlePrefix+suffix] = true, true
	case a.Arg.Value() != "":
		s.read(a.Arg.Value())
	}
}

// read passes over what is no object or archive, and leaves damage for the linker to report.
func (s symbolSearch) read(path string) {
	info, _ := s.Machine.Stat(path)
	file, err := s.Machine.Open(path)
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // only read
	found, _ := object.ReadHIP(path, file, info.Size)
	for _, symbol := range found.Undefined {
		s.wanted[symbol] = true
	}
	for _, symbol := range found.Defined {
		s.defined[symbol] = true
	}
}

func (s symbolSearch) searchLibraries() {
	var exact, plain []string
	for a := range s.Args.Each(opt.LowerL) {
		if name, ok := strings.CutPrefix(a.Value(), ":"); ok {
			exact = append(exact, name)
		} else {
			plain = append(plain, "lib"+name+".a")
		}
	}
	dirs := s.Args.Values(opt.L)
	for _, dir := range dirs {
		s.tell("HIP fatbin symbol search uses library path:  " + dir)
	}
	for _, name := range append(exact, plain...) {
		i := slices.IndexFunc(dirs, func(dir string) bool { return s.Exists(rawpath.Join(dir, name)) })
		if i < 0 {
			s.tell("HIP fatbin symbol search could not find library: " + name)
			continue
		}
		s.tell("HIP fatbin symbol search found library: " + rawpath.Join(dirs[i], name))
		s.read(rawpath.Join(dirs[i], name))
	}
}
