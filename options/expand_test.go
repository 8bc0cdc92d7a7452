package options

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/machine"
)

func folderWith(t *testing.T, files map[string]string) machine.Machine {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return machine.Live{Dir: dir}
}

func TestWordsKnowTheirFile(t *testing.T) {
	m := folderWith(t, map[string]string{"outer": "\ufeff-a\r\n@inner '-c d'", "inner": "-b"})
	got, err := ExpandResponseFiles(m, Words([]string{"@outer", "@absent"}))
	want := []Word{{"-a", "outer"}, {"-b", "inner"}, {"-c d", "outer"}, {"@absent", ""}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBrokenUTF16NamesTheFile(t *testing.T) {
	_, err := ExpandResponseFiles(folderWith(t, map[string]string{"odd.rsp": "\xff\xfe-"}), Words([]string{"@odd.rsp"}))
	if err == nil || !strings.HasSuffix(err.Error(), "/odd.rsp'") {
		t.Errorf("got %v", err)
	}
}

func TestRunawayExpansionIsRefused(t *testing.T) {
	chain := func(length int, link, last string) map[string]string {
		files := map[string]string{fmt.Sprint(length): last}
		for i := range length {
			files[fmt.Sprint(i)] = strings.ReplaceAll(link, "NEXT", fmt.Sprint(i+1))
		}
		return files
	}
	for want, files := range map[string]map[string]string{
		"recursive expansion":       chain(3, "@NEXT", "@./0"),
		"more than 100000 files":    chain(40, "@NEXT @NEXT", ""),
		"256 levels":                chain(300, "@NEXT", "-c"),
		"more than 2000000 argumen": chain(14, "@NEXT @NEXT", strings.Repeat("-c ", 1000)),
	} {
		if _, err := ExpandResponseFiles(folderWith(t, files), Words([]string{"@0"})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzTokenize checks that words survive being escaped and read again.
func FuzzTokenize(f *testing.F) {
	f.Add([]byte("-a 'b c' \"d\\\"\" # e\\\r\nf \"open"))
	f.Add([]byte("\xff\xfe-\x00c\x00\x3d\xd8\x00\xde"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err != nil {
			return
		}
		for _, words := range [][]string{Tokenize(text), tokenizeConfig(text)} {
			words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
			var escaped []byte
			for _, word := range words {
				for _, c := range []byte(word) {
					escaped = append(escaped, '\\', c)
				}
				escaped = append(escaped, ' ')
			}
			if again := Tokenize(escaped); !slices.Equal(again, words) {
				t.Fatalf("%q became %q", words, again)
			}
		}
	})
}
