// Package meanings has no code, only the tests that hold internal/llvm/meaning to the planner:
// each flag that a plan shows has a sentence, and so has each offloading option.
package meanings
