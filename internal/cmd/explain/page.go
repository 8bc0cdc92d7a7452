package explain

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/jobs"
)

// The page is put together by hand: html/template would add to every start of the driver.
var (
	//go:embed page.html
	pageFrame string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// pageData is what the page's script reads. Most words recur in many steps, so each
// stands once, with its reason.
type pageData struct {
	Steps []pageStep `json:"steps"`
	Words []pageWord `json:"words"`
}

type pageStep struct {
	Title   string   `json:"title"`
	Purpose string   `json:"purpose"`
	Flow    string   `json:"flow"`
	Words   []int    `json:"words"`
	Needs   []int    `json:"needs"`
	Result  string   `json:"result"`
	Glimpse []string `json:"glimpse,omitempty"`
}

type pageWord struct {
	Text    string `json:"text"`
	Because string `json:"because"`
	// From is the user's argument behind the word, by which a search finds it too.
	From  string `json:"from,omitempty"`
	Class string `json:"class"`
}

func escapeHTML(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace(prose.Printable(text))
}

// Page writes one HTML file that needs no other, and no network.
func Page(p *pipeline.Pipeline) []byte {
	// The encoder escapes "<", so no text can end the script element.
	data, _ := json.Marshal(dataOf(p))
	var notes strings.Builder
	for _, note := range p.Notes {
		notes.WriteString("<p class=note>" + escapeHTML(note) + "</p>\n")
	}
	for _, row := range besideNVCC(p) {
		notes.WriteString("<p class=note>" + escapeHTML("Under nvcc, "+row[0]+" "+row[1]) + "</p>\n")
	}
	return []byte(strings.NewReplacer(
		"{{style}}", pageStyle, "{{script}}", pageScript, "{{data}}", string(data), "{{command}}", escapeHTML(prose.CommandLine(p.Argv)),
		"{{summary}}", escapeHTML(summary(p)), "{{notes}}", notes.String(), "{{lanes}}", pageLanes(p), "{{timeline}}", pageTimeline(p),
	).Replace(pageFrame))
}

func dataOf(p *pipeline.Pipeline) pageData {
	data, known := pageData{Steps: []pageStep{}, Words: []pageWord{}}, map[pageWord]int{}
	for _, s := range p.Steps {
		step := pageStep{Title: s.ID + " " + s.Tool + " for " + s.Target(), Purpose: s.Purpose, Flow: prose.Printable(flow(s)), Words: []int{}, Needs: []int{}}
		for _, w := range s.Phrases() {
			word := pageWord{Text: prose.Printable(w.Text), Because: prose.Printable(pipeline.Because(w.Reason)), Class: "rule"}
			switch w.Reason.Cause {
			case jobs.Argument:
				word.Class, word.From = "yours", pipeline.Typed(w.Reason.Arg.Root())
			case jobs.Probed, jobs.Variable, jobs.Setting:
				word.Class = "found"
			default:
			}
			if _, ok := known[word]; !ok {
				known[word], data.Words = len(data.Words), append(data.Words, word)
			}
			step.Words = append(step.Words, known[word])
		}
		for _, earlier := range s.Needs {
			step.Needs = append(step.Needs, slices.Index(p.Steps, earlier))
		}
		if p.Elapsed > 0 {
			step.Result = outcome(s.Result)
		}
		if s.Result != nil {
			step.Glimpse = s.Result.Glimpse
		}
		data.Steps = append(data.Steps, step)
	}
	return data
}

// columnsOf puts each step one to the right of the last that it needs.
func columnsOf(p *pipeline.Pipeline) (columns map[*pipeline.Step]int, count int) {
	columns = map[*pipeline.Step]int{}
	for _, s := range p.Steps {
		for _, earlier := range s.Needs {
			columns[s] = max(columns[s], columns[earlier]+1)
		}
		count = max(count, columns[s]+1)
	}
	return columns, count
}

// hue gives neighbouring lanes different colours. Red is kept for failure.
func hue(lane int) int { return [...]int{215, 275, 145, 35, 185, 315, 90}[lane%7] }

func pageLanes(p *pipeline.Pipeline) string {
	var out strings.Builder
	columns, count := columnsOf(p)
	captions := captionsOf(p, count)
	for n, lane := range p.Lanes() {
		fmt.Fprintf(&out, "<section class=lane style=\"--hue:%d;--columns:%d\"><h2>%s</h2>\n", hue(n), count, escapeHTML(lane))
		rows := make([]int, count)
		for i, s := range p.Steps {
			if s.Lane != lane {
				continue
			}
			rows[columns[s]]++
			fmt.Fprintf(&out, "<button class=\"step%s\" data-step=%d style=\"grid-area:%d/%d\" title=\"%s\"><b><i>%s</i> %s</b> <span>%s</span></button>\n",
				classOf(p, s), i, rows[columns[s]], columns[s]+2, escapeHTML(s.Purpose), s.ID, strings.TrimPrefix(s.Tool, "linker-"),
				escapeHTML(captions[i]))
		}
		out.WriteString("</section>\n")
	}
	return out.String()
}

func classOf(p *pipeline.Pipeline, s *pipeline.Step) (class string) {
	if s.Wrapper != nil {
		class = " inner"
	}
	switch {
	case p.Elapsed == 0:
	case s.Result == nil:
		class += " skipped"
	case s.Result.Err != nil:
		class += " failed"
	case s.Result.IsHit:
		class += " cached"
	}
	return class
}

// captionsOf says what each step works on and what it makes. If one would not fit its box
// on a laptop's screen, none says both.
func captionsOf(p *pipeline.Pipeline, columns int) []string {
	long, short := make([]string, len(p.Steps)), make([]string, len(p.Steps))
	for i, s := range p.Steps {
		if len(s.Outputs) == 0 || s.Is(jobs.LinkerWrapper) {
			long[i], short[i] = prose.Count(len(s.Inputs), "input"), prose.Count(len(s.Inputs), "input")
			continue
		}
		made := s.Outputs[0].Kind
		if !s.Outputs[0].IsTemp {
			made = path.Base(s.Outputs[0].Name)
		}
		if long[i], short[i] = made, made; s.Wrapper == nil && origin(s) != "" && (s.Outputs[0].IsTemp || s.Source() != "") {
			long[i], short[i] = origin(s)+" → "+made, origin(s)
		}
	}
	if slices.ContainsFunc(long, func(text string) bool { return len(text) > 140/columns }) {
		return short
	}
	return long
}

// origin is the one source that a step goes back to, or "".
func origin(s *pipeline.Step) (source string) {
	if source = s.Source(); source != "" {
		return source
	}
	for i, earlier := range s.Needs {
		own := origin(earlier)
		if i > 0 && own != source {
			return ""
		}
		source = own
	}
	return source
}

func pageTimeline(p *pipeline.Pipeline) string {
	if p.Elapsed == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "<section id=timeline><h2>Timeline <small>0 to %s</small></h2>\n", prose.Duration(p.Elapsed))
	lanes := p.Lanes()
	for i, s := range p.Steps {
		if r := s.Result; r != nil {
			percent := 100 / p.Elapsed.Seconds()
			fmt.Fprintf(&out, "<button class=\"row%s\" data-step=%d style=\"--hue:%d\"><span>%s %s, %s</span>"+
				"<span class=track><span class=bar style=\"left:%.2f%%;width:%.2f%%\"></span></span><span>%s</span></button>\n",
				classOf(p, s), i, hue(slices.Index(lanes, s.Lane)), s.ID, s.Tool, escapeHTML(s.Lane),
				r.Start.Seconds()*percent, (r.End-r.Start).Seconds()*percent, prose.Duration(r.End-r.Start))
		}
	}
	return out.String() + "</section>\n"
}
