package joblog

import (
	"path"
	"slices"
	"strings"
)

// Places finds the folders of the machine that the plan was made on: the working
// folder, the temporary one, and clang's own.
func (l *Log) Places() []Place {
	places := []Place{{"/tmp", TempName}}
	add := func(dir, name string) {
		if place := (Place{dir, name}); isAbs(dir) && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	for i := range l.Jobs {
		job := &l.Jobs[i]
		for _, input := range job.Inputs {
			if dir, ok := tempDir(input.Path); ok {
				add(dir, TempName)
			}
		}
		// For the outputs that no job reads.
		for _, output := range job.Outputs {
			if dir, ok := tempDir(output); ok && strings.EqualFold(path.Base(dir), "temp") {
				add(dir, TempName)
			}
		}
		if job.Tool == "cc1" || job.Tool == "cc1as" {
			add(job.Value("-fdebug-compilation-dir="), "$WORK")
			add(job.Value("-resource-dir"), "$RESOURCE")
			add(job.Argv[0], "$LLVM/bin/clang")
		}
		if job.Tool == "cc1" || job.Tool == "cc1as" || job.Tool == "linker-wrapper" {
			add(Installation(job.Argv[0]), "$LLVM")
		}
	}
	return places
}

// tempDir returns the folder that holds a temporary file, or a temporary folder with a file.
func tempDir(file string) (string, bool) {
	for range 2 {
		dir, name := path.Split(file)
		if file = strings.TrimSuffix(dir, "/"); lastRandom(name) != "" {
			return file, true
		}
	}
	return "", false
}

// Installation returns the folder above a program's, or "" if the system shares it.
func Installation(program string) string {
	if dir := path.Dir(path.Dir(program)); isAbs(dir) && dir != "/usr" && dir != "/usr/local" {
		return dir
	}
	return ""
}

// landmarks show where a toolkit is: its folder is what comes before one in a path.
var landmarks = [...]struct {
	toolkit string
	marks   []string
}{
	{"GCC", []string{"/crtbegin", "/../../../../include/c++/", "/../../../../../include/c++/", "/include/c++/", "/../../../../"}},
	{"CUDA", []string{"/nvvm/libdevice/", "/bin/ptxas", "/bin/fatbinary"}},
	{"ROCm", []string{"/lib/llvm/lib/clang/", "/amdgcn/bitcode/", "/lib/libamdhip64.so"}},
}

// Toolkits finds the folders of GCC, CUDA and ROCm. Their names are those three.
func (l *Log) Toolkits() (places []Place) {
	for _, row := range landmarks {
		for _, mark := range row.marks {
			if dir := l.before(mark); dir != "" && (row.toolkit != "GCC" || strings.Contains(dir, "/gcc")) {
				places = append(places, Place{dir, row.toolkit})
				break
			}
		}
	}
	return places
}

func (l *Log) before(mark string) string {
	for i := range l.Jobs {
		for _, word := range l.Jobs[i].Argv {
			if dir, _, found := strings.Cut(word, mark); found && !strings.HasPrefix(word, "-") {
				return dir
			}
		}
	}
	return ""
}
