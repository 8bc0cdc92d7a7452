package pipeline

import (
	"slices"

	"github.com/gdriver/gdriver/internal/llvm/meaning"
	"github.com/gdriver/gdriver/options"
)

// Arguments lists the user's arguments as they were written, files' contents included.
func (p *Pipeline) Arguments() []*options.Arg {
	if p.arguments == nil && p.Compilation != nil && p.Compilation.Args != nil {
		p.arguments = p.findArguments()
	}
	return slices.Clone(p.arguments)
}

func (p *Pipeline) findArguments() (list []*options.Arg) {
	seen, texts := map[*options.Arg]bool{}, map[string]bool{}
	add := func(a *options.Arg) {
		if a.FromUser() && !seen[a.Root()] {
			seen[a.Root()], texts[a.Root().String()], list = true, true, append(list, a.Root())
		}
	}
	for _, a := range p.Compilation.Args.All() {
		add(a)
	}
	for _, s := range p.Steps {
		for _, w := range s.Words {
			add(w.Reason.Arg)
		}
	}
	// The driver drops some arguments once it has read them.
	typed, _ := options.Parse(options.Words(p.Argv[1:]))
	for _, a := range typed.Options() {
		if !texts[a.String()] {
			add(a)
		}
	}
	return list
}

// Meaning says what an argument of the user's does, or is "".
func Meaning(a *options.Arg) string {
	_, sentence := meaning.First(meaning.Driver, a.Render(nil))
	return sentence
}

// IsCausedBy reports whether a word is there because of the user's argument.
func (w Word) IsCausedBy(from *options.Arg) bool {
	return w.Reason.Arg != nil && w.Reason.Arg.Root() == from
}

// Typed returns an argument as the user wrote it: -DX, where clang's diagnostics say -D X.
func Typed(a *options.Arg) string {
	if w := a.Written(); (a.WasJoined() || w.WasJoined()) && len(w.Values) == 1 {
		return w.Spelling + w.Value()
	}
	return a.String()
}
