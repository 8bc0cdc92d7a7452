package driver

import (
	"slices"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/clang"
)

// selection is the tool for an action, after it has taken over the earlier actions that
// it can do in the same run.
type selection struct {
	tool   toolchain.Tool // nil if not modelled
	inputs []*actions.Action
	// crossed are the Offload actions on the way, whose other side must still be built.
	crossed []*actions.Action
}

// selectTool mirrors clang's ToolSelector.
func (p *planner) selectTool(a *actions.Action, tc toolchain.ToolChain) selection {
	s := selection{tool: toolFor(a.Kind, tc), inputs: a.Inputs}
	onDevice := a.Device != actions.NoOffload
	last := a
	absorb := func(kind actions.Kind, allowed func(*actions.Action) bool) {
		earlier, crossed := predecessor(last.Inputs, onDevice)
		if earlier == nil || earlier.Kind != kind || !allowed(earlier) {
			return
		}
		s.tool, s.inputs, last = clang.Compiler{}, earlier.Inputs, earlier
		if crossed != nil {
			s.crossed = append(s.crossed, crossed)
		}
	}
	args := p.DriverArgs
	if earlier, _ := predecessor(a.Inputs, onDevice); earlier != nil && earlier.Kind != actions.Input {
		// Asking claims the options, whatever the action is.
		direct := tc.Common().UsesIntegratedAssembler() && !p.SaveTemps && !args.Has(opt.ViaFileAsm)
		absorb(actions.Backend, func(*actions.Action) bool { return direct && a.Kind == actions.Assemble })
	}
	if last.Kind == actions.Backend {
		// Compiling IR makes nothing that would be worth saving.
		absorb(actions.Compile, func(compile *actions.Action) bool {
			return !p.SaveTemps || !slices.ContainsFunc(compile.Inputs, func(in *actions.Action) bool { return !in.Type.IsIR() })
		})
	}
	if s.tool == (clang.Compiler{}) {
		args.Claim(opt.FintegratedObjemitter)
	}
	if !args.Has(opt.NoIntegratedCpp) && !args.Has(opt.TraditionalCpp) && !p.SaveTemps && s.tool == (clang.Compiler{}) {
		absorb(actions.Preprocess, func(*actions.Action) bool { return true })
	}
	return s
}

// predecessor returns the one action before another on the same side, if no other
// action needs its output, and the Offload action that stands between them, if any.
func predecessor(inputs []*actions.Action, onDevice bool) (earlier, crossed *actions.Action) {
	if len(inputs) != 1 || inputs[0].Shared {
		return nil, nil
	}
	if earlier = inputs[0]; earlier.Kind != actions.Offload {
		return earlier, nil
	}
	switch crossed = earlier; {
	case onDevice && len(crossed.Devices) == 1:
		earlier = crossed.Inputs[len(crossed.Inputs)-1]
	case !onDevice && crossed.Host != nil:
		earlier = crossed.Inputs[0]
	default:
		return nil, nil
	}
	if earlier.Shared {
		return nil, nil
	}
	return earlier, crossed
}

func toolFor(kind actions.Kind, tc toolchain.ToolChain) toolchain.Tool {
	switch kind {
	case actions.Assemble:
		// LLVM writes SPIR-V, but cannot read its text.
		if tc.Common().UsesIntegratedAssembler() && (!tc.Common().Target.SPIRV || tc.Assembler() == nil) {
			return clang.Assembler{}
		}
		return tc.Assembler()
	case actions.Link:
		return tc.Linker()
	case actions.StaticLib:
		if host, ok := tc.(interface{ Archiver() toolchain.Tool }); ok {
			return host.Archiver()
		}
		return nil
	case actions.Bundle, actions.Unbundle:
		return clang.Bundler{}
	case actions.Package:
		return clang.Packager{}
	case actions.LinkerWrapper:
		if tc.Linker() == nil {
			return nil
		}
		return clang.LinkerWrapper{}
	default:
		return clang.Compiler{}
	}
}
