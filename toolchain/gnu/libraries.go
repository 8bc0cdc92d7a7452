package gnu

import (
	"cmp"
	"strings"

	"github.com/gdriver/gdriver/actions"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/options"
	"github.com/gdriver/gdriver/toolchain"
	"github.com/gdriver/gdriver/toolchain/hip"
	"github.com/gdriver/gdriver/toolchain/internal/codegen"
	"github.com/gdriver/gdriver/toolchain/internal/instrument"
)

// This file adds the libraries that a link gets without being asked.

func (l *link) hipRuntime() {
	unwanted := l.Args.Has(opt.NoHipRt)
	if l.Offload == actions.OffloadHIP && l.Has(release.HIPRuntimeIsGPULib) {
		unwanted = !l.Args.Enabled(opt.Offloadlib, opt.NoOffloadlib, true) || unwanted
	}
	if l.Offload == actions.OffloadHIP && !unwanted && !l.Args.Has(opt.Nostdlib) && (!l.Has(release.PartialLinkLacksHIP) || !l.Args.Has(opt.R)) {
		hip.Find(l.Context).AddRuntime(l.Command)
		instrument.AddHIPProfileRuntime(l.Command)
	}
}

// staticallyIf brackets what add adds, if the user wants just that library static.
func (l *link) staticallyIf(id opt.ID, add func()) {
	a := l.Args.Last(id)
	if a == nil || l.Args.Has(opt.Static) {
		add()
		return
	}
	l.For(a, "-Bstatic")
	add()
	l.For(a, "-Bdynamic")
}

func (l *link) cxxLibraries() {
	if l.Mode != toolchain.ModeGXX || l.Args.Has(opt.Nostdlib, opt.Nodefaultlibs, opt.R) {
		return
	}
	if !l.Args.Has(opt.Nostdlibxx) {
		l.staticallyIf(opt.StaticLibstdcxx, func() { codegen.AddCXXStdlib(l.Command, nil) })
	}
	l.Because(toolchain.Rule("C++ programs get the maths library"), "-lm")
}

func (l *link) systemLibraries(needs instrument.Dependencies) {
	// Static libraries need each other in a circle.
	grouped := cmp.Or(l.static, l.staticPIE)
	if grouped != nil {
		l.For(grouped, "--start-group")
	}
	needs.Add(l.Command)
	threads := cmp.Or(l.Args.Last(opt.Pthread, opt.Pthreads), l.openMPRuntime())
	l.compilerRuntime()
	if threads != nil {
		l.For(threads, "-lpthread")
	}
	l.When(opt.FsplitStack, "--wrap=pthread_create")
	if !l.Args.Has(opt.Nolibc) {
		l.Because(toolchain.Rule("every program gets the C library"), "-lc")
	}
	if grouped != nil {
		l.For(grouped, "--end-group")
	} else {
		l.compilerRuntime()
	}
}

// openMPRuntime returns the option for which a runtime was linked, or nil.
func (l *link) openMPRuntime() *options.Arg {
	l.Args.Claim(opt.StaticOpenmp)
	a := toolchain.OpenMP(l.Args)
	if a == nil {
		l.If(opt.FoffloadViaLlvm, opt.FnoOffloadViaLlvm, false, "-lomptarget")
		return nil
	}
	runtime := l.OpenMPRuntime(l.Args)
	if runtime == toolchain.NoLibrary {
		return nil
	}
	l.staticallyIf(opt.StaticOpenmp, func() { l.For(a, "-l"+strings.TrimPrefix(string(runtime), "lib")) })
	if runtime == toolchain.Libgomp {
		l.For(a, "-lrt")
	}
	if l.Action.Serves == actions.OffloadOpenMP {
		l.Because(toolchain.Rule("this library loads device images and starts target regions"), "-lomptarget")
		if !l.Has(release.NoDeviceRTLArchive) && !l.Args.Has(opt.NoOffloadlib) {
			l.Because(toolchain.Rule("the linker wrapper takes the GPUs' runtime from this library"), "-lomptarget.devicertl")
			if !l.Has(release.WrapperDeviceLibC) && !l.Args.Has(opt.Nolibc) {
				l.Args.Claim(opt.Nogpulibc)
			}
		}
	}
	l.AddRuntimeRPaths()
	l.For(a, "-L"+l.OwnLibDir())
	return a
}

func (l *link) compilerRuntime() {
	runtime := l.RuntimeLib(l.Args)
	static := l.Args.Has(opt.StaticLibgcc, opt.Static, opt.StaticPie)
	shared := !static && l.Args.Has(opt.SharedLibgcc)
	// C++ prefers the shared libgcc, so that exceptions cross shared libraries.
	sharedFirst := shared || !static && l.Mode == toolchain.ModeGXX
	if runtime.Library == toolchain.CompilerRT {
		l.Because(runtime.Reason, l.CompilerRT("builtins", ".a"))
	} else if !sharedFirst {
		l.Because(runtime.Reason, "-lgcc")
	}
	l.unwinder(static, shared)
	if runtime.Library == toolchain.Libgcc && sharedFirst {
		l.Because(runtime.Reason, "-lgcc")
	}
}

func (l *link) unwinder(static, shared bool) {
	choice := l.UnwindLib(l.Args)
	staticName, sharedName, anyName := "-lgcc_eh", "-lgcc_s", "-lgcc_s"
	if choice.Library == toolchain.Libunwind {
		staticName, sharedName, anyName = "-l:libunwind.a", "-l:libunwind.so", "-lunwind"
	}
	switch {
	case choice.Library == toolchain.NoLibrary:
	case static:
		l.Because(choice.Reason, staticName)
	case shared:
		l.Because(choice.Reason, sharedName)
	case choice.Library == toolchain.Libgcc && l.Mode == toolchain.ModeGXX:
		l.Because(choice.Reason, anyName)
	default:
		l.Because(choice.Reason, "--as-needed", anyName, "--no-as-needed")
	}
}
