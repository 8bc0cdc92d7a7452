package playground

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/cmdline/nvcc"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/meaning"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/progname"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// mostCompletions is what a list shows without scrolling.
const mostCompletions = 8

// Completion is a word that could take the place of a command's last.
type Completion struct {
	Text  string `json:"text"`
	Means string `json:"means"`
}

// archFlags take the names of GPUs.
var archFlags = []string{"--offload-arch", "--no-offload-arch", "--cuda-gpu-arch", "--cuda-include-ptx", "--amdgpu-target", "-arch"}

// Complete takes a command up to the caret. Options that have a meaning come first, then the shorter.
func Complete(side Side) []Completion {
	words := strings.Fields(side.Command)
	if len(words) < 2 || !strings.HasSuffix(side.Command, words[len(words)-1]) || !strings.HasPrefix(words[len(words)-1], "-") {
		return []Completion{}
	}
	word, r := words[len(words)-1], release.OrDefault(side.Release)
	isNVCC := slices.ContainsFunc(words, func(w string) bool { return progname.Translated(w) == progname.NVCC })
	list := []Completion{}
	if flag, _, hasValue := strings.Cut(word, "="); hasValue && slices.Contains(archFlags, flag) {
		for _, name := range gpu.Of(r).Names() {
			list = append(list, Completion{Text: word[:strings.LastIndexAny(word, "=,")+1] + name})
		}
	} else if isNVCC {
		for _, spelling := range nvcc.Spellings() {
			list = append(list, Completion{Text: spelling})
		}
	} else {
		list = clangOptions(word, options.TableOf(int(r.Number())))
	}
	list = slices.DeleteFunc(list, func(c Completion) bool { return !strings.HasPrefix(c.Text, word) })
	slices.SortFunc(list, func(a, b Completion) int {
		return cmp.Or(min(len(b.Means), 1)-min(len(a.Means), 1), len(a.Text)-len(b.Text), strings.Compare(a.Text, b.Text))
	})
	if list = slices.Compact(list); len(list) == 1 && list[0].Text == word {
		return list[:0]
	}
	return list[:min(len(list), mostCompletions)]
}

func clangOptions(prefix string, table options.Table) []Completion {
	list := []Completion{}
	for id := range opt.Count {
		spelling := options.Spelling(id)
		if !strings.HasPrefix(spelling, prefix) {
			continue
		}
		if a, _ := equivalent.FirstArg(table, slices.Values([]string{spelling, "x", "x"})); a != nil && a.Written().ID == id && !a.Has(options.Unsupported) {
			_, means := meaning.First(meaning.Driver, []string{spelling})
			list = append(list, Completion{spelling, means})
		}
	}
	return list
}
