package machine

import (
	_ "embed"
	"slices"
)

var (
	//go:embed sample.txtar
	sampleText []byte
	// windowsText is the sections that the Windows machine adds to the sample.
	//go:embed windows.txtar
	windowsText []byte
)

// Sample returns the built-in machine: Debian 12 with clang 22, GCC 12, CUDA 12.9,
// ROCm and the OpenMP GPU runtimes.
func Sample() *Snapshot { return mustParse("sample", sampleText) }

// BuiltIn returns the machine called "sample" or "windows", or nil for any other name.
// The second is the first with Visual C++, the Windows SDK, and configuration files that aim clang at them.
func BuiltIn(name string) *Snapshot {
	switch name {
	case "sample":
		return Sample()
	case "windows":
		s := mustParse(name, slices.Concat(sampleText, windowsText))
		s.description = "A cross toolchain for Windows, with clang " + s.clang.Version + ".\n"
		s.coverage = nil // nothing was left out: there is no original
		return s
	}
	return nil
}

func mustParse(name string, text []byte) *Snapshot {
	s, err := ParseSnapshot(name, text)
	if err != nil {
		panic(err) // the text is compiled in, and a test parses it
	}
	return s
}
