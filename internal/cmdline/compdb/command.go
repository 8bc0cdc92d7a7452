package compdb

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/options"
)

func parse(argv []string) *options.Args {
	args, _ := options.Parse(options.Words(argv[1:]))
	return args
}

// OutputOf returns the value of a command's -o, however that is spelled, or "".
func OutputOf(argv []string) string {
	// Nearly every command has one plain -o, and parsing them all would slow a large database.
	mayBe := func(word string) bool { return strings.HasPrefix(word, "-o") || strings.HasPrefix(word, "--output") }
	switch i := slices.IndexFunc(argv, mayBe); {
	case i < 1:
		return ""
	case argv[i] == "-o" && i+1 < len(argv) && !strings.HasPrefix(argv[i-1], "-X") && !slices.ContainsFunc(argv[i+2:], mayBe):
		return argv[i+1]
	}
	return parse(argv).Peek(opt.LowerO).Value()
}

// defaultOutput is the object of an entry that names none.
func (e Entry) defaultOutput() string {
	if e.File == "" || !slices.Contains(e.Argv, "-c") || slices.ContainsFunc(e.Argv, func(word string) bool { return strings.HasPrefix(word, "@") }) {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(e.File), filepath.Ext(e.File)) + ".o"
}

// isFrontend knows the driver's own children, which Bear records too, at times with -c in front.
func isFrontend(argv []string) bool {
	args := argv[1:]
	if len(args) > 1 && args[0] == "-c" {
		args = args[1:]
	}
	return len(args) > 0 && strings.HasPrefix(args[0], "-cc1")
}

// isPartOfLink knows what Bear makes of "clang a.c b.o -o app": "clang -c b.o -o app a.c".
func isPartOfLink(argv []string) bool {
	n := len(argv)
	if n < 5 || argv[1] != "-c" || argv[n-3] != "-o" {
		return false
	}
	name := filepath.Base(argv[n-2])
	return argv[n-2] != "/dev/null" && (slices.Contains([]string{"", ".so", ".exe", ".out", ".elf"}, filepath.Ext(name)) || strings.Contains(name, ".so."))
}

// SameCompile reports whether two commands with one output differ only as a command differs
// from the one that ccache runs for it. Bear records both.
func SameCompile(a, b []string) bool {
	essence := func(argv []string) (words []string) {
		for _, arg := range parse(argv).Without(opt.LowerO, opt.FcolorDiagnostics, opt.MGroup).All() {
			words = append(words, arg.String())
		}
		slices.Sort(words)
		return words
	}
	return slices.Equal(a, b) || slices.Contains(b, "-fcolor-diagnostics") && slices.Equal(essence(a), essence(b))
}

// compilers remembers which programs are links to a clang.
type compilers map[string]bool

// isClang goes by the name, except for cc and c++, which are whatever they link to.
func (c compilers) isClang(dir, program string) bool {
	if name := filepath.Base(program); name != "cc" && name != "c++" {
		return isClang(name)
	}
	program = programIn(dir, program)
	if _, known := c[program]; !known {
		c[program] = linksToClang(program)
	}
	return c[program]
}

func isClang(program string) bool {
	name := progname.Parse(program)
	return name.IsClang || name.Base == "gdriver"
}

// CheckCompiler refuses a compiler such as gcc, unless it is only a link to a clang.
func CheckCompiler(dir, program string) error {
	if progname.IsOther(program) && !linksToClang(programIn(dir, program)) {
		return fmt.Errorf("%s is another compiler: gdriver takes the command lines of clang, nvcc and hipcc", program)
	}
	return nil
}

// programIn leaves a bare name to PATH.
func programIn(dir, program string) string {
	if strings.Contains(program, "/") && dir != "" {
		return within(dir, program)
	}
	return program
}

func linksToClang(program string) bool {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	return err == nil && isClang(path)
}
