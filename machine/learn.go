package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/shlex"

	"github.com/gdriver/gdriver/internal/base/learned"
)

// LearningVariable is set for the clang that is asked for its settings. A gdriver
// that finds it set has been mistaken for that clang, and must not ask in its turn.
const LearningVariable = "GDRIVER_LEARNING"

// Learn returns the settings of the clang at path. They are read off what it plans
// for an empty file, and cached by the binary's path, size and time.
func Learn(path string) (*Clang, error) {
	real, err := Live{}.RealPath(path)
	if err != nil {
		return nil, err
	}
	entry, err := learned.About(real, "clang", settingsVersion)
	if err != nil {
		return nil, err
	}
	clang := parseSettings(entry.Load())
	if clang == nil {
		if clang, err = ask(real); err != nil {
			return nil, fmt.Errorf("cannot learn the settings of %s: %w", path, err)
		}
		entry.Store(clang.format())
	}
	clang.FoundAt = path
	return clang, nil
}

// settingsVersion changes whenever the settings or the way they are learned do.
const settingsVersion = 5

func parseSettings(text string, ok bool) *Clang {
	clang := &Clang{}
	for line := range strings.Lines(text) {
		ok = ok && clang.set(line) == nil
	}
	if !ok {
		return nil
	}
	return clang
}

func ask(path string) (*Clang, error) {
	if os.Getenv(LearningVariable) != "" {
		return nil, errors.New("it leads back to gdriver")
	}
	// Whether the unwinder is fixed or follows -rtlib= shows only with compiler-rt, and
	// a fallback for clang's headers only without them.
	var unwinding answer
	done := make(chan error)
	go func() {
		var err error
		unwinding, err = query(path, "--rtlib=compiler-rt", "-resource-dir="+nowhere, "-nostdlibinc")
		done <- err
	}()
	plain, err := query(path, "-fopenmp")
	if otherErr := <-done; err != nil || otherErr != nil {
		return nil, cmp.Or(err, otherErr)
	}
	clang := &Clang{Path: path}
	if len(plain.compile) > 0 {
		clang.Path = plain.compile[0] // path may be a script that starts it
	}
	clang.readBanner(plain.lines)
	clang.readCompile(plain.compile)
	for i, word := range unwinding.compile {
		if i > 0 && unwinding.compile[i-1] == "-internal-isystem" && !strings.HasPrefix(word, nowhere) {
			clang.FallbackInclude = word
		}
	}
	clang.readLink(plain.link, unwinding.link)
	clang.learnOtherTargets()
	if clang.Major() == 0 {
		return nil, errors.New("it does not say that it is clang")
	}
	if len(plain.compile) == 0 || len(plain.link) == 0 {
		return nil, errors.New("it plans no compile and link")
	}
	return clang, cmp.Or(clang.check(), clang.learnGCCSearch())
}

// learnOtherTargets leaves a setting empty if clang does not answer, and its target is then refused.
func (c *Clang) learnOtherTargets() {
	if a, err := query(c.Path, "--target=x86_64-pc-windows-msvc"); err == nil && len(a.link) > 0 {
		c.WindowsLinker = strings.TrimPrefix(strings.TrimSuffix(filepath.Base(a.link[0]), ".exe"), "x86_64-pc-windows-msvc-")
	}
	if a, err := query(c.Path, "--target=i386-linux-gnu", "-c"); err == nil {
		c.I386CPU = after(a.compile, "-target-cpu")
	}
}

type answer struct{ lines, compile, link []string }

func query(path string, flags ...string) (answer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	run := exec.CommandContext(ctx, path, append(flags, "-###", "-v", "--driver-mode=g++", "-x", "c++", os.DevNull)...)
	run.Args[0] = "clang" // a target in the name would hide the default
	run.Env = []string{"PATH=" + os.Getenv("PATH"), "LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
		"HOME=" + homeMark, "CLANG_NO_DEFAULT_CONFIG=1", LearningVariable + "=1"}
	run.WaitDelay = time.Second
	out, err := run.CombinedOutput()
	a := answer{lines: strings.Split(string(out), "\n")}
	if err != nil {
		return a, fmt.Errorf("%w: %s", err, a.lines[0])
	}
	for _, line := range a.lines {
		if words, err := shlex.Split(line); err == nil && strings.HasPrefix(line, ` "`) {
			if slices.Contains(words, "-cc1") {
				a.compile = words
			} else {
				a.link = words
			}
		}
	}
	return a, nil
}

const nowhere = "/nonexistent-folder"

// homeMark stands for the home folder while clang is asked, so that the answer holds
// for every user.
const homeMark = "/nonexistent-home"

func (c *Clang) readBanner(lines []string) {
	for _, line := range lines {
		label, value, _ := strings.Cut(line, ": ")
		switch label {
		case "Target":
			c.Triple = value
		case "Build config":
			c.BuildConfig = line
		case "System configuration file directory":
			c.SystemConfigDir = value
		case "User configuration file directory":
			c.UserConfigDir = strings.Replace(value, homeMark, "~", 1)
		}
		if _, after, ok := strings.Cut(line, "clang version "); ok && c.Banner == "" {
			c.Banner = line
			c.Version, _, _ = strings.Cut(after, " ")
		}
	}
}

func after(words []string, flag string) string {
	if i := slices.Index(words, flag); i >= 0 && i+1 < len(words) {
		return words[i+1]
	}
	return ""
}

func (c *Clang) readCompile(words []string) {
	c.ResourceDir = strings.TrimPrefix(after(words, "-resource-dir"), filepath.Dir(filepath.Dir(c.Path))+"/")
	c.SysRoot = after(words, "-isysroot")
	c.LinkerVersion = after(words, "-target-linker-version")
	c.PIE = slices.Contains(words, "-pic-is-pie")
	c.Assertions = !slices.Contains(words, "-disable-llvm-verifier")
	c.RelaxRelocations = !slices.Contains(words, "-mrelax-relocations=no")
	c.IEEELongDouble = slices.Contains(words, "-mabi=ieeelongdouble")
}

func (c *Clang) readLink(words, withCompilerRT []string) {
	// choose takes pairs of a word and what it shows; the last value is the fallback.
	choose := func(line []string, pairs ...string) string {
		for ; len(pairs) > 1; pairs = pairs[2:] {
			if slices.Contains(line, pairs[0]) {
				return pairs[1]
			}
		}
		return pairs[0]
	}
	c.BuildID = slices.Contains(words, "--build-id")
	c.CXXStdlib = choose(words, "-lc++", "libc++", "libstdc++")
	c.RTLib = choose(words, "-lgcc", "libgcc", "compiler-rt")
	c.OpenMPRuntime = choose(words, "-lgomp", "libgomp", "-liomp5", "libiomp5", "libomp")
	c.UnwindLib = choose(withCompilerRT, "-lgcc_s", "libgcc", "-lunwind", "libunwind", "")
	if len(words) > 0 {
		_, c.Linker, _ = strings.Cut(filepath.Base(words[0]), "ld.")
	}
}
