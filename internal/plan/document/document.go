// Package document owns the JSON form of a plan: its types, and the reader of every version.
package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gdriver/gdriver/internal/base/jsonfile"
	"github.com/gdriver/gdriver/options"
)

// The mark of a JSON plan. New fields keep the version; a changed meaning raises it.
const (
	Format  = "gdriver-plan"
	Version = 1
)

// Plan is the whole document.
type Plan struct {
	Format   string    `json:"format"`
	Version  int       `json:"version"`
	Jobs     []Job     `json:"jobs"`
	Commands []Command `json:"commands"`
}

// Command is a command line that was planned.
type Command struct {
	Directory string   `json:"directory"`
	Arguments []string `json:"arguments"`
	File      string   `json:"file"`
	// TranslatedFrom is the command line of nvcc or hipcc that Arguments stand for, if any.
	TranslatedFrom []string `json:"translated_from,omitempty"`
}

// Job is one run of a program. ID, Command and DependsOn are indexes.
type Job struct {
	ID           int      `json:"id"`
	Command      int      `json:"command"`
	Tool         string   `json:"tool"`
	Side         string   `json:"side"`
	Triple       string   `json:"triple"`
	Architecture string   `json:"architecture"`
	Directory    string   `json:"directory"`
	Arguments    []string `json:"arguments"` // the program first
	Inputs       []string `json:"inputs"`
	SideInputs   []string `json:"side_inputs"`
	Outputs      []string `json:"outputs"`
	SideOutputs  []string `json:"side_outputs"`
	// Intermediates are the job's files, read or written, that clang would name at random.
	Intermediates []string    `json:"intermediates"`
	Generated     []Generated `json:"generated"`
	DependsOn     []int       `json:"depends_on"`
}

// Generated is a file that must be written before its job starts.
type Generated struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// CopyOf, if set, is the file whose bytes it gets.
	CopyOf string `json:"copy_of,omitempty"`
}

// Read reads a JSON plan. path is for messages.
func Read(path string, data []byte) (*Plan, error) {
	data, err := options.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: it is not valid UTF-16", path)
	}
	if err := jsonfile.Check(path, data); err != nil {
		return nil, err
	}
	d := &Plan{}
	err = json.Unmarshal(data, d)
	var mismatch *json.UnmarshalTypeError
	switch {
	case d.Format != Format:
		return nil, fmt.Errorf("%s: this is no plan from \"gdriver plan --format json\"", path)
	case d.Version != Version:
		return nil, fmt.Errorf("%s: the plan has version %d, and this gdriver reads version %d", path, d.Version, Version)
	case errors.As(err, &mismatch):
		return nil, jsonfile.ErrorAt(path, data, int(mismatch.Offset)-1, fmt.Sprintf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value))
	case err == nil:
		err = d.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

func (d *Plan) check() error {
	for i, job := range d.Jobs {
		if len(job.Arguments) == 0 {
			return fmt.Errorf("job %d has no arguments", i)
		}
		if job.Command < 0 || job.Command >= len(d.Commands) {
			return fmt.Errorf("job %d belongs to command %d, which the plan lacks", i, job.Command)
		}
		for _, earlier := range job.DependsOn {
			if earlier < 0 || earlier >= i {
				return fmt.Errorf("job %d depends on %d, which is no earlier job", i, earlier)
			}
		}
	}
	return nil
}

// Readable is the stem of an intermediate file. It keeps what no tool stumbles over:
// several split their arguments at commas.
func Readable(name string) string {
	const longest = 80
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r|0x20 && r|0x20 <= 'z' {
			return r
		}
		return '_'
	}, name[:min(len(name), longest)])
}
