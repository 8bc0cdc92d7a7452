package machine

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/gdriver/gdriver/internal/rawpath"
)

const snapshotHeader = "gdriver snapshot 1"

//go:embed sample.txtar
var sampleText []byte

// Sample returns the built-in machine: Debian 12 with clang 22, GCC 12, CUDA 12.9,
// ROCm and the OpenMP GPU runtimes.
func Sample() *Snapshot {
	s, err := ParseSnapshot("sample", sampleText)
	if err != nil {
		panic(err) // the file is compiled in, and a test parses it
	}
	return s
}

// ParseSnapshot reads the format that docs/machines.md describes. Errors start with
// name and a line number.
func ParseSnapshot(name string, data []byte) (*Snapshot, error) {
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), []byte("\r\n"), []byte("\n"))
	archive := txtar.Parse(data)
	switch header, _, _ := strings.Cut(string(archive.Comment), "\n"); {
	case strings.TrimSpace(header) == snapshotHeader:
	case strings.HasPrefix(header, "gdriver snapshot "):
		return nil, fmt.Errorf("%s:1: %q is a format that this gdriver does not know; it reads %q", name, header, snapshotHeader)
	default:
		return nil, fmt.Errorf("%s:1: not a snapshot: the first line must be %q", name, snapshotHeader)
	}
	s := &Snapshot{env: map[string]string{}, outputs: map[string][]byte{}, root: newFolder()}
	line := 1 + bytes.Count(archive.Comment, []byte("\n"))
	for _, section := range archive.Files {
		if offset, err := s.readSection(section); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line+offset, err)
		}
		line += 1 + bytes.Count(section.Data, []byte("\n"))
	}
	s.workDir = cmp.Or(s.env["PWD"], "/")
	s.clang.FoundAt = cmp.Or(s.clang.FoundAt, s.clang.Path)
	_, err := s.create(s.workDir + "/")
	if err := cmp.Or(s.clang.check(), err); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// readSection returns with an error the number of its line within the section.
func (s *Snapshot) readSection(section txtar.File) (int, error) {
	var readLine func(string) error
	switch command, isHelper := strings.CutPrefix(section.Name, "run "); {
	case isHelper:
		s.outputs[command] = section.Data
		return 0, nil
	case rawpath.IsAbs(section.Name):
		n, err := s.create(section.Name)
		if err == nil {
			n.content = section.Data
		}
		return 0, err
	case section.Name == "clang":
		readLine = s.clang.set
	case section.Name == "environment":
		readLine = s.readVariable
	case section.Name == "files":
		readLine = s.readEntry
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

func (s *Snapshot) readVariable(line string) error {
	name, value, ok := strings.Cut(line, "=")
	if !ok {
		return fmt.Errorf("%q is not of the form NAME=VALUE", line)
	}
	s.env[name] = value
	return nil
}

// readEntry takes a line as "ls -F" would show it.
func (s *Snapshot) readEntry(line string) error {
	path, target, _ := strings.Cut(line, " -> ")
	path, executable := strings.CutSuffix(path, "*")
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

func newFolder() *node { return &node{children: map[string]*node{}} }

// create makes a file, or with a final slash a folder, and the folders above it.
func (s *Snapshot) create(path string) (*node, error) {
	if !rawpath.IsAbs(path) {
		return nil, fmt.Errorf("%q is not an absolute path", path)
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
