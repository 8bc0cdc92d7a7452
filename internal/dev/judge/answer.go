package judge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/build/ask"
	"github.com/gdriver/gdriver/internal/plan/corpus"
	"github.com/gdriver/gdriver/machine"
)

// Answer is a driver's exit status and output, without what may differ. Temporary files
// are in $TMP, and are numbered in the order of their first mention.
type Answer string

var (
	temporaryName = regexp.MustCompile(`\$TMP/[^",\n]*`)
	randomDigits  = regexp.MustCompile(`-[0-9a-f]{6}\b`)
)

func newAnswer(a ask.Answer, tempDir string) Answer {
	status := "0"
	if a.Failed {
		status = cmp.Or(a.Crash, "1")
	}
	var kept strings.Builder
	for line := range strings.Lines(fmt.Sprintf("exit %s\n%s--- stderr\n%s", status, a.Stdout, a.Stderr)) {
		// The assembler's job has the banner too, as the producer of its debug information.
		if isBanner := strings.Contains(line, "clang version ") && !strings.HasPrefix(line, ` "`); line != " (in-process)\n" && !isBanner {
			kept.WriteString(line)
		}
	}
	text := strings.ReplaceAll(kept.String(), tempDir, "$TMP")
	var numbering []string
	for _, digits := range randomDigits.FindAllString(strings.Join(temporaryName.FindAllString(text, -1), " "), -1) {
		if !slices.Contains(numbering, digits) {
			numbering = append(numbering, digits, "-#"+strconv.Itoa(len(numbering)/2))
		}
	}
	return Answer(strings.NewReplacer(numbering...).Replace(text))
}

func (a Answer) status() string {
	first, _, _ := strings.Cut(string(a), "\n")
	return strings.TrimPrefix(first, "exit ")
}

// run starts a program under the name that the case calls it by.
func (j *Judge) run(ctx context.Context, program string, command corpus.Command) (Answer, error) {
	tempDir, err := os.MkdirTemp("", "judge-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(tempDir) }()
	question := ask.Question{
		Argv: append([]string{j.clang(command.Argv[0])}, command.Argv[1:]...), Dir: j.places.Work, Env: append([]string{"TMPDIR=" + tempDir}, command.Env...),
	}
	answer, err := ask.Program(ctx, program, question, time.Minute)
	return newAnswer(answer, tempDir), err
}

// model returns gdriver's answer. Text that only clang has is, by design, clang's.
func (j *Judge) model(ctx context.Context, command corpus.Command, clangs Answer) (Answer, error) {
	if j.Gdriver != "" {
		command.Env = append(command.Env, "GDRIVER_STRICT=1", "GDRIVER_CLANG="+j.clang(command.Argv[0]))
		return j.run(ctx, j.Gdriver, command)
	}
	answer := ask.Model(j.machine(command), command.Argv)
	if answer.NeedsClang {
		return clangs, nil
	}
	return newAnswer(answer, modelTempDir), nil
}

const modelTempDir = "/judge-temporaries"

// machine returns what the model sees of a command's surroundings.
func (j *Judge) machine(command corpus.Command) machine.Machine {
	live := j.machines[command.Argv[0]]
	live.Dir = j.places.Work
	return ask.Piped(live, append([]string{"TMPDIR=" + modelTempDir}, command.Env...), true)
}

// Refused returns the cases that the model refuses. It starts no clang.
func (j *Judge) Refused(cases []corpus.Case) ([]corpus.Case, error) {
	var refused []corpus.Case
	remembered := map[string]machine.Machine{}
	for _, c := range cases {
		command, err := j.command(c)
		if err != nil {
			return nil, err
		}
		key := fmt.Sprint(command.Argv[0], command.Env)
		if remembered[key] == nil {
			remembered[key] = machine.Remember(j.machine(command))
		}
		if plan := driver.Plan(remembered[key], command.Argv); plan.Failed() {
			var stderr strings.Builder
			if err := plan.Print(io.Discard, &stderr); err != nil {
				return nil, err
			}
			if strings.Contains(stderr.String(), refusal) {
				refused = append(refused, c)
			}
		}
	}
	return refused, nil
}
