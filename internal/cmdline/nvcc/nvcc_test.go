package nvcc

import (
	"slices"
	"strings"
	"testing"

	"github.com/gdriver/gdriver/driver"
	"github.com/gdriver/gdriver/machine"
)

func TestTranslate(t *testing.T) {
	for line, parts := range map[string][]string{
		"-c a.cu":                    {"--offload-arch=sm_52 --cuda-include-ptx=sm_52", "-Xarch_device -O3", "!-lcudart_static"},
		"-c -O2 -g -arch sm_80 a.cu": {"--offload-arch=sm_80", "-Xarch_host -O2", "-Xarch_host -g", "!sm_52"},
		"-c -G a.cu":                 {"-Xarch_device -g", "!-O3"},
		"-c -O2 a.c":                 {"-O2", "-x c a.c", "!--offload-arch", "!-Xarch_host"},
		"-c -DA,B=1 -I x,y a.cu":     {"-Ix -Iy", "-DA -DB=1"},
		"-dc a.cu":                   {" -c ", "-fgpu-rdc"},
		"-ptx dir/a.cu":              {"--offload-device-only -S", "-o a.ptx"},
		"-lm a.cu":                   {"a.cu -lm", "-lcudart_static"},
		"-cudart shared a.cu":        {"-lcudart ", "!-lcudart_static"},
		"-c -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=[sm_90,compute_90] a.cu": {"--no-cuda-include-ptx=all --cuda-include-ptx=sm_90", "!-ptx=sm_80"},
		"-c -forward-unknown-to-host-compiler -fPIC a.cu":                                              {"-fPIC"},
	} {
		c, err := Translate(machine.Sample(), strings.Fields("nvcc "+line))
		if err != nil {
			t.Errorf("%s: %v", line, err)
			continue
		}
		got := strings.Join(c.Argv(), " ")
		for _, part := range parts {
			if text, isBanned := strings.CutPrefix(part, "!"); strings.Contains(got, text) == isBanned {
				t.Errorf("%s: %q does not suit\n%s", line, part, got)
			}
		}
		if plan := driver.Plan(machine.Sample(), c.Argv()); plan.Failed() {
			t.Errorf("%s: clang would not take %s", line, got)
		}
	}
}

func TestTranslateRefuses(t *testing.T) {
	for line, want := range map[string]string{
		"-c -fPIC a.cu":               "-fPIC: nvcc has no such option",
		"-cuda a.cu":                  "-cuda is refused",
		"-c a.cu -arch":               "-arch needs a value",
		"-c -arch=sm_1 a.cu":          `no architecture "sm_1"`,
		"-c -rdc=yes a.cu":            "only: true, false",
		"-c -Xcompiler -fnosuch a.cu": "clang does not know -fnosuch",
		"-cubin -arch=compute_90 -code=sm_90,compute_90 a.cu":            "it takes one code",
		"-ptx -arch=compute_86 -gencode arch=compute_80,code=sm_86 a.cu": "it takes one architecture",
		"-c": "no input",
		"-c -gencode arch=compute_90,code=sm_80 a.cu": "sm_80 cannot be made of compute_90",
	} {
		if _, err := Translate(machine.Sample(), strings.Fields("nvcc "+line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add("-c -gencode arch=compute_80,code=[sm_80] a.cu -Xcompiler=-O2,\"-g\"")
	f.Add("-dlink -arch=all a.o -lx -optf f")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := Translate(machine.Sample(), strings.Split("nvcc "+line, " "))
		if err != nil {
			return
		}
		for _, w := range c.Words {
			if !slices.Contains(c.Flags, w.Flag) {
				t.Errorf("%q has no cause", w.Text)
			}
		}
	})
}
