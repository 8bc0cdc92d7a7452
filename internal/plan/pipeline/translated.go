package pipeline

import (
	"slices"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/options"
)

// flagBehind returns the flag of nvcc's or hipcc's that an argument comes from, or nil.
func (p *Pipeline) flagBehind(a *options.Arg) *equivalent.Flag {
	if p.Translation == nil || a == nil {
		return nil
	}
	if p.translated == nil {
		p.translated = map[string]*equivalent.Flag{}
		for words := p.Translation.Words; len(words) > 0; {
			first, count := equivalent.FirstArg(options.TableOf(p.Machine.Clang().Major()), equivalent.Texts(words))
			if first != nil {
				p.translated[first.String()] = words[0].Flag
			}
			words = words[count:]
		}
	}
	return p.translated[a.Root().String()]
}

// standsFor continues a sentence that ends with an argument. It is "" unless that is translated.
func (p *Pipeline) standsFor(a *options.Arg) string {
	if f := p.flagBehind(a); f != nil {
		return ", for " + f.String()
	}
	return ""
}

// followedThroughTranslation has a part for each matching flag that the user wrote.
func (p *Pipeline) followedThroughTranslation(match func(string) bool) (parts []string) {
	if p.Translation == nil {
		return nil
	}
	matching := slices.DeleteFunc(slices.Clone(p.Translation.Flags), func(f *equivalent.Flag) bool { return f.Default != "" || !match(f.String()) })
	if len(matching) > mostUses {
		return nil // clang's words for them are followed, which can be left out together
	}
	for _, f := range matching {
		text := f.String() + " is yours, for " + p.Translation.Compiler + ". It adds no word to clang's command."
		if words := p.Translation.WordsOf(f); len(words) > 0 {
			text = f.String() + " is yours, for " + p.Translation.Compiler + ". For clang it is " + prose.CommandLine(slices.Collect(equivalent.Texts(words))) + "."
		}
		out := prose.Wrap(nil, "", text)
		if f.Fit != equivalent.Exact {
			out = prose.Wrap(out, "", "It is "+f.Fit.String()+": "+f.Note+".")
		}
		own := slices.DeleteFunc(p.Arguments(), func(a *options.Arg) bool { return p.flagBehind(a) != f })
		parts = append(parts, string(p.appendEffects(out, p.try(own, p.Machine, p.Translation.Without(f)))))
	}
	return parts
}
