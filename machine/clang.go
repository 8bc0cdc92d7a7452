package machine

import (
	"fmt"
	"strconv"
	"strings"
)

// Clang is what one build of clang was configured with, and where it is.
type Clang struct {
	// Path is the binary with links resolved; FoundAt is the path it was found by.
	Path, FoundAt string

	Banner      string // the first line of --version
	BuildConfig string // the "Build config:" line of --version, if any
	Version     string
	Triple      string
	// ResourceDir is relative to the folder above the binary's, unless it is absolute.
	ResourceDir                    string
	SysRoot                        string
	SystemConfigDir, UserConfigDir string
	// FallbackInclude stands in for the resource folder's headers where it has none.
	FallbackInclude string

	// The defaults of -fuse-ld=, -stdlib=, -rtlib=, -unwindlib= and -fopenmp=.
	Linker, CXXStdlib, RTLib, UnwindLib, OpenMPRuntime string
	LinkerVersion                                      string
	// WindowsLinker is the default of -fuse-ld= for MSVC, and I386CPU that of -march= for 32-bit
	// Linux. They are "" in a snapshot that has not recorded them.
	WindowsLinker, I386CPU string

	BuildID          bool
	PIE              bool
	Assertions       bool
	RelaxRelocations bool
	IEEELongDouble   bool // on ppc64le
	// FindsOwnGCC lets every target of its processor use a GCC filed under Triple.
	FindsOwnGCC bool
	// UsesGCCSysRoot takes headers and libraries from a GCC's own sysroot, unless one is given.
	UsesGCCSysRoot bool

	// Difference is the first that was seen between this clang's plans and those of its
	// release. A clang that has one, such as a vendor's fork, is not modelled.
	Difference string

	// standIn is nil unless this clang is not really there; see AsRelease.
	standIn *standIn
}

// Major returns the release number, or 0.
func (c *Clang) Major() int {
	major, _, _ := strings.Cut(c.Version, ".")
	number, _ := strconv.Atoi(major)
	return number
}

// setting ties a key of the stored form to a field.
type setting struct {
	key  string
	text *string
	flag *bool
}

func (c *Clang) settings() [27]setting {
	return [...]setting{
		{key: "path", text: &c.Path},
		{key: "found-at", text: &c.FoundAt},
		{key: "banner", text: &c.Banner},
		{key: "build-config", text: &c.BuildConfig},
		{key: "version", text: &c.Version},
		{key: "triple", text: &c.Triple},
		{key: "resource-dir", text: &c.ResourceDir},
		{key: "fallback-include", text: &c.FallbackInclude},
		{key: "sysroot", text: &c.SysRoot},
		{key: "system-config-dir", text: &c.SystemConfigDir},
		{key: "user-config-dir", text: &c.UserConfigDir},
		{key: "linker", text: &c.Linker},
		{key: "linker-version", text: &c.LinkerVersion},
		{key: "windows-linker", text: &c.WindowsLinker},
		{key: "i386-cpu", text: &c.I386CPU},
		{key: "stdlib", text: &c.CXXStdlib},
		{key: "rtlib", text: &c.RTLib},
		{key: "unwindlib", text: &c.UnwindLib},
		{key: "openmp-runtime", text: &c.OpenMPRuntime},
		{key: "build-id", flag: &c.BuildID},
		{key: "pie", flag: &c.PIE},
		{key: "assertions", flag: &c.Assertions},
		{key: "relax-relocations", flag: &c.RelaxRelocations},
		{key: "ieee-long-double", flag: &c.IEEELongDouble},
		{key: "finds-own-gcc", flag: &c.FindsOwnGCC},
		{key: "uses-gcc-sysroot", flag: &c.UsesGCCSysRoot},
		{key: "difference", text: &c.Difference},
	}
}

// format writes the settings as lines of "key = value".
func (c *Clang) format() string {
	var text strings.Builder
	for _, s := range c.settings() {
		if s.flag != nil {
			fmt.Fprintf(&text, "%s = %t\n", s.key, *s.flag)
		} else if *s.text != "" {
			fmt.Fprintf(&text, "%s = %s\n", s.key, *s.text)
		}
	}
	return text.String()
}

// set reads one line of what format wrote.
func (c *Clang) set(line string) error {
	key, value, ok := strings.Cut(line, "=")
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	for _, s := range c.settings() {
		switch {
		case !ok || s.key != key:
		case s.text != nil:
			*s.text = value
			return nil
		case value == "true" || value == "false":
			*s.flag = value == "true"
			return nil
		default:
			return fmt.Errorf("%s must be true or false, not %q", key, value)
		}
	}
	return fmt.Errorf("unknown clang setting %q", line)
}

// check names a setting without which nothing can be planned.
func (c *Clang) check() error {
	for _, s := range c.settings() {
		switch s.key {
		case "path", "banner", "version", "triple", "resource-dir", "stdlib", "rtlib", "openmp-runtime":
			if *s.text == "" {
				return fmt.Errorf("the clang setting %q is missing", s.key)
			}
		}
	}
	return nil
}
