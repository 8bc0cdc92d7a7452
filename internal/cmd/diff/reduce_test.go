package diff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The second pair is harmless together, and spoils the command if one of them goes alone.
func TestShrinkLeavesWhatIsNeeded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		parts := random.Perm(5 + random.IntN(40))
		needed := []int{0, 1, 2}[:1+random.IntN(3)]
		got := shrink(parts, func(rest []int) bool {
			lacks := func(n int) bool { return !slices.Contains(rest, n) }
			return !slices.ContainsFunc(needed, lacks) && lacks(3) == lacks(4)
		})
		if slices.Sort(got); !slices.Equal(got, needed) {
			t.Fatalf("of %v, %v are left, not %v", parts, got, needed)
		}
	}
}
