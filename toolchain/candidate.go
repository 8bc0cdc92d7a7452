package toolchain

import "slices"

// Search is a thing that the driver looks for in several places.
type Search uint8

// The searches.
const (
	SearchCUDA Search = iota
	SearchHIPRuntime
	SearchROCmLibraries
	// SearchCXXHeaders has one candidate: the GCC that was chosen, or "" for libc++.
	SearchCXXHeaders
)

// Candidate is a place that a search looked at.
type Candidate struct {
	Search Search
	Path   string
	// Lacks is the first part, relative to Path, that was asked for in vain: "." for the
	// folder itself. It is empty if the place was accepted.
	Lacks string
}

// Tried records a candidate, once, and reports whether it was accepted.
func (c *Context) Tried(search Search, path, lacks string) bool {
	if candidate := (Candidate{search, path, lacks}); !slices.Contains(c.Candidates, candidate) {
		c.Candidates = append(c.Candidates, candidate)
	}
	return lacks == ""
}
