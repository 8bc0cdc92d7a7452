package toolchain

import (
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/msg"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
)

// This file holds what the GPU toolchains share.

// WithArch returns the arguments with one option set to an architecture, in place of
// the host's uses of it.
func (c *Context) WithArch(args *options.Args, id opt.ID, arch string) *options.Args {
	if arch == "" {
		return args
	}
	out := args.Without(id)
	out.Append(options.Because(c.archOption(arch), id, arch))
	return out
}

// archOption returns the user's --offload-arch= that names the architecture, or nil.
func (c *Context) archOption(arch string) *options.Arg {
	processor, _, _ := strings.Cut(arch, ":")
	var found *options.Arg
	for a := range c.InputArgs.Each(opt.OffloadArchEQ) {
		for value := range strings.SplitSeq(strings.Join(a.Values, ","), ",") {
			if value == arch {
				return a
			}
			if value == "native" || strings.HasPrefix(value, processor+":") {
				found = a
			}
		}
	}
	return found
}

// HostViewFor returns the arguments as the host's toolchain hands them to a GPU. What
// it leaves out for a CPU device comes back, at the end.
func (b *Base) HostViewFor(args *options.Args, arch string, device actions.OffloadKind) *options.Args {
	out := b.Aux.TranslateArgs(args, arch, device)
	if out == args {
		return args
	}
	kept := map[*options.Arg]bool{}
	for _, a := range out.Options() {
		kept[a] = true
	}
	for _, a := range args.Options() {
		if !kept[a] {
			out.Append(a)
		}
	}
	return out
}

// DetectGPUs runs a vendor's detector, or the one given with --offload-arch-tool=.
func (b *Base) DetectGPUs(args *options.Args, program, vendor string) ([]string, error) {
	option := opt.OffloadArchToolEQ
	if program == "nvptx-arch" && !b.Has(release.OneDetectorOption) {
		option = opt.NvptxArchToolEQ
	}
	if a := args.Last(option); a != nil {
		program = a.Value()
	} else {
		program = b.ProgramPath(program)
	}
	out, err := b.Machine.Run([]string{program})
	if err != nil && !b.Has(release.DetectorNotChecked) && !b.Exists(program) {
		return nil, errors.New(program + `: Executable "` + program + `" doesn't exist!`)
	}
	archs := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	if err == nil && len(archs) == 0 {
		err = fmt.Errorf("No %s GPU detected in the system", vendor) //nolint:staticcheck // clang's wording
	}
	return archs, err
}

// ResolveNative replaces the value "native" of -march= or -mcpu= by the first GPU found.
func ResolveNative(tc ToolChain, args *options.Args, id opt.ID) *options.Args {
	a, b := args.Last(id), tc.Common()
	if a.Value() != "native" {
		return args
	}
	flag := strings.TrimSuffix(a.Spelling, "=")
	out := args.Without(id)
	archs, err := tc.SystemGPUs(args)
	if err != nil {
		b.Report(msg.UndeterminedGPU, b.Triple.Arch.String(), err.Error(), flag)
		if b.Triple.Arch == AMDGCN {
			return out
		}
		return args
	}
	if slices.ContainsFunc(archs, func(arch string) bool { return arch != archs[0] }) {
		b.Report(msg.ManyGPUs, b.Triple.Arch.String(), strings.Join(archs, ", "), flag)
	}
	out.Append(options.Because(a, id, archs[0]))
	return out
}

// AddGPULibC links LLVM's C library and start file for a GPU, if the user asked.
func (c *Command) AddGPULibC() {
	c.When(opt.Stdlib, "-lc", "-lm")
	if a := c.Args.Last(opt.Startfiles); a != nil {
		dir, ok := c.TargetDir("lib")
		if !ok {
			dir = "/lib"
		}
		c.For(a, rawpath.Join(dir, "crt1.o"))
	}
}

// AddFilePathFlags adds -L for each of the toolchain's library folders.
func (c *Command) AddFilePathFlags() {
	for _, dir := range c.FilePaths {
		c.Because(Probed("the folder exists, and the toolchain keeps libraries in such folders"), "-L"+dir)
	}
}

// OwnLibDir returns the folder of the libraries that are installed with clang.
func (c *Context) OwnLibDir() string { return rawpath.Join(rawpath.Dir(c.Dir), "lib") }

// LibraryPath returns the folders in LIBRARY_PATH.
func (c *Context) LibraryPath() []string {
	dirs := strings.FieldsFunc(c.Getenv("LIBRARY_PATH"), func(r rune) bool { return r == ':' })
	for i, dir := range dirs {
		dirs[i] = strings.TrimSpace(dir)
	}
	return dirs
}

// Hash returns the half of an MD5 sum by which clang names a compilation unit and its symbols.
func Hash(data []byte) string {
	sum := md5.Sum(data)
	return strconv.FormatUint(binary.LittleEndian.Uint64(sum[:]), 16)
}

// ForSharedLibrary takes out the options that stand against the shared library into which
// an OpenMP device's code is linked, and returns apart those that ask for one.
func ForSharedLibrary(args *options.Args) (rest *options.Args, added []*options.Arg) {
	rest = args.Without(opt.Shared, opt.Dynamic, opt.Static, opt.FPIE, opt.FnoPIE, opt.Fpie, opt.FnoPie)
	return rest, []*options.Arg{options.New(nil, opt.Shared), options.New(nil, opt.FPIC)}
}
