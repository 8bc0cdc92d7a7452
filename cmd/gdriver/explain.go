package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/cmd/explain"
	"github.com/gdriver/gdriver/internal/plan/explanation"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/internal/plan/page"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/spare"
	"github.com/gdriver/gdriver/machine"
)

type explainFlags struct {
	format, why, log, output string
	run                      bool
	spared                   *spare.Output
}

func (f *explainFlags) writer() func(*pipeline.Pipeline) []byte {
	switch f.format {
	case "text":
		return explain.Text
	case "html":
		return page.HTML
	case "json":
		return explanation.JSON
	case "dot":
		return explain.Dot
	case "mermaid":
		return explain.Mermaid
	}
	return nil
}

func (f *explainFlags) check(command *commandFlags) error {
	switch {
	case f.writer() == nil:
		return fmt.Errorf("--format is text, html, json, dot or mermaid, not %q", f.format)
	case f.why != "" && (f.run || f.format != "text"):
		return errors.New("--why answers in text, and cannot be used with --run or another --format")
	case command.file != "" && command.from == "":
		return errors.New("--file picks an entry of --from")
	case f.log != "" && (f.run || command.flags.NArg() > 0 || command.command+command.from+command.machine != "" || command.release != 0):
		return errors.New("--log explains what a clang has printed, and takes no command line, machine, release or --run")
	}
	return nil
}

func runExplain(ctx context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	command, f := addCommandFlags(flags), &explainFlags{}
	flags.StringVar(&f.format, "format", "text", "text, html, json, dot or mermaid")
	flags.StringVar(&f.why, "why", "", "follow this `flag` of yours into the steps, or trace a generated one to its cause")
	flags.StringVar(&f.log, "log", "", "explain this `file` of what any clang printed for -### or -v; - is standard input")
	flags.BoolVar(&f.run, "run", false, "build as well, and show each step's time and output")
	flags.StringVar(&command.file, "file", "", "with --from, only the entries for this `source`")
	flags.StringVar(&f.output, "o", "", "write to this `file`")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	if err := f.check(command); err != nil {
		return p.misuse("explain", err)
	}
	var err error
	if f.spared, err = command.output(f.output, spare.Text); err != nil {
		return p.fail(err)
	}
	if f.log != "" {
		return p.statusOf(p.explainLog(f))
	}
	lines, status := p.commandLines(command)
	if status != 0 {
		return status
	}
	switch {
	case len(lines) == 0:
		return p.fail(fmt.Errorf("%s has no entry for %s", command.from, command.file))
	case len(lines) > 1 && (f.run || f.format != "text"):
		return p.fail(fmt.Errorf("this explains one command, and %s has %d: pick one with --file SOURCE", command.from, len(lines)))
	}
	return p.explain(ctx, f, lines)
}

func (p *process) explainLog(f *explainFlags) error {
	if err := f.spared.Check(f.log); err != nil {
		return err
	}
	data, err := joblog.ReadFile(f.log, p.Stdin)
	if err != nil {
		return err
	}
	explained, err := pipeline.FromLog(f.log, data)
	if err != nil {
		return err
	}
	for _, line := range explained.Diagnostics() {
		_, _ = fmt.Fprintf(p.Stderr, "%s: %s\n", f.log, prose.Printable(line))
	}
	text, err := f.write(explained)
	if err != nil {
		return err
	}
	return p.writeResult(f.output, text)
}

func (f *explainFlags) write(explained *pipeline.Pipeline) ([]byte, error) {
	if f.why != "" {
		return explained.Why(f.why)
	}
	return f.writer()(explained), nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (p *process) explain(ctx context.Context, f *explainFlags, lines []commandLine) (status int) {
	var result []byte
	for _, line := range lines {
		if line.Refusal != nil {
			status = max(status, p.failed(line, line.Refusal))
			continue
		}
		explained := pipeline.Of(line.machine, line.Argv, line.Translation)
		if err := spareFilesOf(explained.Compilation, line.Dir, f.spared); err != nil {
			return p.fail(err)
		}
		text, own, err := p.explainLine(ctx, f, line, explained)
		if err != nil {
			own = p.failed(line, err)
		}
		if len(lines) > 1 && text != nil {
			text = append(append(prose.Wrap(nil, "== ", line.where), text...), '\n')
		}
		result, status = append(result, text...), max(status, own)
	}
	if ctx.Err() != nil || result == nil {
		return max(status, 1)
	}
	if err := p.writeResult(f.output, result); err != nil {
		return p.fail(err)
	}
	return status
}

// explainLine returns with the text the exit status of the build, if there is one.
func (p *process) explainLine(ctx context.Context, f *explainFlags, line commandLine, explained *pipeline.Pipeline) ([]byte, int, error) {
	c := explained.Compilation
	for _, d := range c.Diagnostics {
		_, _ = io.WriteString(p.Stderr, c.Render(d))
	}
	var err error
	status := 0
	switch {
	case c.Failed() && line.machine.AssumesInputs():
		return nil, 1, nil
	case c.Failed():
		_, _ = fmt.Fprintf(p.Stderr, "%s: note: \"gdriver doctor\" finds the cause; --machine sample needs no toolchain or files\n", p.name)
		return nil, 1, nil
	case len(explained.Steps) == 0:
		return nil, 1, errors.New("this command line has no steps to explain")
	case f.run && line.Dir != "" && !machine.IsDir(machine.Live{}, line.Dir):
		return nil, 1, fmt.Errorf("--run: cannot enter %s", line.Dir)
	case f.run:
		if status, err = p.runPipeline(ctx, explained, line.machine, f); err != nil {
			return nil, 1, err
		}
	}
	text, err := f.write(explained)
	return text, status, err
}

func (p *process) runPipeline(ctx context.Context, explained *pipeline.Pipeline, m machine.Machine, f *explainFlags) (int, error) {
	if m.AssumesInputs() {
		return 1, errors.New("--run needs a real clang: nothing can run on a snapshot or the sample machine")
	}
	if err := build.CanRun(m); err != nil {
		return 1, fmt.Errorf("--run: %w", err)
	}
	if explained.Compilation.Intent != driver.Build {
		return 1, errors.New("--run: this command line builds nothing")
	}
	builder, err := p.builder()
	if err != nil {
		return 1, err
	}
	builder.Machine = func() (machine.Machine, error) { return m, nil }
	stdio := p.Stdio
	if f.output == "" || f.output == "-" {
		stdio.Stdout = p.Stderr // the explanation has standard output to itself
	}
	defer p.holdSignals()()
	return explain.Run(ctx, explained, *builder, stdio, f.format == "html" || f.format == "json")
}
