package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/shell"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
)

// Place is where a command stands.
type Place struct {
	// File is a path, or the name of a built-in suite.
	File string `json:"file"`
	Line int    `json:"line"`
	// Source is what an entry of a database compiles.
	Source string `json:"source,omitempty"`
}

// Position is FILE:LINE.
func (p Place) Position() string { return p.File + ":" + strconv.Itoa(p.Line) }

// Command is one that both sides are given.
type Command struct {
	Place
	// Argv starts with a name that picks the mode. A bare name in Env unsets that variable.
	Argv, Env []string
	Dir       string
	// Machine, if set, is the one that the model plans it on, in its folder.
	Machine machine.Machine
	// aliases are the names by which its source knows some folders, such as %S.
	aliases []joblog.Place
}

func (c Command) where() string {
	if c.Source != "" {
		return c.Position() + " (" + c.Source + ")"
	}
	return c.Position()
}

func (c Command) abridged(text string) string {
	if len(c.aliases) == 0 {
		return text
	}
	return joblog.NewNormalizer(c.aliases...).Places(text)
}

// Text is the command as its source would have it.
func (c Command) Text() string {
	var words []byte
	for _, setting := range c.Env {
		if !strings.Contains(setting, "=") {
			words = append(words, "-u "...)
		}
		words = append(shell.AppendWord(words, setting), ' ')
	}
	if len(words) > 0 {
		words = append([]byte("env "), words...)
	}
	return c.abridged(string(shell.AppendCommand(words, c.Argv...)))
}

// Set is many commands.
type Set struct {
	Commands []Command
	// isProject says that they are a build's, so that each must have a plan.
	isProject bool
	// isBuiltIn says that there is no file to look them up in.
	isBuiltIn bool
	skipped   skips
}

// NewProject returns the set of a build's commands.
func NewProject(commands []Command) *Set {
	return &Set{Commands: commands, isProject: true, skipped: skips{}}
}

// IsProject holds for a compilation database.
func (s *Set) IsProject() bool { return s.isProject }

const asksForText = "it asks for clang's own text, as --help does"

// add leaves out the commands that are not about planning, or that could undo -###.
func (s *Set) add(c Command) {
	isText := func(word string) bool {
		return strings.HasPrefix(word, "--autocomplete") || slices.Contains([]string{"--help", "-help", "--help-hidden", "--version", "/?", "/help", "--print-diagnostic-categories"}, word)
	}
	switch {
	case slices.ContainsFunc(c.Argv, isText):
		s.skipped.add(asksForText, c.Place)
	case slices.ContainsFunc(c.Env, func(setting string) bool { return strings.HasPrefix(setting, "CCC_OVERRIDE_OPTIONS=") }):
		s.skipped.add("it rewrites its command line by CCC_OVERRIDE_OPTIONS", c.Place)
	default:
		c.Argv = slices.DeleteFunc(c.Argv, func(word string) bool { return word == "-###" })
		s.Commands = append(s.Commands, c)
	}
}

// skips counts by reason what was not compared.
type skips map[string]skip

type skip struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	First  Place  `json:"first"`
}

func (s skips) add(reason string, at Place) {
	s[reason] = skip{reason, s[reason].Count + 1, cmp.Or(s[reason].First, at)}
}

func (s skips) sorted() []skip {
	list := slices.AppendSeq([]skip{}, maps.Values(s))
	slices.SortFunc(list, func(a, b skip) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Reason, b.Reason)) })
	return list
}
