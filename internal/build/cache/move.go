package cache

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/build/cache/footprint"
)

// move says where the folders of one checkout are in another, innermost first. Nil moves nothing.
type move []movedFolder

type movedFolder struct{ from, to string }

var prefixMaps = []string{macroMap, debugMap, coverageMap}

// moveBetween goes by the source and the job's folder, which may lie apart.
func moveBetween(then, now *description) (m move) {
	for _, pair := range [...][2]string{{then.words[len(then.words)-1], now.words[len(now.words)-1]}, {then.folder, now.folder}} {
		from, to := pair[0], pair[1]
		if from == to || !path.IsAbs(from) || !path.IsAbs(to) {
			continue
		}
		for path.Base(from) == path.Base(to) && path.Dir(from) != "/" && path.Dir(to) != "/" {
			from, to = path.Dir(from), path.Dir(to)
		}
		m = append(m, movedFolder{from, to})
	}
	slices.SortFunc(m, func(a, b movedFolder) int { return len(b.from) - len(a.from) })
	return slices.Compact(m)
}

// path leaves alone one that lies elsewhere. It may end in "=", and go on.
func (m move) path(name string) string {
	for _, folder := range m {
		if rest, ok := strings.CutPrefix(name, folder.from); ok && (rest == "" || rest[0] == '/' || rest[0] == '=') {
			return folder.to + rest
		}
	}
	return name
}

// word moves the path in a word. A macro's value is no path, but part of the program.
func (m move) word(word string) string {
	at := strings.IndexByte(word, '/')
	if at < 0 || at > 0 && !startsWithOne(word, "-I", "-i", "-F", macroMap, debugMap, coverageMap, debugFolder, coverageDir) {
		return word
	}
	return word[:at] + m.path(word[at:])
}

func (m move) facts(facts footprint.Footprint) footprint.Footprint {
	moved := slices.Clone(facts)
	for i := range moved {
		moved[i].Path = m.path(moved[i].Path)
	}
	return moved
}

// keepsMaps reports whether each prefix map of an entry has moved along, or bears on neither place.
func (m move) keepsMaps(words []string) bool {
	return !slices.ContainsFunc(mappedBy(words, prefixMaps...), func(prefix string) bool {
		overlaps := func(folder string) bool {
			return strings.HasPrefix(folder, prefix) || strings.HasPrefix(prefix, folder)
		}
		return m.path(prefix) == prefix && m.showsIn(overlaps)
	})
}

// isHiddenBy reports whether one kind of prefix map covers every file of an entry that has moved.
func (m move) isHiddenBy(flag string, words []string, facts footprint.Footprint) bool {
	prefixes := mappedBy(words, flag)
	return !slices.ContainsFunc(facts, func(f footprint.Fact) bool {
		return f.WasRead && f.Kind != footprint.Absent && !f.IsCode && m.path(f.Path) != f.Path && !startsWithOne(f.Path, prefixes...)
	})
}

func mappedBy(words []string, flags ...string) (prefixes []string) {
	for _, word := range words {
		if startsWithOne(word, flags...) {
			prefixes = append(prefixes, strings.Split(word, "=")[1])
		}
	}
	return prefixes
}

// showsIn reports whether has holds for a folder, before or after the move.
func (m move) showsIn(has func(folder string) bool) bool {
	return slices.ContainsFunc(m, func(folder movedFolder) bool { return has(folder.from) || has(folder.to) })
}

// pathBuiltins give a program its own paths after the preprocessor. The last two name a lambda by its file.
var pathBuiltins = [...]string{"__builtin_FILE", "__builtin_source_location", "__PRETTY_FUNCTION__", "__builtin_FUNCSIG"}

// mayReach reports whether preprocessed text can depend on the move. It is not enough that the
// output has no path: a program may use only its length, or a hash of it.
func (m move) mayReach(text string, isMapped bool) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	// The text has them with escapes.
	isOdd := func(folder string) bool { return strings.ContainsAny(folder, "\"\\\n") }
	return m.showsIn(has) || m.showsIn(isOdd) || !isMapped && slices.ContainsFunc(pathBuiltins[:], has)
}
