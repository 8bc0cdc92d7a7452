package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/internal/dev/reftools"
)

const module = "github.com/gdriver/gdriver/"

// layers are in order: a package imports its own layer and those before it. A layer has
// one or more sides, which never import each other. A side lists folders, each with all
// that is below it; "x/*" makes a side of each folder in x.
var layers = [][]string{
	{"internal/base diag"},
	{"internal/llvm internal/format"},
	{"machine options actions jobs internal/declare"},
	{"toolchain driver", "internal/tool linkwrapper"},
	{"internal/plan internal/cmdline"},
	{"internal/build run harness"},
	{"internal/cmd/*", "internal/network"},
	{"cmd examples"},
	{"internal/dev"},
}

// forDevelopers are other modules' packages that must stay out of the product.
var forDevelopers = []string{"golang.org/x/exp", "golang.org/x/tools/go", "github.com/google/go-cmp", "pgregory.net/rapid"}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

// place returns a package's layer, or -1, and its side.
func place(pkg string) (int, string) {
	for layer, sides := range layers {
		for _, side := range sides {
			if parent, each := strings.CutSuffix(side, "*"); each && strings.HasPrefix(pkg, parent) {
				name, _, _ := strings.Cut(strings.TrimPrefix(pkg, parent), "/")
				return layer, parent + name
			}
			if slices.ContainsFunc(strings.Fields(side), func(folder string) bool { return within(pkg, folder) }) {
				return layer, side
			}
		}
	}
	return -1, ""
}

// objection says why a package may not have an import, or is "".
func objection(pkg, imported string) string {
	own, isOwn := strings.CutPrefix(imported, module)
	layer, side := place(pkg)
	switch itsLayer, itsSide := place(own); {
	case !within(pkg, "internal/dev") && slices.ContainsFunc(forDevelopers, func(folder string) bool { return within(imported, folder) }):
		return "it is no part of the product"
	case isOwn && itsLayer > layer:
		return "it is in a higher layer"
	case isOwn && itsLayer == layer && itsSide != side:
		return "it is on another side of the same layer"
	}
	return ""
}

// TestImports reads every file but tests, whatever system it is built for.
func TestImports(t *testing.T) {
	files, imports := os.DirFS("../../.."), 0
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		if layer, _ := place(path.Dir(name)); layer < 0 {
			t.Errorf("%s has no layer", name)
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imports++
			imported, _ := strconv.Unquote(spec.Path.Value)
			if why := objection(path.Dir(name), imported); why != "" {
				t.Errorf("%s must not import %s: %s", name, imported, why)
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Errorf("after %d imports: %v", imports, err)
	}
}

// Their packages would slow every start of gdriver.
func TestOnlyTheSecondProgramHasNetworkCode(t *testing.T) {
	for _, pkg := range strings.Fields(reftools.Run(t, ".", "go", "list", "-deps", module+"cmd/gdriver")) {
		if pkg == "net" || within(pkg, "google.golang.org") || within(pkg, module+"internal/network") {
			t.Errorf("gdriver imports %s", pkg)
		}
	}
}

func TestTheRuleObjects(t *testing.T) {
	for _, c := range [][2]string{
		{"jobs", module + "driver"},
		{"toolchain/cuda", module + "internal/tool/bundler"},
		{"linkwrapper", module + "driver"},
		{"internal/cmd/doctor", module + "internal/cmd/explain"},
		{"cmd/gdriver", module + "internal/dev/reftools"},
		{"cmd/gdriver", "golang.org/x/exp/apidiff"},
	} {
		if objection(c[0], c[1]) == "" {
			t.Errorf("%s may import %s", c[0], c[1])
		}
	}
}
