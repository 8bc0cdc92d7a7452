package cache

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/remote"
	"github.com/gdriver/gdriver/internal/build/watch"
	"github.com/gdriver/gdriver/jobs"
)

// probe is a short run here that shows what a job would read: for a compile its preprocessor,
// and for another tool its start.
type probe struct {
	*run
	facts footprint.Footprint
	job   remote.Job
	// dependencies is a compile's list of the files that it found. The worker must write the same.
	dependencies []byte
}

// probe fails with the reason why the job stays here.
func (q *request) probe(ctx context.Context, next jobs.Runner) (*probe, error) {
	dir, err := scratch.Make(q.TempDir, "gdriver")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // scratch files
	p := &probe{job: remote.Job{Argv: q.Argv, Dir: q.dir, Outputs: q.outputs, IsCompile: q.Job.Tool == jobs.Compiler}}
	text, dependencies := dir+"/text", dir+"/dependencies"
	command := q.asking("--version")
	if p.job.IsCompile {
		if len(q.outputs) == 1 {
			p.job.Argv = slices.Insert(slices.Clone(q.Argv), 2, "-dependency-file", dependencies, "-MT", "all", "-sys-header-deps")
			p.job.Outputs = []string{q.outputs[0], dependencies}
		}
		command.Argv = preprocessing(p.job.Argv, text, dependencies, "-E", "-v")
	}
	if p.run, err = q.watched(ctx, command, next); err != nil {
		return nil, err
	} else if p.err != nil {
		return nil, errBadSource
	}
	if err := p.listFiles(); err != nil {
		return nil, err
	}
	for _, setting := range q.env {
		if name, _, _ := strings.Cut(setting, "="); name != "PWD" && !slices.Contains(slices.Concat(loaderVariables, searchVariables), name) {
			p.job.Env = append(p.job.Env, setting)
		}
	}
	if !p.job.IsCompile {
		return p, nil
	}
	if p.dependencies, err = os.ReadFile(dependencies); err != nil {
		return nil, err
	}
	if err := p.readText(text); err != nil {
		return nil, err
	}
	return p, p.dropTwinFolders()
}

// asking returns the command that only starts the tool. lld is told first which linker it is.
func (q *request) asking(flag string) jobs.Command {
	c, start := q.Command, 1
	if len(q.Argv) > 2 && q.Argv[1] == "-flavor" {
		start = 3
	}
	c.Stdio, c.Argv = jobs.Stdio{Stdout: io.Discard, Stderr: io.Discard}, append(slices.Clone(q.Argv[:start]), flag)
	return c
}

// preprocessing returns a compile with other outputs, and these words for its action.
func preprocessing(compile []string, text, dependencies string, action ...string) (argv []string) {
	for i, word := range compile {
		switch before := compile[max(i-1, 0)]; {
		case before == "-o":
			argv = append(argv, text)
		case before == "-dependency-file":
			argv = append(argv, dependencies)
		case isCodeAction(word):
			argv = append(argv, action...)
		default:
			argv = append(argv, word)
		}
	}
	return argv
}

// listFiles adds to what the probe read the files that only the job itself will.
func (p *probe) listFiles() error {
	if slices.ContainsFunc(slices.Concat(p.recorder.Written, p.recorder.Appended), func(name string) bool { return !scratch.In(name) }) {
		return errSideOutput
	}
	loader, err := remote.LoaderOf(p.dir.Path(p.Argv[0]))
	if err != nil {
		return err
	} else if loader != "" {
		p.recorder.See(watch.Use{Op: watch.Execute, Path: loader}) // the kernel opened it
	}
	for _, library := range p.deviceLibraries() {
		p.recorder.See(watch.Use{Op: watch.Read, Path: library})
	}
	view := footprint.NewView(p.dir, &p.cache.digests)
	for _, in := range p.inputs {
		switch fact := view.Ask(footprint.Content, p.temps.expand(in.name)); {
		case fact.Digest != in.digest:
			return footprint.ErrChanged
		case p.job.IsCompile && !scratch.In(fact.Path):
			p.recorder.See(watch.Use{Op: watch.Read, Path: fact.Path})
		default:
			p.job.Named = append(p.job.Named, fact)
		}
	}
	if p.facts, err = p.footprint(); err == nil && p.asksClock(p.facts) {
		return errClock
	}
	p.job.Seen, p.job.RealFolder = p.facts, p.realFolder
	return err
}

// readText learns from the preprocessor's output which files it entered, and fails if the
// assembler may read another.
func (p *probe) readText(name string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	p.job.Entered = map[string]bool{}
	var literals []byte
	for line := range bytes.Lines(text) {
		if rest, isStart := bytes.CutPrefix(line, []byte("# 1 ")); isStart {
			quoted, _ := strconv.QuotedPrefix(string(rest))
			file, _ := strconv.Unquote(quoted)
			p.job.Entered[path.Clean(file)] = true
		} else if !bytes.HasPrefix(line, []byte("# ")) && bytes.IndexByte(line, '"') >= 0 {
			literals = append(literals, line...)
		}
	}
	joined := regexp.MustCompile(`"\s*"`).ReplaceAll(bytes.ToLower(literals), nil)
	if regexp.MustCompile(`\.inc(bin|lude)\b[^(]`).Match(joined) {
		return errAssembles
	} else if !p.job.Entered[path.Clean(p.Argv[len(p.Argv)-1])] {
		return errBadSource // a flag has changed the form of the text
	}
	return nil
}

// dropTwinFolders leaves out the folders of headers that clang passes over as another name of
// one that it searches. On a worker they would be two.
func (p *probe) dropTwinFolders() error {
	searched := map[string]bool{}
	_, list, _ := strings.Cut(p.messages.stderr, "search starts here:")
	list, _, _ = strings.Cut(list, "\nEnd of search list.")
	for line := range strings.SplitSeq(list, "\n ") {
		folder, _, _ := strings.Cut(line, "\n")
		searched[path.Clean(folder)] = true
	}
	argv := p.job.Argv
	p.job.Argv = nil
	for i, word := range argv {
		flag := argv[max(i-1, 0)]
		isSearched := flag == "-I" || flag == "-iquote" || flag == "-idirafter" || flag != "" && flag[0] == '-' && strings.HasSuffix(flag, "isystem")
		if !isSearched || searched[path.Clean(word)] || !isFolder(p.dir.Path(word)) {
			p.job.Argv = append(p.job.Argv, word)
		} else if p.job.Argv = p.job.Argv[:len(p.job.Argv)-1]; slices.Contains(p.Argv, "-v") {
			return errListsTwins
		}
	}
	return nil
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
