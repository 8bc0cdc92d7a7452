package doctor

import "strings"

// Check names what was checked. The names are part of the command's contract.
type Check string

// The checks. docs/doctor.md describes each.
const (
	NoClang     Check = "clang"
	CommandLine Check = "command"
	Linker      Check = "linker"
	Program     Check = "program"
	BuiltIn     Check = "built-in-tool"
	MissingFile Check = "file"
	Library     Check = "library"
	ResourceDir Check = "resource-dir"
	CXXHeaders  Check = "cxx-headers"
	HostFlag    Check = "host-flag"
	NativeArch  Check = "native-arch"
	Cache       Check = "compiler-cache"
	VersionSkew Check = "version-skew"
	LostPath    Check = "lost-cuda-path"
	NotModelled Check = "not-modelled"
	NVCCFlag    Check = "nvcc-flag"
	Translation Check = "translation"
	TrialBuild  Check = "trial-build"
	SharedCache Check = "shared-cache"
	Engine      Check = "remote-execution"

	Language   Check = "language"
	Header     Check = "header"
	SourceCode Check = "source"
	CXXLibrary Check = "cxx-library"
	DeviceCall Check = "device-call"
	DeviceCode Check = "device-code"
	DoomedJob  Check = "job"
	Overwrite  Check = "overwrite"
	Object     Check = "object"
	LostCode   Check = "lost-device-code"

	CUDAFolder    Check = "cuda-folder"
	CUDAEmpty     Check = "cuda-empty"
	CUDAInclude   Check = "cuda-include"
	CUDABin       Check = "cuda-bin"
	CUDALibDevice Check = "cuda-libdevice"
	CUDAHeader    Check = "cuda-header"
	CUDAArch      Check = "cuda-arch"
	OldArch       Check = "cuda-old-arch"
	CUDAPTX       Check = "cuda-ptx"

	HIPRuntime    Check = "hip-runtime"
	ROCmLibraries Check = "rocm-device-libraries"
	OpenMPRuntime Check = "openmp-device-runtime"

	PluginAbsent    Check = "lto-plugin-absent"
	PluginMisplaced Check = "lto-plugin-misplaced"
	PluginUnfit     Check = "lto-plugin-unfit"
)

// topic is shared by the checks of one thing.
func (c Check) topic() string {
	topic, _, _ := strings.Cut(string(c), "-")
	return topic
}
