// Package winquote owns the quoting of Windows command lines, which a response file has after
// --rsp-quoting=windows.
package winquote

import "strings"

// IsChosen reports whether the last option on quoting asks for that of Windows.
func IsChosen(argv []string) (chosen bool) {
	for _, word := range argv {
		chosen = word == "--rsp-quoting=windows" || chosen && word != "--rsp-quoting=posix"
	}
	return chosen
}

// Split returns the words of a text. Backslashes are ordinary except before a quote, where two
// stand for one and an odd one makes the quote ordinary. Within quotes, so does another quote.
func Split(text string) (words []string) {
	var word []byte
	isQuoted, isOpen := false, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !isQuoted && strings.IndexByte(" \t\r\n\x00", c) >= 0:
			if isOpen {
				words = append(words, string(word))
			}
			word, isOpen = word[:0], false
			continue
		case c == '\\':
			count := len(text[i:]) - len(strings.TrimLeft(text[i:], `\`))
			if i += count - 1; !strings.HasPrefix(text[i+1:], `"`) {
				word = append(word, strings.Repeat(`\`, count)...)
			} else if word = append(word, strings.Repeat(`\`, count/2)...); count%2 == 1 {
				word, i = append(word, '"'), i+1
			}
		case c == '"' && isQuoted && strings.HasPrefix(text[i+1:], `"`):
			word, i = append(word, '"'), i+1
		case c == '"':
			isQuoted = !isQuoted
		default:
			word = append(word, c)
		}
		isOpen = true
	}
	if isOpen {
		words = append(words, string(word))
	}
	return words
}

// Quote returns text that Split reads back as the word.
func Quote(word string) string {
	out, backslashes := []byte{'"'}, 0
	for _, c := range []byte(word) {
		if c == '"' {
			out = append(out, strings.Repeat(`\`, backslashes+1)...)
		}
		if out, backslashes = append(out, c), backslashes+1; c != '\\' {
			backslashes = 0
		}
	}
	return string(out) + strings.Repeat(`\`, backslashes) + `"`
}
