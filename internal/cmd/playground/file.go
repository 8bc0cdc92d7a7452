package playground

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/gdriver/gdriver/internal/base/textfile"
	"github.com/gdriver/gdriver/machine"
)

// maxFileSize bounds a dropped file. Packed, a log of that size still fits into an address.
const maxFileSize = 8 << 20

// file is a snapshot or a log that was dropped on the page. With neither, there is none.
type file struct {
	packed, name string
	snapshot     *machine.Snapshot
	log          []byte
	err          error
}

// Pack makes text for the page's address of a file: gzip with the file's name, in base64.
func Pack(name string, data []byte) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Name = url.QueryEscape(name)                       // the field is in Latin-1
	_, _ = w.Write(data[:min(len(data), maxFileSize+1)]) // memory cannot fail
	_ = w.Close()
	return base64.RawURLEncoding.EncodeToString(out.Bytes())
}

func unpack(packed string) *file {
	f := &file{packed: packed}
	if packed == "" {
		return f
	}
	var data []byte
	r, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(packed)))
	if err == nil {
		f.name, _ = url.QueryUnescape(r.Name)
		data, err = io.ReadAll(io.LimitReader(r, maxFileSize+1))
	}
	switch {
	case err != nil:
		f.err = errors.New("the file in this link is damaged; was the link cut?")
	case len(data) > maxFileSize:
		f.err = fmt.Errorf("%s is larger than %d MiB", f.name, maxFileSize>>20)
	case len(textfile.Archive(data).Files) > 0:
		f.snapshot, f.err = machine.ParseSnapshot(f.name, data)
	default:
		f.log = append([]byte{}, data...)
	}
	return f
}
