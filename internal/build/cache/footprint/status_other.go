//go:build !linux

package footprint

// statusOf makes every footprint fail: nothing is built on these systems.
func statusOf(string) status { return status{kind: Unreadable} }
