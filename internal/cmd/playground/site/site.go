// Package site builds the playground's files, and writes or serves them.
package site

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/atomicfile"
	"github.com/gdriver/gdriver/internal/plan/page"
)

//go:embed assets
var assets embed.FS

// program is the package that becomes planner.wasm.
const program = "github.com/gdriver/gdriver/internal/cmd/playground/wasm"

// Site has each file's bytes, by its name.
type Site map[string][]byte

// Build runs the go command, which must find this module from the working folder.
func Build(ctx context.Context) (Site, error) {
	dir, err := os.MkdirTemp("", "gdriver-playground-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // scratch files
	planner := filepath.Join(dir, "planner.wasm")
	if _, err := runGo(ctx, "build", "-trimpath", "-ldflags=-s -w", "-o", planner, program); err != nil {
		return nil, fmt.Errorf("cannot build the planner; run this in a clone of gdriver: %w", err)
	}
	root, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	s := Site{"view.js": []byte(page.Script()), "view.css": []byte(page.Style)}
	for _, path := range []string{planner, filepath.Join(root, "lib", "wasm", "wasm_exec.js")} {
		if s[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	entries, _ := assets.ReadDir("assets") // embedded files cannot fail
	for _, entry := range entries {
		s[entry.Name()], _ = assets.ReadFile("assets/" + entry.Name())
	}
	return s, nil
}

func runGo(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	var messages strings.Builder
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm"), &messages
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, strings.TrimSpace(messages.String()))
	}
	return strings.TrimSpace(string(out)), nil
}

// generator is in the index.html of every playground.
const generator = `<meta name="generator" content="gdriver playground">`

// Write replaces the files of an earlier playground, and no others.
func (s Site) Write(dir string) error {
	names := slices.Sorted(maps.Keys(s))
	if index, _ := os.ReadFile(filepath.Join(dir, "index.html")); !bytes.Contains(index, []byte(generator)) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return fmt.Errorf("%s is there already, and is no playground's", filepath.Join(dir, name))
			}
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := atomicfile.Write(filepath.Join(dir, name), bytes.NewReader(s[name]), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Handler serves the files as a static host would.
func (s Site) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
		if data, ok := s[name]; ok {
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
		} else {
			http.NotFound(w, r)
		}
	})
}
