package nvcc

import "github.com/gdriver/gdriver/internal/cmdline/equivalent"

const (
	dropped     = equivalent.Dropped
	approximate = equivalent.Approximate
	refused     = equivalent.Refused
)

const (
	byDefault     = "clang does that by default"
	ownFrontend   = "it tunes nvcc's own frontend"
	ownSteps      = "it tunes nvcc's own steps"
	noWarning     = "clang has no such warning"
	forWindows    = "it is for Windows"
	onlyNVCC      = "only nvcc writes that format"
	hostItself    = "clang compiles the host's code itself"
	takesHostsOwn = "clang takes the host's options itself"
	lastBits      = "results may differ in their last bits"
	// none is a template without words.
	none = " "
)

// table has the options of nvcc 12.9 and 13, and the few that it takes without listing them.
// A row without words, a setting or a note asks for what clang does anyway.
var table = [...]option{
	// What to make.
	{names: "--link -link", phase: program},
	{names: "--lib -lib", phase: library, advice: "compile with -c, and archive the objects with ar"},
	{names: "--device-link -dlink", phase: deviceLink, advice: "leave this step out, and add --offload-link to the program's own link"},
	{names: "--compile -c", phase: object, isShared: true},
	{names: "--device-c -dc", phase: object, sets: deviceC, alone: "-fgpu-rdc -c"},
	{names: "--device-w -dw", phase: object, sets: deviceW, alone: "-fno-gpu-rdc -c"},
	{names: "--fatbin -fatbin", phase: fatbin, advice: "compile with -c, and take the device code out with \"gdriver inspect --extract\""},
	{names: "--cubin -cubin", phase: cubin, alone: "--offload-device-only -c", advice: "without -o the file has another name"},
	{names: "--ptx -ptx", phase: ptx, alone: "--offload-device-only -S", advice: "without -o the file is named *.s"},
	{names: "--preprocess -E", phase: preprocessed, clang: "-E", isShared: true},
	{names: "--generate-dependencies -M", phase: dependencies, clang: "-M", isShared: true},
	{names: "--generate-nonsystem-dependencies -MM", phase: dependencies, clang: "-MM", isShared: true},
	{names: "--cuda -cuda", fit: refused, note: "clang makes no C++ text of the host's part"},
	{names: "--optix-ir -optix-ir --ltoir -ltoir", fit: refused, note: onlyNVCC},
	{names: "--run -run", fit: refused, note: "build the program, then run it"},
	{names: "--run-args -run-args", takes: list, fit: dropped, note: "it counts only with -run"},
	{names: "--clean-targets -clean", fit: refused, note: "remove the files yourself"},
	{names: "--host-relocatable-link --relocatable-link -r", fit: refused, note: "link the objects with ld -r, and run -dlink later", isShared: true},

	// Files.
	{names: "--output-file -o", takes: oneValue, sets: outputFile, isShared: true},
	{names: "--output-directory -odir", takes: oneValue, sets: outputDir, advice: "run clang in that folder, or name the output with -o"},
	{names: "--x -x", takes: oneValue, values: "cu", sets: language, alone: "-x cuda"},
	{names: "--x -x", takes: oneValue, values: "c c++", sets: language, isShared: true},
	{names: "--options-file -optf", takes: paths, sets: optionsFile, alone: "@%"},
	{names: "--generate-dependencies-with-compile -MD", clang: "-MD", at: compile, sets: listsHeaders, isShared: true},
	{names: "--generate-nonsystem-dependencies-with-compile -MMD", clang: "-MMD", at: compile, sets: listsHeaders, isShared: true},
	{names: "--dependency-output -MF", takes: oneValue, clang: "-MF %", at: compile, isShared: true},
	{names: "--dependency-target-name -MT", takes: oneValue, clang: "-MT %", at: compile, sets: dependencyTarget, isShared: true},
	{names: "--generate-dependency-targets -MP", clang: "-MP", at: compile, isShared: true},
	{names: "--keep -keep", clang: "-save-temps", fit: approximate, note: "the files have other names"},
	{names: "--save-temps -save-temps", clang: "-save-temps", fit: approximate, note: "the files have other names", isShared: true},
	{names: "--keep-dir -keep-dir", takes: oneValue, fit: approximate, note: "clang keeps such files in the working folder", advice: "run clang in that folder"},
	{names: "--objdir-as-tempdir -objtemp", fit: dropped, note: "TMPDIR says where temporary files go"},

	// The preprocessor.
	{names: "--define-macro -D", takes: list, clang: "-D%", at: macros, isShared: true},
	{names: "--undefine-macro -U", takes: list, clang: "-U%", at: macros, isShared: true},
	{names: "--include-path -I", takes: paths, clang: "-I%", at: includes, isShared: true},
	{names: "--system-include -isystem", takes: paths, clang: "-isystem %", at: systemIncludes, isShared: true},
	{names: "--pre-include -include", takes: paths, clang: "-include %", at: compile, isShared: true},
	{names: "--default-stream -default-stream", takes: oneValue, values: "per-thread", clang: "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1", at: lastMacros},
	{names: "--default-stream -default-stream", takes: oneValue, values: "legacy null"},

	// Architectures.
	{names: "--gpu-architecture -arch", takes: oneValue, values: "native", sets: arch, alone: "--offload-arch=native"},
	{names: "--gpu-architecture -arch", takes: oneValue, values: "all all-major", sets: arch, advice: "name each architecture with --offload-arch="},
	{names: "--gpu-architecture -arch", takes: oneValue, sets: arch},
	{names: "--gpu-code -code", takes: paths, sets: code},
	{names: "--generate-code -gencode", takes: oneValue, sets: gencode},
	{names: "--machine -m", takes: oneValue, values: "64", isShared: true},
	{names: "--m64 -m64", isShared: true},
	{names: "--no-align-double", fit: dropped, note: "it is for 32-bit hosts"},

	// Separate compilation.
	{names: "--relocatable-device-code -rdc", takes: oneValue, values: "true", sets: relocatable, alone: "-fgpu-rdc"},
	{names: "--relocatable-device-code -rdc", takes: oneValue, values: "false", sets: relocatable, alone: "-fno-gpu-rdc"},
	{names: "--dlink-time-opt -dlto --lto -lto", sets: linkTimeOpt, alone: "-foffload-lto", advice: "its objects do not mix with those of nvcc -dlto"},
	{names: "--gen-opt-lto -gen-opt-lto", fit: dropped, note: ownSteps},
	{names: "--no-device-link -nodlink", sets: noDeviceLink},
	{names: "--relocatable-ptx -reloc-ptx", fit: approximate, note: "the device link embeds no PTX"},
	{names: "--extensible-whole-program -ewp", fit: refused, note: "clang has no such mode; use -rdc=true"},
	{names: "--compile-as-tools-patch -astoolspatch", fit: refused, note: onlyNVCC},

	// Device code.
	{names: "--device-debug -G", sets: deviceDebug, alone: "-Xarch_device -g --cuda-noopt-device-debug"},
	{names: "--dopt -dopt", takes: oneValue, values: "on", sets: deviceOpt},
	{names: "--generate-line-info -lineinfo", sets: lineInfo, alone: "-Xarch_device -gline-directives-only"},
	{
		names: "--use_fast_math -use_fast_math", sets: fastMath, clang: "-fgpu-approx-transcendentals", at: device, fit: approximate, note: lastBits,
		alone: "-fgpu-approx-transcendentals -fgpu-flush-denormals-to-zero -Xarch_device -fapprox-func", advice: lastBits,
	},
	{names: "--ftz -ftz", takes: oneValue, values: "true", sets: flushToZero, alone: "-fgpu-flush-denormals-to-zero"},
	{names: "--ftz -ftz", takes: oneValue, values: "false", sets: flushToZero, alone: "-fno-gpu-flush-denormals-to-zero"},
	{names: "--prec-div -prec-div", takes: oneValue, values: "true", sets: preciseDivision},
	{names: "--prec-div -prec-div", takes: oneValue, values: "false", sets: preciseDivision, alone: "-mllvm -nvptx-prec-divf32=1"},
	{names: "--prec-sqrt -prec-sqrt", takes: oneValue, values: "true", sets: preciseRoot, advice: "call __fsqrt_rn, or from clang 21 on pass -mllvm " + preciseRoots},
	{names: "--prec-sqrt -prec-sqrt", takes: oneValue, values: "false", sets: preciseRoot},
	{names: "--fmad -fmad", takes: oneValue, values: "true"},
	{names: "--fmad -fmad", takes: oneValue, values: "false", clang: "-Xarch_device -ffp-contract=off -Xcuda-ptxas --fmad=false", at: device},
	{names: "--maxrregcount -maxrregcount", takes: number, values: "0"},
	{names: "--maxrregcount -maxrregcount", takes: number, clang: "-Xcuda-ptxas --maxrregcount=%", at: device},
	{names: "--resource-usage -res-usage", sets: resourceUsage, alone: "-Xcuda-ptxas -v"},
	{names: "--entries -e", takes: oneValue, clang: "-Xcuda-ptxas --entry=%", at: device, isShared: true},
	{names: "--device-stack-protector -device-stack-protector", takes: oneValue, values: "true", clang: "-Xcuda-ptxas --device-stack-protector=true", at: device},
	{names: "--device-stack-protector -device-stack-protector", takes: oneValue, values: "false"},
	{names: "--fdevice-sanitize -fdevice-sanitize", takes: oneValue, values: "memcheck", clang: "-Xcuda-ptxas --sanitize=%", at: device},
	{names: "--Ofast-compile -Ofc", takes: oneValue, values: "0 min mid max", clang: "-Xcuda-ptxas --Ofast-compile=%", at: device, fit: approximate, note: "only ptxas saves time"},
	{names: "--split-compile -split-compile", takes: number, clang: "-Xcuda-ptxas --split-compile=%", at: device, fit: approximate, note: "only ptxas uses the threads"},
	{names: "--split-compile-extended -split-compile-extended --jump-table-density -jtd", takes: number, fit: dropped, note: ownSteps},
	{names: "--optimization-info -opt-info", takes: list, values: "inline", clang: "-Xarch_device -Rpass=inline", at: device, fit: approximate, note: "the remarks are clang's"},
	{names: "--extra-device-vectorization -extra-device-vectorization --skip-ptx-semantics-check -skip-ptx-semantics-check", fit: dropped, note: ownSteps},
	{names: "--source-in-ptx -src-in-ptx", fit: approximate, note: "clang's PTX does not quote the source"},
	{names: "--restrict -restrict", fit: approximate, note: "clang assumes it only of parameters that say __restrict__, so kernels may be slower"},
	{names: "--keep-device-functions -keep-device-functions", fit: dropped, note: byDefault},
	{names: "--fdevice-syntax-only -fdevice-syntax-only", fit: approximate, note: "device code is compiled all the same"},
	{names: "--no-compress -no-compress", clang: "-Xcuda-fatbinary --compress=false", at: device},
	{names: "--compress-mode -compress-mode", takes: oneValue, values: "default size speed balance none", clang: "-Xcuda-fatbinary --compress-mode=%", at: device},

	// The host's code.
	{names: "--optimize -O", takes: number, sets: hostLevel, alone: "-O%"},
	{names: "--debug -g", clang: "-g", at: host, isShared: true},
	{names: "--profile -pg", clang: "-pg", at: host, isShared: true},
	{names: "--frandom-seed -frandom-seed", takes: oneValue, clang: "-frandom-seed=%", at: compile, isShared: true},
	{
		names: "--static-global-template-stub -static-global-template-stub", takes: oneValue, values: "true",
		fit: approximate, note: "with clang, the sources that instantiate one kernel template share its stub",
	},
	{
		names: "--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility", takes: oneValue, values: "true",
		fit: approximate, note: "with clang, kernels and device variables have the visibility of other symbols",
	},
	{
		names: "--static-global-template-stub -static-global-template-stub --device-entity-has-hidden-visibility -device-entity-has-hidden-visibility",
		takes: oneValue, values: "false",
	},

	// The language.
	{names: "--std -std", takes: oneValue, values: "c++03 c++11 c++14 c++17 c++20", sets: standard, alone: "-std=%"},
	{names: "--no-exceptions -noeh", clang: "-fno-exceptions", at: compile},
	{names: "--ftemplate-depth -ftemplate-depth", takes: number, clang: "-ftemplate-depth=%", at: compile},
	{names: "--ftemplate-backtrace-limit -ftemplate-backtrace-limit", takes: number, clang: "-ftemplate-backtrace-limit=%", at: compile},
	{names: "--expt-relaxed-constexpr -expt-relaxed-constexpr", clang: "-D__CUDACC_RELAXED_CONSTEXPR__", at: device, alone: none},
	{names: "--extended-lambda -extended-lambda --expt-extended-lambda -expt-extended-lambda", clang: "-D__CUDACC_EXTENDED_LAMBDA__", at: device, alone: none},
	{
		names: "--no-host-device-initializer-list -nohdinitlist --no-host-device-move-forward -nohdmoveforward",
		fit:   dropped, note: "clang lets device code call all that is constexpr",
	},

	// Diagnostics.
	{names: "--disable-warnings -w", clang: "-w -Xcuda-ptxas --disable-warnings", at: compile, alone: "-w"},
	{names: "--Werror -Werror", takes: list, values: "all-warnings", clang: "-Werror -Xcuda-ptxas --warning-as-error", at: compile, fit: approximate, note: "clang warns of other things", alone: "-Werror"},
	{names: "--Werror -Werror", takes: list, values: "reorder deprecated-declarations", clang: "-Werror=%", at: compile},
	{names: "--Werror -Werror", takes: list, values: "cross-execution-space-call"},
	{names: "--Werror -Werror", takes: list, values: "default-stream-launch missing-launch-bounds ext-lambda-captures-this", fit: approximate, note: noWarning},
	{names: "--Wreorder -Wreorder", clang: "-Wreorder", at: compile},
	{names: "--Wno-deprecated-declarations -Wno-deprecated-declarations", clang: "-Wno-deprecated-declarations", at: compile},
	{
		names: "--Wdefault-stream-launch -Wdefault-stream-launch --Wmissing-launch-bounds -Wmissing-launch-bounds --Wext-lambda-captures-this -Wext-lambda-captures-this",
		fit:   approximate, note: noWarning,
	},
	{names: "--Wno-deprecated-gpu-targets -Wno-deprecated-gpu-targets", fit: dropped, note: noWarning},
	{names: "--display-error-number -err-no --no-display-error-number -no-err-no", fit: dropped, note: ownFrontend},
	{names: "--diag-error -diag-error --diag-suppress -diag-suppress --diag-warn -diag-warn", takes: list, fit: dropped, note: ownFrontend},
	{names: "--brief-diagnostics -brief-diag", takes: oneValue, values: "true", clang: "-fno-caret-diagnostics", at: compile},
	{names: "--brief-diagnostics -brief-diag", takes: oneValue, values: "false"},

	// Linking.
	{names: "--library -l", takes: paths, clang: "-l%", at: libraries, isShared: true},
	{names: "--library-path -L", takes: paths, clang: "-L%", at: libraryDirs, isShared: true},
	{names: "--shared -shared", clang: "-shared", at: beforeInputs, isShared: true},
	{names: "--cudart -cudart", takes: oneValue, values: "static", sets: runtimeLibrary, alone: staticRuntime},
	{names: "--cudart -cudart", takes: oneValue, values: "shared", sets: runtimeLibrary, alone: "-lcudart"},
	{names: "--cudart -cudart", takes: oneValue, values: "none", sets: runtimeLibrary},
	{names: "--cudadevrt -cudadevrt", takes: oneValue, values: "static", sets: deviceRuntime, alone: "-lcudadevrt"},
	{names: "--cudadevrt -cudadevrt", takes: oneValue, values: "none", sets: deviceRuntime},
	{names: "--host-linker-script -hls", takes: oneValue, values: "use-lcs gen-lcs", fit: refused, note: "only nvlink writes that script, under nvcc"},
	{names: "--augment-host-linker-script -aug-hls", fit: dropped, note: "it counts only with -hls"},

	// Other tools.
	{names: "--compiler-options -Xcompiler", takes: toolWords, clang: "%", at: userHost, advice: "the device's pass gets it too, unless -Xarch_host precedes it"},
	{names: "--linker-options -Xlinker", takes: toolWords, clang: "-Xlinker %", at: userLinker, isShared: true},
	{names: "--ptxas-options -Xptxas", takes: toolWords, clang: "-Xcuda-ptxas %", at: userPtxas},
	{names: "--fatbin-options -Xfatbin", takes: toolWords, clang: "-Xcuda-fatbinary %", at: device},
	{names: "--nvlink-options -Xnvlink", takes: toolWords, clang: "-Xoffload-linker %", at: beforeInputs},
	{names: "--cudafe-options -Xcudafe", takes: toolWords, fit: dropped, note: ownFrontend},
	{names: "--cicc-options -Xcicc", takes: toolWords, fit: approximate, note: "clang does cicc's work, and has other options"},
	{names: "--archive-options -Xarchive", takes: toolWords, fit: approximate, note: "clang gives llvm-ar options of its own"},
	{names: "--archiver-binary -arbin", takes: oneValue, fit: dropped, note: "clang runs llvm-ar"},
	{names: "--compiler-bindir -ccbin", takes: oneValue, sets: hostCompiler, fit: dropped, note: hostItself},
	{names: "--allow-unsupported-compiler -allow-unsupported-compiler", fit: dropped, note: hostItself},
	{names: "--forward-unknown-to-host-compiler -forward-unknown-to-host-compiler", sets: forwardToCompiler, advice: takesHostsOwn, alone: none},
	{names: "--forward-unknown-to-host-linker -forward-unknown-to-host-linker", sets: forwardToLinker, advice: takesHostsOwn, alone: none},
	{names: "--forward-unknown-opts -forward-unknown-opts", sets: forwardToBoth, advice: takesHostsOwn, alone: none},
	{names: "--qpp-config -qpp-config", takes: oneValue, fit: refused, note: "it is for QNX"},

	// The driver itself.
	{names: "--dryrun -dryrun", clang: "-###", sets: verbose},
	{names: "--verbose -v", clang: "-v", sets: verbose, isShared: true},
	{names: "--verbose2 -v2", fit: dropped, note: ownSteps},
	{names: "--threads -t", takes: number, fit: dropped, note: "gdriver compiles the architectures at once by default"},
	{names: "--jobserver -jobserver", fit: dropped, note: "gdriver joins Make's jobserver by default"},
	{names: "--time -time", takes: oneValue, fit: approximate, note: "no table is written; \"gdriver explain --run\" times the steps", isShared: true},
	{names: "--fdevice-time-trace -fdevice-time-trace", takes: oneValue, fit: approximate, note: "no trace is written; clang has -ftime-trace"},
	{names: "--dont-use-profile -noprof", fit: approximate, note: "the toolkit's folders are searched all the same"},
	{names: "--libdevice-directory -ldir --target-directory -target-dir", takes: oneValue, fit: approximate, note: "the toolkit's own folders are used"},
	{names: "--use-local-env -use-local-env --force-cl-env-setup -force-cl-env-setup", fit: dropped, note: forWindows},
	{names: "--input-drive-prefix -idp --dependency-drive-prefix -ddp --drive-prefix -dp", takes: oneValue, fit: dropped, note: forWindows},
	{names: "--version -V", sets: version, isShared: true},
	{names: "--help -h", sets: help, isShared: true},
	{names: "--list-gpu-code -code-ls", sets: listCode, advice: "use --target=nvptx64 --print-supported-cpus"},
	{names: "--list-gpu-arch -arch-ls", sets: listArch, advice: "use --target=nvptx64 --print-supported-cpus"},
}
