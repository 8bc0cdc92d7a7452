package joblog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const cleanLog = `Debian clang version 22.1.8 (1~deb12u1)
Target: x86_64-pc-linux-gnu
Thread model: posix
InstalledDir: /opt/llvm/bin
clang++: warning: CUDA version 12.9 is only partially supported, and this sentence is long enough to be wrapped [-Wunknown-cuda-version]
clang++: warning: argument unused during compilation: '-L /x' [-Wunused-command-line-argument]
 "/opt/llvm/bin/clang" "-cc1" "-triple" "nvptx64-nvidia-cuda" "-S" "-main-file-name" "a b.cu" "-target-cpu" "sm_80" "-D" "TEXT=\"one two three four\"" "-I" "/home/zöë/my projects/a folder with a long name/include" "-internal-isystem" "/usr/lib/gcc/x86_64-linux-gnu/12/../../../../include/x86_64-linux-gnu/c++/12/and/on/and/on" "-o" "/tmp/a b-sm_80-1d6a3e.s" "-x" "cuda" "a b.cu"
 "/usr/local/cuda/bin/ptxas" "-m64" "-O0" "--gpu-name" "sm_80" "--output-file" "/tmp/a b-sm_80-c4d2a0.o" "/tmp/a b-sm_80-1d6a3e.s"
 "/opt/tools/bin/unheard-of" "-a" "/tmp/a b-sm_80-c4d2a0.o"
 "/opt/llvm/bin/clang-linker-wrapper" "--host-triple=x86_64-pc-linux-gnu" "--linker-path=/usr/bin/ld" "--" "/usr/bin/ld" "-z" "relro" "-o" "a.out" "/lib/x86_64-linux-gnu/Scrt1.o" "-L/usr/lib/gcc/x86_64-linux-gnu/12" "/tmp/a b-sm_80-c4d2a0.o" "-lstdc++" "-lm" "/lib/x86_64-linux-gnu/crtn.o"
`

const verboseLog = `clang version 22.1.8
 "/opt/llvm/bin/clang" -cc1 -triple x86_64-pc-linux-gnu -emit-obj -disable-free -main-file-name a.c -mrelocation-model pic -pic-level 2 -pic-is-pie -mframe-pointer=all -fmath-errno -ffp-contract=on -fno-rounding-math -mconstructor-aliases -funwind-tables=2 -target-cpu x86-64 -tune-cpu generic -debugger-tuning=gdb -fdebug-compilation-dir=/work -v -resource-dir /opt/llvm/lib/clang/22 -internal-isystem /opt/llvm/lib/clang/22/include -internal-isystem /usr/local/include -internal-externc-isystem /usr/include/x86_64-linux-gnu -internal-externc-isystem /include -internal-externc-isystem /usr/include -ferror-limit 19 -o /tmp/a-1d6a3e.o -x c a.c
clang -cc1 version 22.1.8 based upon LLVM 22.1.8 default target x86_64-pc-linux-gnu
End of search list.
 "/usr/bin/ld" -z relro --hash-style=gnu --build-id --eh-frame-hdr -m elf_x86_64 -pie -o a.out /lib/x86_64-linux-gnu/Scrt1.o /lib/x86_64-linux-gnu/crti.o -L/lib -L/usr/lib /tmp/a-1d6a3e.o -lgcc --as-needed -lgcc_s --no-as-needed -lc /lib/x86_64-linux-gnu/crtn.o
`

// cutAt breaks a line as a console does, at a number of characters.
func cutAt(line string, width int) (parts []string) {
	for runes := []rune(line); len(runes) > 0; runes = runes[min(width, len(runes)):] {
		parts = append(parts, string(runes[:min(width, len(runes))]))
	}
	return parts
}

// foldAt breaks after the last blank that fits. A longer word is cut, or else left whole.
func foldAt(line string, width int, cutsWords bool) (parts []string) {
	for len(line) > width {
		end := strings.LastIndexByte(line[:width], ' ') + 1
		if end <= 1 && cutsWords {
			end = width
		} else if end <= 1 {
			end = width + strings.IndexByte(line[width:]+" ", ' ') + 1
		}
		end = min(end, len(line))
		parts, line = append(parts, line[:end]), line[end:]
	}
	return append(parts, line)
}

var manglings = map[string]func(line string, width int) string{
	"console": func(line string, width int) string { return strings.Join(cutAt(line, width), "\n") },
	"console that trims": func(line string, width int) string {
		return strings.ReplaceAll(strings.Join(cutAt(line, width), "\n"), " \n", "\n")
	},
	"fold": func(line string, width int) string { return strings.Join(foldAt(line, width, true), "\n") },
	"mail": func(line string, width int) string {
		return strings.ReplaceAll(strings.Join(foldAt(line, width, false), "\n"), " \n", "\n")
	},
	"fold that trims": func(line string, width int) string {
		return strings.ReplaceAll(strings.Join(foldAt(line, width, true), "\n"), " \n", "\n")
	},
	"indented": func(line string, width int) string {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		return strings.ReplaceAll(strings.Join(foldAt(line, width, false), "\n"), " \n", "\n"+indent)
	},
	"quoted mail": func(line string, width int) string {
		return "> > " + strings.Join(foldAt(line, width, false), "\n> > ")
	},
	"continued": func(line string, width int) string {
		return strings.Replace(line, `" "`, "\" \\\n    \"", width/10)
	},
}

// A log may be refused, but never read as another.
func TestAMangledLogIsReadAsTheCleanOne(t *testing.T) {
	for _, text := range []string{cleanLog, verboseLog} {
		clean, _ := Parse(text)
		for name, mangle := range manglings {
			refused := 0
			for width := 60; width <= 160; width++ {
				var mangled strings.Builder
				for line := range strings.Lines(text) {
					fmt.Fprintln(&mangled, strings.TrimSuffix(mangle(strings.TrimSuffix(line, "\n"), width), "\n"))
				}
				if log, err := ParseMangled(mangled.String()); err != nil {
					refused++
				} else if diff := cmp.Diff(strings.Split(clean.Golden(), "\n"), strings.Split(log.Golden(), "\n")); diff != "" {
					t.Errorf("%s at %d:\n%s", name, width, diff)
					break
				}
			}
			if refused > 2 && text == cleanLog {
				t.Errorf("%s: %d widths are refused", name, refused)
			}
		}
	}
}

func TestALogThatIsWholeStaysSo(t *testing.T) {
	for _, text := range []string{cleanLog, verboseLog + "/usr/bin/ld: cannot find -lx\n-- Build files written\n", buildOutput, " \"clang\" \"-cc1\" \"-D\" \"two\nlines\"\n"} {
		clean, _ := Parse(text)
		if log, err := ParseMangled(text); err != nil || log.Golden() != clean.Golden() {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestAPieceOfAJobIsNamed(t *testing.T) {
	if _, err := ParseMangled("text\n\"-o\" \"a.o\" \"-x\" \"c\"\n\"-I\" \"x\"\n"); err == nil || !strings.Contains(err.Error(), "cut or wrapped") {
		t.Errorf("got %v", err)
	}
}

func TestALogFromWindows(t *testing.T) {
	const text = `clang.exe : clang: warning: it is unused [-Wunused]
At line:1 char:1
+ clang -### a.c
 "C:\\Program Files\\LLVM\\bin\\clang.exe" "-cc1" "-main-file-name" "a.c" "-fdebug-compilation-dir=D:\\work" "-resource-dir" "C:\\Program Files\\LLVM\\lib\\clang\\22" "-D" "N='\\n'" "-o" "C:\\Users\\Z\\AppData\\Local\\Temp\\a-1d6a3e.o" "D:\\work\\a.c"
 "C:\\VC\\bin\\link.exe" "-out:a.exe" "-libpath:C:\\VC\\lib" "C:\\Users\\Z\\AppData\\Local\\Temp\\a-1d6a3e.o"
`
	const want = `warning: it is unused [-Wunused]
[cc1:host] $LLVM/bin/clang
  -cc1
  -main-file-name a.c
  -fdebug-compilation-dir=$WORK
  -resource-dir $RESOURCE
  -D N='\n'
  -o $TMP/a.o
  $WORK/a.c
[ld:host] C:/VC/bin/link
  -out:a.exe
  -libpath:C:/VC/lib
  $TMP/a.o
`
	log, err := ParseMangled(text)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, NewNormalizer(log.Places()...).Log(log).Golden()); diff != "" {
		t.Error(diff)
	}
}
