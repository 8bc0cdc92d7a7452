//go:build !linux || !(amd64 || arm64 || ppc64le)

package watch

// Run does not call start.
func Run(string, func(Use), func()) error { return ErrUnavailable }
