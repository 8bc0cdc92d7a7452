package cachereport

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/internal/base/prose"
	"github.com/gdriver/gdriver/internal/build"
	"github.com/gdriver/gdriver/internal/build/cache"
)

// Forecast is what the cache would do for some command lines.
type Forecast struct {
	Version int       `json:"version"`
	Jobs    []stepRow `json:"jobs"`
}

type stepRow struct {
	// Command says which entry of a database the job is of.
	Command      string        `json:"command"`
	ID           string        `json:"id"`
	Tool         string        `json:"tool"`
	Side         string        `json:"side"`
	Architecture string        `json:"architecture"`
	Source       string        `json:"source"`
	Outcome      cache.Outcome `json:"outcome"`
	Reasons      []string      `json:"reasons"`
}

// NewForecast returns one of no job.
func NewForecast() *Forecast { return &Forecast{Version: version, Jobs: []stepRow{}} }

// Add appends the jobs of one command line.
func (f *Forecast) Add(command string, steps []build.Foreseen) { f.add(command, "", steps) }

func (f *Forecast) add(command, prefix string, steps []build.Foreseen) {
	for i, step := range steps {
		job := step.Job
		row := stepRow{
			Command: command, ID: prefix + strconv.Itoa(i+1), Tool: job.Tool.String(), Side: job.Side.String(),
			Architecture: job.Arch, Outcome: step.Outcome, Reasons: append([]string{}, step.Reasons...),
		}
		if job.ReadsHeaders {
			row.Source = job.Inputs[len(job.Inputs)-1].Name
		}
		f.Jobs = append(f.Jobs, row)
		f.add(command, row.ID+".", step.Inner)
	}
}

// JSON is described in docs/formats.md.
func (f *Forecast) JSON() []byte { return indented(f) }

// mostReasons bounds those shown of one job, as a new toolkit changes hundreds of files.
const mostReasons = 8

// Text has a line for each job, and one for each reason.
func (f *Forecast) Text() (out []byte) {
	hits := 0
	for i, row := range f.Jobs {
		if row.Command != "" && (i == 0 || f.Jobs[i-1].Command != row.Command) {
			out = prose.Wrap(out, "== ", row.Command)
		}
		target := row.Architecture
		if target == "" && row.Source != "" {
			target = row.Side
		}
		label := strings.Join(strings.Fields(row.Tool+" "+target), " ")
		if row.Source != "" {
			label += " " + row.Source
		}
		out = prose.Wrap(out, fmt.Sprintf("%-4s", row.ID), label+": "+string(row.Outcome))
		for n, reason := range row.Reasons {
			if n == mostReasons {
				out = prose.Wrap(out, "      ", fmt.Sprintf("and %d more, which --json lists", len(row.Reasons)-n))
				break
			}
			out = prose.Wrap(out, "      ", reason)
		}
		if row.Outcome == cache.Hit {
			hits++
		}
	}
	return fmt.Appendf(out, "%d of %s would not have to run.\n", hits, prose.Count(len(f.Jobs), "job"))
}
