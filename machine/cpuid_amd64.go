package machine

func cpuid(leaf, sub uint32) (eax, ebx, ecx, edx uint32)
func xcr0() uint32

// CPUID implements Machine.
func (Live) CPUID() (CPUID, bool) {
	const extended, osSavesState = 0x80000000, 1 << 27
	id := CPUID{Leaves: map[Leaf][4]uint32{}}
	for _, leaf := range [...]Leaf{
		{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0xd, 1}, {0x14, 0}, {0x19, 0}, {0x1e, 1}, {0x24, 0},
		{extended, 0}, {extended + 1, 0}, {extended + 8, 0}, {extended + 0x21, 0},
	} {
		// The first leaf of each range names its last; those beyond answer with rubbish.
		first := Leaf{leaf.Number & extended, 0}
		if leaf == first || leaf.Number <= id.Leaves[first][0] {
			eax, ebx, ecx, edx := cpuid(leaf.Number, leaf.Sub)
			id.Leaves[leaf] = [4]uint32{eax, ebx, ecx, edx}
		}
	}
	if id.Leaves[Leaf{7, 0}][0] == 0 {
		delete(id.Leaves, Leaf{7, 1})
	}
	if id.Leaves[Leaf{1, 0}][2]&osSavesState != 0 {
		id.XCR0 = xcr0()
	}
	return id, true
}
