package jobs

import "strings"

// AppendCommand appends a command as clang prints it, newline included. -### quotes
// every argument; -v quotes only the program and arguments that need it. Neither
// form is safe for a shell.
func AppendCommand(out []byte, argv []string, quoteAll bool) []byte {
	for i, arg := range argv {
		out = append(out, ' ')
		if i > 0 && !quoteAll && !strings.ContainsAny(arg, " \"\\$") {
			out = append(out, arg...)
			continue
		}
		out = appendQuoted(out, arg, "\"\\$")
	}
	return append(out, '\n')
}

func appendQuoted(out []byte, arg, escaped string) []byte {
	out = append(out, '"')
	for {
		i := strings.IndexAny(arg, escaped)
		if i < 0 {
			return append(append(out, arg...), '"')
		}
		out = append(append(out, arg[:i]...), '\\', arg[i])
		arg = arg[i+1:]
	}
}
