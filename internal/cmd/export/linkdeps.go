package export

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/base/span"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/format/archive"
	"github.com/gdriver/gdriver/internal/format/depfile"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/plan/sideinput"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
	"github.com/gdriver/gdriver/options"
)

// trackLinkInputs has a linker list what it reads: no plan can know what scripts and objects
// will ask for. The step's linkWords lead to the files that linkers leave out of that list.
func (u *unit) trackLinkInputs(s *step, names *stableNames) {
	if s.isLink = s.isLate || slices.Contains([]jobs.Tool{jobs.Linker, jobs.LinkerWrapper, jobs.NVLink}, s.job.Tool); !s.isLink {
		return
	}
	s.depFile = names.fresh(s.origin, "link", ".d")
	// A dependency file of the user's comes later on the line, and takes the place of this one.
	switch flag := "--dependency-file=" + s.depFile; {
	case !u.linkerLists(s.job):
		s.linkWords = slices.DeleteFunc(slices.Concat(s.inputs, s.sideInputs), func(path string) bool { return !strings.HasSuffix(path, ".a") })
	case s.isLate:
		s.argv = slices.Insert(s.argv, 2, "-Xlinker", flag)
	case slices.Contains(s.argv, "-o"):
		s.argv = slices.Insert(s.argv, slices.Index(s.argv, "-o"), flag)
	}
	if theirs := s.job.DepFile; theirs.Name != "" {
		s.linkWords = append(s.linkWords, "--dependency-file="+theirs.Name)
	}
	for _, in := range s.job.SideInputs {
		if in.Kind == jobs.IndexFile {
			s.linkWords = append(s.linkWords, "@"+in.Name)
		}
	}
	if u.plan.Args.Peek(opt.XoffloadLinker) == nil {
		return
	}
	for a := range u.plan.Args.Each(opt.XoffloadLinker) {
		s.linkWords = append(s.linkWords, a.Values[1])
	}
	for _, dir := range s.job.LibraryDirs {
		s.linkWords = append(s.linkWords, "-L"+dir)
	}
}

// linkerLists reports whether the job's linker has --dependency-file, which GNU's gained in 2.35.
func (u *unit) linkerLists(job *jobs.Job) bool {
	if job.Tool == jobs.NVLink || triple.Parse(job.Triple).IsMSVC() {
		return false
	} else if u.machine.AssumesInputs() {
		return true
	}
	linker := job.Program.Text
	for _, word := range job.Args {
		if path, ok := strings.CutPrefix(word.Text, "--linker-path="); ok {
			linker = path
		}
	}
	if rawpath.Base(linker) == "lld" {
		return true // under this name it shows no help
	}
	help, _ := u.machine.Run([]string{linker, "--help"})
	return bytes.Contains(help, []byte("-dependency-file"))
}

// ListLinkInputs turns the dependency file of a link that ran in dir into one that Ninja can
// read. It adds the members of thin archives, the files that the linker's words name, and
// the response files among those, and drops the link's temporary files.
func ListLinkInputs(path, dir string, words []string) error {
	m := machine.Live{Dir: dir}
	isFile := func(path string) bool {
		info, err := m.Stat(path)
		return err == nil && info.IsRegular
	}
	var files []string
	job := &jobs.Job{Outputs: []jobs.File{{Temp: 1}}, OutputType: jobs.TypeProgram}
	declare.Link(job, jobs.Words(jobs.Reason{}, expandLinkerWords(m, words, &files)...))
	files = append(files, sideinput.Files(job, "", isFile)...)
	if job.DepFile.Name != "" {
		files = append(files, listedIn(rawpath.Abs(dir, job.DepFile.Name), isFile)...)
	} else {
		files = append(files, listedIn(path, isFile)...)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	for _, file := range files {
		files = append(files, thinMembers(dir, file)...)
	}
	return writeDepFile(path, dir, files)
}

// expandLinkerWords reads each response file once, and notes it in read.
func expandLinkerWords(m machine.Machine, words []string, read *[]string) (expanded []string) {
	for _, word := range words {
		path, isResponse := strings.CutPrefix(word, "@")
		if !isResponse {
			expanded = append(expanded, word)
		} else if text, err := m.ReadFile(path); err == nil && !slices.Contains(*read, path) {
			*read = append(*read, path)
			text, _ = options.Decode(text)
			expanded = append(expanded, expandLinkerWords(m, options.Tokenize(text), read)...)
		}
	}
	return expanded
}

func listedIn(path string, isFile func(string) bool) (files []string) {
	text, _ := os.ReadFile(path) // an old linker writes none
	for _, name := range depfile.LinkerInputs(string(text)) {
		if isFile(name) {
			files = append(files, name)
		} else if name = unescape(name); isFile(name) {
			files = append(files, name)
		}
	}
	return files
}

// thinMembers returns nothing for any other file. The linker has just found them all sound.
func thinMembers(dir, path string) (files []string) {
	file, err := span.Open(rawpath.Abs(dir, path))
	if err != nil {
		return nil
	}
	defer file.Release()
	if a, err := archive.Parse(rawpath.Abs(dir, path), file.Span()); err == nil && a.Thin {
		_ = a.Each(func(m archive.Member, _ span.Span) error {
			files = append(files, a.PathOf(m))
			return nil
		})
	}
	return files
}
