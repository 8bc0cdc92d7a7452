package hipcc

import (
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

// option is a row of the table.
type option struct {
	// name ends in "*" if a value is joined to it.
	name string
	// clang has a "%" for the value. asWritten leaves the words as they are.
	clang string
	fit   equivalent.Fit
	note  string
	sets  setting
}

const asWritten = "="

// setting names an option on which others, or the defaults, depend.
type setting uint8

const (
	arch setting = iota + 1
	language
	level
	standard
	compileOnly
	dependencies
	relocatable
	notRelocatable
	openMPTargets
	callsFunctions
	inlinesFunctions
	staticRuntime
	rocmPath
	wideWavefront
	verbose
	version
	shortVersion
	compileFlags
	linkFlags
)

// table has hipcc's own options, and those of clang's that it looks at. It passes on all others.
// The first row that matches counts.
var table = [...]option{
	{name: "--amdgpu-target=*", clang: "--offload-arch=%", sets: arch},
	{name: "--offload-arch=*", clang: "--offload-arch=%", sets: arch},
	{name: "--genco", clang: "--offload-device-only", sets: compileOnly},
	{name: "--amdhsa-code-object-version=*", clang: "-mcode-object-version=%"},
	{name: "-use_fast_math", clang: "-DHIP_FAST_MATH"},
	{name: "-use-staticlib", sets: staticRuntime},
	{name: "-use-sharedlib"},
	{name: "--hipcc-func-supp", sets: callsFunctions},
	{name: "--hipcc-no-func-supp", sets: inlinesFunctions},
	{name: "--hipcc*", fit: equivalent.Dropped, note: "hipcc ignores it too"},
	{name: "--version", clang: asWritten, sets: version},
	{name: "--short-version", sets: shortVersion},
	{name: "--cxxflags", sets: compileFlags},
	{name: "--ldflags", sets: linkFlags},

	{name: "-c", clang: asWritten, sets: compileOnly},
	{name: "-S", clang: asWritten, sets: compileOnly},
	{name: "-E", clang: asWritten, sets: compileOnly},
	{name: "-fsyntax-only", clang: asWritten, sets: compileOnly},
	{name: "-M", clang: asWritten, sets: dependencies},
	{name: "-MM", clang: asWritten, sets: dependencies},
	{name: "-x*", clang: asWritten, sets: language},
	{name: "-O*", clang: asWritten, sets: level},
	{name: "-std=*", clang: asWritten, sets: standard},
	{name: "-fgpu-rdc", clang: asWritten, sets: relocatable},
	{name: "-fno-gpu-rdc", clang: asWritten, sets: notRelocatable},
	{name: "-fopenmp-targets=*", clang: asWritten, sets: openMPTargets},
	{name: "-mwavefrontsize64", clang: asWritten, sets: wideWavefront},
	{name: "--rocm-path=*", clang: asWritten, sets: rocmPath},
	{name: "-v", clang: asWritten, sets: verbose},
	{name: "-###", clang: asWritten, sets: verbose},
}

// rowFor returns a word's row and its value.
func rowFor(word string) (option, string) {
	for _, row := range table {
		prefix, isJoined := strings.CutSuffix(row.name, "*")
		if value, ok := strings.CutPrefix(word, prefix); ok && (isJoined || value == "") {
			return row, value
		}
	}
	return option{clang: asWritten}, ""
}

// languages are those that hipcc gives its inputs.
var languages = map[string]string{".c": "c", ".cpp": "hip", ".cxx": "hip", ".cc": "hip", ".C": "hip", ".cu": "hip", ".cuh": "hip", ".hip": "hip"}
