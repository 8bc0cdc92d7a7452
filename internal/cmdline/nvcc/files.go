package nvcc

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

const linkerInput = "none"

// languages has clang's name for each kind of input.
var languages = map[string]string{
	".cu": "cuda", ".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".i": "cpp-output", ".ii": "c++-cpp-output", ".s": "assembler",
	".o": linkerInput, ".obj": linkerInput, ".a": linkerInput, ".lib": linkerInput, ".so": linkerInput,
}

// input is a file on the command line.
type input struct {
	*equivalent.Flag
	language string
}

func (in input) path() string { return in.Words[0] }

func (t *translation) readInput(f *equivalent.Flag) {
	in := input{f, languages[path.Ext(f.Words[0])]}
	if u := t.last[language]; u != nil {
		in.language = cmp.Or(languages["."+u.value()], u.value())
	}
	switch in.language {
	case "":
		if slices.Contains([]string{".ptx", ".cubin", ".fatbin", ".gpu", ".ltoir"}, path.Ext(in.path())) {
			f.Mark(refused, "clang takes no device code of this kind; give it to ptxas or fatbinary")
		} else {
			f.Mark(refused, "nvcc knows no such suffix; -x names the language")
		}
		return
	case linkerInput:
		t.hasObjects = true
		if t.phase >= object {
			f.Mark(dropped, "nothing is linked")
			return
		}
	default:
		t.sources = append(t.sources, in)
	}
	t.hasCUDA, t.hasC = t.hasCUDA || in.language == "cuda", t.hasC || in.language == "c" || in.language == "cpp-output"
	t.hasCPlusPlus = t.hasCPlusPlus || in.language == "cuda" || strings.HasPrefix(in.language, "c++")
	t.inputs = append(t.inputs, in)
}

// addInputs names a language only where clang++ would take another.
func (t *translation) addInputs() {
	current := linkerInput
	for _, in := range t.inputs {
		wanted := in.language
		if wanted == languages[path.Ext(in.path())] && wanted != "c" && wanted != "cpp-output" {
			wanted = linkerInput
		}
		if wanted != current {
			cause := in.Flag
			if u := t.last[language]; u != nil {
				cause = &u.Flag
			}
			t.add(inputs, cause, "-x", wanted)
		}
		t.add(inputs, in.Flag, in.path())
		if current = wanted; in.language != "cuda" && fatbin <= t.phase && t.phase <= ptx {
			in.Mark(refused, "it has no device code")
		}
	}
}

// phases has clang's words for each, and the output's name, in which "%" is the first source's stem.
var phases = [...]struct{ clang, output string }{
	program:      {"", "a.out"},
	library:      {"--emit-static-lib", "a.a"},
	deviceLink:   {"--offload-link -nostdlib -Xlinker --emit-registration-only", "a_dlink.o"},
	object:       {"-c", "%.o"},
	fatbin:       {"--offload-link -nostdlib -Xlinker --emit-fatbin-only", "%.fatbin"},
	cubin:        {"--offload-device-only -c", "%.cubin"},
	ptx:          {"--offload-device-only -S", "%.ptx"},
	preprocessed: {},
	dependencies: {},
}

func (t *translation) addPhase() {
	t.add(general, t.phaseFlag, strings.Fields(phases[t.phase].clang)...)
	switch {
	case t.phase == preprocessed && t.last[listsHeaders] != nil:
		t.last[listsHeaders].Mark(refused, "it does not go with -E")
	case t.phase == preprocessed && t.hasCUDA && len(t.sources) > 1:
		t.phaseFlag.Mark(refused, "preprocess each CUDA source alone")
	case t.phase == preprocessed && t.hasCUDA:
		t.add(general, t.phaseFlag, "--offload-device-only")
	case t.phase == dependencies && t.hasCUDA:
		t.add(general, t.phaseFlag, "--offload-host-only")
		t.phaseFlag.Mark(approximate, "headers that only device code includes are left out; -MD with gdriver lists them")
	case t.phase == deviceLink && !t.hasOwnWrapper():
		t.phaseFlag.Mark(refused, "with this release of clang, leave this step out and link the program with nvcc")
	case t.phase == deviceLink:
		t.phaseFlag.Mark(approximate, "only gdriver's linker wrapper can do this, and it links all architectures of the first object")
	}
	if t.isDeviceLinked && t.phase != deviceLink && fatbin <= t.phase && t.phase <= cubin {
		t.phaseFlag.Mark(refused, "it does not go with -dlink; take the image out of the program with \"gdriver inspect --extract\"")
	}
}

func (t *translation) addOutput() {
	named, dir, name := t.last[outputFile], t.last[outputDir], phases[t.phase].output
	isOfSource := strings.HasPrefix(name, "%") || t.phase == dependencies
	if len(t.sources) > 0 {
		name = strings.Replace(cmp.Or(name, "%.o"), "%", rawpath.Stem(t.sources[0].path()), 1)
	}
	cause := t.phaseFlag
	if dir != nil {
		cause, name = &dir.Flag, path.Join(dir.value(), name)
	}
	switch isClangs := dir == nil && (t.phase == program || t.phase == object || t.phase == dependencies); {
	case named != nil && len(t.sources) > 1 && t.phase >= object:
		named.Mark(refused, "there are several sources, and no link")
	case named == nil && (isClangs || t.phase == preprocessed):
	case isOfSource && len(t.sources) > 1:
		cause.Mark(refused, "clang can name the output of only one source; compile them one by one")
	case t.phase == dependencies && dir != nil && t.last[dependencyTarget] == nil:
		t.add(compile, cause, "-MT", name)
	case named == nil && t.phase != dependencies:
		t.add(output, cause, "-o", name)
	}
	if named != nil {
		t.add(output, &named.Flag, "-o", named.value())
	}
}
