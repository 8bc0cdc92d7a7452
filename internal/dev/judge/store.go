package judge

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/gdriver/gdriver/internal/plan/corpus"
)

func digest(text string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(text))) }

// layOut returns a folder below home that holds the corpus's files. Its name follows from them, so
// that kept answers stay true, and it appears whole, so that judges can share it.
func layOut(home string) (string, error) {
	work := filepath.Join(home, "work-"+digest(fmt.Sprint(corpus.Files()))[:8])
	if _, err := os.Stat(work); err == nil {
		return work, nil
	}
	if err := os.MkdirAll(home, 0o777); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(home, "new-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := corpus.LayOut(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, work); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return work, nil
}

// answerCache is a folder with one clang's answers, a file for each case.
type answerCache string

// answerVersion changes whenever the way that clang is asked, or its answer kept, does.
const answerVersion = 3

// Neither constructor can fail without options.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder { e, _ := zstd.NewWriter(nil); return e })
	decoder = sync.OnceValue(func() *zstd.Decoder { d, _ := zstd.NewReader(nil); return d })
)

func openAnswers(root, clang string, places corpus.Places) (answerCache, error) {
	binary, err := os.Stat(clang)
	if err != nil {
		return "", err
	}
	key := fmt.Sprintln(answerVersion, binary.Size(), binary.ModTime().UnixNano(), places)
	dir := filepath.Join(root, filepath.Base(places.LLVM)+"-"+digest(key))
	return answerCache(dir), os.MkdirAll(dir, 0o777)
}

func (a answerCache) path(c corpus.Case) string { return filepath.Join(string(a), digest(string(c))) }

func (a answerCache) load(c corpus.Case) (Answer, bool) {
	packed, err := os.ReadFile(a.path(c))
	if err != nil {
		return "", false
	}
	text, err := decoder().DecodeAll(packed, nil)
	return Answer(text), err == nil && len(text) > 0
}

// store needs no lock: a file that is half written fails its checksum, and is a miss.
func (a answerCache) store(c corpus.Case, answer Answer) error {
	return os.WriteFile(a.path(c), encoder().EncodeAll([]byte(answer), nil), 0o666)
}
