package explain

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/tool/inspect"
	"github.com/gdriver/gdriver/machine"
)

const (
	glimpseLines = 10
	longestLine  = 240
	// glimpseBytes is how far into a text its first kernel is looked for.
	glimpseBytes = 4 << 20
)

// glimpse returns a few telling lines of a file: its first kernel, or the device code that it holds.
func glimpse(m machine.Machine, path string) []string {
	file, err := span.Open(path)
	if err != nil {
		return nil
	}
	defer file.Release()
	data := file.Span()
	format := object.Identify(data)
	if format == object.Other {
		return excerpt(string(data.Head(min(data.Len(), glimpseBytes))))
	}
	lines := entries(path)
	if format == object.Bitcode {
		text, _ := m.Run([]string{m.Clang().Path, "-cc1", "-x", "ir", "-emit-llvm", "-disable-llvm-passes", "-w", "-o", "-", path})
		return append(lines, excerpt(string(text))...)
	}
	return append(lines, functions(path)...)
}

func entries(path string) (lines []string) {
	images, _ := inspect.Read(path)
	for _, image := range images {
		if image.Container != inspect.Bare {
			target := strings.TrimSpace(image.Triple + " " + image.Arch)
			lines = append(lines, fmt.Sprintf("%s entry: %s for %s, %s", image.Container, image.Format, target, prose.Size(image.Size)))
		}
	}
	return lines
}

func functions(path string) []string {
	const most = 6
	names := symbolsOf(path, func(symbol elf.Symbol) bool {
		return symbol.Type == elf.Func && symbol.Section != elf.Undefined && symbol.Binding != elf.Local
	})
	if len(names) == 0 {
		return nil
	}
	return []string{prose.Count(len(names), "global function") + ": " + strings.Join(names[:min(len(names), most)], " ")}
}

// excerpt starts at the first kernel of IR or PTX, or failing that at the first function.
func excerpt(text string) (shown []string) {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(strings.ReplaceAll(line, "\t", "  "), " \r\n")
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, ".version ") || strings.HasPrefix(bare, ".target ") {
			shown = append(shown, bare)
		} else if bare != "" && !strings.HasPrefix(bare, "//") && !strings.HasPrefix(bare, ";") && !strings.HasPrefix(bare, ".reg ") {
			lines = append(lines, line)
		}
	}
	start := 0
	for _, marker := range [...]string{".entry ", "_kernel void @", "define ", ".func ", "@function"} {
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, marker) }); at >= 0 {
			start = at
			break
		}
	}
	for _, line := range lines[start:min(len(lines), start+glimpseLines)] {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil
		}
		if shown = append(shown, clipped(line, longestLine)); line == "}" {
			break
		}
	}
	return shown
}
