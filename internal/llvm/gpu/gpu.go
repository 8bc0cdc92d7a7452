// Package gpu holds what each release of clang knows about NVIDIA's and AMD's processors.
// It is data and target IDs only.
package gpu

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gdriver/gdriver/internal/llvm/release"
)

// Vendor makes a processor.
type Vendor uint8

// The vendors.
const (
	NVIDIA Vendor = iota + 1
	AMD
)

// Processor is one GPU architecture.
type Processor struct {
	Name   string
	Vendor Vendor
	// FirstCUDA and LastCUDA bound the toolkits that support it, as major*10+minor.
	// LastCUDA is 0 while no toolkit has dropped it.
	FirstCUDA, LastCUDA int

	XNACK, SRAMECC bool // can be switched in a target ID
	XNACKAlways    bool
	Wave32         bool
	WGP            bool // has work-group processor mode
	SlowDenormals  bool

	// known holds the releases that describe the processor in this way.
	known release.Range
}

// families lists processors that share their properties. Where these changed, the newer row comes first.
var families = [...]struct {
	names string
	Processor
}{
	{"sm_20 sm_21", Processor{Vendor: NVIDIA, FirstCUDA: 70, LastCUDA: 80}},
	{"sm_30 sm_32", Processor{Vendor: NVIDIA, FirstCUDA: 70, LastCUDA: 102}},
	{"sm_35 sm_37", Processor{Vendor: NVIDIA, FirstCUDA: 70, LastCUDA: 118}},
	{"sm_50 sm_52 sm_53", Processor{Vendor: NVIDIA, FirstCUDA: 70}},
	{"sm_60 sm_61 sm_62", Processor{Vendor: NVIDIA, FirstCUDA: 80}},
	{"sm_70", Processor{Vendor: NVIDIA, FirstCUDA: 90}},
	{"sm_72", Processor{Vendor: NVIDIA, FirstCUDA: 91}},
	{"sm_75", Processor{Vendor: NVIDIA, FirstCUDA: 100}},
	{"sm_80", Processor{Vendor: NVIDIA, FirstCUDA: 110}},
	{"sm_86", Processor{Vendor: NVIDIA, FirstCUDA: 111}},
	{"sm_87", Processor{Vendor: NVIDIA, FirstCUDA: 114}},
	{"sm_89 sm_90", Processor{Vendor: NVIDIA, FirstCUDA: 118}},
	{"sm_90a", Processor{Vendor: NVIDIA, FirstCUDA: 120}},
	{"sm_100 sm_100a sm_120 sm_120a", Processor{Vendor: NVIDIA, FirstCUDA: 128, known: release.Range{First: 20}}},
	{"sm_101 sm_101a", Processor{Vendor: NVIDIA, FirstCUDA: 128, LastCUDA: 129, known: release.Range{First: 22}}},
	{"sm_101 sm_101a", Processor{Vendor: NVIDIA, FirstCUDA: 128, known: release.Range{First: 20, Last: 21}}},
	{"sm_103 sm_103a sm_121 sm_121a", Processor{Vendor: NVIDIA, FirstCUDA: 129, known: release.Range{First: 22}}},
	{"sm_88 sm_110 sm_110a", Processor{Vendor: NVIDIA, FirstCUDA: 130, known: release.Range{First: 22}}},
	{"sm_100f sm_103f sm_120f sm_121f", Processor{Vendor: NVIDIA, FirstCUDA: 129, known: release.Range{First: 23}}},
	{"sm_101f", Processor{Vendor: NVIDIA, FirstCUDA: 129, LastCUDA: 129, known: release.Range{First: 23}}},
	{"sm_110f", Processor{Vendor: NVIDIA, FirstCUDA: 130, known: release.Range{First: 23}}},

	{"gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx802 gfx803 gfx805", Processor{Vendor: AMD, SlowDenormals: true}},
	{"gfx810", Processor{Vendor: AMD, SlowDenormals: true, XNACK: true}},
	{"gfx801 gfx900 gfx902 gfx904 gfx909 gfx90c", Processor{Vendor: AMD, XNACK: true}},
	{"gfx9-generic", Processor{Vendor: AMD, XNACK: true, known: release.Range{First: 19}}},
	{"gfx906 gfx908 gfx90a gfx942", Processor{Vendor: AMD, XNACK: true, SRAMECC: true}},
	{"gfx940 gfx941", Processor{Vendor: AMD, XNACK: true, SRAMECC: true, known: release.Range{Last: 20}}},
	{"gfx950 gfx9-4-generic", Processor{Vendor: AMD, XNACK: true, SRAMECC: true, known: release.Range{First: 20}}},
	{"gfx1010 gfx1011 gfx1012 gfx1013", Processor{Vendor: AMD, XNACK: true, Wave32: true, WGP: true}},
	{"gfx10-1-generic", Processor{Vendor: AMD, XNACK: true, Wave32: true, WGP: true, known: release.Range{First: 19}}},
	{"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx1201",
		Processor{Vendor: AMD, Wave32: true, WGP: true}},
	{"gfx10-3-generic gfx1152 gfx11-generic gfx12-generic", Processor{Vendor: AMD, Wave32: true, WGP: true, known: release.Range{First: 19}}},
	{"gfx1153", Processor{Vendor: AMD, Wave32: true, WGP: true, known: release.Range{First: 20}}},
	{"gfx1154 gfx1170 gfx1171 gfx1172 gfx11-7-generic gfx1310 gfx13-generic", Processor{Vendor: AMD, Wave32: true, WGP: true, known: release.Range{First: 23}}},
	{"gfx1250 gfx1251", Processor{Vendor: AMD, Wave32: true, XNACKAlways: true, SRAMECC: true, known: release.Range{First: 23}}},
	{"gfx1250 gfx1251", Processor{Vendor: AMD, Wave32: true, XNACKAlways: true, known: release.Range{First: 22, Last: 22}}},
	{"gfx1250", Processor{Vendor: AMD, Wave32: true, known: release.Range{First: 21, Last: 21}}},
	{"gfx12-5-generic", Processor{Vendor: AMD, Wave32: true, XNACKAlways: true, known: release.Range{First: 23}}},
}

// codeNames are the older names of AMD's processors.
var codeNames = [...][2]string{
	{"tahiti", "gfx600"}, {"pitcairn verde", "gfx601"}, {"hainan oland", "gfx602"}, {"kaveri", "gfx700"},
	{"hawaii", "gfx701"}, {"kabini mullins", "gfx703"}, {"bonaire", "gfx704"}, {"carrizo", "gfx801"},
	{"iceland tonga", "gfx802"}, {"fiji polaris10 polaris11", "gfx803"}, {"tongapro", "gfx805"}, {"stoney", "gfx810"},
}

// Each vendor's index is built on first use: most command lines name no GPU, and few name both kinds.
var indexes [AMD + 1]struct {
	sync.Once
	byName map[string][]*Processor
}

func buildIndex(vendor Vendor) map[string][]*Processor {
	const typical = 48
	byName := make(map[string][]*Processor, typical)
	for _, family := range families {
		if family.Vendor != vendor {
			continue
		}
		for name := range strings.FieldsSeq(family.names) {
			p := family.Processor
			p.Name, byName[name] = name, append(byName[name], &p)
		}
	}
	if vendor == AMD {
		for _, pair := range codeNames {
			for name := range strings.FieldsSeq(pair[0]) {
				byName[name] = byName[pair[1]]
			}
		}
	}
	return byName
}

// Table is the processors of one release. The zero Table has those of all releases.
type Table struct{ release release.Number }

// Of returns the processors that a release knows.
func Of(r *release.Release) Table { return Table{r.Number()} }

// Find returns the processor with a name or code name, or nil. The caller must not change it.
func (t Table) Find(name string) *Processor {
	vendor := AMD
	if strings.HasPrefix(name, "sm_") {
		vendor = NVIDIA
	}
	index := &indexes[vendor]
	index.Do(func() { index.byName = buildIndex(vendor) })
	for _, p := range index.byName[name] {
		if t == (Table{}) || p.known.Has(t.release) {
			return p
		}
	}
	return nil
}

// FindAMD returns the AMD processor that a target ID starts with, or nil.
func (t Table) FindAMD(id string) *Processor {
	if p := t.Find(ProcessorName(id)); p != nil && p.Vendor == AMD {
		return p
	}
	return nil
}

// Find looks in all releases, which suits a name that a plan or an object already has.
func Find(name string) *Processor { return Table{}.Find(name) }

// FindAMD looks in all releases.
func FindAMD(id string) *Processor { return Table{}.FindAMD(id) }

// Capability returns the number in the name of an NVIDIA processor: 90 for sm_90a.
func (p *Processor) Capability() int {
	number, _ := strconv.Atoi(strings.Trim(p.Name, "sm_af"))
	return number
}

// CompareAge orders one vendor's architectures as clang lists them: by generation, in which
// a generic one leads. A target ID with features is no processor, and precedes them all.
func CompareAge(a, b string) int {
	key := func(name string) (generation int, rest string) {
		number, isGeneric := strings.CutSuffix(strings.TrimLeft(name, "gfxsm_"), "-generic")
		switch {
		case strings.Contains(name, ":"):
			return 0, ""
		case isGeneric:
			number, rest, _ = strings.Cut(number, "-")
		case strings.HasPrefix(name, "gfx"):
			number, rest = number[:max(len(number)-2, 0)], number[max(len(number)-2, 0):]
		default:
			number = strings.TrimRight(number, "af")
		}
		generation, _ = strconv.Atoi(number)
		return generation, rest
	}
	generationA, restA := key(a)
	generationB, restB := key(b)
	return cmp.Or(generationA-generationB, strings.Compare(restA, restB))
}

// CubinRunsOn reports whether NVIDIA's machine code for one architecture can be part of
// that for another: a later one of its generation. Code such as sm_90a suits only itself.
func CubinRunsOn(built, target string) bool {
	from, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(built, "sm_"), "f"))
	to, _ := strconv.Atoi(strings.TrimRight(strings.TrimPrefix(target, "sm_"), "af"))
	return built == target || err == nil && from/10 == to/10 && from <= to
}

// AMDSPIRV is the name under which AMD's SPIR-V stands among the architectures, and Generic that of any other.
const (
	AMDSPIRV = "amdgcnspirv"
	Generic  = "generic"
)

// Names lists the processors, without their code names.
func (t Table) Names() (names []string) {
	for _, family := range families {
		for name := range strings.FieldsSeq(family.names) {
			if t.Find(name) != nil && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
