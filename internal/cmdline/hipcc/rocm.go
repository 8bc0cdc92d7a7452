package hipcc

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/machine"
)

// installation is the ROCm that a hipcc belongs to. Its paths are "" if none was found.
type installation struct {
	// hip has HIP's headers and libraries. It is root unless HIP_PATH says otherwise.
	root, hip string
	// version has the major, minor and patch numbers.
	version [3]int
}

func findROCm(m machine.Machine, program string, named *use) installation {
	hasHIP := func(root string) bool { return root != "" && machine.Exists(m, root+"/include/hip/hip_runtime.h") }
	in := installation{root: machine.Getenv(m, "ROCM_PATH"), hip: machine.Getenv(m, "HIP_PATH")}
	if named != nil {
		in.root = named.value
	}
	roots := slices.Concat([]string{in.hip}, equivalent.RootsAround(m, program), []string{"/opt/rocm", "/usr"})
	if at := slices.IndexFunc(roots, hasHIP); at >= 0 {
		in.root = cmp.Or(in.root, roots[at])
	}
	if in.hip = cmp.Or(in.hip, in.root); in.hip == "" {
		return in
	}
	for _, file := range [...]string{"/share/hip/version", "/bin/.hipVersion"} {
		text, _ := m.ReadFile(in.hip + file)
		for line := range strings.Lines(string(text)) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			if at := slices.Index([]string{"HIP_VERSION_MAJOR", "HIP_VERSION_MINOR", "HIP_VERSION_PATCH"}, key); at >= 0 {
				in.version[at], _ = strconv.Atoi(value)
			}
		}
	}
	return in
}

func (in installation) include() string {
	if in.hip == "" {
		return ""
	}
	return path.Join(in.hip, "include")
}

// isBefore is false if the version is unknown.
func (in installation) isBefore(major, minor int) bool {
	return in.version[0] > 0 && slices.Compare(in.version[:2], []int{major, minor}) < 0
}

func (in installation) release() string {
	return fmt.Sprintf("%d.%d.%d", in.version[0], in.version[1], in.version[2])
}
