package pipeline

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/dev/objtest"
	"github.com/gdriver/gdriver/internal/format/offloadbin"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

func onSample(t *testing.T, line string, more ...string) *Pipeline {
	t.Helper()
	p := New(machine.Sample().WithLocalFiles(machine.Live{}), slices.Concat([]string{"clang++"}, strings.Fields(line), more))
	if p.Compilation.Failed() {
		t.Fatal(p.Compilation.Diagnostics)
	}
	return p
}

// outline gives each step with those that it needs.
func outline(p *Pipeline) (lines []string) {
	for _, s := range p.Steps {
		line := s.ID + " " + s.Tool + " " + s.Lane
		for _, earlier := range s.Needs {
			line += " <" + earlier.ID
		}
		lines = append(lines, line)
	}
	return lines
}

// The steps need no folder to write in.
func TestStepsWithinTheWrapper(t *testing.T) {
	t.Setenv("TMPDIR", "/no/such/folder")
	for line, want := range map[string]string{
		"--offload-arch=sm_80 a.cu": "5.1 ld host <5",
		"--offload-arch=sm_80,sm_90 -fgpu-rdc a.cu": "7.1 extract sm_80 <7, 7.2 extract sm_90 <7, 7.3 nvlink sm_80 <7.1, 7.4 nvlink sm_90 <7.2, " +
			"7.5 fatbinary all devices <7.4 <7.3, 7.6 register host <7.5, 7.7 ld host <7.6 <7",
		"--offload-arch=gfx90a --offload-new-driver -c a.hip": "3.1 extract gfx90a <3, 3.2 lld gfx90a <3.1, 3.3 bundler all devices <3.2, 3.4 pack all devices <3.3",
		"--offload-link -fopenmp --offload-arch=gfx90a a.o":   "1.1 extract gfx90a <1, 1.2 lld gfx90a <1.1, 1.3 register host <1.2, 1.4 ld host <1.3 <1",
	} {
		inner := slices.DeleteFunc(outline(onSample(t, line)), func(step string) bool { return !strings.Contains(strings.Fields(step)[0], ".") })
		if diff := cmp.Diff(strings.Split(want, ", "), inner); diff != "" {
			t.Errorf("%s (-want +got):\n%s", line, diff)
		}
	}
}

// An object that exists is read, unless the command is about to replace it.
func TestObjectsOnDiskAndToCome(t *testing.T) {
	const saved = "b-host-x86_64-pc-linux-gnu.o"
	t.Chdir(t.TempDir())
	for name, arch := range map[string]string{"first.o": "gfx90a", "last.o": "gfx90a", saved: "gfx1030"} {
		objtest.Write(t, name, objtest.Object(t, "", objtest.Binary(offloadbin.OpenMP, "amdgcn-amd-amdhsa", arch, nil)))
	}
	var got []string
	for _, s := range onSample(t, "-fopenmp --offload-arch=gfx90a -save-temps first.o b.c last.o").Steps {
		if s.Tool == "extract" {
			got = append(got, s.Lane+": "+ListFiles(s.Inputs))
		}
	}
	if diff := cmp.Diff([]string{"gfx90a: first.o, " + saved + ", last.o"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhy(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("more flags.rsp", []byte("\xef\xbb\xbf-I include\r\n-O1 -ffast-math\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	p := onSample(t, "--offload-arch=sm_80 -fgpu-rdc -Xarch_host -DX -DY=1 a.cu -lcudart", "@more flags.rsp", "-O2")
	for flag, wanted := range map[string][]string{
		"-vectorize-loops": {"-vectorize-loops means "},
		"--image":          {"in packager for all devices (step 3), there only with -fgpu-rdc"},
		"a.out":            {"because without -o, what is linked is called a.out"},
		"--create":         {"because the linker wrapper hands this file to its next step"},
		"+ptx88":           {"because /usr/local/cuda/include/cuda.h says CUDA 12.9 there since clang 22: ", "in cc1 for sm_80 (step 1)"},
		"-fgpu-rdc":        {"command line. means ", "ptxas for sm_80 (step 2) as -c", "Only with it are there these steps: packager", "fatbinary for all devices (step 3)"},
		"-DX":              {"cc1 for host (step 4) as -D X", "-Xarch_host keeps it from this side"},
		"-O1":              {"more flags.rsp", "the later -O2 counts here"},
		"-ffast-math":      {"more flags.rsp", "in place of -fmath-errno"},
		"-lcudart":         {"ld for host (step 5.5) as -lcudart", "It does not reach: cc1"},
		"-Iinclude":        {"cc1 for sm_80, host (steps 1, 4) as -I include"},
		"-DY=1":            {"-DY=1 is yours", "as -D Y=1"},
		"-arch":            {"because you passed --offload-arch=sm_80 in nvlink"},
	} {
		text, err := p.Why(flag)
		for _, want := range wanted {
			if err != nil || !strings.Contains(strings.Join(strings.Fields(string(text)), " "), want) {
				t.Errorf("--why %s: no %q in:\n%s%v", flag, want, text, err)
			}
		}
	}
	if _, err := p.Why("-fnowhere"); err == nil {
		t.Error("a flag that is nowhere has an answer")
	}
}

func TestWhyNamesWhatARuleDependsOn(t *testing.T) {
	for _, c := range []struct{ line, flag, want string }{
		{"-O2 -c a.cpp", "-mframe-pointer=none", "given -O2 (without it: -mframe-pointer=all)"},
		{"--offload-arch=sm_80 --cuda-include-ptx=all -c a.cu", "--cuda-include-ptx", "It reaches: fatbinary for all devices (step 3) as --image3=kind=ptx"},
		{"--offload-arch=sm_80 -c a.cu", "--offload-arch", "fatbinary for all devices (step 3) bringing --image3=kind=elf,sm=80"},
	} {
		if text, err := onSample(t, c.line).Why(c.flag); !strings.Contains(strings.Join(strings.Fields(string(text)), " "), c.want) {
			t.Errorf("--why %s: no %q in:\n%s%v", c.flag, c.want, text, err)
		}
	}
}

func TestSurprises(t *testing.T) {
	const tuned = "--offload-arch=sm_80 -O2 --cuda-include-ptx=all "
	for line, want := range map[string][]string{
		"a.cu":                            {"its default, sm_52", "ptxas runs at -O0", "--cuda-include-ptx=all adds it", "the CUDA runtime"},
		"-c a.hip":                        {"its default, gfx906"},
		"-O2 a.cpp":                       nil,
		tuned + "a.cu -lcudart_static":    nil,
		tuned + "-shared a.cu":            nil,
		tuned + "-O0 -c a.cu":             nil,
		tuned + "-fgpu-rdc a.cu -lcudart": {"The linker wrapper cannot add it"},
		"--offload-arch=sm_80 -O2 --no-offload-new-driver -c a.cu": nil,
	} {
		got := onSample(t, line).Surprises()
		if !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("%s:\n got %q\nwant %q", line, got, want)
		}
	}
}

func TestCompare(t *testing.T) {
	argv := strings.Fields("clang++ --offload-arch=sm_80 -O2 -c a.cu")
	old, now := New(machine.AsRelease(machine.Sample(), 21), argv), New(machine.Sample(), argv)
	c := Compare(old, now)
	c.FindCauses()
	var images []string
	for _, d := range c.Differences {
		text, cause := d.Flags[0].Text, c.Cause(d.Side, d.Steps[0], d.Flags[0])
		if strings.Contains(text, "/bin/clang") || strings.HasPrefix(text, "-resource-dir") {
			t.Errorf("%s differs only by where clang is", text)
		} else if d.Steps[0].Tool == "fatbinary" && cause == release.FatbinaryImage3 {
			images = append(images, text)
		}
	}
	if diff := cmp.Diff([]string{"--image=profile=sm_80,file=TMP/a-sm_80.o", "--image3=kind=elf,sm=80,file=TMP/a-sm_80.o"}, images); diff != "" {
		t.Error(diff)
	}
	if same := Compare(now, New(machine.Sample(), argv)); len(same.Differences)+len(same.Alone[0])+len(same.Alone[1]) > 0 {
		t.Errorf("a command differs from itself: %+v", same.Differences)
	}
}
