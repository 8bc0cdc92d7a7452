package driver

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/toolchain"
)

// bindings holds the outputs of the actions that have been built, the latest build first.
type bindings map[*actions.Action]*binding

// binding is one build of an action. An unbundling has one for each side.
type binding struct {
	at      site
	outputs []toolchain.Input
	earlier *binding
}

func (b bindings) set(a *actions.Action, at site, outputs []toolchain.Input) {
	b[a] = &binding{at, outputs, b[a]}
}

func (b bindings) get(a *actions.Action, at site) ([]toolchain.Input, bool) {
	for build := b[a]; build != nil; build = build.earlier {
		if build.at.device == at.device && build.at.arch.Name == at.arch.Name && build.at.triple() == at.triple() {
			return build.outputs, true
		}
	}
	return nil, false
}

func (s site) triple() string { return s.toolChain.Common().Target.Triple }
