package driver

import (
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// sources lists the inputs with their types.
func (p *planner) sources() []actions.Source {
	sources := p.classify(p.DriverArgs.All())
	if len(sources) == 0 && p.Mode == toolchain.ModeCPP {
		return []actions.Source{{Type: actions.C, Arg: claimed(options.New(nil, opt.INPUT, "-"))}}
	}
	if len(sources) > 0 && len(p.config.tail) > 0 && p.finalPhase() == actions.PhaseLink {
		sources = append(sources, p.classify(p.config.tail)...)
	}
	return sources
}

func (p *planner) finalPhase() actions.Phase {
	if p.Mode == toolchain.ModeCPP {
		return actions.PhasePreprocess
	}
	return actions.FinalPhase(p.DriverArgs)
}

// classify mirrors Driver::BuildInputs.
func (p *planner) classify(args []*options.Arg) []actions.Source {
	p.warnOfLateLanguage(args)
	sources := make([]actions.Source, 0, len(args))
	language := actions.Nothing
	for _, a := range args {
		switch {
		case a.ID == opt.INPUT:
			if t := p.typeOf(a.Value(), language); p.isPresent(a.Value(), t) {
				sources = append(sources, actions.Source{Type: t, Arg: a})
			}
		case a.Has(options.LinkerInput):
			sources = append(sources, actions.Source{Type: actions.Object, Arg: a})
		case a.Is(opt.X):
			language = p.language(claimed(a))
		case a.Is(opt.U) && strings.ContainsAny(a.Value(), `/\`):
			p.Report(msg.SlashU, a.Value())
			p.Report(msg.UseDashDash)
		}
	}
	return sources
}

func (p *planner) warnOfLateLanguage(args []*options.Arg) {
	var late *options.Arg
	anyInput := false
	for _, a := range args {
		switch a.ID {
		case opt.INPUT:
			late, anyInput = nil, true
		case opt.X:
			late = a
		default:
		}
	}
	if late != nil && anyInput {
		p.Report(msg.UnusedLanguage, late.Value())
	}
}

func (p *planner) language(a *options.Arg) actions.Type {
	switch t := actions.TypeForName(a.Value()); {
	case a.Value() == "renderscript" && renderScript.Has(p.Release.Number()):
		return actions.Foreign
	case t == actions.Invalid:
		p.Report(msg.UnknownLanguage, a.Value())
		return actions.Object
	case t == actions.CXXHeader && p.headerUnit != actions.Invalid:
		return p.headerUnit
	default:
		return t
	}
}

// typeOf goes by the file's name if language is Nothing.
func (p *planner) typeOf(path string, language actions.Type) actions.Type {
	t := language
	if t == actions.Nothing {
		t = p.typeByName(path)
	}
	if (t == actions.C || t == actions.CXX) && p.DriverArgs.Peek(opt.Hipstdpar) != nil {
		return actions.HIP
	}
	if t == actions.Foreign || t == actions.HeaderUnit {
		p.NotModelled("the language of " + path)
	}
	return t
}

func (p *planner) typeByName(path string) actions.Type {
	if strings.HasSuffix(path, ".rs") && renderScript.Has(p.Release.Number()) {
		return actions.Foreign
	}
	if path == "-" {
		if p.DriverArgs.Peek(opt.E) == nil && p.Mode != toolchain.ModeCPP {
			p.Report(msg.UnknownStdinType)
		}
		return actions.C
	}
	t := actions.Invalid
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		t = actions.TypeForExtension(path[dot+1:])
	}
	switch {
	case t == actions.Invalid && p.Mode == toolchain.ModeCPP:
		return actions.C
	case (t == actions.CHeader || t == actions.CXXHeader) && p.headerUnit != actions.Invalid:
		return p.headerUnit
	case t != actions.Invalid && t != actions.Object:
	case p.DriverArgs.Peek(opt.FthinltoIndexEQ) != nil:
		return actions.LLVMBC
	default:
		return actions.Object
	}
	if p.Mode == toolchain.ModeGXX && t.AsCXX() != t {
		p.Report(msg.TreatedAsCXX, t.String(), t.AsCXX().String())
		return t.AsCXX()
	}
	return t
}

// isPresent reports a missing input. The frontend looks for header units itself.
func (p *planner) isPresent(path string, t actions.Type) bool {
	searched := t == actions.SystemHeader || t == actions.UserHeader || t == actions.CXXHeader && p.cxx20Modules
	// A response file that could not be read is no input, even on a snapshot.
	if path == "-" || searched || p.Machine.AssumesInputs() && !strings.HasPrefix(path, "@") || p.Exists(path) {
		return true
	}
	if nearest, ok := p.table.Nearest(path); ok {
		p.Report(msg.NoSuchFileSuggest, path, nearest)
	} else {
		p.Report(msg.NoSuchFile, path)
	}
	return false
}
