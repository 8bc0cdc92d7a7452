package nvcc

import (
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
)

// option is a row of the table. Of the rows with one name, the first that takes an item counts.
type option struct {
	names string
	takes form
	// values lists the items that the row is for, or is "" for any.
	values string
	// clang has a "%" for the item. It goes to a place of the command.
	clang string
	at    place
	fit   equivalent.Fit
	note  string

	// sets, if not 0, is the setting through which the rules for the whole command see the option.
	sets setting
	// phase, if not 0, is where the option makes nvcc stop.
	phase phase

	// The rest is for one flag amid clang's. There alone takes the place of clang, and advice that of
	// the note. isShared marks an option whose short name clang has in the same sense, or for an option of its own.
	alone, advice string
	isShared      bool
}

// addsUp is false for an option of which only the last use counts.
func (o *option) addsUp() bool { return o.takes >= list || o.sets == gencode }

// longName returns the name that a use shares with all others of its option. A row may list several options.
func (u *use) longName() string {
	name, _, _ := strings.Cut(u.Words[0], "=")
	names := strings.Fields(u.rows[0].names)
	at := max(0, slices.Index(names, name))
	if !strings.HasPrefix(names[at], "--") {
		at--
	}
	return names[at]
}

// words returns a template's translation of an item.
func words(template, item string) []string {
	list := strings.Fields(template)
	for i, word := range list {
		list[i] = strings.Replace(word, "%", item, 1)
	}
	return list
}

// place is a part of clang's command line. They are in the order that has nvcc's effect.
type place uint8

const (
	general place = iota
	// These are left out if there is no CUDA source.
	targets
	userPtxas
	device
	// These two may bear on the host's code alone.
	userHost
	host
	// These are left out if there is no source.
	includes
	toolkitIncludes
	systemIncludes
	lastIncludes
	macros
	lastMacros
	compile
	// These are left out if nothing is linked, but for the sources among the inputs.
	beforeInputs
	inputs
	userLinker
	libraryDirs
	libraries
	runtime
	// And this one never.
	output
	placeCount
)

// phase is what nvcc makes. Of several, the latest here counts.
type phase uint8

const (
	program phase = iota + 1
	library
	deviceLink
	object
	fatbin
	cubin
	ptx
	preprocessed
	dependencies
)

// setting names an option whose effect depends on others.
type setting uint8

const (
	optionsFile setting = iota + 1
	forwardToCompiler
	forwardToLinker
	forwardToBoth
	language
	standard
	outputFile
	outputDir
	listsHeaders
	dependencyTarget
	hostCompiler
	hostLevel
	arch
	code
	gencode
	relocatable
	deviceC
	deviceW
	linkTimeOpt
	deviceDebug
	deviceOpt
	lineInfo
	fastMath
	flushToZero
	preciseDivision
	preciseRoot
	resourceUsage
	runtimeLibrary
	deviceRuntime
	noDeviceLink
	verbose
	version
	help
	listCode
	listArch
)

// Spellings lists the short names of the options that have a translation. One that takes a value ends in "=".
func Spellings() (list []string) {
	for _, o := range table {
		names := strings.Fields(o.names)
		name := names[len(names)-1]
		if o.takes != noValue && len(name) > 2 {
			name += "="
		}
		if o.fit != equivalent.Refused {
			list = append(list, name)
		}
	}
	return list
}
