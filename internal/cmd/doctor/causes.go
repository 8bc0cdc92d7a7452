package doctor

import (
	"slices"

	"github.com/gdriver/gdriver/diag"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/plan/pipeline"
)

const (
	notFound        = `file not found`
	undefinedSymbol = `[uU]ndefined (reference|(hidden |protected )?symbol)`
	noLibrary       = `cannot find|unable to find library|library not found|cannot open`
	cannotStart     = `unable to execute|Executable .* doesn't exist|Unable to find '|executable file not found|no such file or directory|permission denied`
)

// causes is the table that the doctor and the notes on a failed build share. The rows are
// consulted in order, and a later one keeps quiet about what follows from an earlier one.
func causes() []cause {
	return slices.Concat(toolchainCauses(), commandCauses(), sourceCauses())
}

func complaint(told func(*exam, diag.Diagnostic), messages ...diag.Message) cause {
	return cause{complaints: messages, told: told}
}

func toolchainCauses() []cause {
	return []cause{
		complaint((*exam).reportToolkit, msg.NoCUDA, msg.NoLibDevice),
		complaint((*exam).reportLackingArch, msg.CUDATooOldForOMP, msg.CUDALacksArch),
		complaint((*exam).reportNewCUDA, msg.NewCUDA, msg.PartialCUDA),
		complaint((*exam).reportNoHIP, msg.NoHIPRuntime),
		complaint((*exam).reportROCmLibraries, msg.NoROCmDeviceLib),
		complaint((*exam).reportOpenMPBitcode, msg.NoOpenMPBitcode),
		complaint((*exam).reportNoGPU, msg.UndeterminedGPU, msg.CannotExecute),
		complaint((*exam).reportLinker, msg.InvalidLinker),
		{look: (*exam).checkWrapper},
		{look: (*exam).checkForeignWrapper, symptom: cannotStart},
		{look: (*exam).checkWindowsLinker, symptom: `ld: unrecogni[sz]ed option|ld: .*-defaultlib|ld: Error: unable to disambiguate`},
		{look: (*exam).checkHostFlags, symptom: `cannot be specified on this target|unknown FP unit|not supported|Unresolved extern|` + undefinedSymbol + `|error in backend|split-stack`},
		{look: (*exam).checkNative},
		{look: (*exam).checkPrograms, symptom: cannotStart},
		{look: (*exam).checkCXXHeaders, symptom: notFound},
		{look: (*exam).checkResourceDir, symptom: notFound},
		{look: (*exam).checkCUDA, symptom: `ptxas|PTX|nvlink|fatbinary`},
		{look: (*exam).checkHIP, symptom: notFound},
		{look: (*exam).checkHeaders, symptom: `^(.*?):\d+:\d+: fatal error: '(.+)' file not found`, heard: (*exam).heardHeader},
		{look: (*exam).checkBitcode, symptom: `cannot open file|error opening|Producer`},
		{look: (*exam).checkLinks, symptom: noLibrary},
		{look: (*exam).checkPlugins, symptom: `plugin`},
		{look: (*exam).checkCache},
	}
}

func commandCauses() []cause {
	return []cause{
		complaint((*exam).reportBadArch, msg.BadGPUArch, msg.CannotDeduceTriple, msg.BadTargetID),
		complaint((*exam).reportArchPair, msg.BadArchCombination),
		complaint((*exam).reportMode, msg.UnsupportedForMode),
		complaint((*exam).reportManyOutputs, msg.OutputWithMany),
		complaint((*exam).reportMixedLanguages, msg.MixedLanguages),
		complaint((*exam).reportNoOpenMP, msg.TargetsNeedOpenMP),
		{look: (*exam).checkInputs, symptom: `not valid UTF-8|expected unqualified-id|expected identifier|too many errors|unknown type name`},
		{look: (*exam).checkLanguage, symptom: `__global__|__host__|expected expression|undeclared identifier '(thread|block)(Idx|Dim)'|'(hip/|cuda).*' file not found`},
		{symptom: `/cuda_wrappers/.*unknown type name '__host__'`, heard: (*exam).heardWrappers},
		{look: (*exam).checkJobs, symptom: `fatbinary|invalid file type|__cudaRegisterLinkedBinary`},
		{look: (*exam).checkTempFolder, symptom: `keyword=value|(offload-binary|packager): error: No such file`},
		{look: (*exam).checkOverwrites, symptom: `[mM]ultiple definition|duplicate symbol|` + undefinedSymbol},
		{look: (*exam).checkOffloadRequest},
		{look: (*exam).checkObjects, symptom: `wrong format|incompatible|Producer|Invalid (record|value|summary)|Unknown attribute|newer than toolkit|nvlink`},
		{look: (*exam).checkLostCode, symptom: undefinedSymbol},
		{look: (*exam).checkMembers},
		{look: (*exam).checkArchs},
		{look: (*exam).checkDeviceSymbols, symptom: `Multiple definition|duplicate symbol|` + undefinedSymbol},
		{look: (*exam).checkCalls, heard: (*exam).heardDeviceSymbol,
			symptom: `Unresolved extern function '(.+)'|nvlink.*Undefined reference to '(.+?)'|undefined (?:hidden|protected) symbol: (.+)`},
		{look: (*exam).checkSymbols, heard: (*exam).heardSymbol, symptom: "undefined reference to [`'](.+)'|undefined symbol: (.+)"},
		{look: (*exam).checkShared, symptom: `recompile with -fPIC`, heard: when(compiles,
			says(DoomedJob, "a shared library needs position-independent code, and clang's default serves only programs", "compile each of its files so", "-fPIC"))},
	}
}

const (
	undeclared = `(?:undeclared identifier|no member named) '`
	hostOnly   = `reference to __host__ (?:function|variable) '`
)

// sourceCauses are what headers and sources ask of the command.
func sourceCauses() []cause {
	inCUDA := func(s *pipeline.Step) bool { return languageOf(s) == "cuda" }
	inHIP := func(s *pipeline.Step) bool { return languageOf(s) == "hip" }
	return []cause{
		{symptom: undeclared + wavefrontSize + `_*'|HIP is not supported on .* wavefront size`, heard: (*exam).reportWavefrontSize},
		{symptom: `Must define exactly one of __HIP_PLATFORM`, heard: says(Header,
			"outside the HIP language, HIP's headers must be told their platform", "", hipPlatform)},
		{symptom: undeclared + `(?:(?:thread|block|grid)(?:Idx|Dim)|hipConfigureCall|__hipPushCallConfiguration)'|find declaration for hipLaunchKernel`, heard: when(inHIP, says(Header,
			"unlike CUDA, HIP declares threadIdx and what launches a kernel only in a header", "put #include <hip/hip_runtime.h> into the source", "-include hip/hip_runtime.h"))},
		{symptom: `(Thrust|CUB|libcu\+\+) requires at least C\+\+ ?(\d+)`, heard: (*exam).reportOldStandard},
		{symptom: `libc\+\+ is not supported on x86`, heard: says(CXXLibrary,
			"CUDA's headers refuse libc++ on x86", "", "-D_ALLOW_UNSUPPORTED_LIBCPP")},
		{look: (*exam).checkCXXLibrary, symptom: `/c\+\+/.*__float128 is not supported on this target`, heard: when(inCUDA, (*exam).reportNewCXXLibrary)},
		{symptom: hostOnly + `(__glibcxx_assert_fail)'`, heard: (*exam).reportAssertions},

		{symptom: `'(\w+)' needs target feature \(?sm_(\d+)`, heard: (*exam).reportOldArch},
		{symptom: `ptxas.*?'(.+)' requires \.target sm_(\d+) or higher`, heard: (*exam).reportOldArch},
		{symptom: `error: "?(.+?) (?:are|is) only supported for sm_(\d+) and up`, heard: (*exam).reportOldArch},
		{symptom: `(?:undeclared identifier|no member named|no namespace named|no matching function for call to) '(\w+)'`, heard: (*exam).heardIntrinsic},
		{symptom: `ptxas.*?'((?:wgmma|setmaxnreg|tcgen05).*)' not supported on \.target '(sm_\d+)'`, heard: (*exam).reportPlainArch},
		{symptom: `'(__builtin_amdgcn_\w+)' needs target feature`, heard: says(SourceCode,
			"not every architecture of this command has $1", "guard it with the architecture's macro, such as __gfx90a__, or leave the others out of --offload-arch")},
		{symptom: `Cannot select: intrinsic %llvm\.nvvm\.(shfl|vote)`, heard: says(SourceCode,
			"from sm_70 on, the GPU has only the $1 functions that end in _sync", "call those, with the mask of the threads that take part")},
		{symptom: `invalid (?:output|input) constraint '[=+]?[lhfd]' in asm`, heard: when(inHIP, says(SourceCode,
			"this asm looks like PTX, which only NVIDIA's GPUs have", "guard it with __CUDA_ARCH__, and write the same in C++ for HIP"))},

		{symptom: `no template named 'texture'|` + undeclared + `cudaBindTexture`, heard: when(inCUDA, says(SourceCode,
			"CUDA 12 removed texture references", "use texture objects (cudaTextureObject_t), or CUDA 11"))},
		{symptom: undeclared + `(cudaThread(?:Synchronize|Exit)|clockRate|memoryClockRate|computeMode|deviceOverlap|kernelExecTimeoutEnabled)'`, heard: when(inCUDA, says(SourceCode,
			"CUDA 13 removed $1", "use the cudaDevice functions, such as cudaDeviceSynchronize and cudaDeviceGetAttribute, or CUDA 12"))},
		{symptom: hostOnly + `(\w+)' in __(?:global|device|host)`, heard: (*exam).heardHostName},
		{symptom: `call to __host__ function from __(?:global|device)__ function`, heard: says(SourceCode,
			"device code calls a function that is only the host's", "mark the function __host__ __device__, or constexpr")},
		{symptom: `kernel launch from __device__ or __global__ function requires relocatable`, heard: (*exam).reportDeviceLaunch},
		{symptom: `dynamic initialization is not supported for __device__`, heard: says(SourceCode,
			"nothing runs constructors for a variable on the GPU", "give it a constant initializer, or fill it from a kernel or with a copy from the host")},
		{symptom: `cannot use '(throw|try)' in __(?:global|device|host)`, heard: says(SourceCode,
			"the GPU has no exceptions, so device code cannot use $1", "guard it with __CUDA_ARCH__ or __HIP_DEVICE_COMPILE__, and return an error")},
		{symptom: `cannot use variable-length arrays in __(?:global|device|host)`, heard: says(SourceCode,
			"on the GPU an array's size must be a constant", "use a template parameter, or an extern __shared__ array whose size the launch gives")},
		{symptom: `uses too much shared data|local memory \(\d+\) exceeds limit`, heard: says(SourceCode,
			"a kernel's __shared__ variables exceed what the GPU allows", "make them smaller; on NVIDIA's, an extern __shared__ array may exceed 48 KiB once cudaFuncSetAttribute allows it")},
	}
}
