// Package nvcc translates the command lines of NVIDIA's compiler into clang's, by one table.
// It is pure: it learns of files, variables and the toolkit only from a machine.
package nvcc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

// translation is the state of one.
type translation struct {
	equivalent.Command
	machine machine.Machine
	release *release.Release
	toolkit toolkit

	// all has the uses of each setting, and last the one that counts.
	all   map[setting][]*use
	last  map[setting]*use
	words [placeCount][]equivalent.Word

	phase           phase
	phaseFlag       *equivalent.Flag
	inputs, sources []input
	targets         []*target
	// These are the flags that ask for the GPU at hand, for separate compilation, and for that with LTO.
	native, rdc, lto *equivalent.Flag

	hasCUDA, hasC, hasCPlusPlus, hasObjects bool
	// isDeviceLinked says that there is a -dlink, whatever the phase.
	isDeviceLinked bool
	// linksDevice says that the command runs the linker wrapper, and leavesToWrapper that this packs the sources' device code.
	linksDevice, leavesToWrapper bool
}

// Translate returns the command with which a clang does what nvcc would. argv[0] leads to the toolkit.
func Translate(m machine.Machine, argv []string) (*equivalent.Command, error) {
	r, err := readAll(m, argv[1:])
	if err != nil {
		return nil, err
	}
	uses, blank := r.uses, translation{
		Command: equivalent.Command{Compiler: progname.NVCC, Program: equivalent.Clang(m), Original: argv, Files: r.files},
		machine: m, release: release.OrDefault(m.Clang().Major()), toolkit: findToolkit(m, argv[0]),
	}
	c, err := blank.translate(uses)
	if err != nil {
		return nil, err
	}
	c.Without = func(left *equivalent.Flag) []string {
		// The uses have the first places among the flags.
		at := slices.Index(c.Flags, left)
		other, err := blank.translate(slices.Concat(uses[:at], uses[at+1:]))
		if err != nil {
			return nil
		}
		return other.Argv()
	}
	return c, nil
}

func (t translation) translate(uses []*use) (*equivalent.Command, error) {
	if err := t.read(uses); err != nil {
		return nil, err
	} else if t.answer() {
		return &t.Command, nil
	}
	t.readTargets()
	t.readRelocatable()
	t.linksDevice = t.needsDeviceLink()
	for _, step := range [...]func(){
		t.addToolkit, t.addPhase, t.addTargets, t.addRelocatable, t.addOptimization, t.addPrecision, t.addHost, t.addInputs, t.addLink, t.addOutput,
	} {
		step()
	}
	if err := t.Refusal(); err != nil {
		return nil, err
	} else if len(t.inputs) == 0 {
		return nil, errors.New("there is no input file")
	}
	t.add(general, t.NewDefault("silence on flags that a step does not use"), "-Qunused-arguments")
	for at, words := range t.words {
		if t.needs(place(at)) {
			t.Words = append(t.Words, words...)
		}
	}
	return &t.Command, nil
}

func (t *translation) needs(at place) bool {
	switch {
	case targets <= at && at <= device:
		return t.hasCUDA
	case includes <= at && at <= compile:
		return len(t.sources) > 0
	case beforeInputs <= at && at <= runtime && at != inputs:
		return t.phase < object || t.phase == fatbin
	}
	return true
}

// read does what the table says of each option, and then sorts the other words.
func (t *translation) read(uses []*use) error {
	t.all, t.last = map[setting][]*use{}, map[setting]*use{}
	own, latest := make([]*use, len(uses)), map[string]*use{}
	for i, u := range uses {
		fresh := *u
		if own[i], t.Flags = &fresh, append(t.Flags, &fresh.Flag); len(u.rows) > 0 {
			t.note(&fresh)
			latest[u.longName()] = &fresh
		}
	}
	if t.phaseFlag == nil {
		t.phase, t.phaseFlag = program, t.NewDefault("link")
	}
	for _, u := range own {
		switch word := u.Words[0]; {
		case u.rows == nil && (word == "-" || !strings.HasPrefix(word, "-")):
			t.readInput(&u.Flag)
		case u.rows == nil:
			if err := t.forward(u); err != nil {
				return err
			}
		case len(u.rows) == 0:
		case u.rows[0].addsUp() || latest[u.longName()] == u:
			t.apply(u)
		case latest[u.longName()].value() != u.value():
			u.Mark(dropped, "a later one overrides it")
		}
	}
	return nil
}

// note records the setting and the phase of a use.
func (t *translation) note(u *use) {
	row := u.rows[0]
	t.all[row.sets], t.last[row.sets] = append(t.all[row.sets], u), u
	t.IsVerbose, t.isDeviceLinked = t.IsVerbose || row.sets == verbose, t.isDeviceLinked || row.phase == deviceLink
	if row.phase > t.phase {
		t.phase, t.phaseFlag = row.phase, &u.Flag
	}
}

func (t *translation) apply(u *use) {
	for i, row := range u.rows {
		if u.Mark(row.fit, row.note); row.phase == 0 || row.phase == t.phase {
			t.add(row.at, &u.Flag, words(row.clang, u.items[i])...)
		}
	}
}

// forward hands on an option that nvcc does not know, if it was asked to.
func (t *translation) forward(u *use) error {
	toCompiler, toLinker := cmp.Or(t.last[forwardToCompiler], t.last[forwardToBoth]), cmp.Or(t.last[forwardToLinker], t.last[forwardToBoth])
	words, err := equivalent.ShellWords(u.Words[0])
	switch {
	case toCompiler == nil && toLinker == nil:
		err = errors.New("nvcc has no such option; one for the host compiler goes after -Xcompiler")
	case toCompiler != nil:
		t.add(userHost, &u.Flag, words...)
	default:
		t.add(userLinker, &u.Flag, "-Xlinker", u.Words[0])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", strings.TrimPrefix(u.Origin+": "+prose.Quote(u.Words[0]), ": "), err)
	}
	return nil
}

func (t *translation) add(at place, cause *equivalent.Flag, texts ...string) {
	t.words[at] = append(t.words[at], equivalent.Caused(cause, texts...)...)
}

// is reports whether a setting has been given a value.
func (t *translation) is(s setting, value string) bool {
	return t.last[s] != nil && t.last[s].value() == value
}

// flagOr returns the flag of a setting, or else a new default.
func (t *translation) flagOr(s setting, description string) *equivalent.Flag {
	if u := t.last[s]; u != nil {
		return &u.Flag
	}
	return t.NewDefault(description)
}

// answer reports whether the command line only asks something.
func (t *translation) answer() bool {
	codes, archs := t.last[listCode], t.last[listArch]
	switch asked := cmp.Or(t.last[version], t.last[help]); {
	case asked != nil:
		t.Words, t.AsksVersion = equivalent.Caused(&asked.Flag, "--version"), true
		t.Reply = fmt.Sprintf("CUDA toolkit in %s, release %s, V%[2]s.0\n", t.toolkit.root, t.toolkit.release())
		if t.toolkit.root == "" {
			t.Reply = "No CUDA toolkit was found; CUDA_PATH names one.\n"
		}
	case codes != nil || archs != nil:
		t.Words = equivalent.Caused(&cmp.Or(codes, archs).Flag, "--target=nvptx64", "--print-supported-cpus")
		t.Words[0].Flag.Mark(approximate, "clang lists its own architectures, in another form")
		for _, c := range t.toolkit.plainCapabilities() {
			line := "arch=compute_%,code=sm_%"
			if archs == nil {
				line = "sm_%"
			} else if codes == nil {
				line = "compute_%"
			}
			t.Reply += strings.ReplaceAll(line, "%", string(c)) + "\n"
		}
	}
	return t.Reply != ""
}
