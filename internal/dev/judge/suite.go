package judge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/plan/corpus"
)

// Suite returns the cases that words such as "mix 1 500" name, or an error that lists the forms.
func (j *Judge) Suite(ctx context.Context, words ...string) ([]corpus.Case, error) {
	switch name, rest := words[0], words[1:]; {
	case name == "written" && len(rest) == 0:
		return corpus.Written(), nil
	case name == "written" && slices.Equal(rest, []string{"targets"}):
		return corpus.WrittenTargets(), nil
	case name == "mix" && (len(rest) == 2 || len(rest) == 3):
		seed, seedErr := strconv.ParseUint(rest[0], 10, 64)
		count, countErr := strconv.Atoi(rest[1])
		mix := corpus.Mix
		if at := slices.IndexFunc(corpus.Families(), func(f corpus.Family) bool { return f.Name == rest[len(rest)-1] }); at >= 0 {
			mix = corpus.Families()[at].Mix
		} else if len(rest) == 3 {
			break
		}
		return mix(seed, count), errors.Join(seedErr, countErr)
	case name == "valued":
		return sweep(corpus.Valued(), false, rest)
	case name == "sweep", name == "wrapped":
		options, err := j.Flags(ctx)
		if err != nil {
			return nil, err
		}
		if name == "wrapped" {
			options = append(options, corpus.Valued()...)
		}
		return sweep(options, name == "wrapped", rest)
	}
	return nil, fmt.Errorf("%q is none of: written [targets], mix SEED COUNT [windows|i386|spirv], sweep [LINE...], valued [LINE...], wrapped [LINE...]", strings.Join(words, " "))
}

// sweep takes the named lines, or else all of Linux's that have a wrapper, or all that have none.
func sweep(options []string, wrapped bool, names []string) ([]corpus.Case, error) {
	var cases []corpus.Case
	var known []string
	lines := corpus.Lines()
	if len(names) > 0 {
		for _, f := range corpus.Families() {
			lines = append(lines, f.Lines...)
		}
	}
	for _, line := range lines {
		if (line.Wrapper != "") != wrapped {
			continue
		}
		if known = append(known, line.Name); len(names) == 0 || slices.Contains(names, line.Name) {
			cases = append(cases, line.Sweep(options)...)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the line %q is none of: %s", name, strings.Join(known, ", "))
		}
	}
	return cases, nil
}
