package clang

import (
	"fmt"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/jobs"
)

// This file records the command line: in the object, or for -MJ in a database.

func recordCommandLine(c *cc1) {
	inSection := c.Args.Winner(opt.FrecordCommandLine, opt.FnoRecordCommandLine)
	inDebugInfo := c.Args.Winner(opt.GrecordCommandLine, opt.GnoRecordCommandLine)
	if inSection == nil && inDebugInfo == nil {
		return
	}
	if inSection != nil && !c.Triple.IsELF() {
		c.Reject(inSection.String())
	}
	if c.Triple.IsAMDSPIRV() && c.Has(release.DeviceOfEachArch) {
		c.NotModelled("a recorded command line for amdgcnspirv")
	}
	words := []string{c.Executable}
	for _, a := range c.Args.All() {
		words = a.Render(words)
	}
	escape := strings.NewReplacer(" ", `\ `, `\`, `\\`)
	for i, word := range words {
		words[i] = escape.Replace(word)
	}
	if inDebugInfo != nil {
		c.For(inDebugInfo, "-dwarf-debug-flags", strings.Join(words, " "))
	}
	if inSection != nil {
		c.For(inSection, "-record-command-line", strings.Join(words, " "))
	}
}

// compilationDatabase appends the job's entry for -MJ.
func compilationDatabase(c *cc1) {
	if !c.Args.Has(opt.MJ) || c.input.File == nil {
		return
	}
	entry := &databaseEntry{words: c.Database}
	entry.text(`{ "directory": `, c.Machine.WorkDir())
	entry.file(`, "file": `, *c.input.File)
	if c.Output.File != nil {
		entry.file(`, "output": `, *c.Output.File)
	}
	entry.text(`, "arguments": [`, c.Executable)
	entry.text(", ", "-x"+c.input.Type.String())
	if c.SysRoot != "" && !c.Args.Has(opt.SysrootEQ) {
		entry.text(", ", "--sysroot="+c.SysRoot)
	}
	entry.file(", ", *c.input.File)
	if c.Output.File != nil {
		entry.file(`, "-o", `, *c.Output.File)
	}
	for _, a := range c.Args.Options() {
		if !a.Is(opt.X, opt.MGroup, opt.LowerO) {
			for _, word := range a.Render(nil) {
				entry.text(", ", word)
			}
		}
	}
	entry.text(", ", "--target="+c.Triple.String())
	entry.words = append(entry.words, jobs.Word{Text: "]},\n"})
	c.Database = entry.words
}

type databaseEntry struct{ words []jobs.Word }

func (e *databaseEntry) text(before, value string) {
	quoted := []byte(before + `"`)
	for _, c := range []byte(value) {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ':
			quoted = fmt.Appendf(quoted, `\u%04x`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	e.words = append(e.words, jobs.Word{Text: string(quoted) + `"`})
}

func (e *databaseEntry) file(before string, file jobs.File) {
	if file.IsTemp() {
		e.words = append(e.words, jobs.Word{Text: before + `"`, Path: &jobs.Path{File: file, Suffix: `"`}})
	} else {
		e.text(before, file.Name)
	}
}
