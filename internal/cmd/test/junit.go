package test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/gdriver/gdriver/harness"
)

// JUnit returns the reports as XML, with a suite for each. It is written by hand because
// encoding/xml fills tables at every start of gdriver.
func JUnit(reports []*Report) []byte {
	out := fmt.Appendf(nil, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n", totals(reports...))
	for _, r := range reports {
		out = r.appendSuite(out)
	}
	return append(out, "</testsuites>\n"...)
}

// totals counts a script that is not modelled as an error.
func totals(reports ...*Report) string {
	var tests, failures, errors, skipped int
	var took time.Duration
	for _, r := range reports {
		tests, took, failures = tests+len(r.Scripts), took+r.Duration, failures+r.counts[harness.Failed]
		errors, skipped = errors+r.counts[harness.NotModelled], skipped+r.counts[harness.Skipped]
	}
	return fmt.Sprintf(`tests="%d" failures="%d" errors="%d" skipped="%d" time="%.3f"`, tests, failures, errors, skipped, took.Seconds())
}

func (r *Report) appendSuite(out []byte) []byte {
	out = fmt.Appendf(out, "  <testsuite name=\"%s\" %s>\n", escape(cmp.Or(r.Compiler, "gdriver")), totals(r))
	for i, script := range r.Scripts {
		result := r.Results[i]
		out = fmt.Appendf(out, `    <testcase name="%s" classname="%s" file="%s" time="%.3f">`,
			escape(harness.Name(script)), escape(filepath.Dir(script)), escape(script), result.Duration.Seconds())
		switch first, _, _ := strings.Cut(result.Message, "\n"); result.Outcome {
		case harness.Failed:
			out = fmt.Appendf(out, `<failure message="%s">%s</failure>`, escape(first), escape(result.Message))
		case harness.NotModelled:
			out = fmt.Appendf(out, `<error type="not modelled" message="%s">%s</error>`, escape(first), escape(result.Message))
		case harness.Skipped:
			out = fmt.Appendf(out, `<skipped message="%s"/>`, escape(first))
		case harness.Passed, harness.Updated:
		}
		out = append(out, "</testcase>\n"...)
	}
	return append(out, "  </testsuite>\n"...)
}

// escape also replaces the characters that XML cannot hold at all.
func escape(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case strings.ContainsRune(`&<>"`, r):
			fmt.Fprintf(&out, "&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t', r == 0xfffe, r == 0xffff:
			out.WriteRune('\ufffd')
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
