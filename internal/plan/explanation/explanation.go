// Package explanation owns the JSON form of a pipeline: what "explain --format json" writes,
// and what the pages draw.
package explanation

// The mark of an explanation. New fields keep the version; a changed meaning raises it.
const (
	format  = "gdriver-explanation"
	version = 1
)

// Document is the whole explanation.
type Document struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Command and Release are left out for a log.
	Command        []string   `json:"command,omitempty"`
	Release        int        `json:"release,omitempty"`
	TranslatedFrom []string   `json:"translated_from,omitempty"`
	Summary        string     `json:"summary"`
	Diagnostics    []string   `json:"diagnostics"`
	Surprises      []string   `json:"surprises"`
	Notes          []string   `json:"notes"`
	Arguments      []Argument `json:"arguments"`
	Lanes          []string   `json:"lanes"`
	Steps          []Step     `json:"steps"`
	// Seconds and Kernel are there after a build.
	Seconds float64 `json:"seconds,omitempty"`
	Kernel  []Form  `json:"kernel,omitempty"`
}

// Argument is one of the user's.
type Argument struct {
	Text  string `json:"text"`
	Means string `json:"means"`
}

// Step is a job, or a part of the linker wrapper's work. Wrapper and Needs hold IDs.
type Step struct {
	ID           string   `json:"id"`
	Tool         string   `json:"tool"`
	Lane         string   `json:"lane"`
	Triple       string   `json:"triple"`
	Architecture string   `json:"architecture"`
	Wrapper      string   `json:"wrapper,omitempty"`
	Source       string   `json:"source"`
	Purpose      string   `json:"purpose"`
	Inputs       []File   `json:"inputs"`
	Outputs      []File   `json:"outputs"`
	Needs        []string `json:"needs"`
	OnlyWith     []string `json:"only_with"`
	ReachedBy    []string `json:"reached_by"`
	Flags        []Flag   `json:"flags"`
	Result       *Result  `json:"result,omitempty"`
}

// File is read or written by a step.
type File struct {
	Name   string `json:"name"`
	IsTemp bool   `json:"temporary"`
	Kind   string `json:"kind,omitempty"`
}

// Flag is a word of a command with its values. The program is a step's first.
type Flag struct {
	Text    string   `json:"text"`
	Words   []string `json:"words,omitempty"`
	Means   string   `json:"means"`
	Because string   `json:"because,omitempty"`
	Origin  Origin   `json:"origin,omitempty"`
	// Argument is the user's that Because names.
	Argument string       `json:"argument,omitempty"`
	Given    []Dependence `json:"given,omitempty"`
}

// Origin is the kind of thing that put a flag into a command. A log has none.
type Origin string

const (
	fromArgument Origin = "argument"
	fromMachine  Origin = "machine"
	fromRule     Origin = "rule"
)

// Dependence is an argument without which a step lacks a flag.
type Dependence struct {
	Argument  string `json:"argument"`
	Otherwise string `json:"otherwise,omitempty"`
}

// Result is what became of a step that ran. The times are seconds since the build's start.
type Result struct {
	Start   float64  `json:"start"`
	End     float64  `json:"end"`
	Bytes   int64    `json:"bytes"`
	IsHit   bool     `json:"cache_hit"`
	Error   string   `json:"error,omitempty"`
	Said    string   `json:"output,omitempty"`
	Glimpse []string `json:"glimpse,omitempty"`
}

// Form is a kernel, or the code that registers it, as one step sees it.
type Form struct {
	Title string   `json:"title"`
	About string   `json:"about"`
	Step  string   `json:"step"`
	Lines []string `json:"lines"`
}
