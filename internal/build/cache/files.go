package cache

import (
	"sync"

	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
)

// files remembers what was found of the file system since a job last wrote to it. The passes
// over one source read nearly the same headers, and often have one footprint.
type files struct {
	digests *footprint.Digests

	mutex   sync.Mutex
	dir     workdir.Dir
	view    *footprint.View
	checked map[store.Digest]checked
}

type checked struct {
	facts  footprint.Footprint
	holds  bool
	reread int64
}

func (f *files) forget() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.view = nil
}

// with lends the view of a folder.
func (f *files) with(dir workdir.Dir, use func(*footprint.View)) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.view == nil || f.dir != dir {
		f.dir, f.view, f.checked = dir, footprint.NewView(dir, f.digests), map[store.Digest]checked{}
	}
	use(f.view)
}

// check tells whether an entry's footprint holds for the request.
func (q *request) check(e *entry) (result checked) {
	f := &q.cache.files
	f.with(q.dir, func(view *footprint.View) {
		var known bool
		if result, known = f.checked[e.footprint]; known {
			return
		}
		if result.facts, known = e.facts(); known {
			result.holds, result.reread = view.Holds(result.facts)
			f.checked[e.footprint] = result
		}
	})
	return result
}

func (e *entry) facts() (footprint.Footprint, bool) {
	data, ok := e.from.Blob(e.footprint)
	facts, err := footprint.Decode(data)
	return facts, ok && err == nil
}
