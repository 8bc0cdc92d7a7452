package test

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/plan/survey"
	"github.com/gdriver/gdriver/machine"
)

// relative returns a path as seen from the working folder.
func (d *draft) relative(path string) string {
	work := d.Machine.WorkDir()
	rel, _ := filepath.Rel(work, rawpath.Abs(work, path))
	return filepath.ToSlash(rel)
}

// isLocal reports whether a path belongs in the script's work folder.
func (d *draft) isLocal(path string) bool {
	return filepath.IsLocal(d.relative(path)) && (d.Machine.WorkDir() != "/" || !rawpath.IsAbs(path))
}

func (d *draft) absolute(path string) string {
	return filepath.ToSlash(filepath.Clean(rawpath.Abs(d.Machine.WorkDir(), path)))
}

// copyLocal takes what the snapshot holds below the working folder into the script.
func (d *draft) copyLocal(work, dir string) {
	names, _ := d.local.ReadDir(rawpath.Join(work, dir))
	if len(names) == 0 && dir != "" {
		d.stubs = append(d.stubs, quote(dir+"/"))
	}
	// A working folder such as / holds the whole toolchain, which is the machine's.
	if strings.HasPrefix(d.local.Clang().Path, strings.TrimSuffix(rawpath.Join(work, dir), "/")+"/") {
		names = slices.DeleteFunc(names, func(name string) bool { return machine.IsDir(d.local, rawpath.Join(work, dir, name)) })
	}
	for _, name := range names {
		path := rawpath.Join(dir, name)
		real, _ := d.local.RealPath(rawpath.Join(work, path))
		parent, _ := d.local.RealPath(rawpath.Join(work, dir))
		content, _ := d.local.ReadFile(real)
		switch info, err := d.local.Stat(real); {
		case err != nil, info.IsDir && strings.HasPrefix(parent+"/", real+"/"): // a link that leads nowhere, or in a circle
		case info.IsDir:
			d.copyLocal(work, path)
		case info.IsExecutable:
			d.addProgram(path)
		case len(content) == 0 || strings.Contains(path, "$") || strings.Contains("\n"+string(content), "\n-- "):
			d.stubs = append(d.stubs, quote(path))
		default:
			d.files = append(d.files, txtar.File{Name: path, Data: content})
		}
	}
}

// addProgram makes a stand-in that prints what a GPU detector printed.
func (d *draft) addProgram(path string) {
	for _, name := range [...]string{path, "./" + path, d.absolute(path)} {
		if commands := survey.Replay(d.local, name); commands != "" {
			d.files = append(d.files, txtar.File{Name: path, Data: []byte("#!/bin/sh\n" + commands + "exit 1\n")})
			d.programs = append(d.programs, quote(path))
			return
		}
	}
	d.stubs = append(d.stubs, quote(path+"*"))
}

// addInput makes an empty stand-in, as clang wants its inputs to exist.
func (d *draft) addInput(path string) {
	if path == "-" || path == "" || path[0] == '@' || strings.HasPrefix(path, "/dev/") || machine.Exists(d.local, path) {
		return
	}
	list, entry := &d.edits, quote("+"+d.absolute(path))
	if d.isLocal(path) {
		list, entry = &d.stubs, quote(d.relative(path))
	}
	if !slices.Contains(*list, entry) {
		*list = append(*list, entry)
	}
}

// move quotes a word. A path in it that leads out of the script is led back: to the work
// folder, or to the stub machine if planning looked at it.
func (d *draft) move(word string) string {
	start := 0
	if strings.HasPrefix(word, "-") || strings.HasPrefix(word, "@") {
		if start = strings.IndexAny(word, "./"); start < 0 || strings.HasPrefix(word, "-D") {
			return quote(word)
		}
	}
	flag, path := word[:start], word[start:]
	if _, value, _ := strings.Cut(flag, "="); value != "" || !rawpath.IsAbs(path) && !strings.HasPrefix(path, "../") {
		return quote(word)
	}
	if flag != "" {
		flag = quote(flag)
	}
	switch whole := d.absolute(path); {
	case d.isLocal(path):
		return flag + "$WORK" + strings.TrimSuffix(quote("/"+d.relative(path)), "/.")
	case !strings.HasPrefix(path, "/dev/") && d.Snapshot != nil && (machine.Exists(d.Snapshot, whole) || slices.Contains(d.edits, quote("+"+whole))):
		return flag + "$ROOT" + quote(whole)
	case d.Snapshot != d.local:
		return flag + quote(whole)
	}
	return quote(word)
}
