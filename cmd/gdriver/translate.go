package main

import (
	"context"
	"errors"
	"flag"
	"slices"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmd/translate"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
)

func runTranslate(_ context.Context, p *process, args []string) int {
	flags := flag.NewFlagSet("translate", flag.ContinueOnError)
	command := addCommandFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON, with the flag behind each word")
	if status, ok := p.parseFlags(flags, args); !ok {
		return status
	}
	lines, status := p.writtenLines(command)
	if status != 0 {
		return status
	}
	lines = slices.DeleteFunc(lines, func(line commandLine) bool { return progname.Translated(line.Argv[0]) == "" })
	if len(lines) == 0 {
		return p.misuse("translate", errors.New("there is no command of nvcc or hipcc, such as -- nvcc -c a.cu"))
	}
	entries := make([]compdb.Entry, len(lines))
	for i, line := range lines {
		if entries[i] = line.AsClang(line.machine); entries[i].Refusal != nil {
			status = p.failed(line, entries[i].Refusal)
		} else if !*asJSON {
			p.noteRemarks(entries[i])
		}
	}
	switch {
	case status != 0:
		return status
	case *asJSON:
		return p.statusOf(p.writeResult("", translate.JSON(entries)))
	}
	return p.statusOf(p.writeResult("", translate.Text(entries)))
}

// asClang says so if it translates.
func (p *process) asClang(e compdb.Entry, m machine.Machine) compdb.Entry {
	if e = e.AsClang(m); e.Translation != nil {
		p.noteOnce("this shows clang's equivalent of what " + e.Translation.Compiler + " would do; \"gdriver translate\" prints that command")
		p.noteRemarks(e)
	}
	return e
}

func (p *process) noteRemarks(e compdb.Entry) {
	for _, f := range e.Translation.Inexact() {
		p.noteOnce(prose.Printable(f.Remark()))
	}
}

// runInPlaceOf acts as nvcc or hipcc.
func runInPlaceOf(ctx context.Context, p *process, argv []string) int {
	m, err := p.compilersMachine()
	if err != nil {
		return p.fail(err)
	}
	e := compdb.Entry{Argv: argv}.AsClang(m)
	switch t := e.Translation; {
	case e.Refusal != nil:
		return p.fail(e.Refusal)
	case t.AsksVersion:
		identity := "gdriver " + ownVersion() + " in the place of " + t.Compiler + ", building with " + m.Clang().Banner + "\n"
		return p.statusOf(p.writeResult("", []byte(identity+t.Reply)))
	case t.Reply != "":
		return p.statusOf(p.writeResult("", []byte(t.Reply)))
	case t.IsVerbose:
		p.noteOnce("gdriver runs clang's equivalent: " + prose.CommandLine(e.Argv))
		p.noteRemarks(e)
	}
	p.name = "clang++"
	return runCompiler(ctx, p, e.Argv)
}
