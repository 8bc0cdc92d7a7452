package gpu

import (
	"strconv"
	"strings"
)

// ToolkitVersion finds "#define CUDA_VERSION 12090" in the text of cuda.h. It returns -1 if there is no such line.
func ToolkitVersion(header string) int {
	const macro = "CUDA_VERSION"
	for at := 0; ; at += len(macro) {
		next := strings.Index(header[at:], macro)
		if next < 0 {
			return -1
		}
		at += next
		line := header[strings.LastIndexAny(header[:at], "\n\r")+1 : at]
		if directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#"); isDirective && strings.TrimSpace(directive) == "define" {
			value := strings.TrimLeft(header[at+len(macro):], " \t")
			number, _ := strconv.Atoi(value[:len(value)-len(strings.TrimLeft(value, "0123456789"))])
			return number
		}
	}
}

// ToolkitRelease words such a version: "12.9".
func ToolkitRelease(version int) string {
	return strconv.Itoa(version/1000) + "." + strconv.Itoa(version%1000/10)
}
