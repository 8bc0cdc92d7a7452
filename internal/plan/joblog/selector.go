package joblog

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/triple"
)

// Selector picks jobs by parts that are joined with ":", as in "cc1:device:sm_80".
type Selector string

// Pick returns the indexes of the jobs, from one on, that fit each part. A number takes one of those that
// fit so far. A part that is of no known kind, and fits no job, is an error: it may be misspelt.
func (s Selector) Pick(list []Job, from int) ([]int, error) {
	picked := make([]int, len(list)-from)
	for i := range picked {
		picked[i] = from + i
	}
	var err error
	for part := range strings.SplitSeq(string(s), ":") {
		if n, notNumber := strconv.Atoi(part); notNumber == nil && n > 0 && part[0] != '+' {
			picked = picked[min(n-1, len(picked)):min(n, len(picked))]
			continue
		}
		isKnown := isSelectorWord(part)
		for i := 0; i < len(list) && !isKnown; i++ {
			isKnown = fits(list, i, part)
		}
		if !isKnown {
			err = cmp.Or(err, fmt.Errorf("%q is no tool, side, architecture, triple, feature, source or number", part))
		}
		picked = slices.DeleteFunc(picked, func(i int) bool { return !fits(list, i, part) })
	}
	return picked, err
}

func fits(list []Job, i int, part string) bool {
	job := &list[i]
	switch {
	case part == "":
		return false
	case slices.Contains([]string{"all", job.Tool, job.Side.String(), job.Arch, job.Source}, part), part == "link" && job.IsHostLink():
		return true
	case featureOf(part) != "":
		return inherited(list, i, func(j *Job) string { return j.feature(featureOf(part)[1:]) }) == featureOf(part)
	}
	target := inherited(list, i, (*Job).triple)
	return target != "" && (strings.HasPrefix(target+"-", part+"-") || strings.Contains(part, "*") && Pattern(part).matches(target))
}

// inherited asks the jobs that feed this one, on the same side, for what its own words do not say.
func inherited(list []Job, i int, ask func(*Job) string) string {
	for {
		job := &list[i]
		at := slices.IndexFunc(job.Inputs, func(in Input) bool { return in.Writer < i && list[in.Writer].Side == job.Side })
		isShared := job.Tool == "fatbinary" || job.Tool == "packager" || job.Tool == "bundler"
		if answer := ask(job); answer != "" || at < 0 || isShared {
			return answer
		}
		i = job.Inputs[at].Writer
	}
}

func (j *Job) triple() string {
	return cmp.Or(j.Value("-triple"), j.Value("--host-triple="), j.Value("--target="))
}

// featureOf reads "+xnack", or "xnack+" as a target ID has it, and returns the first form or "".
func featureOf(part string) string {
	switch last := len(part) - 1; {
	case last < 1:
	case part[0] == '+' || part[0] == '-':
		return part
	case part[last] == '+' && part[last-1] != '+' || part[last] == '-':
		return part[last:] + part[:last]
	}
	return ""
}

// feature returns the last setting of a target feature, with its sign, or "".
func (j *Job) feature(name string) (setting string) {
	for i, word := range j.Argv {
		list, isList := strings.CutPrefix(word, "-plugin-opt=-mattr=")
		if !isList && (i == 0 || j.Argv[i-1] != "-target-feature" && j.Argv[i-1] != "--feature") {
			continue
		}
		for item := range strings.SplitSeq(list, ",") {
			if len(item) > 1 && item[1:] == name {
				setting = item
			}
		}
	}
	return setting
}

func isSelectorWord(part string) bool {
	target := triple.Parse(part)
	return isTool(part) || slices.Contains([]string{"all", "link", "host", "device", gpu.AMDSPIRV}, part) || strings.HasPrefix(part, "sm_") || strings.HasPrefix(part, "gfx") ||
		path.Ext(part) != "" || featureOf(part) != "" || target.Arch != triple.UnknownArch || triple.OfAnyGPU(target)
}
