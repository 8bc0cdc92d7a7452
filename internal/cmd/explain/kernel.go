package explain

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/internal/format/elf"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

const (
	formLines = 80
	// mostSources is how many sources are compiled again in search of a kernel.
	mostSources = 4
)

// follower follows one kernel through a finished build. The IR is in no file of the build, so
// it repeats compiles.
type follower struct {
	*pipeline.Pipeline
	*recording
	found []pipeline.Form
}

func (f *follower) add(title, about string, s *pipeline.Step, lines []string) {
	if len(lines) > formLines {
		lines = append(lines[:formLines:formLines], "... and "+prose.Count(len(lines)-formLines, "more line"))
	}
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = prose.Printable(clipped(strings.ReplaceAll(line, "\t", "  "), longestLine))
	}
	if len(shown) > 0 {
		f.found = append(f.found, pipeline.Form{Title: title, About: about, Step: s, Lines: shown})
	}
}

// succeeded lists the steps that pass a test and whose output can be read.
func (f *follower) succeeded(test func(*pipeline.Step) bool) []*pipeline.Step {
	return slices.DeleteFunc(slices.Clone(f.Steps), func(s *pipeline.Step) bool { return f.kept[s.Result] == "" || !test(s) })
}

func makesCode(s *pipeline.Step) bool {
	return s.Is(jobs.Compiler) && s.Job.OutputType >= jobs.TypeIR && !s.Has("ir")
}

func (f *follower) forms(ctx context.Context) []pipeline.Form {
	compiles := f.succeeded(func(s *pipeline.Step) bool { return makesCode(s) && s.OnDevice() })
	compiles = f.succeeded(func(s *pipeline.Step) bool { return slices.Contains(compiles, s) && s.Lane == compiles[0].Lane })
	for _, s := range compiles[:min(len(compiles), mostSources)] {
		ir := f.moduleOf(ctx, s, "-debug-info-kind=line-tables-only")
		kernels := ir.kernels()
		if len(kernels) == 0 {
			continue
		}
		// The user's own is of more interest than one of a library's headers.
		k := kernels[max(0, slices.IndexFunc(kernels, func(k kernel) bool { return filepath.Base(k.file) == filepath.Base(s.Source) }))]
		if k.line > 0 {
			f.add("Source", "The kernel as it stands in "+filepath.Base(k.file)+", from line "+strconv.Itoa(k.line)+".", s, statement(f.linesOf(k.file), k.line-1))
		}
		f.add("LLVM IR", "What the compile for "+s.Lane+" makes of it, under the name "+k.name+".", s, ir.functions(func(name string) bool { return name == k.name }))
		f.addPTX(s, k)
		f.addMachineCode(ctx, s, k)
		f.addRegistration(ctx, s, k)
		break
	}
	return f.found
}

func (f *follower) linesOf(path string) []string {
	data, _ := f.Machine.ReadFile(path)
	return strings.Split(textfile.Decode(data), "\n")
}

// moduleOf repeats a compile for its IR. All that it writes goes into the scratch folder.
func (f *follower) moduleOf(ctx context.Context, s *pipeline.Step, more ...string) module {
	moved := map[string]string{}
	for _, earlier := range s.Needs {
		moved[pipeline.TempFolder+earlier.Outputs[0].Name] = f.kept[earlier.Result]
	}
	for i, file := range s.Job.SideOutputs {
		moved[file.Name] = filepath.Join(f.dir, "aside"+strconv.Itoa(i))
	}
	var argv []string
	for _, flag := range s.Flags() {
		if slices.Contains([]string{"-o", "-S", "-emit-obj", "-emit-llvm", "-emit-llvm-bc", "-emit-llvm-uselists", "-split-dwarf-output"}, flag.Words[0].Text) {
			continue
		}
		for _, w := range flag.Words {
			if option, value, _ := strings.Cut(w.Text, "="); moved[value] != "" {
				w.Text = option + "=" + moved[value]
			}
			argv = append(argv, cmp.Or(moved[w.Text], w.Text))
		}
	}
	path := filepath.Join(f.dir, "module"+s.ID+".ll")
	f.output(ctx, slices.Concat(argv, more, []string{"-w", "-emit-llvm", "-o", path}))
	return f.linesOf(path)
}

// output returns the lines that a program prints, or none if it fails.
func (f *follower) output(ctx context.Context, argv []string) []string {
	var out strings.Builder
	c := jobs.Command{Job: &jobs.Job{Dir: string(f.folder)}, Argv: argv, Stdio: jobs.Stdio{Stdout: &out, Stderr: io.Discard}, TempDir: f.dir}
	if (jobs.Processes{}).Run(ctx, c) != nil {
		return nil
	}
	return slices.DeleteFunc(strings.Split(out.String(), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
}

// from returns the lines from the first that has a text up to the next for which isLast, if given, holds.
func from(lines []string, text string, isLast func(string) bool) []string {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
	if start < 0 {
		return nil
	}
	for end := start + 1; isLast != nil && end < len(lines); end++ {
		if isLast(lines[end]) {
			return lines[start : end+1]
		}
	}
	return lines[start:]
}

func (f *follower) addPTX(compile *pipeline.Step, k kernel) {
	for _, s := range f.succeeded(func(s *pipeline.Step) bool {
		return s.Is(jobs.Compiler) && s.Job.OutputType == jobs.TypePTX && s.Lane == compile.Lane && s.Source == compile.Source
	}) {
		lines := from(f.linesOf(f.kept[s.Result]), ".entry "+k.name+"(", func(line string) bool { return line == "}" })
		f.add("PTX", "NVIDIA's portable assembly language, with as many registers as it likes.", s, slices.DeleteFunc(lines, func(line string) bool { return line == "" }))
	}
}

// addMachineCode takes the last file in the kernel's lane that defines it.
func (f *follower) addMachineCode(ctx context.Context, compile *pipeline.Step, k kernel) {
	for _, s := range slices.Backward(f.succeeded(func(s *pipeline.Step) bool { return s.Lane == compile.Lane })) {
		path := f.kept[s.Result]
		code := codeOf(path, k.name)
		if code == nil {
			continue
		}
		lines := from(f.disassemble(ctx, path, "--disassemble-symbols="+k.name), "<"+k.name+">:", nil)
		if tools := f.succeeded(func(s *pipeline.Step) bool { return s.Is(jobs.Ptxas) }); s.OnNVIDIA() && len(tools) > 0 {
			listing := f.output(ctx, []string{filepath.Join(filepath.Dir(tools[0].Words[0].Text), "nvdisasm"), "-c", path})
			lines = from(listing, ".text."+k.name+":", func(line string) bool { return strings.Contains(line, "//---") })
		}
		for len(lines) > 0 && isPadding(lines[len(lines)-1]) {
			lines = lines[:len(lines)-1]
		}
		about := "The instructions that " + s.Lane + " runs: " + prose.Size(int64(len(code))) + "."
		if len(lines) == 0 {
			about += " With no disassembler beside the tool, they are shown as bytes."
			lines = strings.Split(strings.TrimSpace(hex.Dump(code)), "\n")
		}
		f.add("Machine code", about, s, lines)
		return
	}
}

// isPadding holds for what follows a function in a listing: no-ops, a label, the next heading.
func isPadding(line string) bool {
	return strings.HasSuffix(line, ":") || slices.ContainsFunc([]string{"nop", "NOP", "s_code_end", "//---"}, func(mark string) bool { return strings.Contains(line, mark) })
}

func (f *follower) disassemble(ctx context.Context, path, what string) []string {
	program := filepath.Join(filepath.Dir(f.Machine.Clang().Path), "llvm-objdump")
	return f.output(ctx, []string{program, "-d", "--no-show-raw-insn", "--no-leading-addr", what, path})
}

func (f *follower) addRegistration(ctx context.Context, compile *pipeline.Step, k kernel) {
	if hosts := f.succeeded(func(s *pipeline.Step) bool { return makesCode(s) && !s.OnDevice() && s.Source == compile.Source }); len(hosts) > 0 {
		ir := f.moduleOf(ctx, hosts[0], "-disable-llvm-passes")
		f.add("Registration", "The host's object hands the fat binary to the runtime before main starts, and ties each kernel's name to the stub that launches it.", hosts[0],
			ir.functions(func(name string) bool {
				return strings.HasSuffix(name, "_register_globals") || strings.HasSuffix(name, "_module_ctor")
			}))
		f.add("Entry for the linker wrapper", "The host's object only lists the kernel, in a section that the link gathers into one table.", hosts[0],
			slices.DeleteFunc(slices.Clone(ir), func(line string) bool {
				return !strings.HasPrefix(line, "@") || !strings.Contains(line, "offloading.entry") || !strings.Contains(line, k.name)
			}))
	}
	for _, s := range f.succeeded(func(s *pipeline.Step) bool { return s.Wrapper != nil && s.Stage == linkplan.Register }) {
		calls := symbolsOf(f.kept[s.Result], func(symbol elf.Symbol) bool { return symbol.Section == elf.Undefined && symbol.Name != "" })
		lines := from(f.disassemble(ctx, f.kept[s.Result], "-r"), "Disassembly", nil)
		f.add("Registration by the linker wrapper", "The wrapper's object holds the linked device code. Before main starts, it hands that code and the table to the runtime.", s,
			append([]string{"It uses: " + strings.Join(calls, " ")}, lines...))
	}
}
