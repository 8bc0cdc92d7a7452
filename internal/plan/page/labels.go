package page

import (
	"strings"

	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

// longestLabel is about what fits on one line of a box.
const longestLabel = 18

// labelsOf names each source by the end of its path. No two have the same label.
func labelsOf(p *pipeline.Pipeline) map[string]string {
	labels := map[string]string{}
	for _, s := range p.Steps {
		if s.Source != "" {
			labels[s.Source] = s.Source
		}
	}
	return shortened(shortened(labels, lastParts), elided)
}

// shortened gives each name the first of its ever longer forms that no other name has.
func shortened(labels map[string]string, form func(name string, length int) string) map[string]string {
	result := map[string]string{}
	for length := 1; len(result) < len(labels); length *= 2 {
		counts := map[string]int{}
		for _, name := range labels {
			counts[form(name, length)]++
		}
		for source, name := range labels {
			if _, isDone := result[source]; !isDone && (counts[form(name, length)] == 1 || form(name, length) == name) {
				result[source] = form(name, length)
			}
		}
	}
	return result
}

func lastParts(name string, count int) string {
	parts := strings.Split(name, "/")
	return strings.Join(parts[max(0, len(parts)-count):], "/")
}

// elided leaves out the middle of a long name.
func elided(name string, length int) string {
	runes, half := []rune(name), longestLabel/2+2*(length-1)
	if len(runes) <= 2*half+1 {
		return name
	}
	return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
}
