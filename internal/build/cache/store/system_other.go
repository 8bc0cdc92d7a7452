//go:build !unix

package store

import "os"

// Nothing is built on these systems, so no two processes write to a store.

func tryLock(*os.File) bool { return true }

func touch(string) {}

// noWait is not needed where no pipe can stand in a folder.
const noWait = 0
