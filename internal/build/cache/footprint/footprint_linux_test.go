package footprint

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"
)

func FuzzFootprint(f *testing.F) {
	f.Add(Footprint{{Question: Names, Path: "a", Answer: Answer{Folder, Digest{1}}, Twin: 1, Stamp: Stamp{1, 2, 3, 4, 5}, IsSettled: true, NeedsInode: true}}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		facts, err := Decode(data)
		if again, againErr := Decode(facts.Encode()); err == nil && (againErr != nil || !reflect.DeepEqual(facts, again)) {
			t.Errorf("%+v comes back as %+v, %v", facts, again, againErr)
		}
	})
}

func TestOnlyASettledStampSparesTheRead(t *testing.T) {
	second := time.Now().Truncate(time.Second)
	for changed, want := range map[time.Time]bool{
		second.Add(-time.Minute + 1): true, second.Add(time.Hour + 1): false,
		second.Add(-time.Minute): true, second.Add(time.Hour): false, time.Unix(1, 0): false,
	} {
		if got := (Stamp{Changed: changed.UnixNano()}).isSettled(); got != want {
			t.Errorf("%v: got %v", changed, got)
		}
	}
	path := filepath.Join(t.TempDir(), "a.h")
	if err := os.WriteFile(path, []byte("new"), 0o666); err != nil {
		t.Fatal(err)
	}
	// As if the file had been edited within one tick of the clock.
	fact := NewView("", &Digests{}).Ask(Content, path)
	fact.Digest[0]++
	for _, fact.IsSettled = range []bool{false, true} {
		if holds, _ := NewView("", &Digests{}).Holds(Footprint{fact}); holds != fact.IsSettled {
			t.Errorf("settled is %v, and holds is %v", fact.IsSettled, holds)
		}
	}
}

func TestOnlyTheToolsLibrariesCountInTheLoadersIndex(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ld.so.cache")
	digest := func(index string) Digest {
		err := os.WriteFile(path, []byte(index), 0o666)
		d, readErr := placesOfLibraries(path, Footprint{{Path: "/lib/libz.so.1"}})
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		return d
	}
	const index = "\x01\x00/lib/libz.so.1\x00"
	if digest(index) != digest("\x02\x00/lib/libnew.so.2\x00"+index) {
		t.Error("another library counts")
	}
	if digest(index) == digest(index+"/usr/local/lib/libz.so.1\x00") {
		t.Error("a second copy of the tool's library does not count")
	}
}
