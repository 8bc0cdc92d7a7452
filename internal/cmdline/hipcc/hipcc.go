// Package hipcc translates the command lines of AMD's wrapper around clang into clang's own.
// It is pure: it learns of variables and of ROCm only from a machine.
package hipcc

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// use is one argument, with its separate values.
type use struct {
	equivalent.Flag
	row     option
	value   string
	isInput bool
}

// translation is the state of one.
type translation struct {
	equivalent.Command
	machine machine.Machine
	rocm    installation
	uses    []*use
	last    map[setting]*use
	// own are the words that come of the arguments.
	own   []equivalent.Word
	archs []string

	hasHIP, hasC, hasCPlusPlus bool
}

// Translate returns the command with which a clang does what hipcc would. argv[0] leads to ROCm.
func Translate(m machine.Machine, argv []string) (*equivalent.Command, error) {
	if platform := machine.Getenv(m, "HIP_PLATFORM"); platform != "" && platform != "amd" && platform != "hcc" {
		return nil, fmt.Errorf("HIP_PLATFORM=%s is refused: hipcc would run another compiler; HIPCC_VERBOSE=1 shows that command", platform)
	}
	t := &translation{Command: equivalent.Command{Compiler: progname.HIPCC, Program: equivalent.Clang(m), Original: argv}, machine: m, last: map[setting]*use{}}
	t.read(argv[1:])
	t.rocm = findROCm(m, argv[0], t.last[rocmPath])
	t.Without = func(left *equivalent.Flag) []string {
		rest := []string{argv[0]}
		for _, u := range t.uses {
			if &u.Flag != left {
				rest = append(rest, u.Words...)
			}
		}
		if other, err := Translate(m, rest); err == nil {
			return other.Argv()
		}
		return nil
	}
	t.applyUses()
	if t.answer(); t.Reply == "" && len(t.uses) == 0 {
		return nil, errors.New("there is no input file")
	} else if t.Reply == "" {
		before, after := t.linkDefaults()
		t.Words = slices.Concat(t.commonDefaults(), t.compileDefaults(), before, t.own, after)
	}
	return &t.Command, t.Refusal()
}

func (t *translation) read(words []string) {
	known := options.TableOf(t.machine.Clang().Major())
	for len(words) > 0 {
		u := &use{}
		a, count := equivalent.FirstArg(known, slices.Values(words))
		if u.row, u.value = rowFor(words[0]); u.row.clang != asWritten {
			count = 1
		} else if a != nil {
			u.isInput = a.Is(opt.INPUT)
			u.value = cmp.Or(u.value, a.Value())
		}
		u.Words, words = words[:count], words[count:]
		t.uses, t.Flags, t.last[u.row.sets] = append(t.uses, u), append(t.Flags, &u.Flag), u
	}
	t.IsVerbose = t.last[verbose] != nil || machine.Getenv(t.machine, "HIPCC_VERBOSE") != ""
}

// applyUses names each input's language, until the command line names one itself.
func (t *translation) applyUses() {
	current, isNamed := "none", false
	for _, u := range t.uses {
		switch u.Mark(u.row.fit, u.row.note); {
		case u.row.sets == language:
			current, isNamed = u.value, u.value != "none"
		case u.isInput && !isNamed && t.languageOf(u.Words[0]) != current:
			current = t.languageOf(u.Words[0])
			t.own = append(t.own, equivalent.Caused(&u.Flag, "-x", current)...)
		}
		if u.isInput {
			isPlain := current == "none" && languages[path.Ext(u.Words[0])] != ""
			t.hasHIP, t.hasC = t.hasHIP || current == "hip", t.hasC || current == "c"
			t.hasCPlusPlus = t.hasCPlusPlus || current == "hip" || current == "c++" || isPlain
		}
		switch {
		case u.row.sets == arch:
			t.own = append(t.own, t.archWords(&u.Flag, u.value)...)
		case u.row.clang == asWritten:
			t.own = append(t.own, equivalent.Caused(&u.Flag, u.Words...)...)
		case u.row.clang != "":
			t.own = append(t.own, equivalent.Caused(&u.Flag, strings.Replace(u.row.clang, "%", u.value, 1))...)
		}
	}
}

func (t *translation) languageOf(file string) string {
	suffix := path.Ext(file)
	switch language := cmp.Or(languages[suffix], "none"); {
	case language != "hip" || suffix == ".hip":
		return language
	case machine.Getenv(t.machine, "HIP_COMPILE_CXX_AS_HIP") == "0", t.last[openMPTargets] != nil && !strings.HasPrefix(suffix, ".cu"):
		return "none"
	}
	return "hip"
}

// archWords leaves out gfx000, which is how ROCm's tools list the CPU.
func (t *translation) archWords(cause *equivalent.Flag, list string) (words []equivalent.Word) {
	for name := range strings.SplitSeq(list, ",") {
		if name != "" && name != "gfx000" {
			t.archs, words = append(t.archs, name), append(words, equivalent.Caused(cause, "--offload-arch="+name)...)
		}
	}
	return words
}

// isOn reports whether a setting comes after its opposite.
func (t *translation) isOn(on, off setting) bool {
	return slices.Index(t.uses, t.last[on]) > slices.Index(t.uses, t.last[off])
}

// answer replies to a command line that only asks something.
func (t *translation) answer() {
	asked := cmp.Or(t.last[version], t.last[shortVersion], t.last[compileFlags], t.last[linkFlags])
	if asked == nil {
		return
	}
	var flags []equivalent.Word
	switch t.Words = equivalent.Caused(&asked.Flag, "--version"); asked.row.sets {
	case version:
		t.Reply, t.AsksVersion = "HIP version: "+t.rocm.release()+"\n", true
		return
	case shortVersion:
		t.Reply = t.rocm.release() + "\n"
	case compileFlags:
		t.hasHIP, t.hasCPlusPlus = true, true
		flags = slices.Concat(t.commonDefaults(), t.compileDefaults())
	default:
		before, after := t.linkDefaults()
		flags = slices.Concat(t.commonDefaults(), before, after)
	}
	if asked.Mark(equivalent.Approximate, "clang has no such question; gdriver answers it through a link named hipcc"); flags != nil {
		t.Reply = prose.CommandLine(slices.Collect(equivalent.Texts(flags))) + "\n"
	}
}
