// Package prose lays out text for people to read in a terminal.
package prose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Columns is the width of text output. Only a word that is longer than a line exceeds it.
const Columns = 100

// Wrap appends text as lines. The first starts with lead, the others with as many spaces.
func Wrap(out []byte, lead, text string) []byte {
	indent := utf8.RuneCountInString(lead)
	out = append(out, lead...)
	column := indent
	for i, word := range strings.Split(Printable(text), " ") {
		width := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case column+1+width > Columns:
			out, column = append(append(out, '\n'), strings.Repeat(" ", indent)...), indent
		default:
			out, column = append(out, ' '), column+1
		}
		out, column = append(out, word...), column+width
	}
	return append(out, '\n')
}

// Printable spells out the characters of a name that would steer a terminal or break a line.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Quote makes a word safe to paste into a shell.
func Quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("+,-./:=@_%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// CommandLine joins words for a shell.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i] = Quote(word)
	}
	return strings.Join(words, " ")
}

// Count puts a number before a noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Duration has two or three digits, and for long times whole seconds.
func Duration(d time.Duration) string {
	switch {
	case d >= time.Minute:
		return d.Round(time.Second).String()
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
}

// Size counts in 1024s.
func Size(bytes int64) string {
	for power, unit := range slices.Backward([]string{"KiB", "MiB", "GiB"}) {
		if step := int64(1) << (10 * (power + 1)); bytes >= step {
			return fmt.Sprintf("%.1f %s", float64(bytes)/float64(step), unit)
		}
	}
	return Count(int(bytes), "byte")
}
