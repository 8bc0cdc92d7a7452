package remote

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path"

	"github.com/gdriver/gdriver/internal/build/cache/footprint"
)

var errAlike = errors.New("it reads equal headers, which a worker may take for one")

// tellCopiesApart returns other contents for the headers that equal an earlier one, by their
// place in the footprint. A worker may link equal files to one, which #pragma once and __FILE__
// would notice. Empty lines at the end change only the checksum in debug information.
func (p *Packed) tellCopiesApart(job Job) (map[int][]byte, error) {
	taken, isEntered := map[footprint.Digest]bool{}, map[int]bool{}
	for i, fact := range job.Seen {
		taken[fact.Digest] = true
		if fact.Twin != 0 {
			i = fact.Twin - 1
		}
		isEntered[i] = isEntered[i] || fact.Question == footprint.Content && job.Entered[path.Clean(fact.Path)]
	}
	copies, latest := map[int][]byte{}, map[footprint.Digest][]byte{}
	for i, fact := range job.Seen {
		if !isEntered[i] || !fact.IsFile() || fact.Stamp.Size == 0 {
			continue
		}
		text, isCopy := latest[fact.Digest]
		if !isCopy {
			latest[fact.Digest] = nil
			continue
		}
		if text == nil {
			if text, _ = os.ReadFile(p.dir.Path(fact.Path)); sha256.Sum256(text) != fact.Digest {
				return nil, footprint.ErrChanged
			} else if !bytes.HasSuffix(text, []byte("\n")) {
				return nil, errAlike // a warning may go by its end
			}
		}
		for taken[sha256.Sum256(text)] {
			text = append(text[:len(text):len(text)], '\n')
		}
		copies[i], latest[fact.Digest], taken[sha256.Sum256(text)] = text, text, true
		sum := md5.Sum(text)
		p.Telltales = append(p.Telltales, string(sum[:]), hex.EncodeToString(sum[:]))
	}
	return copies, nil
}
