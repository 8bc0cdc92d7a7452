package release

// Changes in the order of a cc1 command's flags.
var (
	LateConvergence        = since(20, "release-cc1-order", "cc1 gets -fconvergent-functions after the instrumentation flags, and also gets -fno-convergent-functions")
	LateSanitizers         = since(20, "release-cc1-order", "cc1 gets the sanitizers' flags after those of -Xclang and -mllvm, not after OpenMP's")
	EarlyOptimizationLevel = since(21, "release-cc1-order", "cc1 gets -O right after the triple, not after the include paths")
	SectionFlagsTogether   = since(23, "release-cc1-order", "cc1 gets -fdata-sections before the flags for basic blocks")
)

// Changes in the flags that cc1 gets for a language and its dialects.
var (
	SizedDeallocation      = since(19, "release-cc1-language", "sized deallocation is on by default, so cc1 gets -fno-sized-deallocation")
	RelaxedTemplates       = since(19, "release-cc1-language", "-frelaxed-template-template-args is the default, and both forms of the option are deprecated")
	AsyncExceptionsForMSVC = since(19, "release-cc1-language", "-fasync-exceptions is unused on Linux and GPUs, where it used to turn exceptions on")
	OpenCLFiniteMath       = since(20, "release-cc1-language", "-cl-finite-math-only also gives cc1 -menable-no-infs and -menable-no-nans")
	PreprocessedOpenCL     = since(21, "release-cc1-language", "OpenCL gets its default header and flags after preprocessing too, as with -save-temps")
	NoOffloadlib           = since(21, "release-cc1-language", "-nogpulib reaches cc1 as --no-offloadlib")
	MSLayoutFlag           = since(22, "release-cc1-language", "-mms-bitfields and -mno-ms-bitfields reach cc1 as -fms-layout-compatibility=")
	NoOpenACCOverride      = since(22, "release-cc1-language", "-fexperimental-openacc-macro-override is unused")
	PreviewStandard        = since(22, "release-cc1-language", "-std=c++23preview counts as C++20 or later, which has modules")
	CXX2DStandard          = since(23, "release-cc1-language", "-std=c++2d and -std=c++26preview count as C++20 or later, which has modules")
	AnonymousStructs       = since(23, "release-cc1-language", "-fms-extensions and -fms-compatibility give cc1 -fms-anonymous-structs")
	NoGPUExceptions        = since(23, "release-cc1-language", "C++ that is compiled straight for a GPU has no exceptions by default")
	WindowsUnwindFlag      = since(23, "release-cc1-language", "-fwinx64-eh-unwindv2= reaches cc1 as -fwinx64-eh-unwind=")
	ClangIR                = since(20, "release-cc1-language", "-fclangir reaches cc1")
)

// Changes in optimisation options.
var (
	OfastDeprecated             = since(19, "release-cc1-optimize", "-Ofast is deprecated")
	PointerTBAA                 = since(20, "release-cc1-optimize", "alias analysis tells pointer types apart by default, so cc1 gets -no-pointer-tbaa in place of -pointer-tbaa")
	PointerOverflow             = since(20, "release-cc1-optimize", "-fno-strict-overflow also means -fwrapv-pointer, and the last of it and -fwrapv wins")
	OrderFileDeprecated         = since(20, "release-cc1-optimize", "-forder-file-instrumentation is deprecated")
	VectorLibraryTargets        = since(21, "release-cc1-optimize", "-fveclib=libmvec and -fveclib=AMDLIBM are errors on targets that lack the library")
	OgKeepsVariables            = since(21, "release-cc1-optimize", "-Og gives cc1 -fextend-variable-liveness=all")
	VectorizeOutlastsO          = since(22, "release-cc1-optimize", "a later -O no longer undoes -fno-vectorize and -fno-slp-vectorize")
	SpeculativeDevirtualization = since(22, "release-command-line", "-fdevirtualize-speculatively reaches cc1")
	OfastAlwaysWarns            = since(23, "release-cc1-optimize", "-Ofast warns in new words, and even when a later -O overrides it")
	MSCompatibilityWraps        = since(23, "release-cc1-optimize", "-fms-compatibility implies -fwrapv, which cc1 now gets after it")
	KernelTruncatesBools        = since(23, "release-cc1-optimize", "-mkernel and -fapple-kext give cc1 -load-bool-from-mem=truncate")
)

// Changes in the layout of code and of the stack.
var (
	AArch64BlockSections  = since(19, "release-cc1-layout", "AArch64 takes -fbasic-block-sections=")
	BlockLabelsDeprecated = since(20, "release-cc1-layout", "-fbasic-block-sections=labels is deprecated, and reaches cc1 as -fbasic-block-address-map")
	NoPLTTargets          = since(20, "release-cc1-layout", "-fno-plt is unused except on x86 and AArch64")
	PowerPCStackGuard     = since(20, "release-cc1-layout", "PowerPC takes -mstack-protector-guard= and its register and offset")
	StackAlignmentChecked = since(21, "release-cc1-layout", "-mstack-alignment= must be a power of two")
	CallFrameFlag         = since(22, "release-cc1-layout", "cc1 gets -fdwarf2-cfi-asm in place of -D__GCC_HAVE_DWARF2_CFI_ASM=1, and users can turn it on and off")
	AArch64GuardRegisters = since(23, "release-cc1-layout", "-mstack-protector-guard-reg= takes AArch64's thread and fault address registers")
)

// Changes in headers and modules.
var (
	LateLibcWrappers       = since(19, "release-cc1-headers", "OpenMP offloading searches llvm_libc_wrappers after the C++ library's headers, not first")
	ModuleFileDepsMode     = since(23, "release-cc1-headers", "cc1 gets -module-file-deps=all in place of -module-file-deps, and the last of the options for it wins")
	InterfaceClashWarning  = since(21, "release-cc1-modules", "--precompile with -fmodules-reduced-bmi warns that both write the same file")
	ReducedModuleInterface = since(22, "release-cc1-modules", "a C++20 module unit is compiled by one job, which gets -fmodules-reduced-bmi and writes the interface beside the object")
	InterfaceInWorkDir     = since(22, "release-cc1-modules", "-fmodule-output writes into the working folder, and no longer beside the source")
	NoCXXModulesFlag       = since(22, "release-cc1-modules", "-fno-cxx-modules reaches cc1 wherever modules are on, and is never unused")
	ModuleOutputCannot     = since(20, "release-cc1-modules", "the error for -fmodule-output with several architectures says \"cannot\", not \"can't\"")
)

// Changes in how the command line is read.
var (
	ConfigKeepsAliases   = since(20, "release-command-line", "with a configuration file, messages still quote an alias such as -gz as it was written")
	ForeignOptionsAlways = since(21, "release-command-line", "an option of another target is an error also with -Qunused-arguments, and after other errors")
	UnusedCompileOnly    = since(20, "release-command-line", "-c is called unused where -E or -S ends the compile earlier")
	ConfigLinkOptions    = since(20, "release-command-line", "in a configuration file, an option that starts with $ follows the inputs of a link")
	ColorsOffToCC1       = since(23, "release-command-line", "-fno-color-diagnostics reaches cc1, which also gets it for NO_COLOR")
	LinkOnlyByAllInputs  = since(20, "release-command-line", "compile options go unremarked only if no input is compiled, where the last input used to decide")
	ExceptionsAlwaysRead = since(19, "release-command-line", "-fexceptions and -fno-exceptions are never called unused")
)
