package driver

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
)

// configuration is what the configuration files add.
type configuration struct {
	systemDir, userDir string
	files              []string
	// head comes before the command line. tail, marked with "$", only follows a link's inputs.
	head, tail []*options.Arg
}

func (p *planner) configDirs() []string { return []string{p.config.userDir, p.config.systemDir, p.Dir} }

// loadConfiguration reports whether all files could be read.
func (p *planner) loadConfiguration(args *options.Args) bool {
	p.config.systemDir, p.config.userDir = p.Clang.SystemConfigDir, p.Clang.UserConfigDir
	if a := args.Last(opt.ConfigSystemDirEQ); a != nil {
		p.config.systemDir = p.absoluteOrEmpty(a.Value())
	}
	if a := args.Last(opt.ConfigUserDirEQ); a != nil {
		dir := a.Value()
		if dir == "~" || strings.HasPrefix(dir, "~/") {
			dir = p.Getenv("HOME") + dir[1:]
		}
		p.config.userDir = p.absoluteOrEmpty(dir)
	}
	for _, path := range p.defaultConfigs(args) {
		if !p.readConfig(path) {
			return false
		}
	}
	for _, name := range args.Values(opt.Config) {
		if path, found := p.findConfig(name); !found || !p.readConfig(path) {
			return false
		}
	}
	return true
}

func (p *planner) absoluteOrEmpty(dir string) string {
	if dir == "" {
		return ""
	}
	return rawpath.Abs(p.Machine.WorkDir(), dir)
}

// defaultConfigs finds one file for the target and mode together, or else one for each.
func (p *planner) defaultConfigs(args *options.Args) []string {
	if p.Getenv("CLANG_NO_DEFAULT_CONFIG") != "" || args.Has(opt.NoDefaultConfig) {
		return nil
	}
	find := func(stems ...string) []string {
		for _, stem := range stems {
			if path, ok := options.FindConfig(p.Machine, stem+".cfg", p.configDirs()); ok {
				return []string{path}
			}
		}
		return nil
	}
	triple := withWidth(toolchain.ParseTriple(p.targetTriple(args)).Normalize(), args).String()
	if p.name.Target != "" && !p.nameHasTarget() && args.Peek(opt.Target) == nil {
		triple = p.name.Target
	}
	mode := [...]string{toolchain.ModeGCC: "clang", toolchain.ModeGXX: "clang++", toolchain.ModeCPP: "clang-cpp"}[p.Mode]
	tool := cmp.Or(p.name.Tool, mode)
	if both := find(triple+"-"+mode, triple+"-"+tool); both != nil {
		return both
	}
	return append(find(mode, tool), find(triple)...)
}

func (p *planner) findConfig(name string) (string, bool) {
	if rawpath.Dir(name) != "" {
		return rawpath.Abs(p.Machine.WorkDir(), name), true
	}
	path, found := options.FindConfig(p.Machine, name, p.configDirs())
	if !found {
		p.Report(msg.ConfigNotFound, name)
		for _, dir := range p.configDirs() {
			if dir != "" {
				p.Report(msg.ConfigSearchedIn, dir)
			}
		}
	}
	return path, found
}

func (p *planner) readConfig(path string) bool {
	if info, err := p.Machine.Stat(path); err != nil {
		p.Report(msg.CannotOpenConfig, path, machine.Describe(err))
		return false
	} else if !info.IsRegular {
		p.Report(msg.CannotOpenConfig, path, "not a regular file")
		return false
	}
	words, err := options.ReadConfig(p.Machine, path, p.configDirs())
	if err != nil {
		p.Report(msg.CannotReadConfig, path, err.Error())
		return false
	}
	var headWords, tailWords []options.Word
	for _, word := range words {
		if rest, marked := strings.CutPrefix(word.Text, "$"); marked && rest != "" && p.Has(release.ConfigLinkOptions) {
			tailWords = append(tailWords, options.Word{Text: rest, Origin: word.Origin})
		} else {
			headWords = append(headWords, word)
		}
	}
	var parts [2][]*options.Arg
	for i, words := range [...][]options.Word{headWords, tailWords} {
		args, missing := p.table.Parse(words)
		if !p.check(args, missing) {
			return false
		}
		// A file serves many command lines, so what one of them leaves unused is no mistake.
		for _, a := range args.All() {
			parts[i] = append(parts[i], claimed(a))
		}
	}
	p.config.head, p.config.tail = append(p.config.head, parts[0]...), append(p.config.tail, parts[1]...)
	p.config.files = append(p.config.files, path)
	return true
}
