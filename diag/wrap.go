package diag

import "strings"

const wrapIndent = "      "

// Wrap breaks the text, option included, so that the rendered lines fit in width
// columns, as -fmessage-length= does. A width of 0 changes nothing.
func (d Diagnostic) Wrap(program string, width int) Diagnostic {
	if width <= 0 {
		return d
	}
	if d.Option != "" {
		d.Text, d.Option = d.Text+" ["+d.Option+"]", ""
	}
	line, _, _ := strings.Cut(d.Text, "\n")
	rest := d.Text[len(line):]
	var out strings.Builder
	column := len(program + ": " + d.Severity.String() + ": ")
	for line = strings.TrimLeft(line, " \t"); line != ""; line = strings.TrimLeft(line, " \t") {
		word := line[:wordLength(line, width-column, width)]
		switch {
		case column+len(word) >= width:
			out.WriteString("\n" + wrapIndent)
			column = len(wrapIndent)
		case out.Len() > 0:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column, line = column+len(word), line[len(word):]
	}
	d.Text = out.String() + rest
	return d
}

// wordLength keeps a quoted or bracketed phrase whole if it fits in the room that is
// left, or is short enough to move to the next line.
func wordLength(text string, room, width int) int {
	for skipped := 0; ; skipped++ {
		group := groupLength(text[skipped:])
		end := skipped + max(group, 1)
		for end < len(text) && text[end] != ' ' && text[end] != '\t' {
			end++
		}
		if group == 0 || end <= room || end-skipped < width/3 || skipped+1 == len(text) {
			return end
		}
	}
}

// groupLength returns how far the punctuation that opens text reaches, or 0 if none does.
func groupLength(text string) int {
	const openers, closers = "'`\"([{", "''\")]}"
	var open []byte
	for i := range len(text) {
		if len(open) > 0 && text[i] == open[len(open)-1] {
			open = open[:len(open)-1]
		} else if kind := strings.IndexByte(openers, text[i]); kind >= 0 {
			open = append(open, closers[kind])
		} else if i == 0 {
			return 0
		}
		if len(open) == 0 {
			return i + 1
		}
	}
	return len(text)
}
