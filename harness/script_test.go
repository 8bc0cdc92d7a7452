package harness

import (
	"strings"
	"testing"
)

func FuzzParseScript(f *testing.F) {
	f.Add([]byte("\ufeff[exec:sh] ! exec  clang '-###' a.c\r\nclang \"-###\"\n-- a.c --\nx"))
	f.Add([]byte("[exec:sh] exec clang a.c\n-- a.c --\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := parseScript("s", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s:") {
				t.Fatalf("the error names no file: %v", err)
			}
			return
		}
		// Failures are reported by the line numbers of the prepared text.
		if got := strings.Count(string(s.prepared()), "\n"); got != s.lineOf(len(s.archive.Files))-1 {
			t.Fatalf("the prepared script has %d lines", got)
		}
	})
}
