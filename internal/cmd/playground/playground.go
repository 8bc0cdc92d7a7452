// Package playground answers the playground's page: it plans what is typed, compares two sides,
// completes flags and checks lessons. It runs in the browser, so it reads no file and starts nothing.
package playground

import (
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/plan/page"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/machine"
)

// Request is all that decides what the page shows.
type Request struct {
	// Sides has one, or two to compare.
	Sides []Side `json:"sides"`
	// FindsCauses asks which change between two releases explains each difference, which is slow.
	FindsCauses bool `json:"causes"`
	// Lesson counts from 1, and Choice is the answer that was picked for its question.
	Lesson int    `json:"lesson"`
	Choice string `json:"choice"`
}

// Side is a command line or a log, for a release or with 0 the machine's own.
type Side struct {
	Command string `json:"command"`
	Release int    `json:"release"`
	// File is what Pack has made of a snapshot or a log, or "".
	File string `json:"file"`
}

// Response has a Shown for each side of the request.
type Response struct {
	Sides []Shown `json:"sides"`
	// Changes is nil unless two sides could be compared.
	Changes []Change `json:"changes"`
	Verdict *Verdict `json:"verdict,omitempty"`
}

// Shown has a drawing, or else errors.
type Shown struct {
	Drawing *page.Drawing `json:"drawing,omitempty"`
	Errors  []string      `json:"errors,omitempty"`
	// Place says what the side is planned for.
	Place string `json:"place"`
	IsLog bool   `json:"log"`
}

// Session keeps the files and machines that it has read, as each key that is typed asks for them again.
type Session struct {
	files   [2]*file
	samples map[int]machine.Machine
}

// Answer takes at most two sides.
func (s *Session) Answer(r Request) Response {
	var response Response
	var planned []*pipeline.Pipeline
	for i, side := range r.Sides[:min(len(r.Sides), len(s.files))] {
		if s.files[i] == nil || s.files[i].packed != side.File {
			s.files[i] = unpack(side.File)
		}
		p, shown := s.plan(side, s.files[i])
		planned, response.Sides = append(planned, p), append(response.Sides, shown)
	}
	comparison := &pipeline.Comparison{}
	if len(planned) == 2 && planned[0] != nil && planned[1] != nil {
		if comparison = pipeline.Compare(planned[0], planned[1]); r.FindsCauses {
			comparison.FindCauses()
		}
	}
	for i, p := range planned {
		if p != nil {
			response.Sides[i].Drawing = page.DrawBeside(p, comparison, i)
		}
	}
	if comparison.Alone[0] != nil {
		response.Changes = changesOf(comparison, [2]*pipeline.Pipeline(planned))
	}
	if r.Lesson >= 1 && r.Lesson <= len(lessons) && len(planned) > 0 {
		response.Verdict = lessons[r.Lesson-1].judge(planned[0], r.Choice)
	}
	return response
}

// Catalogue is what the page lists.
type Catalogue struct {
	Releases []int    `json:"releases"`
	Lessons  []Lesson `json:"lessons"`
	Glossary []Term   `json:"glossary"`
}

// Contents returns the catalogue.
func Contents() Catalogue {
	c := Catalogue{Lessons: lessons[:], Glossary: glossary[:]}
	for n := range (release.Range{}).All() {
		c.Releases = append(c.Releases, int(n))
	}
	return c
}
