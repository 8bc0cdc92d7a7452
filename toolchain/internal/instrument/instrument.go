// Package instrument owns sanitizers, XRay and profiling.
package instrument

import (
	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

type Sanitizers struct{}
type Dependencies struct{}

func ParseSanitizers(c *toolchain.Command) *Sanitizers                            { return &Sanitizers{} }
func (s *Sanitizers) NeedsUnwindTables() bool                                     { return false }
func (s *Sanitizers) NeedsLTO() bool                                              { return false }
func (s *Sanitizers) NeedsASan() bool                                             { return false }
func (s *Sanitizers) AddCompilerOptions(c *toolchain.Command, input actions.Type) {}
func AddXRayOptions(c *toolchain.Command)                                         {}
func AddProfileOptions(c *toolchain.Command, s *Sanitizers) {
	c.Add("-fcoverage-compilation-dir=" + c.Machine.WorkDir())
}
func SampleProfile(args *options.Args) *options.Arg                                 { return nil }
func AddLTOProfileOptions(c *toolchain.Command)                                     {}
func NeedsProfileRuntime(args *options.Args) bool                                   { return false }
func AddRuntimes(c *toolchain.Command) Dependencies                                 { return Dependencies{} }
func (d Dependencies) Add(c *toolchain.Command)                                     {}
func AddProfileRuntime(c *toolchain.Command)                                        {}
func FilterAMDGPU(b *toolchain.Base, args *options.Args, arch string) *options.Args { return args }
func DiagnoseAMDGPU(b *toolchain.Base)                                              {}
