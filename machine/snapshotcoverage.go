package machine

import (
	"strings"
	"sync"
)

// coverage is what a capture found missing, other than files: "$NAME" for a variable,
// and "run COMMAND" for a helper that failed.
type coverage struct{ missing map[string]bool }

// WithWarnings returns a copy that calls warn, once for each subject, when it is asked
// what was not captured. It then answers that there is no such thing.
func (s *Snapshot) WithWarnings(warn func(subject string)) *Snapshot {
	if s.coverage == nil {
		return s
	}
	var lock sync.Mutex
	seen := map[string]bool{}
	watched := *s
	watched.warn = func(subject string) {
		lock.Lock()
		defer lock.Unlock()
		if !seen[subject] {
			seen[subject] = true
			warn(subject)
		}
	}
	return &watched
}

// warnPath spares the way to the working folder and all below it: those are the user's
// files, not the toolchain's.
func (s *Snapshot) warnPath(subject string) {
	path := strings.TrimSuffix(strings.TrimPrefix(subject, "the content of "), "/") + "/"
	work := strings.TrimSuffix(s.workDir, "/") + "/"
	isAbove := strings.HasPrefix(work, path) && !strings.HasSuffix(subject, "/")
	if !isAbove && (work == "/" || !strings.HasPrefix(path, work)) {
		s.warn(subject)
	}
}

func (s *Snapshot) warnUnless(known, subject string) {
	if s.warn != nil && !s.coverage.missing[known] {
		s.warn(subject)
	}
}
