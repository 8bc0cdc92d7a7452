package joblog

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// line is one of a log as the driver printed it. It may have reached us in several.
type line struct {
	text   string
	number int
}

// unwrap undoes what mail clients, consoles and people do to long lines.
func unwrap(text string) (lines []line, err error) {
	for part := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		lines = append(lines, line{part, len(lines) + 1})
	}
	if !slices.ContainsFunc(lines, func(l line) bool { return strings.HasPrefix(l.text, ` "`) }) {
		for i := range lines {
			lines[i].text = unquoteMail(lines[i].text)
		}
	}
	lines = joined(lines, continued)
	w := findWrapping(lines)
	if w == nil {
		return lines, nil
	}
	lines = joined(lines, w.joins)
	for _, l := range lines {
		if start := jobStart(l.text); start >= 0 && (w.isHard || !w.keepsBlanks) && !strings.HasSuffix(strings.TrimSpace(l.text), `"`) {
			return nil, &LineError{l.number, "this job is wrapped, and without the quotes of -### its words cannot be put together again"}
		}
	}
	return lines, nil
}

func unquoteMail(text string) string {
	for strings.HasPrefix(text, ">") {
		text = strings.TrimPrefix(text[1:], " ")
	}
	return text
}

// seam says how two lines become one: so many bytes go from each, and glue comes between.
type seam struct {
	fromEnd, fromStart int
	glue               string
}

// joined asks joins about each line, the text that it ends, and the lines that follow.
func joined(lines []line, joins func(last string, whole *piece, next []line) (seam, bool)) (out []line) {
	for i := 0; i < len(lines); i++ {
		whole, number := &piece{}, lines[i].number
		for whole.add(lines[i].text); i+1 < len(lines); i++ {
			s, ok := joins(lines[i].text, whole, lines[i+1:])
			if !ok {
				break
			}
			whole.drop(s.fromEnd)
			whole.add(s.glue + lines[i+1].text[s.fromStart:])
		}
		out = append(out, line{string(whole.text), number})
	}
	return out
}

// piece is a line so far, and where it stands in its quoting.
type piece struct {
	text               []byte
	inQuotes, inEscape bool
}

func (p *piece) add(text string) {
	p.text = append(p.text, text...)
	for i := range len(text) {
		p.inQuotes = p.inQuotes != (text[i] == '"' && !p.inEscape)
		p.inEscape = text[i] == '\\' && !p.inEscape
	}
}

// drop takes only blanks and the marks of a continuation.
func (p *piece) drop(count int) {
	if count > 0 {
		p.text, p.inEscape = p.text[:max(0, len(p.text)-count)], false
	}
}

// continued knows the marks of sh, PowerShell and cmd.
func continued(last string, whole *piece, next []line) (seam, bool) {
	trimmed, following := strings.TrimRight(last, " \t"), next[0].text
	if whole.inQuotes {
		// Or else a console has cut the line within an escape.
		return seam{fromEnd: 1}, whole.inEscape && (len(whole.text) > len(last) || strings.IndexAny(following, `"\$`) != 0)
	}
	for _, mark := range [...]string{`\`, "`", "^"} {
		before, ok := strings.CutSuffix(trimmed, mark)
		if !ok || !strings.Contains(before, `"`) && (mark != `\` || len(whole.text) == len(last) && !strings.HasSuffix(before, " ")) {
			continue
		}
		s := seam{fromEnd: len(last) - len(strings.TrimRight(before, " \t")), fromStart: len(following) - len(strings.TrimLeft(following, " \t"))}
		if strings.HasSuffix(before, " ") || s.fromStart > 0 {
			s.glue = " "
		}
		return s, true
	}
	return seam{}, false
}

// wrapping is how a log was broken into lines.
type wrapping struct {
	// full counts the lines that have the width.
	width, full int
	measure     func(string) int
	// isHard cuts at the width, and not at the blank before it. keepsBlanks leaves that blank at the line's end.
	isHard, keepsBlanks bool
	// cutAt, if not 0, is where words that are longer than a line were cut. isIndented holds for the pieces of a job.
	cutAt      int
	isIndented bool
}

// findWrapping returns nil unless some job goes on in the next line.
func findWrapping(lines []line) *wrapping {
	runs := wrappedRuns(lines)
	isWhole := func(l line) bool { return len(l.text) > widest && jobStart(l.text) >= 0 }
	if len(runs) == 0 || slices.ContainsFunc(lines, isWhole) {
		return nil
	}
	byBytes, byCharacters := wrappingOf(runs, func(text string) int { return len(text) }), wrappingOf(runs, utf8.RuneCountInString)
	if byCharacters.isHard && byCharacters.full >= byBytes.full {
		return byCharacters
	} else if byBytes.isHard {
		return byBytes
	}
	// A word that is longer than a line may have been left whole.
	w, longest := byBytes, byBytes.width
	w.width, w.isIndented = 0, slices.ContainsFunc(lines, func(l line) bool { return strings.HasPrefix(l.text, ` "-`) })
	for _, text := range runs {
		if strings.Contains(strings.TrimSpace(text), " ") {
			w.width = max(w.width, len(text))
		}
	}
	if longest <= w.width+narrowest/4 {
		w.cutAt = longest
	}
	return w
}

func wrappingOf(runs []string, measure func(string) int) *wrapping {
	w := &wrapping{measure: measure, isHard: true}
	for _, text := range runs {
		w.width, w.keepsBlanks = max(w.width, measure(text)), w.keepsBlanks || strings.HasSuffix(text, " ")
	}
	cutsWord := false
	for _, text := range runs {
		// A console may have trimmed a blank.
		if w.isHard = w.isHard && measure(text) >= w.width-1; measure(text) == w.width {
			w.full++
		}
		cutsWord = cutsWord || !strings.HasSuffix(text, " ") && !strings.HasSuffix(text, `"`)
	}
	w.isHard = w.isHard && cutsWord
	return w
}

// The widths at which anything wraps.
const narrowest, widest = 20, 1000

// wrappedRuns returns the lines that a job surely goes on from.
func wrappedRuns(lines []line) (runs []string) {
	for i := 0; i+1 < len(lines); i++ {
		if !startsJob(lines[i:]) {
			continue
		}
		var whole piece
		var run []string
		breaksAtBlank := false
		for ; i+1 < len(lines) && len(lines[i].text) <= widest; i++ {
			whole.add(lines[i].text)
			next := strings.TrimLeft(lines[i+1].text, " \t")
			goesOn := next != "" && (next[0] == '"' || next[0] == '-' && !strings.HasPrefix(next, "--\x20") && strings.Trim(next, "-") != "")
			// Without quotes, as -v prints a job, two full lines must show it.
			isFull := 2*len(next) > len(lines[i].text) && !whole.isQuoted() && !startsOther(next) && strings.Contains(next, " -") && !strings.Contains(next, ": ")
			isNew := startsJob(lines[i+1:]) && !strings.HasSuffix(strings.TrimSpace(lines[i].text), `"--"`) ||
				mayStartJob(lines[i].text, lines[i+1].text) && len(run) > 0 && len(lines[i].text) < len(run[0])-1
			if !whole.inQuotes && (!goesOn && !isFull || isNew) {
				break
			}
			run, breaksAtBlank = append(run, lines[i].text), breaksAtBlank || !whole.inQuotes
		}
		// A word may have line ends of its own.
		isEven := len(run) > 1 && len(run[0]) >= narrowest && max(len(run[0])-len(run[1]), len(run[1])-len(run[0])) < narrowest/2
		if breaksAtBlank || isEven {
			runs = append(runs, run...)
		}
	}
	return runs
}

// isQuoted holds for a job as -### prints it.
func (p *piece) isQuoted() bool {
	return len(p.text) > 0 && strings.HasSuffix(strings.TrimRight(string(p.text[max(0, len(p.text)-8):]), " "), `"`)
}

// startsJob looks ahead, as a long path may fill a line. Among the pieces of a job, a path that
// is followed by a flag is no program unless it looks like one.
func startsJob(lines []line) bool {
	text := lines[0].text
	for i := 1; i < min(len(lines), 4) && strings.HasPrefix(strings.TrimSpace(text), `"`) && len(text)-strings.Index(text+`" `, `" `) < len(`" "-cc1`); i++ {
		if strings.Count(text, `"`) == 2 && strings.HasSuffix(text, `"`) {
			text += " "
		}
		text += strings.TrimLeft(lines[i].text, " ")
	}
	start := jobStart(text)
	if start < 0 {
		return strings.HasPrefix(text, ` "`) && strings.Contains(text, `/clang" -`) // as a verbose wrapper shows it
	}
	program, rest, _ := strings.Cut(text[start+1:], `" `)
	return isTool(toolOf([]string{program})) || strings.HasPrefix(strings.TrimPrefix(rest, `"`), "-cc1") || strings.HasSuffix(path.Dir(program), "/bin")
}

// mayStartJob goes by the blank in front, unless the line before seems to lack a flag's value.
func mayStartJob(last, text string) bool {
	program, _, _ := strings.Cut(text, `" `)
	return jobStart(text) == 1 && path.Ext(programName(program)) == "" && !strings.HasPrefix(last[strings.LastIndexByte(last, ' ')+1:], `"-`)
}

// startsOther knows the other lines that clang and PowerShell print around the jobs.
func startsOther(text string) bool {
	_, isDiagnostic := driverDiagnostic(text)
	return isDiagnostic || text == "" || IsPreamble(text) || strings.HasPrefix(text, "At line:") || strings.HasPrefix(text, "+ ")
}

func (w *wrapping) joins(last string, whole *piece, next []line) (seam, bool) {
	text := strings.TrimLeft(next[0].text, " \t")
	first, _, _ := strings.Cut(text, " ")
	room, isJob := w.width-w.measure(last), jobStart(string(whole.text[:min(len(whole.text), 1000)])) >= 0 || strings.HasPrefix(string(whole.text[:min(len(whole.text), 2)]), ` "`)
	isOpen := isJob && whole.inQuotes
	// The wrapper's words name a linker, after "--".
	isNew := startsOther(text) || startsJob(next) && !strings.HasSuffix(strings.TrimSpace(last), `"--"`)
	// A job has a blank in front, and its pieces seldom do.
	isNew = isNew || mayStartJob(last, next[0].text) && !w.isIndented && (!w.isHard || room > 1)
	slack := 0
	if w.isIndented {
		slack = w.width / 4 // such a tool also evens out its lines
	}
	switch {
	case isOpen:
	case isNew, w.isHard && room > 1, !w.isHard && room > w.measure(first)+1+slack && (!isJob || text[0] != '"'):
		return seam{}, false
	}
	switch {
	case w.isHard && room == 1 && !w.keepsBlanks:
		return seam{glue: " "}, true
	case w.isHard, strings.HasSuffix(last, " "):
		return seam{}, true
	case w.keepsBlanks && room <= 0, whole.inQuotes && len(last) == w.cutAt && !strings.Contains(strings.TrimSpace(last), " "): // a word was longer than a line
		return seam{}, true
	}
	return seam{fromStart: len(next[0].text) - len(text), glue: " "}, true
}
