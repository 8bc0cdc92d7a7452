package gnu

import (
	"strings"

	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// gccVersion is the name of a GCC's folder, such as "12" or "4.4.2-rc4".
type gccVersion struct {
	text                string
	major, minor, patch int // -1 where absent; major is -1 for a name that is no version
	suffix              string
}

func parseGCCVersion(text string) gccVersion {
	v := gccVersion{text: text, major: -1, minor: -1, patch: -1}
	bad := v
	parts := strings.SplitN(strings.TrimSuffix(text, "."), ".", 3)
	for i, number := range []*int{&v.major, &v.minor, &v.patch}[:len(parts)] {
		digits := parts[i]
		if i == len(parts)-1 {
			v.suffix = strings.TrimLeft(digits, "0123456789")
			digits = strings.TrimSuffix(digits, v.suffix)
		}
		n, ok := codegen.Unsigned(digits)
		switch {
		case ok:
			*number = n
		case i < 2:
			return bad
		default:
			v.suffix = "" // "4.4.x"
		}
	}
	return v
}

// olderThan takes a missing part for the newest, so that "12" beats "12.2.0".
func (v gccVersion) olderThan(other gccVersion) bool {
	rank := func(part int) uint { return uint(part) }
	switch {
	case v.major != other.major:
		return v.major < other.major
	case v.minor != other.minor:
		return rank(v.minor) < rank(other.minor)
	case v.patch != other.patch:
		return rank(v.patch) < rank(other.patch)
	case v.suffix == "" || other.suffix == "":
		return v.suffix != ""
	}
	return v.suffix < other.suffix
}
