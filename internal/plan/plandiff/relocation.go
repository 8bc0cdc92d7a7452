package plandiff

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/plan/joblog"
)

// relocation is the toolkits that two plans have in different folders. The zero one has none.
type relocation struct {
	from, to []joblog.Place
	// seen has the toolkits by which some difference was explained.
	seen map[string]bool
}

func relocationOf(a, b *joblog.Log) *relocation {
	r, inB := &relocation{seen: map[string]bool{}}, b.Toolkits()
	for _, from := range a.Toolkits() {
		if at := slices.IndexFunc(inB, func(to joblog.Place) bool { return to.Name == from.Name && to.Path != from.Path }); at >= 0 {
			r.from, r.to = append(r.from, from), append(r.to, inB[at])
		}
	}
	return r
}

// mark encloses a toolkit's name in a text. No word has it.
const mark = "\x00"

// abstract puts the toolkits' names for their folders, and for the version that GCC's headers have in theirs.
func abstract(text string, places []joblog.Place) string {
	named := slices.Clone(places)
	for i, place := range places {
		if named[i].Name = mark + place.Name + mark; place.Name == "GCC" {
			text = strings.ReplaceAll(text, "/c++/"+path.Base(place.Path), "/c++/"+named[i].Name)
		}
	}
	return joblog.NewNormalizer(named...).Places(text)
}

func (r *relocation) explains(before, after string) bool {
	general := abstract(before, r.from)
	if len(r.from) == 0 || general != abstract(after, r.to) {
		return false
	}
	for _, place := range r.from {
		r.seen[place.Name] = r.seen[place.Name] || strings.Contains(general, mark+place.Name+mark)
	}
	return true
}

// edits first lets each text of a that b has only in the other place follow it there. A
// toolkit in /usr shares that folder, so the texts that both have stay.
func (r *relocation) edits(a, b []string) []Edit {
	if len(r.from) == 0 || slices.Equal(a, b) {
		return edits(a, b)
	}
	partners, moved := commonSubsequence(a, b), slices.Clone(a)
	isCommon, added := map[int]bool{}, map[string][]string{}
	for _, j := range partners {
		isCommon[j] = true
	}
	for j, text := range b {
		if general := abstract(text, r.to); !isCommon[j] && general != text {
			added[general] = append(added[general], text)
		}
	}
	for i, text := range a {
		if general := abstract(text, r.from); partners[i] < 0 && len(added[general]) > 0 && r.explains(text, added[general][0]) {
			moved[i], added[general] = added[general][0], added[general][1:]
		}
	}
	return edits(moved, b)
}

func (r *relocation) notes() (notes []string) {
	for i, from := range r.from {
		if r.seen[from.Name] {
			notes = append(notes, from.Name+" is now in "+r.to[i].Path+", not in "+from.Path)
		}
	}
	return notes
}
