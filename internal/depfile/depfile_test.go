package depfile

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	rule, ok := Parse("a.o b.o: a.c my\\ x.h \\\n  \"y z.h\" c:d.h $$e.h\nmy\\ x.h:\n")
	if want := []string{"a.c", `my\ x.h`, `"y z.h"`, "c:d.h", "$$e.h"}; !ok || rule.Targets != "a.o b.o:" || !rule.Phony || !slices.Equal(rule.Prerequisites, want) {
		t.Errorf("got %+v", rule)
	}
	if rule, ok := Parse("no rule\n"); ok {
		t.Errorf("got %+v", rule)
	}
}

func TestAddKeepsTheOrder(t *testing.T) {
	rule, _ := Parse("a.o: a.c x.h\n")
	if rule.Add([]string{"x.h"}) || !rule.Add([]string{"a.c", "y.h", "y.h"}) {
		t.Error("Add is wrong about what is new")
	}
	if got := rule.Format(1); got != "a.o: \\\n  a.c \\\n  x.h \\\n  y.h\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a.o: a.c my\\ x.h \\\n  \"y z.h\"\nx.h:\n")
	f.Fuzz(func(t *testing.T, text string) {
		if rule, ok := Parse(text); ok && slices.Contains(rule.Prerequisites, "") {
			t.Errorf("an empty path in %q", rule.Prerequisites)
		}
	})
}
