package compdb

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

const sample = `[
  {"directory": "/w", "file": "é.cu", "command": "/usr/bin/ccache clang++-22 -DA=\\\"\\$$b\\\" -c 'é.cu' -o a.o"},
  {"directory": "sub", "file": "b.c",
   "arguments": ["sccache", "../bin/clang", "@flags", "b.c"], "command": "ignored"},
  {"directory": "/w", "command": ": && cd lib && CCACHE_DIR=/c ccache amdclang a.o && :"},
  {"directory": "/w", "command": "nvcc -c c.cu"}, {"directory": "/w", "command": "ccache /usr/bin/g++ -c d.cc"},
  {"directory": "/w", "command": "g++ -c e.cc"}, {"directory": "/w", "command": "clang-tidy f.c"}
]`

func TestParse(t *testing.T) {
	want := []Entry{
		{Dir: "/w", Argv: []string{"clang++-22", `-DA="$b"`, "-c", "é.cu", "-o", "a.o"}, Launcher: "/usr/bin/ccache", File: "é.cu", Output: "a.o", Line: 2},
		{Dir: "/base/sub", Argv: []string{"../bin/clang", "@flags", "b.c"}, Launcher: "sccache", File: "b.c", Line: 3},
		{Dir: "/w/lib", Argv: []string{"amdclang", "a.o"}, Launcher: "ccache", LauncherSettings: []string{"CCACHE_DIR=/c"}, Line: 5},
		{Dir: "/w", Argv: []string{"nvcc", "-c", "c.cu"}, Line: 6},
	}
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(sample)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": sample, "Windows": "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), "UTF-16": string(wide),
		"escaped": strings.ReplaceAll(sample, "é", `\u00e9`),
	} {
		db, err := Parse("/base/db.json", []byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !reflect.DeepEqual(db.Entries, want) {
			t.Errorf("%s: got %+v", name, db.Entries)
		}
		if got := db.Skipped(); got != "/base/db.json: skipped 3 entries for other compilers: clang-tidy (1), g++ (2)" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestLaunchers(t *testing.T) {
	const compile = "clang++-22 -c a.cc"
	for front, want := range map[string]Entry{
		"/opt/ccache-4.9":                  {Launcher: "/opt/ccache-4.9"},
		"CCache.exe":                       {Launcher: "CCache.exe"},
		"ccache distcc":                    {Launcher: "ccache"},
		"ccache max_size=1G":               {Launcher: "ccache", LauncherSettings: []string{"max_size=1G"}},
		"CCACHE_DISABLE=1 ccache":          {LauncherSettings: []string{"CCACHE_DISABLE=1"}},
		"/usr/bin/env CCACHE_DIR=c ccache": {Launcher: "ccache", LauncherSettings: []string{"CCACHE_DIR=c"}},
		"CPATH=i env LANG=C sccache":       {Launcher: "sccache", Env: []string{"CPATH=i", "LANG=C"}},
		"cmake -E env CPATH=i ccache":      {Launcher: "ccache", Env: []string{"CPATH=i"}},
		"cmake -E __run_co_compile --launcher=ccache --source=a.cc --": {Launcher: "ccache"},
		"ctest --launch --build-dir /src/clang --output a.o --":        {},
		"nice -n 10 time -p":                {},
		"build/launch-cc":                   {},
		"python3 wrap.py":                   {},
		"/bin/sh ../libtool --mode=compile": {},
	} {
		got, err := SplitCommand(front + " " + compile)
		if want.Argv = strings.Fields(compile); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", front, got, err)
		}
	}
	for _, argv := range [][]string{{"ccache clang", "a.c"}, {"/bin/sh", "-c", "cd . && ccache clang a.c"}} {
		if got := Unwrap(argv); strings.Join(got.Argv, " ") != "clang a.c" {
			t.Errorf("%q: got %+v", argv, got)
		}
	}
	for _, other := range []string{
		"nvcc -ccbin clang++ -c a.cu", "gcc -o clang -O2 a.c", "ln -s clang-22 clang", "main.c -o clang -c", "-o clang -c a.c",
		"env -i clang -c a.c", "cmake -E chdir d clang -c a.c", "ccache -s", "clang a.cc -c", "g++ a.cc -c", "clang -c -- cc",
	} {
		if got := Unwrap(strings.Fields(other)); strings.Join(got.Argv, " ") != other {
			t.Errorf("%s: got %+v", other, got)
		}
	}
}

func TestOutputs(t *testing.T) {
	for fields, want := range map[string]string{
		`"command": "clang -c a.c -ob.o"`:                      "b.o",
		`"command": "clang -c a.c --output=b.o"`:               "b.o",
		`"command": "clang -c a.c --output b.o"`:               "b.o",
		`"command": "clang -c a.c -o x.o -o b.o"`:              "b.o",
		`"command": "clang -o b.o -c a.c -mllvm -opt-bisect"`:  "b.o",
		`"command": "clang -c a.c -o b.o", "output": "up/b.o"`: "b.o",
		`"command": "clang @flags", "output": "b.o"`:           "b.o",
		`"command": "clang -c d/a.c", "file": "d/a.c"`:         "a.o",
		`"command": "clang a.c -Xlinker -o -Xlinker b"`:        "",
	} {
		db, err := Parse("db.json", []byte(`[{"directory": "/", `+fields+`}]`))
		if err != nil || db.Entries[0].Output != want {
			t.Errorf("%s: got %+v, %v", fields, db, err)
		}
	}
}

func TestTheDriversChildrenAreLeftOut(t *testing.T) {
	db, err := Parse("db.json", []byte(`[{"directory": "/", "command": "clang -cc1 a.c"},
		{"directory": "/", "command": "clang -c -cc1as a.s"}, {"directory": "/", "command": "clang -c a.c"}]`))
	if err != nil || len(db.Entries) != 1 || db.Entries[0].Line != 2 || db.Skipped() != "" {
		t.Errorf("got %+v, %v", db, err)
	}
}

func TestLatin1KeepsItsBytes(t *testing.T) {
	db, err := Parse("db.json", []byte("[{\"directory\": \"/\", \"command\": \"clang \\\"caf\xe9.c\\\"\"}]"))
	if err != nil || db.Entries[0].Argv[1] != "caf\xe9.c" {
		t.Errorf("got %+v, %v", db, err)
	}
}

func TestGenericNameFollowsItsLink(t *testing.T) {
	dir := t.TempDir()
	for link, target := range map[string]string{"c++": "clang-22", "cc": "gcc"} {
		if err := os.WriteFile(filepath.Join(dir, target), nil, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	db, err := Parse(dir+"/db.json", []byte(`[{"directory": ".", "command": "./c++ a.cc"}, {"directory": ".", "command": "./cc a.c"}]`))
	if err != nil || len(db.Entries) != 1 || db.Others["cc"] != 1 {
		t.Errorf("got %+v, %v", db, err)
	}
}

func TestMistakesHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "db:1:1: the JSON ends too early",
		"[\n {\"é\": 1,}]":             "db:2:10: invalid character '}'",
		"[{\"directory\": \"/w\"":      "db:1:20: the JSON ends too early",
		"[] []":                        "db:1:4: invalid character '[' after top-level value",
		"\n{}":                         "db:2:1: a compilation database is a list",
		"[\n  3]":                      "db:2:3: an entry must be an object",
		`[{"command": "clang"}]`:       `db:1:2: the entry has no "directory"`,
		`[{"directory": "/"}]`:         `db:1:2: the entry has neither`,
		`[{"directory": 1}]`:           `db:1:2: the entry's "directory" must be a string`,
		`[{"arguments": "clang"}]`:     `db:1:2: the entry's "arguments" must be a list of strings`,
		`[{"arguments": ["a", null]}]`: `db:1:2: the entry's "arguments" must be a list of strings`,
		strings.Repeat("[", 20000):     "db:1:10001: invalid character '[' exceeded max depth",

		`[{"directory": "/", "command": "clang 'a"}]`:     `db:1:2: in the entry's "command", a quote is not closed`,
		`[{"directory": "/", "command": "clang \u0000"}]`: `db:1:2: the entry has a NUL`,
	} {
		if _, err := Parse("db", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.50s: got %v, want %s", text, err, want)
		}
	}
	if _, err := Read("/dev/zero"); err == nil || !strings.Contains(err.Error(), "not a text file") {
		t.Errorf("an endless file gave %v", err)
	}
}
