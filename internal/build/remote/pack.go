package remote

import (
	"crypto/sha256"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gdriver/gdriver/internal/base/workdir"
	"github.com/gdriver/gdriver/internal/build/cache/footprint"
	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// Job is a command with all that it reads.
type Job struct {
	Argv, Env []string
	Dir       workdir.Dir
	// RealFolder is Dir as a full path without links.
	RealFolder string
	// Seen has the tool and its libraries, and for a compile all that its preprocessor looked for.
	Seen footprint.Footprint
	// Named are the inputs that words name, and whose paths do not reach the result.
	Named footprint.Footprint
	// Entered has the cleaned paths of the files that a compile reads as source code.
	Entered map[string]bool
	// Outputs are wanted back.
	Outputs []string
	// IsCompile has the program find its files under the paths that they have here.
	IsCompile bool
}

// Packed is a job as an action.
type Packed struct {
	protocol.Action
	// Telltales are texts that a result must not have, as they differ here.
	Telltales []string

	dir workdir.Dir
	// renamed has pairs of a name in the action and a path here.
	renamed []string
}

// The starts of names in an action.
const (
	inputName   = "gdriver-input-"
	outputName  = "gdriver-output-"
	overlayName = "gdriver-overlay.json"
	nestName    = "gdriver-folder"
)

// Why a job cannot be packed.
var (
	errNotUnicode = errors.New("a word or a path is not UTF-8")
	errUnnamed    = errors.New("it names a file in a way that cannot be changed")
)

// Pack returns an action that needs nothing of its worker but a kernel for this processor.
func Pack(job Job) (*Packed, error) {
	p := &Packed{dir: job.Dir, Telltales: []string{inputName, outputName, overlayName, nestName}}
	p.Argv, p.Env = slices.Clone(job.Argv), job.Env
	var named []string
	for i, fact := range job.Named {
		name := inputName + strconv.Itoa(i+1) + path.Ext(fact.Path)
		if named = append(named, name); !p.rename(fact.Path, name) {
			return nil, errUnnamed
		}
		p.addFile(name, fact, false)
	}
	for i, output := range job.Outputs {
		name := outputName + strconv.Itoa(i+1) + path.Ext(output)
		if p.Outputs = append(p.Outputs, name); !p.renameOutput(output, name) {
			return nil, errUnnamed
		}
	}
	if job.IsCompile {
		if err := p.addOverlay(job, named); err != nil {
			return nil, err
		}
	}
	if err := p.addTool(job.Seen); err != nil {
		return nil, err
	}
	isOdd := func(text string) bool { return !utf8.ValidString(text) }
	if slices.ContainsFunc(slices.Concat(p.Argv, p.Env), isOdd) || slices.ContainsFunc(p.Inputs, func(in protocol.Input) bool { return isOdd(in.Name) }) {
		return nil, errNotUnicode
	}
	return p, nil
}

// rename changes each word that is the path, or ends in it after "=".
func (p *Packed) rename(local, name string) (found bool) {
	for i, word := range p.Argv {
		if before, ok := strings.CutSuffix(word, local); ok && i > 0 && (before == "" || strings.HasSuffix(before, "=")) {
			p.Argv[i], found = before+name, true
		}
	}
	found = found || slices.Contains(p.renamed, local)
	p.renamed = append(p.renamed, name, local)
	return found
}

// renameOutput spares the other words that have its path, and reach the result.
func (p *Packed) renameOutput(local, name string) bool {
	for i := 2; i < len(p.Argv); i++ {
		if p.Argv[i] == local && slices.Contains([]string{"-o", "--output-file", "-dependency-file"}, p.Argv[i-1]) {
			p.Argv[i], p.renamed = name, append(p.renamed, name, local)
			return true
		}
	}
	return false
}

// Localized returns a message of the action with the paths that the files have here.
func (p *Packed) Localized(text string) string {
	return strings.NewReplacer(p.renamed...).Replace(text)
}

func (p *Packed) addFile(name string, fact footprint.Fact, isExecutable bool) {
	p.Inputs = append(p.Inputs, protocol.Input{Name: name, Digest: fact.Digest, Size: fact.Stamp.Size, IsExecutable: isExecutable, Path: p.dir.Path(fact.Path)})
}

func (p *Packed) addText(name string, text []byte) {
	p.Inputs = append(p.Inputs, protocol.Input{Name: name, Digest: sha256.Sum256(text), Size: int64(len(text)), Data: string(text)})
}
