package cache

import (
	"reflect"
	"testing"

	"github.com/gdriver/gdriver/internal/build/cache/store"
)

func FuzzEntries(f *testing.F) {
	f.Add(encodeEntries([]entry{{
		description: description{words: []string{"clang", "caf\xe9.c"}, env: []string{"A=1"}, inputs: []input{{"a.c", store.Digest{1}}}, folder: "/a"},
		needsFolder: true, footprint: store.Digest{2}, outputs: []output{{true, true, store.Digest{3}}}, messages: messages{"out", "err", true}, took: 5,
	}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := decodeEntries(data)
		if again, againErr := decodeEntries(encodeEntries(entries)); err == nil && (againErr != nil || !reflect.DeepEqual(entries, again)) {
			t.Errorf("%+v comes back as %+v, %v", entries, again, againErr)
		}
	})
}
