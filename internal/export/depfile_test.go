package export

import (
	"slices"
	"strings"
	"testing"
)

func FuzzPrerequisites(f *testing.F) {
	f.Add("a b.c", "$x#:.h")
	f.Fuzz(func(t *testing.T, first, second string) {
		prerequisites(first + second)
		if first == "" || second == "" || strings.ContainsAny(first+second, "\\\n") {
			return
		}
		escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace
		got, ok := prerequisites("a.o b.o: " + escape(first) + " \\\n  " + escape(second) + "\n\nphony.h:\n")
		if !ok || !slices.Equal(got, []string{first, second}) {
			t.Fatalf("read %q", got)
		}
	})
}
