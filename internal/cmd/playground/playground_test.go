package playground

import (
	"cmp"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/machine"
)

var update = flag.Bool("update", false, "rewrite docs/glossary.md")

func TestLessons(t *testing.T) {
	for i, l := range lessons {
		judge := func(command, choice string) *Verdict {
			return new(Session).Answer(Request{Sides: []Side{{Command: command}}, Lesson: i + 1, Choice: choice}).Verdict
		}
		if shown := new(Session).Answer(Request{Sides: []Side{{Command: l.Command}}}).Sides[0]; shown.Drawing == nil || judge(l.Command, "").IsDone || judge("clang", l.Choices[0]).IsDone {
			t.Errorf("%s is done at its start, or has errors: %q", l.Title, shown.Errors)
		}
		right := slices.DeleteFunc(slices.Clone(l.Choices), func(choice string) bool { return !judge(l.Solution, choice).IsRight })
		if want := [...]string{"ptxas", "3", "fatbinary", "nvlink", "register", "lld", "the host's", "LLVMgold.so, loaded by the linker"}[i]; !slices.Equal(right, []string{want}) {
			t.Errorf("%s: the right choices are %q, not %q", l.Title, right, want)
		}
	}
	last := lessons[len(lessons)-1]
	if v := new(Session).Answer(Request{Sides: []Side{{Command: last.Solution + " -fuse-ld=lld"}}, Lesson: len(lessons), Choice: "the linker itself"}).Verdict; !v.IsRight {
		t.Errorf("with lld: %+v", v)
	}
}

var termPattern = regexp.MustCompile(`\[([^]|]*)\|?([^]]*)]`)

func TestGlossary(t *testing.T) {
	link := func(text string) string {
		return termPattern.ReplaceAllStringFunc(text, func(use string) string {
			parts := termPattern.FindStringSubmatch(use)
			name := cmp.Or(parts[2], parts[1])
			if !slices.ContainsFunc(glossary[:], func(term Term) bool { return term.Name == name }) {
				t.Errorf("%s is not in the glossary", name)
			}
			return "[" + parts[1] + "](#" + strings.ToLower(strings.ReplaceAll(name, " ", "-")) + ")"
		})
	}
	for _, l := range lessons {
		link(l.Text + l.Task + l.Question + l.hint + l.moral)
	}
	const name = "../../../docs/glossary.md"
	want := "# Glossary\n\nThe lessons of [the playground](playground.md) link to the same entries.\n"
	for _, term := range glossary {
		want += "\n### " + term.Name + "\n\n" + link(term.Text) + "\n"
	}
	if *update {
		if err := os.WriteFile(name, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if got, err := os.ReadFile(name); string(got) != want {
		t.Errorf("%s is out of date; -update rewrites it (%v)", name, err)
	}
}

func TestSides(t *testing.T) {
	const log = ` "/usr/bin/clang" "-cc1" "-triple" "x86_64-pc-linux-gnu" "-emit-obj" "-o" "a.o" "a.c"` + "\r\n"
	theirs := strings.ReplaceAll(string(machine.Sample().Format()), "\n", "\r\n")
	for _, c := range []struct {
		side Side
		want string
	}{
		{Side{Command: "$ ccache /usr/bin/clang++ -### \\\n  -c a.cu", Release: 19}, "Clang 19 on the sample machine: 4 steps"},
		{Side{Command: "nvcc -arch=sm_80 -c a.cu"}, "Clang's equivalent of this nvcc command has 4 steps"},
		{Side{Command: "hipcc --offload-arch=gfx90a a.cpp"}, "Targets: host, gfx90a"},
		{Side{Command: log}, "the pasted log, which gives no reasons: 1 step"},
		{Side{File: Pack("é.log", []byte("\xef\xbb\xbf"+log))}, "é.log, which gives no reasons: 1 step"},
		{Side{Command: "clang -c a.c", File: Pack("theirs.txtar", []byte(theirs))}, "Clang 22 on theirs.txtar: 1 step"},
		{Side{Command: "clang++ --offload-arc=sm_80 a.cu"}, "error: unknown argument '--offload-arc=sm_80'; did you mean '--offload-arch=sm_80'?"},
		{Side{Command: "clang++ --cuda-path=/opt/cuda a.cu"}, "The sample machine has CUDA in /usr/local/cuda"},
		{Side{Command: "nvcc -optix-ir a.cu"}, "only nvcc writes that format"},
		{Side{Command: "gcc a.c"}, "a command starts with clang"},
		{Side{}, "a command starts with clang"},
		{Side{Command: "clang --version"}, "no steps to explain"},
		{Side{Command: "clang a.c", Release: 7}, "clang 7 is not modelled"},
		{Side{File: Pack("empty.log", nil)}, "empty.log: there are no jobs"},
		{Side{File: Pack("a.log", []byte(log))[:30]}, "was the link cut?"},
		{Side{File: Pack("huge.log", make([]byte, 2*maxFileSize))}, "huge.log is larger than 8 MiB"},
	} {
		shown := new(Session).Answer(Request{Sides: []Side{c.side}}).Sides[0]
		got := shown.Place + ": " + strings.Join(shown.Errors, "\n")
		if shown.Drawing != nil {
			got += shown.Drawing.Summary
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%.80q:\n got %s\nwant %s", c.side.Command+c.side.File, got, c.want)
		}
	}
}

func TestComplete(t *testing.T) {
	for side, want := range map[Side]string{
		{Command: "clang++ --offload-ar"}:                      "--offload-arch= --offload-arch-tool=",
		{Command: "clang++ --offload-arch=sm_80,sm_9"}:         "--offload-arch=sm_80,sm_90 --offload-arch=sm_80,sm_90a",
		{Command: "clang++ --offload-arch=gfx95"}:              "--offload-arch=gfx950",
		{Command: "clang++ --offload-arch=gfx95", Release: 18}: "",
		{Command: "nvcc -rd"}:                                  "-rdc=",
		{Command: "clang++ -fgpu-rdc"}:                         "",
		{Command: "clang++ -fgpu "}:                            "",
	} {
		var got []string
		for _, c := range Complete(side) {
			got = append(got, c.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, want %s", side, got, want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(lessons[3].Solution, "", 19)
	f.Add("nvcc -rdc=true a.cu", ` "ld" "-o" "a.out" "a.o"`, 0)
	f.Fuzz(func(t *testing.T, command, file string, release int) {
		second := Side{Command: lessons[0].Command}
		if file != "" {
			second.File = Pack("file", []byte(file))
		}
		Complete(Side{Command: command, Release: release})
		unpack(file)
		for _, shown := range new(Session).Answer(Request{Sides: []Side{{Command: command, Release: release}, second}, Lesson: len(command) % 9}).Sides {
			if (shown.Drawing == nil) == (len(shown.Errors) == 0) {
				t.Errorf("%+v", shown)
			}
		}
	})
}
