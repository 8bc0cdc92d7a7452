package gnu

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
)

// gccInstallation is a folder such as /usr/lib/gcc/x86_64-linux-gnu/12.
type gccInstallation struct {
	dir     string
	libDir  string // the "lib" above it, reached through ".."
	triple  string
	version gccVersion
	// multilibs are the variants that have start files, as -print-multi-lib shows them.
	multilibs []string
	// multilib is the folder of the target's variant, such as "/32", or "" for GCC's own. chosen is its line.
	multilib, chosen string
}

// gccSearch is all that the choice of a GCC depends on.
type gccSearch struct {
	triesMultiarch            bool
	target, clangDir, sysRoot string
	// The values of --gcc-install-dir=, --gcc-toolchain= and --gcc-triple=.
	installDir, prefix, triple string
	hasTriple                  bool
}

// gccDetection is the outcome of a gccSearch.
type gccDetection struct {
	selected   *gccInstallation
	candidates []string
	problems   []diag.Diagnostic
	// multilibsVary says that the GCCs of the selected one's folder do not all have its multilibs.
	multilibsVary bool
}

// gccDetector mirrors GCCInstallationDetector.
type gccDetector struct {
	gccSearch
	gccDetection
	machine machine.Machine
	host    toolchain.Triple
	// isTwin is set while the GCCs of the other width are looked at.
	isTwin bool
}

func detectGCC(b *toolchain.Base) gccDetection {
	search := gccSearch{target: b.Triple.String(), clangDir: b.Dir, sysRoot: b.SysRoot, installDir: b.InputArgs.Value(opt.GccInstallDirEQ)}
	search.triesMultiarch = b.Triple.Arch == toolchain.PPC64LE && !b.Has(release.NoMultiarchPPCGCC) ||
		b.Triple.Arch == toolchain.AArch64 && !b.Has(release.NoMultiarchAArch64GCC)
	if search.installDir == "" {
		triple := b.InputArgs.Last(opt.GccTripleEQ)
		search.prefix, search.triple, search.hasTriple = b.InputArgs.Value(opt.GccToolchain), triple.Value(), triple != nil
	}
	found := machine.Recall(b.Machine, search)
	for _, problem := range found.problems {
		if problem.Message != msg.GCCLacksLibstdcxx || b.Has(release.GCCHeadersWarning) {
			b.Add(problem)
		}
	}
	return found
}

// Find implements machine.Search.
func (s gccSearch) Find(m machine.Machine) gccDetection {
	d := gccDetector{gccSearch: s, machine: m, host: toolchain.ParseTriple(s.target)}
	d.detect()
	return d.gccDetection
}

func (d *gccDetector) exists(path string) bool { return machine.Exists(d.machine, path) }

func (d *gccDetector) detect() {
	if d.installDir != "" {
		trimmed := strings.TrimSuffix(d.installDir, "/")
		if d.selected = d.inspect(trimmed, "/../../..", rawpath.Base(rawpath.Dir(trimmed))); d.selected == nil {
			d.problems = append(d.problems, msg.InvalidGCCInstallDir.With(d.installDir))
		}
		return
	}
	triples := d.triples()
	prefixes := []string{strings.TrimSuffix(d.prefix, "/")}
	if d.prefix == "" {
		if prefixes = d.defaultPrefixes(); d.followGentoo(triples, false) || d.followGentoo(d.twinTriples(), true) {
			return
		}
	}
	for _, prefix := range prefixes {
		if !d.exists(prefix) {
			continue
		}
		for _, lib := range [...]string{hosts[d.host.Arch].lib(), "/lib"} {
			d.scanLibDir(rawpath.Join(prefix, lib), triples)
		}
		if d.scanTwins(prefix); d.selected != nil {
			break
		}
	}
}

// twinTriples are those of a GCC of the other width, which may have a multilib for the target.
func (d *gccDetector) twinTriples() []string {
	twin := hosts[d.host.Arch].twin
	if twin == toolchain.UnknownArch {
		return nil
	}
	rest := strings.TrimPrefix(d.target, d.host.ArchName)
	triples := strings.Fields(x32Triples + " " + hosts[twin].gccTriples + " " + twin.String() + rest)
	if d.host.KnownVendor() == "" {
		triples = append(triples, twin.String()+strings.TrimPrefix(rest, "-"+d.host.Vendor))
	}
	if clang := d.machine.Clang(); clang.FindsOwnGCC && toolchain.ParseTriple(clang.Triple).Arch == twin {
		triples = append(triples, clang.Triple)
	}
	return triples
}

func (d *gccDetector) scanTwins(prefix string) {
	twin, triples := hosts[d.host.Arch].twin, d.twinTriples()
	if triples == nil {
		return
	}
	d.isTwin = true
	libs := []string{hosts[twin].lib(), "/lib"}
	if twin == toolchain.X86 && d.machine.Clang().I386CPU == "" {
		libs = libs[1:] // a snapshot without that setting has no record of lib32 either
	}
	for _, lib := range libs {
		d.scanLibDir(rawpath.Join(prefix, lib), triples)
	}
	d.isTwin = false
}

func (d *gccDetector) triples() []string {
	if d.hasTriple {
		return []string{d.triple}
	}
	triples := []string{d.target}
	if d.host.KnownVendor() == "" {
		triples = append(triples, strings.Replace(d.target, "-"+d.host.Vendor+"-", "-", 1))
	}
	if clang := d.machine.Clang(); clang.FindsOwnGCC && toolchain.ParseTriple(clang.Triple).Arch == d.host.Arch {
		triples = append(triples, clang.Triple)
	}
	if d.triesMultiarch {
		triples = append(triples, hosts[d.host.Arch].multiarch)
	}
	return append(triples, strings.Fields(hosts[d.host.Arch].gccTriples)...)
}

func (d *gccDetector) defaultPrefixes() []string {
	beside := d.clangDir + "/.."
	if d.sysRoot != "" {
		return []string{d.sysRoot, rawpath.Join(d.sysRoot, "/usr"), beside}
	}
	if toolset := d.newestRedHatToolset(); toolset != "" {
		return []string{beside, "/opt/rh/" + toolset + "/root/usr", "/usr"}
	}
	return []string{beside, "/usr"}
}

func (d *gccDetector) newestRedHatToolset() (newest string) {
	names, _ := d.machine.ReadDir("/opt/rh")
	highest := 0
	for _, name := range names {
		family, number, _ := strings.Cut(name, "toolset-")
		if n, ok := codegen.Unsigned(number); ok && n > highest && (family == "gcc-" || family == "dev") {
			newest, highest = name, n
		}
	}
	return newest
}

// followGentoo takes the GCC that gcc-config has made current.
func (d *gccDetector) followGentoo(triples []string, areTwins bool) bool {
	const configs = "/etc/env.d/gcc"
	d.isTwin = areTwins
	defer func() { d.isTwin = false }()
	if !d.exists(rawpath.Join(d.sysRoot, configs)) {
		return false
	}
	values := func(file, key string) (found []string) {
		data, _ := d.machine.ReadFile(rawpath.Join(d.sysRoot, configs, file))
		for line := range strings.Lines(string(data)) {
			if value, ok := strings.CutPrefix(strings.TrimSpace(line), key+"="); ok {
				found = append(found, strings.Split(strings.Trim(value, `"`), ":")...)
			}
		}
		return found
	}
	for _, triple := range triples {
		for _, current := range values("config-"+triple, "CURRENT") {
			dash := max(strings.LastIndexByte(current, '-'), 0)
			name, version := current[:dash], strings.TrimPrefix(current[dash:], "-")
			for _, dir := range append(values(current, "LDPATH"), "/usr/lib/gcc/"+name+"/"+version) {
				if d.selected = d.inspect(rawpath.Join(d.sysRoot, dir), "/../../..", name); d.selected != nil {
					d.selected.version = parseGCCVersion(version)
					return true
				}
			}
		}
	}
	return false
}

func (d *gccDetector) scanLibDir(lib string, triples []string) {
	if !d.exists(lib) {
		return
	}
	// Listing a folder once is cheaper than asking for each triple in it.
	native, _ := d.machine.ReadDir(lib + "/gcc")
	cross, _ := d.machine.ReadDir(lib + "/gcc-cross")
	for _, triple := range triples {
		var found []*gccInstallation
		if slices.Contains(native, triple) {
			found = d.scanVersions(found, lib+"/gcc/"+triple, "/../../..", triple)
		}
		if slices.Contains(cross, triple) {
			found = d.scanVersions(found, lib+"/gcc-cross/"+triple, "/../../..", triple)
		}
		if d.host.Vendor == "oe" || d.host.Vendor == "fsl" {
			found = d.scanVersions(found, lib+"/"+triple, "/../..", triple)
		}
		d.selectNewest(found)
	}
}

// scanVersions appends the installations that are newer than the one selected so far.
func (d *gccDetector) scanVersions(found []*gccInstallation, parent, up, triple string) []*gccInstallation {
	oldest := gccVersion{major: 4, minor: 1, patch: 1}
	names, _ := d.machine.ReadDir(parent)
	for _, name := range names {
		dir, version := parent+"/"+name, parseGCCVersion(name)
		if version.major < 0 || slices.Contains(d.candidates, dir) {
			continue
		}
		d.candidates = append(d.candidates, dir)
		if version.olderThan(oldest) || d.selected != nil && !d.selected.version.olderThan(version) {
			continue
		}
		if g := d.inspect(dir, up, triple); g != nil {
			found = append(found, g)
		}
	}
	return found
}

// selectNewest picks the newest, even if it lacks the C++ headers that an older one has.
func (d *gccDetector) selectNewest(found []*gccInstallation) {
	var newest, newestWithHeaders *gccInstallation
	for _, g := range found {
		if g.newerThan(newest) {
			newest = g
		}
		if len(found) > 1 && g.newerThan(newestWithHeaders) && g.hasOwnLibstdcxx(d.machine) {
			newestWithHeaders = g
		}
	}
	if newestWithHeaders != nil && newestWithHeaders != newest {
		d.problems = append(d.problems, msg.GCCLacksLibstdcxx.With(newestWithHeaders.dir, newest.dir))
	}
	if newest != nil {
		d.selected = newest
		d.multilibsVary = slices.ContainsFunc(found, func(g *gccInstallation) bool { return !slices.Equal(g.multilibs, newest.multilibs) })
	}
}

func (g *gccInstallation) newerThan(other *gccInstallation) bool {
	return other == nil || other.version.olderThan(g.version)
}

// inspect returns nil for a folder without start files for the target.
func (d *gccDetector) inspect(dir, up, triple string) *gccInstallation {
	has := func(variant string) bool { return d.exists(dir + variant + "/crtbegin.o") }
	g := &gccInstallation{dir: dir, libDir: dir + up, triple: triple, version: parseGCCVersion(rawpath.Base(dir))}
	// A GCC that keeps the target's width in a folder of its own is one for the other width.
	bits := hosts[d.host.Arch].bits
	own := bits
	if has("/" + bits) {
		own, g.multilib = map[string]string{"32": "64", "64": "32"}[bits], "/"+bits
	} else if d.isTwin || !has("") {
		return nil
	}
	if has("") {
		g.multilibs = []string{".;@m" + own}
	}
	for _, variant := range [...]string{"64", "32", "x32"} {
		if has("/" + variant) {
			g.multilibs = append(g.multilibs, variant+";@m"+variant)
		}
	}
	g.chosen = cmp.Or(strings.TrimPrefix(g.multilib, "/"), ".") + ";@m" + bits
	return g
}

func (d *gccDetection) describe() string {
	var text strings.Builder
	for _, dir := range slices.Sorted(slices.Values(d.candidates)) {
		text.WriteString("Found candidate GCC installation: " + dir + "\n")
	}
	if d.selected != nil {
		text.WriteString("Selected GCC installation: " + d.selected.dir + "\n")
		for _, multilib := range d.selected.multilibs {
			text.WriteString("Candidate multilib: " + multilib + "\n")
		}
		text.WriteString("Selected multilib: " + d.selected.chosen + "\n")
	}
	return text.String()
}
