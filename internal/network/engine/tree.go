package engine

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gdriver/gdriver/internal/build/remote/protocol"
)

// ErrChanged means that a file no longer has the digest with which it was packed.
var ErrChanged = errors.New("an input has changed")

// blob is in a file, or else in memory.
type blob struct {
	digest *repb.Digest
	path   string
	data   []byte
}

func digestOf(data []byte) *repb.Digest {
	sum := sha256.Sum256(data)
	return &repb.Digest{Hash: hex.EncodeToString(sum[:]), SizeBytes: int64(len(data))}
}

func (b blob) open() (io.ReadCloser, error) {
	if b.path == "" {
		return io.NopCloser(bytes.NewReader(b.data)), nil
	}
	file, err := os.Open(b.path)
	if err != nil {
		return nil, ErrChanged
	}
	return file, nil
}

func (b blob) read() ([]byte, error) {
	if b.path == "" {
		return b.data, nil
	}
	data, err := os.ReadFile(b.path)
	if err != nil || !proto.Equal(digestOf(data), b.digest) {
		return nil, ErrChanged
	}
	return data, nil
}

// blobs are all that an action needs, by their hashes.
type blobs map[string]blob

func (all blobs) addMessage(message proto.Message) *repb.Digest {
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	digest := digestOf(data)
	all[digest.GetHash()] = blob{digest: digest, data: data}
	return digest
}

// addFolder returns the digest of a Directory, whose lists must be sorted by name.
func (all blobs) addFolder(inputs []protocol.Input) *repb.Digest {
	var folder repb.Directory
	within := map[string][]protocol.Input{}
	for _, in := range inputs {
		if name, rest, isDeeper := strings.Cut(in.Name, "/"); isDeeper {
			in.Name = rest
			within[name] = append(within[name], in)
			continue
		}
		digest := &repb.Digest{Hash: hex.EncodeToString(in.Digest[:]), SizeBytes: in.Size}
		all[digest.GetHash()] = blob{digest, in.Path, []byte(in.Data)}
		folder.Files = append(folder.Files, &repb.FileNode{Name: in.Name, Digest: digest, IsExecutable: in.IsExecutable})
	}
	slices.SortFunc(folder.Files, func(a, b *repb.FileNode) int { return strings.Compare(a.GetName(), b.GetName()) })
	for _, name := range slices.Sorted(maps.Keys(within)) {
		folder.Directories = append(folder.Directories, &repb.DirectoryNode{Name: name, Digest: all.addFolder(within[name])})
	}
	return all.addMessage(&folder)
}

// addAction names the outputs and the platform in both places, as servers read one or the other.
func (all blobs) addAction(action protocol.Action, platform *repb.Platform) *repb.Digest {
	outputs := slices.Sorted(slices.Values(action.Outputs))
	command := &repb.Command{Arguments: action.Argv, WorkingDirectory: action.Dir, OutputPaths: outputs, OutputFiles: outputs, Platform: platform} //nolint:staticcheck // for older servers
	values := map[string]string{}
	for _, setting := range action.Env {
		name, value, _ := strings.Cut(setting, "=")
		values[name] = value
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		command.EnvironmentVariables = append(command.EnvironmentVariables, &repb.Command_EnvironmentVariable{Name: name, Value: values[name]})
	}
	inputs := slices.Clone(action.Inputs)
	for i := range inputs {
		inputs[i].Name = path.Join(action.Dir, inputs[i].Name)
	}
	return all.addMessage(&repb.Action{CommandDigest: all.addMessage(command), InputRootDigest: all.addFolder(inputs), Platform: platform})
}
