package toolchain

import (
	"strings"

	"github.com/gdriver/gdriver/machine"
)

// Family is a Linux distribution for which clang has rules.
type Family uint8

// The families.
const (
	OtherLinux Family = iota
	Alpine
	Debian
	Exherbo
	Gentoo
	OpenSUSE
	RedHat
	Ubuntu
)

// Distro is the machine's distribution. A sysroot does not change it.
type Distro struct {
	Family Family
	Reason string
}

// Distro reads the files by which clang recognises a distribution, in its order.
func (c *Context) Distro() Distro {
	if c.distro == nil {
		c.distro = new(machine.Recall(c.Machine, distroSearch{}))
	}
	return *c.distro
}

type distroSearch struct{}

// Find implements machine.Search.
func (distroSearch) Find(m machine.Machine) Distro {
	family, file := detectDistro(m)
	return Distro{family, file + " names a distribution that wants it"}
}

func detectDistro(m machine.Machine) (Family, string) {
	for _, file := range [...]string{"/etc/os-release", "/usr/lib/os-release"} {
		if data, err := m.ReadFile(file); err == nil {
			if family := familyOfID(string(data)); family != OtherLinux {
				return family, file
			}
			break
		}
	}
	for _, source := range [...]struct {
		file   string
		family Family
		known  func(string) bool
	}{
		{"/etc/lsb-release", Ubuntu, isKnownUbuntu},
		{"/etc/redhat-release", RedHat, func(string) bool { return true }},
		{"/etc/debian_version", Debian, isKnownDebian},
	} {
		if data, err := m.ReadFile(source.file); err == nil && source.known(string(data)) {
			return source.family, source.file
		}
	}
	if machine.Exists(m, "/etc/gentoo-release") {
		return Gentoo, "/etc/gentoo-release"
	}
	return OtherLinux, ""
}

func field(text, key string) string {
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, key+"="); ok {
			return strings.TrimSuffix(value, "\n")
		}
	}
	return ""
}

// familyOfID compares the value with its quotes, as clang does.
func familyOfID(osRelease string) Family {
	switch field(osRelease, "ID") {
	case "alpine":
		return Alpine
	case "fedora":
		return RedHat
	case "gentoo":
		return Gentoo
	case "sles", "opensuse":
		return OpenSUSE
	case "exherbo":
		return Exherbo
	}
	return OtherLinux
}

func isKnownUbuntu(lsbRelease string) bool {
	const names = " quantal raring saucy trusty utopic vivid wily xenial yakkety zesty artful bionic cosmic disco eoan" +
		" focal groovy hirsute impish jammy kinetic lunar mantic noble oracular plucky questing resolute stonking "
	return strings.Contains(names, " "+field(lsbRelease, "DISTRIB_CODENAME")+" ")
}

func isKnownDebian(version string) bool {
	const releases = " 8 9 10 11 12 13 14 15 jessie/sid stretch/sid buster/sid bullseye/sid bookworm/sid trixie/sid forky/sid duke/sid "
	major, _, _ := strings.Cut(strings.TrimSpace(version), ".")
	return strings.Contains(releases, " "+major+" ")
}
