package remote

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/build/cache/footprint"
)

var errAmbiguous = errors.New("its paths have \"..\" after a link, which a worker cannot follow")

// overlay is clang's file for -ivfsoverlay. With it, a compile finds its headers at the paths
// that they have here, so those are in its messages and debug information. It finds no others.
type overlay struct {
	Version          int            `json:"version"`
	OverlayRelative  bool           `json:"overlay-relative"`
	RootRelative     string         `json:"root-relative"`
	UseExternalNames bool           `json:"use-external-names"`
	Fallthrough      bool           `json:"fallthrough"`
	CaseSensitive    bool           `json:"case-sensitive"`
	Roots            []overlayEntry `json:"roots"`
}

type overlayEntry struct {
	Name     string         `json:"name"`
	Type     string         `json:"type"`
	External string         `json:"external-contents,omitempty"`
	Contents []overlayEntry `json:"contents,omitzero"`
}

// addOverlay sends the files that a preprocessor found. named are further files of the action.
func (p *Packed) addOverlay(job Job, named []string) error {
	if !isUnambiguous(job.Seen) {
		return errAmbiguous
	}
	// Clang crashes if the working folder is not there.
	folders := map[string][]overlayEntry{".": {}}
	list := func(name, external string) {
		folders[path.Dir(name)] = append(folders[path.Dir(name)], overlayEntry{Name: path.Base(name), Type: "file", External: external})
	}
	for _, name := range named {
		list(name, name)
	}
	copies, err := p.tellCopiesApart(job)
	if err != nil {
		return err
	}
	sent, listed := map[int]string{}, map[string]bool{}
	for i, fact := range job.Seen {
		name := path.Clean(fact.Path)
		if fact.Question != footprint.Content || fact.IsCode || listed[name] {
			continue
		}
		// A worker's folder may be so near the root that ".." would not lead anywhere else.
		for strings.Count(p.Dir, nestName) < strings.Count(name+"/", "../") {
			p.Dir = path.Join(p.Dir, nestName)
		}
		if listed[name] = true; fact.Kind == footprint.Folder && folders[name] == nil {
			folders[name] = []overlayEntry{}
		}
		if !fact.IsFile() {
			continue
		}
		if sent[i+1] = sent[fact.Twin]; sent[i+1] == "" {
			if sent[i+1] = mirrored(name); copies[i] != nil {
				p.addText(sent[i+1], copies[i])
			} else {
				p.addFile(sent[i+1], fact, false)
			}
		}
		list(name, sent[i+1])
		// #embed looks beside the source by its full path, which is another there.
		if within, ok := strings.CutPrefix(name, job.RealFolder+"/"); ok && !job.Entered[name] {
			list(within, sent[i+1])
		}
	}
	o := overlay{OverlayRelative: true, RootRelative: "overlay-dir", CaseSensitive: true}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		o.Roots = append(o.Roots, overlayEntry{Name: name, Type: "directory", Contents: folders[name]})
	}
	text, err := json.Marshal(o)
	p.addText(overlayName, text)
	p.Argv = slices.Insert(p.Argv, 2, "-ivfsoverlay", overlayName)
	return err
}

// mirrored returns the name of a file in the action. Unchanged folders so keep their digests.
func mirrored(name string) string {
	if path.IsAbs(name) {
		return "root" + name
	}
	top := "here"
	for ; strings.HasPrefix(name, "../"); name = name[len("../"):] {
		top += "-up"
	}
	return top + "/" + name
}

// isUnambiguous holds if paths that an overlay takes for one, by their text, had one answer.
func isUnambiguous(seen footprint.Footprint) bool {
	answers, parents := map[string]footprint.Answer{}, map[string]bool{}
	for _, fact := range seen {
		if fact.Question != footprint.Content || fact.IsCode {
			continue
		}
		name := path.Clean(fact.Path)
		if earlier, has := answers[name]; has && earlier != fact.Answer {
			return false
		}
		answers[name] = fact.Answer
		for dir := path.Dir(name); fact.Kind != footprint.Absent && !parents[dir]; dir = path.Dir(dir) {
			parents[dir] = true
		}
	}
	for name, answer := range answers {
		if parents[name] && answer.Kind != footprint.Folder {
			return false
		}
	}
	return true
}
