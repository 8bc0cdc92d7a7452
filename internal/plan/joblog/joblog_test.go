package joblog

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/gdriver/gdriver/jobs"
)

const buildOutput = `[1/2] Building "a.o" from "a.cu"
make: warning: Clock skew detected
clang++-19: warning: CUDA is too new [-Wunknown-cuda-version]
 (in-process)
 "/opt/llvm/bin/clang-19" "-cc1" "-triple" "nvptx64-nvidia-cuda" "-main-file-name" "a.cu" "-target-cpu" "sm_80" "-fdebug-compilation-dir=/var/tmp" "-D" "Q=\"\$x\\\"" "-cuid=766e3eebd1996836" "-o" "/var/tmp/a-sm_80-1d6a3e.s" "/var/tmp/a.cu"
12:00:01 #7  "/cuda/bin/ptxas" "--gpu-name" "sm_80" "--output-file" "/var/tmp/a-sm_80-c4d2a0.o" "/var/tmp/a-sm_80-1d6a3e.s"
a.cu:3:1: warning: a "quoted" "word
    3 | "as" "text"
  "some" "json",
 "/cuda/bin/fatbinary" --create /var/tmp/a-c2eaaa.fatbin --image=profile=sm_80,file=/var/tmp/a-sm_80-c4d2a0.o
 "/usr/bin/x86_64-linux-gnu-ld.gold" "-o" "app" "-L/opt/llvm/lib" "-L/opt/llvm-2/lib" "-L/x/opt/llvm"
`

func TestParseAndNormalize(t *testing.T) {
	log, err := Parse(buildOutput)
	if err != nil {
		t.Fatal(err)
	}
	log = NewNormalizer(log.Places()...).Log(log)
	const want = `warning: CUDA is too new [-Wunknown-cuda-version]
[cc1:device:sm_80] $LLVM/bin/clang
  -cc1
  -triple nvptx64-nvidia-cuda
  -main-file-name a.cu
  -target-cpu sm_80
  -fdebug-compilation-dir=$WORK
  -D "Q=\"$x\\\""
  -cuid=$CUID
  -o $TMP/a-sm_80.s
  $WORK/a.cu
[ptxas:device:sm_80] /cuda/bin/ptxas
  --gpu-name sm_80
  --output-file $TMP/a-sm_80.o
  $TMP/a-sm_80.s
[fatbinary:device] /cuda/bin/fatbinary
  --create $TMP/a.fatbin
  --image=profile=sm_80,file=$TMP/a-sm_80.o
[ld:host] /usr/bin/x86_64-linux-gnu-ld.gold
  -o app
  -L$LLVM/lib
  -L/opt/llvm-2/lib
  -L/x/opt/llvm
`
	if diff := cmp.Diff(want, log.Golden()); diff != "" {
		t.Fatal(diff)
	}
	if got := log.Jobs[2].Inputs; !slices.Equal(got, []Input{{"$TMP/a-sm_80.o", 1}}) || log.Jobs[2].Source != "a.cu" {
		t.Errorf("fatbinary reads %v, from %q", got, log.Jobs[2].Source)
	}
}

func TestTemporaryNamesStayDistinct(t *testing.T) {
	got := NewNormalizer(Place{"/t", TempName}).Text("/t/a-111111.o,/t/a-222222.o,/t/a-111111.o,/t/a-222222-333333.hipfb,a-222222.dwo,b-facade.c,/t/my-facade-444444.o")
	if want := "$TMP/a.o,$TMP/a~2.o,$TMP/a.o,$TMP/a.hipfb,a.dwo,b-facade.c,$TMP/my-facade.o"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBrokenTextHasALine(t *testing.T) {
	if _, err := Parse("x\n \"clang\" \"-cc1\" \"-D\" \"two\nlines\"\n \"clang\" \"-cc1\" \"-o\n \"ld\" \"a.o\"\n"); err == nil || !strings.HasPrefix(err.Error(), "4: ") {
		t.Errorf("a job that was cut gave %v", err)
	}
	if _, err := ParseGolden("[ld] ld\n  -o a\n-lc\n"); err == nil || !strings.HasPrefix(err.Error(), "3: ") {
		t.Errorf("a flag without indent gave %v", err)
	}
}

func TestWordsSurviveBothForms(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringOf(rapid.SampledFrom([]rune("a-= \t\n\"\\$#é]")))
		argv := append([]string{"/bin/clang", "-cc1"}, rapid.SliceOf(word).Draw(t, "args")...)
		log, err := Parse(string(jobs.AppendCommand(nil, argv, true)))
		if err == nil {
			log, err = ParseGolden(log.Golden())
		}
		if err != nil || len(log.Jobs) != 1 || !slices.Equal(log.Jobs[0].Argv, argv) {
			t.Fatalf("got %+v, %v", log, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(buildOutput)
	f.Add(manglings["fold"](cleanLog, 72))
	f.Add("error: x\n[ld:host] ld\n  -o \"a b\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (*Log, error){Parse, ParseMangled, ParseGolden} {
			log, err := parse(text)
			if err != nil {
				continue
			}
			log = NewNormalizer(log.Places()...).Log(log)
			if again, err := ParseGolden(log.Golden()); err != nil || len(again.Jobs) != len(log.Jobs) {
				t.Fatalf("the golden form does not read back: %v\n%s", err, log.Golden())
			}
		}
	})
}
