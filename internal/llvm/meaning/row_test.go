package meaning

import (
	"path"
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := parse("# -a => Comment.\n\n-I* | -I  * => Adds a => b | c.\r\n-opt=<llvm> => Passes.")
	want := []pattern{
		{[]string{"-I*"}, "", "Adds a => b | c."},
		{[]string{"-I", "*"}, "", "Adds a => b | c."},
		{[]string{"-opt=*"}, "llvm", "Passes."},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestABadRowIsNamedAndLeftOut(t *testing.T) {
	for _, row := range []string{"-a", "-a => ", "-a | => B.", "| -a => B.", "-a <b => C.", "-a <> => B.", "-a*=<b> => C.", "<a> => B."} {
		patterns, err := parse("-x => Y.\n" + row + "\n-y => Z.")
		if len(patterns) != 2 || err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q: got %q, %v", row, patterns, err)
		}
	}
}

func TestTheMostSpecificPatternWinsInAnyOrder(t *testing.T) {
	rows := []string{"-a* => short", "-ab* => long", "-a*bcdef => short with more text", "-ab * => separate", "-ab c* => value"}
	for shift := range rows {
		patterns, _ := parse(strings.Join(rows[shift:], "\n") + "\n" + strings.Join(rows[:shift], "\n"))
		for line, want := range map[string]string{
			"-a": "short", "-ax": "short", "-abx c": "long", "-abcdef": "long", "-axbcdef": "short with more text", "-ab x": "separate", "-ab cd": "value",
		} {
			if p := newIndex(patterns).find(strings.Fields(line)); p == nil || p.sentence != want {
				t.Errorf("%s: got %q, want %q", line, p, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-I* | -I * => Adds.\n--opt <llvm> => Passes.\n*.o => Names.\n-a <", "-I a")
	f.Fuzz(func(t *testing.T, text, line string) {
		patterns, _ := parse(text)
		var all []pattern
		for _, p := range patterns {
			if len(p.words) == 0 || p.sentence == "" {
				t.Fatalf("got %q", p)
			}
			all = append(all, p.longForms()...)
		}
		words := strings.Split(line, " ")
		if found := newIndex(all).find(words); found == nil && isFlag(words[0]) {
			for _, p := range all {
				if isFlag(p.words[0]) && matches(p.words[0], words[0]) && p.matchesValues(words[1:]) {
					t.Fatalf("the index misses %q for %q", p, words)
				}
			}
		}
	})
}

func FuzzMatches(f *testing.F) {
	for _, c := range [][2]string{{"a", "a"}, {"a", "ab"}, {"a*a", "a"}, {"*ab*b", "ab"}, {"*ab*b", "aabb"}, {"a**", "a"}, {"*x*", "y"}} {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, glob, word string) {
		if strings.ContainsAny(glob+word, `?[\/`) {
			t.Skip("path.Match gives these a meaning")
		}
		if want, _ := path.Match(glob, word); matches(glob, word) != want {
			t.Errorf("%q and %q: want %v", glob, word, want)
		}
	})
}
