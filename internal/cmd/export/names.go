package export

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/gdriver/gdriver/internal/base/rawpath"
	"github.com/gdriver/gdriver/internal/llvm/opt"
	"github.com/gdriver/gdriver/internal/plan/document"
	"github.com/gdriver/gdriver/jobs"
)

// stableNames names each temporary file after the source that it comes from, not after
// its number: adding a source to a command line then renames nothing else.
type stableNames struct {
	buildDir, key string
	stems         map[int]string
	origins       map[jobs.File]string
	uses          map[string]int
}

func (u *unit) stableNames() *stableNames {
	return &stableNames{
		buildDir: u.buildDir, key: u.key() + "\x00" + u.plan.Args.Peek(opt.LowerO).Value(),
		stems: map[int]string{}, origins: map[jobs.File]string{}, uses: map[string]int{},
	}
}

// enter names the files that a job is the first to mention, and returns the job's source.
func (n *stableNames) enter(job *jobs.Job) (origin string) {
	if len(job.Inputs) > 0 {
		origin = job.Inputs[0].Name
		if earlier, ok := n.origins[job.Inputs[0]]; ok {
			origin = earlier
		}
	}
	for _, files := range [...][]jobs.File{job.Inputs, job.Outputs, job.SideOutputs} {
		for _, file := range files {
			if file.IsTemp() && n.stems[file.Temp] == "" {
				n.stems[file.Temp], n.origins[file] = n.stem(origin, file.Name, file.Ext), origin
			}
		}
	}
	return origin
}

// stem returns a base name, without its extension, that no other call gives.
func (n *stableNames) stem(origin, name, ext string) string {
	identity := origin + "\x00" + name + "\x00" + ext
	n.uses[identity]++
	return document.Readable(name) + "-" + digest(n.key+"\x00"+identity+"\x00"+strconv.Itoa(n.uses[identity]))
}

// fresh returns the path of a file that the export adds to the plan.
func (n *stableNames) fresh(origin, name, ext string) string {
	return rawpath.Join(n.buildDir, n.stem(origin, name, ext)+ext)
}

// path is a jobs.Namer.
func (n *stableNames) path(file jobs.File) string {
	if n.stems[file.Temp] == "" {
		n.stems[file.Temp] = n.stem("", file.Name, file.Ext)
	}
	if file.Dir != "" {
		return rawpath.Join(file.Dir, n.stems[file.Temp]+file.Ext)
	}
	return rawpath.Join(n.buildDir, n.stems[file.Temp]+file.Ext)
}

// digest has 64 bits: among a million files, two agree once in 30 million projects.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
