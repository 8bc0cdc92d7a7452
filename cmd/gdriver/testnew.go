package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/gdriver/gdriver/internal/cmd/test"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/machine"
)

// newScript is "gdriver test --new".
func (p *process) newScript(path, realClang string, command *commandFlags) int {
	argv, err := command.argv()
	if err != nil {
		return p.misuse("test", err)
	}
	if _, err := os.Lstat(path); err == nil {
		return p.fail(errors.New(path + " exists, and was left as it is; --update records a script again"))
	}
	request := test.Request{Argv: argv, Driver: realClang}
	if realClang != "" && command.snapshot() == "" {
		if request.Machine, err = (choice{path: realClang}).open(); err == nil {
			request.Machine = machine.In(request.Machine, command.dir)
		}
	} else {
		request.Machine, err = p.machineFor(command, argv[0])
	}
	if err != nil {
		return p.fail(err)
	}
	if name := command.snapshot(); name == "windows" && !machine.Exists(machine.Live{}, name) {
		return p.fail(errors.New("a script cannot hold the built-in Windows machine, whose configuration files name its folders: use --machine sample, and --target in the command"))
	}
	line := p.asClang(compdb.Entry{Argv: argv}, request.Machine)
	if line.Refusal != nil {
		return p.fail(line.Refusal)
	} else if line.Translation != nil {
		request.Argv = append([]string{"clang++"}, line.Argv[1:]...)
	}
	// The script holds the machine as it is.
	if clang := request.Machine.Clang(); clang.StandIn() != nil {
		request.Machine = machine.AsRelease(request.Machine, 0)
		if realClang == "" {
			request.Release = clang.Major()
		}
	}
	if snapshot, ok := request.Machine.(*machine.Snapshot); ok {
		request.Snapshot = snapshot.WithLocalFiles(nil)
		request.IsSample = command.snapshot() == "" || command.snapshot() == "sample"
	}
	release := p.holdSignals()
	text, err := test.Write(request)
	release()
	if err == nil {
		err = p.writeResult(path, text)
	}
	if err != nil {
		return p.fail(err)
	}
	_, _ = fmt.Fprintln(p.Stderr, "wrote", path)
	return 0
}
