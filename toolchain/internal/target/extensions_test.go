package target

import (
	"strings"
	"testing"

	"github.com/gdriver/gdriver/jobs"
)

// Whatever the modifiers, no extension is on without those that it needs.
func FuzzModifiers(f *testing.F) {
	f.Add("armv8.4-a+crypto+sve2+nofp16")
	f.Add("armv9a+sme2+nosimd+no")
	f.Fuzz(func(t *testing.T, text string) {
		name, modifiers, _ := strings.Cut(text, "+")
		var set extensionSet
		if base := findArchitecture(name); base != nil {
			set.start(base, base.defaults, jobs.Reason{})
		}
		for modifier := range strings.SplitSeq(modifiers, "+") {
			set.modify(modifier, jobs.Reason{})
		}
		for e, info := range extensions {
			for _, needed := range info.needs {
				if set.enabled[e] && !set.enabled[needed] {
					t.Errorf("%s is on without %s", info.feature, extensions[needed].feature)
				}
			}
		}
	})
}
