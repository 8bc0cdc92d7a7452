// Package streams tells whether two writers lead to one place. It imports nothing from this module.
package streams

import (
	"io"
	"os"
	"reflect"
)

// AreOne holds for the same writer, and for two descriptors of one file, pipe or terminal.
func AreOne(a, b io.Writer) bool {
	if a != nil && reflect.ValueOf(a).Comparable() && a == b {
		return true
	}
	var infos [2]os.FileInfo
	for i, w := range [...]io.Writer{a, b} {
		if file, ok := w.(*os.File); ok {
			infos[i], _ = file.Stat()
		}
	}
	return infos[0] != nil && infos[1] != nil && os.SameFile(infos[0], infos[1])
}
