package meanings

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/llvm/meaning"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/internal/plan/coverage"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

func releases() []release.Number {
	var list []release.Number
	for n := release.Oldest; n <= release.Newest; n++ {
		list = append(list, n)
	}
	return list
}

// carriers mean nothing apart from their values, so the sentence for any value will not do.
var carriers = []string{"-mllvm", "-target-feature", "-plugin-opt", "--plugin-opt", "--offload-opt"}

func isExplained(tool string, flag []string) bool {
	_, sentence := meaning.First(tool, flag)
	if name, _, _ := strings.Cut(flag[0], "="); slices.Contains(carriers, name) {
		_, general := meaning.First(tool, []string{name, "?"})
		_, joined := meaning.First(tool, []string{name + "=?"})
		return sentence != "" && sentence != general && sentence != joined
	}
	return sentence != ""
}

// tally has, for each tool's flag, the first case in which it lacked a sentence, or "".
type tally map[string]corpus.Case

func (all tally) add(c corpus.Case, tool string, flag []string) {
	key := tool + " " + strings.Join(flag, " ")
	if _, isSeen := all[key]; !isSeen {
		if isExplained(tool, flag) {
			c = ""
		}
		all[key] = c
	}
}

// addJob takes operands too, as a value that was not counted with its flag would be one.
func (all tally) addJob(c corpus.Case, step *pipeline.Step) {
	var words []string
	for _, w := range step.Words[1:] {
		words = append(words, w.Text)
	}
	for tool := step.Job.Tool.String(); len(words) > 0; {
		count, _ := meaning.First(tool, words)
		all.add(c, tool, words[:count])
		words = words[count:]
	}
}

// addTyped leaves out the inputs, and the options that cases misspell on purpose.
func (all tally) addTyped(c corpus.Case, table options.Table, words []string) {
	for len(words) > 0 {
		count, _ := meaning.First(meaning.Driver, words)
		if a := table.ParseWord(words[0]); a == nil || a.ID != opt.INPUT && a.ID != opt.UNKNOWN {
			all.add(c, meaning.Driver, words[:count])
		}
		words = words[count:]
	}
}

func TestEveryFlagOfTheWrittenCasesHasASentence(t *testing.T) {
	dir := t.TempDir()
	if err := corpus.LayOut(dir); err != nil {
		t.Fatal(err)
	}
	all := tally{}
	for _, n := range releases() {
		m := machine.AsRelease(machine.Sample().WithLocalFiles(machine.Live{Dir: dir}), int(n))
		for _, c := range slices.Concat(corpus.Written(), corpus.WrittenTargets()) {
			command, err := c.Command(corpus.Places{CUDA: "/usr/local/cuda", ROCm: "/opt/rocm", OpenMP: "/usr/lib", LLVM: "/usr/lib/llvm-" + n.String(), Work: m.WorkDir()})
			if err != nil {
				t.Fatal(err)
			}
			all.addTyped(c, options.TableOf(int(n)), command.Argv[1:])
			for _, step := range pipeline.New(m, command.Argv).Steps {
				if step.Job != nil {
					all.addJob(c, step)
				}
			}
		}
	}
	for _, flag := range slices.Sorted(maps.Keys(all)) {
		if all[flag] != "" {
			t.Errorf("no sentence for %s\n\tin %s", flag, all[flag])
		}
	}
	// One flag each of the user, a configuration file, a device link and the oldest release.
	for _, flag := range []string{"clang -fgpu-rdc", "cc1 -D FROM_CONFIG=1", "nvlink -lompdevice", "ld -lomptarget.devicertl"} {
		if _, isSeen := all[flag]; !isSeen {
			t.Errorf("the cases never reached %s", flag)
		}
	}
	t.Logf("%d distinct flags and operands", len(all))
}

func TestEveryOffloadingOptionHasASentence(t *testing.T) {
	spellings := new(coverage.Tally).Gaps(releases())[0].Missed
	if !slices.Contains(spellings, "--offload-arch=") {
		t.Fatalf("these are not the offloading options: %q", spellings)
	}
	for _, spelling := range spellings {
		if !isExplained(meaning.Driver, []string{spelling}) {
			t.Errorf("no sentence for %s", spelling)
		}
	}
}

// A family such as -l* must not claim an option that only starts like it.
func TestRowsReadOptionsAsTheDriverDoes(t *testing.T) {
	for id := range opt.Count {
		words := []string{options.Spelling(id), "x", "y", "z"}
		count, sentence := meaning.First(meaning.Driver, words)
		if sentence == "" || !options.IsOption(words[0]) {
			continue
		}
		args, _ := options.Parse(options.Words(words))
		if want := len(words) - len(args.All()) + 1; count != want {
			t.Errorf("%s has %d words, not %d: %s", words[0], want, count, sentence)
		}
	}
}
