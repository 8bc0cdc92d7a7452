package nvcc

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/options"
)

// hostCodePrefixes start the host compiler's options that shape the code that it makes. Under nvcc
// they never reach a kernel. The others bear on the text or the language, which both sides must share.
var hostCodePrefixes = strings.Fields(`-O -g -m -pg --coverage -fprofile -ftest-coverage -fcoverage -finstrument -fpatchable -fxray
	-flto -fsanitize -fstack- -fsplit-stack -fcf-protection -fzero-call -ftrivial-auto -ftrapv
	-ffast-math -ffp- -funsafe-math -fassociative-math -freciprocal-math -ffinite-math -fsigned-zeros -fmath-errno -ftrapping-math -frounding-math
	-finline -funroll -fvectorize -ftree- -fbuiltin -fomit-frame-pointer`)

func isForHostCode(a *options.Arg) bool {
	text := strings.Replace(a.Written().Spelling, "-fno-", "-f", 1)
	return !a.Has(options.NoXarch) && len(a.Written().Render(nil)) == 1 &&
		slices.ContainsFunc(hostCodePrefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isUnknownToClang(words []string) bool {
	args, missing := options.Parse(options.Words(words))
	return missing != nil || args.Peek(opt.UNKNOWN) != nil
}

// addHost adds the options that depend on the host compiler or on the sources' languages.
func (t *translation) addHost() {
	if u := t.last[hostLevel]; u != nil && u.value() != "0" {
		level := u.value()
		if len(level) > 1 || level > "3" {
			level = "3"
		}
		t.add(host, &u.Flag, "-O"+level)
	}
	if u := t.last[standard]; u != nil && t.hasC && t.hasCPlusPlus {
		u.Mark(refused, "clang would give it to the C sources too; compile those apart")
	} else if u != nil && t.hasCPlusPlus {
		t.add(compile, &u.Flag, "-std="+u.value())
	}
	if u := t.last[hostCompiler]; u != nil {
		name := progname.Parse(u.value())
		if arch := triple.Parse(name.Target).Arch; arch != triple.UnknownArch && arch != triple.Parse(t.machine.Clang().Triple).Arch {
			t.add(general, &u.Flag, "--target="+name.Target)
			u.Mark(approximate, "its name gives the target")
		} else if strings.HasPrefix(name.Base, "mpi") {
			u.Mark(refused, "that wrapper adds flags; pass those that it shows")
		}
	}
	t.words[userHost], t.words[host] = t.forClang(t.words[userHost]), t.forClang(t.words[host])
}

// forClang reads the host compiler's options as clang does.
func (t *translation) forClang(words []equivalent.Word) (out []equivalent.Word) {
	table, isWarned := options.TableOf(int(t.release.Number())), false
	for len(words) > 0 {
		a, count := equivalent.FirstArg(table, equivalent.Texts(words))
		switch f := words[0].Flag; {
		case a == nil:
			f.Mark(refused, words[0].Text+" lacks its value")
		case a.Is(opt.UNKNOWN):
			f.Mark(refused, "clang does not know "+words[0].Text)
		case t.hasCUDA && count == 1 && isForHostCode(a):
			out = append(out, equivalent.Caused(f, "-Xarch_host")...)
		case a.Is(opt.WGroup) && !isWarned:
			out, isWarned = append(out, equivalent.Caused(f, "-Wno-unknown-warning-option")...), true // GCC has others
		}
		out, words = append(out, words[:count]...), words[count:]
	}
	return out
}
