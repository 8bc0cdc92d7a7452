package meaning

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachFile gives the patterns of each file in rows/, with the tools that consult it.
func eachFile(t *testing.T, do func(name string, patterns []pattern, users []*tool)) {
	names, _ := filepath.Glob("rows/*")
	if len(names) == 0 {
		t.Fatal("there are no files")
	}
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		patterns, err := parse(string(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		var users []*tool
		for i := range tools {
			if slices.ContainsFunc(tools[i].files, func(file *string) bool { return *file == string(text) }) {
				users = append(users, &tools[i])
			}
		}
		do(name, patterns, users)
	}
}

func TestSentencesAreShortAndPlain(t *testing.T) {
	form := regexp.MustCompile(`^(Never )?[A-Za-z][a-z]+s,? .*\.$`)
	american := regexp.MustCompile(`(?i)\b(optimiz|initializ|color\b|behavior\b|math\b)`)
	flags := regexp.MustCompile(` -\S+`)
	eachFile(t, func(name string, patterns []pattern, _ []*tool) {
		for _, p := range patterns {
			if s := p.sentence; !form.MatchString(s) || s[0] > 'Z' || len(s) > 150 || american.MatchString(flags.ReplaceAllString(s, "")) {
				t.Errorf("%s: %q", name, s)
			}
		}
	})
}

func TestPatternsShareARowRatherThanRepeatASentence(t *testing.T) {
	seen := map[string]bool{}
	eachFile(t, func(name string, patterns []pattern, _ []*tool) {
		for i, p := range patterns {
			if seen[p.sentence] && (i == 0 || patterns[i-1].sentence != p.sentence) {
				t.Errorf("%s repeats %q", name, p.sentence)
			}
			seen[p.sentence] = true
		}
	})
}

func TestEveryPatternCanWin(t *testing.T) {
	eachFile(t, func(name string, patterns []pattern, users []*tool) {
		seen := map[string]bool{}
		for _, p := range patterns {
			text := strings.Join(p.words, " ")
			example := strings.Fields(strings.ReplaceAll(text, "*", "?"))
			wins := slices.ContainsFunc(users, func(user *tool) bool {
				count, sentence := First(user.name, example)
				return count == len(example) && sentence == p.sentence
			})
			if !wins || seen[text] {
				t.Errorf("%s: no tool reaches %s", name, text)
			}
			seen[text] = true
			if p.carries != "" && indexOf(p.carries) == indexOf("") {
				t.Errorf("%s: there is no tool %s", name, p.carries)
			}
		}
	})
}

// Such a row would hide every missing one.
func TestNoRowTakesAllFlags(t *testing.T) {
	for i := range tools {
		for _, word := range []string{"?", "-?", "--?", "-f?", "-fno-?", "-m?", "-g?", "+?"} {
			if _, sentence := First(tools[i].name, []string{word}); sentence != "" {
				t.Errorf("%s %s: %s", tools[i].name, word, sentence)
			}
		}
	}
}
