package doctor

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/cmdline/nvcc"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// foreignFlag is a use of one of nvcc's options.
type foreignFlag struct {
	nvcc.Stray
	words []options.Word
}

// foreignFlags reads the words as nvcc would first, since clang takes some of its options for others.
func foreignFlags(m machine.Machine, argv []string) (list []foreignFlag) {
	words, _ := options.ExpandResponseFiles(m, options.Words(argv[1:]))
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	isCUDA := slices.ContainsFunc(texts, func(text string) bool {
		return path.Ext(text) == ".cu" || text == "cu" || strings.HasSuffix(text, "cuda") || strings.Contains(text, "sm_")
	})
	for i := 0; i < len(texts) && texts[i] != "--"; {
		flag, ok := nvcc.ReadStray(texts[i:])
		a, count := pipeline.FirstArg(texts[i:])
		if isClangs := a != nil && !a.Is(opt.UNKNOWN) && len(texts[i]) <= len("-Werror"); ok && (isCUDA || !isClangs || texts[i] == "-dlink") {
			count = len(flag.Words)
			list = append(list, foreignFlag{flag, words[i : i+count]})
		}
		i += max(count, 1)
	}
	return list
}

func (f foreignFlag) change() change {
	return change{words: f.words, add: f.Clang, atEnd: f.IsLibrary, aside: f.Note}
}

// translate reports nvcc's flags, and goes on with the command that has clang's in their place.
func (e *exam) translate() {
	flags := foreignFlags(e.m, e.Argv)
	if len(flags) == 0 {
		return
	}
	// With separate compilation the link makes the fat binary, and takes no PTX.
	isSeparate := e.argument(opt.FgpuRdc) != nil || slices.ContainsFunc(flags, func(f foreignFlag) bool { return slices.Contains(f.Clang, "-fgpu-rdc") })
	without := func(skipped int) Command {
		command := e.command
		for i, f := range flags {
			if i != skipped {
				command = f.change().applyTo(command)
			}
		}
		return command
	}
	for i := range flags {
		flags[i].Clang = slices.DeleteFunc(flags[i].Clang, func(word string) bool { return isSeparate && strings.HasPrefix(word, "--cuda-include-ptx") })
	}
	translated := without(-1)
	e.plan(translated.Machine, translated.Argv)
	for i, f := range flags {
		alone := without(i)
		e.reportForeign(f, driver.Plan(alone.Machine, alone.Argv))
	}
}

// reportForeign judges a flag by the plan in which it alone is left as it was written.
func (e *exam) reportForeign(flag foreignFlag, c *driver.Compilation) {
	written := strings.Join(flag.Words, " ")
	f := Finding{Check: NVCCFlag, Severity: Error, subject: written, Summary: written + " is a flag of nvcc's", isShown: e.command.output != ""}
	a, _ := pipeline.FirstArg(flag.Words)
	links := slices.ContainsFunc(c.Plan.Jobs, func(job jobs.Job) bool { return job.Tool == jobs.Linker || job.Tool == jobs.LinkerWrapper })
	isSameWork := slices.EqualFunc(c.Plan.Jobs, e.Compilation.Plan.Jobs, func(a, b jobs.Job) bool { return a.Tool == b.Tool && a.Arch == b.Arch })
	switch {
	case a == nil || a.Is(opt.UNKNOWN) || errorCount(c) > errorCount(e.Compilation):
		f.Summary += ", which clang refuses"
	case a.Spelling == flag.Words[0]:
		f.Summary += ", which clang reads in another sense"
	default:
		f.Summary += ", which clang takes for " + a.Spelling + " with the value " + strconv.Quote(a.Value())
	}
	if a != nil && errorCount(c) <= errorCount(e.Compilation) && isSameWork && flag.Fit != equivalent.Refused && (!links || !a.Is(opt.LowerL)) {
		f.Severity, f.isShown = Warning, false
	}
	if flag.Fit == equivalent.Refused {
		f.advice = []string{flag.Note}
	} else {
		f.changes = func() []change { return []change{flag.change()} }
	}
	e.report(f)
}

func errorCount(c *driver.Compilation) (count int) {
	for _, d := range c.Diagnostics {
		if d.Severity >= diag.Error {
			count++
		}
	}
	return count
}
