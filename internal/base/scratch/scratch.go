// Package scratch makes the folders for a build's temporary files, and knows their paths
// from those of a user's files. It imports nothing from this module.
package scratch

import (
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"sync"
)

// mark is in the name of each folder that this process makes, and in no other.
var mark = sync.OnceValue(func() string { return "-" + strconv.FormatUint(1e11+rand.Uint64N(9e11), 10) })

// Make makes a folder in parent, or with "" in the system's folder for temporary files.
func Make(parent, name string) (string, error) { return os.MkdirTemp(parent, name+mark()) }

// In reports whether text names such a folder, or anything within one.
func In(text string) bool { return strings.Contains(text, mark()) }
