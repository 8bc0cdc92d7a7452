package dial

import (
	"strings"
	"testing"

	"golang.org/x/net/http/httpguts"
)

func FuzzHeaders(f *testing.F) {
	f.Add("# a comment\nAuthorization: Bearer x\n\nx-key:y")
	f.Add("a b: c")
	f.Add("a: b\rc: d")
	f.Fuzz(func(t *testing.T, text string) {
		var s Server
		if err := s.addHeaders("file", text); err != nil && !strings.HasSuffix(err.Error(), ` of file is no header of the form "Name: value"`) {
			t.Errorf("the error may quote a secret: %v", err)
		}
		for _, h := range s.Headers {
			if !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value) {
				t.Errorf("%q cannot be sent", h)
			}
		}
	})
}
