package diff

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// askClang returns a real clang's answer, with temporary files in /tmp. Even for -### clang
// deletes and writes files, so those are moved into a scratch folder, whose name is taken out.
func askClang(ctx context.Context, path string, q ask.Question, patience time.Duration) (ask.Answer, error) {
	argv, dir := q.Argv, q.Dir
	scratch, err := os.MkdirTemp("", "gdriver-diff-")
	if err != nil {
		return ask.Answer{}, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // only scratch files
	args := driver.Plan(machine.In(machine.Sample().WithLocalFiles(machine.Live{Dir: dir}), dir), argv).Args
	if args == nil {
		args = &options.Args{}
	}
	overrides, back := divert(args, scratch, workdir.Of(dir))
	if args.Peek(opt.SaveTempsEQ) != nil {
		defer keepAssemblies(workdir.Of(dir))()
	}
	end := slices.Index(argv, "--")
	if end < 0 {
		end = len(argv)
	}
	q.Argv = slices.Concat([]string{filepath.Join(filepath.Dir(path), filepath.Base(argv[0]))}, argv[1:end], overrides, argv[end:])
	q.Env = slices.Concat(q.Env, []string{"TMPDIR=" + scratch})
	answer, err := ask.Program(ctx, path, q, patience)
	// An option that is unused is now called so twice.
	lines := strings.SplitAfter(back.Replace(answer.Stderr), "\n")
	for i := 0; i < len(overrides); i += 2 {
		quoted := back.Replace("unused during compilation: '" + overrides[i] + " " + overrides[i+1] + "'")
		if at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, quoted) }); at >= 0 {
			lines = slices.Delete(lines, at, at+1)
		}
	}
	answer.Stderr = strings.Join(lines, "")
	return answer, err
}

// tempDir is where both sides seem to have their temporary files.
const tempDir = "/tmp"

// divert returns options that override those whose files clang touches, and the way back.
func divert(args *options.Args, scratch string, dir workdir.Dir) (overrides []string, back *strings.Replacer) {
	var pairs []string
	add := func(spelling, file string) {
		if file == "" || file == "-" {
			return
		}
		// The file keeps its name, from which clang derives others.
		folder := filepath.Join(scratch, string(rune('a'+len(overrides)))) + "/"
		_ = os.Mkdir(folder, 0o777)
		overrides = append(overrides, spelling, folder+rawpath.Base(file))
		pairs = append(pairs, folder, strings.TrimSuffix(file, rawpath.Base(file)))
	}
	for _, id := range [...]opt.ID{opt.MJ, opt.SerializeDiags} {
		if a := args.Peek(id); a != nil {
			add(a.Spelling, a.Value())
		}
	}
	if args.Peek(opt.EmitStaticLib) != nil && args.Peek(opt.LowerC, opt.S, opt.E, opt.FsyntaxOnly) == nil {
		archive := cmp.Or(args.Peek(opt.LowerO).Value(), "a.out")
		if _, err := os.Lstat(dir.Path(archive)); err == nil {
			add("-o", archive)
		}
		// Without an -o of the user's, side outputs are named otherwise.
		if last := len(overrides) - 1; last > 0 && overrides[last-1] == "-o" && args.Peek(opt.LowerO) == nil {
			pairs = append([]string{overrides[last] + "-", "a-"}, pairs...)
		}
	}
	return overrides, strings.NewReplacer(append(pairs, scratch, tempDir)...)
}

var savingTemps sync.Mutex

// keepAssemblies returns a function that undoes the one write which no option can divert: under
// -save-temps, the assembler source that embeds HIP's linked code goes to the working folder.
func keepAssemblies(dir workdir.Dir) (restore func()) {
	savingTemps.Lock()
	list := func() (paths []string) {
		entries, _ := os.ReadDir(dir.Path("."))
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".mcin" && entry.Type().IsRegular() {
				paths = append(paths, dir.Path(entry.Name()))
			}
		}
		return paths
	}
	before := map[string][]byte{}
	for _, path := range list() {
		before[path], _ = os.ReadFile(path)
	}
	return func() {
		defer savingTemps.Unlock()
		for _, path := range list() {
			now, _ := os.ReadFile(path)
			if old, existed := before[path]; !existed {
				_ = os.Remove(path)
			} else if !bytes.Equal(old, now) {
				_ = atomicfile.Edit(path, old)
			}
		}
	}
}
