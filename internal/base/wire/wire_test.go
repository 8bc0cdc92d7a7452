package wire

import (
	"slices"
	"testing"
)

func FuzzRecord(f *testing.F) {
	f.Add(int64(-1), "caf\xe9", "\x00", true)
	f.Fuzz(func(t *testing.T, number int64, first, second string, flag bool) {
		var w Writer
		w.Number(number)
		WriteList(&w, []string{first, second}, (*Writer).String)
		w.Bool(flag)
		read := func(data []byte) (isSame bool, err error) {
			r := NewReader(data)
			n, list, b := r.Number(), ReadList(r, (*Reader).String), r.Bool()
			return n == number && slices.Equal(list, []string{first, second}) && b == flag, r.End()
		}
		if isSame, err := read(w); !isSame || err != nil {
			t.Errorf("the record reads otherwise: %v", err)
		}
		for _, damaged := range [][]byte{w[:len(w)-1], w[:len(w)/2], append(slices.Clip(w), 0)} {
			if _, err := read(damaged); err == nil {
				t.Errorf("%q passes for %q", damaged, w)
			}
		}
		_, _ = read([]byte(first))
	})
}
