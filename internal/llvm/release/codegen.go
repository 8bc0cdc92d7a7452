package release

// Changes in floating point.
var (
	DenormalsStandAlone  = since(19, "release-floating-point", "-ffast-math no longer passes -fdenormal-fp-math=preserve-sign on x86-64, and no umbrella option resets the denormal mode")
	SafeMathDoesNotTrap  = since(19, "release-floating-point", "-fno-unsafe-math-optimizations no longer implies -ffp-exception-behavior=strict")
	ModelKeepsContract   = since(20, "release-floating-point", "an -ffp-model= that is ignored no longer resets -ffp-contract=")
	AggressiveModel      = since(20, "release-floating-point", "-ffp-model=fast honours infinities and NaNs, and -ffp-model=aggressive does what it did before")
	ContractOverrides    = since(20, "release-floating-point", "-ffp-contract= warns whenever it overrides an umbrella option such as -ffast-math")
	VeclibDropsErrno     = since(20, "release-floating-point", "-fveclib=ArmPL and -fveclib=SLEEF imply -fno-math-errno")
	FiniteMathByXclang   = since(20, "release-floating-point", "-menable-no-nans and -menable-no-infs behind -Xclang imply -ffinite-math-only")
	ComplexArithmetic    = since(19, "release-complex-range", "the values of -complex-range= are named as in the new -fcomplex-arithmetic=, and only a conflict warns")
	ModelSetsComplex     = since(20, "release-complex-range", "-ffp-model=precise and -ffp-model=strict pass -complex-range=full")
	SafeMathResetsRange  = since(21, "release-complex-range", "-fno-fast-math resets -complex-range=")
	ComplexRangeWarnings = since(22, "release-complex-range", "an option that overrides the complex range warns under -Woverriding-complex-range")
)

// Changes in debug information.
var (
	TemplateAliases   = since(19, "release-debug", "-gsce implies -gtemplate-alias")
	SCEOmitsAranges   = since(20, "release-debug", "-gsce no longer implies -generate-arange-section")
	CodeViewColumns   = since(20, "release-debug", "-gcodeview keeps column numbers when a sample profile is used")
	KeyInstructions   = since(22, "release-debug", "optimised C and C++ with debug information get -gkey-instructions")
	DWARF6            = since(22, "release-debug", "DWARF 6 can be chosen, also by -fdebug-default-version= and -Wa,-gdwarf-6")
	FullNamesAnywhere = since(23, "release-debug", "-gno-simple-template-names no longer warns on NVPTX")
	EmptyDirMeansWork = since(22, "release-debug", "an empty -fdebug-compilation-dir= stands for the working folder")
)

// Changes in the integrated assembler.
var (
	NoRelaxAll           = since(19, "release-assembler", "-O0 no longer implies -mrelax-all")
	CompactRelocations   = since(19, "release-assembler", "-Wa,--crel asks for compact relocations")
	LongDefsym           = since(19, "release-assembler", "the assembler is given --defsym, which users may write with two dashes too")
	SSE2AVX              = since(19, "release-assembler", "-Wa,-msse2avx is passed on")
	RelaxOnlyX86         = since(20, "release-assembler", "-Wa,-mrelax-relocations= is only for x86")
	MappingSymbols       = since(20, "release-assembler", "-Wa,-mmapsyms= chooses AArch64's mapping symbols")
	SFrames              = since(22, "release-assembler", "-Wa,--gsframe asks for SFrame unwind tables")
	RelocationSymbols    = since(23, "release-assembler", "-Wa,--reloc-section-sym= is passed on")
	IncrementalLinkerOff = since(23, "release-assembler", "-mno-incremental-linker-compatible is passed on")
)

// Changes in the code that is made for any processor.
var (
	FrameRegisterFree = since(22, "release-code-generation", "leaf functions may use the frame pointer's register, which -mframe-pointer=non-leaf-no-reserve says")
	WindowsBlockMap   = since(23, "release-windows", "-fbasic-block-address-map works for Windows on x86-64")
	WindowsReturnKey  = since(23, "release-windows", "-mbranch-protection= signs return addresses with the B key for Windows")
	OutlinerOnX86     = since(23, "release-code-generation", "-moutline works on x86-64")
	NoOutlineToCC1    = since(23, "release-code-generation", "-mno-outline is passed to the frontend too")
)

// Changes for x86-64.
var (
	X86TLSDescriptors = since(19, "release-x86", "-mtls-dialect=gnu2 works on x86-64")
	No3DNow           = since(19, "release-x86", "-m3dnow and -m3dnowa only warn")
	UnknownAPXPassed  = since(20, "release-x86", "an unknown value of -mapx-features= is passed on, besides being an error")
	NoTinyX86         = since(21, "release-x86", "-mcmodel=tiny is an error on x86-64")
	AVX10WidthsWarn   = during(21, 21, "release-x86", "the options that choose AVX10's vector width, such as -mavx10.1-256 and -mevex512, warn that they are deprecated")
	X86FixedRegisters = since(23, "release-x86", "-ffixed-r8 to -ffixed-r31 reserve registers on x86-64")
)

// Changes for PowerPC.
var (
	PPCRedZone = since(20, "release-powerpc", "-mno-red-zone works on PowerPC")
)

// Changes for AArch64.
var (
	AArch64TLSDescriptors  = since(21, "release-aarch64", "AArch64 jobs get -enable-tlsdesc")
	NoZeroCycleFeatures    = since(21, "release-aarch64", "tuning for Apple's processors no longer adds +zcm and +zcz")
	SVEStandsAlone         = since(19, "release-aarch64", "+sve no longer implies +f32mm from Armv8.6-A on")
	StandardUsesPAuthLR    = since(19, "release-aarch64", "-mbranch-protection=standard uses +pauth-lr where the processor has it")
	LateBranchProtection   = since(20, "release-aarch64", "cc1 gets the flags of -mbranch-protection= after those of -msve-vector-bits= and -mtune=")
	ErrorNamesModifier     = since(23, "release-aarch64", "a mistake in -march=, -mcpu= or -mtune= is named by its part, such as +foo, and native by the processor's name")
	MarchReadWithAssembler = since(23, "release-aarch64", "-march= is no longer called unused where -Wa,-march= overrides it")
)
