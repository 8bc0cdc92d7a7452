package nvcc

import (
	"path"
	"slices"
	"strings"

	"github.com/gdriver/gdriver/internal/cmdline/equivalent"
	"github.com/gdriver/gdriver/internal/llvm/gpu"
	"github.com/gdriver/gdriver/internal/llvm/triple"
	"github.com/gdriver/gdriver/machine"
)

// toolkit is the installation that an nvcc belongs to. Its paths are "" if none was found.
type toolkit struct {
	// root has bin. files has include and nvvm, and is another folder in conda's packages.
	root, files string
	// version is as in CUDA_VERSION: 12090.
	version int
}

const assumedVersion = 12090

func (k toolkit) release() string { return gpu.ToolkitRelease(k.version) }

// findToolkit prefers the program's own. A link to gdriver has none, unless it stands in one.
func findToolkit(m machine.Machine, program string) toolkit {
	named := []string{machine.Getenv(m, "CUDA_PATH"), machine.Getenv(m, "CUDA_HOME")}
	roots := slices.Concat(equivalent.RootsAround(m, program), named, equivalent.RootsAround(m, "ptxas"))
	host := triple.Parse(m.Clang().Triple).ArchName
	target := "targets/" + strings.NewReplacer("aarch64", "sbsa", "powerpc", "ppc").Replace(host) + "-linux"
	for _, root := range append(roots, "/usr/local/cuda", "/usr/lib/cuda") {
		if root == "" || !machine.IsDir(m, root+"/nvvm/libdevice") {
			continue
		}
		k := toolkit{root: root, files: root, version: assumedVersion}
		for _, files := range [...]string{root, path.Join(root, target)} {
			header, _ := m.ReadFile(files + "/include/cuda.h")
			if version := gpu.ToolkitVersion(string(header)); version > 0 {
				k.files, k.version = files, version
				break
			}
		}
		return k
	}
	return toolkit{version: assumedVersion}
}

// addToolkit gives clang the folders that nvcc's profile gives its tools.
func (t *translation) addToolkit() {
	k := t.toolkit
	if k.root == "" {
		return
	}
	own := t.NewDefault("own toolkit")
	if t.hasCUDA || t.linksDevice {
		t.add(general, own, "--cuda-path="+k.files)
	}
	if k.files != k.root {
		t.add(targets, own, "-B"+k.root+"/bin")
		if t.linksDevice {
			t.add(beforeInputs, own, "-Xlinker", "--cuda-path="+k.root, "-Xoffload-linker", "--cuda-path="+k.root)
		}
	}
	t.add(targets, own, "-Wno-unknown-cuda-version")
	// Clang alone would search it after the system's folders, and only for CUDA sources.
	include := k.files + "/include"
	t.add(toolkitIncludes, own, "-isystem", include)
	if machine.IsDir(t.machine, include+"/cccl") {
		t.add(lastIncludes, own, "-isystem", include+"/cccl")
	}
	// Clang's headers include one of cuRAND, which nvcc does without. Make would miss a file that is only pretended.
	if header := include + "/curand_mtgp32_kernel.h"; k.files != k.root && !machine.Exists(t.machine, header) && t.last[listsHeaders] == nil && t.phase != dependencies {
		t.add(targets, own, "-Xclang", "-remap-file", "-Xclang", header+";"+include+"/cuda.h")
	}
	for _, dir := range [...]string{"/lib64/stubs", "/lib64", "/lib/stubs", "/lib"} {
		if machine.IsDir(t.machine, k.files+dir) {
			t.add(runtime, own, "-L"+k.files+dir)
		}
	}
}
