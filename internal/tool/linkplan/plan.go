// Package linkplan owns the first two parts of the linker wrapper's work. Scan reads a
// link's inputs and describes their device code. New turns that into jobs, and is pure:
// it asks only a Machine, and needs no folder. Package linkwrapper runs the jobs. This
// package must not import the driver.
package linkplan

import (
	"fmt"
	"path/filepath"

	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// Stage is a part of the wrapper's work.
type Stage uint8

// The stages, in order. No job is of the first.
const (
	Scanning Stage = iota
	Extract
	DeviceLink
	Pack
	Register
	HostLink
)

func (s Stage) String() string {
	return [...]string{"scan", "extract", "device link", "pack", "register", "host link"}[s]
}

// Plan is the jobs of one link, stage by stage. Two tools start no program: a job of
// jobs.LinkerWrapper is work that the wrapper does itself, and one of jobs.Driver stands
// for the jobs that the driver plans for its command line.
type Plan struct {
	jobs.Plan
	// Steps has the part that each job plays.
	Steps []Step
	// Err, if set, is why the link cannot go on after these jobs.
	Err error
}

// Step is a job's part in the link.
type Step struct {
	Stage Stage
	// Group is set up to DeviceLink.
	Group *Group
	// Images are those that Extract writes.
	Images []*Image
	// Module is what Register registers, or what a Pack of the wrapper's own writes out.
	// A Register without one writes the Anchor, or with RegistrationOnly an empty object.
	Module *Module
}

// Target returns the triple and the architecture of a step that is for one.
func (s Step) Target() (triple, arch string) {
	if s.Group == nil {
		return "", ""
	}
	return s.Group.Triple, s.Group.LinkedArch()
}

// Paths lists what a job of the step reads and writes. An image is read from its Source.
func (s Step) Paths(job *jobs.Job, names jobs.Namer) (inputs, outputs []string) {
	for _, i := range s.Images {
		inputs = append(inputs, i.Source())
	}
	for _, file := range job.Inputs {
		inputs = append(inputs, names.Path(file))
	}
	for _, file := range job.Outputs {
		outputs = append(outputs, names.Path(file))
	}
	return inputs, outputs
}

// World is all that planning knows besides the link's inputs.
type World struct {
	// Machine is where the tools are looked for.
	Machine machine.Machine
	// Clang returns clang's path. It is not called for a link without device code.
	Clang func() string
	// TempDir starts the paths of intermediate files.
	TempDir string
}

type planner struct {
	World
	*Inputs
	plan  Plan
	count int            // of temporary files
	kept  map[string]int // by --save-temps
}

// New plans a link. It gives the images and groups their paths, so a scan serves one plan.
// For a dry run a tool need not be there, and is then called by its bare name.
func New(world World, in *Inputs) *Plan {
	p := &planner{World: world, Inputs: in}
	p.plan.Err = p.link()
	return &p.plan
}

func (p *planner) link() error {
	if len(p.overrides) == 0 {
		if err := p.linkDevices(); err != nil {
			return err
		}
	}
	modules, err := p.pack()
	if err != nil {
		return err
	}
	if p.FatbinOnly {
		return p.emitFatbin(modules)
	} else if err := p.checkHost(modules); err != nil {
		return err
	} else if p.RegistrationOnly {
		return p.emitRegistration(modules)
	}
	objects := p.register(modules)
	if len(p.Unanchored()) > 0 {
		anchor := p.name(p.outputName()+".anchor", ".o")
		p.add(Step{Stage: Register}, ownJob(jobs.TypeObject, nil, anchor))
		objects = append(objects, anchor)
	}
	return p.linkHost(objects)
}

func (p *planner) add(step Step, job jobs.Job) {
	// Other targets tend to fail for the same reason, so one report is enough.
	job.StopsOnFailure = true
	if job.Triple, job.Arch = step.Target(); step.Stage <= Pack {
		job.Side = jobs.Device
	} else {
		job.Triple = p.HostTriple()
	}
	job.Dir = string(p.Dir)
	declare.Environment(&job, p.Machine.LookupEnv)
	p.plan.Steps, p.plan.Jobs = append(p.plan.Steps, step), append(p.plan.Jobs, job)
}

// newJob makes a job of a finished command line. The step that it serves is the reason for all its words.
func newJob(tool jobs.Tool, makes jobs.OutputType, argv, inputs []string, outputs ...string) jobs.Job {
	words := jobs.Words(jobs.Reason{Cause: jobs.Pipeline}, argv...)
	job := jobs.Job{
		Tool: tool, Name: filepath.Base(argv[0]), Program: words[0], Args: words[1:], Response: jobs.AtFile,
		Inputs: files(inputs), Outputs: files(outputs), OutputType: makes,
	}
	if tool == jobs.Ptxas || tool == jobs.FatBinary {
		job.Response = jobs.OptionsFile
	}
	return job
}

func ownJob(makes jobs.OutputType, inputs []string, outputs ...string) jobs.Job {
	return newJob(jobs.LinkerWrapper, makes, []string{Program}, inputs, outputs...)
}

func files(paths []string) (list []jobs.File) {
	for _, path := range paths {
		list = append(list, jobs.File{Name: path})
	}
	return list
}

// find looks for a program in dirs, then on PATH. Failing that it returns the bare name.
func (p *planner) find(name string, dirs ...string) (string, bool) {
	for _, list := range [...][]string{dirs, nil} {
		if path, found := machine.FindProgram(p.Machine, name, list...); found {
			return path, true
		}
	}
	return name, false
}

func (p *planner) llvmTool(name string) (string, bool) {
	clang := p.Clang()
	if target, err := p.Machine.RealPath(clang); err == nil {
		clang = target
	}
	return p.find(name, filepath.Dir(clang))
}

func (p *planner) cudaTool(name string) (string, error) {
	var dirs []string
	for _, root := range [...]string{p.cudaPath, lastCudaPath(valuesFor(p.deviceCompiler, object.NVPTXTriple))} {
		if root != "" {
			dirs = append(dirs, root+"/bin")
		}
	}
	path, found := p.find(name, dirs...)
	if !found {
		path, found = p.find(name, "/usr/local/cuda/bin")
	}
	if !found && !p.DryRun {
		return "", fmt.Errorf("cannot find %s; pass --cuda-path=DIR", name)
	}
	return path, nil
}
