package joblog

import (
	"fmt"
	"slices"
	"strings"
)

// Log is what a driver printed for one or more command lines.
type Log struct {
	Jobs []Job
	// Diagnostics are the driver's own, without its name in front.
	Diagnostics []string
	// Others are the remaining lines that are not empty.
	Others []string
	// Installation is the folder above clang's, if the log says so and the system does not share it.
	Installation string
}

// LineError is a fault in one line of a log or a golden file.
type LineError struct {
	Line int
	Text string
}

func (e *LineError) Error() string { return fmt.Sprintf("%d: %s", e.Line, e.Text) }

// Parse picks the jobs and diagnostics out of what a driver printed. Other lines are passed
// over. A job that breaks off gives a *LineError.
func Parse(text string) (*Log, error) { return parse(text, func(number int) int { return number }) }

// ParseMangled is Parse for a log that may have been wrapped, quoted in a mail or continued with "\".
func ParseMangled(text string) (*Log, error) {
	lines, err := unwrap(text)
	if err != nil {
		return nil, err
	}
	var whole strings.Builder
	for i, l := range lines {
		// No job starts so, but the rest of one does.
		if rest := strings.TrimSpace(l.text); i > 0 && strings.HasPrefix(rest, `"-`) && strings.Contains(rest, `" "`) && strings.HasSuffix(strings.TrimSpace(lines[i-1].text), `"`) {
			return nil, &LineError{l.number, "this is a part of a job whose start is missing; was the log cut or wrapped?"}
		}
		whole.WriteString(l.text + "\n")
	}
	return parse(whole.String(), func(number int) int { return lines[number-1].number })
}

func parse(text string, original func(number int) int) (*Log, error) {
	log := &Log{}
	var commands [][]string
	for number := 1; text != ""; number++ {
		line, rest, _ := strings.Cut(text, "\n")
		if start := jobStart(line); start >= 0 {
			argv, size, problem := splitJob(text[start:])
			if problem != "" {
				return nil, &LineError{original(number), problem}
			}
			commands = append(commands, argv)
			number += strings.Count(text[:start+size], "\n")
			_, rest, _ = strings.Cut(text[start+size:], "\n")
		} else if diagnostic, ok := driverDiagnostic(line); ok {
			log.Diagnostics = append(log.Diagnostics, diagnostic)
		} else if dir, ok := strings.CutPrefix(line, "InstalledDir: "); ok {
			log.Installation = Installation(strings.ReplaceAll(strings.TrimSpace(dir), `\`, "/") + "/clang")
		} else if line != "" {
			log.Others = append(log.Others, line)
		}
		text = rest
	}
	fromWindows(commands)
	log.Jobs = Describe(commands)
	return log, nil
}

// jobStart returns where the job on a line starts, or -1. A build tool may have put a
// time or a step's name in front.
func jobStart(line string) int {
	start := strings.IndexByte(line, '"')
	if start < 0 || start > 0 && line[start-1] != ' ' && line[start-1] != '\t' {
		return -1
	}
	program, rest, closed := strings.Cut(line[start+1:], `" `)
	if !closed || program == "" || program[0] == '-' || strings.Contains(program, `"`) || strings.Contains(line[:start], " | ") && !strings.HasPrefix(rest, `"-`) {
		return -1
	}
	tool := toolOf([]string{program})
	isKnown := isTool(tool)
	isAlone := strings.TrimSpace(line[:start]) == ""
	switch {
	case strings.HasPrefix(rest, `"-cc1`), strings.HasPrefix(rest, "-cc1"):
	case strings.HasPrefix(rest, `"`) && (isKnown || isAlone && start == 1 && strings.HasPrefix(rest, `"-`)):
	case isKnown && isAlone && start == 1 && tool != "clang": // -v quotes only the program
	default:
		return -1
	}
	return start
}

// splitJob reads words up to the end of the line, which a quoted word may span. Inside
// quotes clang puts a backslash before quotes, backslashes and dollars.
func splitJob(text string) (argv []string, size int, problem string) {
	const cutOff = "this job breaks off inside a quoted word; was the log cut or wrapped?"
	for i := 0; ; {
		for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
			i++
		}
		if i == len(text) || text[i] == '\n' {
			return argv, i, ""
		}
		end := i
		if text[i] != '"' {
			for end < len(text) && !isBlank(text[end]) {
				end++
			}
			argv, i = append(argv, text[i:end]), end
			continue
		}
		for end++; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if end >= len(text) || end+1 < len(text) && !isBlank(text[end+1]) {
			return nil, 0, cutOff
		}
		argv, i = append(argv, unescape(text[i+1:end])), end+1
	}
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func unescape(word string) string {
	if !strings.Contains(word, `\`) {
		return word
	}
	plain := make([]byte, 0, len(word))
	for i := 0; i < len(word); i++ {
		if word[i] == '\\' && i+1 < len(word) && strings.IndexByte(`"\$`, word[i+1]) >= 0 {
			i++
		}
		plain = append(plain, word[i])
	}
	return string(plain)
}

// driverDiagnostic tells "clang++: warning: ..." from what make or a compile says.
func driverDiagnostic(line string) (string, bool) {
	before, message, _ := strings.Cut(strings.TrimRight(line, " \t"), ": ")
	// PowerShell puts "clang.exe : " before the first line.
	if strings.HasSuffix(before, " ") {
		before, message, _ = strings.Cut(message, ": ")
	}
	name := programName(before[strings.LastIndexAny(before, " \t")+1:])
	isDriver := strings.Contains(name, "clang") && !strings.Contains(name, "wrapper") ||
		slices.Contains([]string{"gdriver", "cc", "c++", "cpp", "hipcc"}, name)
	return message, isDriver && !strings.Contains(name, ":") && hasSeverity(message)
}

func hasSeverity(message string) bool {
	severity, _, _ := strings.Cut(message+" ", ": ") // the text may be empty, and its blank trimmed
	return severity == "error" || severity == "warning" || severity == "note" || severity == "remark" || severity == "fatal error"
}

// IsPreamble holds for the lines in which clang tells of itself and of what it has found.
func IsPreamble(line string) bool {
	line = strings.TrimSpace(line)
	return strings.Contains(line, "clang version ") || slices.ContainsFunc([]string{
		"Target: ", "Thread model: ", "InstalledDir: ", "Build config: ", "Configuration file: ", "System configuration ", "User configuration ",
		"(in-process)", "Found ", "Selected ", "Candidate ", "clang -cc1 version",
	}, func(start string) bool { return strings.HasPrefix(line, start) })
}
