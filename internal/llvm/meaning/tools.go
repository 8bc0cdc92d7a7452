package meaning

import (
	_ "embed"
	"sync"
)

var (
	//go:embed rows/ar.txt
	arRows string
	//go:embed rows/assembler.txt
	assemblerRows string
	//go:embed rows/bundler.txt
	bundlerRows string
	//go:embed rows/cc1.txt
	cc1Rows string
	//go:embed rows/compiler.txt
	compilerRows string
	//go:embed rows/driver.txt
	driverRows string
	//go:embed rows/fatbinary.txt
	fatbinaryRows string
	//go:embed rows/features.txt
	featuresRows string
	//go:embed rows/files.txt
	filesRows string
	//go:embed rows/frontend.txt
	frontendRows string
	//go:embed rows/ld.txt
	ldRows string
	//go:embed rows/libraries.txt
	librariesRows string
	//go:embed rows/link.txt
	linkRows string
	//go:embed rows/llvm.txt
	llvmRows string
	//go:embed rows/llvm-link.txt
	llvmLinkRows string
	//go:embed rows/lto.txt
	ltoRows string
	//go:embed rows/microsoft.txt
	microsoftRows string
	//go:embed rows/nvlink.txt
	nvlinkRows string
	//go:embed rows/objcopy.txt
	objcopyRows string
	//go:embed rows/offload.txt
	offloadRows string
	//go:embed rows/offload-driver.txt
	offloadDriverRows string
	//go:embed rows/opt.txt
	optRows string
	//go:embed rows/output.txt
	outputRows string
	//go:embed rows/packager.txt
	packagerRows string
	//go:embed rows/ptxas.txt
	ptxasRows string
	//go:embed rows/spirv.txt
	spirvRows string
	//go:embed rows/wrapper.txt
	wrapperRows string
)

// tool has only addresses and constants until it is asked, so it costs a start nothing.
type tool struct {
	name string
	// takesLongForms says that its long options have each of pattern.longForms.
	takesLongForms bool
	// files are in order: an earlier one may give a flag another meaning.
	files []*string

	once  sync.Once
	index *index
}

var tools = [...]tool{
	{name: Driver, files: []*string{&driverRows, &offloadDriverRows, &offloadRows, &compilerRows, &microsoftRows, &librariesRows, &outputRows, &filesRows}},
	{name: "cc1", files: []*string{&cc1Rows, &frontendRows, &offloadRows, &compilerRows, &microsoftRows, &outputRows, &filesRows}},
	{name: "cc1as", files: []*string{&frontendRows, &assemblerRows, &compilerRows, &microsoftRows, &outputRows, &filesRows}},
	{name: "as", takesLongForms: true, files: []*string{&assemblerRows, &outputRows, &filesRows}},
	{name: "ld", takesLongForms: true, files: []*string{&linkRows, &ldRows, &ltoRows, &librariesRows, &outputRows, &filesRows}},
	{name: "ar", takesLongForms: true, files: []*string{&arRows, &filesRows}},
	{name: "objcopy", takesLongForms: true, files: []*string{&objcopyRows, &filesRows}},
	{name: "ptxas", takesLongForms: true, files: []*string{&ptxasRows, &outputRows, &filesRows}},
	{name: "fatbinary", takesLongForms: true, files: []*string{&fatbinaryRows, &filesRows}},
	{name: "nvlink", takesLongForms: true, files: []*string{&nvlinkRows, &ltoRows, &librariesRows, &outputRows, &filesRows}},
	{name: "llvm-link", takesLongForms: true, files: []*string{&llvmLinkRows, &outputRows, &filesRows}},
	{name: "llvm-spirv", takesLongForms: true, files: []*string{&spirvRows, &outputRows, &filesRows}},
	{name: "opt", takesLongForms: true, files: []*string{&optRows, &outputRows, &filesRows}},
	{name: "packager", takesLongForms: true, files: []*string{&packagerRows, &outputRows, &filesRows}},
	{name: "bundler", takesLongForms: true, files: []*string{&bundlerRows, &filesRows}},
	{name: "linker-wrapper", takesLongForms: true, files: []*string{&wrapperRows, &linkRows, &ldRows, &ltoRows, &librariesRows, &outputRows, &filesRows}},
	// What flags carry.
	{name: "llvm", takesLongForms: true, files: []*string{&llvmRows}},
	{name: "feature", files: []*string{&featuresRows}},
	// Any other tool.
	{name: "", files: []*string{&filesRows}},
}

func indexOf(name string) *index {
	i := 0
	for i < len(tools)-1 && tools[i].name != name {
		i++
	}
	t := &tools[i]
	t.once.Do(func() { t.index = newIndex(t.patterns()) })
	return t.index
}

func (t *tool) patterns() []pattern {
	var all []pattern
	for _, text := range t.files {
		patterns, _ := parse(*text) // a test holds the files to the format
		if !t.takesLongForms {
			all = append(all, patterns...)
			continue
		}
		for _, p := range patterns {
			all = append(all, p.longForms()...)
		}
	}
	return all
}
