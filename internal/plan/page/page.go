// Package page owns the renderer that draws a pipeline in a browser, and the data that it draws.
// The page of "gdriver explain" and the playground share both.
package page

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

// The page is put together by hand: html/template would add to every start of the driver.
var (
	//go:embed assets/page.html
	frame string
	//go:embed assets/page.js
	start string
	//go:embed assets/dom.js
	dom string
	//go:embed assets/graph.js
	graph string
	//go:embed assets/panel.js
	panel string
	//go:embed assets/build.js
	build string
	//go:embed assets/view.js
	view string
	// Style is the renderer's style sheet.
	//
	//go:embed assets/view.css
	Style string
)

// Script is the renderer. It defines the class View, whose show takes a Drawing.
func Script() string { return strings.Join([]string{dom, graph, panel, build, view}, "\n") }

// HTML writes one file that needs no other, and no network.
func HTML(p *pipeline.Pipeline) []byte {
	// The encoder escapes "<", so no text can end the script element.
	data, _ := json.Marshal(Draw(p))
	title := "A log of clang's"
	if p.Translation != nil {
		title = prose.CommandLine(p.Translation.Original)
	} else if p.Argv != nil {
		title = prose.CommandLine(p.Argv)
	}
	title = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(prose.Printable(title))
	return []byte(strings.NewReplacer("{{style}}", Style, "{{script}}", Script()+"\n"+start, "{{data}}", string(data), "{{title}}", title).Replace(frame))
}
