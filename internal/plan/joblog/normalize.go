package joblog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// TempName stands for the folder of temporary files.
const TempName = "$TMP"

// Place is a folder or program, and the name that stands for it, such as "$WORK".
type Place struct{ Path, Name string }

// Normalizer rewrites the text of one plan so that it is the same in every run and on
// every machine. Temporary files lose their random digits; those that would then share
// a name are numbered, so that each still shows which job feeds which.
type Normalizer struct {
	places  []Place
	randoms map[string]bool
	renamed map[string]string
	uses    map[string]int
	// KeepsCUIDs leaves the hashes as they are.
	KeepsCUIDs bool
}

// NewNormalizer returns a normalizer for which the places named TempName hold the
// temporary files.
func NewNormalizer(places ...Place) *Normalizer {
	places = slices.DeleteFunc(slices.Clone(places), func(p Place) bool { return len(p.Path) < 2 })
	slices.SortStableFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(len(b.Path), len(a.Path)), cmp.Compare(a.Name, b.Name)) // $TMP before $WORK
	})
	return &Normalizer{places: places, randoms: map[string]bool{}, renamed: map[string]string{}, uses: map[string]int{}}
}

// Places only puts names in the place of folders.
func (n *Normalizer) Places(text string) string {
	for _, place := range n.places {
		text = replacePath(text, place.Path, place.Name)
	}
	return text
}

// Text normalises any output of a driver.
func (n *Normalizer) Text(text string) string {
	text = n.Places(text)
	n.findRandoms(text)
	return n.maskCUIDs(n.renameTemps(text))
}

// Log normalises a plan.
func (n *Normalizer) Log(log *Log) *Log {
	log = log.withPercents()
	commands := make([][]string, len(log.Jobs))
	lines := make([]string, len(log.Jobs))
	for i, job := range log.Jobs {
		// A name may hold the digits of a file that only a later job writes.
		lines[i] = n.Places(strings.Join(job.Argv, "\x00"))
		n.findRandoms(lines[i])
	}
	for i, line := range lines {
		commands[i] = strings.Split(n.maskCUIDs(n.renameTemps(line)), "\x00")
	}
	out := &Log{Jobs: Describe(commands)}
	for _, diagnostic := range log.Diagnostics {
		out.Diagnostics = append(out.Diagnostics, n.Text(diagnostic))
	}
	for _, other := range log.Others {
		out.Others = append(out.Others, n.Text(other))
	}
	return out
}

// replacePath replaces old where it is a whole path or a path's first folders.
func replacePath(text, old, name string) string {
	var out strings.Builder
	done := 0
	for from := 0; ; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		i += from
		from = i + len(old)
		if startsPath(text[:i]) && (from == len(text) || !isNameByte(text[from])) && (name != TempName || startsWithTemp(text[from:])) {
			out.WriteString(text[done:i] + name)
			done = from
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// startsWithTemp tells temporary files from the user's, who may well work in /tmp.
func startsWithTemp(text string) bool {
	name, ok := strings.CutPrefix(text, "/")
	return ok && randomOfFirst(name) != ""
}

// startsPath reports whether a path can start after this text: at a separator, or
// joined to a flag such as -L.
func startsPath(before string) bool {
	start := len(before)
	for start > 0 && isNameByte(before[start-1]) {
		start--
	}
	if start > 0 && (before[start-1] == '/' || before[start-1] == '$') {
		return false
	}
	return start == len(before) || before[start] == '-'
}

func isNameByte(c byte) bool {
	return c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '-' || c == '_' || c == '.' || c == '+'
}

const randomSize = len("-1a2b3c")

// randomAt reports whether text has a dash and six hexadecimal digits at i, and then
// the end of a name, an extension or more digits.
func randomAt(text string, i int) bool {
	end := i + randomSize
	return end <= len(text) && text[i] == '-' && strings.Trim(text[i+1:end], "0123456789abcdef") == "" &&
		(end == len(text) || text[end] == '.' || text[end] == '-' || !isNameByte(text[end]))
}

// lastRandom returns the digits that make a temporary name unique, or "".
func lastRandom(name string) string {
	for i := len(name) - randomSize; i >= 0; i-- {
		if randomAt(name, i) {
			return name[i : i+randomSize]
		}
	}
	return ""
}

const nameEnds = "\x00\n\"/,"

// randomOfFirst returns the digits of the name that a text starts with. The characters that
// end a name may also be in one, so it reads on while there are none, up to the end of a word.
func randomOfFirst(text string) string {
	const longestName = 255
	text = text[:min(len(text), longestName)]
	for from := 0; ; {
		size := strings.IndexAny(text[from:], nameEnds)
		if size < 0 {
			return lastRandom(text)
		}
		end := from + size
		rest := text[end:]
		if random := lastRandom(text[:end]); random != "" || rest[0] == 0 || rest[0] == '/' || strings.HasPrefix(rest, `" `) || strings.HasPrefix(rest, "\"\n") {
			return random
		}
		from = end + 1
	}
}

func (n *Normalizer) findRandoms(text string) {
	for found := true; found; {
		if _, text, found = strings.Cut(text, TempName+"/"); found {
			if random := randomOfFirst(text); random != "" {
				n.randoms[random] = true
			}
		}
	}
}

// renameTemps also finds the lasting files that are named after a temporary one.
func (n *Normalizer) renameTemps(text string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text) && len(n.randoms) > 0; i++ {
		if text[i] != '-' || !randomAt(text, i) || !n.randoms[text[i:i+randomSize]] {
			continue
		}
		start := max(done, strings.LastIndexAny(text[:i], nameEnds+"=")+1)
		end := i
		for randomAt(text, end) {
			end += randomSize
		}
		stop := end
		for stop < len(text) && isNameByte(text[stop]) {
			stop++
		}
		// A file that is named after a temporary one has its own digits further on.
		rest := text[end:stop]
		if own := lastRandom(rest); n.randoms[own] {
			rest = strings.Replace(rest, own, "", 1)
		}
		out.WriteString(text[done:start] + n.rename(text[start:stop], text[start:i], rest))
		done, i = stop, stop-1
	}
	return out.String() + text[done:]
}

func (n *Normalizer) rename(name, stem, ext string) string {
	if _, known := n.renamed[name]; !known {
		n.uses[stem+ext]++
		if count := n.uses[stem+ext]; count > 1 {
			stem += "~" + strconv.Itoa(count)
		}
		n.renamed[name] = stem + ext
	}
	return n.renamed[name]
}

// maskCUIDs hides the hashes, which depend on paths. One that the user chose stays.
func (n *Normalizer) maskCUIDs(text string) string {
	if n.KeepsCUIDs {
		return text
	}
	parts := strings.Split(text, "-cuid=")
	for i, part := range parts[1:] {
		const shortest, longest = 12, 16 // leading zeros are not printed
		if size := len(part) - len(strings.TrimLeft(part, "0123456789abcdef")); size >= shortest && size <= longest {
			parts[i+1] = "$CUID" + part[size:]
		}
	}
	return strings.Join(parts, "-cuid=")
}
