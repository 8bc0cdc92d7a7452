package nvcc

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/dev/reftools"
)

func TestTableHasTheOptionsOfBothReleases(t *testing.T) {
	heading := regexp.MustCompile(`(?m)^(--[\w-]+)(?: +[^\s(].*?)?(?:\s+\((-[\w-]+)\))? *$`)
	// nvcc takes these without listing them.
	listed := strings.Fields("--cudafe-options -Xcudafe --cicc-options -Xcicc --fatbin-options -Xfatbin")
	for _, program := range []string{reftools.NVCC(t), reftools.CUDA13(t) + "/bin/nvcc"} {
		for _, found := range heading.FindAllStringSubmatch(reftools.Run(t, ".", program, "--help"), -1) {
			long, short := found[1], found[2]
			complaint, _ := exec.CommandContext(t.Context(), program, long+"=1").CombinedOutput()
			hasValue := !strings.Contains(string(complaint), "no argument expected")
			listed = append(listed, long, short)
			if rows := rowsByName()[long]; rows == nil || short != "" && !slices.Equal(rows, rowsByName()[short]) {
				t.Errorf("%s (%s) of %s has no row", long, short, program)
			} else if hasValue != (rows[0].takes != noValue) {
				t.Errorf("%s takes a value: %t", long, hasValue)
			}
		}
	}
	for name := range rowsByName() {
		if !slices.Contains(listed, name) {
			t.Errorf("nvcc has no %s", name)
		}
	}
}

func TestRowsAreComplete(t *testing.T) {
	for _, o := range table {
		for _, template := range []string{o.clang, o.alone} {
			if isUnknownToClang(words(template, "1")) {
				t.Errorf("clang does not know %s", template)
			}
		}
		if (o.fit == equivalent.Exact) != (o.note == "") {
			t.Errorf("%s: the note does not suit the fit", o.names)
		}
	}
}
