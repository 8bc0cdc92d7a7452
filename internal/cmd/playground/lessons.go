package playground

import (
	"cmp"
	"strconv"

	"github.com/gdriver/gdriver/internal/plan/pipeline"
	"github.com/gdriver/gdriver/internal/tool/linkplan"
	"github.com/gdriver/gdriver/jobs"
)

var lessons = [...]Lesson{
	{
		Title: "One CUDA file",
		Text: "A CUDA file holds code for two processors, the [host] and the [device]. The [driver] therefore runs [cc1] on it twice. " +
			"For the GPU, cc1 writes [PTX], and [ptxas] turns that into a [cubin]. Click a step to see its command.",
		Command:  "clang++ -c saxpy.cu",
		Task:     "Compile for an A100, whose [architecture] is `sm_80`. The option is `--offload-arch=`.",
		Solution: "clang++ --offload-arch=sm_80 -c saxpy.cu",
		isDone:   some(is(jobs.Ptxas), in("sm_80")),
		Question: "Which tool writes the GPU's machine code?",
		Choices:  []string{"cc1", "ptxas", "fatbinary"},
		answer:   ofFirst(tool, func(s *pipeline.Step) bool { return s.Job != nil && s.Job.OutputType == jobs.TypeCubin }),
		hint:     "Look for the step whose output is a [cubin].",
		moral:    "Clang stops at PTX. Only NVIDIA's own tool knows the machine code, so clang needs the CUDA toolkit.",
	},
	{
		Title: "Fat binaries",
		Text: "Machine code suits one generation of GPU. So each [architecture] gets a compile of its own, and the results meet in a [fat binary], " +
			"which the host's compile embeds. When the program starts, the [runtime] picks from it.",
		Command:  "clang++ -O2 --offload-arch=sm_80 -c saxpy.cu",
		Task:     "Add `sm_90`, after a comma, and keep `sm_80`.",
		Solution: "clang++ -O2 --offload-arch=sm_80,sm_90 -c saxpy.cu",
		isDone: func(p *pipeline.Pipeline) bool {
			return some(is(jobs.Ptxas), in("sm_80"))(p) && some(is(jobs.Ptxas), in("sm_90"))(p)
		},
		Question: "How many times is the source parsed now?",
		Choices:  []string{"1", "2", "3", "4", "more"},
		answer: func(p *pipeline.Pipeline) string {
			if count := len(steps(p, is(jobs.Compiler), func(s *pipeline.Step) bool { return s.Job.ReadsHeaders })); count <= 4 {
				return strconv.Itoa(count)
			}
			return "more"
		},
		hint:  "Each cc1 parses the whole source. Count them, and do not forget the host.",
		moral: "Once for each architecture and once for the host. That is why builds for many GPUs are slow, and why they can run in parallel.",
	},
	{
		Title: "Code for GPUs to come",
		Text: "A [cubin] will not run on a later generation. [PTX] will: NVIDIA's GPU driver compiles it when the program loads. " +
			"nvcc embeds PTX by default, and clang since release 20 does not.",
		Command:  "clang++ -O2 --offload-arch=sm_80 -c saxpy.cu",
		Task:     "Embed the PTX too. Start typing `--cuda-inc`, and give the option the value `all`.",
		Solution: "clang++ -O2 --offload-arch=sm_80 --cuda-include-ptx=all -c saxpy.cu",
		isDone:   func(p *pipeline.Pipeline) bool { return ptxPacker(p) != "" },
		Question: "Which step's command does that option change?",
		Choices:  []string{"cc1", "ptxas", "fatbinary"},
		answer:   ptxPacker,
		hint:     "Type the option into the search box, or look for the new arrow.",
		moral:    "The PTX was made all along. The option only hands it to fatbinary as one more image.",
	},
	{
		Title: "Separate compilation",
		Text: "So far each file's GPU code had to be complete. For a [kernel] to call a function in another file, that code must be " +
			"[relocatable|relocatable device code]. The objects then carry it unlinked, in an [offload binary].",
		Command:  "clang++ -O2 --offload-arch=sm_80 main.cu square.cu -lcudart",
		Task:     "Let main.cu's kernel call into square.cu, with `-fgpu-rdc`.",
		Solution: "clang++ -O2 --offload-arch=sm_80 -fgpu-rdc main.cu square.cu -lcudart",
		isDone:   some(is(jobs.NVLink)),
		Question: "Which tool resolves the call between the two files' GPU code?",
		Choices:  []string{"ptxas", "packager", "nvlink", "ld"},
		answer:   ofFirst(tool, linksDevice),
		hint:     "Find the step in the GPU's lane that comes after both files, and makes one cubin.",
		moral:    "That is the [device link]. The [fat binary] has moved too: there is now one for the program, in place of one for each file.",
	},
	{
		Title: "The linker wrapper",
		Text: "Builds usually link in a command of their own. Given only objects, clang cannot tell that they hold GPU code, and runs the plain linker. " +
			"The [device link] and the [registration] are the work of the [linker wrapper], whose steps are drawn dashed.",
		Command:  "clang++ --offload-arch=sm_80 main.o square.o -lcudart",
		Task:     "This link would drop the objects' GPU code. Ask for the wrapper, with `--offload-link`.",
		Solution: "clang++ --offload-arch=sm_80 --offload-link main.o square.o -lcudart",
		isDone:   some(linksDevice),
		Question: "Which step writes the code that hands the kernels to the runtime?",
		Choices:  []string{"extract", "nvlink", "register", "ld"},
		answer:   ofFirst(tool, func(s *pipeline.Step) bool { return s.Wrapper != nil && s.Stage == linkplan.Register }),
		hint:     "It makes one more object for the host, just before the host's link.",
		moral:    "That object's constructor runs before main. Without it the program links, and every launch fails.",
	},
	{
		Title: "HIP",
		Text: "HIP is CUDA's model for AMD's GPUs, and the pipeline has the same shape with other tools. " +
			"The GPU loads a [code object], and several of those are packed into a [bundle].",
		Command:  "clang++ -O2 --offload-arch=sm_80 -c scale.cu",
		Task:     "Make it HIP: call the file `scale.hip`, and compile for `gfx90a`.",
		Solution: "clang++ -O2 --offload-arch=gfx90a -c scale.hip",
		isDone:   some(is(jobs.Linker), in("gfx90a")),
		Question: "Which tool makes the code object?",
		Choices:  []string{"cc1", "lld", "bundler"},
		answer:   ofFirst(tool, is(jobs.Linker), in("gfx90a")),
		hint:     "A code object is a shared library for the GPU. What makes shared libraries?",
		moral:    "LLVM writes AMD's machine code itself, so there is no PTX and no vendor's assembler. Even one file is linked.",
	},
	{
		Title: "OpenMP",
		Text: "With OpenMP, a [target region] in plain C or C++ becomes a [kernel]. The compiler invents the kernels' names, " +
			"so the two sides must agree on them. Device code is always linked, by the [linker wrapper].",
		Command:  "clang -O2 -fopenmp main.c",
		Task:     "These regions would run on the host. Offload them to `gfx90a`.",
		Solution: "clang -O2 -fopenmp --offload-arch=gfx90a main.c",
		isDone:   some(has("-fopenmp-is-target-device")),
		Question: "Whose compile runs first?",
		Choices:  []string{"the host's", "the device's"},
		answer: ofFirst(func(s *pipeline.Step) string {
			return map[bool]string{false: "the host's", true: "the device's"}[s.OnDevice()]
		}, is(jobs.Compiler)),
		hint:  "Follow the arrows back from the device's cc1.",
		moral: "Unlike in CUDA. The host's [bitcode] lists the regions, and the device's compile reads that list.",
	},
	{
		Title: "LTO and its plugin",
		Text: "With [LTO], cc1 writes [bitcode] in place of machine code, and the link optimises all files as one. " +
			"A linker that is not LLVM's own cannot read bitcode, and needs a [plugin|linker plugin] for it.",
		Command:  "clang++ -O2 --offload-arch=sm_80 -fgpu-rdc main.cu square.cu -lcudart",
		Task:     "Optimise across the files: `-flto` does so for the host, and `-foffload-lto` for the GPU. Add both, and watch ptxas go.",
		Solution: "clang++ -O2 --offload-arch=sm_80 -fgpu-rdc -flto -foffload-lto main.cu square.cu -lcudart",
		isDone: func(p *pipeline.Pipeline) bool {
			return some(is(jobs.Compiler), in("sm_80"), has("-flto="))(p) && some(is(jobs.Linker), has("-plugin-opt"))(p)
		},
		Question: "What turns the host's bitcode into machine code?",
		Choices:  []string{"cc1", "LLVMgold.so, loaded by the linker", "the linker itself"},
		answer: func(p *pipeline.Pipeline) string {
			if some(is(jobs.Linker), in("host"), has("LLVMgold.so"))(p) {
				return "LLVMgold.so, loaded by the linker"
			}
			return "the linker itself"
		},
		hint:  "Search for `-plugin`, and open the last step.",
		moral: "GNU ld loads LLVM as a plugin, while lld has it built in. Add or remove `-fuse-ld=lld`, and the answer changes.",
	},
}

func linksDevice(s *pipeline.Step) bool { return s.Wrapper != nil && s.Stage == linkplan.DeviceLink }

// ptxPacker names the tool that embeds PTX, if one does.
func ptxPacker(p *pipeline.Pipeline) string {
	return cmp.Or(ofFirst(tool, has("kind=ptx"))(p), ofFirst(tool, has("profile=compute_"))(p))
}
