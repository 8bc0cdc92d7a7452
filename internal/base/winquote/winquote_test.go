package winquote

import (
	"slices"
	"testing"
)

func FuzzRoundTrip(f *testing.F) {
	f.Add(`C:\Program Files\ "a ""b"" \" \\" c`, `say "\"\`)
	f.Fuzz(func(t *testing.T, text, word string) {
		words := append(Split(text), word)
		var line string
		for _, w := range words {
			line += Quote(w) + "\r\n"
		}
		if got := Split(line); !slices.Equal(got, words) {
			t.Errorf("%q is read back as %q", words, got)
		}
	})
}
