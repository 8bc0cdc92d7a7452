package machine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// learnGCCSearch shows clang an empty GCC under clang's own triple, with a sysroot
// beside it, and notes what it makes of them. Vendors who ship a GCC patch this search.
func (c *Clang) learnGCCSearch() error {
	arch, rest, _ := strings.Cut(c.Triple, "-")
	if strings.HasPrefix(rest, "pc-") || strings.HasPrefix(rest, "unknown-") {
		return nil // every clang looks under these
	}
	root, err := os.MkdirTemp("", "gdriver-gcc-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root) //nolint:errcheck // it holds one empty file
	gcc := filepath.Join(root, "lib", "gcc", c.Triple, "12")
	for _, dir := range [...]string{gcc, filepath.Join(root, c.Triple, "sysroot")} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(gcc, "crtbegin.o"), nil, 0o666); err != nil {
		return err
	}
	other, err := query(c.Path, "--gcc-toolchain="+root, "--target="+arch+"-unknown-linux-gnu")
	if err != nil {
		return err
	}
	own, err := query(c.Path, "--gcc-toolchain="+root)
	c.FindsOwnGCC = slices.Contains(other.lines, "Selected GCC installation: "+gcc)
	c.UsesGCCSysRoot = slices.ContainsFunc(own.compile, func(word string) bool { return strings.HasSuffix(word, "/sysroot/usr/include") })
	return err
}
