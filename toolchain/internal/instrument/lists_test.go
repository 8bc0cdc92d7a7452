package instrument

import (
	"errors"
	"testing"
)

func TestDoubtfulPatternsAreNotPassed(t *testing.T) {
	for _, text := range []string{"fun:[", "fun:[]", "fun:[z-a]", `fun:a\`, "fun:{a}", "fun:{a,{b,c}}", "fun:{a,b", "fun:=init", "[]", "#!special-case-list-v1\nfun:(a"} {
		if err := checkList(text); !errors.Is(err, errPattern) {
			t.Errorf("checkList(%q) = %v", text, err)
		}
	}
	for _, text := range []string{"", "# note\r\n\r\n[cfi-*]\r\nsrc:{a,b}/[]x-z]\\*.c=init\r\n", "#!special-case-list-v1\n[a|b]\nfun:*x.y"} {
		if err := checkList(text); err != nil {
			t.Errorf("checkList(%q) = %v", text, err)
		}
	}
}

func FuzzCheckList(f *testing.F) {
	f.Add("# note\n[cfi-*]\nsrc:{a,b}/[x-z]\\*.c=init\n")
	f.Add("#!special-case-list-v1\nfun:a|b\n[")
	f.Fuzz(func(t *testing.T, text string) {
		if plain, commented := checkList(text), checkList(text+"\n# note"); (plain == nil) != (commented == nil) {
			t.Errorf("a comment turned %v into %v", plain, commented)
		}
	})
}

func FuzzProfileKind(f *testing.F) {
	f.Add(append([]byte("\xfflprofi\x81\x0d\x00\x00\x00\x00\x00\x00\x03"), make([]byte, 24)...), int64(2000))
	f.Fuzz(func(t *testing.T, header []byte, size int64) {
		if kind, err := profileKind(header, size); (kind == "") == (err == nil) {
			t.Errorf("got kind %q and error %v", kind, err)
		}
	})
}
