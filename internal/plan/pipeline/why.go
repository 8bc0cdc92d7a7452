package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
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
	for _, match := range [...]func(text, flag string) bool{isFlag, strings.HasPrefix, strings.Contains} {
		if parts := p.followedThroughTranslation(func(text string) bool { return match(text, flag) }); parts != nil {
			return []byte(strings.Join(parts, "\n")), nil
		}
		var parts []string
		var own []*options.Arg
		for _, a := range p.Arguments() {
			if match(Typed(a), flag) || match(a.String(), flag) || match(a.Spelling+a.Value(), flag) {
				own = append(own, a)
			}
		}
		for i, a := range own {
			if !slices.ContainsFunc(own[i+1:], func(later *options.Arg) bool { return later.String() == a.String() && later.Origin == a.Origin }) {
				parts = append(parts, string(p.followed(a)))
			}
		}
		if parts = append(parts, p.traced(func(text string) bool { return match(text, flag) }, own)...); len(parts) > 0 {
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
	if !slices.Contains(g.steps[key], s) {
		g.steps[key] = append(g.steps[key], s)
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

// traced explains the matching words, except those that come from arguments explained already.
func (p *Pipeline) traced(match func(string) bool, explained []*options.Arg) (parts []string) {
	var found groups
	for _, s := range p.Steps {
		for _, w := range s.Phrases() {
			if match(w.Text) && !slices.ContainsFunc(explained, w.IsCausedBy) {
				found.add(w.Text+"\x00"+Because(w.Reason)+p.standsFor(w.Reason.Arg), s)
			}
		}
	}
	history := changes.Causes{}
	if len(found.keys) > 0 {
		history.Walk(p.Machine, p.Argv, int(release.Oldest), p.Machine.Clang().Major())
	}
	for _, key := range found.keys {
		text, cause, _ := strings.Cut(key, "\x00")
		out := prose.Wrap(prose.Wrap(nil, "", text), "  because ", cause)
		if change := history.Brought(text); change != nil {
			out = prose.Wrap(out, "  there   ", change.String())
		}
		parts = append(parts, string(prose.Wrap(out, "  in      ", ListSteps(found.steps[key]))))
	}
	return parts
}

// followed tells where an argument goes.
func (p *Pipeline) followed(a *options.Arg) []byte {
	heading := Typed(a) + " is yours, from " + cmp.Or(a.Origin, "the command line") + "."
	if cause := p.standsFor(a); cause != "" {
		heading = Typed(a) + " is in the translation" + cause + "."
	}
	return p.appendEffects(prose.Wrap(nil, "", heading), []*options.Arg{a}, New(Replace(p.Machine, p.Argv, a, nil)))
}

// appendEffects follows arguments that stand and fall together. The reasons say what they
// become; a plan without them shows what else depends on them.
func (p *Pipeline) appendEffects(out []byte, own []*options.Arg, without *Pipeline) []byte {
	twins, extra := p.twinsIn(without)
	if len(without.Steps) == 0 || without.Compilation.Failed() {
		twins, extra = nil, nil
	}
	var reached, dropped, caused groups
	arguments := p.Arguments()
	whyNot := func(s *Step) (reason string) {
		for _, a := range own {
			later := arguments[slices.IndexFunc(arguments, func(b *options.Arg) bool { return b.String() == a.String() })+1:]
			reason = cmp.Or(reason, p.whyDropped(a, later, s))
		}
		return reason
	}
	for _, s := range p.Steps {
		twin, hasTwin := twins[s]
		if twins != nil && !hasTwin {
			caused.add("", s)
		}
		if effects := effectsOn(s, twin, own); effects != "" {
			reached.add(effects, s)
		} else if s.Job != nil && (hasTwin || twins == nil) {
			dropped.add(whyNot(s), s)
		}
	}
	out = reached.appendTo(out, "It reaches:")
	out = dropped.appendTo(out, "It does not reach:")
	out = caused.appendTo(out, "Only with it are there these steps:")
	if len(extra) > 0 {
		out = prose.Wrap(prose.Wrap(out, "", "Without it there would be, numbered as in that plan:"), "  ", ListSteps(extra))
	}
	if at := slices.IndexFunc(without.Compilation.Diagnostics, func(d diag.Diagnostic) bool { return d.Severity >= diag.Error }); at >= 0 {
		out = prose.Wrap(prose.Wrap(out, "", "Without it planning fails:"), "  ", without.Compilation.Diagnostics[at].Text)
	}
	return out
}

// twinsIn pairs steps with those of another plan, and returns the other's that are left over.
func (p *Pipeline) twinsIn(other *Pipeline) (twins map[*Step]*Step, extra []*Step) {
	key := func(s *Step) string {
		return s.Tool + " " + s.Lane + " " + s.Source() + strconv.FormatBool(s.Wrapper != nil)
	}
	twins, extra = map[*Step]*Step{}, slices.Clone(other.Steps)
	for _, s := range p.Steps {
		wanted := key(s)
		if at := slices.IndexFunc(extra, func(t *Step) bool { return key(t) == wanted }); at >= 0 {
			twins[s] = extra[at]
			extra = slices.Delete(extra, at, at+1)
		}
	}
	return twins, extra
}

// Source is the file that a compile goes back to, or "".
func (s *Step) Source() string {
	if at := slices.IndexFunc(s.Words, func(w Word) bool { return w.Text == "-main-file-name" }); at >= 0 && at+1 < len(s.Words) {
		return s.Words[at+1].Text
	}
	return ""
}

// effectsOn returns the lines that say what arguments do to a step. twin may be nil.
func effectsOn(s, twin *Step, own []*options.Arg) string {
	var becomes, adds, removes []string
	ours, theirs := s.Phrases(), []Word(nil)
	if twin != nil {
		theirs = twin.Phrases()
	}
	// Names of temporary files, and the hash of all options, change with any option.
	onlyIn := func(w Word, other []Word) bool {
		return twin != nil && !strings.Contains(w.Text, TempFolder) && !strings.HasPrefix(w.Text, "-cuid=") &&
			!slices.ContainsFunc(other, func(o Word) bool { return o.Text == w.Text })
	}
	for _, w := range ours {
		if slices.ContainsFunc(own, w.IsCausedBy) {
			becomes = append(becomes, w.Text)
		} else if onlyIn(w, theirs) {
			adds = append(adds, w.Text)
		}
	}
	for _, w := range theirs {
		if onlyIn(w, ours) {
			removes = append(removes, w.Text)
		}
	}
	var lines []string
	for i, words := range [...][]string{becomes, adds, removes} {
		if len(words) > 0 {
			lines = append(lines, [...]string{"as ", "bringing ", "in place of "}[i]+strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\x00")
}

// whyDropped gives the cause where the arguments or the diagnostics show one.
func (p *Pipeline) whyDropped(a *options.Arg, later []*options.Arg, s *Step) string {
	for _, d := range p.Compilation.Diagnostics {
		if slices.Contains(d.Args[:], a.String()) {
			return "clang says: " + d.Text
		}
	}
	for _, b := range slices.Backward(later) {
		if rivals(a, b) && slices.ContainsFunc(s.Words, func(w Word) bool { return w.IsCausedBy(b) }) {
			return "the later " + Typed(b) + " counts here"
		}
	}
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
