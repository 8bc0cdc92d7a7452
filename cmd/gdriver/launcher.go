package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
)

// namesProgram tells "gdriver COMPILER ARGS" from a command line that starts with an input.
func namesProgram(word string) bool {
	name := filepath.Base(word)
	isInput := compdb.HasInputSuffix(name) || strings.Contains(name+".", ".so.")
	if isInput || strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") {
		return false
	}
	if !strings.Contains(word, "/") && machine.Exists(machine.Live{}, word) {
		return driver.IsCompilerName(name)
	}
	path, err := exec.LookPath(word)
	if err != nil {
		// A compiler that is missing should be called so.
		return driver.IsCompilerName(name) && !machine.Exists(machine.Live{}, word)
	}
	return isScript(path) || isLinkedProgram(path)
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}

// isLinkedProgram is false for an object or an archive that happens to be executable.
func isLinkedProgram(path string) bool {
	file, err := span.Open(path)
	if err != nil {
		return false
	}
	defer file.Span().Release()
	parsed, err := elf.Parse(file.Span())
	return err == nil && parsed.Type != elf.Relocatable
}

// launch does the work of a clang that it models, and otherwise becomes the program. A script
// named clang may add flags, so it is run too.
func launch(ctx context.Context, p *process, argv []string) int {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		p.fail(fmt.Errorf("cannot run %s: no such program", argv[0]))
		return 127
	}
	become := func() int {
		err := syscall.Exec(path, argv, os.Environ())
		return p.fail(fmt.Errorf("cannot run %s: %w", path, err))
	}
	target, _ := filepath.EvalSymlinks(path)
	if !progname.Parse(target).IsClang || !driver.IsCompilerName(filepath.Base(path)) || machine.IsSelf(path) || isScript(path) {
		return become()
	}
	p.name, p.launched = filepath.Base(argv[0]), become
	p.live = sync.OnceValues(func() (machine.Machine, error) { return choice{path: path}.open() })
	if _, err := p.live(); err != nil {
		return become()
	}
	return runCompiler(ctx, p, argv)
}
