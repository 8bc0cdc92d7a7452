package footprint

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/workdir"
)

// status is what stat says.
type status struct {
	kind  Kind
	stamp Stamp
	err   error
}

// View answers questions as a program in one folder would have them answered. It asks for
// the status of a path only once, so it must not outlive a change that matters. It is for
// one goroutine at a time.
type View struct {
	dir      workdir.Dir
	digests  *Digests
	statuses map[string]status
}

// NewView returns a view that has seen nothing yet.
func NewView(dir workdir.Dir, digests *Digests) *View {
	return &View{dir: dir, digests: digests, statuses: map[string]status{}}
}

func (v *View) status(name string) status {
	s, known := v.statuses[name]
	if !known {
		s = statusOf(v.dir.Path(name))
		v.statuses[name] = s
	}
	return s
}

// Ask returns the fact as it is now.
func (v *View) Ask(question Question, name string) Fact {
	return v.again(Fact{Question: question, Path: name}, nil)
}

// again answers an earlier fact's question. within is the footprint that has it.
func (v *View) again(f Fact, within Footprint) Fact {
	switch f.Question {
	case Variable:
		f.Answer = Answer{}
		if value, isSet := os.LookupEnv(f.Path); isSet {
			f.Answer = Answer{File, sha256.Sum256([]byte(value))}
		}
	case Target:
		target, err := os.Readlink(v.dir.Path(f.Path))
		if f.Answer = (Answer{Link, sha256.Sum256([]byte(target))}); err != nil {
			f.Answer = absent(err)
		}
	case Names:
		f.Answer = listing(v.dir.Path(f.Path))
	default:
		if s := v.status(f.Path); !f.IsSettled || s.stamp != f.Stamp || s.kind != f.Kind {
			f.Stamp, f.IsSettled = s.stamp, s.kind == File || s.kind == Program
			f.IsSettled = f.IsSettled && s.stamp.isSettled()
			f.Answer = v.content(f, s, within)
		}
	}
	return f
}

func (v *View) content(f Fact, s status, within Footprint) Answer {
	if s.kind == Absent {
		return absent(s.err)
	} else if s.kind != File && s.kind != Program {
		return Answer{Kind: s.kind}
	}
	var digest Digest
	var err error
	if f.Question == Libraries {
		digest, err = placesOfLibraries(f.Path, within)
	} else {
		digest, err = v.digests.of(v.dir.Path(f.Path), s.stamp, f.IsSettled)
	}
	if err != nil {
		return Answer{Kind: Unreadable}
	}
	return Answer{s.kind, digest}
}

// absent keeps the error's words, which a tool may print, where a digest would be.
func absent(err error) (a Answer) {
	if failed := (*fs.PathError)(nil); errors.As(err, &failed) {
		err = failed.Err
	}
	if !errors.Is(err, fs.ErrNotExist) {
		copy(a.Digest[:], err.Error())
	}
	return a
}

func listing(dir string) Answer {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return absent(err)
	}
	var names []byte
	for _, entry := range entries {
		names = append(append(names, entry.Name()...), 0)
	}
	return Answer{Folder, sha256.Sum256(names)}
}

// loaderIndex changes whenever any library is installed, which must not empty the cache.
const loaderIndex = "/etc/ld.so.cache"

func isLibrary(name string) bool {
	return name != loaderIndex && (strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.") && name[len(name)-1] <= '9')
}

// placesOfLibraries digests those paths in the loader's index that end like one in the footprint.
func placesOfLibraries(index string, f Footprint) (Digest, error) {
	sought := map[string]bool{}
	for i := range f {
		if isLibrary(f[i].Path) {
			sought[path.Base(f[i].Path)] = true
		}
	}
	data, err := os.ReadFile(index)
	var places []string
	for text := range bytes.SplitSeq(data, []byte{0}) {
		if slash := bytes.LastIndexByte(text, '/'); slash >= 0 && sought[string(text[slash+1:])] {
			places = append(places, string(text))
		}
	}
	slices.Sort(places)
	return sha256.Sum256([]byte(strings.Join(places, "\x00"))), err
}
