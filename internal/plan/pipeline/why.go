package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/changes"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// Why follows a flag of the user's into the steps, or traces a generated one to its cause.
func (p *Pipeline) Why(flag string) ([]byte, error) {
	for _, test := range [...]func(text, flag string) bool{isFlag, strings.HasPrefix, strings.Contains} {
		match := func(text string) bool { return test(text, flag) }
		if parts := p.followedThroughTranslation(match); parts != nil {
			return []byte(strings.Join(parts, "\n")), nil
		}
		own := slices.DeleteFunc(p.Arguments(), func(a *options.Arg) bool {
			return !match(Typed(a)) && !match(a.String()) && !match(a.Spelling+a.Value())
		})
		var parts []string
		for _, batch := range batches(own) {
			parts = append(parts, string(p.followed(batch)))
		}
		if parts = append(parts, p.traced(match, own)...); len(parts) > 0 {
			return []byte(strings.Join(parts, "\n")), nil
		}
	}
	return nil, fmt.Errorf("%s is neither on the command line nor in the command of any step", prose.Printable(flag))
}

// isFlag matches a whole flag, one of its words, or its name without the value.
func isFlag(text, flag string) bool {
	return text == flag || strings.HasPrefix(text, strings.TrimSuffix(flag, "=")+"=") || slices.Contains(strings.Fields(text), flag)
}

// groups collects the steps of which the same is to be said.
type groups struct {
	keys  []string
	steps map[string][]*Step
}

func (g *groups) add(key string, s *Step) {
	if g.steps == nil {
		g.steps = map[string][]*Step{}
	}
	if g.steps[key] == nil {
		g.keys = append(g.keys, key)
	}
	if list := g.steps[key]; len(list) == 0 || list[len(list)-1] != s {
		g.steps[key] = append(list, s)
	}
}

// appendTo writes each group's steps, and below them the lines of its key.
func (g *groups) appendTo(out []byte, heading string) []byte {
	if len(g.keys) > 0 {
		out = prose.Wrap(out, "", heading)
	}
	for _, key := range g.keys {
		out = prose.Wrap(out, "  ", ListSteps(g.steps[key]))
		for line := range strings.SplitSeq(key, "\x00") {
			if line != "" {
				out = prose.Wrap(out, "      ", line)
			}
		}
	}
	return out
}

// ListSteps names steps tool by tool: "cc1 for sm_80, sm_90 (1, 3)".
func ListSteps(steps []*Step) string {
	var byTool groups
	for _, s := range steps {
		byTool.add(s.Tool, s)
	}
	var parts []string
	for _, tool := range byTool.keys {
		var lanes, ids []string
		for _, s := range byTool.steps[tool] {
			if ids = append(ids, s.ID); !slices.Contains(lanes, s.Lane) {
				lanes = append(lanes, s.Lane)
			}
		}
		_, noun, _ := strings.Cut(prose.Count(len(ids), "step"), " ")
		parts = append(parts, tool+" for "+strings.Join(lanes, ", ")+" ("+noun+" "+strings.Join(ids, ", ")+")")
	}
	return strings.Join(parts, "; ")
}

// traced explains the matching flags, except those that come from arguments explained already.
func (p *Pipeline) traced(match func(string) bool, explained []*options.Arg) (parts []string) {
	isExplained := map[*options.Arg]bool{}
	for _, a := range explained {
		isExplained[a] = true
	}
	var found groups
	for _, s := range p.Steps {
		for i := range s.Flags() {
			f := &s.flags[i]
			if match(f.Text) && !slices.ContainsFunc(f.Words, func(w Word) bool { return w.Reason.Arg != nil && isExplained[w.Reason.Arg.Root()] }) {
				p.Experiment()
				found.add(strings.Join([]string{f.Text, f.Means, p.Because(f), f.ListGiven(), strings.Join(s.OnlyWith, "; ")}, "\x00"), s)
			}
		}
	}
	history := changes.Causes{}
	if len(found.keys) > 0 && p.log == nil {
		history.Walk(p.Machine, p.Argv, int(release.Oldest), p.Machine.Clang().Major())
	}
	for _, key := range found.keys {
		said := strings.Split(key, "\x00")
		text, means, because, given, onlyWith := said[0], said[1], said[2], said[3], said[4]
		out := appendRow(appendRow(appendRow(prose.Wrap(nil, "", text), "means", means), "because", because), "given", given)
		if change := history.Brought(text); change != nil {
			out = appendRow(out, "there", change.String())
		}
		steps := ListSteps(found.steps[key])
		if onlyWith != "" {
			steps += ", there only with " + onlyWith
		}
		parts = append(parts, string(appendRow(out, "in", steps)))
	}
	return parts
}

// appendRow writes nothing for an empty text.
func appendRow(out []byte, label, text string) []byte {
	if text == "" {
		return out
	}
	return prose.Wrap(out, fmt.Sprintf("  %-8s", label), text)
}

// followed tells where arguments go.
func (p *Pipeline) followed(batch []*options.Arg) []byte {
	a := batch[0]
	heading := Typed(a) + " is yours, from " + cmp.Or(a.Origin, "the command line") + "."
	if cause := p.standsFor(a); p.nameOf(batch) != Typed(a)+cause {
		heading = "These are yours: " + p.nameOf(batch) + "."
	} else if cause != "" {
		heading = Typed(a) + " is in the translation" + cause + "."
	}
	return p.appendEffects(prose.Wrap(nil, "", heading), p.tryWithout(batch))
}

// appendEffects follows arguments that stand and fall together. The reasons say what they
// become; the plan without them shows what else depends on them.
func (p *Pipeline) appendEffects(out []byte, t *trial) []byte {
	var sentences groups
	for _, a := range t.arguments {
		sentences.add(Meaning(a), nil)
	}
	for _, sentence := range sentences.keys {
		out = appendRow(out, "means", sentence)
	}
	var reached, dropped, caused groups
	whyNot := p.whyDropped(t.arguments)
	isTouched := map[*Step]bool{}
	for _, s := range p.Steps {
		if t.isOnlyReasonFor(s) {
			caused.add("", s)
			isTouched[s], isTouched[s.Wrapper] = true, true
		}
		if e := t.effectOn(s); e.reaches() {
			reached.add(e.lines(), s)
			isTouched[s], isTouched[s.Wrapper] = true, true
		}
	}
	for _, s := range p.Steps {
		if s.Job != nil && !isTouched[s] {
			dropped.add(whyNot(s), s)
		}
	}
	out = reached.appendTo(out, "It reaches:")
	out = caused.appendTo(out, "Only with it are there these steps:")
	if len(t.extra) > 0 {
		out = prose.Wrap(prose.Wrap(out, "", "Without it there would be, numbered as in that plan:"), "  ", ListSteps(t.extra))
	}
	out = dropped.appendTo(out, "It does not reach:")
	if t.failure != "" {
		out = prose.Wrap(prose.Wrap(out, "", "Without it planning fails:"), "  ", t.failure)
	}
	return out
}

func (e effect) lines() string {
	if e.reorders {
		return "changing the order of the flags"
	}
	var lines []string
	for i, flags := range [...][]*Flag{e.becomes, e.brings, e.displaces} {
		words := []string{[...]string{"as", "bringing", "in place of"}[i]}
		for _, f := range flags {
			words = append(words, f.Text)
		}
		if len(flags) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\x00")
}

// whyDropped gives the cause for which a step lacks some arguments, where the other arguments or
// the diagnostics show one.
func (p *Pipeline) whyDropped(own []*options.Arg) func(*Step) string {
	own = own[:min(len(own), mostUses)]
	overriding := map[*options.Arg]bool{}
	for _, a := range own {
		for _, d := range p.Compilation.Diagnostics {
			if slices.Contains(d.Args[:], a.String()) {
				return func(*Step) string { return "clang says: " + d.Text }
			}
		}
		for _, later := range p.arguments[slices.Index(p.arguments, a)+1:] {
			overriding[later] = overriding[later] || rivals(a, later) && later.String() != a.String()
		}
	}
	return func(s *Step) (cause string) {
		for _, w := range slices.Backward(s.Words) {
			if w.Reason.Arg != nil && overriding[w.Reason.Arg.Root()] {
				return "the later " + Typed(w.Reason.Arg.Root()) + " counts here"
			}
		}
		for _, a := range own {
			cause = cmp.Or(cause, keptFrom(a, s))
		}
		return cause
	}
}

// keptFrom gives the cause for an argument that is meant for other steps, or "".
func keptFrom(a *options.Arg, s *Step) string {
	switch {
	case a.Is(opt.XarchHost) && s.Lane != hostLane, a.Is(opt.XarchDevice) && s.Lane == hostLane:
		return a.Spelling + " keeps it from this side"
	case a.Is(opt.Xarch) && a.Value() != s.Arch && a.Value() != triple.Parse(s.Triple).ArchName:
		return "-Xarch_" + a.Value() + " keeps it to that target"
	case a.Is(opt.LowerMGroup) && s.OnDevice() && s.Is(jobs.Compiler):
		return "it is an option for the host's processor"
	}
	return ""
}

// rivals holds for options of which the last one counts.
func rivals(a, b *options.Arg) bool {
	a, b = unwrapped(a), unwrapped(b)
	positive := func(a *options.Arg) string { return strings.Replace(a.Name(), "no-", "", 1) }
	// Options such as -D and -l add up, and take their value without a "=".
	return positive(a) == positive(b) && (a.IsFlag() || strings.HasSuffix(a.Name(), "=")) ||
		a.Is(opt.OGroup) && b.Is(opt.OGroup) || a.Is(opt.GGroup) && b.Is(opt.GGroup)
}

// unwrapped returns the option within -Xarch_device and its like.
func unwrapped(a *options.Arg) *options.Arg {
	if a.Is(opt.Xarch, opt.XarchHost, opt.XarchDevice) {
		return cmp.Or(options.ParseWord(a.Values[len(a.Values)-1]), a)
	}
	return a
}
