package compdb

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
)

// SplitCommand finds the compiler's run in a shell line such as
// "cd dir && ccache clang -c a.c && touch done". Dir is "" unless the line changes folder.
func SplitCommand(text string) (Entry, error) {
	commands, err := shell.Split(text)
	dir := ""
	for _, words := range commands {
		switch {
		case len(words) == 2 && words[0] == "cd":
			dir = within(dir, words[1])
		case slices.Contains([]string{":", "true", "rm", "mkdir", "echo", "set"}, words[0]):
		default:
			e := Unwrap(words)
			e.Dir = within(dir, e.Dir)
			return e, nil
		}
	}
	return Entry{Dir: dir}, err
}

// Unwrap takes from the front of a command all that only launches the compiler.
func Unwrap(argv []string) Entry {
	if len(argv) == 3 && argv[1] == "-c" && slices.Contains([]string{"sh", "bash", "dash"}, filepath.Base(argv[0])) {
		if e, err := SplitCommand(argv[2]); err == nil {
			return e
		}
	}
	// CC="ccache clang" reaches some databases as one word.
	if len(argv) > 0 && strings.Contains(argv[0], " ") {
		if words := strings.Fields(argv[0]); len(words) > 1 && progname.IsLauncher(words[0]) {
			argv = append(words, argv[1:]...)
		}
	}
	at := compilerIndex(argv)
	e := Entry{Argv: argv[at:]}
	setsVariables, isDisabled := true, false
	for _, word := range argv[:at] {
		switch isOption := strings.HasPrefix(word, "-"); {
		case word == "chdir" || setsVariables && isOption && word != "--":
			return Entry{Argv: argv} // env -i, -u and -C: the compiler does not run as it is written
		case isAssignment(word) && setsVariables:
			isDisabled = isDisabled || strings.HasPrefix(word, "CCACHE_DISABLE=")
			if !strings.HasPrefix(strings.TrimPrefix(word, "S"), "CCACHE_") {
				e.Env = append(e.Env, word)
			} else {
				e.LauncherSettings = append(e.LauncherSettings, word)
			}
		case isAssignment(word) && e.Launcher != "":
			e.LauncherSettings = append(e.LauncherSettings, word)
		default:
			setsVariables = filepath.Base(word) == "env"
			if program := strings.TrimPrefix(word, "--launcher="); e.Launcher == "" && !isDisabled && progname.IsLauncher(program) {
				e.Launcher = program
			}
		}
	}
	return e
}

// compilerIndex is 0 if the command starts with its compiler, or has none. No list could
// hold every launcher, so any program counts as one that is given a compiler's command line.
func compilerIndex(argv []string) int {
	start := 0
	for start+1 < len(argv) && !isFlag(argv[start+1]) &&
		(progname.IsLauncher(argv[start]) || isAssignment(argv[start]) || filepath.Base(argv[start]) == "env") {
		start++
	}
	if start == len(argv) || isFlag(argv[start]) || isInput(argv[start]) || isCompilerAt(argv, start) {
		return start
	}
	// The options of a launcher may name anything, and "--" ends them.
	if end := slices.Index(argv, "--"); end > start && isCompilerAt(argv, end+1) {
		return end + 1
	}
	for i := start + 1; i < len(argv) && argv[i] != "-o" && !isInput(argv[i]); i++ {
		if isCompilerAt(argv, i) && slices.ContainsFunc(argv[i+1:], func(word string) bool { return isFlag(word) || isInput(word) }) {
			return i
		}
	}
	return start
}

// isCompilerAt is false for a launcher whose name ends like a compiler's, such as launch-cc.
func isCompilerAt(argv []string, i int) bool {
	isNamed := func(i int) bool {
		return i < len(argv) && !isFlag(argv[i]) && !isInput(argv[i]) && !isAssignment(argv[i]) &&
			(progname.Parse(argv[i]).Tool != "" || isClang(argv[i]))
	}
	return isNamed(i) && (isClang(argv[i]) || !isNamed(i+1))
}

func isInput(word string) bool { return !isFlag(word) && HasInputSuffix(word) }

// HasInputSuffix reports whether clang would tell a file's type by its name.
func HasInputSuffix(word string) bool {
	return actions.TypeForExtension(strings.TrimPrefix(filepath.Ext(word), ".")) != actions.Invalid
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") }

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && (name[0] < '0' || name[0] > '9') && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

// On returns m, which must be in the entry's folder, with the entry's variables set.
func (e Entry) On(m machine.Machine) machine.Machine {
	if len(e.Env) == 0 {
		return m
	}
	return withVariables{m, e.Env}
}

type withVariables struct {
	machine.Machine
	env []string
}

func (m withVariables) LookupEnv(name string) (string, bool) {
	for _, variable := range slices.Backward(m.env) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value, true
		}
	}
	return m.Machine.LookupEnv(name)
}
