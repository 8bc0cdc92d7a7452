package cuda

import (
	"strconv"
	"strings"
)

// Version is a release of the toolkit, as major*10+minor.
type Version int

const (
	// lastSupported and lastKnown are the newest releases that clang 22 supports fully and in part.
	lastSupported Version = 128
	lastKnown     Version = 129
	// tooNew is any later release.
	tooNew Version = 10000
)

// releases lists the toolkits that clang tells apart, with their PTX version. A
// CUDA_VERSION below next counts as that release: 12.7 was never published.
var releases = [...]struct {
	version   Version
	next, ptx int
}{
	{70, 7050, 42}, {75, 8000, 42}, {80, 9000, 42}, {90, 9010, 60}, {91, 9020, 61}, {92, 10000, 61},
	{100, 10010, 63}, {101, 10020, 64}, {102, 11000, 65}, {110, 11010, 70}, {111, 11020, 71}, {112, 11030, 72},
	{113, 11040, 73}, {114, 11050, 74}, {115, 11060, 75}, {116, 11070, 76}, {117, 11080, 77}, {118, 11090, 78},
	{120, 12010, 80}, {121, 12020, 81}, {122, 12030, 82}, {123, 12040, 83}, {124, 12050, 84}, {125, 12060, 85},
	{126, 12070, 85}, {128, 12090, 87}, {129, 13000, 88},
}

// String is empty for a release that is too new to have a name.
func (v Version) String() string {
	if v == tooNew {
		return ""
	}
	return strconv.Itoa(int(v)/10) + "." + strconv.Itoa(int(v)%10)
}

func (v Version) ptx() int {
	for _, release := range releases {
		if release.version >= min(v, lastKnown) {
			return release.ptx
		}
	}
	return releases[0].ptx
}

// parseHeader finds "#define CUDA_VERSION 12090" in cuda.h. It returns 0 if there is none.
func parseHeader(text string) Version {
	const macro = "CUDA_VERSION"
	for at := 0; ; at += len(macro) {
		next := strings.Index(text[at:], macro)
		if next < 0 {
			return 0
		}
		at += next
		line := text[strings.LastIndexAny(text[:at], "\n\r")+1 : at]
		directive, isDirective := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !isDirective || strings.TrimSpace(directive) != "define" {
			continue
		}
		value := strings.TrimLeft(text[at+len(macro):], " \t")
		number, _ := strconv.Atoi(value[:len(value)-len(strings.TrimLeft(value, "0123456789"))])
		for _, release := range releases {
			if number < release.next {
				return release.version
			}
		}
		return tooNew
	}
}
