package joblog

import (
	"path"
	"slices"
	"strings"
)

// WithStems renames the temporary files: change gets what comes before the digits.
func (l *Log) WithStems(change func(stem string) string) *Log {
	var pairs []string
	for i := range l.Jobs {
		for _, output := range l.Jobs[i].Outputs {
			for _, name := range [...]string{path.Base(path.Dir(output)), path.Base(output)} {
				if random := lastRandom(name); random != "" && isAbs(output) {
					stem := name[:strings.LastIndex(name, random)]
					pairs = append(pairs, stem+random, change(stem)+random)
				}
			}
		}
	}
	renamer, commands := strings.NewReplacer(pairs...), make([][]string, len(l.Jobs))
	for i := range l.Jobs {
		for _, word := range l.Jobs[i].Argv {
			commands[i] = append(commands[i], renamer.Replace(word))
		}
	}
	return &Log{Describe(commands), l.Diagnostics, l.Others, l.Installation}
}

// withPercents takes back the random digit that clang puts for each "%" of a source's name.
func (l *Log) withPercents() *Log {
	var patterns []string
	for i := range l.Jobs {
		if stem, _, _ := strings.Cut(l.Jobs[i].Source, "."); strings.Contains(stem, "%") && !slices.Contains(patterns, stem) {
			patterns = append(patterns, stem)
		}
	}
	if patterns == nil {
		return l
	}
	return l.WithStems(func(stem string) string {
		for _, pattern := range patterns {
			fits := len(stem) >= len(pattern)
			for i := 0; i < len(pattern) && fits; i++ {
				fits = pattern[i] == stem[i] || pattern[i] == '%'
			}
			if fits {
				return pattern + stem[len(pattern):]
			}
		}
		return stem
	})
}
