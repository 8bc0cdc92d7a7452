package nvcc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

// Stray is a flag of nvcc's on a command line of clang's.
type Stray struct {
	equivalent.Flag
	// Clang is what to write in its place.
	Clang []string
	// IsLibrary says that Clang must follow the inputs.
	IsLibrary bool
}

// ReadStray returns the flag that words start with. It is false for the options that clang shares
// with nvcc, and for a value that nvcc would not take.
func ReadStray(line []string) (Stray, bool) {
	u, err := readUse(line)
	if err != nil || len(u.rows) == 0 || u.rows[0].isShared && !isUnknownToClang(u.Words) {
		return Stray{}, false
	}
	s := Stray{Flag: equivalent.Flag{Words: u.Words}}
	for i, row := range u.rows {
		template := cmp.Or(row.alone, row.clang)
		s.Clang, s.IsLibrary = append(s.Clang, words(template, u.items[i])...), row.sets == runtimeLibrary || row.sets == deviceRuntime
		switch {
		case template == "" && row.advice != "":
			s.Mark(refused, row.advice)
		case template == "" && (row.sets == arch || row.sets == code || row.sets == gencode):
			codes := strayCodes(row.sets, u.items[i])
			if s.Clang = append(s.Clang, codes...); codes == nil {
				return Stray{}, false
			}
		case len(s.Clang) == 0 && row.fit == equivalent.Exact:
			s.Mark(dropped, cmp.Or(row.advice, byDefault))
		default:
			s.Mark(row.fit, cmp.Or(row.advice, row.note))
		}
	}
	// Joined options such as -O2 and -tfoo are clang's own.
	name, _, _ := strings.Cut(u.Words[0], "=")
	return s, rowsByName()[name] != nil && !slices.Equal(s.Clang, u.Words)
}

// strayCodes translates one flag's architectures. A virtual one stands for PTX.
func strayCodes(s setting, value string) (clang []string) {
	codes := []string{value}
	switch s {
	case arch:
		codes[0] = strings.Replace(value, "sm_", "compute_", 1)
	case gencode:
		_, codes, _ = readGencode(value)
	default:
	}
	for _, name := range codes {
		kind, number, _ := strings.Cut(name, "_")
		if kind != "sm" && kind != "compute" && kind != "lto" || number == "" {
			return nil
		}
		if flag := "--offload-arch=sm_" + number; !slices.Contains(clang, flag) {
			clang = append(clang, flag)
		}
		if kind == "compute" {
			clang = append(clang, "--cuda-include-ptx=sm_"+number)
		}
	}
	return clang
}
