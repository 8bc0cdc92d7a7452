package cuda

import (
	"strconv"

	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/release"
)

// Version is a release of the toolkit, as major*10+minor.
type Version int

// tooNew is any release after those that clang knows.
const tooNew Version = 10000

// support is the newest toolkits that a clang supports fully and in part.
type support struct{ full, partial Version }

func supportOf(r *release.Release) support {
	switch {
	case r.Has(release.CUDA132):
		return support{132, 132}
	case r.Has(release.CUDA129):
		return support{128, 129}
	case r.Has(release.CUDA128):
		return support{123, 128}
	case r.Has(release.CUDA125):
		return support{123, 125}
	}
	return support{123, 123}
}

// releases lists the toolkits that clang tells apart, with their PTX version. A
// CUDA_VERSION below next counts as that release: 12.7 was never published.
var releases = [...]struct {
	version   Version
	next, ptx int
}{
	{70, 7050, 42}, {75, 8000, 43}, {80, 9000, 50}, {90, 9010, 60}, {91, 9020, 61}, {92, 10000, 61},
	{100, 10010, 63}, {101, 10020, 64}, {102, 11000, 65}, {110, 11010, 70}, {111, 11020, 71}, {112, 11030, 72},
	{113, 11040, 73}, {114, 11050, 74}, {115, 11060, 75}, {116, 11070, 76}, {117, 11080, 77}, {118, 11090, 78},
	{120, 12010, 80}, {121, 12020, 81}, {122, 12030, 82}, {123, 12040, 83}, {124, 12050, 84}, {125, 12060, 85},
	{126, 12070, 85}, {128, 12090, 87}, {129, 13000, 88}, {130, 13010, 90}, {131, 13020, 91}, {132, 13030, 92},
}

// String is empty for a release that is too new to have a name.
func (v Version) String() string {
	if v == tooNew {
		return ""
	}
	return strconv.Itoa(int(v)/10) + "." + strconv.Itoa(int(v)%10)
}

// ptx returns the newest PTX that the toolkit reads, or 0 if there is no toolkit.
func (v Version) ptx() int {
	for _, known := range releases {
		if known.version == v {
			return known.ptx
		}
	}
	return 0
}

// parseHeader returns the version in cuda.h, or 0 if there is none.
func parseHeader(text string) Version {
	number := gpu.ToolkitVersion(text)
	if number < 0 {
		return 0
	}
	for _, known := range releases {
		if number < known.next {
			return known.version
		}
	}
	return tooNew
}
