package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/hostpath"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/machine"
)

// operand is a file or a command line.
type operand struct {
	text     string
	compiler *Compiler
	command  Command
}

func (p *Planner) parseOperand(text string) (operand, error) {
	if _, err := os.Stat(text); err == nil || text == "-" {
		return operand{text: text}, nil
	}
	line, err := compdb.SplitCommand(text)
	switch argv := line.Argv; {
	case err != nil:
		return operand{}, fmt.Errorf("%s: %w", text, err)
	case len(argv) < 2 || !isModel(argv[0]) && !driver.IsCompilerName(argv[0]) && !machine.CanExecute(machine.Live{}, argv[0]):
		return operand{}, fmt.Errorf("%s: there is no such file, and it is no command such as 'clang++ -c a.cu' or 'gdriver -c a.cu'", text)
	}
	dir, err := hostpath.Abs(line.Dir)
	if err != nil {
		return operand{}, err
	}
	if line.Dir = dir; isModel(line.Argv[0]) && progname.Translated(line.Argv[1]) != "" {
		line.Argv = line.Argv[1:]
	}
	if line, err = p.AsClang(line); err != nil {
		return operand{}, fmt.Errorf("%s: %w", text, err)
	} else if line.Translation != nil {
		line.Argv = slices.Insert(line.Argv, 0, "gdriver")
	}
	compiler, err := compilerOf(line.Argv, dir)
	if err != nil {
		return operand{}, fmt.Errorf("%s: %w", text, err)
	}
	o := operand{text, &compiler, Command{Argv: append([]string{filepath.Base(compiler.Name)}, compiler.Flags...), Dir: dir, Env: line.Env}}
	compiler.Flags = nil
	return o, nil
}

// Pair compares two sides, each a file or, if there is none of that name, a command line.
func (p *Planner) Pair(ctx context.Context, textA, textB string) (*Report, []error) {
	a, errA := p.parseOperand(textA)
	b, errB := p.parseOperand(textB)
	isReal := func(o operand) bool { return o.compiler != nil && !o.compiler.IsModel }
	onStub := p.Snapshot != nil && (isReal(a) || isReal(b))
	var planA, planB *Plan
	if errA == nil {
		planA, errA = p.planOf(ctx, a, onStub)
	}
	if errB == nil {
		planB, errB = p.planOf(ctx, b, onStub)
	}
	if errA != nil || errB != nil {
		return nil, []error{errA, errB}
	}
	report, err := p.single(textA, textB, planA, planB)
	return report, []error{err}
}

func (p *Planner) planOf(ctx context.Context, o operand, onStub bool) (plan *Plan, err error) {
	if o.compiler == nil {
		plan, err = readPlan(o.text, p.Input)
	} else if plan, err = p.askOnce(ctx, o, onStub); err != nil {
		err = fmt.Errorf("%s: %w", o.text, err)
	}
	if err == nil && len(plan.Jobs)+len(plan.Others) == 0 && plan.crash() == "" {
		err = errNoJob(o.text+": there are no jobs, as -### prints them", plan)
	}
	return plan, err
}

func (p *Planner) askOnce(ctx context.Context, o operand, onStub bool) (*Plan, error) {
	side, err := p.newSide(*o.compiler, onStub)
	if err != nil {
		return nil, err
	}
	commands := []Command{o.command}
	if onStub {
		if err := p.standIn(commands, side.stub.Snapshot); err != nil {
			return nil, err
		}
	}
	plan, err := side.plan(ctx, commands[0], p.Patience)
	if err == nil && plan.ending.Refusal != "" {
		err = errors.New(plan.ending.Refusal)
	}
	return plan, err
}

// Releases compares the model's plans of one command, as two releases.
func (p *Planner) Releases(ctx context.Context, c Command, a, b *Side) (*Report, error) {
	planA, planB, err := plans(ctx, c, a, b, p.Patience)
	if err == nil && refusal(planA, planB) != "" {
		err = errors.New(refusal(planA, planB))
	} else if err == nil && len(slices.Concat(planA.Jobs, planB.Jobs))+len(planB.Others) == 0 {
		err = errNoJob("neither plans a job", planB)
	}
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", a.Name, b.Name, err)
	}
	return p.single(a.Name, b.Name, planA, planB)
}

func refusal(a, b *Plan) string { return cmp.Or(a.ending.Refusal, b.ending.Refusal) }

var errNonePicked = errors.New("--only picks no job of either side")

func (p *Planner) single(nameA, nameB string, a, b *Plan) (*Report, error) {
	c := compare(a, b, p.Filter)
	if a.crash() != "" && b.crash() != "" {
		return nil, fmt.Errorf("A %s, and B %s", a.crash(), b.crash()) //nolint:staticcheck // a name
	} else if len(p.Filter.Only) > 0 && c.picked == 0 && c.Empty() {
		return nil, errNonePicked
	}
	r := &Report{A: nameA, B: nameB, single: c.Diff, set: &Set{Commands: []Command{{}}}, causes: changes.Causes{}}
	if r.summary.Add(0, c.Changes()); !c.Empty() {
		r.causes = experiment(a, b)
	}
	return r, nil
}
