package playground

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
)

// Lesson is a command to change and a question on the result. In its texts, `this` is code, and
// [this] or [these|term] is a term of the glossary.
type Lesson struct {
	Title   string `json:"title"`
	Text    string `json:"text"`
	Command string `json:"command"`
	Task    string `json:"task"`
	// Solution is one command that does the task.
	Solution string   `json:"solution"`
	Question string   `json:"question"`
	Choices  []string `json:"choices"`

	isDone func(*pipeline.Pipeline) bool
	// answer reads the right choice off a pipeline that does the task, so that it holds for any release.
	answer func(*pipeline.Pipeline) string
	// hint follows a wrong choice, and moral a right one.
	hint, moral string
}

// Verdict says how far a lesson has come.
type Verdict struct {
	IsDone  bool `json:"done"`
	IsRight bool `json:"right"`
	// Remark is "" until the task is done and a choice made.
	Remark string `json:"remark"`
}

// judge takes nil for a command that has no plan.
func (l *Lesson) judge(p *pipeline.Pipeline, choice string) *Verdict {
	v := &Verdict{IsDone: p != nil && l.isDone(p)}
	if !v.IsDone || choice == "" {
		return v
	}
	if v.IsRight, v.Remark = choice == l.answer(p), l.hint; v.IsRight {
		v.Remark = l.moral
	}
	return v
}

type test = func(*pipeline.Step) bool

func is(tools ...jobs.Tool) test { return func(s *pipeline.Step) bool { return s.Is(tools...) } }

// has holds for a step with a word that holds the text.
func has(text string) test {
	return func(s *pipeline.Step) bool {
		return slices.ContainsFunc(s.Words, func(w pipeline.Word) bool { return strings.Contains(w.Text, text) })
	}
}

func in(lane string) test { return func(s *pipeline.Step) bool { return s.Lane == lane } }

// steps returns those that pass all tests.
func steps(p *pipeline.Pipeline, tests ...test) []*pipeline.Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s *pipeline.Step) bool {
		return slices.ContainsFunc(tests, func(passes test) bool { return !passes(s) })
	})
}

// some is the task of having a step that passes all tests.
func some(tests ...test) func(*pipeline.Pipeline) bool {
	return func(p *pipeline.Pipeline) bool { return len(steps(p, tests...)) > 0 }
}

// ofFirst answers with something of the first step that passes all tests.
func ofFirst(tell func(*pipeline.Step) string, tests ...test) func(*pipeline.Pipeline) string {
	return func(p *pipeline.Pipeline) string {
		if found := steps(p, tests...); len(found) > 0 {
			return tell(found[0])
		}
		return ""
	}
}

func tool(s *pipeline.Step) string { return s.Tool }
