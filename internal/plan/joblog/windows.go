package joblog

import (
	"path"
	"strings"
)

func hasDrive(text string) bool {
	return len(text) > 2 && text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z' && text[1] == ':' && (text[2] == '/' || text[2] == '\\')
}

func isAbs(dir string) bool { return path.IsAbs(dir) || hasDrive(dir) }

// fromWindows writes the commands of a log from there as they would be elsewhere: with slashes,
// and programs without ".exe". Drives stay.
func fromWindows(commands [][]string) {
	isFromThere := false
	for _, argv := range commands {
		isFromThere = isFromThere || hasDrive(argv[0]) || strings.HasSuffix(argv[0], ".exe") && strings.HasPrefix(toolOf(argv), "cc1")
	}
	for i := 0; i < len(commands) && isFromThere; i++ {
		argv := commands[i]
		for n, word := range argv {
			if isMacro := strings.HasPrefix(word, "-D") || n > 0 && argv[n-1] == "-D"; !isMacro {
				argv[n] = strings.ReplaceAll(word, `\`, "/")
			}
			if n == 0 || strings.HasPrefix(word, "--linker-path=") || argv[n-1] == "--" {
				argv[n] = strings.TrimSuffix(argv[n], ".exe")
			}
		}
	}
}
