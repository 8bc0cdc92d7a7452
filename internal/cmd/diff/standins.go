package diff

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/build/stub"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/joblog"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

func touch(name string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o666))
}

// standIn gives the inputs that are missing empty files, as clang plans nothing without them. A
// command of the user's moves for that to a scratch folder, which has links to all that its own
// has. snapshot, if set, may have further files of that folder.
func (p *Planner) standIn(commands []Command, snapshot *machine.Snapshot) error {
	scratch, err := p.folder()
	scratch, mirrors := path.Dir(scratch), map[string]string{}
	for i := 0; i < len(commands) && err == nil; i++ {
		c := &commands[i]
		own, isScratch := c.Dir, strings.HasPrefix(c.Dir, scratch+"/")
		missing := missingInputs(*c)
		if !isScratch && (len(missing) > 0 || snapshot != nil) {
			if mirrors[own] == "" {
				mirrors[own], err = p.mirror(own, snapshot)
			}
			c.Dir = mirrors[own]
			c.aliases = append(c.aliases[:len(c.aliases):len(c.aliases)], joblog.Place{Path: c.Dir, Name: own})
		}
		for _, name := range missing {
			if name = path.Clean(rawpath.Abs(c.Dir, name)); strings.HasPrefix(name, scratch+"/") && err == nil {
				makeWithin(scratch, name)
			}
		}
	}
	return err
}

func missingInputs(c Command) (names []string) {
	args, _ := options.Parse(options.Words(c.Argv[1:]))
	for _, a := range args.All() {
		if name := a.Value(); a.Is(opt.INPUT) && name != "-" && name != "" && name[0] != '@' && !machine.Exists(machine.Live{Dir: c.Dir}, name) {
			names = append(names, name)
		}
	}
	return names
}

// mirror lies as deep as the original, with links on each level, so that ".." leads to the same files.
func (p *Planner) mirror(dir string, snapshot *machine.Snapshot) (string, error) {
	top, err := p.folder()
	if err != nil {
		return "", err
	}
	if snapshot != nil && snapshot.WorkDir() != "/" && machine.IsDir(snapshot, snapshot.WorkDir()) {
		err = stub.Extract(snapshot, snapshot.WorkDir(), top+dir)
	}
	err = errors.Join(err, os.MkdirAll(top+dir, 0o777))
	for level := dir; err == nil; level = path.Dir(level) {
		if linkEntries(level, top+level); level == "/" {
			break
		}
	}
	return path.Clean(top + dir), err
}

// linkEntries passes over the names that are taken.
func linkEntries(from, to string) {
	names, _ := machine.Live{}.ReadDir(from)
	for _, name := range names {
		_ = os.Symlink(path.Join(from, name), path.Join(to, name))
	}
}

// makeWithin writes through no link: a folder on the way that is one becomes a folder of links.
// If it fails, both sides will say that the input is missing.
func makeWithin(scratch, name string) {
	dir := scratch
	for part := range strings.SplitSeq(path.Dir(name)[len(scratch):], "/") {
		dir = path.Join(dir, part)
		target, notLink := os.Readlink(dir)
		if notLink == nil && os.Remove(dir) != nil {
			return
		}
		if _ = os.Mkdir(dir, 0o777); notLink == nil {
			linkEntries(target, dir)
		}
	}
	if file, err := os.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666); err == nil {
		_ = file.Close()
	}
}
