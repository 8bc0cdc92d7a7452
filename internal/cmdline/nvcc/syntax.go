package nvcc

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

// form is the syntax of an option's value.
type form uint8

const (
	noValue form = iota
	oneValue
	number
	// list has commas between its items. Quotes and backslashes protect one, and the quotes stay.
	list
	// paths is a list that loses its quotes, and in which a backslash protects nothing.
	paths
	// toolWords is a list that nvcc joins with blanks, and leaves to a shell.
	toolWords
)

// use is an option on a command line, or with no rows an input or an unknown option.
type use struct {
	equivalent.Flag
	// items are those of the value. An option without one has a single "".
	items []string
	// rows has the one for each item.
	rows []*option
}

func (u *use) value() string { return u.items[len(u.items)-1] }

var rowsByName = sync.OnceValue(func() map[string][]*option {
	rows := map[string][]*option{}
	for i := range table {
		for name := range strings.FieldsSeq(table[i].names) {
			rows[name] = append(rows[name], &table[i])
		}
	}
	return rows
})

// joinable are the letters of the options whose value may follow at once.
const joinable = "DUILlOt"

// readUse returns the use that words start with.
func readUse(words []string) (*use, error) {
	u := &use{Flag: equivalent.Flag{Words: words[:1]}}
	name, value, isJoined := strings.Cut(words[0], "=")
	rows := rowsByName()[name]
	if rows == nil && len(name) > 2 && name[0] == '-' && strings.Contains(joinable, name[1:2]) {
		name, value, isJoined = name[:2], words[0][2:], true
		rows = rowsByName()[name]
	}
	switch {
	case rows == nil:
		return u, nil
	case rows[0].takes == noValue && isJoined:
		return nil, fmt.Errorf("%s takes no value", name)
	case rows[0].takes != noValue && !isJoined && len(words) == 1:
		return nil, fmt.Errorf("%s needs a value", name)
	case rows[0].takes != noValue && !isJoined:
		u.Words, value = words[:2], words[1]
	}
	var err error
	if u.items, err = rows[0].takes.items(value); err != nil {
		return nil, fmt.Errorf("%s: %w", prose.CommandLine(u.Words), err)
	} else if rows[0].takes != noValue && isExpanded(value) {
		u.Mark(equivalent.Approximate, "nvcc's shell would expand the $ or `, which here stays as it is")
	}
	for _, item := range u.items {
		at := slices.IndexFunc(rows, func(o *option) bool { return o.values == "" || slices.Contains(strings.Fields(o.values), item) })
		if at < 0 {
			return nil, fmt.Errorf("%s does not take %s, but only: %s", name, prose.Quote(item), valuesOf(rows))
		}
		u.rows = append(u.rows, rows[at])
	}
	if u.rows == nil {
		u.rows = []*option{} // an empty list is no input
	}
	return u, nil
}

func valuesOf(rows []*option) string {
	var values []string
	for _, o := range rows {
		values = append(values, strings.Fields(o.values)...)
	}
	return strings.Join(values, ", ")
}

// isExpanded holds for a value with a "$" or "`" that no backslash or single quote keeps from the shell.
func isExpanded(value string) bool {
	at := strings.IndexAny(value, "$`")
	return at >= 0 && !strings.HasSuffix(value[:at], `\\`) && strings.Count(value[:at], "'")%2 == 0
}

var errStrayQuote = errors.New("a quote is not closed")

func (f form) items(value string) ([]string, error) {
	switch f {
	case noValue, oneValue:
		return []string{value}, nil
	case number:
		n, err := strconv.ParseUint(value, 0, 31)
		if err != nil {
			return nil, errors.New("the value must be a number")
		}
		return []string{strconv.FormatUint(n, 10)}, nil
	default:
	}
	items, err := split(value, ",", f != paths)
	for i, item := range items {
		switch f { //nolint:exhaustive // the lists
		case paths:
			items[i] = inQuotes(strings.ReplaceAll(item, `"`, ""))
		case list:
			items[i] = inQuotes(unescape(item))
		default:
			items[i] = unescape(item)
		}
	}
	if err != nil || f != toolWords {
		return items, err
	}
	return equivalent.ShellWords(strings.Join(items, " "))
}

// split cuts text at the separators that are neither quoted nor escaped, and leaves out empty parts.
func split(text, separators string, hasEscapes bool) (parts []string, err error) {
	start, isQuoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && hasEscapes:
			i++
		case c == '"':
			isQuoted = !isQuoted
		case !isQuoted && strings.IndexByte(separators, c) >= 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	if isQuoted {
		return nil, errStrayQuote
	}
	return slices.DeleteFunc(append(parts, text[start:]), func(part string) bool { return part == "" }), nil
}

// unescape takes away one level of backslashes.
func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

// inQuotes returns what the shell makes of an item that nvcc puts in double quotes.
func inQuotes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\$`, `$`, "\\`", "`").Replace(text)
}

const blanks = " \t\r\n"

// fileWords splits an options file. A word loses one level of backslashes, and then its bare quotes.
func fileWords(text string) ([]string, error) {
	words, err := split(text, blanks, true)
	bareQuotes := strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `"`, "")
	for i, word := range words {
		words[i] = bareQuotes.Replace(unescape(word))
	}
	return words, err
}
