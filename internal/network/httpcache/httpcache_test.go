package httpcache

import (
	"encoding/hex"
	"strings"
	"testing"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"
)

func FuzzRecordOf(f *testing.F) {
	f.Add(strings.Repeat("ab", 32))
	f.Add(strings.Repeat("ab", 33))
	f.Add("ab")
	f.Fuzz(func(t *testing.T, hash string) {
		recordOf([]byte(hash))
		result, _ := proto.Marshal(&repb.ActionResult{OutputFiles: []*repb.OutputFile{{Digest: &repb.Digest{Hash: hash}}}})
		if digest, ok := recordOf(result); ok != (hex.EncodeToString(digest[:]) == strings.ToLower(hash)) {
			t.Errorf("%q is read as %x, %v", hash, digest, ok)
		}
	})
}
