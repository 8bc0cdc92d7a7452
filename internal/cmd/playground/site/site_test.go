package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gdriver/gdriver/internal/cmd/playground"
	"github.com/gdriver/gdriver/internal/dev/browser"
	"github.com/gdriver/gdriver/internal/llvm/release"
	"github.com/gdriver/gdriver/machine"
)

var update = flag.Bool("update", false, "rewrite the picture in the docs")

var built = sync.OnceValues(func() (Site, error) { return Build(context.Background()) })

// user is at the playground, which a plain file server holds below its root.
type user struct {
	*browser.Browser
	address string
}

func visit(t testing.TB) user {
	t.Helper()
	b, dir := browser.Start(t), t.TempDir()
	site, err := built()
	if err == nil {
		err = site.Write(filepath.Join(dir, "play"))
	}
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return user{b, server.URL + "/play/"}
}

// open takes the names and values of the address.
func (u user) open(screen browser.Screen, fields ...string) {
	state := url.Values{}
	for pair := range slices.Chunk(fields, 2) {
		state.Set(pair[0], pair[1])
	}
	u.Open(u.address+"#"+state.Encode(), screen)
	u.rest()
}

func (u user) rest() { u.Await(`document.body.ariaBusy === "false" || one("#status.error")`) }

// follow opens the page's own address, as one who was sent it.
func (u user) follow(screen browser.Screen) {
	u.rest()
	u.Open(u.Text(`location.href`), screen)
	u.rest()
}

func (u user) edit(side int) {
	u.Text(fmt.Sprintf(`(e => (e.focus(), e.selectionStart = e.value.length))(all("textarea")[%d])`, side))
}

const lanes = `texts(".side:first-child .lane h2")`

func TestTyping(t *testing.T) {
	u := visit(t)
	u.open(browser.Laptop)
	u.Expect(lanes, "host|all devices|sm_80|sm_90")
	u.edit(0)
	u.Type(" --offload-arc")
	u.ExpectPart(`texts(".errors")`, "error: unknown argument: '--offload-arc'")
	u.ExpectPart(`texts(".offers li")`, "--offload-arch= ")
	u.Finish("typing")
	u.Press("Tab")
	u.Type("sm_7")
	u.Press("ArrowDown", "Enter")
	u.Expect(`[texts(".errors"), one(".offers").hidden, one(".view").inert]`, "|,true,false")
	u.Expect(lanes, "host|all devices|sm_72|sm_80|sm_90")
	u.Type("-fgpu-rdc b.o -lm")
	for range len(" -c saxpy.cu --offload-arch=sm_72 -fgpu-rdc b.o -lm") {
		u.Press("Backspace")
	}
	u.Type(" -fgpu-rdc a.cu b.o -lcudart")
	u.Press("Escape", "Tab", "Tab", "Tab")
	u.Type("nvlink")
	u.Press("Enter", "Enter")
	u.Expect(`texts(".panel h2")`, "7.3 nvlink for sm_80 (nvptx64-nvidia-cuda)")

	u.follow(browser.Dark)
	u.Expect(`[one("textarea").value, texts(".step[aria-current] b"), one(".search").value]`, "clang++ -O2 --offload-arch=sm_80,sm_90 -fgpu-rdc a.cu b.o -lcudart,7.3 nvlink,nvlink")
	u.Finish("linked-dark")
}

// What the browser plans must be what the command plans.
func TestThePlannerIsTheSame(t *testing.T) {
	u := visit(t)
	u.open(browser.Laptop)
	commands := []string{"nvcc -arch=sm_80 -rdc=true a.cu", "hipcc --offload-arch=gfx90a -fgpu-rdc a.cpp libb.a -L/opt/x -ly"}
	for _, l := range playground.Contents().Lessons {
		commands = append(commands, l.Solution)
	}
	for _, command := range commands {
		r := playground.Request{Sides: []playground.Side{{Command: command}, {Command: command, Release: 19}}}
		request, _ := json.Marshal(r)
		want, _ := json.Marshal(new(playground.Session).Answer(r))
		if got := u.Text(`planner.answer(JSON.stringify(` + string(request) + `))`); got != string(want) {
			t.Errorf("%s (-here +browser):\n%.2000s", command, cmp.Diff(strings.Split(string(want), `",`), strings.Split(got, `",`)))
		}
	}
}

func TestComparing(t *testing.T) {
	u := visit(t)
	u.open(browser.Laptop, "command", "clang++ -w -O2 --offload-arch=sm_80 -c a.cu")
	u.Text(`one("#compare").click()`)
	u.Expect(`texts("#changes")`, "Both have the same steps and flags.")
	u.edit(1)
	u.Type(" -fgpu-rdc")
	u.Expect(`[texts(".step.alone b"), texts(".step.changed b")]`, "3 fatbinary|3 packager,4 cc1|1 cc1|2 ptxas|4 cc1|1 cc1|2 ptxas")
	u.ExpectPart(`texts("#changes li")`, "packager for all devices (step 3) means Labels each piece")
	u.ExpectPart(`texts("#changes li")`, "because you passed -fgpu-rdc")
	u.follow(browser.Laptop)
	u.Expect(`all(".step.alone").length`, "2")
	u.Finish("two-commands")

	u.open(browser.Dark, "command", "clang++ -w -O2 -c a.cu", "release", "21", "command2", "clang++ -w -O2 -c a.cu", "step2", "3")
	u.ExpectPart(`texts("#changes li")`, "changed "+release.FatbinaryImage3.String())
	u.ExpectPart(`texts(".command .alone")`, "--image3=kind=elf")
	u.Finish("two-releases")
}

func TestFilesAndLinksStayText(t *testing.T) {
	const markup = "<img src=x onerror=alert(1)>"
	u, dir := visit(t), t.TempDir()
	for name, text := range map[string]string{
		markup + ".log":  "clang: warning: " + markup + "\r\n" + ` "/bin/clang" "-cc1" "-S" "-o" "a.s" "` + markup + `"`,
		"theirs é.txtar": strings.ReplaceAll(string(machine.Sample().Format()), "22.1.8", "22.1.7"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		u.open(browser.Laptop, "command", "clang -c '"+markup+".c'", "find", markup, "lesson", markup, "choice", markup)
		u.Drop(filepath.Join(dir, name), 600, 500)
		u.Await(`!texts(".place").includes("sample")`)
		u.follow(browser.Laptop)
		u.ExpectPart(`texts(".place")`, name)
		u.Expect(`[all("img").length, all(".step").length, texts(".errors")]`, "0,1,|")
		u.Finish("dropped" + filepath.Ext(name))
	}
	u.open(browser.Laptop, "file", markup, "release", markup)
	u.ExpectPart(`texts(".errors")`, "damaged")
	u.Finish("damaged")
}

func TestALessonOnAPhone(t *testing.T) {
	u := visit(t)
	u.open(browser.Phone)
	u.Press("Tab", "1")
	u.Expect(`[one("textarea").value, texts(".progress")]`, "clang++ -c saxpy.cu,Not done yet.")
	u.Text(`all("#lesson .term").find(e => text(e) === "PTX").focus()`)
	u.Press("Enter")
	u.Expect(`[one("dialog").open, focused()]`, "true,PTX")
	u.Finish("glossary-phone")
	u.Press("Escape")
	u.edit(0)
	u.Type(" --offload-arch=sm_80")
	u.Text(`all("#lesson input")[0].click()`)
	u.ExpectPart(`texts(".progress, .remark")`, "That does it.|Not quite. Look for")
	u.Text(`all("#lesson input")[1].click()`)
	u.follow(browser.Phone)
	u.ExpectPart(`texts(".remark")`, "Right. Clang stops at PTX")
	u.Expect(`one(".graph").clientWidth > 350`, "true")
	u.Finish("lesson-phone")
	u.Text(`all("#lesson .tools button")[1].click()`)
	u.Expect(`[texts("#lesson h2"), texts(".remark")]`, "2. Fat binaries,")
}

func TestTheSite(t *testing.T) {
	site, err := built()
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for name, data := range site {
		_, _ = w.Write(data)
		answer := httptest.NewRecorder()
		if site.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/"+strings.TrimSuffix(name, "index.html"), nil)); !bytes.Equal(answer.Body.Bytes(), data) {
			t.Errorf("%s: status %d", name, answer.Code)
		}
	}
	if err := w.Close(); err != nil || packed.Len() > 5e6 {
		t.Errorf("the site has %d bytes compressed (%v)", packed.Len(), err)
	}
	t.Logf("%d bytes compressed", packed.Len())

	ours, theirs := t.TempDir(), t.TempDir()
	if err := errors.Join(site.Write(ours), site.Write(ours), os.WriteFile(theirs+"/view.js", nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	err = site.Write(theirs)
	if left, _ := os.ReadDir(theirs); err == nil || len(left) != 1 {
		t.Errorf("another site's folder now has %v (%v)", left, err)
	}
}

// BenchmarkRedraw times a key's work: the plan, its experiments, the completions and the layout.
func BenchmarkRedraw(b *testing.B) {
	u := visit(b)
	u.open(browser.Laptop)
	var times []float64
	for i := 0; b.Loop(); i++ {
		time, _ := strconv.ParseFloat(u.Text(fmt.Sprintf(`(input => {
			input.value = "clang++ -O2 --offload-arch=sm_80,sm_90 -c saxpy.cu -DN=%d";
			const start = performance.now();
			input.dispatchEvent(new InputEvent("input"));
			return all(".step").at(-1).offsetTop && performance.now() - start;
		})(one("textarea"))`, i)), 64)
		times = append(times, time)
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)*9/10], "p90-ms")
}

func TestScreenshot(t *testing.T) {
	if !*update {
		t.Skip("-update rewrites docs/playground.png")
	}
	u := visit(t)
	u.open(browser.Screen{Width: 1400, Height: 720, Theme: "light"}, "step", "2", "command", "clang++ -w -O2 --offload-arch=sm_80,sm_90 -fgpu-rdc saxpy.cu -lcudart")
	u.Text(`all(".panel .command button").at(-1).click()`)
	u.Screenshot("../../../../docs/playground.png")
}
