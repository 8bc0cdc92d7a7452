// Package test is the body of "gdriver test". It runs scripts on all cores and reports on
// them, for people and as JUnit XML, and turns a command line into a script.
package test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gdriver/gdriver/harness"
	"github.com/gdriver/gdriver/internal/base/prose"
)

// Report is the outcome of a run. Results are in the order of Scripts.
type Report struct {
	// Compiler names the one that ran them.
	Compiler string
	Scripts  []string
	Results  []harness.Result
	Duration time.Duration
	counts   [harness.NotModelled + 1]int
}

// Runner says how scripts are run and shown.
type Runner struct {
	Suite *harness.Suite
	Slots int
	// Out gets each script that did not simply pass, in order. With Verbose it gets all.
	Out     io.Writer
	Verbose bool
	// Progress is told how far the run is, and "" before anything goes to Out.
	Progress func(text string)
	// Compiler, if set, is named in each line.
	Compiler string
}

// Run starts no more scripts once ctx is cancelled.
func (r *Runner) Run(ctx context.Context, scripts []string) *Report {
	start := time.Now()
	report := &Report{Compiler: r.Compiler, Scripts: scripts, Results: make([]harness.Result, len(scripts))}
	ended, hasEnded := make(chan int), make([]bool, len(scripts))
	for started, done, shown := 0, 0, 0; done < started || started < len(scripts) && ctx.Err() == nil; {
		if started < len(scripts) && started-done < r.Slots && ctx.Err() == nil {
			go func(i int) {
				report.Results[i] = r.Suite.Run(scripts[i])
				ended <- i
			}(started)
			started++
			continue
		}
		i := <-ended
		hasEnded[i] = true
		report.counts[report.Results[i].Outcome]++
		done++
		for ; shown < len(scripts) && hasEnded[shown] && ctx.Err() == nil; shown++ {
			r.show(scripts[shown], report.Results[shown])
		}
		r.Progress(fmt.Sprintf("%d of %d scripts, %d failed", done, len(scripts), report.counts[harness.Failed]))
	}
	r.Progress("")
	report.Duration = time.Since(start)
	return report
}

func (r *Runner) show(script string, result harness.Result) {
	if result.Outcome == harness.Passed && !r.Verbose {
		return
	}
	r.Progress("")
	outcome := outcomeNames[result.Outcome]
	if r.Compiler != "" {
		outcome += " [" + r.Compiler + "]"
	}
	switch result.Outcome {
	case harness.Failed, harness.NotModelled:
		fmt.Fprintln(r.Out, outcome, result.Message)
	case harness.Skipped:
		fmt.Fprintln(r.Out, outcome, strings.TrimSuffix(script+": "+result.Message, ": "))
	case harness.Passed, harness.Updated:
		fmt.Fprintln(r.Out, outcome, script)
	}
}

var outcomeNames = [...]string{
	harness.Passed: "ok", harness.Failed: "FAIL", harness.Skipped: "skip", harness.Updated: "updated", harness.NotModelled: "NOT MODELLED",
}

// Failed reports whether any script failed, or was not modelled.
func (r *Report) Failed() bool { return r.counts[harness.Failed]+r.counts[harness.NotModelled] > 0 }

// Table sets the scripts against the compilers that ran them, and sums up each.
func Table(reports []*Report) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "script")
	for _, r := range reports {
		fmt.Fprint(table, "\t", prose.Printable(r.Compiler))
	}
	for i, script := range reports[0].Scripts {
		fmt.Fprint(table, "\n", prose.Printable(script))
		for _, r := range reports {
			fmt.Fprint(table, "\t", outcomeNames[r.Results[i].Outcome])
		}
	}
	fmt.Fprint(table, "\n\n")
	for _, r := range reports {
		fmt.Fprint(table, prose.Printable(r.Compiler), ":\t", r.Summary())
	}
	_ = table.Flush()
	return text.String()
}

// Summary is the last line of a run.
func (r *Report) Summary() string {
	text := fmt.Sprintf("%d passed, %d failed", r.counts[harness.Passed]+r.counts[harness.Updated], r.counts[harness.Failed])
	if count := r.counts[harness.NotModelled]; count > 0 {
		text += fmt.Sprintf(", %d not modelled", count)
	}
	if count := r.counts[harness.Skipped]; count > 0 {
		text += fmt.Sprintf(", %d skipped", count)
	}
	if count := r.counts[harness.Updated]; count > 0 {
		text += fmt.Sprintf(", %d updated", count)
	}
	return fmt.Sprintf("%s in %.2fs\n", text, r.Duration.Seconds())
}
