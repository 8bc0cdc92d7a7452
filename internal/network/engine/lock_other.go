//go:build !unix

package engine

import "context"

// Nothing is built on these systems.
func lockFile(context.Context, string) (unlock func(), hasWaited bool) { return func() {}, false }
