package playground

// Term is an entry of the glossary, written as a lesson's texts are. docs/glossary.md is made of them.
type Term struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

var glossary = [...]Term{
	{"architecture", "One design of GPU, such as `sm_80` or `gfx90a`. Machine code is made for each that `--offload-arch` names."},
	{"bitcode", "LLVM's intermediate representation, or IR, in its binary form. It has been parsed and perhaps optimised, and is not yet machine code."},
	{"bundle", "HIP's container, made by `clang-offload-bundler`. It holds a [code object] for each [architecture]."},
	{"cc1", "Clang's compiler proper, run as `clang -cc1`. One run compiles one source for one target."},
	{"code object", "The machine code for one AMD GPU, in the form of an ELF shared library."},
	{"cubin", "The machine code for one NVIDIA GPU, in an ELF file."},
	{"device", "The processor that work is offloaded to, usually a GPU."},
	{"device link", "The link of one [device]'s code from several files. It is apart from the host's link, and comes before it."},
	{"driver", "The program that you run as `clang`. It compiles nothing, but plans and starts the steps that do. It is not the GPU's driver."},
	{"fat binary", "One file with the code for several [architectures|architecture], from which the [runtime] picks. CUDA's is made by `fatbinary`."},
	{"host", "The processor that runs `main` and launches the [kernels|kernel]."},
	{"kernel", "A function that the [host] starts on the [device], where many threads run it at once."},
	{"linker plugin", "A library that lets GNU ld or gold read [bitcode]. LLVM's is `LLVMgold.so`, and must be at least as new as the compiler."},
	{"linker wrapper", "The program that stands before the host's linker. It takes the device code out of the objects, runs each [device link], and adds the [registration]."},
	{"LTO", "Link-time optimisation. Objects hold [bitcode], and machine code is made during the link, when all of the program is known."},
	{"offload binary", "A piece of device code with a label that names its target. The packager makes it, and it travels in the `.llvm.offloading` section of a host object."},
	{"PTX", "NVIDIA's portable assembly language. [ptxas] compiles it ahead of time, or the GPU's driver does when a program loads."},
	{"ptxas", "NVIDIA's assembler. It optimises [PTX], allocates registers and writes a [cubin]."},
	{"registration", "Code that runs before `main`, hands the device code to the [runtime], and tells it the name of each [kernel]."},
	{"relocatable device code", "Device code that may refer to other files' functions and variables, and so needs a [device link]. `-fgpu-rdc` asks for it."},
	{"runtime", "The library that loads device code and launches kernels: `libcudart`, `libamdhip64` or `libomptarget`."},
	{"target region", "The statement below `#pragma omp target`. It is compiled both as a [kernel] and for the [host], which runs it if there is no device."},
	{"triple", "A target's name, by processor, vendor and system, such as `x86_64-pc-linux-gnu` or `nvptx64-nvidia-cuda`."},
}
