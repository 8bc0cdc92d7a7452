package diag

import (
	"slices"
	"strings"
)

// Log collects diagnostics in order and applies the user's -W options to them.
// The zero value is ready to use.
type Log struct {
	List []Diagnostic

	warningOptions []string
	silent         bool
	lastDropped    bool
	errors         int
	fatal          bool
	refusals       map[string]bool
	// latest spares a warning that each of many inputs gets a pass over the -W options.
	latest *verdict
}

// verdict is what the -W options make of a message.
type verdict struct {
	message  Message
	severity Severity
	option   string
}

// SetWarningOptions takes the text after "-W" of each such option, in order,
// and whether -w was given.
func (l *Log) SetWarningOptions(values []string, silent bool) {
	l.warningOptions, l.silent, l.latest = values, silent, nil
}

// Report adds a diagnostic, unless the -W options turn it off.
func (l *Log) Report(m Message, args ...string) { l.Add(m.With(args...)) }

// NotModelled adds the refusal of something that gdriver does not model, once.
func (l *Log) NotModelled(what string) {
	if l.refusals[what] {
		return
	}
	if l.refusals == nil {
		l.refusals = map[string]bool{}
	}
	l.refusals[what], l.List = true, append(l.List, NotModelled(what))
	l.errors++
}

// Refused reports whether NotModelled was called.
func (l *Log) Refused() bool { return l.refusals != nil }

// Add is Report for a diagnostic that is already filled in.
func (l *Log) Add(d Diagnostic) {
	if d.Severity != Note {
		d.Severity, d.Option = l.classify(d.Message)
		// Nothing follows a fatal error but its own notes.
		l.lastDropped = d.Severity == Ignored || l.fatal
	}
	if l.lastDropped {
		return
	}
	if d.Severity >= Error {
		l.errors++
	}
	l.fatal = l.fatal || d.Severity == Fatal
	l.List = append(l.List, d)
}

// Errors counts the errors so far.
func (l *Log) Errors() int { return l.errors }

// Level returns the severity that the message would get.
func (l *Log) Level(m Message) Severity {
	severity, _ := l.classify(m)
	return severity
}

// mapping is what the -W options have made of one message.
type mapping struct {
	severity                 Severity
	byUser, noError, noFatal bool
	all, allErrors, allFatal bool
}

func (l *Log) classify(m Message) (Severity, string) {
	if l.latest == nil || l.latest.message != m {
		severity, option := l.judge(m)
		l.latest = &verdict{m, severity, option}
	}
	return l.latest.severity, l.latest.option
}

func (l *Log) judge(m Message) (Severity, string) {
	state := mapping{severity: m.Severity, noError: m.NoWerror}
	groups := strings.Fields(m.Groups)
	isWarning := m.Severity <= Warning || len(groups) > 0
	for _, value := range l.warningOptions {
		state.apply(value, groups, isWarning)
	}
	severity := state.severity
	if severity == Ignored && state.all && !state.byUser {
		severity = Warning
	}
	if severity == Ignored || l.silent && m.Severity < Error && severity >= Warning {
		return Ignored, ""
	}
	if severity == Warning && state.allErrors && !state.noError {
		severity = Error
	}
	if severity == Error && state.allFatal && !state.noFatal {
		severity = Fatal
	}
	var shown []string
	if severity == Error && m.Severity < Error {
		shown = append(shown, "-Werror")
	}
	if len(groups) > 0 {
		shown = append(shown, "-W"+groups[0])
	}
	return severity, strings.Join(shown, ",")
}

func (s *mapping) apply(value string, groups []string, isWarning bool) {
	value, off := strings.CutPrefix(value, "no-")
	name, group, _ := strings.Cut(value, "=")
	switch {
	case value == "everything":
		s.all = !off
		if off && isWarning {
			s.severity, s.byUser = Ignored, true
		}
	case value == "error":
		s.allErrors = !off
	case value == "fatal-errors":
		s.allFatal = !off
	case name == "error" && slices.Contains(groups, group):
		s.raise(Error, off)
		s.noError = off
	case name == "fatal-errors" && slices.Contains(groups, group):
		s.raise(Fatal, off)
		s.noFatal = off
	case slices.Contains(groups, value):
		s.byUser = true
		if off {
			s.severity = Ignored
		} else {
			s.severity = max(s.severity, Warning)
		}
	}
}

// raise sets the severity to level, or with undo takes it back below level.
func (s *mapping) raise(level Severity, undo bool) {
	if undo {
		s.severity = min(s.severity, level-1)
	} else {
		s.severity, s.byUser = level, true
	}
}
