// Package variable owns gdriver's settings, which are environment variables. A new one is
// a declaration here and a place in all; the command then checks it and lists it in its help.
package variable

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The variables. One that is unset or empty has its default, which for a choice is the first.
var (
	Clang          = text("GDRIVER_CLANG", "the clang to model and to compile with (default: clang-22, clang, then the newest clang-N)")
	Machine        = text("GDRIVER_MACHINE", `a snapshot to plan against, "sample" or "windows"`)
	Strict         = toggle("GDRIVER_STRICT", "1: refuse what is not modelled, rather than hand it to clang", false)
	Jobs           = count("GDRIVER_JOBS", "the most jobs that run at once", 0)
	Hints          = toggle("GDRIVER_HINTS", "0: add no note on the cause to a failed build", true)
	Cache          = define("GDRIVER_CACHE", "the folder of a cache for each job, or 1 for the user's own", "", "", cacheFolder)
	CacheSize      = define("GDRIVER_CACHE_SIZE", "the most that the cache holds (default: 5G)", "a size, such as 500M or 20G", 5e9, size)
	LostDeviceCode = choice("GDRIVER_LOST_DEVICE_CODE", "for a link that would drop device code: warn, error, link or ignore", Warn, Error, Link, Ignore)
)

// UsualCache is the value of Cache that stands for the user's own folder. "" is no cache.
const UsualCache = "1"

// Loss is what to do about device code that clang's plan drops.
type Loss string

// The values of LostDeviceCode.
const (
	Warn   Loss = "warn"
	Error  Loss = "error"
	Link   Loss = "link"
	Ignore Loss = "ignore"
)

var all = append([]entry{
	Clang.entry,
	Machine.entry,
	Strict.entry,
	Jobs.entry,
	Hints.entry,
	Cache.entry,
	CacheSize.entry,
	LostDeviceCode.entry,
}, ofNetwork...)

// Getenv is os.Getenv, or the like for another machine.
type Getenv func(name string) string

// Variable is a setting whose values are of type T.
type Variable[T comparable] struct {
	entry
	unset T
	parse func(text string) (T, bool)
}

type entry struct {
	name, help string
	// wanted says which values there are.
	wanted string
	knows  func(text string) bool
	// isSecret keeps the value out of messages.
	isSecret bool
}

// Name returns the name in the environment.
func (v Variable[T]) Name() string { return v.name }

// Get returns the value. A text that Check refuses counts as unset.
func (v Variable[T]) Get(getenv Getenv) T {
	if value, ok := v.parse(getenv(v.name)); ok {
		return value
	}
	return v.unset
}

// Check refuses the first variable whose value gdriver does not know. Whatever offers
// gdriver to a user calls it before any Get.
func Check(getenv Getenv) error {
	for _, e := range all {
		switch text := getenv(e.name); {
		case text == "" || e.knows(text):
		case e.isSecret:
			return fmt.Errorf("%s must be %s", e.name, e.wanted)
		default:
			return fmt.Errorf("%s must be %s, not %q", e.name, e.wanted, text)
		}
	}
	return nil
}

// Help has an indented line for each variable.
func Help() string {
	width := 0
	for _, e := range all {
		width = max(width, len(e.name))
	}
	var text strings.Builder
	for _, e := range all {
		fmt.Fprintf(&text, "  %-*s  %s\n", width, e.name, e.help)
	}
	return text.String()
}

func define[T comparable](name, help, wanted string, unset T, parse func(string) (T, bool)) Variable[T] {
	knows := func(text string) bool { _, ok := parse(text); return ok }
	return Variable[T]{entry{name: name, help: help, wanted: wanted, knows: knows}, unset, parse}
}

func text(name, help string) Variable[string] {
	return define(name, help, "", "", func(text string) (string, bool) { return text, true })
}

func count(name, help string, unset int) Variable[int] {
	return define(name, help, "a positive number", unset, func(text string) (int, bool) {
		number, err := strconv.Atoi(text)
		return number, err == nil && number > 0
	})
}

func toggle(name, help string, unset bool) Variable[bool] {
	return define(name, help, "1 or 0", unset, func(text string) (bool, bool) {
		on, err := strconv.ParseBool(text)
		return on, err == nil
	})
}

func cacheFolder(text string) (string, bool) {
	switch text {
	case "0", "false":
		return "", true
	case "true":
		return UsualCache, true
	}
	return text, true
}

// size reads bytes, or a number with K, M, G or T. As in ccache, they count in thousands, and
// Ki and the like in 1024s. A B may follow.
func size(text string) (int64, bool) {
	digits := strings.TrimRight(text, " KMGTBkmgtbi")
	unit := strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text[len(digits):])), "B")
	step := 1000.0
	if prefix, isBinary := strings.CutSuffix(unit, "I"); isBinary && prefix != "" {
		unit, step = prefix, 1024
	}
	power := slices.Index([]string{"", "K", "M", "G", "T"}, unit)
	number, err := strconv.ParseFloat(digits, 64)
	bytes := number * math.Pow(step, float64(power))
	return int64(bytes), err == nil && power >= 0 && bytes >= 1 && bytes < 1<<62
}

// choice makes a variable of a few words, of which the first is the default.
func choice[T ~string](name, help string, words ...T) Variable[T] {
	wanted := string(words[0])
	for i, word := range words[1:] {
		if i == len(words)-2 {
			wanted += " or " + string(word)
		} else {
			wanted += ", " + string(word)
		}
	}
	return define(name, help, wanted, words[0], func(text string) (T, bool) { return T(text), slices.Contains(words, T(text)) })
}
