package explain

import (
	"path/filepath"
	"strconv"
	"strings"
)

// module is LLVM IR as text, made with line tables.
type module []string

// kernel is an entry point of a module, with its place in the source.
type kernel struct {
	name, file string
	line       int
}

// between returns the text after one mark and before the next, or "".
func between(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	inner, _, _ := strings.Cut(rest, end)
	return inner
}

func definedBy(line string) string {
	if !strings.HasPrefix(line, "define ") {
		return ""
	}
	return strings.Trim(between(line, " @", "("), `"`)
}

// kernels lists them in the module's order.
func (m module) kernels() (list []kernel) {
	nodes, annotated := map[string]string{}, map[string]bool{}
	for _, line := range m {
		if id, node, ok := strings.Cut(line, " = "); ok && strings.HasPrefix(id, "!") {
			nodes[id] = node
		}
		// Before clang 20, NVPTX marks its kernels so.
		if strings.Contains(line, `, !"kernel", i32 1}`) {
			annotated[between(line, "@", ",")] = true
		}
	}
	for _, line := range m {
		name := definedBy(line)
		isRegion := strings.HasPrefix(name, "__omp_offloading_") && !strings.Contains(line, " internal ")
		if name == "" || !isRegion && !annotated[name] && !strings.Contains(line, "_kernel void @") {
			continue
		}
		place := nodes[between(line, " !dbg ", " ")]
		number, _ := strconv.Atoi(between(place, " line: ", ","))
		file := nodes[between(place, " file: ", ",")]
		path := unescaped(between(file, `filename: "`, `"`))
		if !filepath.IsAbs(path) {
			path = filepath.Join(unescaped(between(file, `directory: "`, `"`)), path)
		}
		list = append(list, kernel{name, path, number})
	}
	return list
}

// unescaped reads a string of the IR, in which \C3 is a byte.
func unescaped(text string) string {
	plain, _ := strconv.Unquote(`"` + strings.NewReplacer(`\\`, `\\`, `\`, `\x`).Replace(text) + `"`)
	return plain
}

// functions returns the definitions of those whose names pass, without the metadata's numbers.
func (m module) functions(isWanted func(name string) bool) (lines []string) {
	isInside := false
	for _, line := range m {
		if name := definedBy(line); name != "" {
			isInside = isWanted(name)
		}
		if isInside && line != "" {
			code, _, _ := strings.Cut(line, ", !")
			if head, _, hasPlace := strings.Cut(code, " !dbg "); hasPlace {
				code = head + " {"
			}
			lines = append(lines, code)
		}
		isInside = isInside && line != "}"
	}
	return lines
}

// statement returns the lines from one on, up to the end of the block or statement that starts there.
func statement(lines []string, start int) []string {
	depth := 0
	for i := start; i < len(lines); i++ {
		depth += strings.Count(lines[i], "{") - strings.Count(lines[i], "}")
		if text := strings.TrimSpace(lines[i]); depth <= 0 && (strings.HasSuffix(text, "}") || strings.HasSuffix(text, ";")) {
			return lines[start : i+1]
		}
	}
	return lines[min(start, len(lines)):]
}
