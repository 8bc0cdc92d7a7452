package footprint

import "time"

// Stamp is a file's status. Nobody can set Changed, so it shows an edit that keeps the size
// and the time of modification. Times are in nanoseconds.
type Stamp struct{ Device, Inode, Size, Modified, Changed int64 }

func (s *Stamp) fields() [5]*int64 {
	return [...]*int64{&s.Device, &s.Inode, &s.Size, &s.Modified, &s.Changed}
}

type identity struct{ device, inode int64 }

func (s Stamp) identity() identity { return identity{s.Device, s.Inode} }

// isSettled reports whether any edit from now on will change the stamp. One in the same tick
// of the file system's clock as the last would not.
func (s Stamp) isSettled() bool {
	age := time.Since(time.Unix(0, s.Changed))
	if s.Changed%int64(time.Second) != 0 {
		return age > 100*time.Millisecond
	}
	// Reproducible images give every version of a file one date, such as 1970 or 1980.
	return age > 3*time.Second && time.Unix(0, s.Changed).UTC().Year() > 2000
}
