package toolchain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/declare"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/jobs"
	"github.com/gdriver/gdriver/options"
)

// Command is a job while a tool builds it. Every method that adds a word also gives
// it a reason: the user's argument where there is one, and otherwise Why.
type Command struct {
	*Base
	ToolChain ToolChain
	Action    *actions.Action
	Arch      string        // the bound architecture
	Args      *options.Args // translated for the toolchain and architecture
	Inputs    []Input
	Output    Input
	// Parts are the outputs of an unbundling.
	Parts []Input
	// IsResult says that the output is one that the user asked for.
	IsResult bool

	Job jobs.Job
	Why jobs.Reason
}

// Fork returns an empty command for a further job that the same action needs.
func (c *Command) Fork() *Command {
	fork := *c
	fork.Job = jobs.Job{}
	return &fork
}

// Finish adds the job to the plan.
func (c *Command) Finish(tool jobs.Tool, name string, program jobs.Word, response jobs.ResponseStyle) {
	job := &c.Job
	job.Tool, job.Name, job.Program, job.Response = tool, name, program, response
	job.Triple, job.Arch = c.Triple.String(), c.Arch
	if c.Action.Device != actions.NoOffload {
		job.Side = jobs.Device
	}
	model := c.Action.Model()
	job.StopsOnFailure = job.StopsOnFailure || model == actions.OffloadCUDA || model == actions.OffloadHIP
	c.complete()
	if c.Plan.Jobs == nil && c.Offload != actions.NoOffload {
		const typical = 8
		c.Plan.Jobs = make([]jobs.Job, 0, typical)
	}
	c.Plan.Jobs = append(c.Plan.Jobs, *job)
}

// Rule sets Why to a default of the toolchain. The detail follows "because".
func (c *Command) Rule(detail string) { c.Why = Rule(detail) }

// ReasonFor returns the user's argument as a reason, or Why if a is nil or the
// driver's own.
func (c *Command) ReasonFor(a *options.Arg) jobs.Reason {
	if a.FromUser() {
		return Argument(a)
	}
	return c.Why
}

// Expect makes room for about as many words as the tool's jobs have.
func (c *Command) Expect(words int) { c.Job.Args = slices.Grow(c.Job.Args, words) }

// Because adds words for a reason.
func (c *Command) Because(reason jobs.Reason, words ...string) {
	for _, word := range words {
		c.Job.Args = append(c.Job.Args, jobs.Word{Text: word, Reason: reason})
	}
}

// Reuse adds the words in kept, which add makes on first use. They must not depend on the job.
func (c *Command) Reuse(kept *[]jobs.Word, add func(*Command)) {
	if *kept != nil {
		c.Job.Args = append(c.Job.Args, *kept...)
		return
	}
	start := len(c.Job.Args)
	add(c)
	*kept = slices.Clone(c.Job.Args[start:])
}

// Explain gives the last words a more telling reason.
func (c *Command) Explain(count int, reason jobs.Reason) {
	for i := len(c.Job.Args) - count; i < len(c.Job.Args); i++ {
		c.Job.Args[i].Reason = reason
	}
}

// Add adds words because of Why.
func (c *Command) Add(words ...string) { c.Because(c.Why, words...) }

// For adds words because of an argument, which may be nil.
func (c *Command) For(a *options.Arg, words ...string) { c.Because(c.ReasonFor(a), words...) }

// Render passes an argument on, unless it is nil, and declares the file that it names.
func (c *Command) Render(a *options.Arg) {
	if a != nil {
		c.render(c.ReasonFor(a), a)
	}
}

// Pass adds one of clang's options with a value, and declares the file that it names.
func (c *Command) Pass(reason jobs.Reason, id opt.ID, value string) {
	c.render(reason, options.New(nil, id, value))
}

func (c *Command) render(reason jobs.Reason, a *options.Arg) {
	var buffer [2]string
	c.Because(reason, a.Render(buffer[:0])...)
	if len(a.Values) > 0 {
		declare.Option(&c.Job, a.ID, a.Value())
	}
}

// Last passes on the last use of any of the options.
func (c *Command) Last(ids ...opt.ID) { c.Render(c.Args.Last(ids...)) }

// All passes on every use of the options.
func (c *Command) All(ids ...opt.ID) {
	for a := range c.Args.Each(ids...) {
		a.Claim()
		c.Render(a)
	}
}

// AllValues passes on only the values of every use of the options.
func (c *Command) AllValues(ids ...opt.ID) {
	for _, a := range c.Args.Take(ids...) {
		c.For(a, a.Values...)
	}
}

// OptIn passes on the first option if it comes after the second.
func (c *Command) OptIn(on, off opt.ID) { c.Render(c.Args.Winner(on, off)) }

// When adds words if the option is used, and reports whether it is.
func (c *Command) When(id opt.ID, words ...string) bool {
	a := c.Args.Last(id)
	if a != nil {
		c.For(a, words...)
	}
	return a != nil
}

// If adds words if on comes after off, or if neither is used and otherwise holds.
// It reports whether it did.
func (c *Command) If(on, off opt.ID, otherwise bool, words ...string) bool {
	a := c.Args.Last(on, off)
	enabled := a.Is(on) || a == nil && otherwise
	if enabled {
		c.For(a, words...)
	}
	return enabled
}

// Read adds a word that names a file which the job reads.
func (c *Command) Read(prefix string, file jobs.File, suffix string) {
	c.Job.Inputs = append(c.Job.Inputs, file)
	c.addFile(prefix, file, suffix, Pipeline("an earlier step of the pipeline writes it"))
}

// ReadInput adds an input, be it a file or an option for the linker.
func (c *Command) ReadInput(in Input) {
	if in.File != nil {
		c.Read("", *in.File, "")
		if in.Arg.FromUser() {
			c.Explain(1, Argument(in.Arg))
		}
	} else if in.Arg != nil {
		c.For(in.Arg, in.Arg.RenderAsInput(nil)...)
	}
}

// Write adds a word that names a file which the job writes.
func (c *Command) Write(prefix string, file jobs.File) {
	c.Job.Outputs = append(c.Job.Outputs, file)
	reason := Pipeline("no -o names this output, so it is named after its input")
	switch o := c.DriverArgs.Peek(opt.LowerO); {
	case o != nil && file == (jobs.File{Name: o.Value()}):
		reason = Argument(o)
	case file.IsTemp():
		reason = Pipeline("a later step of the pipeline reads it")
	case file.Name == "-":
		reason = Pipeline("without -o, this kind of output goes to standard output")
	case file.Name == cmp.Or(c.Host.Common().ProgramName, "a.out"):
		reason = Pipeline("without -o, what is linked is called " + file.Name)
	}
	c.addFile(prefix, file, "", reason)
}

// WriteOutput adds a flag such as "-o", and the command's output.
func (c *Command) WriteOutput(flag string) {
	c.Add(flag)
	c.Write("", *c.Output.File)
	c.Explain(2, c.Job.Args[len(c.Job.Args)-1].Reason)
}

// WriteAside adds a word that names a file which the job writes and no job reads.
func (c *Command) WriteAside(a *options.Arg, prefix string, file jobs.File) {
	c.Job.SideOutputs = append(c.Job.SideOutputs, file)
	c.addFile(prefix, file, "", c.ReasonFor(a))
}

func (c *Command) addFile(prefix string, file jobs.File, suffix string, reason jobs.Reason) {
	c.Job.Args = append(c.Job.Args, jobs.Word{Text: prefix, Path: &jobs.Path{File: file, Suffix: suffix}, Reason: reason})
}

// AddPathList adds each folder of a variable such as CPATH. -I and -L are joined to
// the folder; other flags stand before it.
func (c *Command) AddPathList(flag, variable string) {
	list := c.Getenv(variable)
	if list == "" {
		return
	}
	for dir := range strings.SplitSeq(list, ":") {
		if dir == "" {
			dir = "."
		}
		if flag == "-I" || flag == "-L" {
			c.Because(Variable(variable), flag+dir)
		} else {
			c.Because(Variable(variable), flag, dir)
		}
	}
}

// Reject reports that the target does not support an option, quoted as text.
func (c *Command) Reject(text string) { c.Report(msg.UnsupportedForTarget, text, c.EffectiveTriple()) }

// RejectPlainly is Reject for the messages in which clang names the toolchain's own triple.
func (c *Command) RejectPlainly(text string) {
	c.Report(msg.UnsupportedForTarget, text, c.FiledTriple().String())
}

// FiledTriple is that of the device under which the graph has the action. It is the job's own,
// but for AMD's SPIR-V in the old driver.
func (c *Command) FiledTriple() Triple {
	if c.Target.AMDSPIRV && c.Action.Target != nil && c.Action.Target.AMDGPU {
		return ParseTriple(c.Action.Target.Triple)
	}
	return c.Triple
}

// Microsoft is the toolchain of a host whose compiles imitate Visual C++.
type Microsoft interface {
	// MSVCVersion is the one that is imitated unless an option names it, or "".
	MSVCVersion(args *options.Args) string
	// VersionedTriple ends in the version that is imitated.
	VersionedTriple(args *options.Args) string
}

// EffectiveTriple is the triple as clang's own tools are told it.
func (c *Command) EffectiveTriple() string {
	if tc, ok := c.ToolChain.(Microsoft); ok {
		return tc.VersionedTriple(c.Args)
	}
	return c.Triple.String()
}
