package options

import (
	"math"
	"strings"

	"github.com/gdriver/gdriver/internal/opt"
)

// Nearest returns the driver option that is at most one edit away from text.
func Nearest(text string) (string, bool) {
	nearest, distance := nearest(text, driverOption)
	return nearest, distance <= 1
}

// IsOption reports whether text is an option of the driver's, spelled in full.
func IsOption(text string) bool {
	_, distance := nearest(text, driverOption)
	return distance == 0
}

// IsFrontendOption reports whether text is an option of clang -cc1.
func IsFrontendOption(text string) bool {
	_, distance := nearest(text, cc1Option)
	return distance == 0
}

// nearest breaks ties as clang does: by the order of the option table.
func nearest(text string, visible Flags) (string, int) {
	const shortestName = 4
	best, bestDistance, bestID := "", math.MaxInt, opt.Count
	for i := range spellings {
		s, known := &spellings[i], spellings[i].text.String()
		if table[s.id].flags&visible == 0 || len(strings.TrimLeft(known, "-")) < shortestName {
			continue
		}
		typed, value, penalty := text, "", 0
		if last := known[len(known)-1]; last == '=' || last == ':' {
			if at := strings.IndexByte(text, last); at >= 0 {
				typed, value = text[:at+1], text[at+1:]
			}
			if value == "" {
				penalty = 1 // "-nodefaultlibs" is likelier meant than "-nodefaultlib:"
			}
		}
		if max(len(typed)-len(known), len(known)-len(typed)) > 1 {
			continue
		}
		distance := EditDistance(typed, known) + penalty
		if distance < bestDistance || distance == bestDistance && (s.id < bestID || s.id == bestID && s.text == table[s.id].spelling) {
			best, bestDistance, bestID = known+value, distance, s.id
		}
	}
	return best, bestDistance
}

// EditDistance counts the bytes to insert, delete or replace to turn a into b.
func EditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, diagonal+1)
		}
	}
	return row[len(b)]
}
