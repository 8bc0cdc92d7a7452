package compdb

import (
	"cmp"

	"github.com/gdriver/gdriver/internal/cmdline/hipcc"
	"github.com/gdriver/gdriver/internal/cmdline/nvcc"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/machine"
)

// AsClang returns an entry of nvcc's or hipcc's as one of clang's, and any other as it is.
// The machine must be in the entry's folder, with its variables.
func (e Entry) AsClang(m machine.Machine) Entry {
	switch progname.Translated(e.Argv[0]) {
	case progname.NVCC:
		e.Translation, e.Refusal = nvcc.Translate(m, e.Argv)
	case progname.HIPCC:
		e.Translation, e.Refusal = hipcc.Translate(m, e.Argv)
	default:
		return e
	}
	if e.Refusal != nil {
		e.Translation = nil
		return e
	}
	if e.Argv = e.Translation.Argv(); e.Line > 0 {
		e.Output = cmp.Or(OutputOf(e.Argv), e.defaultOutput())
	}
	return e
}
