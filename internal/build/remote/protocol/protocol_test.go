package protocol

import (
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzMessages(f *testing.F) {
	request := Request{ID: 7, Op: Execute, Key: Digest{1}, Data: "\xff", Action: Action{
		Dir: "in", Argv: []string{"a", ""}, Env: []string{"A=1"}, Outputs: []string{"o"},
		Inputs: []Input{{Name: "n", Digest: Digest{2}, Size: 3, IsExecutable: true, Path: "p", Data: "d"}},
	}}
	reply := Reply{ID: 7, Status: Failed, Data: "d", Result: Result{ExitCode: -1, Stdout: "o", Stderr: "e", Outputs: []Output{{"x", true}}, WasCached: true, Took: 5}}
	gotRequest, _ := DecodeRequest(request.Encode())
	gotReply, _ := DecodeReply(reply.Encode())
	if diff := cmp.Diff(request, gotRequest) + cmp.Diff(reply, gotReply); diff != "" {
		f.Fatal(diff)
	}
	for _, message := range [][]byte{request.Encode(), reply.Encode()} {
		var stream bytes.Buffer
		_ = (&Sender{To: &stream}).Send(message)
		f.Add(stream.Bytes())
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		message, _ := Receive(bytes.NewReader(stream))
		if r, err := DecodeRequest(message); err == nil {
			if again, err := DecodeRequest(r.Encode()); err != nil || !cmp.Equal(r, again) {
				t.Errorf("%v came back as %v, %v", r, again, err)
			}
		}
		if r, err := DecodeReply(message); err == nil {
			if again, err := DecodeReply(r.Encode()); err != nil || !cmp.Equal(r, again) {
				t.Errorf("%v came back as %v, %v", r, again, err)
			}
		}
	})
}
