// Package startup spares a short run two costs of the Go runtime. Importing it is enough.
// It must import only the runtime, so that it is initialised before nearly all else.
package startup

import "runtime"

func init() {
	// The test harness links in the profiler, which would sample allocations for nobody.
	runtime.MemProfileRate = 0
	growStack(0)
}

// growStack makes the main goroutine's stack grow once, while it is nearly empty. Planning
// would double it several times, and each time page in the tables of every frame on it.
//
//go:noinline
func growStack(index int) byte {
	if index == 0 {
		return 0 // the frame is reserved all the same, but stays untouched
	}
	var frame [48 << 10]byte
	frame[index] = 1
	return frame[len(frame)-index]
}
