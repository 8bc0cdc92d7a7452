package nvcc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
)

// architectures are those of each nvcc, oldest first. last is 0 for one that is still there.
var architectures = [...]struct {
	numbers     string
	first, last int
}{
	{"35 37", 0, 11999}, {"50 52 53 60 61 62 70 72", 0, 12999}, {"75 80", 0, 0}, {"86", 11010, 0}, {"87", 11040, 0}, {"88", 13000, 0},
	{"89 90", 11080, 0}, {"90a", 12000, 0}, {"100 100a", 12080, 0}, {"100f", 12090, 0}, {"101 101a", 12080, 12999}, {"101f", 12090, 12999},
	{"103 103a 103f", 12090, 0}, {"110 110a 110f", 13000, 0}, {"120 120a", 12080, 0}, {"120f 121 121a 121f", 12090, 0},
}

// capability is an architecture without its prefix: "80", "90a" or "100f".
type capability string

func (c capability) plain() capability { return capability(strings.TrimRight(string(c), "af")) }
func (c capability) suffix() string    { return string(c[len(c.plain()):]) }

func (c capability) number() int {
	n, _ := strconv.Atoi(string(c.plain()))
	return n
}

func (k toolkit) capabilities() (all []capability) {
	for _, row := range architectures {
		for name := range strings.FieldsSeq(row.numbers) {
			if row.first <= k.version && k.version <= cmp.Or(row.last, k.version) {
				all = append(all, capability(name))
			}
		}
	}
	return all
}

func (k toolkit) plainCapabilities() []capability {
	return slices.DeleteFunc(k.capabilities(), func(c capability) bool { return c.suffix() != "" })
}

// read takes a name such as sm_80 apart.
func (k toolkit) read(name string) (kind string, c capability, err error) {
	kind, number, _ := strings.Cut(name, "_")
	if kind != "sm" && kind != "compute" && kind != "lto" || !slices.Contains(k.capabilities(), capability(number)) {
		return "", "", fmt.Errorf("nvcc %s has no architecture %q", k.release(), name)
	}
	return kind, capability(number), nil
}

// target is an architecture that clang compiles for. The flags are those that ask for its images.
type target struct {
	capability
	cubin, ptx *equivalent.Flag
	// isOfOlder says that nvcc would make its cubin of another architecture's PTX, and isOwn that it would compile for this one.
	isOfOlder, isOwn bool
}

func (t *translation) target(c capability) *target {
	if at := slices.IndexFunc(t.targets, func(known *target) bool { return known.capability == c }); at >= 0 {
		return t.targets[at]
	}
	t.targets = append(t.targets, &target{capability: c})
	return t.targets[len(t.targets)-1]
}

// readTargets gathers what -arch, -code and -gencode ask for.
func (t *translation) readTargets() {
	check := func(f *equivalent.Flag, err error) {
		if err != nil {
			f.Mark(refused, err.Error())
		}
	}
	named, codes := t.last[arch], t.all[code]
	switch {
	case named == nil && codes != nil:
		codes[0].Mark(refused, "it needs -arch")
	case codes != nil:
		for _, u := range codes {
			check(&u.Flag, t.generate(&u.Flag, named.value(), u.items...))
		}
	case named != nil:
		check(&named.Flag, t.shorthand(&named.Flag, named.value()))
	case t.all[gencode] == nil && t.hasCUDA:
		f := t.NewDefault("default architecture")
		check(f, t.shorthand(f, t.toolkit.defaultArch()))
	}
	for _, u := range t.all[gencode] {
		virtual, codes, err := readGencode(u.value())
		if err == nil {
			err = t.generate(&u.Flag, virtual, codes...)
		}
		if check(&u.Flag, err); t.last[linkTimeOpt] != nil {
			u.Mark(refused, "it does not go with -dlto; ask for code=lto_NN")
		}
	}
}

func (k toolkit) defaultArch() string {
	if slices.Contains(k.capabilities(), "52") {
		return "sm_52"
	}
	return "sm_75"
}

// shorthand reads an -arch that no -code goes with.
func (t *translation) shorthand(f *equivalent.Flag, name string) error {
	switch name {
	case "native":
		if !t.hasCUDA || equivalent.FindsGPU(t.machine, "cuda") {
			t.native = f
			return nil
		}
		name = t.toolkit.defaultArch()
		f.Mark(approximate, "there is no GPU here, so like nvcc this takes "+name+"; with one it is --offload-arch=native")
	case "all", "all-major":
		var lastMajor *target
		for i, c := range t.toolkit.plainCapabilities() {
			if isMajor := c.number()%10 == 0; isMajor {
				lastMajor = t.target(c)
			} else if name != "all" && i > 0 {
				continue
			}
			t.target(c).cubin = f
		}
		lastMajor.ptx = f
		return nil
	}
	kind, c, err := t.toolkit.read(name)
	if err != nil {
		return err
	} else if kind == "lto" {
		return t.generate(f, "compute_"+string(c), name)
	}
	if t.target(c).ptx, t.target(c).isOwn = f, true; kind == "sm" {
		t.target(c).cubin = f
	}
	// Such code runs on few GPUs, so nvcc adds PTX for all later ones.
	if c.suffix() != "" && t.phase < cubin {
		t.target(c.plain()).ptx = f
	}
	return nil
}

// generate adds the images that are made of one virtual architecture's PTX.
func (t *translation) generate(f *equivalent.Flag, virtualName string, codes ...string) error {
	kind, virtual, err := t.toolkit.read(virtualName)
	if err != nil || kind == "sm" {
		return cmp.Or(err, errors.New(virtualName+" is no virtual architecture, such as compute_80"))
	}
	for _, name := range codes {
		kind, c, err := t.toolkit.read(name)
		if err != nil {
			return err
		} else if virtual.suffix() == "f" && c.suffix() == "" && kind == "sm" {
			c += "f"
		}
		if c != virtual && (kind != "sm" || !virtual.assemblesFor(c)) {
			return errors.New(name + " cannot be made of " + virtualName)
		}
		each := t.target(c)
		each.isOfOlder, each.isOwn = each.isOfOlder || c != virtual, each.isOwn || c == virtual
		switch {
		case kind == "compute":
			each.ptx = f
			continue
		case kind == "lto":
			t.lto = f
		case c.number() != virtual.number():
			f.Mark(approximate, fmt.Sprintf("clang compiles for sm_%s itself, so __CUDA_ARCH__ is %d0 there, not %d0", c, c.number(), virtual.number()))
		case c != virtual:
			f.Mark(approximate, fmt.Sprintf("clang compiles for sm_%s itself, and so defines the macros of its features", c))
		}
		each.cubin = f
	}
	return nil
}

// assemblesFor reports whether ptxas takes the virtual architecture's PTX for another, real one.
func (c capability) assemblesFor(real capability) bool {
	return c.number() <= real.number() && (c.suffix() == "" || c.suffix() == "f" && c.number()/10 == real.number()/10)
}

// readGencode takes apart arch=compute_80,code=[sm_80,compute_80], whose list may be in quotes instead.
func readGencode(value string) (virtual string, codes []string, err error) {
	pairs, err := split(strings.NewReplacer("[", `"`, "]", `"`).Replace(value), ",", false)
	lists := map[string][]string{}
	for _, pair := range pairs {
		key, items, isPair := strings.Cut(strings.TrimSpace(pair), "=")
		if !isPair || key != "arch" && key != "code" || lists[key] != nil {
			err = cmp.Or(err, errors.New("it takes one arch= and one code=, with several codes in brackets"))
		}
		lists[key] = strings.Split(strings.Trim(items, `"`), ",")
	}
	if err != nil || len(lists["arch"]) != 1 || lists["code"] == nil {
		return "", nil, cmp.Or(err, errors.New("it needs one arch= and a code="))
	}
	return lists["arch"][0], lists["code"], nil
}

// addTargets names the architectures, and those whose PTX is embedded.
func (t *translation) addTargets() {
	if !t.hasCUDA {
		return
	}
	t.narrowTargets()
	if t.native != nil {
		t.add(targets, t.native, "--offload-arch=native")
	}
	for _, each := range t.targets {
		f, name := cmp.Or(each.cubin, each.ptx), "sm_"+string(each.capability)
		if t.add(targets, f, "--offload-arch="+name); gpu.Of(t.release).Find(name) == nil {
			f.Mark(refused, fmt.Sprintf("clang %s does not know %s", t.release.Number(), name))
		} else if each.cubin == nil && t.phase < cubin {
			f.Mark(approximate, "clang cannot embed PTX alone, so there is machine code for "+name+" too")
		}
	}
	if t.phase >= cubin {
		return
	}
	// Some releases of clang embed all PTX unless told otherwise, and others none.
	if at := slices.IndexFunc(t.targets, func(each *target) bool { return each.ptx == nil }); at >= 0 && !t.leavesToWrapper {
		t.add(targets, t.targets[at].cubin, "--no-cuda-include-ptx=all")
	} else if t.native != nil && !t.leavesToWrapper {
		t.add(targets, t.native, "--no-cuda-include-ptx=all")
	}
	for _, each := range t.targets {
		if each.ptx != nil && t.leavesToWrapper {
			each.ptx.Mark(approximate, "no PTX is embedded, as the linker wrapper packs only machine code")
		} else if each.ptx != nil {
			t.add(targets, each.ptx, "--cuda-include-ptx=sm_"+string(each.capability))
		}
	}
}

// narrowTargets leaves one for the phases that have one output.
func (t *translation) narrowTargets() {
	if t.phase < cubin || t.phase == dependencies || len(t.targets) == 0 {
		return
	}
	switch first := t.targets[0]; {
	case t.phase == preprocessed && len(t.targets) > 1:
		t.targets = t.targets[:1]
		t.phaseFlag.Mark(approximate, "this is the text for sm_"+string(first.capability)+"; nvcc picks one architecture too, but perhaps another")
	case len(t.targets) > 1 || t.native != nil || t.phase != preprocessed && first.isOfOlder && first.isOwn:
		t.phaseFlag.Mark(refused, "it takes one architecture")
	case t.phase == cubin && slices.ContainsFunc(slices.Concat(t.all[code], t.all[gencode]), func(u *use) bool { return first.ptx == &u.Flag }):
		t.phaseFlag.Mark(refused, "it takes one code, and there is PTX as well")
	case t.phase == cubin && first.cubin == nil:
		t.phaseFlag.Mark(refused, "it needs a real architecture, such as sm_80")
	}
}
