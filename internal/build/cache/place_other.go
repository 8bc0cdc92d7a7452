//go:build !unix

package cache

// Nothing is built on these systems.
func isPlainPlace(string) bool { return false }
