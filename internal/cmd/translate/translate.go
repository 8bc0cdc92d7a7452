// Package translate writes the output of "gdriver translate".
package translate

import (
	"encoding/json"

	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/cmdline/compdb"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

// Text has a line for a shell for each translated entry.
func Text(entries []compdb.Entry) (out []byte) {
	for _, e := range entries {
		if e.Dir == "" {
			out = append(shell.AppendCommand(out, e.Argv...), '\n')
		} else {
			out = append(shell.AppendCommand(append(out, '('), "cd", e.Dir), " && "...)
			out = append(shell.AppendCommand(out, e.Argv...), ")\n"...)
		}
	}
	return out
}

type document struct {
	Format   string    `json:"format"`
	Version  int       `json:"version"`
	Commands []command `json:"commands"`
}

type command struct {
	Directory      string   `json:"directory,omitempty"`
	TranslatedFrom []string `json:"translated_from"`
	Arguments      []string `json:"arguments"`
	Flags          []flag   `json:"flags"`
}

type flag struct {
	Words   []string `json:"words,omitempty"`
	Default string   `json:"default,omitempty"`
	Origin  string   `json:"origin,omitempty"`
	Fit     string   `json:"fit"`
	Note    string   `json:"note,omitempty"`
	// Causes are indexes into the command's Arguments.
	Causes []int `json:"causes"`
}

// JSON also tells which flag caused each word.
func JSON(entries []compdb.Entry) []byte {
	d := document{Format: "gdriver-translation", Version: 1}
	for _, e := range entries {
		c, causes := command{Directory: e.Dir, TranslatedFrom: e.Translation.Original, Arguments: e.Argv}, map[*equivalent.Flag][]int{}
		for i, w := range e.Translation.Words {
			causes[w.Flag] = append(causes[w.Flag], i+1)
		}
		for _, f := range e.Translation.Flags {
			if f.Default == "" || f.Note != "" || causes[f] != nil {
				c.Flags = append(c.Flags, flag{f.Words, f.Default, f.Origin, f.Fit.String(), f.Note, append([]int{}, causes[f]...)})
			}
		}
		d.Commands = append(d.Commands, c)
	}
	text, _ := json.MarshalIndent(d, "", "  ") // strings and numbers
	return append(text, '\n')
}
