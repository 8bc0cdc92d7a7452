// Command conform holds the planner against a real clang on the cases of the corpus. Its
// exit status is 1 if any case is wrong. "conform -help" lists what it takes.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/dev/judge"
	"github.com/gdriver/gdriver/internal/dev/reftools"
	"github.com/gdriver/gdriver/internal/plan/corpus"
)

const usage = `usage: conform [flags] CASES

CASES is one of:
  written              the written cases
  written targets      those for Windows, 32-bit x86 and SPIR-V
  mix SEED COUNT       random offloading command lines; for one of those targets, add
                       windows, i386 or spirv
  sweep [LINE...]      every option without a value, on the lines c, cuda, hip and openmp,
                       or on windows, windows-c, windows-as, windows-hip, windows-arm,
                       i386, i386-c, spirv, spirv-hip and spirv-openmp
  valued [LINE...]     the options with a value, on the same lines
  wrapped [LINE...]    both inside -Xarch_device, -Xarch_host and -Xopenmp-target,
                       on the lines cuda-device, hip-device, host and openmp-target
  FILE, or -           a case on each line, such as: clang++ --cuda-path=$CUDA -c a.cu

`

var (
	release   = flag.Int("release", 22, "the release of clang")
	llvm      = flag.String("llvm", "", "take the clang below this `folder`, in place of a release")
	gdriver   = flag.String("gdriver", "", "run this `program`, in place of planning in process")
	match     = flag.String("match", "", "take only the cases that match this `pattern`")
	every     = flag.Int("every", 1, "take only each `N`th case")
	cached    = flag.Bool("cached", false, "take only the cases whose answers are kept, and so start no clang")
	fresh     = flag.Bool("fresh", false, "ask clang again, though its answers are kept")
	reference = flag.Bool("reference", false, "only print clang's answers")
	summary   = flag.Bool("summary", false, "group the wrong and the refused cases by what differs")
	groups    = flag.Int("groups", 40, "how many groups a summary shows")
	having    = flag.String("having", "", "report only on the cases of the groups whose heading holds this `text`")
	list      = flag.Bool("list", false, "name every case that is not the same")
	show      = flag.Int("show", 5, "how many wrong cases to show, without -summary (- is clang, + is gdriver)")
	lines     = flag.Int("lines", 30, "how many lines of each to show")
)

var errWrong = errors.New("some plans are wrong")

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
		os.Exit(2)
	}
	if flag.Parse(); flag.NArg() == 0 || *every < 1 {
		flag.Usage()
	}
	switch err := run(context.Background(), flag.Args()); {
	case errors.Is(err, errWrong):
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "conform:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, words []string) error {
	j, err := judge.New(cmp.Or(*llvm, reftools.ReleaseDir(*release)))
	if err != nil {
		return err
	}
	j.Fresh, j.Gdriver = *fresh, *gdriver
	cases, err := chooseCases(ctx, j, words)
	if err != nil {
		return err
	}
	if *reference {
		results, err := j.Ask(ctx, cases)
		if err != nil {
			return err
		}
		for _, r := range results {
			fmt.Printf("$ %s\n%s", r.Case, r.Want)
		}
		return nil
	}
	results, err := j.Compare(ctx, cases)
	if err != nil {
		return err
	}
	return report(results)
}

func chooseCases(ctx context.Context, j *judge.Judge, words []string) ([]corpus.Case, error) {
	pattern, err := regexp.Compile(*match)
	if err != nil {
		return nil, err
	}
	all, err := readCases(ctx, j, words)
	if err != nil {
		return nil, err
	}
	var chosen []corpus.Case
	for i, c := range all {
		if i%*every == 0 && pattern.MatchString(string(c)) && (!*cached || j.Knows(c)) {
			chosen = append(chosen, c)
		}
	}
	if len(chosen) == 0 {
		return nil, errors.New("no cases")
	}
	return chosen, nil
}

func readCases(ctx context.Context, j *judge.Judge, words []string) ([]corpus.Case, error) {
	if slices.Equal(words, []string{"-"}) {
		text, err := io.ReadAll(os.Stdin)
		return corpus.Parse(string(text)), err
	}
	if len(words) == 1 && strings.ContainsAny(words[0], "./") {
		text, err := os.ReadFile(words[0])
		return corpus.Parse(string(text)), err
	}
	return j.Suite(ctx, words...)
}
