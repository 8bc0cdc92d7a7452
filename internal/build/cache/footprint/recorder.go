package footprint

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/watch"
)

// Why a run leaves no footprint.
var (
	ErrChanged    = errors.New("an input changed while it ran")
	errUnseen     = errors.New("its programs cannot be watched")
	errNoFile     = errors.New("it reads a pipe, a device or the state of the system")
	errUnreadable = errors.New("it uses a file that cannot be read")
)

// Recorder makes the footprint of one run.
type Recorder struct {
	view  *View
	facts Footprint
	asked map[asked]int
	err   error

	// Start is when the first program did.
	Start time.Time
	// Written are the paths that were made or changed, and Appended those that were added to.
	Written, Appended []string
}

type asked struct {
	question Question
	path     string
}

// NewRecorder returns one for programs that start in dir.
func NewRecorder(dir workdir.Dir, digests *Digests) *Recorder {
	return &Recorder{view: NewView(dir, digests), asked: map[asked]int{}}
}

// incidental starts the paths that any program may use to learn of itself, to choose a number
// of threads or to name a temporary file.
var incidental = [...]string{
	"/dev/null", "/dev/tty", "/dev/urandom", "/proc/self/", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/filesystems",
	"/proc/mounts", "/proc/sys/vm/", "/proc/sys/crypto/", "/sys/devices/system/", "/sys/fs/", "/sys/kernel/mm/",
}

func isIncidental(u watch.Use) bool {
	isStream := u.Op == watch.Read && strings.HasPrefix(u.Path, "/proc/self/fd/")
	return !isStream && slices.ContainsFunc(incidental[:], func(start string) bool { return strings.HasPrefix(u.Path, start) })
}

// See is for watch.Run.
func (r *Recorder) See(u watch.Use) {
	if r.Start.IsZero() && !u.ByCaller {
		r.Start = time.Now()
	}
	switch {
	case u.Op == watch.Unknown:
		r.err = errUnseen
	case isIncidental(u):
	case u.Op == watch.Append:
		r.Appended = append(r.Appended, u.Path)
	case u.Op == watch.Write:
		r.Written = append(r.Written, u.Path)
	case u.ByCaller, slices.Contains(r.Written, u.Path):
	case strings.HasPrefix(u.Path, "/proc/"), strings.HasPrefix(u.Path, "/sys/"):
		r.err = errNoFile
	case u.Op == watch.List:
		r.ask(Names, u.Path)
	case u.Op == watch.ReadLink:
		r.ask(Target, u.Path)
		r.ask(Content, u.Path)
	case u.Path == loaderIndex:
		r.ask(Libraries, u.Path)
	default:
		fact := r.ask(Content, u.Path)
		isNewProgram := u.Op == watch.Execute && !fact.IsCode
		fact.WasRead = fact.WasRead || u.Op != watch.Look
		fact.IsCode = fact.IsCode || u.Op == watch.Execute || isLibrary(u.Path)
		if isNewProgram {
			r.askVariables(u.Path)
		}
	}
}

func (r *Recorder) ask(question Question, path string) *Fact {
	at, known := r.asked[asked{question, path}]
	if !known {
		at, r.facts = len(r.facts), append(r.facts, r.view.Ask(question, path))
		r.asked[asked{question, path}] = at
	}
	return &r.facts[at]
}

// askVariables notes those that a script mentions, as one that stands in for a tool may.
func (r *Recorder) askVariables(program string) {
	file, err := os.Open(r.view.dir.Path(program))
	if err != nil {
		return
	}
	defer file.Close() //nolint:errcheck // only read
	start := make([]byte, 2)
	if _, _ = file.Read(start); string(start) != "#!" {
		return
	}
	r.ask(Variable, "PATH")
	text, _ := io.ReadAll(file)
	for _, rest := range bytes.Split(text, []byte("$"))[1:] {
		rest = bytes.TrimPrefix(rest, []byte("{"))
		after := bytes.TrimLeft(rest, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")
		if name := rest[:len(rest)-len(after)]; len(name) > 0 && name[0] > '9' {
			r.ask(Variable, string(name))
		}
	}
}

// Finish returns the facts that bear on the result, once the programs have ended. It fails if
// one of them is not as it was when it was asked for.
func (r *Recorder) Finish(bears func(*Fact) bool) (Footprint, error) {
	if r.Start.IsZero() {
		return nil, errUnseen
	} else if r.err != nil {
		return nil, r.err
	}
	facts := slices.DeleteFunc(r.facts, func(f Fact) bool { return !bears(&f) })
	// Only now are all the libraries known.
	for i := range facts {
		if facts[i].Question == Libraries {
			facts[i].Answer = r.view.content(facts[i], r.view.status(facts[i].Path), facts)
		}
	}
	for i, now := range NewView(r.view.dir, r.view.digests).present(facts) {
		switch then := &facts[i]; {
		case then.Answer != now.Answer, then.Stamp != now.Stamp:
			return nil, ErrChanged
		case then.Kind == Special && then.WasRead:
			return nil, errNoFile
		case then.Kind == Unreadable:
			return nil, errUnreadable
		}
		facts[i] = now
	}
	return facts, nil
}
