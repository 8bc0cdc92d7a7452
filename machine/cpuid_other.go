//go:build !amd64

package machine

// CPUID implements Machine.
func (Live) CPUID() (CPUID, bool) { return CPUID{}, false }
