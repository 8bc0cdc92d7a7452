package release

// Changes in where clang looks for the host's files.
var (
	PlainUsrLib64         = since(21, "release-host-folders", "libraries are looked for in /usr/lib64, and no longer in /usr/lib/../lib64")
	NoMultiarchPPCGCC     = since(19, "release-host-folders", "for PowerPC, Debian's cross GCC is found only by a triple that names it")
	NoMultiarchAArch64GCC = since(20, "release-host-folders", "for AArch64, Debian's cross GCC is found only by a triple that names it")
	RuntimeDirPerTriple   = since(19, "release-host-folders", "a part of compiler-rt that is not installed is named in the triple's folder, and no longer in lib/linux")
	FilesAboveResources   = since(19, "release-host-folders", "-print-file-name= and the search for start files also try clang's own lib folder")
	RuntimeDirMustExist   = since(22, "release-host-folders", "-print-runtime-dir names only a folder that exists")
	TargetHeaders         = since(23, "release-host-folders", "headers are also looked for in include/TRIPLE of clang's installation")
	GCCHeadersWarning     = since(22, "release-host-folders", "there is a warning if the GCC that is chosen lacks libstdc++'s headers and an older one has them")
)

// Changes in the sanitizers.
var (
	NumericalSanitizer       = since(19, "release-sanitizer-kinds", "-fsanitize= takes numerical")
	BitfieldSanitizer        = since(19, "release-sanitizer-kinds", "-fsanitize=implicit-conversion also checks bit-fields, and implicit-integer-conversion names the checks without them")
	TypeSanitizer            = since(20, "release-sanitizer-kinds", "-fsanitize= takes type")
	RealtimeSanitizer        = since(20, "release-sanitizer-kinds", "-fsanitize= takes realtime")
	AllocTokenSanitizer      = since(22, "release-sanitizer-kinds", "-fsanitize= takes alloc-token")
	UndefinedLacksVptr       = since(21, "release-sanitizer-kinds", "-fsanitize=undefined no longer includes vptr")
	MergedHandlers           = since(20, "release-sanitizer-checks", "cc1 is told with -fsanitize-merge= which checks may share a handler")
	BoundsHandlers           = since(20, "release-sanitizer-checks", "-fsanitize=local-bounds can report through UBSan's runtime, and gets -fsanitize-trap= when it does not")
	KernelUseAfterScope      = since(21, "release-sanitizer-checks", "-fsanitize=kernel-address gets -fsanitize-address-use-after-scope")
	MinimalCFI               = since(21, "release-sanitizer-checks", "-fsanitize=cfi can report through -fsanitize-minimal-runtime")
	CXXRuntimeOnDemand       = since(20, "release-sanitizer-runtimes", "ubsan_standalone_cxx is linked for the checks vptr and cfi, and no longer with all of UBSan")
	FixedRecovery            = since(20, "release-sanitizer-checks", "the kernel's sanitizers recover even after -fno-sanitize-recover=all")
	PartialLinkLacksRuntimes = since(21, "release-sanitizer-runtimes", "a link with -r gets no runtimes of sanitizers")
	MemtagOnLinux            = since(23, "release-sanitizer-runtimes", "a link with -fsanitize=memtag gets -z memtag-mode=, and is no longer an error outside Android")
	EntryExitCoverage        = since(23, "release-sanitizer-checks", "-fsanitize-coverage= takes trace-pc-entry-exit")
	TrapAllSpares            = since(21, "release-sanitizer-checks", "-fsanitize-trap=all leaves out the sanitizers that cannot trap")
	WrappingIsUnchecked      = since(19, "release-sanitizer-checks", "-fsanitize=undefined leaves out the overflows that -fwrapv and its relatives make legal")
	KCFIGeneralizes          = since(22, "release-sanitizer-checks", "-fsanitize-cfi-icall-generalize-pointers also works with kcfi")
	PPCKernelMemory          = since(19, "release-sanitizer-kinds", "-fsanitize=kernel-memory works on PowerPC")
	MinimalSafeStack         = since(23, "release-sanitizer-checks", "-fsanitize=safe-stack goes with -fsanitize-minimal-runtime")
	EarlyRuntimeSymbols      = since(19, "release-sanitizer-runtimes", "the -u that pulls in SafeStack or the statistics stands before the runtimes, not after them")
	FuzzerAfterShared        = since(23, "release-sanitizer-runtimes", "libFuzzer is linked after the shared runtimes, and brings the system libraries that it needs")
)

// Changes in profiling.
var (
	ProfileKindRead  = since(22, "release-profiles", "the driver reads the profile of -fprofile-use, and tells cc1 its kind")
	ProfileInference = since(21, "release-profiles", "a sample profile implies -fsample-profile-use-profi")
	ColdCoverageKind = since(21, "release-profiles", "-fprofile-generate-cold-function-coverage gives cc1 -fprofile-instrument=sample-coldcov")
	PatchablePPC     = since(22, "release-profiles", "-fpatchable-function-entry= works on little-endian PowerPC")
	PatchableSection = since(21, "release-profiles", "-fpatchable-function-entry= takes the name of a section")
	XRayPerJob       = since(21, "release-profiles", "a mistake in XRay's options is reported for each job, not once")
)

// Changes in links with LTO.
var (
	LTOLevelChecked = since(22, "release-lto", "the level that LTO is given is checked, and is at most 3")
	NoPluginForLLD  = since(21, "release-lto", "-fuse-ld=lld never loads LLVMgold.so, even where lld's name starts with a triple")
	LTOUsesDumpDir  = since(22, "release-lto", "LTO names its split debug information and its remarks after -dumpdir, not after the output")
	LTOLibmvec      = since(21, "release-lto", "-fveclib=libmvec and -fveclib=AMDLIBM reach LTO")
	LTOTimeReport   = since(20, "release-lto", "-ftime-report reaches LTO")
	LTOVectorizer   = since(23, "release-lto", "-fslp-vectorize and -fno-slp-vectorize reach LTO")
)

// Changes in the host's link line.
var (
	FastMathOnlyPrograms = since(19, "release-link", "crtfastmath.o is left out of shared libraries, and follows -ffp-model= too")
	LinkerTrace          = since(20, "release-link", "-t is passed to the linker")
	ArmPLLinked          = since(20, "release-link", "-fveclib=ArmPL links libamath")
	EarlyLinkerFlags     = since(23, "release-link", "the linker gets -s, -t and -u right after the output")
)
