package machine

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/textfile"
)

// Version 2 is version 1 with the section "end", by which a cut is noticed.
const (
	snapshotHeader = "gdriver snapshot 2"
	unmarkedHeader = "gdriver snapshot 1"
	endSection     = "end"
)

// ParseSnapshot reads the format that docs/formats.md describes. Errors start with
// name and a line number.
func ParseSnapshot(name string, data []byte) (*Snapshot, error) {
	archive := textfile.Archive(data)
	header, description, _ := strings.Cut(string(archive.Comment), "\n")
	switch {
	case strings.TrimSpace(header) == unmarkedHeader:
	case strings.TrimSpace(header) == snapshotHeader:
		if !slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == endSection }) {
			lines := bytes.Count(txtar.Format(archive), []byte("\n"))
			return nil, fmt.Errorf("%s:%d: the snapshot was cut short: it lacks the line \"-- end --\"", name, lines)
		}
	case strings.HasPrefix(header, "gdriver snapshot "):
		return nil, fmt.Errorf("%s:1: %q is a format that this gdriver does not know; it reads versions 1 and 2", name, header)
	default:
		return nil, fmt.Errorf("%s:1: not a snapshot: the first line must be %q", name, snapshotHeader)
	}
	s := newSnapshot()
	s.description = description
	line, clangLine := 1+bytes.Count(archive.Comment, []byte("\n")), 1
	for _, section := range archive.Files {
		if offset, err := s.readSection(section); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line+offset, err)
		}
		if section.Name == "clang" {
			clangLine = line
		}
		line += 1 + bytes.Count(section.Data, []byte("\n"))
	}
	s.workDir = cmp.Or(s.env["PWD"], "/")
	s.clang.FoundAt = cmp.Or(s.clang.FoundAt, s.clang.Path)
	if err := s.clang.check(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", name, clangLine, err)
	}
	if n, _, err := s.resolve(s.workDir); err != nil || n.children == nil || !rawpath.IsAbs(s.workDir) {
		if _, err := s.create(s.workDir + "/"); err != nil {
			return nil, fmt.Errorf("%s:1: PWD: %w", name, err)
		}
	}
	return s, nil
}

func newSnapshot() *Snapshot {
	return &Snapshot{env: map[string]string{}, outputs: map[string][]byte{}, root: newFolder()}
}

// readSection returns with an error the number of its line within the section.
func (s *Snapshot) readSection(section txtar.File) (int, error) {
	var readLine func(string) error
	switch command, isHelper := strings.CutPrefix(section.Name, "run "); {
	case isHelper:
		s.outputs[command] = section.Data
		return 0, nil
	case rawpath.IsAbs(section.Name):
		return 0, s.setContent(section.Name, section.Data, 0)
	case section.Name == "clang":
		readLine = s.clang.set
	case section.Name == "environment":
		readLine = s.readVariable
	case section.Name == "cpuid":
		readLine = s.readLeaf
	case section.Name == "files":
		readLine = s.readEntry
	case section.Name == "bytes":
		readLine = s.readBytes
	case section.Name == "listed":
		s.cover()
		readLine = s.readListed
	case section.Name == "absent":
		readLine = s.readAbsent
	case section.Name == endSection:
		readLine = func(string) error { return errors.New(`only another section may follow "-- end --"`) }
	default:
		return 0, fmt.Errorf("unknown section %q", section.Name)
	}
	for i, line := range strings.Split(string(section.Data), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			if err := readLine(line); err != nil {
				return i + 1, err
			}
		}
	}
	return 0, nil
}

func (s *Snapshot) cover() {
	if s.coverage == nil {
		s.coverage = &coverage{missing: map[string]bool{}}
	}
}

func (s *Snapshot) setContent(path string, content []byte, size int64) error {
	n, err := s.create(path)
	if err != nil {
		return err
	} else if n.children != nil {
		return fmt.Errorf("%s is a folder", path)
	}
	n.link, n.content, n.size = "", append([]byte{}, content...), size
	return nil
}

// cutQuoted splits off a string in Go's quotes, or else the text before a separator.
func cutQuoted(line, separator string) (text, rest string, err error) {
	if !strings.HasPrefix(line, `"`) {
		end := strings.Index(line, separator)
		if end < 0 {
			end = len(line)
		}
		return line[:end], line[end:], nil
	}
	quoted, err := strconv.QuotedPrefix(line)
	if err != nil {
		return "", "", errors.New("a quoted text is not closed, or has an unknown escape")
	}
	text, err = strconv.Unquote(quoted)
	return text, line[len(quoted):], err
}

// unquote reads a text that takes up the rest of its line.
func unquote(line string) (string, error) {
	text, rest, err := cutQuoted(line, "\n")
	if rest != "" {
		return "", fmt.Errorf("%q follows the closing quote", rest)
	}
	return text, err
}

func (s *Snapshot) readVariable(line string) (err error) {
	name, value, ok := strings.Cut(line, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form NAME=VALUE", line)
	}
	s.env[name], err = unquote(value)
	return err
}

const leafFormat, xcr0Format = "%x.%x = %08x %08x %08x %08x", "xcr0 = %x"

func (s *Snapshot) readLeaf(line string) error {
	if s.cpuid == nil {
		s.cpuid = &CPUID{Leaves: map[Leaf][4]uint32{}}
	}
	var leaf Leaf
	var r [4]uint32
	if _, err := fmt.Sscanf(line, leafFormat, &leaf.Number, &leaf.Sub, &r[0], &r[1], &r[2], &r[3]); err == nil {
		s.cpuid.Leaves[leaf] = r
	} else if _, err := fmt.Sscanf(line, xcr0Format, &s.cpuid.XCR0); err != nil {
		return fmt.Errorf("%q is neither LEAF.SUBLEAF = EAX EBX ECX EDX nor xcr0 = BITS", line)
	}
	return nil
}

// readEntry takes a line as "ls -F" would show it.
func (s *Snapshot) readEntry(line string) error {
	line, executable := strings.CutSuffix(line, "*")
	path, rest, err := cutQuoted(line, " -> ")
	if err != nil {
		return err
	}
	target, err := unquote(strings.TrimPrefix(rest, " -> "))
	if err != nil {
		return err
	}
	n, err := s.create(path)
	if err != nil {
		return err
	}
	if n.children != nil && (target != "" || executable) {
		return fmt.Errorf("%s is a folder", path)
	}
	n.link, n.executable = target, executable
	return nil
}

// readBytes takes content that a section of its own would not keep as it is.
func (s *Snapshot) readBytes(line string) error {
	var path, content string
	var size int64
	if _, err := fmt.Sscanf(line, "%q %d %q", &path, &size, &content); err != nil {
		return errors.New(`the line is not of the form "PATH" SIZE "CONTENT"`)
	}
	if command, isHelper := strings.CutPrefix(path, "run "); isHelper {
		s.outputs[command] = []byte(content)
		return nil
	}
	return s.setContent(path, []byte(content), size)
}

func (s *Snapshot) readListed(line string) error {
	path, err := unquote(line)
	if err != nil {
		return err
	}
	n, err := s.create(path + "/")
	if err == nil {
		n.listed = true
	}
	return err
}

// readAbsent takes a path, FOLDER/{NAME,NAME}, $VARIABLE or run COMMAND. It also removes
// what earlier sections gave, so that a snapshot can be edited by adding to its end.
func (s *Snapshot) readAbsent(line string) error {
	path, err := unquote(line)
	if err != nil {
		return err
	}
	if strings.HasPrefix(path, "$") && !strings.Contains(path, "/") || strings.HasPrefix(path, "run ") {
		if delete(s.env, path[1:]); s.coverage != nil {
			s.coverage.missing[path] = true
		}
		return nil
	}
	path = strings.TrimRight(path, "/")
	dir, names := path[:strings.LastIndexByte(path, '/')+1], []string{rawpath.Base(path)}
	if list, ok := strings.CutPrefix(names[0], "{"); ok && line[0] != '"' && strings.HasSuffix(list, "}") {
		names = strings.Split(strings.TrimSuffix(list, "}"), ",")
	}
	if slices.ContainsFunc(names, func(name string) bool { return name == "" || name == "/" }) {
		return fmt.Errorf("%q names nothing", line)
	}
	var folders []*node
	if dir == everyPathFolder+"/" {
		folders = s.pathFolders()
	} else if !rawpath.IsAbs(dir) {
		return fmt.Errorf("%q is not an absolute path", line)
	} else if n, _, err := s.resolve(dir); err == nil && n.children != nil {
		folders = []*node{n}
	}
	for _, n := range folders {
		for _, name := range names {
			delete(n.children, name)
			n.lacks(name)
		}
	}
	return nil
}

// everyPathFolder keeps a snapshot small however long PATH is.
const everyPathFolder = "$PATH"

func (s *Snapshot) pathFolders() (folders []*node) {
	for dir := range strings.SplitSeq(s.env["PATH"], ":") {
		if n, _, err := s.resolve(dir); rawpath.IsAbs(dir) && err == nil && n.children != nil && !slices.Contains(folders, n) {
			folders = append(folders, n)
		}
	}
	return folders
}

func (n *node) lacks(name string) {
	if n.absent == nil {
		n.absent = map[string]bool{}
	}
	n.absent[name] = true
}

const maxPath = 4096 // as Linux

func newFolder() *node { return &node{children: map[string]*node{}} }

// create makes a file, or with a final slash a folder, and the folders above it.
func (s *Snapshot) create(path string) (*node, error) {
	if !rawpath.IsAbs(path) {
		return nil, fmt.Errorf("%q is not an absolute path", path)
	}
	if len(path) > maxPath {
		return nil, fmt.Errorf("a path is longer than %d bytes", maxPath)
	}
	n := s.root
	for rest := strings.TrimLeft(path, "/"); rest != ""; {
		name, below, isFolder := strings.Cut(rest, "/")
		if name == "." || name == ".." {
			return nil, errors.New(path + ` must not hold "." or ".."`)
		}
		child := n.children[name]
		if child == nil {
			if child = (&node{}); isFolder {
				child = newFolder()
			}
			n.children[name] = child
		}
		if isFolder && child.children == nil {
			return nil, fmt.Errorf("%s: %s is a file or link, not a folder", path, name)
		}
		n, rest = child, strings.TrimLeft(below, "/")
	}
	return n, nil
}
