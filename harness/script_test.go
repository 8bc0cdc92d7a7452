package harness

import (
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func FuzzParseScript(f *testing.F) {
	f.Add([]byte("\ufeff[exec:sh] ! exec  clang '-###' a.c\r\nclang \"-###\"\n-- a.c --\nx"))
	f.Add([]byte("[exec:sh] exec clang a.c\n-- a.c --\n"))
	f.Add([]byte("for A B in 1 '2 3' \\\n 4 5\n[x] ! clang $A\nstderr 'not modelled'\nend\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseScript("s", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		lines, err := s.unfold(func(string) bool { return false })
		// Failures are reported by the line numbers of the prepared text.
		if got := strings.Count(string(txtar.Parse(s.prepared(lines)).Comment), "\n"); err == nil && got != len(lines) {
			t.Fatalf("the prepared script has %d lines", got)
		}
	})
}
