package machine

// CPUID is what an x86 processor says about itself. /proc/cpuinfo would not do: the
// kernel hides features that it has turned off or does not know, and clang does not.
type CPUID struct {
	// Leaves holds EAX, EBX, ECX and EDX. Leaves that the processor lacks are left out.
	Leaves map[Leaf][4]uint32
	// XCR0 has a bit for each set of registers that the system saves.
	XCR0 uint32
}

// Leaf is the input of the CPUID instruction: EAX and ECX.
type Leaf struct{ Number, Sub uint32 }

// CPUID implements Machine.
func (s *Snapshot) CPUID() (CPUID, bool) {
	if s.cpuid == nil {
		return CPUID{}, false
	}
	return *s.cpuid, true
}
