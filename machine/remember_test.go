package machine

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRememberKeepsFoldersApart(t *testing.T) {
	m := Remember(Live{})
	dirs := []string{t.TempDir(), t.TempDir()}
	for round := range 2 {
		for _, dir := range dirs {
			path := filepath.Join(dir, "flags")
			if round == 0 {
				if err := os.WriteFile(path, []byte(dir), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			// In the second round the file is gone, so only memory can answer.
			if data, err := In(m, dir).ReadFile("flags"); err != nil || string(data) != dir {
				t.Errorf("round %d read %q, %v in %s", round, data, err, dir)
			}
			_ = os.Remove(path)
		}
	}
}
