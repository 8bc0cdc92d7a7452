package pipeline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// census counts the flags of each kind of step. It pairs no steps, so it is a check of the pairing.
type census map[[2]string]map[string]int

var tempNumber = regexp.MustCompile(`(TMP/[^, ]*)-\d+(\.\w+'?(,|$))`)

func censusOf(p *Pipeline) census {
	c := census{}
	for _, s := range p.Steps {
		if c[placeOf(s)] == nil {
			c[placeOf(s)] = map[string]int{}
		}
		for _, f := range s.Flags() {
			c[placeOf(s)][plain(f)]++
		}
	}
	return c
}

func placeOf(s *Step) [2]string { return [2]string{s.Tool, s.Lane} }
func plain(f Flag) string       { return tempNumber.ReplaceAllString(f.Text, "$1$2") }

// Each argument of each written case is left out here by its place, as a user would leave it out.
func TestReasonsHoldByExperiment(t *testing.T) {
	dir := t.TempDir()
	if err := corpus.LayOut(dir); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	m, changed := machine.Sample().WithLocalFiles(machine.Live{}), 0
	for _, c := range slices.Concat(corpus.Written(), corpus.WrittenTargets()) {
		command, _ := c.Command(corpus.Places{CUDA: "/usr/local/cuda", ROCm: "/opt/rocm", OpenMP: "/usr/lib", LLVM: "/usr/lib/llvm-22", Work: m.WorkDir()})
		argv := slices.DeleteFunc(command.Argv, func(word string) bool { return word == "-###" })
		p := New(m, argv)
		if p.Compilation.Failed() || slices.Contains(argv, "-fuse-cuid=random") {
			continue
		}
		p.Experiment()
		for at, count := 1, 0; at < len(argv); at += count {
			var a *options.Arg
			if a, count = FirstArg(argv[at:]); a == nil || argv[at][0] == '@' {
				continue
			}
			if without := New(m, slices.Concat(argv[:at], argv[at+count:])); !without.Compilation.Failed() && len(without.Steps) > 0 {
				changed += checkCauses(p, without, Typed(a), func(problem string) { t.Errorf("%s\n  without %s: %s", c, Typed(a), problem) })
			}
		}
	}
	if changed < 10000 {
		t.Errorf("only %d flags changed", changed)
	}
}

// checkCauses returns how many flags the argument brings.
func checkCauses(p, without *Pipeline, argument string, report func(string)) (changed int) {
	ours, theirs := censusOf(p), censusOf(without)
	named, reached := census{}, map[[2]string]bool{}
	for _, s := range p.Steps {
		place, isOnlyWith := placeOf(s), slices.Contains(s.OnlyWith, argument)
		reached[place] = reached[place] || isOnlyWith || slices.Contains(s.ReachedBy, argument)
		if named[place] == nil {
			named[place] = map[string]int{}
		}
		for _, f := range s.Flags() {
			if isOnlyWith || slices.ContainsFunc(f.Given, func(d Dependence) bool { return d.Argument == argument }) ||
				slices.ContainsFunc(f.Words, func(w Word) bool { return w.Reason.Arg != nil && Typed(w.Reason.Arg.Root()) == argument }) {
				named[place][plain(f)]++
			}
		}
	}
	for place, flags := range ours {
		for flag, count := range flags {
			if count <= theirs[place][flag] {
				continue
			}
			if changed++; named[place][flag] < count-theirs[place][flag] {
				report(fmt.Sprint(place, " lacks ", flag, ", which does not name it"))
			} else if !reached[place] && !strings.HasPrefix(flag, hashFlag) {
				report(fmt.Sprint(place, " lacks ", flag, ", and is not reached"))
			}
		}
	}
	return changed
}

// An argument is named only where it matters.
func TestExperimentNamesNoMore(t *testing.T) {
	p := onSample(t, "--offload-arch=sm_80 -O2 -Xarch_host -DX -fgpu-rdc a.cu b.cu -lm")
	p.Experiment()
	reached, onlyWith := map[string][]string{}, map[string][]string{}
	for _, s := range p.Steps {
		for _, argument := range s.ReachedBy {
			reached[argument] = append(reached[argument], s.ID)
		}
		for _, argument := range s.OnlyWith {
			onlyWith[argument] = append(onlyWith[argument], s.ID)
		}
	}
	for got, want := range map[*[]string]string{
		new(reached["-Xarch_host -DX"]): "4 8", new(reached["-lm"]): "9 9.5", new(onlyWith["-O2"]): "",
		new(onlyWith["b.cu"]): "5 6 7 8", new(onlyWith["-fgpu-rdc"]): "3 7 9.1 9.2 9.3 9.4",
	} {
		if strings.Join(*got, " ") != want {
			t.Errorf("got steps %v, want %s", *got, want)
		}
	}
}

func TestTheNumberOfPlansIsBounded(t *testing.T) {
	var includes, all []string
	for i := range 1000 {
		includes = append(includes, fmt.Sprint("-Iinc", i))
	}
	for id := range opt.Count {
		all = append(all, options.Spelling(id), "x")
	}
	parsed, _ := options.Parse(options.Words(all))
	if got := batches(parsed.All()); len(got) > mostTrials || len(slices.Concat(got...)) != len(parsed.All()) {
		t.Errorf("%d arguments are in %d batches", len(parsed.All()), len(got))
	}
	text, err := onSample(t, "-c a.c", includes...).Why("-I")
	if err != nil || strings.Count(string(text), "It reaches") != 2 || !strings.Contains(string(text), "the 999 arguments from -Iinc0 to -Iinc998") {
		t.Errorf("%v\n%.500s", err, text)
	}
}

func BenchmarkWhy(b *testing.B) {
	for _, count := range []int{1000, 10000} {
		argv := strings.Fields("clang++ --offload-arch=sm_80,sm_90 -O2 -c a.cu")
		for i := range count {
			argv = append(argv, fmt.Sprint("-Iinc", i))
		}
		for _, flag := range []string{"-I", "-mframe-pointer"} {
			b.Run(fmt.Sprint(flag, "/", count), func(b *testing.B) {
				for b.Loop() {
					if _, err := New(machine.Sample(), argv).Why(flag); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
