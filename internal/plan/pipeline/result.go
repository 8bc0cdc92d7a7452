package pipeline

import (
	"time"

	"github.com/gdriver/gdriver/internal/base/prose"
)

// Result is what became of a step that ran.
type Result struct {
	// Start and End count from the start of the build.
	Start, End time.Duration
	Err        error
	IsHit      bool  // the cache had it
	Size       int64 // of all outputs
	Glimpse    []string
	// Said is what a step that failed has printed.
	Said string
}

// Form is a kernel, or the code that registers it, as one step sees it.
type Form struct {
	Title, About string
	Step         *Step
	Lines        []string
}

// Record is what a build saw of a job. It is zero for one that did not start.
type Record struct {
	Result  *Result
	TempDir string
	// Wrapped is what a linker wrapper did.
	Wrapped []WrapperStep
}

// String tells of a step's result, which is nil if it did not run.
func (r *Result) String() string {
	switch {
	case r == nil:
		return "Not run."
	case r.Err != nil:
		return "Failed after " + prose.Duration(r.End-r.Start) + ": " + r.Err.Error() + "."
	case r.IsHit:
		return "Cache hit: took " + prose.Duration(r.End-r.Start) + " to restore " + prose.Size(r.Size) + "."
	case r.Size == 0:
		return "Took " + prose.Duration(r.End-r.Start) + "."
	}
	return "Took " + prose.Duration(r.End-r.Start) + " and wrote " + prose.Size(r.Size) + "."
}
