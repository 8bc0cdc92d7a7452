package cache

import (
	"crypto/sha256"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/base/scratch"
	"github.com/gdriver/gdriver/internal/base/wire"
	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/cache/store"
	"github.com/gdriver/gdriver/jobs"
)

// request is a command as the cache sees it.
type request struct {
	jobs.Command
	description
	cache  *Cache
	shelf  store.Shelf
	dir    workdir.Dir
	traits traits
	temps  temps
	// outputs are the paths of the job's Outputs, then of its SideOutputs.
	outputs []string
}

// description is all that is known of a job before it runs.
type description struct {
	// words are the program and its arguments, with stand-ins for what cannot reach the result.
	words  []string
	env    []string
	inputs []input
	folder string
}

// input is a file that the job declares.
type input struct {
	// name is the path, or a stand-in.
	name   string
	digest store.Digest
}

// Stand-ins for the job's folder, and for the path of an output.
const (
	here      = marker + "this folder" + marker
	anyOutput = marker + "output" + marker
)

// describe fails for a job that cannot be kept, as far as that shows before it has run.
func (c *Cache) describe(command jobs.Command) (*request, error) {
	q, err := c.outline(command)
	if err != nil {
		return nil, err
	}
	for i := range q.inputs {
		if !q.digestInput(&q.inputs[i]) {
			return nil, errNoInput
		}
	}
	return q, nil
}

// outline leaves out the digests of the inputs.
func (c *Cache) outline(command jobs.Command) (*request, error) {
	job := command.Job
	q := &request{Command: command, cache: c, dir: workdir.Of(job.Dir), traits: traitsOf(command)}
	if c.isLocal {
		q.shelf = c.store.Shelf(job.Tool.String())
	}
	if q.folder = job.Dir; !path.IsAbs(q.folder) {
		wd, _ := os.Getwd()
		q.folder = path.Join(wd, q.folder)
	}
	q.listFiles()
	if err := q.refusal(); err != nil {
		return nil, err
	}
	q.env = slices.Clone(job.Env)
	for _, name := range variablesOf(command) {
		if value, isSet := os.LookupEnv(name); isSet && !slices.Contains(q.env, name+"="+value) {
			q.env = append(q.env, name+"="+value)
		}
	}
	q.words = make([]string, 0, len(q.Argv))
	for i, word := range q.Argv {
		if word = q.abstract(word, q.Argv[max(i-1, 0)]); scratch.In(word) {
			return nil, errOtherTemp
		}
		q.words = append(q.words, word)
	}
	return q, nil
}

func (q *request) listFiles() {
	names := jobs.InDir(q.TempDir, 0)
	var read []string
	for _, file := range q.Job.Inputs {
		read = append(read, names.Path(file))
	}
	for _, in := range q.Job.SideInputs {
		if scratch.In(in.Name) {
			read = append(read, in.Name)
		}
	}
	for _, generated := range q.Job.Generated {
		read = append(read, names.Path(generated.File))
	}
	for _, file := range slices.Concat(q.Job.Outputs, q.Job.SideOutputs) {
		q.outputs = append(q.outputs, names.Path(file))
	}
	for _, name := range slices.Concat(read, q.outputs) {
		q.temps.add(name)
	}
	for _, name := range read {
		q.inputs = append(q.inputs, input{name: q.temps.abstract(name)})
	}
}

func (q *request) digestInput(in *input) bool {
	fact := footprint.NewView(q.dir, &q.cache.digests).Ask(footprint.Content, q.temps.expand(in.name))
	in.digest = fact.Digest
	return fact.IsFile()
}

func (q *request) refusal() error {
	job := q.Job
	switch {
	case isHostLink(job, q.outputs):
		return errHostLink
	case job.Tool == jobs.Archiver, job.Tool == jobs.Objcopy:
		return errTool
	case slices.Contains(q.outputs, "-"), slices.Contains(job.Inputs, jobs.File{Name: "-"}):
		return errStream
	case len(job.OutputPrefixes) > 0:
		return errOwnFiles
	case q.traits.has(measures):
		return errTimed
	case slices.ContainsFunc(q.outputs, func(name string) bool { return !scratch.In(name) && !isPlainPlace(q.dir.Path(name)) }):
		return errOddOutput
	}
	return nil
}

// isHostLink knows the wrapper's link for a CPU device by its temporary output.
func isHostLink(job *jobs.Job, outputs []string) bool {
	if job.Tool != jobs.Linker && job.Tool != jobs.LinkerWrapper {
		return false
	}
	return len(outputs) == 0 || job.Side == jobs.Host && job.OutputType != jobs.TypeCodeObject && !scratch.In(outputs[0])
}

// abstract returns a word as it is compared.
func (q *request) abstract(word, before string) string {
	switch {
	case !q.Job.Tool.IsFrontend():
	case word == debugFolder+q.folder, word == coverageDir+q.folder:
		return strings.TrimSuffix(word, q.folder) + here
	case strings.HasPrefix(word, unitID) && q.ignoresUnitID():
		return unitID
	case (before == "-o" || before == "-dependency-file") && !q.traits.has(checksTimes) && slices.Contains(q.outputs, word):
		return anyOutput
	}
	return q.temps.abstract(word)
}

// key leads to the entries that may serve. A compile's leaves out folders and the list of
// architectures, so that it also finds those that differ in nothing else.
func (q *request) key() store.Digest {
	var w wire.Writer
	wire.WriteList(&w, q.words, func(w *wire.Writer, word string) {
		if q.Job.Tool == jobs.Compiler {
			if word, _, _ = strings.Cut(word, "/"); strings.HasPrefix(word, archList) {
				word = archList
			}
		}
		w.String(word)
	})
	wire.WriteList(&w, q.env, (*wire.Writer).String)
	wire.WriteList(&w, q.inputs, func(w *wire.Writer, in input) { w.Digest(in.digest) })
	w.Number(int64(len(q.outputs)))
	return sha256.Sum256(w)
}
