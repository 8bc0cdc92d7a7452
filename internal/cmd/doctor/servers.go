package doctor

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gdriver/gdriver/internal/base/variable"
	"github.com/gdriver/gdriver/internal/build/cache"
	"github.com/gdriver/gdriver/internal/build/remote"
	"github.com/gdriver/gdriver/machine"
)

// server is one that the variables may name.
type server struct {
	check       Check
	fact, title string
	address     variable.Variable[variable.Address]
	// try returns what the server has shown that it can do.
	try    func(*serverTrial) (string, error)
	advice string
}

var servers = [...]server{
	{
		SharedCache, "shared", "the shared cache", variable.SharedCache, (*serverTrial).share,
		"check its address, credentials and certificates; if it may only be read, set " + variable.SharedCacheReadOnly.Name() + "=1",
	},
	{
		Engine, "remote", "remote execution", variable.Remote, (*serverTrial).execute,
		"check its address, credentials, certificates and " + variable.RemotePlatform.Name() + ": its workers must run Linux on this kind of processor",
	},
}

// ExamineServers gives each server that is configured a real job, also one that builds leave
// alone for now. The machine must be this one.
func (r *Report) ExamineServers(m machine.Machine, trials *Trials) {
	for _, s := range servers {
		address := s.address.Get(os.Getenv)
		if address == "" {
			continue
		}
		t := &serverTrial{m: m, trials: trials, setting: s.address.Name() + "=" + string(address)}
		shown, err := t.with(s.try)
		if err == nil {
			r.Facts = append(r.Facts, Fact{s.fact, address.String() + ": " + shown})
			continue
		}
		r.Healthy, r.Findings = false, append(r.Findings, Finding{
			Check: s.check, Severity: Error, Summary: s.title + " does not work", Details: []string{"Builds still succeed, without it."},
			Tried: []Place{{address.String(), err.Error()}}, Fixes: []Fix{{Text: s.advice}},
		})
	}
}

// serverTrial compiles a source that no server has seen.
type serverTrial struct {
	m       machine.Machine
	trials  *Trials
	setting string
	folder  string
	// object is what the compile gives here.
	object []byte
}

func (t *serverTrial) with(try func(*serverTrial) (string, error)) (_ string, err error) {
	if t.folder, err = os.MkdirTemp("", "gdriver-doctor-"); err != nil {
		return "", err
	}
	defer os.RemoveAll(t.folder) //nolint:errcheck // scratch files
	if err := os.WriteFile(filepath.Join(t.folder, "trial.c"), []byte("int trial_"+rand.Text()+" = 1;\n"), 0o600); err != nil {
		return "", err
	}
	if t.object, err = t.compile(); err != nil {
		return "", err
	}
	return try(t)
}

// compile fails with whatever gdriver has to say of a server.
func (t *serverTrial) compile(settings ...string) ([]byte, error) {
	object := filepath.Join(t.folder, "trial.o")
	argv := []string{"clang", "-v", "-c", filepath.Join(t.folder, "trial.c"), "-o", object}
	output, err := t.trials.run(t.trials.self, argv, "", append(plainSettings(t.m, t.folder), settings...))
	if err != nil {
		return nil, errors.New("the trial's source does not compile")
	}
	if _, warning, found := strings.Cut(output, "gdriver: warning: "); found {
		_, warning, _ = strings.Cut(warning, " failed: ")
		warning, _, _ = strings.Cut(warning, "\n")
		cause, _, _ := strings.Cut(warning, remote.Meanwhile)
		return nil, errors.New(cause)
	} else if _, note, found := strings.Cut(output, "gdriver: note: "); found {
		note, _, _ = strings.Cut(note, "\n")
		return nil, errors.New(note)
	}
	return os.ReadFile(object)
}

// through compiles with the server and an empty cache, and returns what that counted.
func (t *serverTrial) through(name string) (cache.Usage, error) {
	dir := filepath.Join(t.folder, name)
	object, err := t.compile(t.setting, variable.Cache.Name()+"="+dir)
	if err != nil {
		return cache.Usage{}, err
	} else if !bytes.Equal(object, t.object) {
		return cache.Usage{}, errors.New("its object is not the one that is made here")
	}
	c, _ := cache.Configured(func(name string) string { return map[string]string{variable.Cache.Name(): dir}[name] })
	list, err := c.Usage()
	if len(list) == 0 {
		return cache.Usage{}, errors.Join(errors.New("the trial was not counted"), err)
	}
	for reason := range list[0].Refusals {
		return cache.Usage{}, errors.New("the trial's job was not offered to it, as " + reason)
	}
	return list[0], nil
}

func (t *serverTrial) share() (string, error) {
	if _, err := t.through("first"); err != nil || variable.SharedCacheReadOnly.Get(os.Getenv) {
		return "it answers, and is only read", err
	}
	usage, err := t.through("second")
	if err == nil && usage.SharedHits == 0 {
		err = errors.New("it took a result, and did not give it back")
	}
	return "it kept a job's result, and gave it back", err
}

func (t *serverTrial) execute() (string, error) {
	_, err := t.through("first")
	return "it ran a compile, with the same result as here", err
}
