package codegen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
)

// Version reads one to four numbers with dots between them.
func Version(text string) ([]int, bool) {
	var parts []int
	for part := range strings.SplitSeq(text, ".") {
		n, ok := Unsigned(part)
		if !ok || len(parts) == 4 {
			return nil, false
		}
		parts = append(parts, n)
	}
	return parts, true
}

// FormatVersion returns "" for a version of zero, which means none.
func FormatVersion(parts []int) string {
	if !slices.ContainsFunc(parts, func(part int) bool { return part != 0 }) {
		return ""
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = strconv.Itoa(part)
	}
	return strings.Join(texts, ".")
}

// MSVCVersion returns the version of Visual C++ that an option names, or "".
func MSVCVersion(args *options.Args) (version string, cause *options.Arg, mistake *diag.Diagnostic) {
	packed, dotted := args.Last(opt.FmscVersion), args.Last(opt.FmsCompatibilityVersion)
	a := cmp.Or(packed, dotted)
	parts, ok := Version(a.Value())
	switch {
	case a == nil:
		return "", nil, nil
	case packed != nil && dotted != nil:
		return "", nil, new(msg.NotAllowedWith.With(packed.String(), dotted.String()))
	case !ok || packed != nil && len(parts) > 1:
		return "", nil, new(msg.InvalidValue.With(a.String(), a.Value()))
	case packed != nil:
		parts = unpackMSVC(parts[0])
	}
	return FormatVersion(parts), a, nil
}

// unpackMSVC splits a value of _MSC_VER or _MSC_FULL_VER.
func unpackMSVC(number int) []int {
	switch {
	case number < 100:
		return []int{number}
	case number < 10000:
		return []int{number / 100, number % 100}
	}
	scale := 1
	for number/scale > 10000 {
		scale *= 10
	}
	return []int{number / scale / 100, number / scale % 100, number % scale}
}
