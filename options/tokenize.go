package options

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

// Tokenize splits the text of a response file as clang does. Unlike in a shell, "#"
// is ordinary, a backslash escapes inside single quotes too, an open quote is
// accepted and an empty word vanishes.
func Tokenize(text []byte) []string {
	var words []string
	var word []byte
	var quote byte
	end := func() {
		if len(word) > 0 {
			// A program's argument ends at the first NUL.
			before, _, _ := bytes.Cut(word, []byte{0})
			words, word = append(words, string(before)), word[:0]
		}
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && isSpace(c):
			end()
		default:
			word = append(word, c)
		}
	}
	end()
	return words
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// tokenizeConfig adds what configuration files have: comment lines, lines that a
// backslash continues, and quotes that end with the line.
func tokenizeConfig(text []byte) []string {
	var words []string
	for {
		text = bytes.TrimLeft(text, " \t\r\n")
		if len(text) == 0 {
			return words
		}
		if text[0] == '#' {
			_, text, _ = bytes.Cut(text, []byte("\n"))
			continue
		}
		var line []byte
		for len(text) > 0 && text[0] != '\n' {
			switch {
			case bytes.HasPrefix(text, []byte("\\\n")):
				text = text[2:]
			case bytes.HasPrefix(text, []byte("\\\r\n")):
				text = text[3:]
			case text[0] == '\\' && len(text) > 1:
				line, text = append(line, text[:2]...), text[2:]
			default:
				line, text = append(line, text[0]), text[1:]
			}
		}
		words = append(words, Tokenize(line)...)
	}
}

var errBadUTF16 = errors.New("Could not convert UTF16 to UTF8") //nolint:staticcheck // clang's wording

// Decode drops a byte-order mark and converts UTF-16. Other bytes stay as they are.
func Decode(data []byte) ([]byte, error) {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), nil
	}
	if len(data)%2 != 0 {
		return nil, errBadUTF16
	}
	var text []byte
	for i := 2; i < len(data); i += 2 {
		r := rune(order.Uint16(data[i:]))
		if utf16.IsSurrogate(r) {
			if i += 2; i == len(data) {
				return nil, errBadUTF16
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data[i:]))); r == utf8.RuneError {
				return nil, errBadUTF16
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}
