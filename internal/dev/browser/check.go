package browser

import (
	"path/filepath"
	"strings"
)

// faults are expressions that list what is wrong with any page.
var faults = [...]struct{ name, list string }{
	{"the page scrolls sideways", `document.documentElement.scrollWidth > innerWidth || ""`},
	{"text is cut off", `all(".step b, .step span").filter(e => e.scrollWidth > e.clientWidth).map(text)`},
	{"text has less contrast than WCAG asks for", `(() => {
		const light = colour => colour.match(/[\d.]+/g).slice(0, 3).map(v => v / 255)
			.reduce((sum, v, i) => sum + [.2126, .7152, .0722][i] * (v < .04 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4), .05);
		const behind = e => (c => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
		return all("h1, h2, p, button, dt, dd, .hint").filter(e => {
			const ratio = light(getComputedStyle(e).color) / light(behind(e));
			return Math.max(ratio, 1 / ratio) < 4.5;
		}).map(text);
	})()`},
	{"arrows run behind boxes", `all(".lanes").flatMap(lanes => {
		const origin = lanes.getBoundingClientRect(), boxes = [...lanes.querySelectorAll(".step")].map(box => [box, box.getBoundingClientRect()]);
		return [...lanes.querySelectorAll("path")].flatMap(path => {
			const points = Array.from({ length: path.getTotalLength() / 8 }, (_, i) => path.getPointAtLength(8 * i));
			return boxes.filter(([, r]) => points.some(({ x, y }) =>
				x + origin.left > r.left + 1 && x + origin.left < r.right - 1 && y + origin.top > r.top && y + origin.top < r.bottom)).map(([box]) => text(box));
		});
	})`},
}

// Finish checks the page as it stands, and that it has reported nothing and loaded nothing from elsewhere.
func (b *Browser) Finish(name string) {
	b.t.Helper()
	b.Text(`await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))`)
	if *screenshots != "" {
		b.Screenshot(filepath.Join(*screenshots, name+".png"))
	}
	for _, fault := range faults {
		if found := b.Text(fault.list); found != "" {
			b.t.Errorf("%s: %s: %s", name, fault.name, found)
		}
	}
	for _, address := range b.requests[1:] {
		if folder := b.requests[0][:strings.LastIndexByte(b.requests[0], '/')+1]; !strings.HasPrefix(address, folder) || strings.HasPrefix(address, "file:") {
			b.problems = append(b.problems, "a request for "+address)
		}
	}
	for _, problem := range b.problems {
		b.t.Errorf("%s: %.1000s", name, problem)
	}
}
