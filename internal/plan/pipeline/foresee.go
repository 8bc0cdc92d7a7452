package pipeline

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/format/object"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/machine"
)

// foreseenFolder stands for the folder of temporary files. Nothing is read or written there.
const foreseenFolder = "/gdriver-foreseen"

// forecast plans a wrapper's work before the objects that it links are compiled.
type forecast struct {
	*Pipeline
	wrapper *Step
	run     wrapperRun
	// missing are the objects that neither exist nor are compiled, and presumed is what they hold.
	missing  []File
	presumed []linkplan.Foreseen
}

func (p *Pipeline) foresee(wrapper *Step) wrapperRun {
	r := &forecast{Pipeline: p, wrapper: wrapper, run: wrapperRun{files: map[string]File{}}}
	r.presumed = r.presumedImages()
	wrapper.Err = r.plan()
	if r.noteMissing(); errors.Is(wrapper.Err, linkplan.ErrNeedsLLVM) {
		p.Notes = append(p.Notes, "The steps within step "+wrapper.ID+" are not shown: "+wrapper.Err.Error()+".")
	} else if wrapper.Err != nil {
		p.Notes = append(p.Notes, "The steps within step "+wrapper.ID+" end early: "+wrapper.Err.Error())
	}
	return r.run
}

func (r *forecast) plan() error {
	args, foreseen := r.arguments()
	settings, err := linkplan.Parse(r.Folder(), args)
	if err != nil || settings.Reply != "" {
		return err
	}
	// As in a dry run, a missing tool is no obstacle. Intermediate files are shown as temporary.
	settings.DryRun, settings.SaveTemps = true, false
	settings.Release = func() *release.Release { return release.OrDefault(r.Machine.Clang().Major()) }
	inputs, err := linkplan.Scan(settings, foreseen, io.Discard)
	if err != nil {
		return err
	}
	world := linkplan.World{Machine: r.Machine, Clang: func() string { return r.Machine.Clang().Path }, TempDir: foreseenFolder}
	plan, failed := linkplan.New(world, inputs), map[*linkplan.Group]bool{}
	for i, step := range plan.Steps {
		// The other targets go on after one has failed, so that the doctor sees them all.
		if failed[step.Group] || step.Group == nil && err != nil {
			continue
		}
		list, own := r.expand(plan.Jobs[i : i+1])
		if own != nil {
			failed[step.Group], err = true, cmp.Or(err, step.Group.Failure(own))
		}
		for n := range list {
			r.add(step, &list[n], jobs.InDir(foreseenFolder+"/step"+strconv.Itoa(i), 0))
		}
	}
	return cmp.Or(err, plan.Err)
}

// arguments returns the wrapper's, and the images in each input that must not be read.
func (r *forecast) arguments() (args []string, foreseen map[string][]linkplan.Foreseen) {
	foreseen = map[string][]linkplan.Foreseen{}
	for i, w := range r.wrapper.Job.Args {
		if w.Path == nil {
			args = append(args, w.Text)
			continue
		}
		file, name := w.Path.File, w.Path.File.Name
		if file.IsTemp() {
			name = foreseenFolder + "/" + strconv.Itoa(i) + "/" + rawpath.Base(file.Name+file.Ext)
		}
		args, r.run.files[name] = append(args, w.Text+name+w.Path.Suffix), r.names.file(file)
		if slices.Contains(r.wrapper.Job.Outputs, file) {
			continue
		}
		// The live file that has the name of a snapshot's is another.
		isForeign := r.Machine.AssumesInputs() && rawpath.IsAbs(name)
		if images := r.imagesIn(file); len(images) > 0 || r.writerOf(file) != nil || isForeign {
			foreseen[name] = images
		}
	}
	return args, foreseen
}

// expand replaces a job that is a clang command line by the driver's plan for it.
func (r *forecast) expand(one []jobs.Job) ([]jobs.Job, error) {
	if one[0].Tool != jobs.Driver {
		return one, nil
	}
	c := driver.Plan(AssumingInputs(r.Machine), one[0].Argv(nil))
	r.wrapper.DeviceLinks = append(r.wrapper.DeviceLinks, c)
	for _, d := range c.Diagnostics {
		if d.Severity >= diag.Error {
			return nil, errors.New(d.Text)
		}
	}
	return c.Plan.Jobs, nil
}

func (r *forecast) add(step linkplan.Step, job *jobs.Job, names jobs.Namer) {
	s := WrapperStep{Stage: step.Stage}
	s.Inputs, s.Outputs = step.Paths(job, names)
	if s.Triple, s.Arch = step.Target(); job.Tool != jobs.LinkerWrapper {
		s.Job, s.Argv = job, job.Argv(names)
	}
	r.run.steps = append(r.run.steps, s)
}

func (p *Pipeline) writerOf(file jobs.File) *jobs.Job {
	return p.names.writers[file]
}

// imagesIn returns the unlinked device code that an input of the wrapper will hold. A
// file that exists already speaks for itself.
func (r *forecast) imagesIn(file jobs.File) []linkplan.Foreseen {
	if r.writerOf(file) != nil {
		return r.packedInto(file, len(r.Compilation.Plan.Jobs))
	}
	if !strings.HasSuffix(file.Name, ".o") || machine.Exists(r.Machine, file.Name) {
		return nil
	}
	r.missing = append(r.missing, File{Name: file.Name})
	return r.presumed
}

// noteMissing says what was assumed of the objects that do not exist.
func (r *forecast) noteMissing() {
	assumption := "Each is taken to hold device code for every target of the command."
	if len(r.presumed) == 0 {
		assumption = "The steps for any device code in them are not shown."
	}
	if len(r.missing) > 0 {
		r.Notes = append(r.Notes, "These objects are not there: "+ListFiles(r.missing)+". "+assumption)
	}
}

// packedInto follows a file back to the packager. An earlier wrapper has linked what it was given.
func (r *forecast) packedInto(file jobs.File, depth int) (images []linkplan.Foreseen) {
	job := r.writerOf(file)
	switch {
	case job == nil || job.Tool == jobs.LinkerWrapper || depth == 0:
	case job.Tool == jobs.Packager:
		for _, w := range job.Args {
			if w.Path != nil && strings.HasPrefix(w.Text, "--image=") {
				images = append(images, r.labelled(w.Path))
			}
		}
	default:
		for _, input := range job.Inputs {
			images = append(images, r.packedInto(input, depth-1)...)
		}
	}
	return images
}

// labelled reads the labels that the packager is told to give an image.
func (r *forecast) labelled(path *jobs.Path) linkplan.Foreseen {
	values := map[string]string{}
	for field := range strings.SplitSeq(path.Suffix, ",") {
		key, value, _ := strings.Cut(field, "=")
		values[key] = value
	}
	writer := r.writerOf(path.File)
	return linkplan.Foreseen{
		Kind: offloadbin.KindNamed(values["kind"]), Triple: values["triple"], Arch: values["arch"],
		Bitcode: writer != nil && writer.OutputType == jobs.TypeBitcode,
	}
}

// presumedImages takes a missing object to be compiled with the options of the link.
func (r *forecast) presumedImages() (images []linkplan.Foreseen) {
	for _, word := range r.Argv {
		option, values, _ := strings.Cut(word, "=")
		for arch := range strings.SplitSeq(values, ",") {
			image := linkplan.Foreseen{Kind: offloadbin.OpenMP, Triple: arch}
			switch {
			case option == "-fopenmp-targets" && !triple.Parse(arch).IsGPU():
			case option != "--offload-arch" && option != "--cuda-gpu-arch":
				continue
			case gpu.FindAMD(arch) != nil:
				image = linkplan.Foreseen{Kind: offloadbin.HIP, Triple: "amdgcn-amd-amdhsa", Arch: arch, Bitcode: true}
			case gpu.Find(arch) != nil:
				image = linkplan.Foreseen{Kind: offloadbin.CUDA, Triple: object.NVPTXTriple, Arch: arch}
			default:
				continue
			}
			if r.wrapper.Links("omptarget") {
				image.Kind = offloadbin.OpenMP
			}
			images = append(images, image)
		}
	}
	return images
}
