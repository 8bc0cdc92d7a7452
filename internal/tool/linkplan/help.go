package linkplan

const version = "gdriver linker-wrapper, compatible with clang-linker-wrapper version 22\n"

const help = `Usage: gdriver linker-wrapper --linker-path=PATH [OPTIONS] [--] LINKER-ARGUMENTS

Links the device code in the inputs, then runs the host linker with objects that
register it. Any argument that is not listed here goes to the linker unchanged.

  --linker-path=PATH          the host linker
  --host-triple=TRIPLE        the host; by default that of the first object
  --cuda-path=DIR             the CUDA toolkit, for nvlink, ptxas and fatbinary
  --device-compiler=[T=]ARG   add ARG to the clang command of each device link, or of triple T
  --device-linker=[T=]ARG     the same for the device linker
  --bitcode-library=K-T-A=F   link the file F into the image of kind K, triple T, architecture A
  --opt-level=O0|O1|O2|O3     optimize device bitcode at this level
  --device-debug              link device code with -g
  --ptxas-arg=ARG             pass ARG to ptxas when it assembles linked bitcode
  --embed-bitcode             embed linked bitcode, to be compiled at run time
  --pass-remarks=REGEXP       report what matching passes did to device bitcode
  --pass-remarks-missed=REGEXP, --pass-remarks-analysis=REGEXP
                              report what they could not do, and why
  --offload-opt=ARG, -mllvm ARG
                              pass ARG to LLVM as it compiles device bitcode
  --compress, --compression-level=N
                              compress the HIP fat binary
  --emit-fatbin-only          write the packed images to the output and stop
  --emit-registration-only    write the object that registers them and stop, as nvcc -dlink does
  --wrapper-jobs=N            link at most N targets at once
  --dry-run                   print the commands and run none
  --wrapper-verbose           print the commands, and why each archive member is taken or not
  --verbose                   the same, and make the device tools verbose
  --print-wrapped-module      print the registration code as LLVM IR
  --save-temps                keep intermediate files in the current folder
  --help, --help-hidden       print this text, or a longer one
  --version, --v              print the version

Read as the linker reads them, and passed on:
  -o FILE, -L DIR, -l NAME, -r, --sysroot=DIR, @FILE, -Bstatic, --whole-archive,
  --push-state, --start-group, --start-lib, linker scripts
`

const hiddenHelp = `
Rarely needed:
  --should-extract=ARCH       link ARCH even if only archive members have code for it
  --override-image=KIND=FILE  register the ELF file as it is, in place of any device link
  --wrapper-time-trace=FILE   write the steps' times in Chrome's trace format
  --wrapper-time-trace-granularity=N
                              leave out steps shorter than N microseconds (default 500)
  --linker-arg=ARG, --compiler-arg=ARG
                              other names for --device-linker and --device-compiler
  --triple=T, --arch=A, --whole-program
                              accepted, without effect
`

func answer(question string) string {
	switch question {
	case "--help":
		return help
	case "--help-hidden":
		return help + hiddenHelp
	default:
		return version
	}
}
