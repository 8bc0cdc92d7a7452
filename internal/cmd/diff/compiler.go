package diff

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
)

// Compiler is a real program, or the model under a name, and the flags that it always gets.
type Compiler struct {
	// Name is the full path of a real one.
	Name    string
	IsModel bool
	Flags   []string
}

func isModel(program string) bool {
	return strings.TrimSuffix(filepath.Base(program), ".exe") == "gdriver"
}

// compilerOf finds a program from a folder, which may be "".
func compilerOf(words []string, dir string) (Compiler, error) {
	c := Compiler{words[0], isModel(words[0]), words[1:]}
	if c.IsModel && len(words) > 1 && !strings.HasPrefix(words[1], "-") && progname.Parse(words[1]).IsClang {
		c.Name, c.Flags = words[1], words[2:]
	}
	if strings.Contains(c.Name, "/") && !filepath.IsAbs(c.Name) {
		c.Name = filepath.Join(dir, c.Name)
		if !filepath.IsAbs(c.Name) {
			c.Name = "./" + c.Name
		}
	}
	if c.IsModel {
		return c, nil
	}
	if err := compdb.CheckCompiler("", c.Name); err != nil {
		return c, err
	} else if progname.Translated(c.Name) != "" {
		return c, errors.New(c.Name + " cannot be given clang's command lines; its own are translated where --from has them")
	}
	path, err := exec.LookPath(c.Name)
	if err != nil {
		return c, errors.New("there is no program " + words[0])
	}
	c.Name, err = filepath.Abs(path)
	return c, err
}

// ParseCompiler reads a side that is given many commands, such as "clang-22 -O2" or "gdriver clang-19".
func ParseCompiler(text string) (Compiler, error) {
	words := []string{text}
	if _, err := exec.LookPath(text); err != nil {
		line, err := compdb.SplitCommand(text)
		if err != nil {
			return Compiler{}, fmt.Errorf("%s: %w", text, err)
		} else if len(line.Env) > 0 {
			return Compiler{}, fmt.Errorf("%s: a side that is given many commands cannot set variables", text)
		}
		words = line.Argv
	}
	if len(words) == 0 {
		return Compiler{}, fmt.Errorf("%q is no compiler: each side is one such as clang-22 or gdriver", text)
	}
	return compilerOf(words, "")
}
