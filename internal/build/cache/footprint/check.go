package footprint

import "iter"

// Difference is how a fact has stopped being so.
type Difference uint8

// The differences.
const (
	Changed Difference = iota
	Appeared
	Vanished
	Touched  // only its time is another
	Replaced // only its inode is another, or the other paths that lead to it
)

// Change is a fact that no longer holds.
type Change struct {
	Fact
	Difference Difference
}

// present yields each fact's index, and the fact as it is now.
func (v *View) present(f Footprint) iter.Seq2[int, Fact] {
	return func(yield func(int, Fact) bool) {
		if len(v.statuses) == 0 {
			v.statuses = make(map[string]status, len(f))
		}
		first := make(map[identity]int, len(f)/3)
		for i := range f {
			now := v.again(f[i], f)
			if now.Twin = 0; now.Question == Content && now.Kind != Absent {
				if now.Twin = first[now.Stamp.identity()]; now.Twin == 0 {
					first[now.Stamp.identity()] = i + 1
				}
			}
			if !yield(i, now) {
				return
			}
		}
	}
}

func compare(then, now *Fact) (d Difference, differs bool) {
	switch {
	case then.Kind == Absent && now.Kind != Absent:
		return Appeared, true
	case then.Kind != Absent && now.Kind == Absent:
		return Vanished, true
	case then.Answer != now.Answer:
		return Changed, true
	case then.NeedsTime && then.Stamp.Modified != now.Stamp.Modified:
		return Touched, true
	case then.NeedsInode && then.Stamp.identity() != now.Stamp.identity(), then.Twin != now.Twin:
		return Replaced, true
	}
	return 0, false
}

// Changes returns the facts that no longer hold.
func (v *View) Changes(f Footprint) (changes []Change) {
	for i, now := range v.present(f) {
		if d, differs := compare(&f[i], &now); differs {
			changes = append(changes, Change{f[i], d})
		}
	}
	return changes
}

// Holds reports whether every fact does. reread is the size of the files that had to be read
// to tell, and that Restamped would spare the next time.
func (v *View) Holds(f Footprint) (holds bool, reread int64) {
	for i, now := range v.present(f) {
		if _, differs := compare(&f[i], &now); differs {
			return false, 0
		}
		if now.IsSettled && (!f[i].IsSettled || now.Stamp != f[i].Stamp) {
			reread += now.Stamp.Size
		}
	}
	return true, reread
}

// Restamped returns the footprint with the stamps of this view, if it holds.
func (v *View) Restamped(f Footprint) (fresh Footprint, holds bool) {
	fresh = make(Footprint, len(f))
	for i, now := range v.present(f) {
		if _, differs := compare(&f[i], &now); differs {
			return nil, false
		}
		fresh[i] = now
	}
	return fresh, true
}

// Covers reports whether the footprint has every fact of another, with the same answer.
func (f Footprint) Covers(other Footprint) bool {
	answers := make(map[asked]Answer, len(f))
	for i := range f {
		answers[asked{f[i].Question, f[i].Path}] = f[i].Answer
	}
	for i := range other {
		if answer, has := answers[asked{other[i].Question, other[i].Path}]; !has || answer != other[i].Answer {
			return false
		}
	}
	return true
}
