package release

// Changes in how devices and their architectures are chosen.
var (
	SortedArchs         = since(19, "release-offload-targets", "the new offload driver compiles the architectures in alphabetical order")
	OneDetectorOption   = since(21, "release-offload-targets", "--nvptx-arch-tool and --amdgpu-arch-tool each name the detector for all GPUs, and no longer for their vendor's")
	DetectorNotChecked  = since(21, "release-offload-targets", "a GPU detector that is missing is reported as a failure of posix_spawn")
	DetectorTimeout     = since(20, "release-offload-targets", "a failure to detect the GPU mentions CLANG_TOOLCHAIN_PROGRAM_TIMEOUT")
	XarchDriverOptions  = since(21, "release-offload-xarch", "-Xarch_ no longer takes -O1, -O2 and -Os for options of clang-cl, which was an error")
	NoTripleWithoutStop = since(19, "release-offload-targets", "the error for an OpenMP architecture of no known vendor loses its full stop")
	HIPArchsAlwaysRead  = since(19, "release-offload-targets", "a host-only HIP compile does not call --offload-arch unused")
	ArchsByGeneration   = since(23, "release-offload-targets", "the old offload driver compiles the architectures oldest first, so sm_90 comes before sm_100")
	XarchForAll         = since(21, "release-offload-xarch", "-Xarch_ can name the processor family of any toolchain, as in -Xarch_nvptx64, "+
		"and can hold --offload-arch and linker inputs")
	EarlyOpenMPArch = since(21, "release-offload-targets", "an OpenMP device's -march, or the GPU that is detected, counts as its --offload-arch, "+
		"which names its files")
	FirstArchOnly = during(21, 21, "release-offload-targets", "the old offload driver takes only the first architecture of a list such as --offload-arch=gfx90a,gfx942")
	DoubledArgs   = during(22, 22, "release-offload-wrapper", "most options reach the link of an OpenMP AMD device twice")
	TargetsForAll = since(22, "release-offload-targets", "--offload-targets names the devices of CUDA and HIP too, "+
		"and a mistake in --offload-arch leaves only the host's jobs")
	NormalTargets = since(23, "release-offload-targets", "the triples of --offload-targets are completed first, and then ordered by processor family")
)

// Changes in the action graph.
var (
	CUDANewDriver = since(20, "release-offload-driver", "CUDA uses the new offload driver by default")
	HIPNewDriver  = since(23, "release-offload-driver", "HIP uses the new offload driver by default, and --no-offload-new-driver holds for OpenMP too")
	NewDriverCUID = since(20, "release-offload-driver", "the new offload driver gives each source a -cuid, as does a host-only compile")
	RelativeCUID  = since(21, "TestObjectsOfEachRelease", "-cuid is a hash of the source's path as given, not of its absolute path")
	NewDriverPTX  = since(19, "release-offload-driver", "the new offload driver can put PTX into the fatbin, with --cuda-include-ptx")

	BundledDeviceOnly = since(19, "release-offload-hip", "the new offload driver bundles HIP's code objects under --offload-device-only")
	WrapperLinksHIP   = since(21, "release-offload-hip", "with the new offload driver, the linker wrapper links HIP device code even without -fgpu-rdc")
	WrapperFatbin     = since(22, "release-offload-hip", "the linker wrapper makes HIP's fatbin with --emit-fatbin-only, and no longer relinks each host object with -r")
	HIPSkipsBackend   = during(22, 22, "release-offload-hip", "the new offload driver leaves all optimisation of HIP device code to the link")
	BundleOnRequest   = since(22, "release-offload-hip", "the new offload driver bundles any output under --gpu-bundle-output, and code objects even under --no-gpu-bundle-output")
	UnboundContainer  = since(23, "release-offload-hip", "the phases of the old driver show no empty architecture for a bundle of device code")
	BundleOptOut      = since(23, "release-offload-hip", "the new offload driver heeds --no-gpu-bundle-output again")
	RelocatableHIP    = since(22, "release-offload-hip", "the new offload driver heeds -fhip-emit-relocatable")
	UnbundledHost     = since(22, "release-offload-hip", "--no-gpu-bundle-output also keeps the host's output apart from the devices'")
	BundledAssembly   = since(23, "release-offload-hip", "under -S the new offload driver bundles HIP's host and device assembly")
	DeviceOfEachArch  = since(23, "release-spirv", "the old offload driver files amdgcnspirv under its own triple, after AMDGCN's architectures")
	EffectiveTriples  = since(23, "release-windows", "bindings and bundles name a Windows host by its triple with the version of Visual C++")
	SPIRVAsAMDGPU     = since(23, "release-spirv", "-mcode-object-version= reaches amdgcnspirv")
	SPIRVLibraries    = since(23, "release-spirv", "SPIR-V without LTO is linked as a library that may have undefined symbols")
	SPIRVBackend      = since(23, "release-spirv", "LLVM's back end makes amdgcnspirv's SPIR-V by default, in place of the translator")
	ToolChainLTO      = since(23, "release-offload-lto", "each toolchain reads the LTO options for itself, so -Xarch_ can hold them, and AMDGPU devices get -flto=full by default")
)

// Changes in the jobs of the bundler, the packager and the linker wrapper.
var (
	FourPartBundleID        = since(21, "release-offload-tools", "a bundle's targets have triples of four parts, as in hip-amdgcn-amd-amdhsa-unknown-gfx90a")
	FeaturesOnlyForLTO      = since(20, "release-offload-tools", "the packager labels an AMD image with feature= only under LTO")
	GenericArch             = since(21, "release-offload-tools", "the packager labels an image of no architecture arch=generic")
	CubinsAsObjects         = since(19, "release-offload-tools", "ptxas writes files that end in .o, not .cubin")
	DeviceTimeTraces        = since(23, "release-offload-tools", "every pass of an offloading compile gets its own -ftime-trace= file")
	HeaderListsReadCompress = since(21, "release-offload-tools", "a HIP compile that lists its headers never calls --offload-compress unused")
	BundlerLongOptions      = since(22, "release-offload-tools", "the bundler gets --compress and --verbose with two dashes")
	PackagerRenamed         = since(22, "release-offload-tools", "clang-offload-packager is called llvm-offload-binary")

	WrapperTakesLinkerArgs = since(19, "release-offload-wrapper", "the linker wrapper gets the linker's arguments without a -- before them")
	WrapperCompresses      = since(19, "release-offload-wrapper", "--offload-compress reaches the linker wrapper")
	WrapperDeviceLibC      = since(20, "release-offload-wrapper", "the linker wrapper is told which C library the devices get, as -nogpulibc shows")
	WrapperTimeReport      = since(20, "release-offload-wrapper", "-ftime-report reaches the device links")
	DeviceCompilerOptions  = since(21, "release-offload-wrapper", "options such as -O and -g reach each device link as --device-compiler=, "+
		"not as --opt-level and --device-debug")
	FatbinHostTriple      = since(23, "release-offload-wrapper", "the linker wrapper that makes HIP's fatbin gets the host's --host-triple")
	LLVMOptionsForBitcode = since(22, "release-offload-wrapper", "-mllvm reaches only the device links that take bitcode")
	JobserverForWrapper   = since(22, "release-offload-wrapper", "--offload-jobs= takes jobserver")
	OffloadJobsReadOnce   = since(23, "release-offload-wrapper", "a bad --offload-jobs= is reported once, and not for each linker wrapper")
	ToolkitsForAllLinks   = since(23, "release-offload-wrapper", "--cuda-path and --rocm-path reach the device links even of a link that names no device")
	MoreDeviceOptions     = since(23, "release-offload-wrapper", "-no-canonical-prefixes, --hip-path and the options of profiles and sanitizers reach the device links")
)

// Changes in objects, which only a build shows.
var (
	WideEntries   = since(20, "TestObjectsOfEachRelease", "an entry in the host's table of kernels has 56 bytes, not 32")
	SharedEntries = since(21, "TestObjectsOfEachRelease", "the kernels of every language are listed in one section, llvm_offload_entries")
	LinkersDoLTO  = since(20, "TestObjectsOfEachRelease", "the linker wrapper leaves NVPTX bitcode to clang-nvlink-wrapper, and no longer compiles it itself")
	KindsAreBits  = since(21, "TestObjectsOfEachRelease", "the packager labels HIP images with kind 4, not 3")
)

// BuiltInTools are the releases whose packager, bundler and linker wrapper gdriver's own
// were checked against. Builds with any other run that release's programs.
var BuiltInTools = Range{Last: 22}
