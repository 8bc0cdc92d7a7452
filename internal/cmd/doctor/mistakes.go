package doctor

import (
	"errors"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/options"
)

// mistake is a complaint of the planner's about the command line itself.
func mistake(d diag.Diagnostic, changes ...change) Finding {
	return Finding{Check: CommandLine, Severity: Error, subject: d.Text, Summary: d.Text, changes: func() []change { return changes }}
}

// reportRefusal covers the errors that have no row. Clang's message says it all, so they get no note.
func (e *exam) reportRefusal(d diag.Diagnostic) {
	a := e.quotedIn(d)
	isForGPU := slices.ContainsFunc(d.Args[1:], func(arg string) bool { return triple.Parse(arg).IsGPU() })
	if a != nil && isForGPU && e.step((*pipeline.Step).OnDevice) != nil {
		e.reportHostFlag(a, "clang says: "+d.Text)
		return
	}
	f := mistake(d)
	switch {
	case d.IsNotModelled(), d.Message == msg.NoInputFiles && e.has(CommandLine): // they were all reported missing
		return
	case d.Message == msg.NoSuchFile:
		f.Tried, f.advice = []Place{{e.m.WorkDir(), "the working folder"}}, []string{"run the doctor in the folder that the build runs in"}
	case a == nil:
		f.advice = []string{"correct the command line as the message says"}
	default:
		f = mistake(d, append(mended(d, a), change{remove: a, loses: "what it was meant to do is not done"})...)
		f.advice = []string{"correct the command line as the message says"}
	}
	e.isShown = false
	e.report(f)
}

// mended returns what the message itself suggests.
func mended(d diag.Diagnostic, a *options.Arg) []change {
	switch d.Message {
	case msg.UnknownArgumentSuggest, msg.NoSuchFileSuggest:
		return []change{{remove: a, add: []string{d.Args[1]}}}
	case msg.OnlyAllowedWith, msg.NotValidWithout:
		return []change{{add: []string{d.Args[1]}}}
	}
	return nil
}

// quotedIn returns the user's option that a diagnostic is about, or nil.
func (e *exam) quotedIn(d diag.Diagnostic) *options.Arg {
	for _, a := range slices.Backward(e.Arguments()) {
		if !a.Is(opt.INPUT) && (mentions(d, a.String()) || a.Spelling != "" && mentions(d, a.Spelling)) {
			return a
		}
	}
	return nil
}

// mentions also looks at the message itself, as some name their option.
func mentions(d diag.Diagnostic, option string) bool {
	quoted := func(text string) bool { return strings.Contains(text, "'"+option+"'") }
	return slices.Contains(d.Args[:], option) || quoted(d.Message.Format) || slices.ContainsFunc(d.Args[:], quoted)
}

func (e *exam) checkWrapper() {
	for _, s := range e.Steps {
		if s.Err != nil && !errors.Is(s.Err, linkplan.ErrNeedsLLVM) && !slices.ContainsFunc(s.DeviceLinks, (*driver.Compilation).Failed) {
			e.report(Finding{
				Check: CommandLine, Severity: Error, subject: s.ID, Summary: "the linker wrapper would stop: " + s.Err.Error(),
				advice: []string{"see what the link's inputs hold with \"gdriver inspect\""},
			})
		}
	}
}

// reportMode covers an option that needs separate compilation.
func (e *exam) reportMode(d diag.Diagnostic) {
	if d.Args[1] != "-fno-gpu-rdc" {
		e.reportRefusal(d)
		return
	}
	e.report(mistake(d, e.withRDC(), change{remove: e.quotedIn(d), loses: "device code is not optimised across files"}))
}

func (e *exam) reportManyOutputs(d diag.Diagnostic) {
	f := mistake(d, change{remove: e.argument(opt.LowerO), loses: "clang names each file itself"})
	if f.advice = []string{"compile one source at a time"}; e.argument(opt.OffloadDeviceOnly) != nil {
		f.Summary += ": with --offload-device-only each architecture has its own"
		f.advice = []string{"compile one source for one architecture at a time"}
	}
	e.isShown = e.isShown && f.Summary != d.Text
	e.report(f)
}

// reportBadArch covers an architecture that is written as another tool has it, or is not this clang's.
func (e *exam) reportBadArch(d diag.Diagnostic) {
	name := d.Args[0]
	if d.Message == msg.BadGPUArch {
		name = d.Args[1]
	}
	args := e.Arguments()
	at := slices.IndexFunc(args, func(a *options.Arg) bool { return a.Is(opt.OffloadArchEQ) && slices.Contains(a.Values, name) })
	if at < 0 {
		e.reportRefusal(d)
		return
	}
	a := args[at]
	var respelled []string
	for _, value := range a.Values {
		for _, item := range strings.FieldsFunc(value, func(r rune) bool { return r == ';' || r == ' ' }) {
			respelled = append(respelled, archNamed(item))
		}
	}
	others := slices.DeleteFunc(slices.Clone(a.Values), func(value string) bool { return value == name })
	f := mistake(d, change{remove: a, add: build.ArchFlags(respelled)},
		change{remove: a, add: build.ArchFlags(others), loses: "there is no code for that GPU"})
	f.subject = a.String()
	switch p := gpu.Find(gpu.ProcessorName(name)); {
	case p == nil:
		f.advice = []string{"name it as clang does, such as sm_80 or gfx90a"}
	case gpu.Of(release.OrDefault(e.m.Clang().Major())).Find(p.Name) == nil:
		f.advice = []string{"use a release of clang that has " + p.Name + `; "gdriver diff --releases" shows which do`}
	case p.Name != name:
		f.advice = []string{"end each feature with + or -, and name only those that " + p.Name + " can switch"}
	default:
		f.advice = []string{"CUDA is for sm_ architectures and HIP for gfx ones; choose the language with -x cuda or -x hip"}
	}
	e.report(f)
}

// archNamed reads an architecture as CMake, PyTorch and nvcc write it: 80-real, 8.0+PTX, compute_80.
func archNamed(text string) string {
	name := strings.ToLower(text)
	for _, suffix := range [...]string{"-real", "-virtual", "+ptx"} {
		name = strings.TrimSuffix(name, suffix)
	}
	number := strings.NewReplacer("compute", "", "sm", "", "_", "", "-", "", ".", "").Replace(name)
	switch {
	case gpu.Find("sm_"+number) != nil:
		return "sm_" + number
	case gpu.FindAMD(name) != nil:
		return name
	}
	return text
}

// reportArchPair gives the plain architecture the other setting of the feature, so that every device still has code.
func (e *exam) reportArchPair(d diag.Diagnostic) {
	plain, featured := d.Args[0], d.Args[1]
	f := mistake(d)
	for _, a := range e.Arguments() {
		if at := slices.Index(a.Values, plain); a.Is(opt.OffloadArchEQ) && at >= 0 {
			archs := slices.Clone(a.Values)
			archs[at] = strings.NewReplacer("+", "-", "-", "+").Replace(featured)
			f = mistake(d, change{remove: a, add: build.ArchFlags(archs)})
		}
	}
	f.advice = []string{"give the feature in each ID of that processor, or in none"}
	e.report(f)
}

func (e *exam) reportMixedLanguages(d diag.Diagnostic) {
	f := mistake(d)
	f.advice = []string{"compile each language with -c in a command of its own, then link the objects"}
	e.report(f)
}
